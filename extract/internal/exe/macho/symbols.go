package macho

import (
	"fmt"
	"strings"

	"bindiff/extract/internal/exe/native"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/program"
	"bindiff/internal/part"
)

// The fields of a symbol's type (<mach-o/nlist.h>).
const (
	debugMask, privateBit, kindMask, externalBit = 0xe0, 0x10, 0x0e, 1
	kindUndefined, kindSection                   = 0, 0x0e
	debugObjectFile                              = 0x66
)

type symbol struct {
	name         string
	typ, section byte
	flags        uint16
	value        uint64
}

func (s symbol) defined() bool { return s.typ&debugMask == 0 && s.typ&kindMask == kindSection }

// sourceName drops the underscore that Apple's compilers put before every name.
func sourceName(name string) string { return strings.TrimPrefix(name, "_") }

func (f *file) symbolCount() int { return len(f.symbols) / (8 + f.word) }

func (f *file) symbol(i int) symbol {
	if i >= f.symbolCount() {
		return symbol{name: fmt.Sprint("missing symbol ", i)}
	}
	entry := f.symbols[i*(8+f.word):][:8+f.word]
	name := native.NameAt(f.names, uint64(f.order.Uint32(entry)))
	return symbol{name, entry[4], entry[5], f.order.Uint16(entry[6:]), header.Uint(entry[8:], f.order)}
}

// symbolParts gives the symbols to the image, and returns their view.
func (f *file) symbolParts() ([]part.Part, error) {
	entries, names := f.table("LC_SYMTAB", "offset", "symbols", int64(8+f.word)), f.table("LC_SYMTAB", "names at", "names size", 1)
	both := []part.Extent{entries, names}
	data, err := part.ReadAll(part.Join(f.blob, both), f.env)
	if err != nil {
		return nil, fmt.Errorf("symbol table: %w", err)
	}
	f.symbols, f.names = data[:entries.Len], data[entries.Len:]
	f.image.Derived("symbol table", both...)
	for i := range f.symbolCount() {
		switch s := f.symbol(i); {
		case !s.defined() || strings.HasPrefix(s.name, "ltmp"): // the assembler's name for a section's start
		case s.typ&externalBit != 0:
			f.image.AddSymbol(s.value, sourceName(s.name), program.Global)
		default:
			f.image.AddSymbol(s.value, sourceName(s.name), program.Local)
		}
	}
	view := native.SortedPart("symbols", both, func(yield func(part.Row) bool) {
		for i := range f.symbolCount() {
			if row, shown := f.symbolRow(f.symbol(i)); shown && !yield(row) {
				return
			}
		}
	})
	return []part.Part{view}, nil
}

// symbolRow shows a symbol without its address. A debugger's entry without a name has nothing else.
func (f *file) symbolRow(s symbol) (part.Row, bool) {
	row, scope := part.Keyed(s.name), "local"
	if s.typ&privateBit != 0 {
		scope = "hidden"
	} else if s.typ&externalBit != 0 {
		scope = "external"
	}
	switch {
	case s.typ == debugObjectFile:
		return row.Add(s.name+"  object file of ").Mark(part.Timestamp, header.UnixTime(int64(s.value))).
			Advise("Link with ZERO_AR_DATE=1 in the environment, or with -reproducible."), true
	case s.typ&debugMask != 0:
		return row.Add(fmt.Sprintf("%s  debug entry %#x", s.name, s.typ)), s.name != ""
	case s.defined() && s.section >= 1 && int(s.section) <= len(f.sections):
		return row.Add(fmt.Sprintf("%s  %s, flags %#x, in %s", s.name, scope, s.flags, f.sections[s.section-1].name)), true
	case s.typ&kindMask == kindUndefined && s.value == 0:
		return row.Mark(part.Linking, fmt.Sprintf("%s  undefined, flags %#x", s.name, s.flags)), true
	}
	return row.Add(fmt.Sprintf("%s  %s, type %#x, flags %#x, value %#x", s.name, scope, s.typ, s.flags, s.value)), true
}
