package diff

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"bindiff/diff/report"
	"bindiff/extract"
	"bindiff/internal/explain"
	"bindiff/internal/limits"
)

// bytesPerFile is how much of limits.DetailBytes a file's node stands for.
const bytesPerFile = 256

// An overflow takes in the differing files of an archive that has more of them than any report
// shows. Each is compared in full, but only its name and its causes are kept, which is all that the
// findings and the gate need.
type overflow struct {
	first int // the index from which pairs of parts overflow

	mu     sync.Mutex
	groups map[overflowKey]*overflowGroup
}

type overflowKey struct {
	cause          report.Cause
	variant        string
	proven, likely bool
}

// An overflowGroup is the files with one kind of difference.
type overflowGroup struct {
	example observation // that of the first file, with the count of all
	first   int
	names   []string
	resized bool
}

// newOverflow returns nil if all of a container's differing parts get nodes.
func (c *comparison) newOverflow(f *frame, differing int) *overflow {
	first := c.allowance(1) / bytesPerFile
	if int64(differing) <= first || f.isDirectory() {
		return nil
	}
	return &overflow{first: int(first), groups: map[overflowKey]*overflowGroup{}}
}

// take returns the results of pair i that remain to be shown.
func (o *overflow) take(i int, results []*result) []*result {
	if o == nil || i < o.first {
		return results
	}
	return slices.DeleteFunc(results, func(r *result) bool {
		if r == nil || !isSelfContained(r) {
			return false
		}
		o.add(i, r)
		return true
	})
}

// isSelfContained reports whether a file's causes are settled, and nothing else can follow from it.
func isSelfContained(file *result) bool {
	matters := func(r *result) bool {
		holdsFiles := r != file && r.isFile
		isNamedElsewhere := r.id.known() || r.hash != hashPair{}
		return holdsFiles || isNamedElsewhere || r.hidden > 0 || r.timedOut || len(r.notable)+len(r.node.Privileged) > 0
	}
	reaches := func(o *observation) bool {
		return o.Cause == "" && !o.folded || o.Cause == report.Toolchain || o.Cause == report.Version || isUnexamined(o)
	}
	return file.isFile && file.hasCause() && !file.holds(matters) && !file.has(reaches) && !extract.IsChangelog(file.key)
}

func (o *overflow) add(i int, file *result) {
	o.mu.Lock()
	defer o.mu.Unlock()
	var seen []overflowKey
	for _, found := range file.observed() {
		if found.Cause == "" {
			continue
		}
		key := overflowKey{found.Cause, found.Variant, found.Proven, found.likely}
		group := o.groups[key]
		if group == nil {
			group = &overflowGroup{first: i + 1}
			o.groups[key] = group
		}
		count := group.example.Count + found.Count
		if i < group.first {
			group.first, group.example = i, exampleOf(file, found)
		}
		group.example.Count, group.resized = count, group.resized || file.resized
		if !slices.Contains(seen, key) {
			seen, group.names = append(seen, key), append(group.names, cleanText(file.key))
		}
	}
}

// exampleOf copies an observation without the evidence that held for its own view alone.
func exampleOf(file *result, o *observation) observation {
	return observation{likely: o.likely, Observation: explain.Observation{
		Cause: o.Cause, Variant: o.Variant, Proven: o.Proven, Generator: o.Generator,
		Item: file.key, Left: o.Left, Right: o.Right, Detail: o.Detail,
	}}
}

// results returns a node for each group, in the order of their first files.
func (o *overflow) results() (nodes []*result) {
	if o == nil {
		return nil
	}
	groups := slices.SortedFunc(maps.Values(o.groups), func(a, b *overflowGroup) int {
		x, y := &a.example, &b.example
		return cmp.Or(a.first-b.first, cmp.Compare(x.Cause, y.Cause), cmp.Compare(x.Variant, y.Variant), compareFlags(x.Proven, y.Proven), compareFlags(x.likely, y.likely))
	})
	for _, group := range groups {
		title := counted(len(group.names), "more file")
		r := newResult(title, title)
		r.comment("Compared, but not shown; to show all, give %s 0", limits.DetailBytes)
		slices.Sort(group.names)
		r.observations, r.files, r.resized = []observation{group.example}, group.names, group.resized
		nodes = append(nodes, r)
	}
	return nodes
}

func compareFlags(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// nameOverflow tells the nodes that stand for many files which those are, so that an allow file
// can name them.
func nameOverflow(root *result) {
	for r := range root.all() {
		if r.files != nil {
			r.node.Members = []report.Members{{Cause: r.node.Causes[0], Names: r.files}}
		}
	}
}
