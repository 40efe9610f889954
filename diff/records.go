package diff

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/diff/internal/lines"
	"bindiff/diff/internal/records"
	"bindiff/diff/report"
	"bindiff/internal/explain"
	"bindiff/internal/part"
)

// compareRecords gives r a child for each table with changed records, and a counted line for each
// with records that only moved. It returns each side's error.
func (c *comparison) compareRecords(f *frame, pair *pairing, r *result) (errs [2]error) {
	if isLarge(f) {
		c.pool.Wait(c.largeRecords.Lock)
		defer c.largeRecords.Unlock()
	}
	var sets [2]*part.Records
	c.pool.Each(2, func(side int) {
		if p := pair.parts[side]; p != nil {
			sets[side], errs[side] = p.Records()
		}
	})
	tables := records.Compare(sets[0], sets[1], c.pool.Each)
	if c.isBrief(f) {
		tables = slices.DeleteFunc(tables, func(table records.Table) bool { return table.Role != part.Code || len(table.Changes) == 0 })
	}
	children := make([]*result, len(tables))
	shares := divideDetail(tables, c.allowance(pair.detail))
	c.pool.Each(len(tables), func(i int) { children[i] = c.compareTable(f, &tables[i], shares[i]) })
	for i := range tables {
		if c.excludesCommand(tables[i].Command) {
			r.hide(tables[i].Role)
			continue
		}
		r.adopt(children[i])
		if tables[i].Display != part.ChangesOnly {
			noteFolded(r, &tables[i])
		}
		markConsequences(children[i], r.observations, &tables[i])
	}
	return errs
}

// isLarge reports whether a file may have so many records that two of its parts, or two files like
// it, would not fit in memory together.
func isLarge(f *frame) bool {
	const large = 16 << 20
	return max(f.sides[0].blob.Size(), f.sides[1].blob.Size()) >= large
}

// compareTable returns the node of a table's changed records, which may be empty.
func (c *comparison) compareTable(f *frame, table *records.Table, share int64) *result {
	if c.excludesCommand(table.Command) {
		return newResult(table.Key, table.Key)
	}
	view := f.view(&part.Part{Role: table.Role, Advice: table.Advice})
	r := c.examineTable(view, table, share)
	if table.Reordered == part.CodeOrder && table.Displaced > 0 {
		noteReordering(r, table, view.Generator)
	}
	return r
}

// compareChanges returns a table's node with some of its changes.
func (c *comparison) compareChanges(view view, table *records.Table, changes []records.Change) *result {
	r := newResult(table.Key, table.Key)
	if table.Display == part.Separate {
		children := make([]*result, len(changes))
		c.pool.Each(len(children), func(i int) { children[i] = c.compareRecord(view, table, changes[i]) })
		if table.Role == part.Code {
			c.rankCode(table, changes, children)
		}
		r.adopt(children...)
	} else if len(changes) > 0 {
		c.diffRecords(r, view, table, changes)
	}
	return r
}

// rankCode sorts the nodes of changed functions by weight, and gives the first ones their source lines.
func (c *comparison) rankCode(table *records.Table, changes []records.Change, nodes []*result) {
	changeOf := make(map[*result]records.Change, len(nodes))
	for i, r := range nodes {
		changeOf[r] = changes[i]
	}
	slices.SortStableFunc(nodes, func(a, b *result) int { return cmp.Compare(weight(b), weight(a)) })
	c.pool.Each(min(len(nodes), mostPositions), func(i int) { notePosition(nodes[i], table, changeOf[nodes[i]]) })
}

// noteReordering observes equal records in another order. A compiler that sees other code may well
// emit a few neighbours in another order, so a few follow from a change in code, and from no other.
func noteReordering(r *result, table *records.Table, generator string) {
	const perChange = 8
	o := explain.Observation{Detail: counted(table.Displaced, table.Noun) + " in another order", Generator: generator}
	if table.Displaced > perChange*len(table.Changes) {
		o.Cause = report.LinkOrder
		r.comment("%s", o.Detail)
	} else {
		o.Follows, o.OrElse = part.DebugInfo, report.LinkOrder
	}
	r.observe(o)
}

// compareRecord returns the node of one record of a Separate table.
func (c *comparison) compareRecord(view view, table *records.Table, change records.Change) *result {
	var titles [2]string
	for side, i := range change {
		if i != records.Absent {
			titles[side] = table.Label(side, i)
		}
	}
	r := newResult(cmp.Or(titles[0], titles[1]), cmp.Or(titles[1], titles[0]))
	c.diffRecords(r, view, table, []records.Change{change})
	detail := ""
	if side := slices.Index(change[:], records.Absent); side >= 0 {
		detail = "only on the " + sideNames[1-side] + " side"
		r.comment("O%s", detail[1:])
	} else if n := changedLines(r); n > 0 {
		detail = counted(int(n), cmp.Or(string(table.Unit), "line")) + " differ"
		if n == 1 {
			detail += "s"
		}
		if table.Unit == part.Instruction && differsOnlyInNumbers(r.node.Diff) {
			detail += ", only in numbers"
			r.comment("Only numbers differ, such as constants, offsets or line numbers")
			r.onlyNumbers = true
		}
	}
	isCode := func(o observation) bool { return o.Cause == report.Code }
	if first := slices.IndexFunc(r.observations, isCode); first >= 0 {
		o := r.observations[first].Observation
		o.Item, o.Detail, o.Count = r.node.Source1, cmp.Or(detail, o.Detail), 1
		if !r.onlyNumbers { // then the first instruction says little
			o.Left, o.Right = "", ""
		}
		o.Noun = table.Noun
		if view.of.machine() == part.VirtualMachine {
			o.Variant = explain.Bytecode
		}
		r.observations = slices.DeleteFunc(r.observations, isCode)
		r.observe(o)
		r.observations[len(r.observations)-1].indirect = table.Role == part.DebugInfo
	}
	return r
}

// diffRecords diffs the rows of changed records into r. A change that no row shows is still observed.
func (c *comparison) diffRecords(r *result, view view, table *records.Table, changes []records.Change) {
	if c.work.Err() != nil {
		r.timeOut()
		return
	}
	c.diffLines(r, view, [2]lines.Source{changedRows(table, changes, 0), changedRows(table, changes, 1)})
	if !r.empty() && (len(changes) == 1 || view.Role.IsConsequence() || !slices.ContainsFunc(changes, table.ReadsTheSame)) {
		return
	}
	const detail = "the same text, from other bytes or with other targets of the same name"
	r.comment("T%s", detail[1:])
	switch {
	case view.Role.IsConsequence():
		r.observe(explain.Observation{Follows: part.Derived, Detail: detail})
	case view.Role == part.Code:
		r.observe(explain.Observation{Cause: report.Code, Detail: detail})
	default:
		r.observe(explain.Observation{Cause: report.Content, Detail: detail})
	}
}

func changedRows(table *records.Table, changes []records.Change, side int) lines.Source {
	return lines.FromRows(func(yield func(part.Row, error) bool) {
		for _, change := range changes {
			for row, err := range table.Show(side, change[side]) {
				if !yield(row, err) {
					return
				}
			}
		}
	})
}

// weight orders changed functions so that a patch comes before the line numbers that it shifted.
func weight(r *result) int64 {
	if r.onlyNumbers {
		return 0
	}
	return changedLines(r)
}

var immediate = regexp.MustCompile(`-?\b0x[0-9a-f]+|#-?[0-9]+`)

// differsOnlyInNumbers reports whether the removed lines are the added ones with other numbers.
func differsOnlyInNumbers(d *report.Diff) bool {
	if d.Added != d.Removed {
		return false
	}
	var sides [2]xxh3.Hasher
	scanner := bufio.NewScanner(io.NewSectionReader(d.Text, 0, d.Text.Size()))
	for scanner.Scan() {
		if line := scanner.Bytes(); len(line) > 0 && (line[0] == '-' || line[0] == '+') {
			_, _ = sides[strings.IndexByte("-+", line[0])].Write(immediate.ReplaceAll(line[1:], nil)) // a hash cannot fail
		}
	}
	return scanner.Err() == nil && sides[0].Sum64() == sides[1].Sum64()
}

func changedLines(r *result) int64 {
	if r.node.Diff == nil {
		return 0
	}
	return max(r.node.Diff.Added, r.node.Diff.Removed)
}

// noteFolded counts on r the records of a table that differ only because others do.
func noteFolded(r *result, table *records.Table) {
	var facts []string
	if n := max(table.Moved, table.Displaced); n > 0 {
		facts = append(facts, counted(n, table.Noun)+" "+cmp.Or(table.Moves, "only moved"))
	}
	if table.Followed > 0 {
		facts = append(facts, counted(table.Followed, table.Noun)+" changed with the code")
	}
	if detail := strings.Join(facts, "; "); detail != "" {
		r.comment("%s", detail)
		r.observe(explain.Observation{Follows: part.Derived, Item: table.Key, Detail: detail})
	}
}

// counted is "1 symbol", "2 symbols" or "2 entries".
func counted(n int, noun string) string {
	noun = cmp.Or(noun, "record")
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ry") || strings.HasSuffix(noun, "ty") || strings.HasSuffix(noun, "cy"):
		noun = noun[:len(noun)-1] + "ies"
	case strings.HasSuffix(noun, "s") || strings.HasSuffix(noun, "x"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
