// Package elffile reads ELF files of either class and byte order, as the System V gABI defines
// them. It is tolerant: a cut or inconsistent file yields what can be read, and File.Problems says
// what could not. Tables are read by index through a bounded cache, and nothing is allocated on a
// header's word. A File and its tables are safe for concurrent use.
package elffile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"sync"

	"bindiff/internal/part"
)

// MaxHeaders is the most section or program headers that are read from one file.
const MaxHeaders = 1 << 20

// Header is the file header, with its fields as stored.
type Header struct {
	Ident                      [elf.EI_NIDENT]byte
	Type                       elf.Type
	Machine                    elf.Machine
	Version, Flags             uint32
	Entry, Phoff, Shoff        uint64
	Ehsize, Phentsize, Phnum   uint16
	Shentsize, Shnum, Shstrndx uint16
}

// A Problem is something in the file that could not be read or does not add up.
type Problem struct {
	Off  int64
	Text string
}

func (p Problem) Error() string { return fmt.Sprintf("%s (at offset %d)", p.Text, p.Off) }

// File is a parsed ELF file.
type File struct {
	Blob part.Blob
	Header
	Is64  bool
	Order binary.ByteOrder

	Progs    []Prog
	Sections []Section // by index; empty in a file without section headers
	// NamesIndex is the index of the section name table, after extended numbering.
	NamesIndex uint32

	// HeaderExtent, ProgsExtent and SectionsExtent are the bytes that were read as the file header
	// and the two header tables.
	HeaderExtent, ProgsExtent, SectionsExtent part.Extent

	// Problems lists the faults in the headers, in the order found. Faults inside a table are
	// reported by the method that reads it.
	Problems []Problem

	extendedIndexes map[uint32]part.Extent // by the index of their symbol table

	mu      sync.Mutex
	strings map[part.Extent]*Strings
	symbols map[int]*Symbols

	dynamic  func() *Dynamic
	versions func() *Versions
}

// HasMagic reports whether head starts like an ELF file of a known class and byte order.
func HasMagic(head []byte) bool {
	return len(head) > elf.EI_DATA && bytes.HasPrefix(head, []byte(elf.ELFMAG)) &&
		head[elf.EI_CLASS]-1 < 2 && head[elf.EI_DATA]-1 < 2
}

// Open reads the headers of b. It fails only if there is no whole file header.
func Open(b part.Blob) (*File, error) {
	ident, err := part.Read(b, 0, elf.EI_NIDENT)
	if err != nil || !HasMagic(ident) {
		return nil, errors.New("not an ELF file: no ELF magic, class and byte order at offset 0")
	}
	f := &File{
		Blob: b, Is64: elf.Class(ident[elf.EI_CLASS]) == elf.ELFCLASS64, Order: binary.LittleEndian,
		strings: map[part.Extent]*Strings{}, symbols: map[int]*Symbols{}, extendedIndexes: map[uint32]part.Extent{},
	}
	if elf.Data(ident[elf.EI_DATA]) == elf.ELFDATA2MSB {
		f.Order = binary.BigEndian
	}
	f.dynamic, f.versions = sync.OnceValue(f.readDynamic), sync.OnceValue(f.readVersions)
	if err := f.readHeader(); err != nil {
		return nil, fmt.Errorf("ELF file header: %w", err)
	}
	f.readSections()
	f.readProgs()
	return f, nil
}

func (f *File) readHeader() error {
	f.HeaderExtent = part.Extent{Len: f.pick(52, 64)}
	data, err := part.Read(f.Blob, 0, f.HeaderExtent.Len)
	if err != nil {
		return err
	}
	c := cursor{f, data[copy(f.Ident[:], data):]}
	f.Type, f.Machine, f.Version = elf.Type(c.u16()), elf.Machine(c.u16()), c.u32()
	f.Entry, f.Phoff, f.Shoff, f.Flags = c.word(), c.word(), c.word(), c.u32()
	f.Ehsize, f.Phentsize, f.Phnum = c.u16(), c.u16(), c.u16()
	f.Shentsize, f.Shnum, f.Shstrndx = c.u16(), c.u16(), c.u16()
	return nil
}

// Err joins the file's problems, or is nil if it has none.
func (f *File) Err() error {
	errs := make([]error, len(f.Problems))
	for i, p := range f.Problems {
		errs[i] = p
	}
	return errors.Join(errs...)
}

// maxProblems keeps a file in which every header is wrong from producing a problem for each.
const maxProblems = 10

func (f *File) problem(off int64, format string, args ...any) {
	switch {
	case len(f.Problems) < maxProblems:
		f.Problems = append(f.Problems, Problem{off, fmt.Sprintf(format, args...)})
	case len(f.Problems) == maxProblems:
		f.Problems = append(f.Problems, Problem{off, "further problems are not listed"})
	}
}

// WordSize is the size of an address: 4 or 8.
func (f *File) WordSize() int64 { return f.pick(4, 8) }

// Word decodes the address at the start of data.
func (f *File) Word(data []byte) uint64 {
	if f.Is64 {
		return f.Order.Uint64(data)
	}
	return uint64(f.Order.Uint32(data))
}

func (f *File) pick(size32, size64 int64) int64 {
	if f.Is64 {
		return size64
	}
	return size32
}

// clip returns as much of a declared range as the file has.
func (f *File) clip(off, size uint64) part.Extent {
	return part.Clip(part.Extent{Off: saturate(off), Len: saturate(size)}, f.Blob.Size())
}

func saturate(n uint64) int64 { return int64(min(n, math.MaxInt64)) }

// Window returns the file's bytes in e.
func (f *File) Window(e part.Extent) part.Blob { return part.Window(f.Blob, e.Off, e.Len) }

// cursor decodes consecutive fields of a structure whose size the caller has checked.
type cursor struct {
	f    *File
	data []byte
}

func (c *cursor) take(n int64) []byte {
	field := c.data[:n]
	c.data = c.data[n:]
	return field
}

func (c *cursor) u16() uint16  { return c.f.Order.Uint16(c.take(2)) }
func (c *cursor) u32() uint32  { return c.f.Order.Uint32(c.take(4)) }
func (c *cursor) word() uint64 { return c.f.Word(c.take(c.f.WordSize())) }
