package program

import "bindiff/extract/internal/program/arch"

// functionAlignment is what a pointer into code has to be a multiple of to be taken for a function's
// start, and not for an entry of a jump table.
const functionAlignment = 16

// markReached adds a symbol at each place in the code that other code or a pointer leads to, so that
// a symbol without a size does not swallow the unmarked functions after it.
func (l *Layout) markReached(s *scan) {
	for i := range l.Sections {
		if section := &l.Sections[i]; section.Kind == Code {
			s.cutCode(section)
		}
	}
	reached := map[uint64]bool{}
	for i := range l.pieces {
		s.load(&l.pieces[i], false)
		for _, site := range s.sites {
			isStart := site.Kind == arch.Call || site.Kind == arch.Jump || site.Target%functionAlignment == 0
			if isStart && !site.named() && site.Target != s.addr+uint64(site.End) {
				reached[site.Target] = true
			}
		}
	}
	for _, f := range l.Fixups {
		if f.Import == 0 && !f.Number && f.Target%functionAlignment == 0 {
			reached[f.Target] = true
		}
	}
	for addr := range reached {
		if l.IsCode(addr) {
			l.Symbols = append(l.Symbols, Symbol{Addr: addr})
		}
	}
	l.pieces = nil
	l.Sort()
}
