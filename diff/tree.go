package diff

import (
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/diff/report"
	"bindiff/internal/part"
)

// checkTreeOrder takes back a finding of line-order, if that is a view's only one, when rows moved
// to other parents: two objects that swapped a value have the same rows, but not the same content.
func checkTreeOrder(pair *pairing, r *result) {
	if len(r.observations) == 0 || pair.parts[0] == nil || pair.parts[1] == nil {
		return
	}
	for _, o := range r.observations {
		if o.Cause != report.LineOrder {
			return
		}
	}
	if treeHash(pair.parts[0].Rows) == treeHash(pair.parts[1].Rows) {
		return
	}
	for i := range r.observations {
		o := &r.observations[i]
		o.Cause, o.Variant, o.Detail = report.Content, "", "moved to another parent"
	}
}

// treeHash hashes indented rows as a tree whose children have no order.
func treeHash(rows part.Rows) uint64 {
	type node struct {
		indent   int
		text     string
		children uint64
	}
	open := []node{{indent: -1}}
	closeTo := func(indent int) {
		for last := len(open) - 1; open[last].indent >= indent; last-- {
			open[last-1].children += xxh3.HashStringSeed(open[last].text, open[last].children)
			open = open[:last]
		}
	}
	for row := range rows { // the diff of these rows reports an error
		indent := len(row.Text) - len(strings.TrimLeft(row.Text, " "))
		closeTo(indent)
		open = append(open, node{indent: indent, text: row.Text})
	}
	closeTo(0)
	return open[0].children
}
