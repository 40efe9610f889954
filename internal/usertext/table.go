package usertext

import (
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Row is a row of a table. Its cells have no quotes or spaces around them.
type Row struct {
	Line  int // on which it starts, from 1
	Cells []string
}

// Cell returns the cell in a column, or "" if the row has none there.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// Filled returns the cells that are not empty.
func (r Row) Filled() []string {
	return slices.DeleteFunc(slices.Clone(r.Cells), func(cell string) bool { return cell == "" })
}

// IsComment reports whether the row starts with "#".
func (r Row) IsComment() bool {
	filled := r.Filled()
	return len(filled) > 0 && strings.HasPrefix(filled[0], "#")
}

// Column returns the column that has the earliest of the headings, or -1. Case, a plural, "_" for a
// space and a comment's "#" make no difference.
func (r Row) Column(headings ...string) int {
	for _, heading := range headings {
		column := slices.IndexFunc(r.Cells, func(cell string) bool {
			words := strings.Fields(strings.ReplaceAll(strings.TrimPrefix(cell, "#"), "_", " "))
			return strings.TrimSuffix(strings.ToLower(strings.Join(words, " ")), "s") == heading
		})
		if column >= 0 {
			return column
		}
	}
	return -1
}

// Find learns a table's separator from a row that the caller can recognize, such as its header. It
// tries tabs, semicolons and commas in turn, and returns the first such row, comments included.
func Find(text string, recognizes func(Row) bool) (row Row, separator rune, found bool) {
	lines := strings.Split(text, "\n")
	for _, separator := range "\t;," {
		for i, line := range lines {
			cells, _, _ := readCells(line, separator) // a broken row is for Rows to report
			if row := (Row{i + 1, cells}); recognizes(row) {
				return row, separator, true
			}
		}
	}
	return Row{}, '\t', false
}

// Rows returns the rows of text below a line, without blank rows and comments.
func Rows(text string, separator rune, below int) ([]Row, error) {
	var rows []Row
	for line := 1; text != ""; {
		first, _, _ := strings.Cut(text, "\n")
		size := len(first) + 1
		if line > below && !strings.HasPrefix(strings.TrimSpace(first), "#") {
			row := Row{Line: line}
			var err error
			if row.Cells, size, err = readCells(text, separator); err != nil {
				return nil, fmt.Errorf("line %d: %w", line, err)
			}
			if len(row.Filled()) > 0 && !row.IsComment() {
				rows = append(rows, row)
			}
		}
		size = min(size, len(text))
		line += strings.Count(text[:size], "\n")
		text = text[size:]
	}
	return rows, nil
}

// readCells returns the cells of the row that text starts with, and how many bytes they take.
// A row is CSV as in RFC 4180 if it can be. A spreadsheet's cell may so span lines, but one that
// also holds a tab is rows that a stray quote has joined.
func readCells(text string, separator rune) (cells []string, size int, err error) {
	line, _, _ := strings.Cut(text, "\n")
	if !strings.Contains(line, `"`) {
		return trimmed(strings.Split(line, string(separator))), len(line) + 1, nil
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.TrimLeadingSpace = separator, separator != '\t'
	cells, err = reader.Read()
	joinsRows := func(cell string) bool { return strings.Contains(cell, "\n") && strings.Contains(cell, "\t") }
	if err == nil && !slices.ContainsFunc(cells, joinsRows) {
		return trimmed(cells), int(reader.InputOffset()), nil
	}
	cells, err = typedCells(line, string(separator))
	return cells, len(line) + 1, err
}

// typedCells splits a line in which some quotes are only text, as in `"Fixed" upstream` or `5" disk`.
func typedCells(line, separator string) (cells []string, err error) {
	for more := true; more; {
		line = strings.TrimLeft(line, " ")
		cell, rest, found := strings.Cut(line, separator)
		if quoted := quotedCell.FindStringSubmatch(line); quoted != nil {
			if after, ends := strings.CutPrefix(line[len(quoted[0]):], separator); ends || after == "" {
				cell, rest, found = strings.ReplaceAll(quoted[1], `""`, `"`), after, ends
			}
		} else if strings.HasPrefix(line, `"`) && separator != "\t" {
			return nil, errors.New("a quote is not closed; put a field that holds a quote in quotes, and double the quote")
		}
		cells, line, more = append(cells, cell), rest, found
	}
	return trimmed(cells), nil
}

var quotedCell = regexp.MustCompile(`^"((?:[^"\t]|"")*)" *`)

func trimmed(cells []string) []string {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}
