package records

import (
	"cmp"
	"slices"
)

// A span is the records of one table on the two sides.
type span struct {
	start, end                  [2]id
	renames, attached, unlisted bool
}

// A pairing finds each record's mate. The surest evidence is used first: names, then content that
// is unique, then the references and the neighbours of what is paired, and last mere likeness.
// Each step sorts or scans the records that are still free, so the whole takes O(n log n).
type pairing struct {
	sides [2]*side
	spans []span
	loose bool // whether tables that allow it ignore keys
	fresh []id // left records paired since their references and neighbours were last followed
}

func (p *pairing) run() {
	p.group(unique, p.byKey)
	p.pairEqual()
	p.group(inOrder, p.byKey)
	if p.loose = true; slices.ContainsFunc(p.spans, func(s span) bool { return s.renames }) {
		p.pairEqual()
	}
	for range 2 {
		p.vote(p.paired(), p.alignedRefs, p.mayPair)
		p.spread()
		p.fillGaps(false)
		p.spread()
		p.vote(p.paired(), p.refsInContext, p.alike)
	}
	p.group(inOrder, p.byDigest)
	p.vote(p.paired(), p.alignedRefs, p.mayPair)
	p.group(inOrder, p.byOwner)
	p.fillGaps(true)
}

// pairEqual pairs records that have the same content.
func (p *pairing) pairEqual() {
	p.group(unique, p.byDigest)
	for range 3 {
		p.group(unique, p.bySignature)
		if len(p.fresh) == 0 {
			break
		}
		p.spread()
	}
	p.pairEnds()
	p.spread()
	p.group(inOrder, p.bySignature)
	p.spread()
}

func (p *pairing) join(l, r id) {
	p.sides[0].recs[l].mate, p.sides[1].recs[r].mate = r, l
	p.fresh = append(p.fresh, l)
}

// paired lists the left records that have a mate and references.
func (p *pairing) paired() []id {
	var ids []id
	for l := range id(len(p.sides[0].recs)) {
		if !p.sides[0].free(l) && len(p.sides[0].refsOf(l)) > 0 {
			ids = append(ids, l)
		}
	}
	return ids
}

// A classifier gives the class of a free record, or 0 if the record takes no part.
type classifier func(in *span, side int, i id) uint64

func (p *pairing) byKey(_ *span, side int, i id) uint64 { return p.sides[side].recs[i].key }

func (p *pairing) byDigest(in *span, side int, i id) uint64 {
	return p.withKey(in, side, i, p.sides[side].recs[i].digest)
}

func (p *pairing) bySignature(in *span, side int, i id) uint64 {
	return p.withKey(in, side, i, p.signature(side, i))
}

func (p *pairing) withKey(in *span, side int, i id, content uint64) uint64 {
	if in.attached || in.unlisted {
		return 0
	}
	if !p.loose || !in.renames {
		content = mix(mix(1, content), p.sides[side].recs[i].key) // the digest may be the hash of the key
	}
	return content | 1<<63
}

func (p *pairing) byOwner(in *span, side int, i id) uint64 {
	if !in.attached {
		return 0
	}
	return uint64(p.leftID(side, p.sides[side].owner(i)) + 1)
}

// leftID is the id that a paired record has on the left, and none for any other.
func (p *pairing) leftID(side int, i id) id {
	if i == none || p.sides[side].free(i) {
		return none
	}
	if side == 0 {
		return i
	}
	return p.sides[1].recs[i].mate
}

// identity is equal on the two sides for targets known to be the same, and 0 for unknown ones.
func (p *pairing) identity(side int, target id) uint64 {
	switch l := p.leftID(side, target); {
	case l != none && p.sides[0].isValue(l):
		return p.sides[0].recs[l].digest
	case l != none:
		return uint64(l) + 1
	case target != none && p.sides[side].isValue(target):
		return p.sides[side].recs[target].digest
	}
	return 0
}

// signature hashes a record's content with what is known of its targets.
func (p *pairing) signature(side int, i id) uint64 {
	h := p.sides[side].recs[i].digest
	extras := p.sides[side].extrasOf(i)
	for _, target := range p.sides[side].refsOf(i) {
		h = mix(mix(h, p.identity(side, target)), uint64(extras.next().offset))
	}
	return h
}

type policy bool

const (
	unique  policy = true  // only a class with one record on each side pairs
	inOrder policy = false // the records of a class pair in order
)

type member struct {
	class uint64
	id    id
}

// shardSize is about how many records of a side are sorted at a time.
const shardSize = 1 << 17

// group pairs the free records of each table that are in the same class.
func (p *pairing) group(how policy, classify classifier) {
	for i := range p.spans {
		in := &p.spans[i]
		free := [2]int{p.countFree(in, 0), p.countFree(in, 1)}
		if free[0] == 0 || free[1] == 0 {
			continue
		}
		// A class may depend on the pairs so far, so none is made until all the classes are known.
		found := make([]ballot, 0, min(free[0], free[1]))
		var members [2][]member
		shards := uint64(min(max(free[0], free[1])/shardSize+1, 8))
		for shard := range shards {
			for side := range members {
				members[side] = p.classes(slices.Grow(members[side][:0], free[side]/int(shards)*17/16), in, side, func(in *span, side int, i id) uint64 {
					if class := classify(in, side, i); class>>1%shards == shard {
						return class
					}
					return 0
				})
			}
			found = matchClasses(found, how, members[0], members[1])
		}
		p.fresh = slices.Grow(p.fresh, len(found))
		for _, b := range found {
			p.join(b.ids())
		}
	}
}

func matchClasses(found []ballot, how policy, left, right []member) []ballot {
	for len(left) > 0 && len(right) > 0 {
		class := min(left[0].class, right[0].class)
		n, m := countClass(left, class), countClass(right, class)
		if how == inOrder || n == 1 && m == 1 {
			for k := range min(n, m) {
				found = append(found, propose(left[k].id, right[k].id))
			}
		}
		left, right = left[n:], right[m:]
	}
	return found
}

func (p *pairing) countFree(in *span, side int) (free int) {
	for i := in.start[side]; i < in.end[side]; i++ {
		if p.sides[side].free(i) {
			free++
		}
	}
	return free
}

// classes appends the free records that have a class, sorted by it and then by place.
func (p *pairing) classes(members []member, in *span, side int, classify classifier) []member {
	for i := in.start[side]; i < in.end[side]; i++ {
		if !p.sides[side].free(i) {
			continue
		}
		if class := classify(in, side, i); class != 0 {
			members = append(members, member{class, i})
		}
	}
	slices.SortFunc(members, func(a, b member) int {
		if a.class != b.class {
			return cmp.Compare(a.class, b.class)
		}
		return int(a.id - b.id)
	})
	return members
}

func countClass(members []member, class uint64) int {
	n := 0
	for n < len(members) && members[n].class == class {
		n++
	}
	return n
}

// mayPair reports whether two records are free, and their tables and keys let them pair. Constants
// may pair across tables, since a change can turn what looks like a string into other data.
func (p *pairing) mayPair(l, r id) bool {
	left, right := p.sides[0], p.sides[1]
	if !left.free(l) || !right.free(r) {
		return false
	}
	lt, rt := left.tableOf(l), right.tableOf(r)
	if left.twins[lt] != rt && (!left.tables[lt].Identity.IsValue() || !right.tables[rt].Identity.IsValue()) {
		return false
	}
	return left.recs[l].key == right.recs[r].key || p.loose && left.tables[lt].Identity.Renames()
}

// same reports whether two records may pair and nothing known tells them apart.
func (p *pairing) same(l, r id) bool {
	return p.mayPair(l, r) && p.sides[0].recs[l].digest == p.sides[1].recs[r].digest &&
		p.signature(0, l) == p.signature(1, r)
}
