package records

import (
	"cmp"
	"slices"
)

// pairEnds pairs the equal records at the start and at the end of each table. That is weak evidence:
// any record may come to lie there.
func (p *pairing) pairEnds() {
	for i := range p.spans {
		in := &p.spans[i]
		p.extend(in, in.start[0], in.start[1], 1)
		p.extend(in, in.end[0]-1, in.end[1]-1, -1)
	}
}

// spread pairs equal records that the fresh pairs refer to or lie beside, until there are no more.
func (p *pairing) spread() {
	for len(p.fresh) > 0 {
		for done := 0; done < len(p.fresh); {
			from := p.fresh[done:]
			done = len(p.fresh)
			p.vote(from, p.alignedRefs, p.same)
		}
		from := p.fresh
		p.fresh = nil
		for _, l := range from {
			p.extendAround(l)
		}
	}
}

func (p *pairing) extendAround(l id) {
	left := p.sides[0]
	if hasFreeNeighbour := l > 0 && left.free(l-1) || int(l)+1 < len(left.recs) && left.free(l+1); !hasFreeNeighbour {
		return
	}
	r := left.recs[l].mate
	for i := range p.spans {
		if in := &p.spans[i]; in.holds(l, r) {
			p.extend(in, l+1, r+1, 1)
			p.extend(in, l-1, r-1, -1)
		}
	}
}

func (s *span) holds(l, r id) bool {
	return s.start[0] <= l && l < s.end[0] && s.start[1] <= r && r < s.end[1]
}

// extend pairs a run of equal records from l and r on.
func (p *pairing) extend(in *span, l, r, step id) {
	for ; !in.attached && !in.unlisted && in.holds(l, r) && p.same(l, r); l, r = l+step, r+step {
		p.join(l, r)
	}
}

// A ballot proposes a pair: the left id in its upper half, and the right id in its lower.
type ballot uint64

func propose(l, r id) ballot    { return ballot(l)<<32 | ballot(r) }
func (b ballot) ids() (l, r id) { return id(b >> 32), id(b) }

// vote lets each pair in from propose pairs among its targets. The accepted proposals with the most
// votes win, so that one redirected reference cannot mislead the pairing of all the others.
func (p *pairing) vote(from []id, collect func([]ballot, id) []ballot, accept func(l, r id) bool) {
	var ballots []ballot
	for _, l := range from {
		ballots = collect(ballots, l)
	}
	slices.Sort(ballots)
	type tally struct {
		ballot
		votes int
	}
	var tallies []tally
	for i, b := range ballots {
		if i == 0 || b != ballots[i-1] {
			tallies = append(tallies, tally{ballot: b})
		}
		tallies[len(tallies)-1].votes++
	}
	slices.SortFunc(tallies, func(a, b tally) int { return cmp.Or(b.votes-a.votes, cmp.Compare(a.ballot, b.ballot)) })
	for _, t := range tallies {
		if l, r := t.ids(); accept(l, r) {
			p.join(l, r)
		}
	}
}

// alignedRefs proposes the free targets of a pair with equal content, reference by reference.
func (p *pairing) alignedRefs(ballots []ballot, l id) []ballot {
	left, right := p.sides[0], p.sides[1]
	r := left.recs[l].mate
	lrefs, rrefs := left.refsOf(l), right.refsOf(r)
	if len(lrefs) != len(rrefs) || left.recs[l].digest != right.recs[r].digest {
		return ballots
	}
	for k, a := range lrefs {
		if b := rrefs[k]; left.free(a) && right.free(b) {
			ballots = append(ballots, propose(a, b))
		}
	}
	return ballots
}

// refsInContext proposes the free targets of a changed pair that follow the same known references.
func (p *pairing) refsInContext(ballots []ballot, l id) []ballot {
	r := p.sides[0].recs[l].mate
	if p.sides[0].recs[l].digest == p.sides[1].recs[r].digest {
		return ballots
	}
	seen := map[uint64]id{}
	for side, i := range [2]id{l, r} {
		var context uint64
		for _, target := range p.sides[side].refsOf(i) {
			if !p.sides[side].free(target) {
				context = p.identity(side, target)
				continue
			}
			context = mix(context, 1)
			if side == 0 {
				seen[context] = target
			} else if earlier, ok := seen[context]; ok {
				ballots = append(ballots, propose(earlier, target))
			}
		}
	}
	return ballots
}
