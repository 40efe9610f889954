package elffile

import (
	"debug/elf"

	"bindiff/internal/part"
)

// Symbol is an entry of a symbol table.
type Symbol struct {
	Value, Size uint64
	NameOff     uint32
	// Section is the index of the defining section after extended numbering, or 0 if Shndx is
	// undefined or reserved.
	Section     uint32
	Shndx       elf.SectionIndex // as stored
	Info, Other byte
}

// Type is the symbol's type.
func (s Symbol) Type() elf.SymType { return elf.ST_TYPE(s.Info) }

// Bind is the symbol's binding.
func (s Symbol) Bind() elf.SymBind { return elf.ST_BIND(s.Info) }

// Symbols is a symbol table. Entry 0 is the null symbol.
type Symbols struct {
	table
	Section *Section // nil for a table found through the program headers
	Names   *Strings
	Dynamic bool
	// Indexes holds the extended section indexes (SHT_SYMTAB_SHNDX), or is nil.
	Indexes *Words
	f       *File
}

// Symbols returns the symbol table in the section with the given index, or nil if it is not one.
func (f *File) Symbols(index uint32) *Symbols {
	s := f.SectionAt(index)
	if s == nil || s.Type != elf.SHT_SYMTAB && s.Type != elf.SHT_DYNSYM {
		return nil
	}
	names := f.Strings(s.Link)
	f.mu.Lock()
	defer f.mu.Unlock()
	return remember(f.symbols, s.Index, func() *Symbols {
		t := &Symbols{table: f.table(s.Extent, f.pick(elf.Sym32Size, elf.Sym64Size)), f: f, Section: s, Names: names, Dynamic: s.Type == elf.SHT_DYNSYM}
		if at, ok := f.extendedIndexes[index]; ok {
			t.Indexes = f.Words(at, 4)
		}
		return t
	})
}

// StaticSymbols returns the SHT_SYMTAB table, or nil.
func (f *File) StaticSymbols() *Symbols {
	if s := f.SectionByType(elf.SHT_SYMTAB); s != nil {
		return f.Symbols(uint32(s.Index))
	}
	return nil
}

// DynamicSymbols returns the dynamic symbol table, or nil. Without section headers it is found
// through the dynamic segment, and its length through the hash tables and relocations.
func (f *File) DynamicSymbols() *Symbols {
	if s := f.SectionByType(elf.SHT_DYNSYM); s != nil {
		return f.Symbols(uint32(s.Index))
	}
	d := f.Dynamic()
	if len(f.Sections) > 0 || d == nil {
		return nil
	}
	return d.symbols()
}

func (d *Dynamic) readSymbols() *Symbols {
	at, ok := d.Locate(elf.DT_SYMTAB)
	if !ok {
		return nil
	}
	size := d.f.pick(elf.Sym32Size, elf.Sym64Size)
	at.Len = min(at.Len/size, d.symbolCount()) * size
	return &Symbols{table: d.f.table(at, size), Names: d.Strings, Dynamic: true, f: d.f}
}

func (d *Dynamic) symbolCount() int64 {
	if hash := d.Hash(); hash != nil {
		return int64(hash.Chains.Len())
	}
	var count int64
	if hash := d.GNUHash(); hash != nil {
		count = int64(hash.FirstSymbol) + int64(hash.Chains.Len())
	}
	// An empty GNU hash table says nothing about the imports, which relocations name.
	for _, relocs := range d.relocTables() {
		for r := range relocs.All() {
			count = max(count, int64(r.Symbol)+1)
		}
	}
	return count
}

// At returns symbol i, or the null symbol if there is none.
func (t *Symbols) At(i int) Symbol {
	if i < 0 || i >= t.Len() {
		return Symbol{}
	}
	data, order := t.entry(i), t.f.Order
	s := Symbol{NameOff: order.Uint32(data)}
	if t.f.Is64 {
		s.Value, s.Size, data = order.Uint64(data[8:]), order.Uint64(data[16:]), data[4:]
	} else {
		s.Value, s.Size, data = uint64(order.Uint32(data[4:])), uint64(order.Uint32(data[8:])), data[12:]
	}
	s.Info, s.Other, s.Shndx = data[0], data[1], elf.SectionIndex(order.Uint16(data[2:]))
	switch {
	case s.Shndx < elf.SHN_LORESERVE:
		s.Section = uint32(s.Shndx)
	case s.Shndx == elf.SHN_XINDEX && t.Indexes != nil:
		s.Section = uint32(t.Indexes.At(i))
	}
	return s
}

// NameBytes returns a symbol's name, which must not be changed. A section symbol without a name
// has its section's.
func (t *Symbols) NameBytes(s Symbol) []byte {
	if s.NameOff == 0 && s.Type() == elf.STT_SECTION {
		if section := t.f.SectionAt(s.Section); section != nil {
			return []byte(section.Name)
		}
	}
	return t.Names.Bytes(uint64(s.NameOff))
}

// Name is NameBytes as a string.
func (t *Symbols) Name(s Symbol) string { return string(t.NameBytes(s)) }

// Extents lists the bytes of the table, its names and its extended indexes.
func (t *Symbols) Extents() []part.Extent {
	extents := []part.Extent{t.Extent, t.Names.Extent}
	if t.Indexes != nil {
		extents = append(extents, t.Indexes.Extent)
	}
	return extents
}
