package ar

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

const bsdIndexName = "__.SYMDEF"

func isIndex(name string) bool {
	return name == "/" || name == "/SYM64/" || name == "/<ECSYMBOLS>/" || strings.HasPrefix(name, bsdIndexName)
}

// indexView shows the symbol index by the names of the members that it points at, so that members
// which merely move change nothing. Microsoft's further indexes repeat the first and stay bytes.
func (a *archive) indexView(index *member, first bool) part.Part {
	view := part.Part{Key: "symbol index", Command: "nm -s {}", Role: part.Derived, Shows: []part.Extent{index.data}}
	blob := part.Window(a.Blob, index.data.Off, index.data.Len)
	if !first {
		view.Key, view.Reads, view.Hex = "further symbol index", view.Shows, &part.Hex{Bytes: part.Stored(blob)}
		return view
	}
	view.Rows = func(yield func(part.Row, error) bool) {
		if err := limits.Check(limits.ParseBytes, "bytes of symbol index", blob.Size(), a.limits.ParseBytes); err != nil {
			yield(part.Row{}, err)
			return
		}
		data, err := part.Read(blob, 0, blob.Size())
		if err != nil {
			yield(part.Row{}, err)
			return
		}
		parsed := parseIndex(index.Name, data)
		if parsed.err != nil {
			parsed = symbolIndex{rest: data, err: fmt.Errorf("the symbol index is corrupt: %w", parsed.err)}
		}
		a.indexRows(&parsed)(yield)
	}
	return view
}

type symbol struct {
	name   []byte
	member int64 // the offset of its header
}

type symbolIndex struct {
	symbols []symbol
	rest    []byte // the bytes that the symbols do not imply
	err     error
}

func parseIndex(name string, data []byte) symbolIndex {
	width := 4
	if strings.Contains(name, "64") {
		width = 8
	}
	if !strings.HasPrefix(name, bsdIndexName) {
		return parseGNUIndex(cursor.Big(data), width)
	}
	if index := parseBSDIndex(cursor.Little(data), width); index.err == nil {
		return index
	}
	return parseBSDIndex(cursor.Big(data), width)
}

// parseGNUIndex reads a count, that many offsets, and that many names.
func parseGNUIndex(c *cursor.Cursor, width int) symbolIndex {
	symbols := make([]symbol, c.Count(int(c.Uint(width)), width+1))
	for i := range symbols {
		symbols[i].member = c.Int(width)
	}
	for i := range symbols {
		symbols[i].name = c.CString()
	}
	return symbolIndex{symbols, c.Rest(), c.Err()}
}

// parseBSDIndex reads pairs of a name's offset and a member's, and then the names, each behind its
// size in bytes.
func parseBSDIndex(c *cursor.Cursor, width int) symbolIndex {
	pairs := c.Sub(int(c.Uint(width)))
	names := c.Sub(int(c.Uint(width)))
	start, used := names.Pos(), names.Pos()
	var index symbolIndex
	for pairs.More() {
		name := names.At(start + int(min(pairs.Uint(width), 1<<30)))
		at := name.Pos()
		index.symbols = append(index.symbols, symbol{name.CString(), pairs.Int(width)})
		if at == used {
			used = name.Pos()
		} else {
			index.rest = fmt.Appendf(index.rest, "name at %d;", at-start)
		}
	}
	index.rest = append(append(index.rest, names.At(used).Rest()...), c.Rest()...)
	index.err = c.Err()
	return index
}

func (a *archive) indexRows(index *symbolIndex) part.Rows {
	return func(yield func(part.Row, error) bool) {
		titles := a.titles()
		for _, s := range index.symbols {
			i, found := slices.BinarySearchFunc(a.members, s.member, func(m member, off int64) int { return cmp.Compare(m.start, off) })
			var row part.Row
			if found {
				row = row.Mark(part.Derived, string(s.name)+" in "+titles[i])
			} else {
				row = row.Mark(part.Content, fmt.Sprintf("%s at offset %d, where no member starts", s.name, s.member))
			}
			if !yield(row, nil) {
				return
			}
		}
		// Up to 7 zeros align what follows.
		if len(index.rest) >= 8 || !part.IsZero(index.rest) {
			for chunk := range slices.Chunk(index.rest, 64) {
				if !yield(part.Row{}.Mark(part.Derived, "other bytes: "+strconv.Quote(string(chunk))), nil) {
					return
				}
			}
		}
		if index.err != nil {
			yield(part.Row{}, index.err)
		}
	}
}

// titles returns the members' names, numbered where they repeat.
func (a *archive) titles() []string {
	titles := make([]string, len(a.members))
	seen := map[string]int{}
	for i, m := range a.members {
		titles[i] = m.Name
		if seen[m.Name]++; seen[m.Name] > 1 {
			titles[i] += fmt.Sprintf(" (%d)", seen[m.Name])
		}
	}
	return titles
}
