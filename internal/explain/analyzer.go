package explain

import (
	"cmp"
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
// field (fields.go), and text without a role goes to package rules.
type Analyzer struct {
	view   View
	reader *rules.Reader
	tally  tally

	run     int    // counts the runs of changed rows; an equal row ends one
	context string // the equal row before the current run
	pairing pairing
	order   rules.Collations
	vectors [2]bool
	ranges  byteEvidence
}

// NewAnalyzer returns an Analyzer for one view.
func NewAnalyzer(view View) *Analyzer {
	view.Head = append([]byte(nil), view.Head[:min(len(view.Head), part.HeadSize)]...)
	return &Analyzer{view: view, reader: rules.NewReader(recorded(view.Builds), view.Head), tally: tally{listing: view.Listing}}
}

// Context gives the equal row that comes just before the next block of changed rows.
func (a *Analyzer) Context(row part.Row) {
	a.run++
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
	for side, rows := range [2][]part.Row{left, right} {
		for i := range rows {
			a.order.Add(side, cmp.Or(rows[i].Key, rows[i].Text))
		}
	}
	a.pairBlock(left, right)
}

// changeWhole blames a block on the view's role, without pairing its rows.
func (a *Analyzer) changeWhole(left, right []part.Row) {
	if len(left)+len(right) == 0 {
		return
	}
	var texts [2]string
	for side, rows := range [2][]part.Row{left, right} {
		if len(rows) > 0 {
			texts[side] = strings.TrimSpace(rows[0].Text)
		}
	}
	a.blame(a.view.Role, spot{left: texts[leftSide], right: texts[rightSide]}, max(len(left), len(right)))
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

// usesVectors reports whether machine code names a register that baseline processors lack: those
// of AVX, AVX-512 or SVE.
func usesVectors(rows []part.Row) bool {
	for i := range rows {
		text := rows[i].Text
		for at := 1; at+2 < len(text); at++ {
			if text[at] != 'y' && text[at] != 'z' || !strings.ContainsRune("% ,{\t", rune(text[at-1])) {
				continue
			}
			number, wide := strings.CutPrefix(text[at+1:], "mm")
			digits := scan.Span(number, 0, scan.IsDigit)
			if digits > 0 && (wide || text[at] == 'z' && strings.HasPrefix(number[digits:], ".")) {
				return true
			}
		}
	}
	return false
}
