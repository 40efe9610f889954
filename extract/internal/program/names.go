package program

import (
	"strings"

	"bindiff/internal/paged"
)

// names numbers the names of symbols, since a large program has millions. Those in a string table
// stay there, and are counted by their offsets. Number 0 is no name.
type names struct {
	tables  []*paged.Blob
	added   []string
	numbers map[string]uint32
}

// firstAdded is the number of the first name that is in no table.
const firstAdded = 1 << 31

// AddStrings adds a table of NUL-terminated names, and returns the number of its offset 0.
func (n *names) AddStrings(table *paged.Blob) uint32 {
	first := uint32(1)
	for _, earlier := range n.tables {
		first += uint32(earlier.Size())
	}
	n.tables = append(n.tables, table)
	return first
}

// Number returns the number of a name, which it adds if it is new.
func (n *names) Number(name string) uint32 {
	if name != "" && n.numbers[name] == 0 {
		if n.numbers == nil {
			n.numbers = map[string]uint32{}
		}
		n.numbers[name] = firstAdded + uint32(len(n.added))
		n.added = append(n.added, name)
	}
	return n.numbers[name]
}

// SymbolName returns the mangled StableName for a Symbol.Name or Fixup.Import. One from a string table
// loses its version, as in "open@@GLIBC_2.2.5"; in Go an "@" is part of the name.
func (p *Program) SymbolName(number uint32) string { return StableName(p.storedName(number)) }

func (p *Program) storedName(number uint32) string {
	if i := number - firstAdded; i < uint32(len(p.added)) {
		return p.added[i]
	}
	off := uint64(number) - 1
	for _, table := range p.tables {
		if !table.Has(off) {
			off -= uint64(table.Size())
			continue
		}
		name := table.String(off)
		if at := strings.LastIndexByte(name, '@'); at > 0 && !p.CountedStrings {
			return strings.TrimSuffix(name[:at], "@")
		}
		return name
	}
	return ""
}
