package zip

import (
	"fmt"

	"bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

const (
	signingMagic = "APK Sig Block 42"
	maxPairs     = 1024
)

var pairNames = map[uint32]string{
	0x7109871a: "v2 signature",
	0xf05368c0: "v3 signature",
	0x1b93ad61: "v3.1 signature",
	0x6dff800d: "source stamp",
	0x504b4453: "dependency metadata",
	0x2146444e: "Google Play metadata",
	0x42726577: "padding",
}

// signingBlock returns the view of the APK signing block that ends at end, if there is one. The
// block is its size, pairs of an ID and a value, its size again, and the magic.
func signingBlock(blob part.Blob, end int64) (part.Part, bool) {
	const footerSize = 8 + len(signingMagic)
	footer, err := part.Read(blob, end-int64(footerSize), int64(footerSize))
	if err != nil || string(footer[8:]) != signingMagic {
		return part.Part{}, false
	}
	size := int64(le.Uint64(footer))
	if size < int64(footerSize) || size > end-8 || !hasMagic(blob, end-size-8, string(footer[:8])) {
		return part.Part{}, false
	}
	at := part.Span(end-size-8, size+8)
	pairs := part.Window(blob, end-size, size-int64(footerSize))
	return part.Part{
		Key: "APK signing block", Reads: at, Shows: at, Role: part.Signature,
		Advice: "Compare unsigned builds, or copy the published signature onto the rebuild with apksigcopier.",
		Rows:   part.Lazy(func() ([]part.Row, error) { return pairRows(pairs) }),
	}, true
}

func pairRows(pairs part.Blob) ([]part.Row, error) {
	var rows []part.Row
	for off := int64(0); off < pairs.Size(); {
		name, at := "the rest", part.Extent{Off: off, Len: pairs.Size() - off}
		if head, err := part.Read(pairs, off, 12); err == nil && len(rows) < maxPairs {
			if n := int64(le.Uint64(head)); n >= 4 && n <= at.Len-8 {
				id := le.Uint32(head[8:])
				name, at = fmt.Sprintf("%08x %s", id, pairNames[id]), part.Extent{Off: off + 12, Len: n - 4}
			}
		}
		summary, err := header.Summary(part.Window(pairs, at.Off, at.Len))
		if err != nil {
			return rows, err
		}
		rows, off = append(rows, part.Property(name, part.Signature, summary)), at.End()
	}
	return rows, nil
}
