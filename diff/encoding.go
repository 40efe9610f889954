package diff

import (
	"crypto"
	"fmt"

	"bindiff/diff/internal/lines"
	"bindiff/diff/report"
	"bindiff/internal/part"
)

// compareEncodings shows how the two members of a container are stored. Differing content accounts
// for the stored bytes; equal content does not, so then there is always something to show.
func (c *comparison) compareEncodings(parent *frame, pair *pairing, contentDiffers bool) *result {
	if pair.oneSided() && !c.Raw || !pair.any(func(p *part.Part) bool { return p.Encoding != nil }) {
		return nil
	}
	var sources [2]lines.Source
	for side, member := range pair.parts {
		var rows part.Rows
		if member != nil {
			if rows = member.Encoding; parent.mixed {
				rows = withoutRoles(rows)
			}
			if (c.Raw || !contentDiffers) && member.Reads != nil {
				rows = withStoredRow(rows, part.Join(parent.sides[side].blob, member.Reads))
			}
		}
		sources[side] = lines.FromRows(rows)
	}
	r := newResult("encoding", "encoding")
	view := parent.view(pair.first())
	view.Role = part.Encoding
	c.diffLines(r, view, sources)
	if r.hasCause() || r.empty() {
		return r
	}
	if contentDiffers && !c.Raw {
		return nil
	}
	for _, o := range r.waiting(part.Derived) {
		o.OrElse = report.Compression
	}
	if !contentDiffers {
		r.comment("The content is equal; only its compressed form differs.")
		settle(r, fileDone)
	}
	return r
}

func withStoredRow(rows part.Rows, stored part.Blob) part.Rows {
	return func(yield func(part.Row, error) bool) {
		if rows != nil {
			for row, err := range rows {
				if !yield(row, err) || err != nil {
					return
				}
			}
		}
		sum, err := digest(stored, crypto.SHA256)
		yield(part.Property("stored", part.Derived, fmt.Sprintf("%d bytes, SHA-256 %s", stored.Size(), sum)), err)
	}
}

// withoutRoles is for the settings of different formats, which have no counterparts: a time that
// only gzip records is part of the choice of gzip.
func withoutRoles(rows part.Rows) part.Rows {
	if rows == nil {
		return nil
	}
	return func(yield func(part.Row, error) bool) {
		rows(func(row part.Row, err error) bool { return yield(part.Row{Key: row.Key, Text: row.Text}, err) })
	}
}
