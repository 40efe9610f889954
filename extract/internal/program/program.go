// Package program is the one model of an executable, a library or an object file. ELF, PE and Mach-O
// each fill a Program with sections, symbols and relocations, and nothing here or below knows which
// of them did. The Program's Layout cuts it into functions and data and resolves the references
// between them, so that what only moved compares as equal.
package program

import (
	"encoding/binary"

	"bindiff/extract/internal/program/arch"
	"bindiff/internal/part"
)

// A Program is a file as it lies in memory. The sections of an object file, which have no addresses,
// are given made-up ones. It is filled and read by one goroutine.
type Program struct {
	Blob     part.Blob
	Arch     *arch.Machine
	Order    binary.ByteOrder
	WordSize int // of a pointer: 4 or 8
	// GOT and Flags are as in arch.Scan.
	GOT   uint64
	Flags uint32

	Sections     []Section // by address, as SetSections leaves them
	Symbols      []Symbol
	ThreadLocals []Symbol // whose addresses are offsets in a thread's block
	Fixups       []Fixup
	Targets      []uint64 // further addresses that the format will ask Layout.Ref about

	// FixupName names a Fixup.Type. It may be nil.
	FixupName func(typ uint32) string

	// SourceAt gives the source file and line of an address, or "" and 0. It may be nil.
	SourceAt func(addr uint64) (file string, line int)

	// Sparse says that Symbols mark only some of the functions, as exports and unwind tables do in PE.
	Sparse bool
	// Absolute says that the program has a fixed address and so no fixups for its pointers: any
	// number that falls in a section may be one.
	Absolute bool
	// CountedStrings says that strings need not end in NUL, as in Go and Rust.
	CountedStrings bool
	// CodeAbsent says that the file only describes its code, as a debug file does.
	CodeAbsent bool

	names
	carved []carving
	ahead  part.ReadAhead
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

// A Section is a range of addresses.
type Section struct {
	Name       string
	Kind       Kind
	Addr, Size uint64
	Stored     part.Extent // in the file; if it is shorter than Size, zeros follow
	EntrySize  uint64      // of each stub, or of each item in a pool or list of one size; else 0
	// Walked marks variables that the program goes through from first to last, so that their order matters.
	Walked bool
}

func (s *Section) isCode() bool { return s.Kind == Code || s.Kind == Stubs }
func (s *Section) end() uint64  { return s.Addr + s.Size }

// A Symbol marks a function or a data object. Without a size it reaches to whatever comes next.
type Symbol struct {
	Addr  uint64
	Size  uint32
	Name  uint32 // for Program.SymbolName; 0 if only the place is known, as from unwind data
	Rank  Rank
	Thumb bool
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

// A Fixup is a relocation: a place that the linker or loader fills in.
type Fixup struct {
	Addr   uint64
	Target uint64 // the address that it stands for, or the addend to Import
	Import uint32 // for Program.SymbolName, if the target is known by name; else 0
	Type   uint32
	Pushed uint32 // what the stub for this slot passes to the loader: the place of the relocation in its table
	Size   uint8  // the bytes at Addr that Target accounts for, and that are left out of digests
	// Relative marks a distance from Addr. In x86 code and in jump tables, whose distances count from
	// elsewhere, Target is corrected for that.
	Relative bool
	// Number marks a Target that is no address, such as an offset in thread-local storage.
	Number bool
}
