package elfview

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"sort"
	"strings"

	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
)

const armIndexSection = elf.SHT_LOPROC + 1

func (p *printer) unwind() {
	switch p.f.Machine {
	case elf.EM_386, elf.EM_X86_64:
		p.line("No processor specific unwind information to decode")
	case elf.EM_ARM:
		p.armUnwind()
	default:
		p.linef("\nThe decoding of unwind sections for machine type %s is not currently supported.", elftext.Machine(p.f.Machine))
	}
}

// armUnwinder prints the tables of the Exception Handling ABI for the Arm Architecture.
type armUnwinder struct {
	*printer
	symbols   *elffile.Symbols
	functions []place                  // sorted
	targets   map[place]elffile.Symbol // of an object file's relocations
	words     map[*elffile.Section]*elffile.Words
}

// A place is an address. In an object file it also needs its section.
type place struct {
	section uint32
	addr    uint64
	symbol  int // for a function
}

func (a place) compare(b place) int {
	return cmp.Or(cmp.Compare(a.section, b.section), cmp.Compare(a.addr, b.addr))
}

func (p *printer) armUnwind() {
	if p.f.SectionByType(armIndexSection) == nil {
		p.line("\nThere are no unwind sections in this file.")
		return
	}
	u := &armUnwinder{
		printer: p, symbols: p.f.StaticSymbols(),
		targets: map[place]elffile.Symbol{}, words: map[*elffile.Section]*elffile.Words{},
	}
	if u.symbols != nil {
		u.indexSymbols()
	}
	for i := range p.f.Sections {
		s := &p.f.Sections[i]
		if s.Type != armIndexSection {
			continue
		}
		p.linef("\nUnwind section '%s' at offset %#x contains %s:", p.sectionName(s), s.Offset, entries(s.Size/8))
		for off := uint64(0); off+8 <= uint64(s.Extent.Len) && p.err == nil; off += 8 {
			u.entry(s, s.Addr+off)
		}
		p.endLine()
	}
}

func (u *armUnwinder) indexSymbols() {
	object := u.f.Type == elf.ET_REL
	for i := range u.symbols.Len() {
		if s := u.symbols.At(i); s.Type() == elf.STT_FUNC && s.Value != 0 && s.NameOff != 0 {
			if !object {
				s.Section = 0
			}
			u.functions = append(u.functions, place{s.Section, s.Value &^ 1, i})
		}
	}
	slices.SortStableFunc(u.functions, place.compare)
	for _, table := range u.f.RelocTables() {
		for r := range table.All() {
			if object && elf.R_ARM(r.Type) == elf.R_ARM_PREL31 {
				u.targets[place{section: table.Section.Info, addr: r.Offset}] = u.symbols.At(int(r.Symbol))
			}
		}
	}
}

func (u *armUnwinder) word(s *elffile.Section, addr uint64) uint32 {
	if u.words[s] == nil {
		u.words[s] = u.f.Words(s.Extent, 4)
	}
	return uint32(u.words[s].At(int((addr - s.Addr) / 4)))
}

// follow returns where the 31-bit relative pointer at addr leads, and the symbol that relocates it.
func (u *armUnwinder) follow(s *elffile.Section, addr uint64) (place, elffile.Symbol) {
	distance := int32(u.word(s, addr)<<1) >> 1
	target, relocated := u.targets[place{section: uint32(s.Index), addr: addr}]
	if relocated {
		addr = target.Value
	}
	return place{section: target.Section, addr: uint64(int64(addr) + int64(distance))}, target
}

// function prints an address with the function that it lies in, and returns that function's name.
func (u *armUnwinder) function(at place) string {
	const maxDistance = 1 << 20
	u.textf("%#x", at.addr)
	at.addr &^= 1
	i := sort.Search(len(u.functions), func(i int) bool { return u.functions[i].compare(at) > 0 }) - 1
	if i < 0 || u.functions[i].section != at.section || at.addr-u.functions[i].addr >= maxDistance {
		return ""
	}
	name := u.symbols.Name(u.symbols.At(u.functions[i].symbol))
	if distance := at.addr - u.functions[i].addr; distance != 0 {
		u.textf(" <%s+%#x>", name, distance)
	} else {
		u.textf(" <%s>", name)
	}
	return name
}

func (u *armUnwinder) entry(index *elffile.Section, addr uint64) {
	const cannotUnwind = 1
	u.endLine()
	start, _ := u.follow(index, addr)
	u.function(start)
	switch word := u.word(index, addr+4); {
	case word == cannotUnwind:
		u.line(": 0x1 [cantunwind]")
	case word>>31 != 0:
		u.linef(": %#x", word)
		u.description(index, addr+4)
	default:
		at, _ := u.follow(index, addr+4)
		u.linef(": @%#x", at.addr)
		if table := u.sectionOf(at); table != nil {
			u.description(table, at.addr)
		}
	}
}

func (u *armUnwinder) sectionOf(at place) *elffile.Section {
	if at.section != 0 {
		return u.f.SectionAt(at.section)
	}
	for i := range u.f.Sections {
		if s := &u.f.Sections[i]; s.Has(elf.SHF_ALLOC) && at.addr-s.Addr < uint64(s.Extent.Len) {
			return s
		}
	}
	return nil
}

// description prints the personality and the instructions of the table entry at addr.
func (u *armUnwinder) description(s *elffile.Section, addr uint64) {
	word := u.word(s, addr)
	header, more := 1, uint32(0) // the bytes of the first word that are not instructions, and the words after it
	switch model := word >> 24 & 0x7f; {
	case word>>31 == 0:
		if !u.personality(s, addr) {
			return
		}
		addr += 4
		more = u.word(s, addr) >> 24
	case model > 2:
		u.linef("  Compact model index: %d\n  [reserved]", model)
		return
	default:
		if u.linef("  Compact model index: %d", model); model > 0 {
			header, more = 2, word>>16&0xff
		}
	}
	var code []byte
	for i := range uint64(more) + 1 {
		word := u.word(s, addr+4*i)
		code = append(code, byte(word>>24), byte(word>>16), byte(word>>8), byte(word))
	}
	for code = code[header:]; len(code) > 0; {
		size, text := armInstruction(code)
		u.text(" ")
		for _, b := range code[:size] {
			u.textf(" 0x%02x", b)
		}
		u.line(" " + text)
		code = code[size:]
	}
}

// personality prints an entry's routine and reports whether it is GCC's, whose layout is known.
func (u *armUnwinder) personality(s *elffile.Section, addr uint64) bool {
	at, symbol := u.follow(s, addr)
	u.text("  Personality routine: ")
	name := u.function(at)
	if name == "" && symbol.NameOff != 0 {
		name = u.symbols.Name(symbol)
		u.textf(" <%s>", name)
	}
	u.endLine()
	return slices.ContainsFunc([]string{"gcc", "gxx", "gcj", "gnu_objc"}, func(language string) bool {
		return strings.HasPrefix(name, fmt.Sprintf("__%s_personality_v0", language))
	})
}
