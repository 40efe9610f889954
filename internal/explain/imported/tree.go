package imported

import (
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain"
	"bindiff/internal/part"
)

// Explain gives a report that was read from diffoscope's JSON the findings that its text allows.
// Without the inputs no checksum can be verified, so checksums, sizes and offsets are taken to follow
// from whatever else was found.
func Explain(r *report.Report) {
	e := &tree{}
	e.visit(r.Root, nil, false)
	e.settle(0, func(part.Role) bool { return true })
	r.Follows = 0
	for i := range e.located {
		l := &e.located[i]
		before := len(l.Observations)
		l.Observations = slices.DeleteFunc(l.Observations, func(o explain.Observation) bool { return o.Cause == "" })
		if len(l.Observations) < before {
			r.Follows++
		}
		l.Node.Causes = nil
		for _, o := range l.Observations {
			l.Node.Causes = append(l.Node.Causes, o.Cause)
		}
		slices.Sort(l.Node.Causes)
		l.Node.Causes = slices.Compact(l.Node.Causes)
	}
	r.Findings = explain.Findings(e.located, nil, nil)
	markConsequences(r.Root)
}

// A tree gathers the observations of diffoscope's nodes.
type tree struct{ located []explain.Located }

func (e *tree) visit(n *report.Node, path []string, shifted bool) {
	first := len(e.located)
	if strings.HasSuffix(n.Source1, ".buildinfo") && len(path) > 0 {
		e.located = append(e.located, explain.Located{
			Path: slices.Clone(path), Node: n, Observations: []explain.Observation{{Cause: report.BuildRecord, Count: 1}},
		})
		return
	}
	if observations := observe(n, shifted); len(observations) > 0 {
		e.located = append(e.located, explain.Located{Path: slices.Clone(path), Node: n, Observations: observations})
	}
	shifted = slices.ContainsFunc(n.Details, func(view *report.Node) bool { return strings.Contains(view.Source1, "readelf --wide --sections") })
	for _, child := range n.Details {
		e.visit(child, append(path, child.Source1), shifted)
	}
	if n.File && slices.ContainsFunc(n.Details, func(view *report.Node) bool { return strings.HasPrefix(view.Source1, "readelf ") }) {
		e.foldStrings(first)
		e.settle(first, func(role part.Role) bool { return role == part.Derived })
	}
}

// foldStrings drops the unexplained strings of a binary whose code or linking differs: instructions
// that happen to be printable, and the names of libraries and symbols.
func (e *tree) foldStrings(first int) {
	if !e.found(first, report.Code, report.LinkOrder, report.DynamicLinking) {
		return
	}
	for _, l := range e.located[first:] {
		for i, o := range l.Observations {
			if o.Cause == report.Content && strings.HasPrefix(l.Node.Source1, "strings ") {
				l.Observations[i] = explain.Observation{Follows: part.Derived, Count: o.Count}
			}
		}
	}
}

// found reports whether one of the causes was observed in the nodes from first on.
func (e *tree) found(first int, causes ...report.Cause) bool {
	return slices.ContainsFunc(e.located[first:], func(l explain.Located) bool {
		return slices.ContainsFunc(l.Observations, func(o explain.Observation) bool { return slices.Contains(causes, o.Cause) })
	})
}

// settle makes findings of the chosen consequences in the nodes from first on, if no cause is in sight there.
func (e *tree) settle(first int, chosen func(part.Role) bool) {
	if e.found(first, report.Causes()...) {
		return
	}
	for _, role := range [...]part.Role{part.BuildID, part.Derived, part.Total} {
		for _, l := range e.located[first:] {
			for i := range l.Observations {
				if o := &l.Observations[i]; o.Follows == role && chosen(role) {
					o.Cause, o.Variant = unfoundedKind(o.Follows)
				}
			}
		}
		if e.found(first, report.Causes()...) {
			return
		}
	}
}

func unfoundedKind(role part.Role) (report.Cause, string) {
	switch role {
	case part.BuildID:
		return report.BuildID, ""
	case part.Total:
		return report.Content, explain.UncheckedChecksum
	}
	return report.Content, ""
}

// markConsequences marks the nodes in and below which nothing has a cause.
func markConsequences(n *report.Node) bool {
	n.Consequence = len(n.Causes) == 0
	if slices.Contains(n.Causes, report.BuildRecord) {
		return false
	}
	for _, child := range n.Details {
		if !markConsequences(child) {
			n.Consequence = false
		}
	}
	return n.Consequence
}
