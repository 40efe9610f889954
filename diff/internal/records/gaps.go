package records

import "slices"

const (
	// maxAlignment bounds the pairs that are scored to align one gap.
	maxAlignment = 1 << 12
	// likeEnough is the likeness from which two records count as versions of each other.
	likeEnough = 0.45
)

// A run is consecutive records of one side.
type run struct{ start, end id }

func (r run) len() int { return int(r.end - r.start) }

// fillGaps pairs changed records that lie between the same paired neighbours, in the tables that
// are unlisted or in those that are not.
func (p *pairing) fillGaps(unlisted bool) {
	for i := range p.spans {
		in := &p.spans[i]
		if in.attached || in.unlisted != unlisted {
			continue
		}
		for l := in.start[0]; l < in.end[0]; l++ {
			gap := run{l, l}
			for ; l < in.end[0] && p.sides[0].free(l); l++ {
				gap.end++
			}
			if gap.len() > 0 {
				p.align(gap, p.opposite(in, gap))
			}
		}
	}
}

// opposite returns the free right records after the mate of what precedes gap, or else those
// before the mate of what follows it. It looks no further than an alignment could use.
func (p *pairing) opposite(in *span, gap run) run {
	left, right := p.sides[0], p.sides[1]
	after, before := in.start[1], in.end[1]
	if gap.start > in.start[0] {
		after = left.recs[gap.start-1].mate + 1
	}
	if gap.end < in.end[0] {
		before = left.recs[gap.end].mate
	}
	limit := max(gap.len(), maxAlignment/gap.len()) + 1
	found := run{after, after}
	for found.len() < limit && in.holds(gap.start, found.end) && right.free(found.end) {
		found.end++
	}
	if found.len() > 0 {
		return found
	}
	found = run{before, before}
	for found.len() < limit && in.holds(gap.start, found.start-1) && right.free(found.start-1) {
		found.start--
	}
	return found
}

// align pairs two runs in order so that the sum of the pairs' likeness is greatest.
func (p *pairing) align(left, right run) {
	n, m := left.len(), right.len()
	if n == 1 && m == 1 || n*m > maxAlignment {
		for k := id(0); n == m && int(k) < n; k++ {
			if l, r := left.start+k, right.start+k; p.mayGuess(l, r) {
				p.join(l, r)
			}
		}
		return
	}
	var known [2][][]uint64
	for side, records := range [2]run{left, right} {
		for i := records.start; i < records.end && n*m > 0; i++ {
			known[side] = append(known[side], p.knownTargets(side, i))
		}
	}
	best := make([]float32, (n+1)*(m+1)) // for the records from i and j on
	at := func(i, j int) *float32 { return &best[i*(m+1)+j] }
	for i := n - 1; i >= 0; i-- {
		for j := m - 1; j >= 0; j-- {
			*at(i, j) = max(*at(i+1, j), *at(i, j+1))
			if score := p.likeness(left.start+id(i), right.start+id(j), known[0][i], known[1][j]); score >= likeEnough {
				*at(i, j) = max(*at(i, j), score+*at(i+1, j+1))
			}
		}
	}
	for i, j := 0, 0; i < n && j < m; {
		switch *at(i, j) {
		case *at(i+1, j):
			i++
		case *at(i, j+1):
			j++
		default:
			p.join(left.start+id(i), right.start+id(j))
			i, j = i+1, j+1
		}
	}
}

// mayGuess reports whether two records may pair on weak evidence, which two names overrule.
func (p *pairing) mayGuess(l, r id) bool {
	return p.mayPair(l, r) && (p.sides[0].recs[l].key == 0 || p.sides[1].recs[r].key == 0)
}

func (p *pairing) alike(l, r id) bool {
	return p.mayGuess(l, r) && p.likeness(l, r, p.knownTargets(0, l), p.knownTargets(1, r)) >= likeEnough
}

// likeness scores two records from 0 to 1, by their sizes and how many of their knownTargets they share.
func (p *pairing) likeness(l, r id, left, right []uint64) float32 {
	if !p.mayGuess(l, r) {
		return 0
	}
	a, b := &p.sides[0].recs[l], &p.sides[1].recs[r]
	score := (float32(min(a.size, b.size)) + 1) / (float32(max(a.size, b.size)) + 1)
	if a.digest == b.digest {
		score = (score + 3) / 4
	}
	if len(left)+len(right) == 0 {
		return score
	}
	shared := 0
	for _, target := range left {
		if _, found := slices.BinarySearch(right, target); found {
			shared++
		}
	}
	return (score + float32(4*shared)/float32(len(left)+len(right))) / 3
}

// knownTargets returns the sorted identities of a record's first targets.
func (p *pairing) knownTargets(side int, i id) []uint64 {
	const enough = 128
	refs := p.sides[side].refsOf(i)
	var known []uint64
	for _, target := range refs[:min(len(refs), enough)] {
		if identity := p.identity(side, target); identity != 0 {
			known = append(known, identity)
		}
	}
	slices.Sort(known)
	return slices.Compact(known)
}
