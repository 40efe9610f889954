package elffile

import (
	"debug/elf"
	"encoding/binary"
	"iter"
	"math/bits"

	"bindiff/internal/part"
)

// Constants of packed relocations, which debug/elf lacks.
const (
	SectionRELR elf.SectionType = 19
	TagRELRSize elf.DynTag      = 35
	TagRELR     elf.DynTag      = 36

	SectionCREL elf.SectionType = 0x40000014

	SectionAndroidREL  elf.SectionType = 0x60000001
	SectionAndroidRELA elf.SectionType = 0x60000002
	SectionAndroidRELR elf.SectionType = 0x6fffff00
	// Each of these is followed by the tag for its table's size.
	TagAndroidREL  elf.DynTag = 0x6000000f
	TagAndroidRELA elf.DynTag = 0x60000011
	TagAndroidRELR elf.DynTag = 0x6fffe000
)

// Reloc is a relocation. One from a RELR table has only its Offset.
type Reloc struct {
	Offset, Info uint64
	Addend       int64 // 0 unless the table is RELA
	Symbol, Type uint32
}

// Relocs is a relocation table. Len and At are for stored entries, which in a packed table are not
// relocations.
type Relocs struct {
	table
	Name    string          // the section's, or the usual one for a table without a section
	Stored  elf.SectionType // the type of its section
	Type    elf.SectionType // what it unpacks to: SHT_REL, SHT_RELA or SectionRELR
	Section *Section        // nil for a table found through the program headers
	f       *File
}

// unpacked gives, for each type of section that holds relocations, the plain type with their meaning.
var unpacked = map[elf.SectionType]elf.SectionType{
	elf.SHT_REL: elf.SHT_REL, elf.SHT_RELA: elf.SHT_RELA, SectionRELR: SectionRELR, SectionCREL: elf.SHT_RELA,
	SectionAndroidREL: elf.SHT_REL, SectionAndroidRELA: elf.SHT_RELA, SectionAndroidRELR: SectionRELR,
}

// HoldsRelocs reports whether the section is a table of relocations.
func (s *Section) HoldsRelocs() bool { return unpacked[s.Type] != elf.SHT_NULL }

// Relocs returns the relocation table in a section, or nil if it is not one.
func (f *File) Relocs(s *Section) *Relocs {
	if !s.HoldsRelocs() {
		return nil
	}
	r := f.relocsIn(s.Name, s.Type, s.Extent)
	r.Section = s
	return r
}

func (f *File) relocsIn(name string, typ elf.SectionType, e part.Extent) *Relocs {
	t := &Relocs{Name: name, Stored: typ, Type: unpacked[typ], f: f}
	switch typ {
	case elf.SHT_REL:
		t.table = f.table(e, 2*f.WordSize())
	case elf.SHT_RELA:
		t.table = f.table(e, 3*f.WordSize())
	case SectionRELR, SectionAndroidRELR:
		t.table = f.table(e, f.WordSize())
	default:
		t.table = f.table(e, 1)
	}
	if typ == SectionCREL && t.numbers().unsigned()&compactAddends == 0 {
		t.Type = elf.SHT_REL
	}
	return t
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
	add(".rel.dyn", SectionAndroidREL, d.sized(TagAndroidREL, TagAndroidREL+1))
	add(".rela.dyn", SectionAndroidRELA, d.sized(TagAndroidRELA, TagAndroidRELA+1))
	add(".relr.dyn", SectionAndroidRELR, d.sized(TagAndroidRELR, TagAndroidRELR+1))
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
	return f.split(r)
}

// split fills in a relocation's symbol and type from its Info.
func (f *File) split(r Reloc) Reloc {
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

// All yields the relocations in order, with a packed table unpacked as far as it can be read.
func (t *Relocs) All() iter.Seq[Reloc] {
	switch t.Stored {
	case SectionRELR, SectionAndroidRELR:
		return t.unpack
	case SectionAndroidREL, SectionAndroidRELA:
		return t.unpackGroups
	case SectionCREL:
		return t.unpackCompact
	}
	return func(yield func(Reloc) bool) {
		for i := range t.Len() {
			if !yield(t.At(i)) {
				return
			}
		}
	}
}
