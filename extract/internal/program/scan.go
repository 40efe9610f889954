package program

import "bindiff/extract/internal/program/arch"

// A site is a reference in a function or in data.
type site struct {
	arch.Ref
	counted bool   // a pointer to a string, with that string's length after it
	fixup   *Fixup // that it comes from, or nil
}

// named reports whether the site's target is a name or a number, and so no address.
func (s *site) named() bool { return s.fixup != nil && (s.fixup.Import != 0 || s.fixup.Number) }

// A scan finds the references in one piece and blanks them in its copy of the bytes.
type scan struct {
	layout *Layout
	data   []byte
	addr   uint64
	sites  []site

	window     []byte // the last bytes read, which start at windowAddr
	windowAddr uint64
	buffer     []byte
	code       arch.Scan
}

// instructions finds the references in the loaded code. all is as in arch.Scan.
func (s *scan) instructions(m *arch.Machine, all bool) {
	s.code.Code, s.code.Addr, s.code.All = s.data, s.addr, all
	s.code.Run(m)
	for _, ref := range s.code.Refs {
		s.sites = append(s.sites, site{Ref: ref})
	}
}

// addPointer records a reference in data.
func (s *scan) addPointer(kind arch.Kind, start, end int, target uint64) {
	if s.layout.WordSize == 4 {
		target = uint64(uint32(target))
	}
	s.sites = append(s.sites, site{Ref: arch.Ref{Target: target, Start: uint32(start), Field: uint32(start), End: uint32(end), Kind: kind}})
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
