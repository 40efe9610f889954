// Package native holds what the PE and Mach-O formats share. A format describes its file as an
// Image, which turns into the views of code by function, of data, and of debug information.
package native

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"sort"

	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/program"
	"bindiff/extract/internal/program/arch"
	"bindiff/internal/part"
)

// A Section is a range of addresses. Data is empty or shorter than Size if the rest is zero-filled.
// An Opaque section with data is one that only follows from the code, as unwind tables do.
type Section struct {
	Name       string
	Kind       program.Kind
	Addr, Size uint64
	EntrySize  uint64
	Data       part.Extent
}

// A Rank orders the names for one address: the first is used.
type Rank uint8

// The ranks.
const (
	Global Rank = iota
	Local
	Recovered // from a runtime's own table
	MadeUp
)

// An Image collects the sections, symbols and relocations of one file.
type Image struct {
	Program program.Program

	blob     part.Blob
	env      part.Env
	sections []Section
	byAddr   []Section // those with data; made by the first Load
	names    []string  // by the numbers in Program, less one
	numbers  map[string]uint32
	derived  []derived
	carved   []carving

	page    []byte // the bytes that Load last read
	pageOff int64
}

// derived is a table whose meaning another view shows, or that follows from the code.
type derived struct {
	name    string
	extents []part.Extent
}

// A carving is bytes that are not of their section's kind.
type carving struct {
	part.Extent
	name string
	kind program.Kind
}

// NewImage starts the image of a blob. The program gives the architecture.
func NewImage(blob part.Blob, env part.Env, p program.Program) *Image {
	m := &Image{Program: p, blob: blob, env: env, numbers: map[string]uint32{}}
	m.Program.SymbolName = func(number uint32) string { return m.names[number-1] }
	return m
}

// AddSection adds a section. All are added before the first Load.
func (m *Image) AddSection(s Section) { m.sections = append(m.sections, s) }

func (m *Image) number(name string) uint32 {
	if name != "" && m.numbers[name] == 0 {
		m.names = append(m.names, name)
		m.numbers[name] = uint32(len(m.names))
	}
	return m.numbers[name]
}

// AddSymbol marks the start of a function or of data. The name may be empty.
func (m *Image) AddSymbol(addr uint64, name string, rank Rank) {
	if m.Program.Arch == arch.Thumb {
		addr &^= 1
	}
	m.Program.Symbols = append(m.Program.Symbols, program.Symbol{Addr: addr, Name: m.number(name), Rank: uint8(rank)})
}

// AddFunction marks a function that has a size but no name.
func (m *Image) AddFunction(addr uint64, size uint32) {
	m.Program.Symbols = append(m.Program.Symbols, program.Symbol{Addr: addr, Size: size})
}

// AddFixup adds a relocation, which is to an import if that is named.
func (m *Image) AddFixup(fixup program.Fixup, imported string) {
	fixup.Import = m.number(imported)
	m.Program.Fixups = append(m.Program.Fixups, fixup)
}

// AddPointer adds a relocation for the address that is stored at addr.
func (m *Image) AddPointer(addr uint64, size uint8) {
	m.AddFixup(program.Fixup{Addr: addr, Target: m.Load(addr, size), Size: size}, "")
}

// Load returns the integer of up to 8 bytes at an address, or 0 if the file does not have it.
func (m *Image) Load(addr uint64, size uint8) uint64 {
	const pageSize = 4096
	at := m.locate(addr)
	if at.Len < int64(size) {
		return 0
	}
	if at.Off < m.pageOff || at.Off+int64(size) > m.pageOff+int64(len(m.page)) {
		page, err := part.Read(m.blob, at.Off, min(at.Len, pageSize))
		if err != nil {
			return 0 // comparing the bytes reports a failing file
		}
		m.page, m.pageOff = page, at.Off
	}
	return header.Uint(m.page[at.Off-m.pageOff:][:size], m.Program.Order)
}

// LoadSigned is Load with the sign extended.
func (m *Image) LoadSigned(addr uint64, size uint8) uint64 {
	unused := 64 - 8*size
	return uint64(int64(m.Load(addr, size)<<unused) >> unused)
}

// locate returns the file's bytes from an address to the end of its section.
func (m *Image) locate(addr uint64) part.Extent {
	if m.byAddr == nil {
		m.byAddr = slices.DeleteFunc(slices.Clone(m.sections), func(s Section) bool { return s.Data.Len == 0 })
		slices.SortStableFunc(m.byAddr, func(a, b Section) int { return cmp.Compare(a.Addr, b.Addr) })
	}
	i := sort.Search(len(m.byAddr), func(i int) bool { return m.byAddr[i].Addr > addr }) - 1
	if i < 0 {
		return part.Extent{}
	}
	data := m.byAddr[i].Data
	skip := int64(min(addr-m.byAddr[i].Addr, uint64(data.Len)))
	return part.Extent{Off: data.Off + skip, Len: data.Len - skip}
}

// Carve gives some of a section's bytes a kind of their own.
func (m *Image) Carve(name string, kind program.Kind, at part.Extent) {
	if at.Len > 0 {
		m.carved = append(m.carved, carving{at, name, kind})
	}
}

// Derived adds bytes to a table that is not compared as data: another view shows what it means, or
// it follows from the code. Its hash is a consequence, so that a change in it alone still shows.
func (m *Image) Derived(name string, extents ...part.Extent) {
	if last := len(m.derived) - 1; last < 0 || m.derived[last].name != name {
		m.derived = append(m.derived, derived{name: name})
	}
	table := &m.derived[len(m.derived)-1]
	table.extents = append(table.extents, extents...)
}

// Member returns the part for a nested file, whose bytes are then not compared as data.
func (m *Image) Member(key string, at part.Extent, role part.Role) part.Part {
	m.Carve(key, program.Opaque, at)
	shown := []part.Extent{at}
	return part.Part{Key: key, Role: role, Reads: shown, Shows: shown, Member: part.Stored(part.Join(m.blob, shown))}
}

// maxName is far longer than a real symbol, and bounds the work for names that overlap.
const maxName = math.MaxUint16

// NameAt returns the NUL-terminated string at off in a string table, or "".
func NameAt(table []byte, off uint64) string {
	if off >= uint64(len(table)) {
		return ""
	}
	name, _, _ := bytes.Cut(table[off:min(uint64(len(table)), off+maxName)], []byte{0})
	return string(name)
}
