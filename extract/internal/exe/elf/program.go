package elf

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"bindiff/extract/internal/program"
	"bindiff/extract/internal/program/arch"
	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

// maxInMemory is the size from which a section of data is compared as bytes, not by its objects.
const maxInMemory = 64 << 20

func isStubs(s *section) bool {
	return s.Has(elf.SHF_EXECINSTR) && (strings.HasPrefix(s.Name, ".plt") || s.Name == ".iplt")
}

func isSlots(s *section) bool {
	return !s.Has(elf.SHF_EXECINSTR) && (s.Name == ".got" || s.Name == ".got.plt" || s.Name == ".plt")
}

// isUnwind matches the sections that are shown with the functions that they describe.
func (f *file) isUnwind(s *section) bool {
	return s.Name == framesName || s.Name == frameIndexName || s.Name == goTableName || s.Name == ".data.rel.ro"+goTableName || s.Name == goModuleName ||
		strings.HasPrefix(s.Name, ".gcc_except_table") || f.Machine == elf.EM_ARM && s.Type == sectionARMIndex
}

// A loader holds what is being learnt about a file's code and data.
type loader struct {
	*file
	program.Program
	kinds     []program.Kind // by section
	addresses []uint64       // by section
	unwind    []*section
	relocs    []bool // by section: it holds relocations that no other part has taken

	overwritten []overwritten
	window      window

	tables  []*elffile.Symbols // whose strings the ids of names count through
	goNames []string           // the ids after those
}

// programPart shows the code and data, with their relocations and unwind data.
func (f *file) programPart() []part.Part {
	kinds := make([]program.Kind, len(f.sections))
	relocs := make([]bool, len(f.sections))
	var unwind []*section
	overlays := f.overlays()
	shows := f.fold(func(s *section) bool {
		switch {
		case isRelocs(s):
			relocs[s.Index] = true
		case !s.Has(elf.SHF_ALLOC) && !f.isRelocated(s) || s.Has(elf.SHF_COMPRESSED), s.Extent.Len > maxInMemory && !s.Has(elf.SHF_EXECINSTR),
			overlays[s.Index]:
			return false
		case f.isUnwind(s):
			unwind = append(unwind, s)
		default:
			kinds[s.Index] = kindOf(s)
		}
		return true
	})
	// If no byte of a linked file's code or data changed, only what leads into them can matter.
	reads := []part.Extent{f.HeaderExtent, f.SectionsExtent}
	if !f.isUnplaced() {
		reads = []part.Extent{{Len: min(f.HeaderExtent.Len, entryOffset+f.WordSize())}}
		if dynamic := f.Dynamic(); dynamic != nil {
			reads = append(reads, dynamic.Space)
		}
	}
	for _, symbols := range []*elffile.Symbols{f.StaticSymbols(), f.DynamicSymbols()} {
		if symbols != nil && (f.isUnplaced() || symbols.Dynamic) {
			reads = append(reads, symbols.Extents()...)
		}
	}
	return recordsPart("code and data", shows, reads, func() ([]part.Table, error) {
		p := &loader{file: f, kinds: kinds, unwind: unwind, relocs: relocs}
		return p.records(), nil
	})
}

// isUnplaced reports whether the sections have no addresses, as in an object file or any cubin.
func (f *file) isUnplaced() bool { return f.Type == elf.ET_REL || f.Machine == elf.EM_CUDA }

// overlays marks, by section, those that share addresses with one before them. They cannot be told
// apart by address, and are compared as bytes.
func (f *file) overlays() []bool {
	shared := make([]bool, len(f.sections))
	var placed []*section
	for i := range f.sections {
		if s := &f.sections[i]; !f.isUnplaced() && isInMemory(s) && s.Size > 0 {
			placed = append(placed, s)
		}
	}
	slices.SortStableFunc(placed, func(a, b *section) int { return cmp.Compare(a.Addr, b.Addr) })
	var end uint64
	for _, s := range placed {
		if shared[s.Index] = s.Addr < end || s.Addr+s.Size < s.Addr; !shared[s.Index] {
			end = s.Addr + s.Size
		}
	}
	return shared
}

func isInMemory(s *section) bool {
	return s.Has(elf.SHF_ALLOC) && (!s.Has(elf.SHF_TLS) || s.Type != elf.SHT_NOBITS)
}

// isRelocated reports whether a section of an object file is followed by its relocations.
func (f *file) isRelocated(s *section) bool {
	next := f.SectionAt(uint32(s.Index) + 1)
	return f.isUnplaced() && next != nil && isRelocs(next) && int(next.Info) == s.Index
}

func kindOf(s *section) program.Kind {
	switch {
	case isStubs(s):
		return program.Stubs
	case isSlots(s):
		return program.Slots
	case s.Has(elf.SHF_EXECINSTR):
		return program.Code
	case s.Has(elf.SHF_WRITE):
		return program.Variables
	}
	return program.Constants
}

func (p *loader) records() []part.Table {
	f := p.file
	p.Program = program.Program{
		Arch: arch.ForELF(f.Machine), Order: f.Order, WordSize: int(f.WordSize()), SymbolName: p.name, Absolute: f.Type == elf.ET_EXEC && !f.isUnplaced(),
		CountedStrings: f.Section(goInfoName) != nil || strings.HasPrefix(f.generator(), "rustc"),
	}
	p.addSections()
	p.addSymbols()
	others := p.addFixups()
	unwind := p.readUnwind()
	goTables := p.addGoFunctions()
	_, entries := p.entryPoints()
	for _, addr := range entries {
		p.addFunction(program.Symbol{Addr: addr})
	}
	layout := p.Layout(f.env.Each)
	p.Symbols, p.Targets = nil, nil
	return slices.Concat(layout.Tables(), []part.Table{
		unwind.table(layout), unwind.indexCheck(), others.table(layout), p.overwrittenTable(layout), p.entryTable(layout), p.exportTable(layout),
	}, goTables)
}

func (p *loader) addSections() {
	const apart = 64 // so that a pointer just past one made-up section is not in the next
	p.addresses = make([]uint64, len(p.sections))
	next := uint64(1 << 16)
	for i := range p.sections {
		s := &p.sections[i]
		section := program.Section{Name: s.Name, Kind: p.kinds[i], Addr: s.Addr, Size: s.Size, Data: p.Data(s)}
		if section.Kind != program.Opaque {
			section.Size, section.EntrySize = uint64(s.Extent.Len), p.entrySize(s)
		}
		if p.isUnplaced() {
			section.Addr, next = next, (next+section.Size)&^(apart-1)+2*apart
		} else if !isInMemory(s) {
			continue
		}
		p.addresses[i], p.Sections = section.Addr, append(p.Sections, section)
	}
	p.Sections = slices.DeleteFunc(p.Sections, func(s program.Section) bool { return s.Size == 0 })
	slices.SortStableFunc(p.Sections, func(a, b program.Section) int { return cmp.Compare(a.Addr, b.Addr) })
}

func (p *loader) entrySize(s *section) uint64 {
	switch {
	case s.Has(elf.SHF_MERGE) && !s.Has(elf.SHF_STRINGS):
		return s.Entsize
	case ofType(elf.SHT_INIT_ARRAY, elf.SHT_FINI_ARRAY, elf.SHT_PREINIT_ARRAY)(s):
		return uint64(p.File.WordSize())
	case !isStubs(s) || p.Arch.StubSize == 0:
		return 0
	case s.Entsize >= 8:
		return s.Entsize
	case s.Name == ".plt.got" && p.Machine == elf.EM_386:
		return 8
	}
	return p.Arch.StubSize
}

// addSymbols adds the functions and objects of the symbol tables, the debug file's if there are none.
func (p *loader) addSymbols() {
	static := p.StaticSymbols()
	if static == nil && p.debug() != nil {
		static = p.debug().StaticSymbols()
	}
	p.tables = slices.DeleteFunc([]*elffile.Symbols{p.DynamicSymbols(), static}, func(t *elffile.Symbols) bool { return t == nil })
	room := 0
	for _, table := range p.tables {
		room += table.Len()
	}
	p.Symbols = slices.Grow(p.Symbols, room)
	for _, table := range p.tables {
		first := p.firstID(table)
		for i := 1; i < table.Len(); i++ {
			s := table.At(i)
			symbol := program.Symbol{Addr: p.address(s), Size: uint32(min(s.Size, 1<<31)), Name: first + s.NameOff}
			if s.Bind() == elf.STB_LOCAL {
				symbol.Rank = 1
			}
			switch typ := s.Type(); {
			case s.Section == 0 || s.NameOff == 0 || !table.Names.Has(uint64(s.NameOff)):
			case typ == elf.STT_FUNC || typ == elftext.TypeIndirect:
				p.addFunction(symbol)
			case (typ == elf.STT_OBJECT || typ == elf.STT_TLS && p.isUnplaced()) && s.Size > 0 && !isLabel(table.Name(s)),
				typ == elf.STT_NOTYPE && table != static && s.Size > 0,
				typ == elf.STT_NOTYPE && p.isUnplaced() && !isLabel(table.Name(s)):
				p.Symbols = append(p.Symbols, symbol)
			}
		}
	}
}

func (p *loader) addFunction(symbol program.Symbol) {
	if p.Machine == elf.EM_ARM {
		symbol.Addr, symbol.Thumb = symbol.Addr&^1, symbol.Addr&1 == 1
	}
	p.Symbols = append(p.Symbols, symbol)
}

func (p *loader) address(s elffile.Symbol) uint64 {
	if p.isUnplaced() && int(s.Section) < len(p.addresses) {
		return p.addresses[s.Section] + s.Value
	}
	return s.Value
}

// firstID is the id of the name at offset 0 of a table's strings. For nil it is the first free id.
func (p *loader) firstID(table *elffile.Symbols) uint32 {
	id := uint32(1)
	for _, t := range p.tables {
		if table != nil && t.Extent == table.Extent && t.Dynamic == table.Dynamic {
			break
		}
		id += uint32(t.Names.Extent.Len)
	}
	return id
}

// name returns the name with an id, without a version.
func (p *loader) name(id uint32) string {
	i := int(id - 1)
	for _, table := range p.tables {
		if table.Names.Has(uint64(i)) {
			name := table.Names.String(uint64(i))
			if at := strings.LastIndexByte(name, '@'); at > 0 && !p.CountedStrings {
				return strings.TrimSuffix(name[:at], "@")
			}
			return name
		}
		i -= int(table.Names.Extent.Len)
	}
	if i >= 0 && i < len(p.goNames) {
		return p.goNames[i]
	}
	return ""
}
