package elfview

import (
	"debug/elf"
	"fmt"

	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
)

// versions prints the first section of each of the three kinds: a file has no use for more.
func (p *printer) versions() {
	v := p.f.Versions()
	p.note(v.Err)
	printed := map[elf.SectionType]bool{}
	for i := range p.f.Sections {
		s := &p.f.Sections[i]
		switch {
		case printed[s.Type]:
			continue
		case s.Type == elf.SHT_GNU_VERSYM:
			p.versionHeading("symbols", s, entries(v.Indexes.Len()))
			p.versionSymbols(v)
		case s.Type == elf.SHT_GNU_VERDEF:
			p.versionHeading("definition", s, entries(s.Info))
			p.versionDefs(v.Defs)
		case s.Type == elf.SHT_GNU_VERNEED:
			p.versionHeading("needs", s, entries(s.Info))
			p.versionNeeds(v.Needs)
		default:
			continue
		}
		printed[s.Type] = true
	}
	if len(printed) == 0 {
		p.line("\nNo version information found in this file.")
	}
}

func (p *printer) versionHeading(kind string, s *elffile.Section, count string) {
	p.linef("\nVersion %s section '%s' contains %s:", kind, p.sectionName(s), count)
	p.linef(" Addr: 0x%016x  Offset: 0x%08x  Link: %d (%s)", s.Addr, s.Offset, s.Link, p.sectionName(p.f.SectionAt(s.Link)))
}

func (p *printer) versionSymbols(v *elffile.Versions) {
	const perRow = 4
	for row := 0; row < v.Indexes.Len() && p.err == nil; row += perRow {
		p.text("  ")
		p.hex(uint64(row), 3)
		p.text(":")
		for i := row; i < min(row+perRow, v.Indexes.Len()); i++ {
			p.versionCell(v.Of(i))
		}
		p.endLine()
	}
}

func (p *printer) versionCell(v elffile.Version) {
	start, mark := len(p.buf), " "
	switch {
	case v.Hidden:
		mark = "h"
	case v.Index == 0:
		v.Name = "*local*"
	case v.Index == 1:
		v.Name = "*global*"
	}
	p.number(uint64(v.Index), 16, 4)
	if p.text(mark); v.Name != "" {
		p.text("(")
		p.text(v.Name)
		// A name that overflows its column is followed by as much space as it overflows.
		p.left(")", max(12-len(v.Name), len(v.Name)-12))
	}
	p.spaces(start + 18 - len(p.buf))
}

// listOffset is an entry's place in its list.
func listOffset(off int64) string {
	if off == 0 {
		return "000000"
	}
	return fmt.Sprintf("0x%04x", off)
}

func (p *printer) versionDefs(defs []elffile.VersionDef) {
	for _, def := range defs {
		p.textf("  %s: Rev: %d  Flags: %s  Index: %d  Cnt: %d  ",
			listOffset(def.Off), def.Revision, elftext.VersionFlags(def.Flags), def.Index, def.Count)
		for i, name := range def.Names {
			if i == 0 {
				p.text("Name: " + name.Name)
			} else {
				p.textf("\n  %s: Parent %d: %s", listOffset(name.Off), i, name.Name)
			}
		}
		p.endLine()
	}
}

func (p *printer) versionNeeds(needs []elffile.VersionNeed) {
	for _, need := range needs {
		p.linef("  %s: Version: %d  File: %s  Cnt: %d", listOffset(need.Off), need.Revision, need.File, need.Count)
		for _, name := range need.Names {
			p.linef("  %s:   Name: %s  Flags: %s  Version: %d", listOffset(name.Off), name.Name, elftext.VersionFlags(name.Flags), name.Index)
		}
	}
}
