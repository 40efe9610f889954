package program

import (
	"bytes"
	"cmp"
	"debug/gosym"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"bindiff/internal/part"
)

// A GoFunction is an entry of the table of functions that even a stripped Go program has.
type GoFunction struct {
	Name string
	Addr uint64
}

// GoFunctions returns the functions and the sorted source files of a pclntab, whose addresses count
// from text unless it says otherwise. It returns nothing for a damaged one.
func GoFunctions(pclntab []byte, text uint64) (functions []GoFunction, files []string) {
	if !isPlausibleGoTable(pclntab) {
		return nil, nil
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(pclntab, text))
	if err != nil {
		return nil, nil
	}
	for _, f := range table.Funcs {
		functions = append(functions, GoFunction{f.Name, f.Entry})
	}
	return functions, slices.Sorted(maps.Keys(table.Files))
}

// isPlausibleGoTable checks the counts of functions and files, by which gosym allocates and loops.
func isPlausibleGoTable(data []byte) bool {
	if len(data) < 24 || data[7] != 4 && data[7] != 8 {
		return false
	}
	size := int(data[7])
	for word := range slices.Chunk(data[8:8+2*size], size) {
		var count uint64
		for i := range word {
			count = count<<8 | uint64(word[pick(data[0] == 0xff, i, size-1-i)])
		}
		if count > uint64(len(data)/8) {
			return false
		}
	}
	return true
}

// A GoModule is runtime.moduledata, which says where the runtime's tables lie. Its layout is that
// of Go 1.16 and later, in words.
type GoModule struct {
	Addr uint64
	Word func(addr uint64) uint64 // as the loader leaves it
}

// The words of a GoModule.
const (
	GoTable        = 0
	GoLastPart     = 13
	GoLastPartSize = 14
	GoLookup       = 19
	GoFirstPC      = 20
	GoLastPC       = 21
	GoText         = 22
	goTypes        = 35 // two more since Go 1.20
	goPlaces       = 42 // so many words at its start are places and sizes
)

// GoWord returns a word of the program's GoModule.
func (p *Program) GoWord(i int) uint64 { return p.Go.Word(p.Go.Addr + uint64(i*p.WordSize)) }

// addGoFixups marks the numbers that Go's linker derives from the layout and leaves no relocation for.
func (l *Layout) addGoFixups() {
	const go120 = 0xfffffff1
	size := uint64(l.WordSize)
	blank := func(addr uint64) Fixup { return Fixup{Addr: addr, Size: uint8(size), Number: true} }
	text, types := l.GoWord(GoText), goTypes
	if magic := l.peek(l.GoWord(GoTable), 4); magic != nil && l.Order.Uint32(magic) == go120 {
		types += 2
	}
	added := l.goMethods(l.GoWord(types), l.GoWord(types+1), text)
	for i := range goPlaces + 1 {
		// runtime.textsectionmap is zero, the size of the code and its address.
		if at := l.GoWord(i); i > types && l.Section(at) != nil && l.Go.Word(at) == 0 && l.Go.Word(at+2*size) == text {
			added = append(added, blank(at+size))
		}
	}
	for i := range uint64(goPlaces) {
		added = append(added, blank(l.Go.Addr+i*size))
	}
	l.Fixups = append(slices.DeleteFunc(slices.Clone(l.Fixups), func(f Fixup) bool { return f.Addr-l.Go.Addr < goPlaces*size }), added...)
	slices.SortStableFunc(l.Fixups, func(a, b Fixup) int { return cmp.Compare(a.Addr, b.Addr) })
}

// goMethods finds the entries of method tables among the type descriptors, and returns fixups for
// their two offsets in the code. An entry is told by all four of its words making sense.
func (l *Layout) goMethods(start, end, text uint64) (fixups []Fixup) {
	const entrySize, dropped = 16, 1<<32 - 1
	section := l.Section(start)
	if section == nil || section.Kind == Opaque || end < start || end > section.end() {
		return nil
	}
	isEntry := func(off uint32) bool {
		_, found := slices.BinarySearchFunc(l.Symbols, text+uint64(off), func(s Symbol, addr uint64) int { return cmp.Compare(s.Addr, addr) })
		return found && l.isCode(text+uint64(off))
	}
	s := l.borrow()
	defer l.scans.Put(s)
	for at := start; at+entrySize <= end; at += 4 {
		data := s.read(at, entrySize)
		name, typ, code := l.Order.Uint32(data), l.Order.Uint32(data[4:]), [2]uint32{l.Order.Uint32(data[8:]), l.Order.Uint32(data[12:])}
		if name == 0 || uint64(name) >= end-start || typ != dropped && !l.mayBeGoType(typ, end-start) ||
			slices.ContainsFunc(code[:], func(off uint32) bool { return off != dropped && !isEntry(off) }) ||
			!isGoName(l.peek(start+uint64(name), 3)) || typ != dropped && !l.isGoFuncType(start+uint64(typ)) {
			continue
		}
		for i, off := range code {
			if off != dropped {
				fixups = append(fixups, Fixup{Addr: at + 8 + 4*uint64(i), Target: text + uint64(off), Size: 4})
			}
		}
		at += entrySize - 4
	}
	return fixups
}

func (l *Layout) mayBeGoType(off uint32, size uint64) bool {
	return off != 0 && uint64(off) < size && int(off)%l.WordSize == 0
}

// isGoFuncType reports whether the kind of the abi.Type at an address is that of a function.
func (l *Layout) isGoFuncType(addr uint64) bool {
	const kindMask, kindFunc = 31, 19
	kind := l.peek(addr+uint64(2*l.WordSize+7), 1)
	return kind != nil && kind[0]&kindMask == kindFunc
}

// isGoName reports whether three bytes start an abi.Name: flags, and a length of one or two bytes.
func isGoName(data []byte) bool {
	return data != nil && data[0] < 16 && (data[1] > 0 && data[2] >= 'A' || data[1] == 0 && data[2] > 0)
}

// peek returns the n bytes at an address, or nil if the file does not have them.
func (l *Layout) peek(addr uint64, n int64) []byte {
	section := l.Section(addr)
	if section == nil || section.Data == nil {
		return nil
	}
	data, err := part.Read(section.Data, int64(addr-section.Addr), n)
	if err != nil {
		return nil
	}
	return data
}

// GoTableRow is a hash of the parts of a pclntab that describe the code and name no source file: the
// functions' names, their tables by PC, and their entries.
func (p *Program) GoTableRow(pclntab []byte) part.Row {
	const go116, longestHeader = 0xfffffffa, 72
	var at [5]uint64 // the offsets of the names, the units, the files, the tables and the entries
	for i := 0; i < len(at) && len(pclntab) >= longestHeader; i++ {
		at[i] = p.word(pclntab[8+(i+pick(p.Order.Uint32(pclntab) == go116, 2, 3))*p.WordSize:])
	}
	var digest uint64
	for _, span := range [][2]uint64{{at[0], at[1]}, {at[3], at[4]}, {at[4], at[4] + p.GoWord(GoLastPartSize)}} {
		if span[0] <= span[1] && span[1] <= uint64(len(pclntab)) {
			digest = Mix(digest, xxh3.Hash(bytes.TrimRight(pclntab[span[0]:span[1]], "\x00")))
		}
	}
	return part.Property("names, frames and line numbers", part.DebugInfo, fmt.Sprintf("#%016x", digest))
}
