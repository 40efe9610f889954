package elf

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"

	"bindiff/internal/elffile"
	"bindiff/internal/part"
)

// impliedSections makes up sections for a file that has none: the tables that the program headers
// lead to, and the rest of each loaded segment.
func impliedSections(f *elffile.File) []section {
	tables := impliedTables(f)
	slices.SortStableFunc(tables, func(a, b section) int { return cmp.Compare(a.Extent.Off, b.Extent.Off) })
	sections := []section{{}}
	add := func(s section) {
		s.Index, s.Offset, s.Size = len(sections), uint64(s.Extent.Off), max(s.Size, uint64(s.Extent.Len))
		sections = append(sections, s)
	}
	loads := slices.DeleteFunc(slices.Clone(f.Progs), func(p elffile.Prog) bool { return p.Type != elf.PT_LOAD })
	at := f.HeaderExtent.End()
	if f.ProgsExtent.Off == at {
		at = f.ProgsExtent.End()
	}
	for n, p := range loads {
		rest := section{Name: fmt.Sprint("segment ", n), Type: elf.SHT_PROGBITS, Flags: uint64(elf.SHF_ALLOC)}
		if p.Flags&elf.PF_X != 0 {
			rest.Flags |= uint64(elf.SHF_EXECINSTR)
		} else if p.Flags&elf.PF_W != 0 {
			rest.Flags |= uint64(elf.SHF_WRITE)
		}
		addUpTo := func(s section, end int64) {
			if end > at {
				s.Addr, s.Extent = p.Vaddr+uint64(at-p.Extent.Off), part.Extent{Off: at, Len: end - at}
				add(s)
				at = end
			}
		}
		for at = max(at, p.Extent.Off); len(tables) > 0 && tables[0].Extent.Off < p.Extent.End(); tables = tables[1:] {
			if table := tables[0]; table.Extent.Off >= at {
				table.Flags = uint64(elf.SHF_ALLOC)
				addUpTo(rest, table.Extent.Off)
				addUpTo(table, min(table.Extent.End(), p.Extent.End()))
			}
		}
		if addUpTo(rest, p.Extent.End()); p.Memsz > p.Filesz {
			add(section{Name: ".bss", Type: elf.SHT_NOBITS, Flags: rest.Flags, Addr: p.Vaddr + p.Filesz, Size: p.Memsz - p.Filesz})
		}
	}
	return sections
}

func impliedTables(f *elffile.File) (tables []section) {
	add := func(name string, typ elf.SectionType, e part.Extent) {
		if e.Len > 0 {
			tables = append(tables, section{Name: name, Type: typ, Extent: e})
		}
	}
	for _, p := range f.Progs {
		switch p.Type {
		case elf.PT_INTERP:
			add(".interp", elf.SHT_PROGBITS, p.Extent)
		case elf.PT_NOTE:
			add(".note", elf.SHT_NOTE, p.Extent)
		case elf.PT_DYNAMIC:
			add(".dynamic", elf.SHT_DYNAMIC, p.Extent)
		case elf.PT_GNU_EH_FRAME:
			add(frameIndexName, elf.SHT_PROGBITS, p.Extent)
			add(framesName, elf.SHT_PROGBITS, locateFrames(f, p))
		}
	}
	dynamic := f.Dynamic()
	if dynamic == nil {
		return tables
	}
	add(".dynstr", elf.SHT_STRTAB, dynamic.Strings.Extent)
	if symbols := f.DynamicSymbols(); symbols != nil {
		add(".dynsym", elf.SHT_DYNSYM, symbols.Extent)
	}
	if hash := dynamic.Hash(); hash != nil {
		add(".hash", elf.SHT_HASH, hash.Extent)
	}
	if hash := dynamic.GNUHash(); hash != nil {
		add(".gnu.hash", elf.SHT_GNU_HASH, hash.Extent)
	}
	versions := f.Versions()
	add(".gnu.version", elf.SHT_GNU_VERSYM, versions.Indexes.Extent)
	add(".gnu.version_d", elf.SHT_GNU_VERDEF, versions.DefsExtent)
	add(".gnu.version_r", elf.SHT_GNU_VERNEED, versions.NeedsExtent)
	for _, relocs := range f.RelocTables() {
		add(relocs.Name, relocs.Stored, relocs.Extent)
	}
	return tables
}
