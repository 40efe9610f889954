package machine

import (
	"debug/gosym"
	"maps"
	"slices"
	"strings"

	"bindiff/internal/part"
)

// A GoFunction is an entry of the table of functions that even a stripped Go program has.
type GoFunction struct {
	Name string
	Addr uint64
}

// GoFunctions returns the functions and the sorted source files of a pclntab, whose addresses count
// from text unless it says otherwise. It returns nothing for a damaged one.
func GoFunctions(pclntab []byte, text uint64) (functions []GoFunction, files []string) {
	if !isPlausibleGoTable(pclntab) {
		return nil, nil
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(pclntab, text))
	if err != nil {
		return nil, nil
	}
	for _, f := range table.Funcs {
		functions = append(functions, GoFunction{f.Name, f.Entry})
	}
	return functions, slices.Sorted(maps.Keys(table.Files))
}

// isPlausibleGoTable checks the counts of functions and files, by which gosym allocates and loops.
func isPlausibleGoTable(data []byte) bool {
	if len(data) < 24 || data[7] != 4 && data[7] != 8 {
		return false
	}
	size := int(data[7])
	for word := range slices.Chunk(data[8:8+2*size], size) {
		var count uint64
		for i := range word {
			count = count<<8 | uint64(word[pick(data[0] == 0xff, i, size-1-i)])
		}
		if count > uint64(len(data)/8) {
			return false
		}
	}
	return true
}

// markGoModule marks the numbers in runtime.moduledata, which starts with a pointer to the pclntab.
// They are the lengths and ends of Go's own tables, and grow with any name or path in them.
func markGoModule(rows []part.Row) []part.Row {
	const moduleRows = 40 // up to the end of the pclntab, in Go 1.26
	start := slices.IndexFunc(rows, func(row part.Row) bool {
		return strings.HasPrefix(row.Text, "  pointer to ") && strings.Contains(row.Text, "gopclntab+0x0")
	})
	for i := start; start >= 0 && i < min(len(rows), start+moduleRows); i++ {
		if strings.Trim(rows[i].Text, " 0123456789abcdef") == "" {
			rows[i] = part.Row{}.Mark(part.Derived, rows[i].Text)
		}
	}
	return rows
}
