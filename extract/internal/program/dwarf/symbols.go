package dwarf

import (
	"bytes"
	"cmp"
	"debug/elf"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"

	"bindiff/internal/elffile"
)

// A span is a range of addresses.
type span struct{ start, size uint64 }

// A place is a symbol or a section that addresses can lie in.
type place struct {
	span
	hash  uint64 // of its name
	index int32  // in the symbol table, or minus the section's index
}

// A symbolTable turns addresses, which depend on the layout, into names, which do not.
type symbolTable struct {
	elf               *elffile.File
	table             *elffile.Symbols
	symbols, sections []place // by address
	threadLocals      []place // by offset
	// codeAbsent tells a debug file, in which nothing else can show that code has changed.
	codeAbsent bool
}

func readSymbols(src *source) *symbolTable {
	t := &symbolTable{elf: src.elf, table: cmp.Or(src.elf.StaticSymbols(), src.elf.DynamicSymbols())}
	for i := range src.elf.Sections {
		if s := &src.elf.Sections[i]; i > 0 && s.Has(elf.SHF_ALLOC) && !s.Has(elf.SHF_TLS) && s.Size > 0 {
			t.sections = append(t.sections, place{span{src.bases()[i], s.Size}, xxh3.HashString(s.Name), int32(-i)})
			t.codeAbsent = t.codeAbsent || s.Has(elf.SHF_EXECINSTR) && s.Type == elf.SHT_NOBITS
		}
	}
	for i := 1; t.table != nil && i < t.table.Len(); i++ {
		sym := t.table.At(i)
		if sym.Size == 0 || sym.Section == 0 {
			continue
		}
		p := place{span: span{src.address(sym), sym.Size}, index: int32(i)}
		if src.elf.Machine == elf.EM_ARM && sym.Type() == elf.STT_FUNC {
			p.start &^= 1 // the Thumb bit
		}
		p.hash = xxh3.Hash(t.name(&p))
		if sym.Type() == elf.STT_TLS {
			t.threadLocals = append(t.threadLocals, p)
		} else {
			t.symbols = append(t.symbols, p)
		}
	}
	// Which alias stands for an address must not depend on their order in the table.
	order := func(a, b place) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.size, b.size), cmp.Compare(a.hash, b.hash))
	}
	slices.SortFunc(t.symbols, order)
	slices.SortFunc(t.sections, order)
	slices.SortFunc(t.threadLocals, order)
	return t
}

// name returns a place's name, without the module hash that ThinLTO appends to local symbols.
func (t *symbolTable) name(p *place) []byte {
	if p.index < 0 {
		return []byte(t.elf.Sections[-p.index].Name)
	}
	name, _, _ := bytes.Cut(t.table.NameBytes(t.table.At(int(p.index))), []byte(".llvm."))
	return name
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
