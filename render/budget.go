package render

import (
	"cmp"
	"slices"

	"bindiff/diff/report"
)

// A budget says what a report under a size limit may show. Each diff gets the same number of bytes.
// Where that would be too few to read, only the nodes of the lowest ranks keep their content.
type budget struct {
	share int64                // bytes of output for one diff
	ranks map[*report.Node]int // of the nodes that have content; nil if all keep it
	shown int                  // how many of them keep it
	cut   bool                 // the report does not fit whole
	costs []int64              // what each diff took
}

// allows reports whether a diff may take size bytes.
func (b *budget) allows(size int64) bool {
	b.cut = b.cut || size > b.share
	return size <= b.share
}

// allowsWhole is allows and charge for something that is written whole or not at all.
func (b *budget) allowsWhole(size int64) bool {
	if !b.allows(size) {
		return false
	}
	b.charge(size)
	return true
}

func (b *budget) charge(size int64) { b.costs = append(b.costs, size) }

// omitsNodes reports whether some nodes go without their content.
func (b *budget) omitsNodes() bool { return b.shown < len(b.ranks) }

// shows reports whether n's comments, pictures and diff are written.
func (b *budget) shows(n *report.Node) bool {
	rank, ranked := b.ranks[n]
	return !b.omitsNodes() || ranked && rank < b.shown
}

// showsBelow reports whether n or a node below it is shown.
func (b *budget) showsBelow(n *report.Node) bool {
	return b.shows(n) || slices.ContainsFunc(n.Details, b.showsBelow)
}

// lists reports whether n gets a heading, as every file does.
func (b *budget) lists(n *report.Node) bool {
	return n.File || b.shows(n) || slices.ContainsFunc(n.Details, b.lists)
}

// omission says what omitsNodes stands for.
func (b *budget) omission(limit displayCap) string {
	return limit.withFlag("Max " + limit.name + " reached. Not shown: " + count(len(b.ranks)-b.shown, "difference") + ".")
}

// rankNodes numbers the nodes that have content: first those that findings point to, then one of
// each file in turn, and last the consequences.
func rankNodes(r *report.Report) map[*report.Node]int {
	type candidate struct {
		node        *report.Node
		class, turn int
	}
	const pointedTo, other, consequence = 0, 1, 2
	placeNumbers := map[*report.Node]int{}
	for _, f := range r.Findings {
		for i, place := range slices.Backward(placesOnPage(f)) {
			nodes := trail(r.Root, place, f.Cause)
			placeNumbers[nodes[len(nodes)-1]] = i
		}
	}
	var candidates []candidate
	var visit func(n *report.Node, class int, turn *int)
	visit = func(n *report.Node, class int, turn *int) {
		if n.File {
			turn = new(int)
		}
		if n.Consequence {
			class = consequence
		}
		if number, isPlace := placeNumbers[n]; isPlace && hasContent(n) {
			candidates = append(candidates, candidate{n, pointedTo, number})
		} else if hasContent(n) {
			candidates = append(candidates, candidate{n, class, *turn})
			if n.Diff != nil && class == other {
				*turn++
			}
		}
		for _, child := range n.Details {
			visit(child, class, turn)
		}
	}
	visit(r.Root, other, new(int))
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(a.class-b.class, a.turn-b.turn) })
	ranks := make(map[*report.Node]int, len(candidates))
	for rank, c := range candidates {
		ranks[c.node] = rank
	}
	return ranks
}

func hasContent(n *report.Node) bool {
	return n.Diff != nil || len(n.Comments)+len(n.Regions)+len(n.Pictures) > 0
}
