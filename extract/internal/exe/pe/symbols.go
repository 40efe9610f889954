package pe

import (
	"bytes"
	"fmt"
	"iter"
	"strings"

	"bindiff/extract/internal/exe/native"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/program"
	"bindiff/internal/part"
)

// The sizes of a symbol, whose section number takes two bytes or four.
const shortSymbol, longSymbol = 18, 20

// Storage classes.
const classExternal, classStatic, classFile, classWeak = 2, 3, 103, 105

// symbolTable is the COFF symbol table with the string table that follows it.
type symbolTable struct {
	extent         part.Extent
	entries, names []byte
	size           int
}

type symbol struct {
	name       string
	value      uint64
	section    int // from 1; 0 is undefined, and less is absolute or for debugging
	typ, class int
	auxiliary  []byte
}

func (f *file) readSymbols(size int64) error {
	at := part.Extent{Off: f.coff.Int("symbol table"), Len: f.coff.Int("symbols") * size}
	if at.Off == 0 {
		return nil
	}
	length, err := part.Read(f.blob, at.End(), 4)
	if err != nil {
		return fmt.Errorf("symbol table: %w", err)
	}
	data, err := part.ReadAll(part.Window(f.blob, at.Off, at.Len+max(4, int64(le.Uint32(length)))), f.env)
	if err != nil {
		return fmt.Errorf("symbol table: %w", err)
	}
	f.symbols = symbolTable{part.Extent{Off: at.Off, Len: int64(len(data))}, data[:at.Len], data[at.Len:], int(size)}
	return nil
}

func (t *symbolTable) text(off uint64) string { return native.NameAt(t.names, off) }

func (t *symbolTable) count() int { return len(t.entries) / max(t.size, 1) }

func (t *symbolTable) at(i int) symbol {
	entry, rest := t.entries[i*t.size:][:t.size], t.entries[(i+1)*t.size:]
	tail := entry[t.size-4:]
	s := symbol{
		name: native.NameAt(entry[:8], 0), value: uint64(le.Uint32(entry[8:])), section: int(int32(header.Uint(entry[12:t.size-4], le))),
		typ: int(le.Uint16(tail)), class: int(tail[2]), auxiliary: rest[:min(len(rest), int(tail[3])*t.size)],
	}
	if t.size == shortSymbol && s.section >= 0xff00 {
		s.section -= 1 << 16
	}
	if le.Uint32(entry) == 0 {
		s.name = t.text(uint64(le.Uint32(entry[4:])))
	}
	return s
}

func (t *symbolTable) all() iter.Seq[symbol] {
	return func(yield func(symbol) bool) {
		for i := 0; i < t.count(); i++ {
			s := t.at(i)
			if !yield(s) {
				return
			}
			i += len(s.auxiliary) / t.size
		}
	}
}

// home returns the section that defines a symbol, or nil.
func (f *file) home(s symbol) *section {
	if s.section < 1 || s.section > len(f.sections) {
		return nil
	}
	return &f.sections[s.section-1]
}

// symbolParts gives the symbols to the image, and returns their view if there are any.
func (f *file) symbolParts() []part.Part {
	f.image.Derived("symbol table", f.symbols.extent)
	if f.symbols.count() == 0 {
		return nil
	}
	for s := range f.symbols.all() {
		home, rank := f.home(s), program.Local
		if s.class == classExternal {
			rank = program.Global
		}
		if home != nil && (s.class == classExternal || s.class == classStatic) && s.name != home.name && !isLiteral(s.name) {
			f.image.AddSymbol(f.base+uint64(home.rva)+s.value, s.name, rank)
		}
	}
	return []part.Part{native.SortedPart("symbols", []part.Extent{f.symbols.extent}, func(yield func(part.Row) bool) {
		for s := range f.symbols.all() {
			if !yield(f.symbolRow(s)) {
				return
			}
		}
	})}
}

// isLiteral reports whether a name is one that Microsoft's ABI makes from the text of a string.
func isLiteral(name string) bool { return strings.HasPrefix(name, "??_C@") }

// symbolRow shows a symbol without its address.
func (f *file) symbolRow(s symbol) part.Row {
	const selectionAt = 14
	class := header.Name(map[uint64]string{classExternal: "external", classStatic: "static", 6: "label", classWeak: "weak"}, uint64(s.class))
	row := part.Keyed(s.name).Add(s.name)
	switch home := f.home(s); {
	case isLiteral(s.name):
		return part.Row{}.Mark(part.Derived, s.name)
	case s.class == classFile && len(s.auxiliary) >= 8 && le.Uint32(s.auxiliary) == 0:
		return row.Add(" " + f.symbols.text(uint64(le.Uint32(s.auxiliary[4:])))) // as GNU tools store a long name
	case s.class == classFile:
		return row.Add(" " + string(bytes.TrimRight(s.auxiliary, "\x00")))
	case home != nil && s.class == classStatic && len(s.auxiliary) > 0 && s.auxiliary[selectionAt] != 0:
		return row.Add(fmt.Sprintf("  section, selection %d", s.auxiliary[selectionAt]))
	case home != nil:
		return row.Add(fmt.Sprintf("  %s, type %#x, in %s", class, s.typ, home.name))
	case s.section == 0 && s.value == 0:
		return part.Keyed(s.name).Mark(part.Linking, s.name+"  "+class+", undefined")
	}
	return row.Add(fmt.Sprintf("  %s, section %d, value %#x", class, s.section, s.value))
}
