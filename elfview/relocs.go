package elfview

import (
	"debug/elf"

	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
)

func (p *printer) relocs() {
	found := false
	for i := range p.f.Sections {
		if table := p.f.Relocs(&p.f.Sections[i]); table != nil && table.Stored == table.Type && table.Section.Size > 0 {
			found = true
			p.relocTable(table)
		}
	}
	switch {
	case found:
	case p.hasDynamicRelocs():
		p.line("\nThere are no static relocations in this file.\nTo see the dynamic relocations add --use-dynamic to the command line.")
	default:
		p.line("\nThere are no relocations in this file.")
	}
}

func (p *printer) hasDynamicRelocs() bool {
	if d := p.f.Dynamic(); d != nil {
		for _, tag := range []elf.DynTag{elf.DT_RELSZ, elf.DT_RELASZ, elffile.TagRELRSize, elf.DT_PLTRELSZ} {
			if size, _ := d.Value(tag); size > 0 {
				return true
			}
		}
	}
	return false
}

func (p *printer) relocTable(table *elffile.Relocs) {
	p.linef("\nRelocation section '%s' at offset %#x contains %s:", p.sectionName(table.Section), table.Section.Offset, entries(table.Len()))
	if table.Type == elffile.SectionRELR {
		p.packedRelocs(table)
		return
	}
	p.text(p.byClass(" Offset     Info    Type                Sym. Value  Symbol's Name",
		"    Offset             Info             Type               Symbol's Value  Symbol's Name"))
	if table.Type == elf.SHT_RELA {
		p.text(" + Addend")
	}
	p.endLine()
	types, symbols := elftext.RelocTypes(p.f.Machine), table.Symbols()
	mips64 := p.f.Machine == elf.EM_MIPS && p.f.Is64 // packs three types into each entry
	for i := 0; i < table.Len() && p.err == nil; i++ {
		r := table.At(i)
		p.hex(r.Offset, p.digits())
		p.text("  ")
		p.hex(r.Info, p.digits())
		p.text(" ")
		if mips64 || p.f.Machine == elf.EM_SPARCV9 {
			r.Type &= 0xff
		}
		p.relocType(types, r.Type, 22)
		p.relocTarget(symbols, r, table.Type == elf.SHT_RELA)
		p.endLine()
		for n := 2; mips64 && n <= 3; n++ {
			p.textf("                    Type%d: ", n)
			p.relocType(types, uint32(r.Info>>(8*(n-1))&0xff), 17)
			p.endLine()
		}
	}
}

func (p *printer) relocType(types elftext.Names, typ uint32, width int) {
	if name, ok := types[uint64(typ)]; ok {
		p.left(name, width)
	} else {
		p.textf("unrecognized: %-7x", typ)
	}
}

func (p *printer) relocTarget(symbols *elffile.Symbols, r elffile.Reloc, hasAddend bool) {
	plus, minus := " + ", " - "
	switch {
	case r.Symbol == 0 && hasAddend:
		p.spaces(p.digits() + 4)
		plus, minus = "", "-"
	case r.Symbol == 0:
	case symbols == nil || int64(r.Symbol) >= int64(symbols.Len()):
		p.textf(" bad symbol index: %08x in reloc", r.Symbol)
		return
	default:
		p.relocSymbol(symbols, int(r.Symbol))
	}
	switch {
	case !hasAddend:
	case r.Addend < 0:
		p.text(minus)
		p.hex(-uint64(r.Addend), 0)
	default:
		p.text(plus)
		p.hex(uint64(r.Addend), 0)
	}
}

func (p *printer) relocSymbol(symbols *elffile.Symbols, i int) {
	s := symbols.At(i)
	p.text(" ")
	if s.Type() == elftext.TypeIndirect {
		// The value comes from calling the symbol, so the call stands in the value's column.
		width, _ := p.versionedName(symbols, i, s)
		p.text("() ")
		p.spaces(min(p.digits(), 14) - width)
	} else {
		p.hex(s.Value, p.digits())
		p.text(p.byClass("   ", " "))
	}
	if s.NameOff == 0 && s.Type() != elf.STT_SECTION {
		p.text("<null>")
	} else {
		p.versionedName(symbols, i, s)
	}
}

func (p *printer) packedRelocs(table *elffile.Relocs) {
	count := 0
	for range table.All() {
		count++
	}
	if count == 1 {
		p.line("  1 offset")
	} else {
		p.linef("  %d offsets", count)
	}
	for r := range table.All() {
		p.hex(r.Offset, p.digits())
		if p.endLine(); p.err != nil {
			return
		}
	}
}
