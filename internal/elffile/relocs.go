package elffile

import (
	"debug/elf"
	"encoding/binary"
	"iter"
	"math/bits"

	"bindiff/internal/part"
)

// Constants of packed relative relocations, which debug/elf lacks.
const (
	SectionRELR elf.SectionType = 19
	TagRELRSize elf.DynTag      = 35
	TagRELR     elf.DynTag      = 36
)

// Reloc is a relocation. One from a RELR table has only its Offset.
type Reloc struct {
	Offset, Info uint64
	Addend       int64 // 0 unless the table is RELA
	Symbol, Type uint32
}

// Relocs is a relocation table. Len counts stored entries, which for RELR are not relocations.
type Relocs struct {
	table
	Name    string          // the section's, or the usual one for a table without a section
	Type    elf.SectionType // SHT_REL, SHT_RELA or SectionRELR
	Section *Section        // nil for a table found through the program headers
	f       *File
}

// Relocs returns the relocation table in a section, or nil if it is not one.
func (f *File) Relocs(s *Section) *Relocs {
	if s.Type != elf.SHT_REL && s.Type != elf.SHT_RELA && s.Type != SectionRELR {
		return nil
	}
	r := f.relocsIn(s.Name, s.Type, s.Extent)
	r.Section = s
	return r
}

func (f *File) relocsIn(name string, typ elf.SectionType, e part.Extent) *Relocs {
	words := int64(1)
	switch typ {
	case elf.SHT_REL:
		words = 2
	case elf.SHT_RELA:
		words = 3
	}
	return &Relocs{table: f.table(e, words*f.WordSize()), Name: name, Type: typ, f: f}
}

// RelocTables returns every relocation table: those of the sections, or else of the dynamic segment.
func (f *File) RelocTables() []*Relocs {
	if d := f.Dynamic(); len(f.Sections) == 0 && d != nil {
		return d.relocTables()
	}
	var tables []*Relocs
	for i := range f.Sections {
		if r := f.Relocs(&f.Sections[i]); r != nil {
			tables = append(tables, r)
		}
	}
	return tables
}

func (d *Dynamic) relocTables() []*Relocs {
	var tables []*Relocs
	plt := d.sized(elf.DT_JMPREL, elf.DT_PLTRELSZ)
	add := func(name string, typ elf.SectionType, e part.Extent) {
		if e != plt && e.End() == plt.End() && e.Off < plt.Off {
			e.Len -= plt.Len // some linkers count the PLT's relocations in both tables
		}
		if e.Len > 0 {
			tables = append(tables, d.f.relocsIn(name, typ, e))
		}
	}
	add(".rel.dyn", elf.SHT_REL, d.sized(elf.DT_REL, elf.DT_RELSZ))
	add(".rela.dyn", elf.SHT_RELA, d.sized(elf.DT_RELA, elf.DT_RELASZ))
	if kind, _ := d.Value(elf.DT_PLTREL); elf.DynTag(kind) == elf.DT_REL {
		add(".rel.plt", elf.SHT_REL, plt)
	} else {
		add(".rela.plt", elf.SHT_RELA, plt)
	}
	add(".relr.dyn", SectionRELR, d.sized(TagRELR, TagRELRSize))
	return tables
}

// Symbols returns the table that the relocations' symbols index, or nil.
func (t *Relocs) Symbols() *Symbols {
	if t.Section == nil {
		return t.f.DynamicSymbols()
	}
	return t.f.Symbols(t.Section.Link)
}

// At returns entry i of a REL or RELA table, which must exist.
func (t *Relocs) At(i int) Reloc {
	f := t.f
	c := cursor{f, t.entry(i)}
	r := Reloc{Offset: c.word(), Info: c.word()}
	if t.Type == elf.SHT_RELA {
		r.Addend = int64(c.word())
	}
	if !f.Is64 {
		r.Symbol, r.Type, r.Addend = elf.R_SYM32(uint32(r.Info)), elf.R_TYPE32(uint32(r.Info)), int64(int32(r.Addend))
		return r
	}
	if f.Machine == elf.EM_MIPS && f.Order == binary.LittleEndian {
		// MIPS64 stores a 32-bit symbol and then four single bytes.
		r.Info = r.Info<<32 | uint64(bits.ReverseBytes32(uint32(r.Info>>32)))
	}
	r.Symbol, r.Type = elf.R_SYM64(r.Info), elf.R_TYPE64(r.Info)
	return r
}

// All yields the relocations in order, with a RELR table unpacked.
func (t *Relocs) All() iter.Seq[Reloc] {
	if t.Type == SectionRELR {
		return t.unpack
	}
	return func(yield func(Reloc) bool) {
		for i := range t.Len() {
			if !yield(t.At(i)) {
				return
			}
		}
	}
}

// unpack decodes RELR: an even entry is an address, and an odd one a bitmap of the words after it.
func (t *Relocs) unpack(yield func(Reloc) bool) {
	word := uint64(t.EntrySize)
	var next uint64
	for i := range t.Len() {
		entry := t.f.Word(t.entry(i))
		if entry&1 == 0 {
			if !yield(Reloc{Offset: entry}) {
				return
			}
			next = entry + word
			continue
		}
		for bitmap := entry >> 1; bitmap != 0; bitmap &= bitmap - 1 {
			if !yield(Reloc{Offset: next + uint64(bits.TrailingZeros64(bitmap))*word}) {
				return
			}
		}
		next += (8*word - 1) * word
	}
}
