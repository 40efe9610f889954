package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	folder := "."
	if info, err := os.Lstat(list); err == nil && !strings.HasPrefix(list, "/dev/") && info.Mode()&fs.ModeNamedPipe == 0 {
		folder = filepath.Dir(list)
	}
	pairs, err := parsePairs(string(text), folder)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", list, err)
	}
	return pairs, nil
}

// parsePairs parses lines of NAME, A and B, separated by tabs, with paths relative to folder.
func parsePairs(text, folder string) ([]listedPair, error) {
	var pairs []listedPair
	var columns []int // of NAME, A and B, if a header gives them
	lineOf := map[string]int{}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		cells := splitCells(line)
		fields := pick(cells, nil)
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		if len(pairs) == 0 && columns == nil && isListHeader(fields, folder) {
			if columns = listColumns(cells); len(fields) == 3 && slices.IsSorted(columns) {
				columns = nil // the usual order, in which tabs may be repeated to align
			}
			continue
		}
		if fields = pick(cells, columns); len(fields) != 3 {
			return nil, fmt.Errorf("line %d: NAME, A and B must be three fields separated by tabs; found %d", i+1, len(fields))
		}
		if first := lineOf[fields[0]]; first > 0 {
			return nil, fmt.Errorf("line %d: the name %q is also on line %d", i+1, fields[0], first)
		}
		lineOf[fields[0]] = i + 1
		pairs = append(pairs, listedPair{fields[0], [2]string{below(folder, fields[1]), below(folder, fields[2])}})
	}
	if len(pairs) == 0 {
		return nil, errors.New("no pairs are listed")
	}
	return pairs, nil
}

// splitCells returns the cells of a line, without a spreadsheet's quotes.
func splitCells(line string) []string {
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma, reader.LazyQuotes = '\t', true
	cells, _ := reader.Read() // which fails only on an empty line
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

// pick returns the cells that are not blank: of the given columns, or else of all.
func pick(cells []string, columns []int) []string {
	picked := slices.Clone(cells)
	if columns != nil {
		picked = nil
		for _, column := range columns {
			if column < len(cells) {
				picked = append(picked, cells[column])
			}
		}
	}
	return slices.DeleteFunc(picked, func(cell string) bool { return cell == "" })
}

// isListHeader reports whether a first line holds headings. No heading is the name of a file.
func isListHeader(fields []string, folder string) bool {
	if len(fields) == 3 && exists(below(folder, fields[1])) && exists(below(folder, fields[2])) {
		return false
	}
	return listColumns(fields) != nil ||
		len(fields) == 3 && slices.Contains(listHeadings[0], strings.ToLower(fields[0])) && !strings.ContainsAny(fields[1]+fields[2], "./")
}

// listColumns returns where a header has NAME, A and B, or nil unless it has all three.
func listColumns(header []string) (columns []int) {
	for _, headings := range listHeadings {
		column := slices.IndexFunc(header, func(cell string) bool { return slices.Contains(headings, strings.ToLower(cell)) })
		if column < 0 {
			return nil
		}
		columns = append(columns, column)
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
