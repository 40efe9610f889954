package elfview

import (
	"bytes"
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
)

func (p *printer) nm() {
	table := p.f.StaticSymbols()
	if table == nil || table.Len() <= 1 {
		table = p.f.DynamicSymbols()
	}
	if table == nil {
		return
	}
	type named struct {
		name  []byte
		index int
	}
	var order []named
	for s := range p.linkSymbols(table) {
		if !s.isDebug() {
			order = append(order, named{s.name, s.index})
		}
	}
	slices.SortFunc(order, func(a, b named) int { return cmp.Or(bytes.Compare(a.name, b.name), a.index-b.index) })
	for i := 0; i < len(order) && p.err == nil; i++ {
		p.nmRow(table, p.linkSymbol(table, order[i].index))
	}
}

func (p *printer) nmRow(table *elffile.Symbols, s linkSymbol) {
	if s.undefined() {
		p.spaces(p.digits())
	} else {
		p.hex(s.Value, p.digits())
	}
	p.buf = append(p.buf, ' ', s.letter(p.f.Machine), ' ')
	if p.linkName(s.name); table.Dynamic {
		version := p.f.Versions().Of(s.index)
		version.Hidden = version.Hidden || s.undefined()
		p.buf = elftext.AppendVersion(p.buf, s.name, version)
	}
	p.endLine()
}

// letter is the symbol's type, as nm's manual lists them.
func (s *linkSymbol) letter(m elf.Machine) byte {
	weak := byte('W')
	if s.isObject() {
		weak = 'V'
	}
	const lower = 'a' - 'A'
	switch {
	case s.common:
		return 'C'
	case s.undefined() && s.Bind() == elf.STB_WEAK:
		return weak + lower
	case s.undefined():
		return 'U'
	case s.Type() == elftext.TypeIndirect:
		return 'i'
	case s.Bind() == elf.STB_WEAK:
		return weak
	case s.Bind() == elftext.BindUnique:
		return 'u'
	case s.Bind() > elf.STB_GLOBAL:
		return '?'
	}
	letter := sectionLetter(m, s.section)
	if s.Bind() == elf.STB_GLOBAL && letter >= 'a' {
		letter -= lower
	}
	return letter
}

func sectionLetter(m elf.Machine, s *elffile.Section) byte {
	if s == nil {
		return 'a'
	}
	small := (m == elf.EM_PPC || m == elf.EM_PPC64 || m == elf.EM_MIPS) &&
		(strings.HasPrefix(s.Name, ".sdata") || strings.HasPrefix(s.Name, ".sbss"))
	switch {
	case s.Has(elf.SHF_EXECINSTR):
		return 't'
	case small && s.Type == elf.SHT_NOBITS:
		return 's'
	case small && s.Has(elf.SHF_WRITE):
		return 'g'
	case s.Type == elf.SHT_NOBITS:
		return 'b'
	case s.Has(elf.SHF_ALLOC) && s.Has(elf.SHF_WRITE):
		return 'd'
	case s.Has(elf.SHF_ALLOC):
		return 'r'
	case isDebugSection(s.Name):
		return 'N'
	case !s.Has(elf.SHF_WRITE):
		return 'n'
	}
	return '?'
}

func isDebugSection(name string) bool {
	prefixes := []string{".debug", ".zdebug", ".gnu.debuglto_.debug_", ".gnu.linkonce.wi.", ".line", ".stab", ".gdb_index"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
