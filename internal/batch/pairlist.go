package batch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bindiff/internal/usertext"
)

// A listedPair is a line of the list for --batch.
type listedPair struct {
	name  string
	paths [2]string
}

// listHeadings holds the headings by which a list may name its columns.
var listHeadings = [3][]string{{"name", "package"}, {"a", "left", "first", "old"}, {"b", "right", "second", "new"}}

// readPairs reads a list from a file, or for "-" from standard input.
func readPairs(list string) ([]listedPair, error) {
	file := os.Stdin
	if list != "-" {
		var err error
		if file, err = os.Open(list); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	text, err := usertext.Read(file)
	if err != nil {
		return nil, err
	}
	folder := "."
	if info, err := os.Lstat(list); err == nil && !strings.HasPrefix(list, "/dev/") && info.Mode()&fs.ModeNamedPipe == 0 {
		folder = filepath.Dir(list)
	}
	pairs, err := parsePairs(text, folder)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", list, err)
	}
	return pairs, nil
}

// parsePairs parses rows of NAME, A and B, with paths relative to folder.
func parsePairs(text, folder string) ([]listedPair, error) {
	header, separator, found := usertext.Find(text, func(row usertext.Row) bool { return isListHeader(row, folder) })
	if !found {
		_, separator, _ = usertext.Find(text, func(row usertext.Row) bool { return !row.IsComment() && len(row.Filled()) == 3 })
	}
	rows, err := usertext.Rows(text, separator, 0)
	if err != nil {
		return nil, err
	}
	columns := listColumns(header)
	if len(header.Filled()) == 3 && slices.IsSorted(columns) {
		columns = nil // the usual order, in which tabs may be repeated to align
	}
	var pairs []listedPair
	lineOf := map[string]int{}
	for _, row := range rows {
		fields := pick(row, columns)
		if isTitle := row.Line < header.Line && len(fields) != 3; isTitle || row.Line == header.Line {
			continue
		}
		if len(fields) != 3 {
			return nil, fmt.Errorf("line %d: NAME, A and B must be three fields separated by tabs, commas or semicolons; found %d", row.Line, len(fields))
		}
		if first := lineOf[fields[0]]; first > 0 {
			return nil, fmt.Errorf("line %d: the name %q is also on line %d", row.Line, fields[0], first)
		}
		lineOf[fields[0]] = row.Line
		pairs = append(pairs, listedPair{fields[0], [2]string{below(folder, fields[1]), below(folder, fields[2])}})
	}
	if len(pairs) == 0 {
		return nil, errors.New("no pairs are listed")
	}
	return pairs, nil
}

// pick returns the cells that are not empty: of the given columns, or else of all.
func pick(row usertext.Row, columns []int) []string {
	if columns == nil {
		return row.Filled()
	}
	return usertext.Row{Cells: []string{row.Cell(columns[0]), row.Cell(columns[1]), row.Cell(columns[2])}}.Filled()
}

// isListHeader reports whether a row holds headings. No heading is the name of a file.
func isListHeader(row usertext.Row, folder string) bool {
	if row.Column(listHeadings[0]...) < 0 || row.IsComment() {
		return false
	}
	fields := row.Filled()
	if len(fields) != 3 {
		return listColumns(row) != nil
	}
	if exists(below(folder, fields[1])) && exists(below(folder, fields[2])) {
		return false
	}
	return listColumns(row) != nil || row.Column(listHeadings[0]...) == 0 && !strings.ContainsAny(fields[1]+fields[2], "./")
}

// listColumns returns where a header has NAME, A and B, or nil unless it has all three.
func listColumns(header usertext.Row) []int {
	columns := []int{header.Column(listHeadings[0]...), header.Column(listHeadings[1]...), header.Column(listHeadings[2]...)}
	if slices.Contains(columns, -1) {
		return nil
	}
	return columns
}

// below does not clean the path: ".." after a link to a folder is for the system to resolve.
func below(folder, path string) string {
	if folder == "." || filepath.IsAbs(path) {
		return path
	}
	return folder + string(filepath.Separator) + path
}
