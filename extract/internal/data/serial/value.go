// Package serial opens the object graphs that languages write to disk: Python's pickles, Perl's
// Storable and OCaml's marshal. Each reader builds the same kind of value, and never runs anything.
//
// Three views show a graph. "values" has all that a program can see after loading it, with sets and
// hash tables sorted. "order" has the order in which those were stored. "layout" stands for the
// rest, such as the numbering of shared strings, and is a finding only if nothing else differs.
package serial

import (
	"slices"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// A kind says how a value's data and items are shown.
type kind uint8

const (
	atom    kind = iota // its name is all of it: a number, None
	text                // its data is a string of characters or bytes
	list                // items in an order that matters
	record              // items that are known by their label, or else by their place
	chain               // a record whose second and last item may be the rest of a linked list
	wrapper             // one item, shown in the same row: a reference
	set                 // items in no order
	table               // keys and values alternate, and the pairs are in no order
)

// A value is a node of an object graph, which may have cycles.
type value struct {
	kind kind
	role part.Role // of an atom or a text
	// mutable marks a value whose identity a program can tell, so that sharing it is not the same as
	// repeating it.
	mutable bool
	uses    int32 // how many references the graph has to it

	name   string // an atom's literal, or the type of any other value
	data   string
	items  []*value
	labels []string // of a record's first items
}

func (v *value) isShared() bool { return v.mutable && v.uses > 1 }

// add appends a labelled item to a record.
func (v *value) add(label string, item *value) {
	v.labels = append(v.labels, label)
	v.items = append(v.items, item)
}

func integer(n int64) *value { return &value{name: strconv.FormatInt(n, 10)} }

func float(bits uint64) *value { return &value{name: sheet.Float64(bits)} }

// escaped makes a name from the input safe to stand in a row without quotes.
func escaped(name string) string {
	quoted := strconv.Quote(sheet.Abridge(name, longestKey))
	return strings.ReplaceAll(quoted[1:len(quoted)-1], " ", `\x20`)
}

// longestKey is how much of a value's text decides its place among the keys of a table.
const longestKey = 512

// appendSummary adds the start of a value's text, on one line.
func (v *value) appendSummary(dst []byte) []byte {
	dst = append(dst, v.name...)
	switch v.kind {
	case atom:
		return dst
	case text:
		return strconv.AppendQuote(dst, v.data[:min(len(v.data), longestKey)])
	}
	dst = append(dst, '(')
	for i, item := range v.items {
		if len(dst) > longestKey {
			break
		}
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = item.appendSummary(dst)
	}
	return append(dst, ')')
}

// A graph is the values of one file, ready to be shown.
type graph struct {
	roots  []*value
	orders map[string][][]string // by the sorted keys of a set or table, each order that they were stored in
}

// newGraph counts the references to each value, and sorts the sets and tables.
func newGraph(roots []*value) *graph {
	g := &graph{roots: roots, orders: map[string][][]string{}}
	found := []*value{{items: roots}}
	for i := 0; i < len(found); i++ {
		for _, item := range found[i].items {
			item.uses++
			if item.uses == 1 && len(item.items) > 0 {
				found = append(found, item)
			}
		}
	}
	seen := map[string]bool{}
	for _, v := range slices.Backward(found) { // inner ones first, since a key may hold a set
		if v.kind != set && v.kind != table {
			continue
		}
		stored := v.sort()
		if order := strings.Join(stored, ", "); len(stored) > 1 && !seen[order] {
			seen[order] = true
			keys := strings.Join(slices.Sorted(slices.Values(stored)), ", ")
			g.orders[keys] = append(g.orders[keys], stored)
		}
	}
	return g
}

// sort orders a set or a table by its keys, and returns them as they were stored.
func (v *value) sort() (stored []string) {
	type entry struct {
		key   string
		items []*value
	}
	width := 1
	if v.kind == table {
		width = 2
	}
	var entries []entry
	for items := range slices.Chunk(v.items, width) {
		key := string(items[0].appendSummary(nil))
		stored = append(stored, key)
		entries = append(entries, entry{key, items})
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	v.items = make([]*value, 0, len(v.items))
	for _, e := range entries {
		v.items = append(v.items, e.items...)
	}
	return stored
}

// parts returns the views of the graph, which was read from the given extents.
func (g *graph) parts(blob part.Blob, env part.Env, extents []part.Extent) []part.Part {
	return []part.Part{
		{Key: "values", Shape: part.Tree, Rows: sheet.Rows(env, g.writeValues)},
		{Key: "order", Role: part.ItemOrder, Rows: sheet.Rows(env, g.writeOrders)},
		sheet.Encoded(env, blob, extents, "sharing and encoding of values"),
	}
}
