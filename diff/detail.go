package diff

import (
	"cmp"
	"math"
	"slices"

	"bindiff/diff/internal/chunks"
	"bindiff/diff/internal/records"
	"bindiff/diff/report"
	"bindiff/internal/explain"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// This file keeps the work on changed records near what a report can use. A table with more changes
// than its share of limits.DetailBytes covers is sampled. If the sample shows that the table was
// edited, the rest is counted as edited too. If it may differ only by the build's environment, all
// of it is examined. So nothing that was left unread is ever blamed on the environment.

// leastDetail is the share of any table, however small a part of the input it is.
const leastDetail = 2 << 10

// allowance is the bytes of detail for a part that has this fraction of the limit.
func (c *comparison) allowance(fraction float64) int64 {
	if c.limits.DetailBytes == 0 || c.Raw {
		return math.MaxInt64
	}
	return int64(fraction * float64(c.limits.DetailBytes))
}

// divideDetail gives each table an even share of an allowance, and what it does not need to the others.
func divideDetail(tables []records.Table, allowance int64) []int64 {
	shares, order := make([]int64, len(tables)), make([]int, len(tables))
	for i := range tables {
		shares[i], order[i] = tables[i].Cost(tables[i].Changes...), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(shares[a], shares[b]) })
	for done, i := range order {
		shares[i] = min(shares[i], max(leastDetail, allowance/int64(len(order)-done)))
		allowance -= shares[i]
	}
	return shares
}

// examineTable returns the node of a table's changes: of all, or of a sample with the rest counted.
func (c *comparison) examineTable(view view, table *records.Table, share int64) *result {
	if table.Cost(table.Changes...) <= share {
		return c.compareChanges(view, table, table.Changes)
	}
	choose := table.First
	if table.Display == part.Separate {
		choose = table.Best
	}
	sample := choose(share)
	r := c.compareChanges(view, table, sample)
	left := len(table.Changes) - len(sample)
	if left == 0 {
		return r
	}
	rest, isEdited := prevailingEdit(r)
	if !isEdited {
		return c.compareChanges(view, table, table.Changes)
	}
	title := counted(left, "more "+cmp.Or(table.Noun, "record"))
	rest.Count, rest.Item, rest.Detail = left, title, "only counted; to show all, give "+string(limits.DetailBytes)+" 0"
	rest.Unread = true
	unread := newResult(title, title)
	unread.comment("Only counted; to show all, give %s 0", limits.DetailBytes)
	unread.observe(rest)
	unread.observations[0].indirect = rest.Cause == report.Code && table.Role == part.DebugInfo
	r.adopt(unread)
	return r
}

// isBrief reports whether only the code of two programs is compared. That is so in two releases, for
// a small program among very many files, such as a kernel's module.
func (c *comparison) isBrief(f *frame) bool {
	const manyFiles, smallShare = 1000, 16 << 10
	hides := c.hidesText() || len(c.ExcludeCommands) > 0
	if !f.releases.differInSource() || f.machine() == part.NoCode || hides || c.allowance(f.detail) >= smallShare {
		return false
	}
	container := f.outsideWrappers().parent
	return container.parent != nil && container.sides[0].opened.Len() > manyFiles
}

// keepCode returns the parts of a brief program that may hold code, and blames the others on content.
func keepCode(f *frame, r *result, pairs []match) []match {
	r.comment("Only the code is compared; to show all, give %s 0", limits.DetailBytes)
	r.observe(explain.Observation{Cause: report.Content, Detail: "only its code is compared"})
	return slices.DeleteFunc(pairs, func(m match) bool {
		p := f.either(m)
		return p.Records == nil || p.Role.IsConsequence()
	})
}

// A byteSample ends a hex diff of two releases at its share of the limit. Nobody reads more, and no
// cause is looked for there.
type byteSample struct {
	left int64
	role part.Role
}

func (c *comparison) newByteSample(view view) *byteSample {
	const growth = 8 // from a byte to its text
	sample := &byteSample{left: math.MaxInt64, role: view.Role}
	if view.of.releases.differInSource() && view.Role != part.DebugText {
		sample.left = max(leastDetail, c.allowance(view.of.detail)) / growth
	}
	return sample
}

// take returns as much of a change as the sample has room for, and whether that fills it.
func (s *byteSample) take(change chunks.Change) (shown chunks.Change, isLast bool) {
	size := max(change.A.Len, change.B.Len, rowBytes)
	if size <= s.left {
		s.left -= size
		return change, false
	}
	room := max(s.left, rowBytes)
	change.A.Len, change.B.Len = min(change.A.Len, room), min(change.B.Len, room)
	return change, true
}

// noteRest accounts for what follows the sample. A view with a role is blamed on that as a whole.
func (s *byteSample) noteRest(r *result) {
	r.comment("Only the first differences are shown; to show all, give %s 0", limits.DetailBytes)
	if s.role == part.Plain {
		r.observe(explain.Observation{Cause: report.Content})
	}
}

// edits are the causes that no difference between two environments gives, the least excusable first.
var edits = []report.Cause{report.Content, report.Code, report.Exports, report.DynamicLinking}

// prevailingEdit returns what to blame for the rest of a view, if at least half of the places in
// its sample are edits. A few may be so only because their counterparts lie outside the sample.
func prevailingEdit(sample *result) (rest explain.Observation, ok bool) {
	places, edited, debugInfo := 0, 0, 0
	counts := make([]int, len(edits))
	examples := make([]*observation, len(edits))
	for _, o := range sample.observed() {
		if i := slices.Index(edits, o.Cause); i >= 0 {
			counts[i] += o.Count
			edited += o.Count
			examples[i] = o
		} else if o.waitsAs(part.DebugInfo) {
			debugInfo += o.Count
		} else if o.Cause == "" {
			continue
		}
		places += o.Count
	}
	switch {
	case places == 0 || 2*(edited+debugInfo) < places:
		return rest, false
	case edited < debugInfo:
		return explain.Observation{Follows: part.DebugInfo}, true
	}
	like := examples[slices.Index(counts, slices.Max(counts))]
	rest = explain.Observation{Cause: like.Cause, Noun: like.Noun, Generator: like.Generator}
	if like.Cause == report.Code {
		rest.Variant = like.Variant
	}
	return rest, true
}
