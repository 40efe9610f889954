package diff

import (
	"slices"

	"bindiff/internal/part"
)

// dropEqual returns the pairs that may differ: all but those whose Reads are equal on both sides.
func (c *comparison) dropEqual(f *frame, pairs []match) []match {
	const largestBatch = 1024
	batch := min(largestBatch, len(pairs)/16+1)
	kept := make([][]match, (len(pairs)+batch-1)/batch)
	c.pool.Each(len(kept), func(n int) {
		scan := equalScan{blobs: f.blobs()}
		for _, m := range pairs[n*batch : min(len(pairs), (n+1)*batch)] {
			if !m.oneSided() {
				a, b := f.sides[0].opened.At(int(m.index[0])), f.sides[1].opened.At(int(m.index[1]))
				// The checksums of a renamed file have changed rows, and are checked while it is at hand.
				isRenamed := m.similarity != 0 || f.ledger != nil && a.Key != b.Key && a.File
				if !isRenamed && !a.External && a.Meta == nil && a.Settings == b.Settings && scan.equal(a.Reads, b.Reads) {
					continue
				}
				m.size = int32(min(totalLength(a.Reads)>>10, 1<<30))
			}
			kept[n] = append(kept[n], m)
		}
	})
	return slices.Concat(kept...)
}

// An equalScan compares extents of two blobs. It reads ahead while the blobs stay equal, so that a
// run of small equal members costs a few large reads.
type equalScan struct {
	blobs    [2]part.Blob
	known    part.Extent // of the left blob: equal to the right's bytes at distance
	distance int64
}

const maxReadAhead = 256 << 10

// equal reports whether two lists of extents are known to hold the same bytes. A read error counts
// as a difference, which the parts then report.
func (s *equalScan) equal(left, right []part.Extent) bool {
	if left == nil || right == nil || len(left) != len(right) {
		return false
	}
	for i := range left {
		a, b := part.Clip(left[i], s.blobs[0].Size()), part.Clip(right[i], s.blobs[1].Size())
		if a.Len != b.Len || left[i].Len != right[i].Len || !s.equalExtent(a, b) {
			return false
		}
	}
	return true
}

func (s *equalScan) equalExtent(a, b part.Extent) bool {
	inStep := b.Off-a.Off == s.distance && a.Off >= s.known.Off
	if a.Len == 0 || inStep && a.End() <= s.known.End() {
		return true
	}
	var ahead int64
	if inStep && a.Off <= s.known.End()+part.HeadSize {
		ahead = min(2*s.known.Len, maxReadAhead, s.blobs[0].Size()-a.End(), s.blobs[1].Size()-b.End())
	}
	n, err := part.CommonPrefix(s.blobs[0], a.Off, s.blobs[1], b.Off, a.Len+ahead)
	s.known, s.distance = part.Extent{Off: a.Off, Len: n}, b.Off-a.Off
	return err == nil && n >= a.Len
}
