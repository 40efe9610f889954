package elfview

import (
	"bytes"
	"debug/elf"

	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
)

func (p *printer) symbols() {
	if len(p.f.Sections) == 0 {
		p.line("\nDynamic symbol information is not available for displaying symbols.")
	}
	for i := range p.f.Sections {
		table := p.f.Symbols(uint32(i))
		if table == nil {
			continue
		}
		p.linef("\nSymbol table '%s' contains %s:", p.sectionName(table.Section), entries(table.Len()))
		p.line("   Num:    Value  " + p.byClass("", "        ") + "Size Type    Bind   Vis      Ndx Name")
		for j := 0; j < table.Len() && p.err == nil; j++ {
			p.symbol(table, j)
		}
	}
}

func (p *printer) symbol(table *elffile.Symbols, i int) {
	f, s := p.f, table.At(i)
	p.number(uint64(i), 10, 6)
	p.text(": ")
	p.hex(s.Value, p.digits())
	if p.text(" "); s.Size <= 99999 {
		p.number(s.Size, 10, 5)
	} else {
		p.text("0x")
		p.hex(s.Size, 0)
	}
	p.text(" ")
	p.left(elftext.SymbolType(f, s.Type()), 7)
	p.text(" ")
	p.left(elftext.SymbolBind(f, s.Bind()), 6)
	p.text(" ")
	p.left(elftext.SymbolVisibility(s.Other), 7)
	if other := elftext.SymbolOther(f.Machine, s.Other); other != "" {
		p.text(" [" + other + "] ")
	}
	p.text(" ")
	p.right(elftext.SymbolIndex(f, s), 4)
	p.text(" ")
	if _, version := p.versionedName(table, i, s); version.Needed {
		p.text(" (")
		p.number(uint64(version.Index), 10, 0)
		p.text(")")
	}
	p.endLine()
}

// versionedName prints a symbol's name and version as readelf does. It returns the width of the
// name alone, and the version.
func (p *printer) versionedName(table *elffile.Symbols, i int, s elffile.Symbol) (int, elffile.Version) {
	name, start := table.NameBytes(s), len(p.buf)
	switch {
	case name == nil && !table.Names.Has(uint64(s.NameOff)):
		p.text("<corrupt>")
	case p.opts.Demangle && bytes.HasPrefix(name, []byte("_")) && !bytes.Contains(name, []byte("@")):
		p.buf = elftext.AppendName(p.buf, []byte(elftext.Demangle(string(name))))
	default:
		p.buf = elftext.AppendName(p.buf, name)
	}
	width := len(p.buf) - start
	if !table.Dynamic {
		return width, elffile.Version{}
	}
	version := p.f.Versions().Of(i)
	if version.Needed || s.Shndx != elf.SHN_UNDEF {
		p.buf = elftext.AppendVersion(p.buf, name, version)
	}
	return width, version
}
