// Package program cuts a program into functions and data, and resolves the references between them,
// so that what only moved compares as equal. It knows no file format: a format
// describes its file as a Program, and gets tables of records from the Program's Layout.
package program

import (
	"encoding/binary"

	"bindiff/extract/internal/program/arch"
	"bindiff/internal/part"
)

// A Program is an executable, library or object file as it lies in memory. The sections of an object
// file, which have no addresses, are given made-up ones. Layout sorts and keeps the slices.
type Program struct {
	Arch     *arch.Machine
	Order    binary.ByteOrder
	WordSize int // of a pointer: 4 or 8

	Sections []Section
	Symbols  []Symbol
	Fixups   []Fixup
	Targets  []uint64 // further addresses that the format will ask Layout.Ref about

	// SymbolName returns the mangled name for a Symbol.Name or Fixup.Import.
	SymbolName func(id uint32) string
	// FixupName names a Fixup.Type. It may be nil.
	FixupName func(typ uint32) string

	// Sparse says that Symbols mark only some of the functions, as exports and unwind tables do in PE.
	Sparse bool
	// Absolute says that the program has a fixed address and so no fixups for its pointers: any
	// number that falls in a section may be one.
	Absolute bool
	// CountedStrings says that strings need not end in NUL, as in Go and Rust.
	CountedStrings bool
	// Go is nil unless this is a Go program.
	Go *GoModule
}

// A Kind says what a section holds.
type Kind uint8

// The kinds of section.
const (
	Opaque    Kind = iota // only a target of references: zero-filled, or shown by another view
	Code                  // functions
	Stubs                 // code that jumps through a slot, as in the PLT
	Slots                 // pointers that the linker made, as in the GOT
	Constants             // read-only data and strings
	Variables             // writable data
)

// A Section is a range of addresses. One that overlaps an earlier one is dropped by Layout.
type Section struct {
	Name       string
	Kind       Kind
	Addr, Size uint64
	Data       part.Blob // Size bytes, unless the section is Opaque
	EntrySize  uint64    // of each stub, or of each item in a pool or list of one size; else 0
}

// A Symbol marks a function or a data object. Without a size it reaches to whatever comes next.
type Symbol struct {
	Addr  uint64
	Size  uint32
	Name  uint32 // for Program.SymbolName; 0 if only the place is known, as from unwind data
	Rank  uint8  // of the names for one address, the lowest rank is used
	Thumb bool
}

// A Fixup is a relocation: a place that the linker or loader fills in.
type Fixup struct {
	Addr   uint64
	Target uint64 // the address that it stands for, or the addend to Import
	Import uint32 // for Program.SymbolName, if the target is known by name; else 0
	Type   uint32
	Pushed uint32 // what the x86 stub for this slot pushes: the place of the relocation in its table
	Size   uint8  // the bytes at Addr that Target accounts for, and that are left out of digests
	// Relative marks a distance from Addr. In x86 code and in jump tables, whose distances count from
	// elsewhere, Target is corrected for that.
	Relative bool
	// Number marks a Target that is no address, such as an offset in thread-local storage.
	Number bool
}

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
