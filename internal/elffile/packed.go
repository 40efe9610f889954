package elffile

import (
	"math/bits"

	"bindiff/internal/paged"
)

// This file unpacks the encodings of relocations that are shorter than a table of entries.

// unpack decodes RELR: an even entry is an address, and an odd one a bitmap of the words after it.
func (t *Relocs) unpack(yield func(Reloc) bool) {
	word := uint64(t.EntrySize)
	var next uint64
	for i := range t.Len() {
		entry := t.f.Word(t.entry(i))
		if entry&1 == 0 {
			if !yield(Reloc{Offset: entry}) {
				return
			}
			next = entry + word
			continue
		}
		for bitmap := entry >> 1; bitmap != 0; bitmap &= bitmap - 1 {
			if !yield(Reloc{Offset: next + uint64(bits.TrailingZeros64(bitmap))*word}) {
				return
			}
		}
		next += (8*word - 1) * word
	}
}

// numbers reads the LEB128 numbers of a table. Past its end, it is short.
type numbers struct {
	data  *paged.Blob
	off   int64
	short bool
}

func (t *Relocs) numbers() *numbers { return &numbers{data: t.pages} }

func (n *numbers) byte() uint64 {
	if n.off >= n.data.Size() {
		n.short = true
		return 0
	}
	n.off++
	return uint64(n.data.From(n.off - 1)[0])
}

func (n *numbers) unsigned() (v uint64) {
	for shift := 0; ; shift += 7 {
		b := n.byte()
		v |= b & 0x7f << shift
		if b < 0x80 {
			return v
		}
	}
}

func (n *numbers) signed() int64 {
	start := n.off
	v := n.unsigned()
	unused := max(0, 64-7*(n.off-start))
	return int64(v) << unused >> unused
}

// unpackGroups decodes Android's "APS2": a count, a first offset, and groups of relocations that
// give once what they share. Offsets and addends are steps from the one before.
func (t *Relocs) unpackGroups(yield func(Reloc) bool) {
	const magic = "APS2"
	const sameInfo, sameStep, sameAddend, hasAddend = 1, 2, 4, 8
	in := t.numbers()
	if t.Len() < len(magic) || string(t.pages.Range(0, int64(len(magic)))) != magic {
		return
	}
	in.off = int64(len(magic))
	// A group takes a few bytes however large it is, but each relocation is of a word in the file.
	left := min(in.signed(), t.f.Blob.Size()/t.f.WordSize())
	r := Reloc{Offset: uint64(in.signed())}
	for left > 0 && !in.short {
		size, flags := min(in.signed(), left), in.signed()
		var step uint64
		read := func(shared int64) {
			if flags&sameStep == shared&sameStep {
				step = uint64(in.signed())
			}
			if flags&sameInfo == shared&sameInfo {
				r.Info = uint64(in.signed())
			}
			if flags&hasAddend == 0 {
				r.Addend = 0
			} else if flags&sameAddend == shared&sameAddend {
				r.Addend += in.signed()
			}
		}
		read(sameStep | sameInfo | sameAddend)
		for range size {
			read(0)
			r.Offset = t.f.wrap(r.Offset + step)
			if left--; in.short || !yield(t.f.split(r)) {
				return
			}
		}
	}
}

// compactAddends is the bit of a CREL header that says that the entries have addends.
const compactAddends = 4

// unpackCompact decodes CREL (the gABI proposal "CREL: A compact relocation format for ELF"). An
// entry is a step from the last offset, whose low bits say which steps of other fields follow.
func (t *Relocs) unpackCompact(yield func(Reloc) bool) {
	const newSymbol, newType, newAddend = 1, 2, 4
	in := t.numbers()
	header := in.unsigned()
	count, shift, flagBits := header>>3, header&3, 2
	if header&compactAddends != 0 {
		flagBits = 3
	}
	var r Reloc
	for range count {
		first := in.byte() // with the flags, the step can take more than 64 bits
		step, flags := first&0x7f>>flagBits, first&(1<<flagBits-1)
		if first >= 0x80 {
			step |= in.unsigned() << (7 - flagBits)
		}
		r.Offset = t.f.wrap(r.Offset + step<<shift)
		if flags&newSymbol != 0 {
			r.Symbol += uint32(in.signed())
		}
		if flags&newType != 0 {
			r.Type += uint32(in.signed())
		}
		if flags&newAddend != 0 {
			r.Addend += in.signed()
		}
		if in.short || !yield(r) {
			return
		}
	}
}

// wrap cuts an address to the file's word.
func (f *File) wrap(addr uint64) uint64 { return addr & (1<<(8*f.WordSize()) - 1) }
