package lzma

const (
	shortestMatch = 2
	longestMatch  = 273
	literalStates = 7 // in the states below this one, the last symbol was a literal
)

// A prob is the probability that a bit is zero, out of 1<<probBits.
type prob = uint16

const (
	probBits  = 11
	adaptBits = 5
)

// A model is the state that adapts to the data.
type model struct {
	properties Properties
	state      uint32
	distances  [4]int // of the last matches, latest first

	literalShift, literalMask, positionMask uint32

	probs    [probCount]prob
	literals []literalProbs
}

// Where each group starts in model.probs. A bit tree has its root at index 1 of its group.
const (
	isMatch    = 0               // by state and position
	isRepLong  = isMatch + 12*16 // by state and position
	isRep      = isRepLong + 12*16
	isRep0     = isRep + 12
	isRep1     = isRep0 + 12
	isRep2     = isRep1 + 12
	slotTrees  = isRep2 + 12 // by length
	nearTrees  = slotTrees + 4*64
	alignTree  = nearTrees + 128
	matchLen   = alignTree + 16
	repLen     = matchLen + lengthProbs
	probCount  = 2048 // a power of two, so that a mask replaces the bounds check
	probMask   = probCount - 1
	lengthLow  = 2 // after two choice bits; by position
	lengthMid  = lengthLow + 16*8
	lengthHigh = lengthMid + 16*8

	lengthProbs = lengthHigh + 256
)

// literalProbs holds a plain tree, and the two trees that are used while a literal agrees with the
// byte at the last match's distance.
type literalProbs [3 * 256]prob

func (m *model) reset(p Properties) {
	lc, lp, pb := p.split()
	m.properties, m.state, m.distances = p, 0, [4]int{1, 1, 1, 1}
	// The context of a literal is the low lp bits of its position and the high lc bits before it.
	m.literalShift, m.literalMask, m.positionMask = uint32(8-lc), 1<<(lc+lp)-1, 1<<pb-1
	for i := range m.probs {
		m.probs[i] = 1 << (probBits - 1)
	}
	m.literals = m.literals[:0]
	for range 1 << (lc + lp) {
		m.literals = append(m.literals, literalProbs(m.probs[:]))
	}
}
