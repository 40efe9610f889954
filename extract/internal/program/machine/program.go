// Package machine cuts a program into functions and data, and resolves the references between them,
// so that what only moved compares as equal. It knows instruction sets but no file format: a format
// describes its file as a Program, and gets tables of records from the Program's Layout.
package machine

import (
	"encoding/binary"

	"bindiff/internal/part"
)

// An Arch is an instruction set. Code of any other is shown as words.
type Arch uint8

// The instruction sets.
const (
	Unknown Arch = iota
	AMD64
	I386
	ARM64
	ARM
	Thumb
	RISCV64
	PPC64
	S390X
	Loong64
	AMDGPU // shown as words, with references resolved
	CUDA   // shown as 64-bit words
)

// A Program is an executable, library or object file as it lies in memory. The sections of an object
// file, which have no addresses, are given made-up ones. Layout sorts and keeps the slices.
type Program struct {
	Arch     Arch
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
	target     uint64
	start, end uint32 // of the instruction or pointer, in its piece
	field      uint32 // where the reference itself is stored
	kind       siteKind
	counted    bool   // a pointer to a string, with that string's length after it
	completed  bool   // an ADRP whose use has been seen
	fixup      *Fixup // that it comes from, or nil
}

type siteKind uint8

const (
	operand   siteKind = iota // an address that is computed, loaded from or stored
	jump                      // an address that is an instruction's last operand
	call                      // a jump that starts a function
	guess                     // a number that may be an address
	jumpTable                 // an operand that is seen to be used as a jump table
	vector                    // an operand that is loaded whole into a vector register, and so no string
)

// named reports whether the site's target is a name or a number, and so no address.
func (s *site) named() bool { return s.fixup != nil && (s.fixup.Import != 0 || s.fixup.Number) }

// A scan finds the references in one piece and blanks them in its copy of the bytes.
type scan struct {
	layout *Layout
	data   []byte
	addr   uint64
	sites  []site
	// all asks for jumps within the piece as well, which a listing needs and a digest does not.
	all bool

	window     []byte // the last bytes read, which start at windowAddr
	windowAddr uint64
	buffer     []byte
	flow       flow
}

// leaves reports whether a jump to target has to be recorded.
func (s *scan) leaves(target uint64) bool { return s.all || target-s.addr >= uint64(len(s.data)) }

func (s *scan) add(kind siteKind, start, field, end int, target uint64) {
	if s.layout.WordSize == 4 {
		target = uint64(uint32(target))
	}
	s.sites = append(s.sites, site{target: target, start: uint32(start), field: uint32(field), end: uint32(end), kind: kind})
}

// signed sign-extends the low bits of v.
func signed(v uint32, bits uint) uint64 { return uint64(int64(v) << (64 - bits) >> (64 - bits)) }
