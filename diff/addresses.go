package diff

import (
	"slices"

	"bindiff/diff/internal/records"
	"bindiff/diff/report"
	"bindiff/internal/part"
)

// This file decides what the tables that a binary holds for its loader may follow from.

// markConsequences applies a table's Origin to its node, and to its counted line
// among those of its parent.
func markConsequences(node *result, counted []observation, table *records.Table) {
	forLoader := table.Origin == part.ForLoader || table.Origin == part.ForImports
	cameOrWent := !slices.ContainsFunc(table.Changes, func(c records.Change) bool { return !slices.Contains(c[:], records.Absent) })
	for i := range node.observations {
		o := &node.observations[i]
		o.Address = o.Address || forLoader
		if table.Origin == part.ForImports && cameOrWent && o.Cause == report.DynamicLinking {
			o.Cause, o.Follows, o.OrElse = "", part.DebugInfo, o.Cause
		}
	}
	if last := len(counted) - 1; last >= 0 && counted[last].Item == table.Key {
		counted[last].Address = forLoader
	}
}

// settleAddresses makes findings of the changed addresses in a binary in which nothing had a reason
// to move: it has its size, every section has its place and size, and every value that changed has its length.
// Otherwise an allowed date could hide another entry point.
func settleAddresses(f *frame, r *result) {
	regions := f.sides[0].opened.Regions
	inPlace := len(regions) > 0 && slices.Equal(regions, f.sides[1].opened.Regions) && f.sides[0].blob.Size() == f.sides[1].blob.Size()
	if !inPlace || !r.hasCause() || r.has(mayDisplace) {
		return
	}
	for _, o := range r.waiting(part.Derived) {
		if o.Address {
			o.Cause = report.Content
		}
	}
}

func mayDisplace(o *observation) bool {
	switch o.Cause {
	case "":
		return o.Follows == part.DebugInfo
	case report.Timestamp, report.BuildHost, report.BuildPath, report.VCSRevision, report.MemoryAddress, report.ToolPath:
		return len(o.Left) != len(o.Right)
	}
	return true
}
