package pe

import (
	"slices"

	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/program"
	"bindiff/extract/internal/program/arch"
	"bindiff/internal/part"
)

// baseRelocations finds the absolute addresses in the image: blocks of 12-bit offsets into a page.
func (w *walker) baseRelocations(dir part.Extent) {
	const highLow, dir64 = 3, 10
	for at := dir.Off; at+8 <= dir.End() && w.ok(); {
		block := w.words(at, 2)
		page, size := block[0], block[1]
		if size < 8 {
			return
		}
		for entries := w.bytes(at+8, size-8); len(entries) >= 2; entries = entries[2:] {
			entry := le.Uint16(entries)
			switch addr := w.f.base + uint64(page) + uint64(entry&0xfff); entry >> 12 {
			case highLow:
				w.addPointer(addr, 4)
			case dir64:
				w.addPointer(addr, 8)
			}
		}
		at += size
	}
}

func (w *walker) addPointer(addr uint64, size uint8) {
	w.f.image.AddFixup(program.Fixup{Addr: addr, Target: w.f.image.Load(addr, size), Size: size}, "")
}

// functionTable reads the exception table of x86-64 or arm64: where each function starts, and where
// the data for unwinding it lies.
func (w *walker) functionTable(dir part.Extent) {
	const x86Entry, armEntry = 12, 8
	var size int
	switch w.f.image.Arch {
	case arch.AMD64:
		size = x86Entry
	case arch.ARM64:
		size = armEntry
	default:
		return
	}
	var unwinding []int64
	for table := w.bytes(dir.Off, dir.Len); len(table) >= size; table = table[size:] {
		start, end := le.Uint32(table), le.Uint32(table[4:])
		if size != x86Entry || end < start {
			end = start
		}
		w.f.image.Symbols = append(w.f.image.Symbols, program.Symbol{Addr: w.f.base + uint64(start), Size: end - start})
		if data := le.Uint32(table[size-4:]); data&3 == 0 { // otherwise it is packed into the entry
			unwinding = append(unwinding, int64(data))
		}
	}
	slices.Sort(unwinding)
	w.unwindData(slices.Compact(unwinding))
}

// unwindData claims the unwind data at the given addresses. What a language's exception handler keeps
// after it has no stated size, and is taken to reach the next function's.
func (w *walker) unwindData(starts []int64) {
	const maxHandlerData = 4096
	for i := 0; i < len(starts) && w.ok(); i++ {
		size, handled := w.unwindSize(starts[i])
		if handled && i+1 < len(starts) && starts[i+1]-starts[i] < maxHandlerData {
			size = starts[i+1] - starts[i]
		}
		w.read = append(w.read, w.locate(starts[i], min(size, w.f.locate(starts[i]).Len)))
	}
}

func (w *walker) unwindSize(rva int64) (size int64, handled bool) {
	first := int64(w.f.image.Load(w.f.base+uint64(rva), 4))
	if w.f.image.Arch == arch.ARM64 {
		size, handled = 4, first>>20&1 != 0
		epilogs, codes := first>>22&31, first>>27
		if epilogs == 0 && codes == 0 {
			second := int64(w.f.image.Load(w.f.base+uint64(rva)+4, 4))
			size, epilogs, codes = 8, second&0xffff, second>>16&0xff
		}
		if size += 4 * codes; first>>21&1 == 0 {
			size += 4 * epilogs
		}
	} else {
		size, handled = 4+(first>>16&0xff+1)&^1*2, first>>3&3 != 0
		if chained := first>>5&1 != 0; chained {
			size += 12
		}
	}
	if handled {
		size += 4
	}
	return size, handled
}

// guardTables claims the lists of code addresses that the load configuration points at: the safe
// exception handlers, and the functions that Control Flow Guard lets a pointer call.
func (w *walker) guardTables(dir part.Extent) {
	word, handlersAt := int64(w.f.word), int64(64)
	if word == 8 {
		handlersAt = 96
	}
	at := w.f.locate(dir.Off)
	config, _ := part.Read(w.f.blob, at.Off, min(at.Len, int64(w.f.image.Load(w.f.base+uint64(dir.Off), 4)), part.HeadSize)) // nil has no lists
	field := func(i int64) uint64 {
		if off := handlersAt + i*word; off+word <= int64(len(config)) {
			return header.Uint(config[off:off+word], le)
		}
		return 0
	}
	w.codeList(field(0), field(1), 4)
	w.codeList(field(4), field(5), 4+int(field(6)>>28&15))
}

func (w *walker) codeList(addr, count uint64, stride int) {
	if addr == 0 || count == 0 {
		return
	}
	for entry := range slices.Chunk(w.bytes(int64(uint32(addr-w.f.base)), int64(uint32(count))*int64(stride)), stride) {
		w.f.image.AddSymbol(w.f.base+uint64(le.Uint32(entry)), "", program.MadeUp)
	}
}
