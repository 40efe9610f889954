package elf

import (
	"cmp"
	"encoding/binary"
	"slices"

	"bindiff/extract/internal/program"
	"bindiff/internal/elffile"
)

// omitted is the encoding of a pointer that is not there.
const omitted = 0xff

// A reader reads unwind data that lies at an address. Past the end it yields zeros and is short.
type reader struct {
	file   *elffile.File
	data   []byte
	addr   uint64
	fixups []program.Fixup
	short  bool
}

// A pointer is an address, or else the id of an import's name.
type pointer struct {
	addr uint64
	name uint32
}

func (r *reader) take(n uint64) []byte {
	if n > uint64(len(r.data)) {
		r.data, r.short = nil, true
		return nil
	}
	taken := r.data[:n]
	r.data, r.addr = r.data[n:], r.addr+n
	return taken
}

// sub takes n bytes as a reader of their own.
func (r *reader) sub(n uint64) *reader {
	sub := *r
	sub.data = r.take(n)
	sub.short = r.short
	return &sub
}

func (r *reader) uint(size int) uint64 {
	switch data := r.take(uint64(size)); len(data) {
	case 1:
		return uint64(data[0])
	case 2:
		return uint64(r.file.Order.Uint16(data))
	case 4:
		return uint64(r.file.Order.Uint32(data))
	case 8:
		return r.file.Order.Uint64(data)
	}
	return 0
}

func (r *reader) uleb() uint64 {
	v, n := binary.Uvarint(r.data)
	if n <= 0 {
		n = len(r.data) + 1
	}
	r.take(uint64(n))
	return v
}

func (r *reader) sleb() int64 {
	start := r.addr
	v := r.uleb()
	unused := 64 - min(64, 7*(r.addr-start))
	return int64(v) << unused >> unused
}

// size is that of a number in a DW_EH_PE encoding, or 0 if it varies.
func (r *reader) size(encoding byte) int {
	return [8]int{int(r.file.WordSize()), 0, 2, 4, 8}[encoding&7]
}

func (r *reader) number(encoding byte) uint64 {
	switch size, signed := r.size(encoding), encoding&8 != 0; {
	case size == 0 && signed:
		return uint64(r.sleb())
	case size == 0:
		return r.uleb()
	case signed:
		return uint64(int64(r.uint(size)) << (64 - 8*size) >> (64 - 8*size))
	default:
		return r.uint(size)
	}
}

// fixup returns the relocation of what comes next, or nil.
func (r *reader) fixup() *program.Fixup {
	i, _ := slices.BinarySearchFunc(r.fixups, r.addr, func(f program.Fixup, addr uint64) int { return cmp.Compare(f.Addr, addr) })
	for ; i < len(r.fixups) && r.fixups[i].Addr == r.addr; i++ {
		if r.fixups[i].Size > 0 || r.fixups[i].Import == 0 && !r.fixups[i].Number {
			return &r.fixups[i]
		}
	}
	return nil
}

func (r *reader) pointer(encoding byte) pointer {
	const base, fromHere = 0x70, 0x10
	at, fixup := r.addr, r.fixup()
	switch value := r.number(encoding); {
	case fixup != nil && fixup.Import != 0:
		return pointer{name: fixup.Import}
	case fixup != nil:
		return pointer{addr: fixup.Target}
	case value != 0 && encoding&base == fromHere:
		return pointer{addr: at + value}
	default:
		return pointer{addr: value}
	}
}
