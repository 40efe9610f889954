package elf

import (
	"math"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/program"
)

// omitted is the encoding of a pointer that is not there.
const omitted = 0xff

// A reader is a cursor on unwind data, whose numbers and pointers come in the DW_EH_PE encodings.
type reader struct {
	*cursor.Cursor
	image *program.Program
	base  uint64 // the address of the cursor's offset 0
}

func newReader(image *program.Program, data []byte, base uint64) reader {
	return reader{cursor.New(data, image.Order), image, base}
}

// A pointer is an address, or else the number of an import's name.
type pointer struct {
	addr uint64
	name uint32
}

// addr is the address of what comes next.
func (r reader) addr() uint64 { return r.base + uint64(r.Pos()) }

// sub takes n bytes as a reader whose failures are its own.
func (r reader) sub(n uint64) reader {
	r.Cursor = r.Sub(int(min(n, math.MaxInt32))).Fork()
	return r
}

// size is that of a number in an encoding, or 0 if it varies.
func (r reader) size(encoding int) int { return [8]int{r.image.WordSize, 0, 2, 4, 8}[encoding&7] }

func (r reader) number(encoding int) uint64 {
	switch size, signed := r.size(encoding), encoding&8 != 0; {
	case size == 0 && signed:
		return uint64(r.Sleb())
	case size == 0:
		return r.Uleb()
	case signed:
		return uint64(r.Int(size))
	default:
		return r.Uint(size)
	}
}

func (r reader) pointer(encoding int) pointer {
	const base, fromHere = 0x70, 0x10
	at := r.addr()
	switch fixup, value := r.image.FixupAt(at), r.number(encoding); {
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
