// Package btf opens the BPF Type Format (Documentation/bpf/btf.rst in Linux), which describes the
// types of a kernel, a module or a BPF program. Types are shown sorted and refer to each other by
// name, because pahole numbers them in the order in which its threads finish.
package btf

import (
	"bytes"
	"fmt"
	"slices"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Format is the content of a .BTF section, or a file such as /sys/kernel/btf/vmlinux.
var Format = part.Format{
	Name:    "btf",
	Summary: "BPF Type Format: types, functions and variables, whatever their numbering",
	Sniff: func(head []byte, blob part.Blob) bool {
		_, types, text, ok := readHeader(head)
		// .BTF.ext has the same magic number, and two other tables.
		return ok && types.Off == minimalHeader && text.Off == types.End() && text.End() == blob.Size()
	},
	Open: open,
}

const minimalHeader = 24

func readHeader(data []byte) (c *cursor.Cursor, types, text part.Extent, ok bool) {
	if c = cursor.Little(data); bytes.HasPrefix(data, []byte{0xeb}) {
		c = cursor.Big(data)
	}
	magic, version, flags, size := c.U16(), c.U8(), c.U8(), int64(c.Uint(4))
	types = part.Extent{Off: size + int64(c.Uint(4)), Len: int64(c.Uint(4))}
	text = part.Extent{Off: size + int64(c.Uint(4)), Len: int64(c.Uint(4))}
	return c, types, text, c.OK() && magic == 0xeb9f && version == 1 && flags == 0
}

// The kinds of type.
const (
	kindInt = 1 + iota
	kindPointer
	kindArray
	kindStruct
	kindUnion
	kindEnum
	kindForward
	kindTypedef
	kindVolatile
	kindConst
	kindRestrict
	kindFunc
	kindPrototype
	kindVariable
	kindSection
	kindFloat
	kindDeclarationTag
	kindTypeTag
	kindEnum64
)

// kinds gives the words of each kind, a letter each: t a type, s a string, n a number, o an offset
// or size in a section. own is the last word of the common header and those that follow it once;
// item follows that vlen times.
var kinds = [...]struct{ name, own, item string }{
	kindInt: {"int", "nn", ""}, kindPointer: {"pointer", "t", ""}, kindArray: {"array", "nttn", ""},
	kindStruct: {"struct", "n", "stn"}, kindUnion: {"union", "n", "stn"}, kindEnum: {"enum", "n", "sn"}, kindForward: {"forward", "n", ""},
	kindTypedef: {"typedef", "t", ""}, kindVolatile: {"volatile", "t", ""}, kindConst: {"const", "t", ""}, kindRestrict: {"restrict", "t", ""},
	kindFunc: {"func", "t", ""}, kindPrototype: {"prototype", "t", "st"}, kindVariable: {"var", "tn", ""}, kindSection: {"section", "o", "too"},
	kindFloat: {"float", "n", ""}, kindDeclarationTag: {"tag", "tn", ""}, kindTypeTag: {"type tag", "t", ""}, kindEnum64: {"enum64", "n", "snn"},
}

type btfType struct {
	kind       int
	name       uint32
	flags      uint32 // the rest of its info word, without a count of items
	own, items []uint32
}

type file struct {
	types []btfType
	text  []byte
	// A module's BTF continues the kernel's, whose types and strings have the numbers below these.
	firstType, firstString uint32
	used                   map[uint32]bool // offsets into text
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	c, types, text, _ := readHeader(data)
	f := &file{text: c.At(int(text.Off)).Bytes(int(text.Len)), firstType: 1, used: map[uint32]bool{}}
	if f.readTypes(c.Sub(int(types.Len)), cursor.NewBudget(env.Limits())); !c.OK() {
		return nil, c.Err()
	}
	if len(f.text) == 0 || f.text[0] != 0 {
		f.findBase()
	}
	for offset := range f.words('s') {
		f.used[offset-f.firstString] = true
	}
	return &part.Opened{Generator: "pahole", Parts: []part.Part{
		{Key: "header", Rows: part.RowsOf(
			part.Property("magic", part.Content, fmt.Sprintf("%x", data[:2])),
			part.Property("first type", part.Content, f.firstType),
			part.Property("first string", part.Content, f.firstString))},
		{Key: "types", Role: part.Content, Shape: part.Tree, Rows: sheet.Rows(env, f.writeTypes)},
		{Key: "other strings", Rows: sheet.Rows(env, f.writeOtherStrings)},
		sheet.Encoded(env, blob, part.Whole(blob), "numbering of types and strings"),
	}}, nil
}

func (f *file) readTypes(c *cursor.Cursor, budget cursor.Budget) {
	const countMask, kindShift, kindMask = 0xffff, 24, 0x1f
	words := func(n int) []uint32 {
		list := make([]uint32, c.Count(n, 4))
		for i := range list {
			list[i] = uint32(c.Uint(4))
		}
		return list
	}
	for c.More() {
		name, info := uint32(c.Uint(4)), uint32(c.Uint(4))
		t := btfType{kind: int(info >> kindShift & kindMask), name: name, flags: info &^ (kindMask << kindShift)}
		if t.kind == 0 || t.kind >= len(kinds) {
			c.Failf("a type has the unknown kind %d", t.kind)
			return
		}
		t.own = words(len(kinds[t.kind].own))
		if item := kinds[t.kind].item; item != "" {
			t.items, t.flags = words(len(item)*int(info&countMask)), t.flags&^countMask
		}
		c.Keep(&budget, 1)
		f.types = append(f.types, t)
	}
}

// words yields every word of one letter, as in kinds.
func (f *file) words(letter byte) func(yield func(uint32) bool) {
	return func(yield func(uint32) bool) {
		for _, t := range f.types {
			if letter == 's' && !yield(t.name) {
				return
			}
			for i, word := range t.own {
				if kinds[t.kind].own[i] == letter && !yield(word) {
					return
				}
			}
			for i, word := range t.items {
				if item := kinds[t.kind].item; item[i%len(item)] == letter && !yield(word) {
					return
				}
			}
		}
	}
}

// findBase works out how many types and strings the kernel has, which a module does not record. A
// wrong answer makes the view harder to read and loses nothing, since the header shows it.
func (f *file) findBase() {
	var lastString, lastType uint32
	for offset := range f.words('s') {
		lastString = max(lastString, offset)
	}
	for id := range f.words('t') {
		lastType = max(lastType, id)
	}
	// Every string is in use, so the highest offset is that of the last.
	f.firstString = lastString + 1
	if len(f.text) > 0 {
		f.firstString = lastString - min(lastString, uint32(bytes.LastIndexByte(f.text[:len(f.text)-1], 0)+1))
	}
	// A function mostly comes right after its prototype, where that is new.
	votes := map[uint32]int{}
	f.firstType = lastType + 1
	for i := 1; i < len(f.types); i++ {
		if f.types[i].kind != kindFunc || f.types[i-1].kind != kindPrototype {
			continue
		}
		first := f.types[i].own[0] - uint32(i-1)
		if votes[first]++; votes[first] > votes[f.firstType] && lastType-first < uint32(len(f.types)) {
			f.firstType = first
		}
	}
}

// writeOtherStrings lists the strings that no type uses. In a BPF program they are its source files and lines.
func (f *file) writeOtherStrings(s *sheet.Sheet) error {
	var others []string
	var offset uint32
	for text := range bytes.SplitSeq(f.text, []byte{0}) {
		if len(text) > 0 && !f.used[offset] {
			others = append(others, string(text))
		}
		offset += uint32(len(text)) + 1
	}
	slices.Sort(others)
	for _, text := range others {
		s.Addf("%q", text)
	}
	return nil
}
