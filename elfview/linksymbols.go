package elfview

import (
	"bytes"
	"debug/elf"
	"iter"

	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
)

// A linkSymbol is a symbol as nm and objdump see it: in a linker's terms and not the file's.
type linkSymbol struct {
	elffile.Symbol
	index   int
	name    []byte
	section *elffile.Section // nil if undefined, common or absolute
	common  bool
}

func (s *linkSymbol) undefined() bool { return s.Shndx == elf.SHN_UNDEF }
func (s *linkSymbol) isObject() bool  { return s.Type() == elf.STT_OBJECT || s.Type() == elf.STT_COMMON }
func (s *linkSymbol) isDebug() bool   { return s.Type() == elf.STT_SECTION || s.Type() == elf.STT_FILE }

// linkSymbols yields a table's symbols but for the null symbol and the assembler's own.
func (p *printer) linkSymbols(table *elffile.Symbols) iter.Seq[linkSymbol] {
	return func(yield func(linkSymbol) bool) {
		for i := 1; i < table.Len() && p.err == nil; i++ {
			if s := p.linkSymbol(table, i); !isAssemblerSymbol(p.f.Machine, s.name) && !yield(s) {
				return
			}
		}
	}
}

func (p *printer) linkSymbol(table *elffile.Symbols, i int) linkSymbol {
	f := p.f
	s := linkSymbol{Symbol: table.At(i), index: i}
	s.name = table.NameBytes(s.Symbol)
	s.common = s.Shndx == elf.SHN_COMMON || s.Shndx == elftext.IndexLargeCommon && f.Machine == elf.EM_X86_64
	if section := f.SectionAt(s.Section); s.Section != 0 && section != nil && !isLinkerTable(section) {
		s.section = section
	}
	switch {
	case s.common: // stored as alignment and size
		s.Value, s.Size = s.Size, s.Value
	case f.Machine == elf.EM_ARM && (s.Type() == elf.STT_FUNC || s.Type() == elftext.TypeIndirect):
		s.Value &^= 1 // the Thumb bit
	case f.Type == elf.ET_REL && s.section != nil:
		s.Value += s.section.Addr
	}
	return s
}

// isLinkerTable reports whether a section only describes others, so that no symbol lies in it.
func isLinkerTable(s *elffile.Section) bool {
	switch s.Type {
	case elf.SHT_SYMTAB, elf.SHT_SYMTAB_SHNDX, elf.SHT_STRTAB, elf.SHT_REL, elf.SHT_RELA:
		return !s.Has(elf.SHF_ALLOC)
	}
	return false
}

// isAssemblerSymbol recognises mapping symbols, which mark code and data, and kept local labels.
func isAssemblerSymbol(m elf.Machine, name []byte) bool {
	mapping := len(name) >= 2 && name[0] == '$' && (len(name) == 2 || name[2] == '.')
	switch m {
	case elf.EM_ARM:
		return mapping && name[1] >= 'a' && name[1] <= 'z'
	case elf.EM_AARCH64:
		return mapping && bytes.ContainsAny(name[1:2], "xdmfp")
	case elf.EM_RISCV:
		return len(name) == 0 || bytes.HasPrefix(name, []byte(".L")) || bytes.HasPrefix(name, []byte("$xrv")) ||
			string(name) == "$x" || string(name) == "$d"
	}
	return false
}

func (p *printer) linkName(name []byte) {
	if p.opts.Demangle {
		p.text(elftext.Demangle(string(name)))
	} else {
		p.buf = append(p.buf, name...)
	}
}
