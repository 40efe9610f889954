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

// keptItsLayout reports whether a binary has its size, and every section its place and size.
func keptItsLayout(f *frame) bool {
	a, b := f.sides[0], f.sides[1]
	return len(a.opened.Regions) > 0 && slices.Equal(a.opened.Regions, b.opened.Regions) && a.blob.Size() == b.blob.Size()
}

// addressThatCannotMove makes findings of the changed addresses in a binary that kept its layout,
// and in which every changed value kept its length. Otherwise an allowed date could hide another
// entry point.
func addressThatCannotMove(binary *result) test {
	displaced := binary.has(mayDisplace) || binary.holds(func(r *result) bool { return r.hidden > r.hiddenInPlace })
	fixed := binary.keptLayout && binary.hasCause() && !displaced
	return func(_ []*result, o *observation) outcome {
		if fixed && o.Address {
			return stands
		}
		return waits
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
