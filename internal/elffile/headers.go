package elffile

import (
	"debug/elf"

	"bindiff/internal/part"
)

// Section is a section header.
type Section struct {
	Index              int
	Name               string
	NameOff            uint32
	Type               elf.SectionType
	Flags              uint64
	Addr, Offset, Size uint64
	Link, Info         uint32
	Addralign, Entsize uint64
	// Extent is the section's bytes, cut to the file. It is empty for SHT_NOBITS and SHT_NULL.
	Extent part.Extent
}

// Has reports whether the section has the flag.
func (s *Section) Has(flag elf.SectionFlag) bool { return s.Flags&uint64(flag) != 0 }

// Prog is a program header.
type Prog struct {
	Type                 elf.ProgType
	Flags                elf.ProgFlag
	Off, Vaddr, Paddr    uint64
	Filesz, Memsz, Align uint64
	// Extent is the segment's bytes, cut to the file.
	Extent part.Extent
}

// extendedProgs in e_phnum means that the count is in section 0 (PN_XNUM).
const extendedProgs = 0xffff

// headerTable returns the whole entries that the file has of a table of headers.
func (f *File) headerTable(what string, off, count uint64, stride uint16, need int64) table {
	switch {
	case count == 0:
	case int64(stride) < need:
		f.problem(0, "%s headers of %d bytes are too small: they take %d", what, stride, need)
	case count > MaxHeaders:
		f.problem(saturate(off), "the header claims %d %s headers; at most %d are read, and the file has %d bytes",
			count, what, MaxHeaders, f.Blob.Size())
	default:
		t := f.table(f.clip(off, count*uint64(stride)), int64(stride))
		if uint64(t.Len()) < count {
			f.problem(saturate(off), "the file ends at %d, after %d of %d %s headers", f.Blob.Size(), t.Len(), count, what)
		}
		return t
	}
	return table{}
}

func (f *File) readSections() {
	if f.Shoff == 0 {
		return
	}
	need, count := f.pick(40, 64), uint64(f.Shnum)
	if count == 0 {
		if first := f.headerTable("section", f.Shoff, 1, f.Shentsize, need); first.Len() == 1 {
			count = f.parseSection(first.entry(0)).Size
		}
	}
	t := f.headerTable("section", f.Shoff, count, f.Shentsize, need)
	f.SectionsExtent, f.Sections = t.Extent, make([]Section, t.Len())
	for i := range f.Sections {
		f.Sections[i] = f.parseSection(t.entry(i))
		f.Sections[i].Index = i
	}
	f.NamesIndex = uint32(f.Shstrndx)
	if f.Shstrndx == uint16(elf.SHN_XINDEX) && len(f.Sections) > 0 {
		f.NamesIndex = f.Sections[0].Link
	}
	f.nameSections()
	for i := range f.Sections {
		s := &f.Sections[i]
		if f.checkSection(s); s.Type == elf.SHT_SYMTAB_SHNDX {
			f.extendedIndexes[s.Link] = s.Extent
		}
	}
}

func (f *File) parseSection(data []byte) Section {
	c := cursor{f, data}
	s := Section{
		NameOff: c.u32(), Type: elf.SectionType(c.u32()), Flags: c.word(), Addr: c.word(), Offset: c.word(),
		Size: c.word(), Link: c.u32(), Info: c.u32(), Addralign: c.word(), Entsize: c.word(),
	}
	s.Extent = f.clip(s.Offset, s.Size)
	if !s.stored() {
		s.Extent.Len = 0
	}
	return s
}

func (s *Section) stored() bool { return s.Type != elf.SHT_NOBITS && s.Type != elf.SHT_NULL }

func (f *File) nameSections() {
	if f.NamesIndex == 0 || len(f.Sections) == 0 {
		return
	}
	if f.SectionAt(f.NamesIndex) == nil {
		f.problem(0, "the section name table is section %d, of %d", f.NamesIndex, len(f.Sections))
		return
	}
	// Names can overlap, so their total is bounded by the file's size and not by the table's.
	names, budget := f.Strings(f.NamesIndex), 4*f.Blob.Size()
	for i := range f.Sections {
		s := &f.Sections[i]
		s.Name = names.String(uint64(s.NameOff))
		if budget -= int64(len(s.Name)); budget < 0 {
			f.problem(names.Extent.Off, "the section names overlap too much; those after section %d are not read", i)
			return
		}
	}
}

func (f *File) checkSection(s *Section) {
	if s.stored() && uint64(s.Extent.Len) < s.Size {
		f.problem(saturate(s.Offset), "section %d (%s) has %d of its %d bytes: the file ends at %d",
			s.Index, s.Name, s.Extent.Len, s.Size, f.Blob.Size())
	}
}

func (f *File) readProgs() {
	count := uint64(f.Phnum)
	if count == extendedProgs && len(f.Sections) > 0 && f.Sections[0].Info != 0 {
		count = uint64(f.Sections[0].Info)
	}
	t := f.headerTable("program", f.Phoff, count, f.Phentsize, f.pick(32, 56))
	f.ProgsExtent, f.Progs = t.Extent, make([]Prog, t.Len())
	for i := range f.Progs {
		p, c := &f.Progs[i], cursor{f, t.entry(i)}
		p.Type = elf.ProgType(c.u32())
		if f.Is64 {
			p.Flags = elf.ProgFlag(c.u32())
		}
		p.Off, p.Vaddr, p.Paddr, p.Filesz, p.Memsz = c.word(), c.word(), c.word(), c.word(), c.word()
		if !f.Is64 {
			p.Flags = elf.ProgFlag(c.u32())
		}
		p.Align, p.Extent = c.word(), f.clip(p.Off, p.Filesz)
		// A debug file keeps the segments of the file that it was split from.
		if len(f.Sections) == 0 && uint64(p.Extent.Len) < p.Filesz {
			f.problem(saturate(p.Off), "segment %d has %d of its %d bytes: the file ends at %d",
				i, p.Extent.Len, p.Filesz, f.Blob.Size())
		}
	}
}

// SectionAt returns the section with the given index, or nil.
func (f *File) SectionAt(index uint32) *Section {
	if uint64(index) >= uint64(len(f.Sections)) {
		return nil
	}
	return &f.Sections[index]
}

// Section returns the first section with the given name, or nil.
func (f *File) Section(name string) *Section {
	for i := range f.Sections {
		if f.Sections[i].Name == name {
			return &f.Sections[i]
		}
	}
	return nil
}

// SectionByType returns the first section of the given type, or nil.
func (f *File) SectionByType(typ elf.SectionType) *Section {
	for i := range f.Sections {
		if f.Sections[i].Type == typ {
			return &f.Sections[i]
		}
	}
	return nil
}

// ProgByType returns the first segment of the given type, or nil.
func (f *File) ProgByType(typ elf.ProgType) *Prog {
	for i := range f.Progs {
		if f.Progs[i].Type == typ {
			return &f.Progs[i]
		}
	}
	return nil
}

// Data returns a section's bytes as stored.
func (f *File) Data(s *Section) part.Blob { return f.Window(s.Extent) }

// Locate returns the file's bytes from a virtual address to the end of the segment that loads it.
func (f *File) Locate(addr uint64) (part.Extent, bool) {
	for i := range f.Progs {
		p := &f.Progs[i]
		if skip := addr - p.Vaddr; p.Type == elf.PT_LOAD && addr >= p.Vaddr && skip < uint64(p.Extent.Len) {
			return part.Extent{Off: p.Extent.Off + int64(skip), Len: p.Extent.Len - int64(skip)}, true
		}
	}
	return part.Extent{}, false
}
