package diff

import (
	"cmp"
	"slices"

	"bindiff/diff/report"
	"bindiff/internal/explain"
)

// conclude settles what is left, and turns the results into the report's tree, findings and verdict.
func (c *comparison) conclude(root *result) {
	for r := range root.all() {
		r.settled = false // what follows makes new consequences
	}
	demoteIndirect(root)
	settle(root, allDone)
	settle(root, fileDone)
	markLikely(root)

	var builds *explain.Builds
	for r := range root.all() {
		builds = cmp.Or(builds, r.builds)
		c.report.HiddenCount += r.hidden
		c.report.TimedOut = c.report.TimedOut || r.timedOut
	}
	var located places
	c.report.Root = root.node
	c.assemble(root, explain.Located{}, &located)
	switch {
	case len(located.standing) > 0:
		c.report.Verdict, c.report.Findings = report.Different, explain.Findings(located.standing, builds, c.settings)
		explain.NoteMembers(located.all)
		nameOverflow(root)
		markProven(located.all)
		reviewReleases(root, &c.report)
		c.report.Notable = collectNotable(root)
		if builds != nil {
			c.report.Environment = explain.EnvironmentChanges(builds)
		}
		return
	case root.empty():
		c.report.Verdict = report.Identical
	case c.report.HiddenCount > 0:
		c.report.Verdict = report.Hidden
	default:
		// Only consequences, each of which seemed to follow from another. The bytes still differ.
		root.observe(explain.Observation{Cause: report.Content, Detail: "only sizes, checksums or IDs differ"})
		c.report.Follows = 0
		c.conclude(root)
		return
	}
	c.report.Root = &report.Node{Source1: root.node.Source1, Source2: root.node.Source2, File: true}
	c.report.Follows = 0
}

// places lists the nodes that have causes. What only likely follows from a finding is not standing.
type places struct{ all, standing []explain.Located }

// markProven tells each node which of its causes are proven wherever they show in it.
func markProven(located []explain.Located) {
	for _, l := range located {
		l.Node.Proven = slices.DeleteFunc(slices.Clone(l.Node.Causes), func(cause report.Cause) bool {
			return slices.ContainsFunc(l.Observations, func(o explain.Observation) bool { return o.Cause == cause && !o.Proven })
		})
	}
}

// visible reports whether r has anything to show, as opposed to only hidden differences.
func (r *result) visible() bool {
	r.isVisible = r.isVisible || len(r.observations) > 0 || slices.ContainsFunc(r.children, (*result).visible)
	return r.isVisible
}

// assemble links the visible nodes below r, and lists those with causes. It reports whether it
// listed any. around has the path to r, and what r inherits.
func (c *comparison) assemble(r *result, around explain.Located, located *places) (caused bool) {
	here := explain.Located{Path: around.Path, Node: r.node, Target: cmp.Or(r.target, around.Target), Makers: append(slices.Clip(around.Makers), r.makers...)}
	var likely []explain.Observation
	for _, o := range r.observations {
		if o.Cause == "" {
			c.report.Follows++
			continue
		}
		o.Item, o.Left, o.Right, o.Detail = cleanText(o.Item), cleanText(o.Left), cleanText(o.Right), cleanText(o.Detail)
		if o.likely {
			likely = append(likely, o.Observation)
		} else {
			here.Observations = append(here.Observations, o.Observation)
		}
		r.node.Causes = append(r.node.Causes, o.Cause)
	}
	standing := len(here.Observations)
	here.Observations = append(here.Observations, likely...)
	c.report.Likely += len(likely)
	if caused = len(here.Observations) > 0; caused {
		slices.Sort(r.node.Causes)
		r.node.Causes = slices.Compact(r.node.Causes)
		r.node.Likely = r.likelyCauses()
		located.all = append(located.all, here)
	}
	if standing > 0 {
		here.Observations = here.Observations[:standing:standing] // shared, since explaining revises them
		located.standing = append(located.standing, here)
	}
	r.node.Details = nil
	for _, child := range r.children {
		if child.visible() {
			r.node.Details = append(r.node.Details, child.node)
			inside := here
			inside.Path = append(slices.Clip(here.Path), child.node.Source1)
			caused = c.assemble(child, inside, located) || caused
		}
	}
	r.node.Consequence = !caused && !c.Raw
	return caused
}
