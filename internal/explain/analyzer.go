package explain

import (
	"cmp"
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/rules"
	"bindiff/internal/explain/scan"
	"bindiff/internal/explain/variant"
	"bindiff/internal/part"
)

// The sides of a comparison, as indexes.
const (
	leftSide  = 0
	rightSide = 1
)

// An Analyzer observes the changed rows or bytes of one view, in bounded memory.
//
// A row is first paired with the row that has its key, or failing that its text, anywhere in the
// view (pairing.go). The rest are paired by likeness (leftovers.go). Each pair is compared field by
// field (fields.go), and text without a role goes to package rules. Raw data has a walk of its own
// (data.go), and so have instructions (code.go).
type Analyzer struct {
	view      View
	unordered bool // the rows are a set
	reader    *rules.Reader
	tally     tally

	run     int    // counts the runs of changed rows; an equal row ends one
	context string // the equal row before the current run
	pairing pairing
	order   rules.Collations
	vectors [2]bool
	bytes   byteEvidence
	code    codeEvidence
}

// NewAnalyzer returns an Analyzer for one view.
func NewAnalyzer(view View) *Analyzer {
	view.Head = slices.Clone(view.Head[:min(len(view.Head), part.HeadSize)])
	view.Settings = view.Settings.orDefault()
	a := &Analyzer{view: view, reader: rules.NewReader(view.Settings.knowledge(view.Builds), view.Head)}
	a.tally = tally{listing: view.Listing, maxExamples: view.Settings.maxPlaces}
	if view.Role == part.ItemOrder { // it says what moved rows mean, and nothing of changed ones
		a.unordered, a.view.Role = true, part.Plain
	}
	return a
}

// Context gives the equal row that comes just before the next block of changed rows. Its Data
// may start with that of the rows before it.
func (a *Analyzer) Context(row part.Row) {
	a.run++
	a.bytes.passRow(&row)
	a.context = strings.Clone(scan.Tail(row.Text, rules.ContextBytes))
	a.order.Restart(cmp.Or(row.Key, row.Text))
}

// Change gives the next block of changed rows. Either side may be empty, and a long run may come
// in several calls. The slices are not kept.
func (a *Analyzer) Change(left, right []part.Row) {
	if a.view.Role == part.Code {
		a.vectors[leftSide] = a.vectors[leftSide] || usesVectors(left)
		a.vectors[rightSide] = a.vectors[rightSide] || usesVectors(right)
	}
	if !readsText(a.view.Role) && bare(left) && bare(right) {
		a.changeWhole(left, right)
		return
	}
	// Raw data is read apart from the rows between it, such as pointers.
	for {
		l, r := leadingRun(left), leadingRun(right)
		if l == len(left) || r == len(right) || (left[0].Data == nil) != (right[0].Data == nil) {
			break
		}
		a.changeRun(left[:l], right[:r])
		left, right = left[l:], right[r:]
	}
	a.changeRun(left, right)
}

// leadingRun counts the first rows that all have raw data, or all lack it.
func leadingRun(rows []part.Row) int {
	for i := range rows {
		if (rows[i].Data == nil) != (rows[0].Data == nil) {
			return i
		}
	}
	return len(rows)
}

func (a *Analyzer) changeRun(left, right []part.Row) {
	if a.explainsData(left, right) {
		return
	}
	a.bytes.lead = ""
	for side, rows := range [2][]part.Row{left, right} {
		for i := range rows {
			a.order.Add(side, cmp.Or(rows[i].Key, rows[i].Text))
		}
	}
	a.pairBlock(left, right)
}

// changeWhole blames a block on the view's role, without pairing its rows.
func (a *Analyzer) changeWhole(left, right []part.Row) {
	if a.view.Role == part.Code && a.changeCode(left, right) {
		return
	}
	places := max(len(left), len(right))
	if a.tally.maxExamples != allPlaces && places > 0 {
		a.blame(a.view.Role, rowsAt(left, right, 0), places)
		return
	}
	for i := range places {
		a.blame(a.view.Role, rowsAt(left, right, i), 1)
	}
}

// rowsAt shows row i of each side that has one.
func rowsAt(left, right []part.Row, i int) (s spot) {
	if i < len(left) {
		s.left = strings.TrimSpace(left[i].Text)
	}
	if i < len(right) {
		s.right = strings.TrimSpace(right[i].Text)
	}
	return s
}

// bare reports whether the rows have neither keys nor fields.
func bare(rows []part.Row) bool {
	for i := range rows {
		if rows[i].Key != "" || len(rows[i].Fields) > 0 {
			return false
		}
	}
	return true
}

// Finish returns the view's observations: a few for each cause and variant, whose counts add up to
// all its places, and one for each changed digest and build ID.
func (a *Analyzer) Finish() []Observation {
	a.finishBytes()
	a.finishPairing()
	a.finishCode()
	observations := a.tally.observations()
	generator := a.view.Generator
	if len(observations) > 0 {
		if named := generatorIn(string(a.view.Head)); named != "" {
			generator = named
		}
	}
	for i := range observations {
		o := &observations[i]
		o.Generator = generator
		if o.Advice == "" && a.advises(o.Cause) {
			o.Advice = a.view.Advice
		}
		switch {
		case o.Cause == report.Code && o.more != nil:
			o.more.vectors = a.vectors
		case (o.Cause == report.LineOrder || o.Cause == report.FileOrder) && a.order.Differ():
			o.Variant = variant.Collation
		}
	}
	return observations
}

// advises reports whether the view's advice is meant for a cause. That of a listing is about its
// order, and that of a view with a role is about the role.
func (a *Analyzer) advises(cause report.Cause) bool {
	if a.view.Listing {
		return cause == report.FileOrder
	}
	return a.view.Role == part.Plain || cause == a.kindOf(a.view.Role).cause
}
