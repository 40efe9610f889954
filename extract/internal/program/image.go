package program

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/program/arch"
	"bindiff/internal/part"
)

// SetSections gives the program its sections, in any order. It leaves out one that is empty or that
// overlaps an earlier one, and makes a zero-filled end a section of its own.
func (p *Program) SetSections(sections []Section) {
	unread, end := p.Blob.Size(), uint64(0)
	for _, s := range slices.SortedStableFunc(slices.Values(sections), func(a, b Section) int { return cmp.Compare(a.Addr, b.Addr) }) {
		// Sections that share their bytes would multiply the work.
		if s.Addr < end || s.end() <= s.Addr || s.Stored.Len > unread {
			continue
		}
		end, unread = s.end(), unread-s.Stored.Len
		if stored := uint64(s.Stored.Len); stored < s.Size && s.Kind != Opaque {
			p.Sections = s.appendPiece(p.Sections, s.Name, s.Kind, s.Stored.Off, s.Stored.End())
			s = Section{Name: s.Name, Addr: s.Addr + stored, Size: s.Size - stored}
		}
		p.Sections = append(p.Sections, s)
	}
}

// appendPiece appends those of the section's bytes that lie between two offsets of the file, if any.
func (s *Section) appendPiece(sections []Section, name string, kind Kind, from, to int64) []Section {
	from, to = max(from, s.Stored.Off), min(to, s.Stored.End())
	if from >= to {
		return sections
	}
	return append(sections, Section{
		Name: name, Kind: kind, Addr: s.Addr + uint64(from-s.Stored.Off), Size: uint64(to - from),
		Stored: part.Extent{Off: from, Len: to - from}, EntrySize: s.EntrySize, Walked: s.Walked,
	})
}

// A carving is bytes that are not of their section's kind.
type carving struct {
	part.Extent
	name string
	kind Kind
}

// Carve gives some of the file's bytes a kind of their own. Opaque keeps them out of the code and data.
func (p *Program) Carve(name string, kind Kind, at part.Extent) {
	if at.Len > 0 {
		p.carved = append(p.carved, carving{at, name, kind})
	}
}

// carvedSections returns the sections, cut around the carvings. Of two that overlap, the first counts.
func (p *Program) carvedSections() (sections []Section) {
	var carved []carving
	var end int64
	for _, c := range slices.SortedStableFunc(slices.Values(p.carved), func(a, b carving) int { return cmp.Compare(a.Off, b.Off) }) {
		if start := max(c.Off, end); c.End() > start {
			c.Extent, end = part.Extent{Off: start, Len: c.End() - start}, c.End()
			carved = append(carved, c)
		}
	}
	for _, s := range p.Sections {
		if uint64(s.Stored.Len) != s.Size {
			sections = append(sections, s)
			continue
		}
		at := s.Stored.Off
		for _, c := range carved[sort.Search(len(carved), func(i int) bool { return carved[i].End() > at }):] {
			if c.Off >= s.Stored.End() {
				break
			}
			sections = s.appendPiece(sections, s.Name, s.Kind, at, c.Off)
			sections = s.appendPiece(sections, c.name, c.kind, c.Off, c.End())
			at = c.End()
		}
		sections = s.appendPiece(sections, s.Name, s.Kind, at, s.Stored.End())
	}
	return sections
}

// Clone returns a copy that can be filled further, and laid out, while p is in use.
func (p *Program) Clone() *Program {
	c := *p
	c.Symbols, c.Fixups, c.Targets, c.carved = slices.Clone(p.Symbols), slices.Clone(p.Fixups), slices.Clip(p.Targets), slices.Clip(p.carved)
	c.added, c.numbers, c.ahead = slices.Clip(p.added), maps.Clone(p.numbers), part.ReadAhead{}
	return &c
}

// AddSymbol marks the start of a function or of data. The name may be empty.
func (p *Program) AddSymbol(addr uint64, name string, rank Rank) {
	if p.Arch == arch.Thumb {
		addr &^= 1
	}
	p.Symbols = append(p.Symbols, Symbol{Addr: addr, Name: p.Number(name), Rank: rank})
}

// AddFixup adds a relocation, which is to an import if that is named.
func (p *Program) AddFixup(fixup Fixup, imported string) {
	fixup.Import = p.Number(imported)
	p.Fixups = append(p.Fixups, fixup)
}

// Locate returns the file's bytes from an address to the end of its section.
func (p *Program) Locate(addr uint64) part.Extent {
	s := p.Section(addr)
	if s == nil {
		return part.Extent{}
	}
	skip := int64(min(addr-s.Addr, uint64(s.Stored.Len)))
	return part.Extent{Off: s.Stored.Off + skip, Len: s.Stored.Len - skip}
}

// Load returns the integer of up to 8 bytes that is stored at an address, or 0 if the file lacks it.
func (p *Program) Load(addr uint64, size uint8) uint64 {
	at := p.Locate(addr)
	if at.Len < int64(size) || size == 0 {
		return 0
	}
	p.ahead.Blob = p.Blob
	data, _ := p.ahead.Read(at.Off, int64(size)) // comparing the bytes reports a failing file
	return header.Uint(data, p.Order)
}

// LoadSigned is Load with the sign extended.
func (p *Program) LoadSigned(addr uint64, size uint8) uint64 {
	unused := 64 - 8*size
	return uint64(int64(p.Load(addr, size)<<unused) >> unused)
}

// Pointer returns the word at an address as the loader leaves it. The fixups must be sorted.
func (p *Program) Pointer(addr uint64) uint64 {
	if fixup := p.FixupAt(addr); fixup != nil {
		return fixup.Target
	}
	return p.Load(addr, uint8(p.WordSize))
}

// FixupAt returns the fixup that fills in the field at an address, or nil. The fixups must be sorted.
func (p *Program) FixupAt(addr uint64) *Fixup {
	fixups := p.FixupsIn(addr, addr+1)
	for i, f := range fixups {
		if f.Size > 0 || f.Import == 0 && !f.Number {
			return &fixups[i]
		}
	}
	return nil
}

// SortFixups orders the fixups by address.
func (p *Program) SortFixups() {
	slices.SortStableFunc(p.Fixups, func(a, b Fixup) int { return cmp.Compare(a.Addr, b.Addr) })
}

// Sort orders the fixups and the symbols by address, and keeps one symbol for each.
func (p *Program) Sort() {
	p.SortFixups()
	slices.SortFunc(p.Symbols, p.compareSymbols)
	kept := p.Symbols[:0]
	for _, symbol := range p.Symbols {
		if last := len(kept) - 1; last >= 0 && kept[last].Addr == symbol.Addr {
			kept[last].Size = max(kept[last].Size, symbol.Size)
		} else {
			kept = append(kept, symbol)
		}
	}
	p.Symbols = kept
}

// compareSymbols orders symbols by address, with the best name first: the lowest rank, then the
// shortest, so that "open" stands for "__libc_open" too.
func (p *Program) compareSymbols(a, b Symbol) int {
	switch {
	case a.Addr != b.Addr:
		return cmp.Compare(a.Addr, b.Addr)
	case a.Name == 0 || b.Name == 0:
		return cmp.Compare(b.Name, a.Name)
	case a.Rank != b.Rank:
		return cmp.Compare(a.Rank, b.Rank)
	}
	x, y := p.SymbolName(a.Name), p.SymbolName(b.Name)
	return cmp.Or(len(x)-len(y), cmp.Compare(x, y))
}

// Section returns the section that holds an address, or nil.
func (p *Program) Section(addr uint64) *Section {
	i := sort.Search(len(p.Sections), func(i int) bool { return p.Sections[i].end() > addr })
	if i < len(p.Sections) && p.Sections[i].Addr <= addr {
		return &p.Sections[i]
	}
	return nil
}

// FixupsIn returns the fixups at the addresses from start up to end.
func (p *Program) FixupsIn(start, end uint64) []Fixup {
	return between(p.Fixups, start, end, func(f *Fixup) uint64 { return f.Addr })
}

// IsCode reports whether an address lies in code.
func (p *Program) IsCode(addr uint64) bool {
	section := p.Section(addr)
	return section != nil && section.isCode()
}
