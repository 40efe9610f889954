package program

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"

	"bindiff/extract/internal/program/arch"
)

// cutCode adds the functions of a section: those that symbols mark, and what lies between them
// unless it is padding.
func (s *scan) cutCode(section *Section) {
	l := s.layout
	if section.Kind == Stubs {
		s.cutStubs(section)
		return
	}
	model := piece{table: functions}
	at, symbols := section.Addr, l.symbolsIn(section)
	for i, symbol := range symbols {
		if symbol.Addr < at {
			continue
		}
		s.cutUnmarked(model, at, symbol.Addr)
		model.form = pick(symbol.Thumb, thumbCode, usual)
		end := section.end()
		if symbol.Size > 0 {
			end = symbol.Addr + min(uint64(symbol.Size), end-symbol.Addr)
		} else if i+1 < len(symbols) {
			end = symbols[i+1].Addr
		}
		pc := model
		pc.addr, pc.size, pc.name = symbol.Addr, uint32(min(end-symbol.Addr, maxCode)), symbol.Name
		at = pc.addr + uint64(pc.size)
		s.addCode(pc, symbol.Size == 0)
	}
	s.cutUnmarked(model, at, section.end())
}

// addCode adds a function, if trim is set without the padding at its end.
func (s *scan) addCode(pc piece, trim bool) {
	if trim {
		_, end := s.layout.withoutPadding(&pc, s.read(pc.addr, uint64(pc.size)))
		pc.size = uint32(end)
	}
	if pc.size > 0 || pc.name != 0 {
		s.layout.pieces = append(s.layout.pieces, pc)
	}
}

// cutUnmarked adds code that no symbol covers, cut where its own calls lead.
func (s *scan) cutUnmarked(pc piece, at, end uint64) {
	for at < end {
		size := min(end-at, maxCode)
		if s.layout.Arch == arch.ARM && at%4 == 0 && size >= 16 {
			pc.form = pick(arch.LooksLikeARM(s.read(at, min(size, 64)), s.layout.Order), usual, thumbCode)
		}
		from, to := s.layout.withoutPadding(&pc, s.read(at, size))
		pc.addr, pc.size = at+uint64(from), uint32(max(0, to-from))
		if at += size; pc.size == 0 {
			continue
		}
		s.load(&pc, false)
		starts := []uint64{pc.addr, pc.addr + uint64(pc.size)}
		for _, site := range s.sites {
			if site.Kind == arch.Call && !site.named() && site.Target-pc.addr < uint64(pc.size) && site.Target != pc.addr+uint64(site.End) {
				starts = append(starts, site.Target)
			}
		}
		slices.Sort(starts)
		starts = slices.Compact(starts)
		for i, start := range starts[:len(starts)-1] {
			pc.addr, pc.size = start, uint32(starts[i+1]-start)
			s.addCode(pc, true)
		}
	}
}

func (l *Layout) archOf(pc *piece) *arch.Machine {
	return pick(pc.form == thumbCode, arch.Thumb, l.Arch)
}

// withoutPadding returns where the first instruction that is not padding starts, and where the last
// one ends. Both are 0 if there is none.
func (l *Layout) withoutPadding(pc *piece, code []byte) (start, end int) {
	m := l.archOf(pc)
	for at := 0; at < len(code); {
		size := m.Size(code[at:], l.Order)
		if m.ByteCoded && code[at] == 0 && (end == 0 || allZero(code[at:min(at+16, len(code))])) {
			size = 1
		}
		if !m.IsPadding(code[at:at+size], l.Order) {
			start, end = pick(end == 0, at, start), at+size
		}
		at += size
	}
	return start, end
}

func allZero(data []byte) bool { return len(bytes.TrimLeft(data, "\x00")) == 0 }

// cutAllData adds the pieces of everything but code. Addresses outside all sections become places.
func (l *Layout) cutAllData(s *scan, uses []use) {
	for _, u := range uses {
		if l.Section(u.addr) == nil {
			l.pieces = append(l.pieces, piece{addr: u.addr, table: places})
		}
	}
	for i := range l.Sections {
		if section := &l.Sections[i]; !section.isCode() {
			c := cutter{s, section, l.symbolsIn(section), between(uses, section.Addr, section.end(), func(u *use) uint64 { return u.addr })}
			for at := section.Addr; at < section.end(); {
				at = c.cut(at)
			}
		}
	}
}

// A cutter cuts a section of data at its symbols, and elsewhere at each address that is referred to.
type cutter struct {
	*scan
	section *Section
	symbols []Symbol // those not yet passed
	uses    []use
}

// cut adds the piece that starts at an address, and returns where the next one may start.
func (c *cutter) cut(at uint64) uint64 {
	var symbol Symbol
	var used use
	for ; len(c.symbols) > 0 && c.symbols[0].Addr <= at; c.symbols = c.symbols[1:] {
		symbol = pick(c.symbols[0].Addr == at, c.symbols[0], Symbol{})
	}
	isUsed := false
	for ; len(c.uses) > 0 && c.uses[0].addr <= at; c.uses = c.uses[1:] {
		used, isUsed = c.uses[0], c.uses[0].addr == at
	}
	limit := c.section.end() // of a string, which may run through addresses that are referred to
	if len(c.symbols) > 0 {
		limit = c.symbols[0].Addr
	}
	end := limit
	if symbol.Size > 0 {
		end = at + min(uint64(symbol.Size), c.section.end()-at)
	} else if len(c.uses) > 0 {
		end = min(end, c.uses[0].addr)
	}
	l := c.layout
	pc := piece{addr: at, name: symbol.Name, sized: symbol.Size > 0}
	switch c.section.Kind {
	case Opaque:
		pc.table, pc.size = places, uint32(min(end-at, 1<<31))
		l.pieces = append(l.pieces, pc)
		return end
	case Slots:
		pc.table, pc.name, pc.size = slots, 0, uint32(min(c.section.end()-at, uint64(l.WordSize)))
	case Variables:
		pc.table, pc.size = pick[uint8](c.section.Walked, lists, variables), uint32(min(end-at, maxData, cmp.Or(c.section.EntrySize, maxData)))
	default:
		pc.table, pc.size = constants, uint32(min(end-at, maxData))
		if symbol.Name == 0 {
			c.classify(&pc, pick(isUsed, used, use{}), isUsed, limit)
		} else if l.isDescriptor(&pc) {
			pc.table = descriptors
		}
	}
	if isUsed || pc.name != 0 || pc.table == slots || !allZero(c.read(at, uint64(pc.size))) || len(l.FixupsIn(at, at+uint64(pc.size))) > 0 {
		l.pieces = append(l.pieces, pc)
	}
	if pc.table == texts {
		return min(end, at+uint64(pc.size))
	}
	return at + uint64(pc.size)
}

// classify tells what an unnamed constant is: a jump table, a string, padding or other data. It
// adjusts the size to match.
func (c *cutter) classify(pc *piece, used use, isUsed bool, limit uint64) {
	l := c.layout
	if size := c.section.EntrySize; size > 0 {
		pc.size = uint32(min(uint64(pc.size), size))
		return
	}
	if used.kind == arch.Vector {
		return
	}
	if used.from != 0 && c.isJumpTable(pc, used) {
		pc.table, l.owners[pc.addr] = jumpTables, used.from
		return
	}
	data := c.read(pc.addr, uint64(pc.size))
	if zeros := len(data) - len(bytes.TrimLeft(data, "\x00")); zeros > 0 && !isUsed && isString(data[zeros:], 1) {
		if len(l.FixupsIn(pc.addr, pc.addr+uint64(zeros))) == 0 {
			pc.size = uint32(zeros)
			return
		}
	}
	if n := textLength(data); n == len(data) && l.CountedStrings {
		pc.table, pc.form = texts, unended
	} else if n == len(data) {
		data = c.read(pc.addr, min(limit-pc.addr, uint64(n)+4096, maxData))
	}
	n := textLength(data)
	terminated := n < len(data) && data[n] == 0
	// A short run is a string only if what follows is too, or else it starts a table of numbers.
	if terminated && (n >= 4 || n > 0 && isFiller(data[n:min(len(data), max(n, int(pc.size)))])) {
		pc.table, pc.form, pc.size = texts, usual, uint32(n+1)
	}
	if pc.table == texts && c.holdsPointer(pc) {
		pc.table, pc.form = constants, usual
		pc.size = uint32(min(len(data), int(pc.size)+l.WordSize) &^ (l.WordSize - 1))
		pc.size = max(pc.size, 1)
	}
}

// holdsPointer reports whether what looks like a string is a pointer.
func (c *cutter) holdsPointer(pc *piece) bool {
	l, size := c.layout, uint64(c.layout.WordSize)
	if len(l.FixupsIn(pc.addr, pc.addr+uint64(pc.size))) > 0 {
		return true
	}
	return l.Absolute && pc.addr%size == 0 && c.section.end()-pc.addr >= size && l.mayBeAddress(l.word(c.read(pc.addr, size)))
}

// isFiller reports whether data is zeros, or zeros and then a string.
func isFiller(data []byte) bool {
	data = bytes.TrimLeft(data, "\x00")
	return len(data) == 0 || isString(data, 2)
}

// isString reports whether data starts with text of at least some length that nothing but NUL ends.
func isString(data []byte, least int) bool {
	n := textLength(data)
	return n >= least && (n == len(data) || data[n] == 0)
}

// textLength is the length of the printable UTF-8 that data starts with.
func textLength(data []byte) int {
	n := 0
	for n < len(data) {
		b := data[n]
		if b >= ' ' && b < 0x7f || b >= '\t' && b <= '\r' || b == 0x1b {
			n++
		} else if _, size := utf8.DecodeRune(data[n:]); size > 1 {
			n += size
		} else {
			break
		}
	}
	return n
}

// functionAt returns the start of the last function at or before an address, while data is being cut.
func (l *Layout) functionAt(addr uint64) uint64 {
	code := l.pieces[:l.codePieces]
	if before := between(code, 0, addr+1, func(pc *piece) uint64 { return pc.addr }); len(before) > 0 {
		return before[len(before)-1].addr
	}
	return 0
}

func (l *Layout) startsFunction(addr uint64) bool { return l.functionAt(addr) == addr }
