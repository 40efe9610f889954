package diff

import (
	"bufio"
	"fmt"
	"io"

	"bindiff/diff/internal/records"
	"bindiff/diff/report"
)

// mostPositions is how many of a table's changed records get a source line. Each costs a second
// disassembly and a pass over a unit's line table.
const mostPositions = 50

// notePosition says on a changed record's node which line of source its first change came from.
func notePosition(r *result, table *records.Table, change records.Change) {
	if r.node.Diff == nil {
		return
	}
	row := firstChangedRow(r.node.Diff)
	for _, side := range []int{1, 0} {
		file, line := table.Source(side, change[side], row)
		if line == 0 {
			continue
		}
		file = cleanText(file)
		r.comment("The first change is at %s:%d", file, line)
		for i := range r.observations {
			r.observations[i].File, r.observations[i].Line = file, line
		}
		return
	}
}

// firstChangedRow returns how many rows come before a diff's first change.
func firstChangedRow(d *report.Diff) int {
	lines := bufio.NewScanner(io.NewSectionReader(d.Text, 0, d.Text.Size()))
	lines.Scan()
	start := 1
	_, _ = fmt.Sscanf(lines.Text(), "@@ -%d", &start) // a diff starts with a hunk's header
	for lines.Scan() && len(lines.Bytes()) > 0 && lines.Bytes()[0] == ' ' {
		start++
	}
	return max(0, start-1)
}
