// Package records pairs the records of two blobs and tells those that changed from those that only
// moved. It keeps hashes alone: 32 bytes a record and 4 for most references.
package records

import (
	"fmt"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"

	"bindiff/internal/part"
)

// Absent is the index of a record on a side that does not have it.
const Absent = -1

// A Change is a record that differs, by its index in the left and in the right table.
type Change [2]int

// A Table is the outcome for one table.
type Table struct {
	*part.Table          // the left one, or the right if there is no left
	Changes     []Change // changed, removed and added records, in the order in which they lie
	Moved       int      // equal records in another place
	Displaced   int      // the fewest equal records whose moving gives the other side's order
	Followed    int      // attached or implied records that differ because others do

	pairing *pairing
	index   [2]int // in each side's tables, or Absent
}

// Compare pairs the records of two sides, either of which may be nil, and returns the tables that
// differ. each runs tasks in parallel and waits for them.
func Compare(left, right *part.Records, each func(n int, task func(i int))) []Table {
	p := &pairing{sides: [2]*side{newSide(left), newSide(right)}}
	batches := len(p.sides[0].refs)
	each(batches+len(p.sides[1].refs), func(b int) {
		if b < batches {
			p.sides[0].read(b)
		} else {
			p.sides[1].read(b - batches)
		}
	})
	tables := p.pairTables()
	p.run()
	p.fresh = nil
	for i := range tables {
		if tables[i].Display != part.Never {
			tables[i].judge()
		}
	}
	return slices.DeleteFunc(tables, func(t Table) bool { return len(t.Changes)+t.Moved+t.Displaced+t.Followed == 0 })
}

// pairTables pairs tables by key, equal keys in order, and fills in the spans.
func (p *pairing) pairTables() []Table {
	left, right := p.sides[0], p.sides[1]
	waiting := map[string][]int{}
	for r := range right.tables {
		waiting[right.tables[r].Key] = append(waiting[right.tables[r].Key], r)
	}
	var tables []Table
	for l := range left.tables {
		t := Table{Table: &left.tables[l], pairing: p, index: [2]int{l, Absent}}
		if queue := waiting[t.Key]; len(queue) > 0 {
			r := queue[0]
			waiting[t.Key], t.index[1], left.twins[l], right.twins[r] = queue[1:], r, r, l
			p.spans = append(p.spans, t.span())
		}
		tables = append(tables, t)
	}
	for r := range right.tables {
		if right.twins[r] == Absent {
			tables = append(tables, Table{Table: &right.tables[r], pairing: p, index: [2]int{Absent, r}})
		}
	}
	return tables
}

func (t *Table) span() span {
	in := span{renames: t.Identity.Renames(), attached: t.Identity == part.ByOwner, unlisted: t.Display == part.Never}
	for side, index := range t.index {
		if starts := t.pairing.sides[side].starts; index != Absent {
			in.start[side], in.end[side] = starts[index], starts[index+1]
		}
	}
	return in
}

// judge sorts the table's records into changed, moved and equal ones.
func (t *Table) judge() {
	p, in := t.pairing, t.span()
	left, right := p.sides[0], p.sides[1]
	rising := make([]id, 0, in.end[0]-in.start[0]) // patience sorting: its length is that of the longest run in the same order
	next := in.start[1]
	addUpTo := func(end id) {
		for ; next < end; next++ {
			if !in.holds(right.recs[next].mate, next) {
				t.note(&in, none, next)
			}
		}
	}
	for l := in.start[0]; l < in.end[0]; l++ {
		r := left.recs[l].mate
		if !in.holds(l, r) {
			t.note(&in, l, none)
			continue
		}
		addUpTo(r)
		if !p.equal(l, r) {
			t.note(&in, l, r)
			continue
		}
		if left.recs[l].place != right.recs[r].place {
			t.Moved++
		}
		if len(rising) == 0 || rising[len(rising)-1] < r {
			rising = append(rising, r)
		} else {
			rising[sort.Search(len(rising), func(k int) bool { return rising[k] > r })] = r
			t.Displaced++
		}
	}
	addUpTo(in.end[1])
}

// note records that l and r differ. One of them may be none.
func (t *Table) note(in *span, l, r id) {
	change, follows := Change{Absent, Absent}, in.attached
	for side, i := range [2]id{l, r} {
		if i != none {
			change[side] = int(i - in.start[side])
			follows = follows && t.pairing.changed(side, t.pairing.sides[side].owner(i))
		}
	}
	if follows || t.Origin == part.FromLinker && (l == none || r == none) {
		t.Followed++
	} else {
		t.Changes = append(t.Changes, change)
	}
}

// changed reports whether a record is shown as changed, added or removed.
func (p *pairing) changed(side int, i id) bool {
	if i == none || p.sides[side].table(i).Display == part.Never {
		return false
	}
	l := p.leftID(side, i)
	return l == none || !p.equal(l, p.sides[0].recs[l].mate)
}

// equal reports whether paired records have the same content and refer to the same things.
func (p *pairing) equal(l, r id) bool {
	left, right := p.sides[0], p.sides[1]
	lrefs, rrefs := left.refsOf(l), right.refsOf(r)
	if left.recs[l].digest != right.recs[r].digest || len(lrefs) != len(rrefs) {
		return false
	}
	lextras, rextras := left.extrasOf(l), right.extrasOf(r)
	for k := range lrefs {
		a, b := lextras.next(), rextras.next()
		sameLiteral := a.literal != 0 && a.literal == b.literal && (a.offset|b.offset != 0 || !p.redirected(lrefs[k], rrefs[k]))
		if !sameLiteral && (a.offset != b.offset || !p.sameTarget(lrefs[k], rrefs[k])) {
			return false
		}
	}
	return true
}

// redirected reports whether one address is the start of two different records, so that reading it
// as a mere number would hide another target: they have other names, or have changed places.
func (p *pairing) redirected(a, b id) bool {
	left, right := p.sides[0], p.sides[1]
	if a == none || b == none || left.free(a) || right.free(b) || left.table(a).Display == part.Never {
		return false
	}
	l, r := &left.recs[a], &right.recs[b]
	if l.key != 0 && r.key != 0 {
		return l.key != r.key
	}
	return left.tableOf(a) == left.tableOf(r.mate) && (a < r.mate) != (l.mate < b)
}

func (p *pairing) sameTarget(a, b id) bool {
	if a == none || b == none {
		return a == b
	}
	left, right := p.sides[0], p.sides[1]
	return left.recs[a].mate == b || left.isValue(a) && right.isValue(b) && left.recs[a].digest == right.recs[b].digest
}

// Label returns the title of record i on a side.
func (t *Table) Label(side, i int) string {
	return title(&t.pairing.sides[side].tables[t.index[side]], i)
}

func title(table *part.Table, i int) string {
	if table.Title != nil {
		return table.Title(i)
	}
	if key := table.Record(i).Key; key != "" {
		return key
	}
	return fmt.Sprint(table.Noun, " ", i)
}

// Source returns the source file and line that a row of record i on a side came from, or "" and 0.
func (t *Table) Source(side, i, row int) (file string, line int) {
	if i == Absent {
		return "", 0
	}
	if source := t.pairing.sides[side].tables[t.index[side]].Source; source != nil {
		return source(i, row)
	}
	return "", 0
}

// Show returns the rows of record i on a side, with paired targets under the same name on both.
func (t *Table) Show(side, i int) part.Rows {
	if i == Absent {
		return part.RowsOf()
	}
	return t.pairing.sides[side].tables[t.index[side]].Rows(i, func(r part.Ref) string {
		name := t.pairing.name(side, t.pairing.sides[side].idOf(r))
		if r.Offset != 0 {
			name += fmt.Sprintf("%+#x", r.Offset)
		}
		return name
	})
}

// ReadsTheSame reports whether a changed record has the same rows on both sides.
func (t *Table) ReadsTheSame(change Change) bool {
	if slices.Contains(change[:], Absent) {
		return false
	}
	var hashes [2]uint64
	for side, i := range change {
		for row := range t.Show(side, i) {
			hashes[side] = xxh3.HashStringSeed(row.Text, hashes[side])
		}
	}
	return hashes[0] == hashes[1]
}

// name is what a reference calls its target: a constant by its own title, and other paired records
// by the left one's.
func (p *pairing) name(side int, i id) string {
	if i == none {
		return "?"
	}
	s, suffix := p.sides[side], ""
	switch l := p.leftID(side, i); {
	case s.isValue(i):
	case l != none:
		s, i = p.sides[0], l
	case side == 1 && s.recs[i].key == 0:
		suffix = " (new)" // a made-up name may stand for something else on the left
	}
	t := s.tableOf(i)
	if name := s.tables[t].Name; name != nil {
		return name(int(i-s.starts[t])) + suffix
	}
	return title(&s.tables[t], int(i-s.starts[t])) + suffix
}
