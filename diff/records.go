package diff

import (
	"bindiff/diff/internal/lines"
	"bindiff/diff/internal/records"
	"bindiff/internal/part"
)

// compareRecords gives r a child for each table that differs, and returns each side's error.
func (c *comparison) compareRecords(f *frame, pair *pairing, r *result) (errs [2]error) {
	var sets [2]*part.Records
	c.pool.Each(2, func(side int) {
		if p := pair.parts[side]; p != nil {
			sets[side], errs[side] = p.Records()
		}
	})
	for _, table := range records.Compare(sets[0], sets[1], c.pool.Each) {
		child := newResult(table.Key, table.Key)
		view := f.view(&part.Part{Role: table.Role, Advice: table.Advice})
		c.diffLines(child, view, [2]lines.Source{changedRows(&table, 0), changedRows(&table, 1)})
		r.adopt(child)
	}
	return errs
}

func changedRows(table *records.Table, side int) lines.Source {
	return lines.FromRows(func(yield func(part.Row, error) bool) {
		for _, change := range table.Changes {
			if change[side] == records.Absent {
				continue
			}
			for row, err := range table.Show(side, change[side]) {
				if !yield(row, err) {
					return
				}
			}
		}
	})
}
