package elf

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"bindiff/extract/internal/program"
	"bindiff/extract/internal/program/arch"
	"bindiff/extract/internal/program/dwarf"
	"bindiff/extract/internal/program/goruntime"
	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

const (
	goInfoName   = ".go.buildinfo"
	goTableName  = ".gopclntab"
	goModuleName = ".go.module" // the places and sizes of the runtime's tables
)

// maxInMemory is the size from which a section of data is compared as bytes, not by its objects.
const maxInMemory = 64 << 20

func isStubs(s *section) bool {
	return s.Has(elf.SHF_EXECINSTR) && (strings.HasPrefix(s.Name, ".plt") || s.Name == ".iplt")
}

func isSlots(s *section) bool {
	return !s.Has(elf.SHF_EXECINSTR) && (s.Name == ".got" || s.Name == ".got.plt" || s.Name == ".plt")
}

func listsConstructors(s *section) bool {
	return ofType(elf.SHT_INIT_ARRAY, elf.SHT_FINI_ARRAY, elf.SHT_PREINIT_ARRAY)(s)
}

// isWalked matches constructors, and the sections that a program names itself: the linker marks the
// start and end of one whose name has no dot, for the program to loop over.
func isWalked(s *section) bool { return listsConstructors(s) || !strings.Contains(s.Name, ".") }

// isUnwind matches the sections that are shown with the functions that they describe.
func (f *file) isUnwind(s *section) bool {
	return s.Name == framesName || s.Name == frameIndexName || s.Name == stackFramesName || s.Name == goTableName || s.Name == ".data.rel.ro"+goTableName || s.Name == goModuleName ||
		strings.HasPrefix(s.Name, ".gcc_except_table") || f.Machine == elf.EM_ARM && s.Type == sectionARMIndex
}

// A loader fills the program from an ELF file.
type loader struct {
	*file
	program.Program
	addresses []uint64 // by section
	// staticNames and dynamicNames are the numbers that the program gives to offset 0 of their strings.
	staticNames, dynamicNames uint32

	overwritten []overwritten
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
		case !f.isProgram(s), overlays[s.Index]:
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
		return f.load(kinds).records(relocs, unwind), nil
	})
}

// isProgram reports whether a section is compared by its functions or objects.
func (f *file) isProgram(s *section) bool {
	tooLarge := s.Extent.Len > maxInMemory && !s.Has(elf.SHF_EXECINSTR)
	return (s.Has(elf.SHF_ALLOC) || f.isRelocated(s)) && !s.Has(elf.SHF_COMPRESSED) && !tooLarge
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

// load starts the program with the file's sections, which are of the given kinds, and its symbols.
func (f *file) load(kinds []program.Kind) *loader {
	p := &loader{file: f, Program: program.Program{
		Blob: f.Blob, Arch: arch.ForELF(f.Machine), Order: f.Order, WordSize: int(f.WordSize()), Absolute: f.Type == elf.ET_EXEC && !f.isUnplaced(),
		CountedStrings: f.Section(goInfoName) != nil || strings.HasPrefix(f.commentedCompiler(), "rustc"),
	}}
	p.Flags, p.GOT = f.Flags, f.offsetTable()
	p.addSections(kinds)
	p.addSymbols()
	for _, found := range f.host.Parts {
		p.Carve("payload", program.Opaque, found.Reads[0])
	}
	return p
}

// offsetTable returns the address that code counts from to reach its data, or 0.
func (f *file) offsetTable() uint64 {
	for _, name := range []string{".got.plt", ".got"} {
		if s := f.Section(name); s != nil && !f.isUnplaced() {
			return s.Addr
		}
	}
	return 0
}

// records adds the relocations in the marked sections and the unwind data, and lays the program out.
func (p *loader) records(relocs []bool, unwindSections []*section) []part.Table {
	others := p.addFixups(relocs)
	unwind := p.readUnwind(unwindSections)
	var goTables []part.Table
	if p.file.Section(goInfoName) != nil {
		goTables = goruntime.Add(&p.Program, p.goInfo().Modules, p.env)
	}
	entries := p.entryPoints()
	for _, entry := range entries {
		p.addFunction(program.Symbol{Addr: entry.Addr})
	}
	p.followDescriptors()
	p.SourceAt = dwarf.SourceLines(p.lineInfo, p.env)
	layout := p.Layout(p.env.Each)
	p.Symbols, p.Targets, p.Fixups = nil, nil, layout.Fixups // so that only one copy is kept
	return slices.Concat(layout.Tables(), []part.Table{
		unwind.table(layout), unwind.indexCheck(), others.table(layout), p.overwrittenTable(layout), layout.EntryTable(entries), p.exportTable(layout),
	}, goTables)
}

func (p *loader) addSections(kinds []program.Kind) {
	const apart = 64 // so that a pointer just past one made-up section is not in the next
	p.addresses = make([]uint64, len(p.sections))
	var placed []program.Section
	next := uint64(1 << 16)
	for i := range p.sections {
		s := &p.sections[i]
		section := program.Section{Name: s.Name, Kind: kinds[i], Addr: s.Addr, Size: s.Size, Stored: s.Extent, Walked: isWalked(s)}
		if section.Kind != program.Opaque {
			section.Size, section.EntrySize = uint64(s.Extent.Len), p.entrySize(s)
		}
		if p.isUnplaced() {
			section.Addr, next = next, (next+section.Size)&^(apart-1)+2*apart
		} else if !isInMemory(s) {
			continue
		}
		p.addresses[i], placed = section.Addr, append(placed, section)
		p.CodeAbsent = p.CodeAbsent || s.Has(elf.SHF_EXECINSTR) && s.Type == elf.SHT_NOBITS
	}
	p.SetSections(placed)
}

func (p *loader) entrySize(s *section) uint64 {
	switch {
	case s.Has(elf.SHF_MERGE) && !s.Has(elf.SHF_STRINGS):
		return s.Entsize
	case listsConstructors(s):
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
	p.dynamicNames = p.addSymbolTable(p.DynamicSymbols())
	p.staticNames = p.addSymbolTable(static)
}

// addSymbolTable adds a table, which may be nil, and returns the number of its first name.
func (p *loader) addSymbolTable(table *elffile.Symbols) uint32 {
	if table == nil {
		return 0
	}
	first := p.AddStrings(table.Names.Blob)
	p.Symbols = slices.Grow(p.Symbols, table.Len())
	for i := 1; i < table.Len(); i++ {
		s := table.At(i)
		symbol := program.Symbol{Addr: p.address(s), Size: uint32(min(s.Size, 1<<31)), Name: first + s.NameOff}
		if s.Bind() == elf.STB_LOCAL {
			symbol.Rank = program.Local
		}
		switch typ := s.Type(); {
		case s.Section == 0 || s.NameOff == 0 || !table.Names.Has(uint64(s.NameOff)):
		case typ == elf.STT_FUNC || typ == elftext.TypeIndirect:
			p.addFunction(symbol)
		case typ == elf.STT_TLS && !p.isUnplaced():
			p.ThreadLocals = append(p.ThreadLocals, symbol)
		case (typ == elf.STT_OBJECT || typ == elf.STT_TLS) && s.Size > 0 && !isLabel(table.Name(s)),
			typ == elf.STT_NOTYPE && table.Dynamic && s.Size > 0,
			typ == elf.STT_NOTYPE && p.isUnplaced() && !isLabel(table.Name(s)):
			p.Symbols = append(p.Symbols, symbol)
		}
	}
	return first
}

func (p *loader) addFunction(symbol program.Symbol) {
	if p.Machine == elf.EM_ARM {
		symbol.Addr, symbol.Thumb = symbol.Addr&^1, symbol.Addr&1 == 1
	}
	p.Symbols = append(p.Symbols, symbol)
}

// followDescriptors marks the code of each function in the first 64-bit PowerPC ABI. A function's
// symbol is there the address of a descriptor in .opd, which starts with that of its code.
func (p *loader) followDescriptors() {
	const descriptorSize = 24
	opd := p.file.Section(".opd")
	if p.Machine != elf.EM_PPC64 || opd == nil {
		return
	}
	start := p.addresses[opd.Index]
	for i := range p.Symbols {
		if symbol := p.Symbols[i]; symbol.Addr-start < opd.Size {
			p.Symbols[i].Size = descriptorSize
			symbol.Addr = p.Pointer(symbol.Addr)
			p.Symbols = append(p.Symbols, symbol)
		}
	}
}

func (p *loader) address(s elffile.Symbol) uint64 {
	if p.isUnplaced() && int(s.Section) < len(p.addresses) {
		return p.addresses[s.Section] + s.Value
	}
	return s.Value
}
