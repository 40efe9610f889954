package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain"
	"bindiff/internal/part"
)

// A gap is bytes that no part shows.
type gap struct {
	part.Extent
	after int32 // the part before it, or absent
}

// gapsOf returns the bytes of an opened blob that none of its parts shows.
func gapsOf(s *side) []gap {
	var shown []gap
	for i := range s.opened.Len() {
		for _, e := range s.opened.At(i).Shows {
			if e = part.Clip(e, s.blob.Size()); e.Len == 0 {
				continue
			}
			if last := len(shown) - 1; last >= 0 && shown[last].End() == e.Off {
				shown[last].Len, shown[last].after = shown[last].Len+e.Len, int32(i)
			} else {
				shown = append(shown, gap{e, int32(i)})
			}
		}
	}
	slices.SortStableFunc(shown, func(x, y gap) int { return cmp.Compare(x.Off, y.Off) })
	gaps, end, after := shown[:0:0], int64(0), int32(absent)
	for _, next := range append(shown, gap{Extent: part.Extent{Off: s.blob.Size()}}) {
		if next.Off > end {
			gaps = append(gaps, gap{part.Extent{Off: end, Len: next.Off - end}, after})
		}
		if next.End() > end {
			end, after = next.End(), next.after
		}
	}
	return gaps
}

// A gapPair is the gaps that follow the same part on the two sides. One may be empty.
type gapPair struct {
	label   string
	extents [2]part.Extent
	atEnd   bool
}

func pairGaps(f *frame) []gapPair {
	var pairs []gapPair
	waiting := map[string][]int{}
	for i, s := range f.sides {
		for _, g := range gapsOf(s) {
			pair, key := gapPair{label: "bytes at the start"}, ""
			if g.after != absent {
				before := s.opened.At(int(g.after))
				pair.label, key = "bytes after "+before.Name(), "after "+before.Key
				if pair.atEnd = g.End() == s.blob.Size(); pair.atEnd {
					pair.label, key = "bytes at the end", "end"
				}
			}
			if queue := waiting[key]; i == 1 && len(queue) > 0 {
				pairs[queue[0]].extents[1], waiting[key] = g.Extent, queue[1:]
				continue
			}
			if pair.extents[i] = g.Extent; i == 0 {
				waiting[key] = append(waiting[key], len(pairs))
			}
			if pair.atEnd {
				pair.extents[1-i].Off = f.sides[1-i].blob.Size()
			}
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// compareGaps shows as hex the differing bytes that no part shows. Runs of one fill byte that only
// changed length along with the layout are counted instead.
func (c *comparison) compareGaps(f *frame, damaged bool) []*result {
	var results []*result
	refilled := 0
	scan := equalScan{blobs: f.blobs()}
	for _, pair := range pairGaps(f) {
		if scan.equal(pair.extents[:1], pair.extents[1:]) {
			continue
		}
		var blobs [2]part.Blob
		var rows [2]hexRow
		for i, e := range pair.extents {
			blobs[i], rows[i] = part.Window(f.sides[i].blob, e.Off, e.Len), xxdRowFrom(e.Off)
		}
		view := f.view(&part.Part{})
		if !damaged && view.Role == part.Plain {
			view.Role = part.Padding
		}
		if appended := pair.atEnd && pair.extents[0].Off == pair.extents[1].Off; !appended && sameFill(blobs) {
			if view.Role = part.Derived; !c.Raw {
				refilled++
				continue
			}
		}
		r := newResult(pair.label, pair.label)
		if results = append(results, r); c.excludesCommand(hexCommand) {
			r.hidden++
			continue
		}
		c.diffBytes(r, view, blobs, rows)
		for _, o := range r.waiting(part.Derived) {
			o.OrElse = report.Padding
		}
	}
	if refilled > 0 && !f.sides[0].absent && !f.sides[1].absent {
		results = append(results, refilledResult(refilled))
	}
	return results
}

func refilledResult(runs int) *result {
	r := newResult("padding", "padding")
	detail := fmt.Sprintf("%d runs of padding changed length", runs)
	if runs == 1 {
		detail = "1 run of padding changed length"
	}
	r.comment("%s", detail)
	r.observe(explain.Observation{Follows: part.Derived, Detail: detail})
	r.observations[0].OrElse = report.Padding
	return r
}

// fillBytes is what tools pad with: zeros, erased flash, ar's newline, and x86's nop and int3.
const fillBytes = "\x00\xff\n\x90\xcc"

// sameFill reports whether both blobs are nothing but one and the same fill byte.
func sameFill(blobs [2]part.Blob) bool {
	both := part.Concat(blobs[:]...)
	first, err := part.Read(both, 0, 1)
	if err != nil || strings.IndexByte(fillBytes, first[0]) < 0 {
		return false
	}
	n, err := part.CommonPrefix(both, 0, both, 1, both.Size()-1)
	return err == nil && n == both.Size()-1
}
