package records

import (
	"cmp"
	"slices"
)

// leastCost stands for the work that showing any record takes, in bytes of content.
const leastCost = 64

// summaryOf returns what is kept of record i on a side, or nil if it is Absent.
func (t *Table) summaryOf(side, i int) *summary {
	if i == Absent {
		return nil
	}
	s := t.pairing.sides[side]
	return &s.recs[s.starts[t.index[side]]+id(i)]
}

func (t *Table) sideCost(side, i int) int64 {
	if record := t.summaryOf(side, i); record != nil {
		return leastCost + int64(record.size)
	}
	return 0
}

// Cost estimates the work of showing changes, as the bytes of their records on both sides.
func (t *Table) Cost(changes ...Change) (cost int64) {
	for _, change := range changes {
		cost += t.sideCost(0, change[0]) + t.sideCost(1, change[1])
	}
	return cost
}

// First returns the changes that come first on each side and cost about budget together. A table
// whose records failed to pair still gives rows of both sides.
func (t *Table) First(budget int64) (chosen []Change) {
	var spent [2]int64
	for _, change := range t.Changes {
		side := 0
		if change[0] == Absent {
			side = 1
		}
		if spent[side] <= budget/2 {
			chosen = append(chosen, change)
			spent[0] += t.sideCost(0, change[0])
			spent[1] += t.sideCost(1, change[1])
		}
	}
	return chosen
}

// Best returns the changes that tell the most and cost about budget together, in the order of
// Changes. There is at least one. It passes over a record that would take most of the budget.
func (t *Table) Best(budget int64) []Change {
	type candidate struct{ index, interest uint32 }
	ranked := make([]candidate, len(t.Changes))
	for i, change := range t.Changes {
		ranked[i] = candidate{uint32(i), t.interest(change)}
	}
	slices.SortFunc(ranked, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.interest, a.interest), cmp.Compare(a.index, b.index))
	})
	const largestShare = 4
	var indexes []uint32
	left, cheapest := budget, ranked[0].index
	for _, next := range ranked {
		cost := t.Cost(t.Changes[next.index])
		if cost <= min(left, budget/largestShare) {
			indexes, left = append(indexes, next.index), left-cost
		}
		if cost < t.Cost(t.Changes[cheapest]) {
			cheapest = next.index
		}
	}
	if len(indexes) == 0 {
		indexes = append(indexes, cheapest)
	}
	slices.Sort(indexes)
	chosen := make([]Change, len(indexes))
	for i, index := range indexes {
		chosen[i] = t.Changes[index]
	}
	return chosen
}

// interest ranks a change by its hashes alone. Records with a name come first. Among them, those
// that grew or shrank come before those that came or went, and those before the ones that kept
// their size, which most often differ in an offset or a line number.
func (t *Table) interest(change Change) uint32 {
	const (
		sameBytes = iota << 24 // only references differ
		sameSize
		oneSided
		resized
		named
	)
	const mostGrowth = sameSize - 1
	a, b := t.summaryOf(0, change[0]), t.summaryOf(1, change[1])
	var interest uint32
	switch {
	case a == nil || b == nil:
		interest = oneSided
	case a.size != b.size:
		interest = resized + min(max(a.size, b.size)-min(a.size, b.size), mostGrowth)
	case a.digest != b.digest:
		interest = sameSize
	default:
		interest = sameBytes
	}
	if cmp.Or(a, b).key != 0 {
		interest += named
	}
	return interest
}
