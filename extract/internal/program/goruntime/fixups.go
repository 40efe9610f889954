package goruntime

import (
	"cmp"
	"slices"

	"bindiff/extract/internal/program"
	"bindiff/internal/paged"
	"bindiff/internal/part"
)

// addFixups marks the numbers that Go's linker derives from the layout and leaves no relocation for.
func (m *module) addFixups() {
	m.Sort()
	size := uint64(m.WordSize)
	blank := func(addr uint64) program.Fixup { return program.Fixup{Addr: addr, Size: uint8(size), Number: true} }
	text, types := m.word(textWord), typesWord
	if m.Load(m.word(tableWord), 4) == magicGo120 {
		types += 2
	}
	added := m.methods(m.span(m.word(types), m.word(types+1)-m.word(types)), m.word(types), text)
	for i := types + 1; i <= placeWords; i++ {
		// runtime.textsectionmap is zero, the size of the code and its address.
		if at := m.word(i); m.Section(at) != nil && m.Pointer(at) == 0 && m.Pointer(at+2*size) == text {
			added = append(added, blank(at+size))
		}
	}
	for i := range uint64(placeWords) {
		added = append(added, blank(m.addr+i*size))
	}
	m.Fixups = append(slices.DeleteFunc(m.Fixups, func(f program.Fixup) bool { return f.Addr-m.addr < placeWords*size }), added...)
}

// dropped stands for a method's type or code that the linker left out.
const dropped = 1<<32 - 1

// methods finds the entries of method tables among the type descriptors, which are loaded at start,
// and returns fixups for their two offsets in the code. An entry is an abi.Method, and is told by all
// four of its words making sense.
func (m *module) methods(stored part.Extent, start, text uint64) (fixups []program.Fixup) {
	const entrySize = 16
	types := paged.New(part.Window(m.Blob, stored.Off, stored.Len), 4<<20)
	isCode := func(off uint32) bool { return off == dropped || m.startsFunction(text+uint64(off)) }
	for at := int64(0); at+entrySize <= types.Size(); at += 4 {
		entry := types.Range(at, entrySize)
		name, typ := m.Order.Uint32(entry), m.Order.Uint32(entry[4:])
		code := [2]uint32{m.Order.Uint32(entry[8:]), m.Order.Uint32(entry[12:])}
		if !isName(types, int64(name)) || !m.isFuncType(types, typ) || !isCode(code[0]) || !isCode(code[1]) {
			continue
		}
		for i, off := range code {
			if off != dropped {
				fixups = append(fixups, program.Fixup{Addr: start + uint64(at) + 8 + 4*uint64(i), Target: text + uint64(off), Size: 4})
			}
		}
		at += entrySize - 4
	}
	return fixups
}

func (m *module) startsFunction(addr uint64) bool {
	_, found := slices.BinarySearchFunc(m.Symbols, addr, func(s program.Symbol, addr uint64) int { return cmp.Compare(s.Addr, addr) })
	return found && m.IsCode(addr)
}

// isFuncType reports whether an offset leads to the abi.Type of a function, or is dropped.
func (m *module) isFuncType(types *paged.Blob, off uint32) bool {
	const kindMask, kindFunc = 31, 19
	kindAt := int64(off) + int64(2*m.WordSize+7)
	if off == 0 || off%uint32(m.WordSize) != 0 || kindAt >= types.Size() {
		return off == dropped
	}
	return types.From(kindAt)[0]&kindMask == kindFunc
}

// isName reports whether an offset leads to an abi.Name: flags, and a length of one or two bytes.
func isName(types *paged.Blob, off int64) bool {
	if off == 0 || off+3 > types.Size() {
		return false
	}
	data := types.Range(off, 3)
	return data[0] < 16 && (data[1] > 0 && data[2] >= 'A' || data[1] == 0 && data[2] > 0)
}
