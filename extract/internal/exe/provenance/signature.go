package provenance

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"bindiff/internal/part"
)

// A Linux module's signature ends in struct module_signature and this marker.
const (
	moduleMarker      = "~Module signature appended~\n"
	moduleTrailerSize = 12 + int64(len(moduleMarker))
	maxSignatures     = 8 // a module that is signed again keeps its old signature
)

// ModuleSignature returns the view of the signatures at the end of a Linux module, and false if
// there is none after the first start bytes.
func ModuleSignature(blob part.Blob, start int64) (part.Part, bool) {
	first := blob.Size()
	for range maxSignatures {
		trailer, err := part.Read(blob, first-moduleTrailerSize, moduleTrailerSize)
		if err != nil || !bytes.HasSuffix(trailer, []byte(moduleMarker)) {
			break
		}
		signer, keyID := int64(trailer[3]), int64(trailer[4]) // both are empty since Linux 4.3
		size := moduleTrailerSize + signer + keyID + int64(binary.BigEndian.Uint32(trailer[8:]))
		if size > first-start || size > MaxSize {
			break
		}
		first -= size
	}
	at := part.Span(first, blob.Size()-first)
	return part.Part{
		Key: "module signature", Reads: at, Shows: at, Role: part.Signature,
		Advice: "The kernel's build makes a new signing key each time. Set CONFIG_MODULE_SIG_KEY to a lasting key, " +
			"or turn off CONFIG_MODULE_SIG_ALL and sign the modules afterwards.",
		Rows: part.Lazy(func() (rows []part.Row, err error) {
			data, err := part.Read(blob, at[0].Off, at[0].Len)
			for chunk := range slices.Chunk(data, 64) {
				rows = append(rows, part.Row{Text: hex.EncodeToString(chunk)})
			}
			return rows, err
		}),
	}, first < blob.Size()
}
