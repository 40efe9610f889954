package macho

import (
	"fmt"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/program"
	"bindiff/internal/part"
)

// A fixup is a word that the loader sets: to an imported symbol, or to an address in the file.
type fixup struct {
	at     uint64
	symbol string
	target uint64 // the address, or the addend of the symbol
}

// linker reads the loader's tables.
type linker struct {
	*file
	base    uint64
	exports map[string]string // what there is to say of each symbol
	bound   map[uint64]bool   // a lazy pointer is rebased as well, which says less
	imports map[string]string // the library and attributes of each symbol
	budget  int64             // each word of the file can be set a few times at most
}

func (l *linker) add(c *cursor.Cursor, fix fixup) {
	if l.budget--; l.budget < 0 {
		c.Failf("there are more fixups than the file has words")
	}
	if !c.OK() || l.bound[fix.at] {
		return
	}
	if fix.symbol != "" {
		l.bound[fix.at] = true
	}
	l.image.AddFixup(program.Fixup{Addr: fix.at, Target: fix.target, Size: uint8(l.word)}, sourceName(fix.symbol))
}

// decode runs read on one of the tables in __LINKEDIT.
func (f *file) decode(name string, at part.Extent, read func(*cursor.Cursor)) error {
	if at.Len == 0 {
		return nil
	}
	data, err := part.ReadAll(part.Window(f.blob, at.Off, at.Len), f.env)
	if err == nil {
		c := cursor.Little(data)
		read(c)
		err = c.Err()
	}
	if err != nil {
		return fmt.Errorf("%s at offset %d: %w", name, at.Off, err)
	}
	return nil
}

func (f *file) segmentAddress(c *cursor.Cursor, index int) uint64 {
	if index >= len(f.segments) {
		c.Failf("there is no segment %d", index)
		return 0
	}
	return header.Uint(f.segments[index].Bytes("address"), f.order)
}

// rebases runs the program that lists the file's own pointers (REBASE_OPCODE_*).
func (l *linker) rebases(c *cursor.Cursor) {
	var at uint64
	word := uint64(l.word)
	repeat := func(count, skip uint64) {
		for ; count > 0 && c.OK(); count-- {
			l.add(c, fixup{at: at, target: l.image.Load(at, uint8(l.word))})
			at += word + skip
		}
	}
	for c.More() {
		op := c.U8()
		switch small := uint64(op & 15); op >> 4 {
		case 0, 1: // done, set type
		case 2:
			at = l.segmentAddress(c, op&15) + c.Uleb()
		case 3:
			at += c.Uleb()
		case 4:
			at += small * word
		case 5:
			repeat(small, 0)
		case 6:
			repeat(c.Uleb(), 0)
		case 7:
			repeat(1, c.Uleb())
		case 8:
			repeat(c.Uleb(), c.Uleb())
		default:
			c.Failf("unknown opcode %#x", op)
		}
	}
}

// library names the library with the given ordinal.
func (f *file) library(ordinal int) string {
	if ordinal > 0 && ordinal <= len(f.libraries) {
		return f.libraries[ordinal-1]
	}
	if name, ok := map[int]string{0: "this file", -1: "the executable", -2: "any library", -3: "any weak definition"}[ordinal]; ok {
		return name
	}
	return fmt.Sprint("library ", ordinal)
}

func (l *linker) addImport(symbol string, ordinal int, weak bool) {
	if _, known := l.imports[symbol]; known {
		return
	}
	if l.imports[symbol] = l.library(ordinal); weak {
		l.imports[symbol] += ", weak"
	}
}

// binds runs a program that lists the pointers to imports (BIND_OPCODE_*).
func (l *linker) binds(c *cursor.Cursor) {
	fix, ordinal, weak, word := fixup{}, 0, false, uint64(l.word)
	repeat := func(count, skip uint64) {
		l.addImport(fix.symbol, ordinal, weak)
		for ; count > 0 && c.OK(); count-- {
			l.add(c, fix)
			fix.at += word + skip
		}
	}
	for c.More() {
		op := c.U8()
		switch small := op & 15; op >> 4 {
		case 0, 5: // done, set type
		case 1:
			ordinal = small
		case 2:
			ordinal = int(c.Uleb())
		case 3:
			ordinal = int(int8(small<<4) >> 4)
		case 4:
			fix.symbol, weak = string(c.CString()), small&1 != 0
		case 6:
			fix.target = uint64(c.Sleb())
		case 7:
			fix.at = l.segmentAddress(c, small) + c.Uleb()
		case 8:
			fix.at += c.Uleb()
		case 9:
			repeat(1, 0)
		case 10:
			repeat(1, c.Uleb())
		case 11:
			repeat(1, uint64(small)*word)
		case 12:
			repeat(c.Uleb(), c.Uleb())
		default:
			c.Failf("unsupported opcode %#x", op)
		}
	}
}
