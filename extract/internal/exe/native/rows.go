package native

import (
	"cmp"
	"iter"
	"slices"

	"bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

// Line appends a header's fields to a row, so that each entry of a table takes one line.
func Line(row part.Row, h *header.Header) part.Row {
	separator := "  "
	for _, property := range h.Rows("") {
		value := property.Fields[0]
		row = row.Add(separator+property.Key+" ").MarkField(value, property.Text[value.Start:value.End])
		separator = ", "
	}
	return row
}

// SortedPart is a view of rows in the order of their text, for a table whose own order follows from
// the layout. It depends on the given bytes.
func SortedPart(key string, reads []part.Extent, rows iter.Seq[part.Row]) part.Part {
	return part.Part{Key: key, Reads: reads, Rows: part.Lazy(func() ([]part.Row, error) {
		return slices.SortedStableFunc(rows, func(a, b part.Row) int { return cmp.Compare(a.Text, b.Text) }), nil
	})}
}
