package payload

import (
	"cmp"
	"fmt"
	"slices"

	"bindiff/extract/internal/codec"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// A Host collects the payloads of one blob as parts.
type Host struct {
	Blob     part.Blob
	Limits   limits.Limits
	Parts    []part.Part // of the payloads that Search found
	Payloads []part.Payload
}

// Search adds the payloads in a range, but for the bytes that are skipped. A payload at the start
// of a section is called by its name, and the others by their number.
func (h *Host) Search(section string, within part.Extent, skipped ...part.Extent) {
	first := len(h.Parts)
	for _, free := range uncovered(part.Clip(within, h.Blob.Size()), skipped) {
		for _, f := range newSearch(part.Window(h.Blob, free.Off, free.Len), h.Limits).run(maxPayloads-len(h.Parts), free.Len) {
			f.Off += free.Off
			label := fmt.Sprintf("payload %d%s", len(h.Parts)-first+1, f.kind.suffix)
			if section != "" && f.Off == within.Off {
				label = section
			} else if section != "" {
				label = section + " " + label
			}
			h.add(f, label)
		}
	}
}

func (h *Host) add(f found, label string) {
	key := fmt.Sprintf("payload %d", len(h.Parts)+1)
	member := stored(key, h.Blob, f.Extent)
	if f.kind.suffix == zlibSuffix { // which, having no magic to speak of, is not in the table of formats
		member = codec.ZlibMember(key, h.Blob, f.Extent)
	}
	member.Label = label
	h.Parts, h.Payloads = append(h.Parts, member), append(h.Payloads, part.Payload{Key: key, Extent: f.Extent, Decoded: f.decoded, Numbered: true})
}

// Labels returns the payloads' labels by their offsets, so that a program can put its symbols there.
func (h *Host) Labels() map[int64]*string {
	labels := make(map[int64]*string, len(h.Parts))
	for i := range h.Parts {
		labels[h.Parts[i].Reads[0].Off] = &h.Parts[i].Label
	}
	return labels
}

// Holds reports whether a blob holds a payload.
func Holds(blob part.Blob, l limits.Limits) bool {
	return len(newSearch(blob, l).run(1, blob.Size())) > 0
}

// Whole records a member that the host's format knows by name, such as a section.
func (h *Host) Whole(key string, at part.Extent) {
	h.Payloads = append(h.Payloads, part.Payload{Key: key, Extent: at})
}

// Appended returns a member for each stretch of a program after end that none of its parts shows,
// unless that is all zeros. Whatever it is, the program can read it, so it is never padding.
func (h *Host) Appended(end int64, parts []part.Part) (members []part.Part) {
	const key = "appended data"
	var shown []part.Extent
	for i := range parts {
		shown = append(shown, parts[i].Shows...)
	}
	ahead := part.ReadAhead{Blob: h.Blob}
	for _, at := range uncovered(part.Clip(part.Extent{Off: end, Len: h.Blob.Size()}, h.Blob.Size()), shown) {
		if ahead.ZeroRun(at.Off) < at.Len {
			members = append(members, stored(key, h.Blob, at))
			h.Whole(key, at)
		}
	}
	return members
}

func stored(key string, blob part.Blob, at part.Extent) part.Part {
	extents := []part.Extent{at}
	return part.Part{Key: key, Reads: extents, Shows: extents, Member: part.Stored(part.Window(blob, at.Off, at.Len))}
}

// uncovered returns the pieces of a range that lie in none of the given extents.
func uncovered(whole part.Extent, extents []part.Extent) (pieces []part.Extent) {
	from := whole.Off
	for _, e := range slices.SortedFunc(slices.Values(extents), func(a, b part.Extent) int { return cmp.Compare(a.Off, b.Off) }) {
		if end := min(e.Off, whole.End()); end > from && e.Len > 0 {
			pieces, from = append(pieces, part.Extent{Off: from, Len: end - from}), end
		}
		if e.Len > 0 {
			from = max(from, e.End())
		}
	}
	if from < whole.End() {
		pieces = append(pieces, part.Extent{Off: from, Len: whole.End() - from})
	}
	return pieces
}
