package program

import (
	"cmp"
	"slices"
)

// cutStubs adds the entries of a PLT. Linkers differ in the sizes of its header and entries, and
// seldom state them, so an entry is found by its reference to a slot that the loader fills.
func (s *scan) cutStubs(section *Section) {
	l := s.layout
	starts, size := s.findStubs(section)
	size = cmp.Or(size, min(max(section.EntrySize, 4), maxData))
	at := section.Addr
	for _, next := range append(starts, section.end()) {
		for at < next {
			n := min(size, next-at)
			if at == section.Addr && len(starts) > 0 && starts[0] > at {
				n = min(next-at, maxData) // the header
			}
			l.pieces = append(l.pieces, piece{addr: at, size: uint32(n), table: stubs})
			at += n
		}
	}
}

// findStubs returns where the entries start that refer to a slot, and the size of the longest but the
// last, or 0.
func (s *scan) findStubs(section *Section) (starts []uint64, size uint64) {
	l := s.layout
	s.load(&piece{addr: section.Addr, size: uint32(min(section.Size, maxCode)), table: stubs}, false)
	code := s.read(s.addr, uint64(len(s.data))) // as it was before blanking
	var last uint64
	for _, site := range s.sites {
		if site.Target == last || l.slotFixup(site.Target) == nil {
			continue
		}
		last = site.Target
		starts = append(starts, s.addr+uint64(l.Arch.StubStart(code, int(site.Start))))
	}
	slices.Sort(starts)
	for i := 1; i < len(starts); i++ {
		size = max(size, starts[i]-starts[i-1])
	}
	return starts, min(size, maxData)
}

// slotFixup returns the relocation by which the loader fills a slot with a function's address, or nil.
func (l *Layout) slotFixup(addr uint64) *Fixup {
	if fixup := l.FixupAt(addr); fixup != nil && !fixup.Number {
		return fixup
	}
	return nil
}

// blankStubIndex blanks the number by which the loaded PLT entry names the relocation of its slot.
func (s *scan) blankStubIndex() {
	var place *uint32
	if len(s.sites) > 0 {
		if fixup := s.layout.slotFixup(s.sites[0].Target); fixup != nil {
			place = &fixup.Pushed
		}
	}
	s.layout.Arch.BlankStubIndex(s.data, s.layout.Order, place)
}
