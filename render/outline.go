package render

import (
	"hash/fnv"
	"slices"
	"strconv"

	"bindiff/diff/report"
)

// An outline is a node with what a page says about it before its content.
type outline struct {
	*report.Node
	id             string // its anchor, made from its path so that a link outlives a rebuild
	name           string // without the folder that its parent names
	otherName      string // on the right side, if that differs
	size           int64  // these three count the diffs in and below it
	added, removed int64
	children       []*outline
	pointers       []pointer
}

func newOutline(root *report.Node) *outline {
	return outlineOf(root, nil, map[string]int{})
}

func outlineOf(n *report.Node, parent *outline, idUses map[string]int) *outline {
	o := &outline{Node: n, id: "tree", name: n.Source1, otherName: n.Source2}
	if parent != nil {
		o.name = report.NameWithin(parent.Source1, n.Source1)
		o.otherName = report.NameWithin(parent.Source2, n.Source2)
		hash := fnv.New32a()
		hash.Write([]byte(parent.id + "\x00" + o.name))
		o.id = "n" + strconv.FormatUint(uint64(hash.Sum32()), 36)
		if idUses[o.id]++; idUses[o.id] > 1 {
			o.id += "-" + strconv.Itoa(idUses[o.id])
		}
	}
	if o.otherName == o.name || n.Source1 == n.Source2 {
		o.otherName = ""
	}
	if d := n.Diff; d != nil {
		o.size, o.added, o.removed = d.Text.Size()+d.Dropped, d.Added, d.Removed
	}
	for _, detail := range n.Details {
		child := outlineOf(detail, o, idUses)
		o.children = append(o.children, child)
		o.size, o.added, o.removed = o.size+child.size, o.added+child.added, o.removed+child.removed
	}
	return o
}

// trail returns the nodes from root as far as a place leads, which is to its item if that has a node.
func trail(root *report.Node, place report.Place, cause report.Cause) []*report.Node {
	return trailAlong(root, append(slices.Clip(place.Path), place.Item), cause)
}

// trailAlong prefers, among members of one name, the one that has the cause.
func trailAlong(n *report.Node, path []string, cause report.Cause) []*report.Node {
	hasCause := func(nodes []*report.Node) bool { return slices.Contains(nodes[len(nodes)-1].Causes, cause) }
	var best []*report.Node
	for _, child := range n.Details {
		if len(path) == 0 || child.Source1 != path[0] {
			continue
		}
		found := trailAlong(child, path[1:], cause)
		if len(found) > len(best) || len(found) == len(best) && !hasCause(best) && hasCause(found) {
			best = found
		}
	}
	return append([]*report.Node{n}, best...)
}

// find returns the last listed node of a trail from o.
func (o *outline) find(trail []*report.Node, b *budget) *outline {
	for _, n := range trail[1:] {
		if !b.lists(n) {
			break
		}
		o = o.children[slices.Index(o.Details, n)]
	}
	return o
}
