package diff

import (
	"slices"
	"strings"

	"bindiff/diff/internal/lines"
	"bindiff/internal/explain"
	"bindiff/internal/part"
)

const maskText = "[masked]"

// hidesText reports whether rows may be changed before they are compared.
func (c *comparison) hidesText() bool { return len(c.Masks) > 0 || c.Metadata == MetadataRecursive }

// masked returns the source with the user's masks applied, and without metadata if that is ignored.
func (c *comparison) masked(source lines.Source, view view) lines.Source {
	if !c.hidesText() {
		return source
	}
	return func(yield func([]lines.Line, error) bool) {
		for batch, err := range source {
			for i := range batch {
				c.mask(&batch[i], view)
			}
			if !yield(batch, err) {
				return
			}
		}
	}
}

func (c *comparison) mask(line *lines.Line, view view) {
	original := line.Text
	if c.Metadata == MetadataRecursive {
		line.Row = withoutMetadata(line.Row, view.Listing)
	}
	for _, pattern := range c.Masks {
		text := line.Text
		for _, at := range slices.Backward(pattern.FindAllStringIndex(text, -1)) {
			if at[1] > at[0] && view.isInput(text, at[0], at[1]) {
				line.Row = replaceSpan(line.Row, at[0], at[1], maskText)
			}
		}
	}
	if line.Text != original {
		line.Unmasked = strings.Clone(original)
	}
}

// isInput reports whether a range of a row may be masked. A bare number or hash has to stand in the
// input as text: else a mask for commit hashes would hide any data that is shown as its hash.
func (v view) isInput(row string, start, end int) bool {
	return v.verbatim || !isNumber(row[start:end]) || v.of.words().hold(row, start, end)
}

// hide counts a hidden difference in text of the given roles.
func (r *result) hide(roles ...part.Role) {
	r.hidden++
	r.hiddenCode = r.hiddenCode || slices.Contains(roles, part.Code) || slices.Contains(roles, part.Producer)
}

// hideMasked counts two lines that are equal only once they are masked.
func (r *result) hideMasked(left, right *lines.Line, role part.Role) {
	roles := []part.Role{role}
	for _, field := range left.Fields {
		roles = append(roles, field.Role)
	}
	if r.hide(roles...); len(left.Unmasked) == len(right.Unmasked) {
		r.hiddenInPlace++
	}
}

// withoutMetadata cuts a file list's row to what it says from the name on, and masks the fields of
// any row that hold a member's time, owner, mode or attributes.
func withoutMetadata(row part.Row, listing bool) part.Row {
	if name := slices.IndexFunc(row.Fields, func(f part.Field) bool { return f.Role == part.Name || f.Role == part.BuildID }); listing && name >= 0 {
		row = replaceSpan(row, 0, row.Fields[name].Start, "")
	}
	for _, field := range slices.Backward(row.Fields) {
		if slices.Contains([]part.Role{part.MTime, part.Owner, part.Mode, part.Attributes}, field.Role) {
			row = replaceSpan(row, field.Start, field.End, maskText)
		}
	}
	return row
}

// replaceSpan returns a copy of row with other text from start to end. Fields move with their text,
// and one that lay wholly inside is dropped.
func replaceSpan(row part.Row, start, end int, text string) part.Row {
	moved := func(at int) int {
		if at <= start {
			return at
		}
		return max(at, end) - end + start + len(text)
	}
	fields := make([]part.Field, 0, len(row.Fields))
	for _, field := range row.Fields {
		if field.Start < start || field.End > end {
			field.Start, field.End = moved(field.Start), moved(field.End)
			fields = append(fields, field)
		}
	}
	return part.Row{Key: row.Key, Text: strings.Join([]string{row.Text[:start], text, row.Text[end:]}, ""), Fields: fields}
}

// masksChange reports whether a changed range of bytes is equal once the masks are applied.
func (c *comparison) masksChange(change explain.ByteChange) bool {
	left, right := change.Left, change.Right
	for _, pattern := range c.Masks {
		left, right = pattern.ReplaceAllLiteral(left, []byte(maskText)), pattern.ReplaceAllLiteral(right, []byte(maskText))
	}
	return len(c.Masks) > 0 && !change.Long && slices.Equal(left, right)
}
