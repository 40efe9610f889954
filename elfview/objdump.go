package elfview

import (
	"debug/elf"
	"errors"

	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
)

func (p *printer) objdump() {
	f := p.f
	p.linef("\n%s:     file format %s\n", p.opts.Name, p.formatName())
	if f.Type == elf.ET_DYN && f.SectionByType(elf.SHT_DYNSYM) == nil {
		p.note(errors.New("objdump -tT lists nothing for a shared object without a dynamic symbol section: use the nm view"))
		return
	}
	p.objdumpTable("SYMBOL TABLE:", f.StaticSymbols())
	p.objdumpTable("DYNAMIC SYMBOL TABLE:", f.DynamicSymbols())
}

// formatName is the name of the file's target: "elf64-x86-64".
func (p *printer) formatName() string {
	order, suffix := "little", "le"
	if elf.Data(p.f.Ident[elf.EI_DATA]) == elf.ELFDATA2MSB {
		order, suffix = "big", ""
	}
	name, ok := map[elf.Machine]string{
		elf.EM_386: "i386", elf.EM_X86_64: "x86-64", elf.EM_S390: "s390", elf.EM_68K: "m68k",
		elf.EM_SPARC: "sparc", elf.EM_SPARC32PLUS: "sparc", elf.EM_SPARCV9: "sparc", elf.EM_ALPHA: "alpha",
		elf.EM_ARM: order + "arm", elf.EM_AARCH64: order + "aarch64", elf.EM_RISCV: order + "riscv",
		elf.EM_PPC: "powerpc" + suffix, elf.EM_PPC64: "powerpc" + suffix, elf.EM_MIPS: "trad" + order + "mips",
	}[p.f.Machine]
	if !ok {
		name = order
	}
	return p.byClass("elf32-", "elf64-") + name
}

func (p *printer) objdumpTable(title string, table *elffile.Symbols) {
	p.line(title)
	if table == nil || table.Len() <= 1 {
		p.line("no symbols\n\n")
		return
	}
	for s := range p.linkSymbols(table) {
		p.hex(s.Value, p.digits())
		p.objdumpFlags(&s, table.Dynamic)
		p.text(s.sectionName())
		p.text("\t")
		p.hex(s.Size, p.digits())
		p.objdumpVersion(s.index, table.Dynamic)
		if s.Other <= byte(elf.STV_PROTECTED) {
			p.text([...]string{"", " .internal", " .hidden", " .protected"}[s.Other])
		} else {
			p.text(" 0x")
			p.hex(uint64(s.Other), 2)
		}
		p.text(" ")
		p.linkName(s.name)
		p.endLine()
	}
	p.line("\n")
}

func (s *linkSymbol) sectionName() string {
	switch {
	case s.section != nil:
		return s.section.Name
	case s.undefined():
		return "*UND*"
	case s.Shndx == elf.SHN_COMMON:
		return "*COM*"
	case s.common:
		return "LARGE_COMMON"
	}
	return "*ABS*"
}

// objdumpFlags prints the seven flag columns that objdump's manual describes under --syms.
func (p *printer) objdumpFlags(s *linkSymbol, dynamic bool) {
	const scope, strength, indirect, origin, kind = 1, 2, 5, 6, 7
	flags := [9]byte{' ', ' ', ' ', ' ', ' ', ' ', ' ', ' ', ' '}
	switch bind := s.Bind(); {
	case bind == elf.STB_LOCAL:
		flags[scope] = 'l'
	case bind == elf.STB_GLOBAL && !s.undefined() && s.Shndx != elf.SHN_COMMON:
		flags[scope] = 'g'
	case bind == elftext.BindUnique:
		flags[scope] = 'u'
	case bind == elf.STB_WEAK:
		flags[strength] = 'w'
	}
	if s.isDebug() {
		flags[origin] = 'd'
	} else if dynamic {
		flags[origin] = 'D'
	}
	switch {
	case s.Type() == elftext.TypeIndirect:
		flags[indirect] = 'i'
	case s.Type() == elf.STT_FUNC:
		flags[kind] = 'F'
	case s.Type() == elf.STT_FILE:
		flags[kind] = 'f'
	case s.isObject():
		flags[kind] = 'O'
	}
	p.buf = append(p.buf, flags[:]...)
}

// objdumpVersion prints the version column, which both tables have if the file has versions.
func (p *printer) objdumpVersion(i int, dynamic bool) {
	versions := p.f.Versions()
	if versions.Indexes.Len() == 0 || len(versions.Defs)+len(versions.Needs) == 0 {
		return
	}
	var v elffile.Version
	if dynamic {
		v = versions.Of(i)
	}
	if v.Index == 1 && v.Name == "" {
		v.Name = "Base"
	}
	if v.Hidden || v.Needed {
		p.text(" (")
		p.text(v.Name)
		p.left(")", 11-len(v.Name))
	} else {
		p.text("  ")
		p.left(v.Name, 11)
	}
}
