package dwarf

import (
	"cmp"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/program"
)

// A span is a range of addresses.
type span struct{ start, size uint64 }

// A place is a symbol or a section that addresses can lie in.
type place struct {
	span
	hash  uint64 // of its name
	index int64  // the number of a symbol's name, or the complement of a section's index
}

// A symbolTable turns addresses, which depend on the layout, into names, which do not.
type symbolTable struct {
	*program.Program
	symbols, sections []place // by address
	threadLocals      []place // by offset
}

func readSymbols(p *program.Program) *symbolTable {
	t := &symbolTable{Program: p}
	for i, s := range p.Sections {
		t.sections = append(t.sections, place{span{s.Addr, s.Size}, xxh3.HashString(program.StableName(s.Name)), ^int64(i)})
	}
	t.symbols, t.threadLocals = t.places(p.Symbols), t.places(p.ThreadLocals)
	return t
}

// places returns the named symbols in order. One without a size reaches to the next, or to its section's end.
func (t *symbolTable) places(symbols []program.Symbol) []place {
	starts := make([]uint64, len(symbols))
	for i, s := range symbols {
		starts[i] = s.Addr
	}
	slices.Sort(starts)
	places := make([]place, 0, len(symbols))
	for _, s := range symbols {
		p := place{span: span{s.Addr, uint64(s.Size)}, index: int64(s.Name)}
		if section := t.Section(s.Addr); p.size == 0 && section != nil {
			p.size = section.Addr + section.Size - s.Addr
			if next, _ := slices.BinarySearch(starts, s.Addr+1); next < len(starts) {
				p.size = min(p.size, starts[next]-s.Addr)
			}
		}
		if s.Name != 0 && s.Rank != program.MadeUp && p.size > 0 {
			p.hash = xxh3.HashString(t.name(&p))
			places = append(places, p)
		}
	}
	// Which alias stands for an address must not depend on their order in the table.
	slices.SortFunc(places, func(a, b place) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.size, b.size), cmp.Compare(a.hash, b.hash))
	})
	return places
}

// name returns a place's name.
func (t *symbolTable) name(p *place) string {
	if p.index < 0 {
		return program.StableName(t.Sections[^p.index].Name)
	}
	return t.SymbolName(uint32(p.index))
}

// find returns the symbol that holds an address, or else the section, or nil.
func (t *symbolTable) find(address uint64) *place {
	if symbol := holder(t.symbols, address); symbol != nil {
		return symbol
	}
	return holder(t.sections, address)
}

func holder(places []place, address uint64) *place {
	i := sort.Search(len(places), func(i int) bool { return places[i].start > address })
	if i > 0 && address-places[i-1].start < places[i-1].size {
		return &places[i-1]
	}
	return nil
}

// discarded reports whether an address is one that linkers give to code that they left out.
func discarded(address uint64) bool {
	return address <= 1 || address+2 <= 1 || address|1 == 0xffffffff
}
