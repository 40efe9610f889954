package elfview

import (
	"debug/elf"
	"fmt"
	"strconv"
	"strings"

	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

func (p *printer) fileHeader() {
	f := p.f
	field := func(name, format string, args ...any) {
		p.left("  "+name+":", 37)
		p.linef(format, args...)
	}
	order := "little"
	if elf.Data(f.Ident[elf.EI_DATA]) == elf.ELFDATA2MSB {
		order = "big"
	}
	version := strconv.Itoa(int(f.Ident[elf.EI_VERSION]))
	if version == "1" {
		version += " (current)"
	} else if version != "0" {
		version += " <unknown>"
	}
	segments, sections, names := p.extendedNumbers()
	p.linef("ELF Header:\n  Magic:   % x ", f.Ident[:])
	field("Class", "%s", p.byClass("ELF32", "ELF64"))
	field("Data", "2's complement, %s endian", order)
	field("Version", "%s", version)
	field("OS/ABI", "%s", elftext.OSABI(f))
	field("ABI Version", "%d", f.Ident[elf.EI_ABIVERSION])
	field("Type", "%s", elftext.FileType(f))
	field("Machine", "%s", elftext.Machine(f.Machine))
	field("Version", "%#x", f.Version)
	field("Entry point address", "%#x", f.Entry)
	field("Start of program headers", "%d (bytes into file)", int64(f.Phoff))
	field("Start of section headers", "%d (bytes into file)", int64(f.Shoff))
	field("Flags", "%s", elftext.HeaderFlags(f))
	field("Size of this header", "%d (bytes)", f.Ehsize)
	field("Size of program headers", "%d (bytes)", f.Phentsize)
	field("Number of program headers", "%d%s", f.Phnum, segments)
	field("Size of section headers", "%d (bytes)", f.Shentsize)
	field("Number of section headers", "%d%s", f.Shnum, sections)
	field("Section header string table index", "%d%s", f.Shstrndx, names)
}

// extendedNumbers returns what follows the header's three fields that can overflow into section 0.
func (p *printer) extendedNumbers() (segments, sections, names string) {
	f := p.f
	count := uint64(f.Shnum)
	if first := f.SectionAt(0); first != nil {
		if f.Phnum == 0xffff && first.Info != 0 {
			segments = fmt.Sprintf(" (%d)", first.Info)
		}
		if f.Shnum == 0 {
			count, sections = first.Size, fmt.Sprintf(" (%d)", first.Size)
		}
		if f.Shstrndx == uint16(elf.SHN_XINDEX) {
			names = fmt.Sprintf(" (%d)", first.Link)
		}
	}
	if f.Shstrndx != 0 && (count == 0 || uint64(f.NamesIndex) >= count) {
		names += " <corrupt: out of range>"
	}
	return segments, sections, names
}

func thereAre(n int, what string) string {
	if n == 1 {
		return "There is 1 " + what
	}
	return fmt.Sprintf("There are %d %ss", n, what)
}

// sectionName is a section's name, or why it has none.
func (p *printer) sectionName(s *elffile.Section) string {
	switch {
	case s == nil:
		return "<corrupt>"
	case s.Name != "":
		return string(elftext.AppendName(nil, []byte(s.Name)))
	case p.f.NamesIndex == 0 || p.f.SectionAt(p.f.NamesIndex) == nil:
		return "<no-strings>"
	case !p.f.Strings(p.f.NamesIndex).Has(uint64(s.NameOff)):
		return "<corrupt>"
	}
	return ""
}

func (p *printer) sections() {
	f := p.f
	if len(f.Sections) == 0 {
		if f.Shoff == 0 {
			p.line("\nThere are no sections in this file.")
		}
		return
	}
	if !p.whole {
		p.linef("%s, starting at offset %#x:", thereAre(len(f.Sections), "section header"), f.Shoff)
	}
	if len(f.Sections) == 1 {
		p.line("\nSection Header:")
	} else {
		p.line("\nSection Headers:")
	}
	p.linef("  [Nr] Name              Type            %s Off    Size   ES Flg Lk Inf Al", p.byClass("Addr    ", "Address         "))
	for i := 0; i < len(f.Sections) && p.err == nil; i++ {
		s := &f.Sections[i]
		p.textf("  [%2d] ", i)
		p.left(p.sectionName(s), 17)
		p.linef(" %-15s %0*x %06x %06x %02x %3s %2d %3d %2d", elftext.SectionType(f.Machine, s.Type), p.digits(), s.Addr,
			s.Offset, s.Size, s.Entsize, elftext.SectionFlags(f, s.Flags), s.Link, s.Info, s.Addralign)
	}
	p.text("Key to Flags:\n  W (write), A (alloc), X (execute), M (merge), S (strings), I (info),\n" +
		"  L (link order), O (extra OS processing required), G (group), T (TLS),\n" +
		"  C (compressed), x (unknown), o (OS specific), E (exclude),\n  ")
	for _, flag := range elftext.SpecialSectionFlags(f) {
		p.textf("%c (%s), ", flag.Letter, flag.Meaning)
	}
	p.line("p (processor specific)")
}

func (p *printer) groups() {
	f := p.f
	if f.SectionByType(elf.SHT_GROUP) == nil {
		p.line("\nThere are no section groups in this file.")
	}
	for i := 0; i < len(f.Sections) && p.err == nil; i++ {
		s := &f.Sections[i]
		if s.Type != elf.SHT_GROUP {
			continue
		}
		words, symbols := f.Words(s.Extent, 4), f.Symbols(s.Link)
		if words.Len() == 0 || symbols == nil {
			p.note(elffile.Problem{Off: s.Extent.Off, Text: "a section group is empty or has no symbol table"})
			continue
		}
		kind := elftext.Names{0: "", 1: "COMDAT "}.Or(words.At(0), "[%#x: <unknown>]")
		p.linef("\n%sgroup section [%5d] `%s' [%s] contains %d sections:\n   [Index]    Name",
			kind, i, p.sectionName(s), symbols.NameBytes(symbols.At(int(s.Info))), words.Len()-1)
		for j := 1; j < words.Len() && p.err == nil; j++ {
			p.linef("   [%5d]   %s", words.At(j), p.sectionName(f.SectionAt(uint32(words.At(j)))))
		}
	}
}

func (p *printer) programHeaders() {
	f := p.f
	if f.Phnum == 0 {
		p.line("\nThere are no program headers in this file.")
		return
	}
	if !p.whole {
		p.linef("\nElf file type is %s\nEntry point %#x\n%s, starting at offset %d",
			elftext.FileType(f), f.Entry, thereAre(len(f.Progs), "program header"), f.Phoff)
	}
	p.line("\nProgram Headers:\n  Type           Offset   " + p.byClass(
		"VirtAddr   PhysAddr   FileSiz MemSiz  Flg Align", "VirtAddr           PhysAddr           FileSiz  MemSiz   Flg Align"))
	for i := 0; i < len(f.Progs) && p.err == nil; i++ {
		p.segment(&f.Progs[i])
	}
	if len(f.Sections) > 0 && f.NamesIndex != 0 {
		p.segmentMapping()
	}
}

// maxInterpreter is PATH_MAX.
const maxInterpreter = 4096

func (p *printer) segment(g *elffile.Prog) {
	sizeDigits := 6
	if !p.f.Is64 {
		sizeDigits = 5
	}
	p.linef("  %-14s 0x%06x 0x%0*x 0x%0*x 0x%0*x 0x%0*x %s %s", elftext.SegmentType(p.f.Machine, g.Type), g.Off,
		p.digits(), g.Vaddr, p.digits(), g.Paddr, sizeDigits, g.Filesz, sizeDigits, g.Memsz, elftext.SegmentFlags(g.Flags), cHex(g.Align))
	if g.Type == elf.PT_INTERP && g.Extent.Len > 0 {
		data, err := part.Read(p.f.Blob, g.Extent.Off, min(g.Extent.Len, maxInterpreter))
		p.note(err)
		path, _, _ := strings.Cut(string(data), "\x00")
		p.linef("      [Requesting program interpreter: %s]", path)
	}
}

func (p *printer) segmentMapping() {
	p.line("\n Section to Segment mapping:\n  Segment Sections...")
	for i := 0; i < len(p.f.Progs) && p.err == nil; i++ {
		p.textf("   %02d     ", i)
		for j := 1; j < len(p.f.Sections); j++ {
			if s := &p.f.Sections[j]; admits(p.f.Progs[i].Type, s) && covers(&p.f.Progs[i], s) {
				p.text(p.sectionName(s) + " ")
			}
		}
		p.endLine()
	}
}

// admits reports whether a kind of segment can hold such a section at all.
func admits(segment elf.ProgType, s *elffile.Section) bool {
	const stackFrames = elf.PT_GNU_PROPERTY + 1
	threadLocal := s.Has(elf.SHF_TLS)
	switch segment {
	case elf.PT_PHDR:
		return false
	case elf.PT_TLS:
		return threadLocal
	case elf.PT_LOAD, elf.PT_GNU_RELRO:
		return s.Has(elf.SHF_ALLOC) && (!threadLocal || s.Type != elf.SHT_NOBITS)
	case elf.PT_DYNAMIC, elf.PT_GNU_EH_FRAME, elf.PT_GNU_STACK, stackFrames:
		return s.Has(elf.SHF_ALLOC) && !threadLocal
	}
	return !threadLocal
}

// covers reports whether a section lies within a segment, both in the file and in memory.
func covers(g *elffile.Prog, s *elffile.Section) bool {
	// An empty section at the very start of these belongs to what comes before.
	interior := s.Size == 0 && g.Memsz != 0 && (g.Type == elf.PT_DYNAMIC || g.Type == elf.PT_NOTE)
	within := func(at, start, size uint64) bool {
		skip := at - start
		return at >= start && (skip < size || size == 0) && skip+s.Size <= size && (!interior || skip > 0)
	}
	return (s.Type == elf.SHT_NOBITS || within(s.Offset, g.Off, g.Filesz)) &&
		(!s.Has(elf.SHF_ALLOC) || within(s.Addr, g.Vaddr, g.Memsz))
}
