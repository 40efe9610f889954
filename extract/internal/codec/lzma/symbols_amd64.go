//go:build !purego

package lzma

// runAssembly is runPortable, except that it also stops at a match that it leaves to its caller.
// That has a length to copy, or a distance (less one) that is out of range. Otherwise both are 0.
//
//go:noescape
func runAssembly(d *decoder, end int, inputEnd uint32) (length, badDistance uint32)

func (d *decoder) runFastest(end int, inputEnd uint32) error {
	// The assembly checks no bounds. These two keep it inside the buffers, whose slack covers a symbol.
	if max(d.pos+1, end) > len(d.history)-slack || max(d.rc.pos, inputEnd) > inputSize {
		panic("lzma: no room for a symbol")
	}
	length, badDistance := runAssembly(d, end, inputEnd)
	switch {
	case badDistance != 0:
		return distanceError(badDistance)
	case length != 0 && !d.copyMatch(d.distances[0], int(length)):
		return errCorrupt
	}
	return nil
}
