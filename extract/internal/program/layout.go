package program

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"bindiff/extract/internal/program/arch"
	"bindiff/internal/part"
)

// The tables of a layout, in the order of Tables.
const (
	functions = iota
	stubs
	jumpTables
	texts
	constants
	variables
	lists // whose entries are used in order, such as constructors
	slots
	descriptors // of AMDGPU kernels
	places      // what is only a target
	tableCount
)

const (
	// maxCode and maxData are the sizes at which a piece is cut, so that it fits in memory.
	maxCode = 4 << 20
	maxData = 64 << 10
	// taskBytes is about how much code one task scans.
	taskBytes = 128 << 10
	// lowestAddress keeps small numbers from being taken for addresses.
	lowestAddress = 0x10000
)

// A piece is a function, an object, a string or some other stretch of a section.
type piece struct {
	addr  uint64
	size  uint32
	name  uint32
	index int32 // in its table
	table uint8
	form  form
	sized bool // data whose size a symbol gives
}

// A form is how a piece is encoded, where its table allows more than one way.
type form uint8

const (
	usual          form = iota
	thumbCode           // an ARM function in the 16-bit instruction set
	distances           // a jump table of distances from its start
	longDistances       // the same, of 64 bits
	shortAddresses      // a jump table of 32-bit addresses in a 64-bit program
	fromGOT             // a jump table of distances from the global offset table
	unended             // a string that does not end in NUL
)

// A Layout is a program cut into pieces. It is safe for concurrent use.
type Layout struct {
	Program
	pieces []piece             // by address
	tables [tableCount][]int32 // indexes of pieces
	owners map[uint64]uint64   // the function that each jump table belongs to
	scans  sync.Pool

	codePieces int // how many pieces are code; they come first until the data is cut
}

// A use is an address outside the code that something refers to.
type use struct {
	addr, from uint64 // from is the function that refers to it, or 0
	kind       arch.Kind
}

// Layout scans the program's code and cuts it and the data into pieces. It sorts and keeps the
// program's slices. each runs tasks in parallel.
func (p Program) Layout(each func(n int, task func(i int))) *Layout {
	l := &Layout{Program: p, owners: map[uint64]uint64{}}
	l.scans.New = func() any {
		return &scan{layout: l, code: arch.Scan{
			Order: l.Order, WordSize: l.WordSize, GOT: l.GOT, Flags: l.Flags, MayBeAddress: pick(l.Absolute, l.mayBeAddress, nil),
		}}
	}
	l.Sections = l.carvedSections()
	l.Sort()
	s := l.borrow()
	defer l.scans.Put(s)
	if l.Sparse {
		l.markReached(s)
	}
	l.pieces = make([]piece, 0, len(l.Symbols)+len(l.Symbols)/32+len(l.Sections))
	for i := range l.Sections {
		if section := &l.Sections[i]; section.isCode() {
			s.cutCode(section)
		}
	}
	l.codePieces = len(l.pieces)
	uses := l.addRelativeTables(s, l.findUses(each))
	l.cutAllData(s, uses)
	l.Symbols, l.Targets = nil, nil
	slices.SortStableFunc(l.pieces, func(a, b piece) int { return cmp.Compare(a.addr, b.addr) })
	var counts [tableCount]int
	for i := range l.pieces {
		counts[l.pieces[i].table]++
	}
	for t, n := range counts {
		l.tables[t] = make([]int32, 0, n)
	}
	for i := range l.pieces {
		pc := &l.pieces[i]
		pc.index = int32(len(l.tables[pc.table]))
		l.tables[pc.table] = append(l.tables[pc.table], int32(i))
	}
	return l
}

func (l *Layout) borrow() *scan {
	s, _ := l.scans.Get().(*scan)
	return s
}

func (l *Layout) mayBeAddress(v uint64) bool {
	n := len(l.Sections)
	return v >= lowestAddress && n > 0 && v >= l.Sections[0].Addr && v < l.Sections[n-1].end()+uint64(l.WordSize) &&
		(l.Section(v) != nil || l.Section(v-1) != nil || l.endedAt(v) != nil)
}

// endedAt returns the section whose end, exact or aligned, an address may stand for, as
// __TMC_END__ and _edata do. What lies there, if anything, is not stored in the file.
func (l *Layout) endedAt(addr uint64) *Section {
	i := sort.Search(len(l.Sections), func(i int) bool { return l.Sections[i].end() > addr })
	if i == 0 || i < len(l.Sections) && l.Sections[i].Addr <= addr && l.Sections[i].Kind != Opaque {
		return nil
	}
	before, word := &l.Sections[i-1], uint64(l.WordSize)
	if end := before.end(); addr == end || addr == (end+word-1)&^(word-1) {
		return before
	}
	return nil
}

func (l *Layout) symbolsIn(s *Section) []Symbol {
	return between(l.Symbols, s.Addr, s.end(), func(s *Symbol) uint64 { return s.Addr })
}

// between returns those of the sorted items whose addresses are from start up to end.
func between[T any](items []T, start, end uint64, addr func(*T) uint64) []T {
	items = items[sort.Search(len(items), func(i int) bool { return addr(&items[i]) >= start }):]
	if len(items) == 0 || addr(&items[0]) >= end {
		return nil
	}
	return items[:sort.Search(len(items), func(i int) bool { return addr(&items[i]) >= end })]
}

// Ref returns the reference to an address: the last piece that starts at or before it.
func (l *Layout) Ref(addr uint64) part.Ref {
	low, high := 0, len(l.pieces)
	for low < high {
		if middle := (low + high) / 2; l.pieces[middle].addr <= addr {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low == 0 {
		return part.Ref{Table: -1, Offset: int64(addr)}
	}
	pc := &l.pieces[low-1]
	return part.Ref{Table: int32(pc.table), Index: pc.index, Offset: int64(addr - pc.addr)}
}

// read returns the n bytes at addr, which lie in one section that has data. They are valid until the
// next read. Bytes that cannot be read are zero: comparing the files reports a failing one.
func (s *scan) read(addr, n uint64) []byte {
	const ahead = 32 << 10
	if off := addr - s.windowAddr; off <= uint64(len(s.window)) && n <= uint64(len(s.window))-off {
		return s.window[off : off+n]
	}
	section := s.layout.Section(addr)
	if section == nil {
		return make([]byte, n)
	}
	size := int(max(n, min(ahead, section.end()-addr)))
	s.buffer = slices.Grow(s.buffer[:0], size)[:size]
	var err error
	s.windowAddr = addr
	if s.window, err = part.View(s.layout.Blob, section.Stored.Off+int64(addr-section.Addr), int64(size), s.buffer); err != nil {
		s.window = make([]byte, size)
	}
	return s.window[:n]
}

// findUses returns the addresses outside the code that the code, the fixups and the data refer to,
// in order and each once. The pieces so far are the code.
func (l *Layout) findUses(each func(int, func(int))) []use {
	var tasks [][]piece
	for start, i, size := 0, 0, 0; i < len(l.pieces); i++ {
		if size += int(l.pieces[i].size); size >= taskBytes || i == len(l.pieces)-1 {
			tasks, start, size = append(tasks, l.pieces[start:i+1]), i+1, 0
		}
	}
	found := make([][]use, len(tasks)+1)
	each(len(found), func(t int) {
		s := l.borrow()
		defer l.scans.Put(s)
		if t == len(tasks) {
			found[t] = s.usesByData()
			return
		}
		for i := range tasks[t] {
			s.load(&tasks[t][i], false)
			for _, site := range s.sites {
				if !site.named() && !l.IsCode(site.Target) {
					found[t] = append(found[t], use{site.Target, s.addr, site.Kind})
				}
			}
		}
		found[t] = sortUses(found[t])
	})
	return sortUses(slices.Concat(found...))
}

// weight is how much a use says about what lies at its address.
func (u use) weight() int {
	return pick(u.kind == arch.JumpTable, 2, pick(u.kind == arch.Vector, 1, 0))
}

// sortUses sorts by address, and keeps for each the use that says most.
func sortUses(uses []use) []use {
	slices.SortFunc(uses, func(a, b use) int {
		if a.addr != b.addr {
			return cmp.Compare(a.addr, b.addr)
		}
		return cmp.Or(b.weight()-a.weight(), cmp.Compare(a.from-1, b.from-1))
	})
	return slices.CompactFunc(uses, func(a, b use) bool { return a.addr == b.addr })
}

func (s *scan) usesByData() []use {
	l := s.layout
	var uses []use
	add := func(addr uint64) {
		if !l.IsCode(addr) {
			uses = append(uses, use{addr: addr})
		}
	}
	for _, addr := range l.Targets {
		add(addr)
	}
	for i := range l.Fixups {
		if f := &l.Fixups[i]; f.Import == 0 && !f.Number && !l.IsCode(f.Addr) {
			add(f.Target)
		}
	}
	for i := range l.Sections {
		section := &l.Sections[i]
		if !l.Absolute || section.Kind == Opaque || section.isCode() {
			continue
		}
		for off := uint64(0); off < section.Size; off += maxData {
			l.pointers(section.Addr+off, s.read(section.Addr+off, min(maxData, section.Size-off)), func(_ int, v uint64) { add(v) })
		}
	}
	return sortUses(uses)
}

// pointers visits the aligned words of data, which lies at addr, that may be addresses.
func (l *Layout) pointers(addr uint64, data []byte, visit func(at int, value uint64)) {
	for at := int(-addr % uint64(l.WordSize)); at+l.WordSize <= len(data); at += l.WordSize {
		if value := l.word(data[at:]); l.mayBeAddress(value) {
			visit(at, value)
		}
	}
}

func (p *Program) word(data []byte) uint64 {
	if p.WordSize == 4 {
		return uint64(p.Order.Uint32(data))
	}
	return p.Order.Uint64(data)
}
