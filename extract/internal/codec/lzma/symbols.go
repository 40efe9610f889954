package lzma

// A rangeCoder is passed and returned by value, which keeps it in registers.
type rangeCoder struct {
	width, code uint32
	pos         uint32 // in decoder.input
}

func (d *decoder) normalize(rc rangeCoder) rangeCoder {
	if rc.width < 1<<24 {
		return rangeCoder{rc.width << 8, rc.code<<8 | uint32(d.input[uint16(rc.pos)]), rc.pos + 1}
	}
	return rc
}

// choose decodes a bit that decides what to do next, and so is branched on anyway.
func (rc rangeCoder) choose(p *prob) (rangeCoder, bool) {
	bound := rc.width >> probBits * uint32(*p)
	if rc.code < bound {
		*p += (1<<probBits - *p) >> adaptBits
		return rangeCoder{bound, rc.code, rc.pos}, false
	}
	*p -= *p >> adaptBits
	return rangeCoder{rc.width - bound, rc.code - bound, rc.pos}, true
}

// split decodes a bit of data without a branch. zero is all ones for a 0 bit, and 0 for a 1 bit.
func (rc rangeCoder) split(p uint32) (_ rangeCoder, zero uint32) {
	bound := rc.width >> probBits * p
	zero = uint32((uint64(rc.code) - uint64(bound)) >> 32)
	width, code := rc.width-bound, rc.code-bound
	if rc.code < bound {
		width, code = bound, rc.code
	}
	return rangeCoder{width, code, rc.pos}, zero
}

// adapt is choose's update of p, without a branch.
func adapt(p, zero uint32) prob {
	return prob(p - (p-zero&(1<<probBits-(1<<adaptBits-1)))>>adaptBits)
}

// tree decodes bits, the highest first, and returns them behind a leading 1 once that reaches top.
// Both children of a node are loaded before its bit is known, which hides the load.
func (d *decoder) tree(rc rangeCoder, base, top uint32) (rangeCoder, uint32) {
	node, p := uint32(1), uint32(d.probs[(base+1)&probMask])
	for node < top {
		left, right := uint32(d.probs[(base+2*node)&probMask]), uint32(d.probs[(base+2*node+1)&probMask])
		var zero uint32
		rc, zero = d.normalize(rc).split(p)
		d.probs[(base+node)&probMask] = adapt(p, zero)
		node, p = 2*node+1+zero, right^(left^right)&zero
	}
	return rc, node
}

func (d *decoder) literal(rc rangeCoder, probs *literalProbs) (rangeCoder, byte) {
	node, p := uint32(1), uint32(probs[1])
	for node < 256 {
		left, right := uint32(probs[2*node]), uint32(probs[2*node+1])
		var zero uint32
		rc, zero = d.normalize(rc).split(p)
		probs[node] = adapt(p, zero)
		node, p = 2*node+1+zero, right^(left^right)&zero
	}
	return rc, byte(node)
}

func (d *decoder) matchedLiteral(rc rangeCoder, probs *literalProbs, match uint32) (rangeCoder, byte) {
	node, agrees := uint32(1), uint32(256)
	for node < 256 {
		match <<= 1
		at := &probs[agrees+match&agrees+node]
		p := uint32(*at)
		var zero uint32
		rc, zero = d.normalize(rc).split(p)
		*at = adapt(p, zero)
		node, agrees = 2*node+1+zero, agrees&(match^zero)
	}
	return rc, byte(node)
}

func (d *decoder) length(rc rangeCoder, base, position uint32) (rangeCoder, uint32) {
	var long bool
	var n uint32
	if rc, long = d.normalize(rc).choose(&d.probs[base&probMask]); !long {
		rc, n = d.tree(rc, base+lengthLow+8*position, 8)
		return rc, n - 8 + shortestMatch
	}
	if rc, long = d.normalize(rc).choose(&d.probs[(base+1)&probMask]); !long {
		rc, n = d.tree(rc, base+lengthMid+8*position, 8)
		return rc, n + shortestMatch
	}
	rc, n = d.tree(rc, base+lengthHigh, 256)
	return rc, n - 256 + 16 + shortestMatch
}

// distance returns a match's distance less one.
func (d *decoder) distance(rc rangeCoder, length uint32) (rangeCoder, uint32) {
	rc, slot := d.tree(rc, slotTrees+64*min(length-shortestMatch, 3), 64)
	slot -= 64
	if slot < 4 {
		return rc, slot
	}
	count, distance := slot>>1-1, 2|slot&1
	base := nearTrees + distance<<count - slot
	if slot >= 14 {
		for ; count > 4; count-- {
			rc = d.normalize(rc)
			rc.width >>= 1
			zero := uint32((uint64(rc.code) - uint64(rc.width)) >> 32)
			rc.code -= rc.width &^ zero
			distance = 2*distance + 1 + zero
		}
		base = alignTree
	}
	rc, low := d.tree(rc, base, 1<<count)
	return rc, distance<<count | uint32(reversed[low&63]>>(6-count))
}

// reversed holds each 6-bit number with its bits in the other order.
var reversed = func() (table [64]byte) {
	for i := range table {
		table[i] = table[i>>1]>>1 | byte(i&1)<<5
	}
	return table
}()

// repeat moves the distance that a repeated match names to the front, and returns its length.
func (d *decoder) repeat(rc rangeCoder, position uint32) (rangeCoder, uint32) {
	state := d.state
	var bit bool
	if rc, bit = d.normalize(rc).choose(&d.probs[(isRep0+state)&probMask]); !bit {
		if rc, bit = d.normalize(rc).choose(&d.probs[(isRepLong+state<<4+position)&probMask]); !bit {
			d.state = uint32(afterShortRep[state&15])
			return rc, 1
		}
	} else {
		last := &d.distances
		if rc, bit = d.normalize(rc).choose(&d.probs[(isRep1+state)&probMask]); !bit {
			last[0], last[1] = last[1], last[0]
		} else if rc, bit = d.normalize(rc).choose(&d.probs[(isRep2+state)&probMask]); !bit {
			last[0], last[1], last[2] = last[2], last[0], last[1]
		} else {
			last[0], last[1], last[2], last[3] = last[3], last[0], last[1], last[2]
		}
	}
	d.state = uint32(afterRep[state&15])
	return d.length(rc, repLen, position)
}

// The next state, by the kind of symbol.
var (
	afterLiteral  = [16]byte{0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 4, 5}
	afterMatch    = [16]byte{7, 7, 7, 7, 7, 7, 7, 10, 10, 10, 10, 10}
	afterRep      = [16]byte{8, 8, 8, 8, 8, 8, 8, 11, 11, 11, 11, 11}
	afterShortRep = [16]byte{9, 9, 9, 9, 9, 9, 9, 11, 11, 11, 11, 11}
)

// runPortable decodes symbols, at least one, until the output reaches end or the input reaches
// inputEnd. The window must have room at pos.
func (d *decoder) runPortable(end int, inputEnd uint32) (err error) {
	rc := d.rc
	for more := true; more; more = d.pos < end && rc.pos < inputEnd {
		position := uint32(d.pos) & d.positionMask
		var bit bool
		if rc, bit = d.normalize(rc).choose(&d.probs[(isMatch+d.state<<4+position)&probMask]); !bit {
			context := (uint32(d.pos)<<8 | uint32(d.history[d.pos-1])) >> (d.literalShift & 31) & d.literalMask
			var b byte
			if d.state < literalStates {
				rc, b = d.literal(rc, &d.literals[context])
			} else {
				from := d.pos - d.distances[0]
				if from < 0 {
					from += d.ring()
				}
				rc, b = d.matchedLiteral(rc, &d.literals[context], uint32(d.history[from]))
			}
			d.history[d.pos] = b
			d.pos++
			d.state = uint32(afterLiteral[d.state&15])
			continue
		}

		var length uint32
		if rc, bit = d.normalize(rc).choose(&d.probs[(isRep+d.state)&probMask]); bit {
			rc, length = d.repeat(rc, position)
		} else {
			var distance uint32
			rc, length = d.length(rc, matchLen, position)
			if rc, distance = d.distance(rc, length); uint(distance) >= uint(d.dictionary) {
				err = distanceError(distance)
				break
			}
			last := &d.distances
			last[0], last[1], last[2], last[3] = int(distance)+1, last[0], last[1], last[2]
			d.state = uint32(afterMatch[d.state&15])
		}

		distance := d.distances[0]
		if from := d.pos - distance; from >= margin && length <= overshoot && distance >= int(length) {
			*(*[overshoot / 2]byte)(d.history[d.pos:]) = [overshoot / 2]byte(d.history[from:])
			if length > overshoot/2 {
				*(*[overshoot / 2]byte)(d.history[d.pos+overshoot/2:]) = [overshoot / 2]byte(d.history[from+overshoot/2:])
			}
			d.pos += int(length)
		} else if !d.copyMatch(distance, int(length)) {
			err = errCorrupt
			break
		}
	}
	d.rc = rc
	return err
}

func distanceError(distance uint32) error {
	if distance == 1<<32-1 {
		return errEndMarker
	}
	return errCorrupt
}
