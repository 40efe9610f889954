package macho

import "bindiff/extract/internal/kit/cursor"

// Chained fixups are those of Apple's <mach-o/fixup-chains.h>: each pointer in a page says what it
// points at and how far off the next one is.

// Formats of pointers.
const (
	pointerARM64E         = 1
	pointer64             = 2
	pointer64Offset       = 6
	pointerARM64EOffset   = 9
	pointerARM64EOffset24 = 12
)

func (l *linker) chains(c *cursor.Cursor) {
	c.U32() // version
	startsAt, importsAt, namesAt, count, format := c.U32(), c.U32(), c.U32(), c.U32(), c.U32()
	imports := l.chainedImports(c.At(importsAt), namesAt, count, format)
	starts := c.At(startsAt)
	for segment := range starts.Count(starts.U32(), 4) {
		if off := starts.U32(); off != 0 {
			l.segmentChains(c.At(startsAt+off), l.segmentAddress(c, segment), imports)
		}
	}
}

func (l *linker) chainedImports(c *cursor.Cursor, namesAt, count, format int) []fixup {
	const withAddend, withLongAddend = 2, 3
	imports := make([]fixup, c.Count(count, 4))
	for i := range imports {
		var ordinal, weak, nameAt int
		if entry := c.U32(); format == withLongAddend {
			ordinal, weak, nameAt = int(int16(entry)), entry>>16&1, c.U32()
			imports[i].target = c.Uint(8)
		} else if ordinal, weak, nameAt = entry&0xff, entry>>8&1, entry>>9; ordinal > 0xf0 {
			ordinal -= 0x100
		}
		if format == withAddend {
			imports[i].target = uint64(c.Int(4))
		}
		imports[i].symbol = string(c.At(namesAt + nameAt).CString())
		if l.budget -= int64(len(imports[i].symbol) / 16); l.budget < 0 {
			c.Failf("the names of the imports overlap")
		}
		l.addImport(imports[i].symbol, ordinal, weak != 0)
	}
	return imports
}

func (l *linker) segmentChains(c *cursor.Cursor, segment uint64, imports []fixup) {
	const noChain = 0xffff
	c.U32() // size
	pageSize, format := uint64(c.U16()), c.U16()
	c.Bytes(12) // the segment's offset, and a limit for 32-bit pointers
	for page := range uint64(c.Count(c.U16(), 2)) {
		start := c.U16()
		for at, more := segment+page*pageSize+uint64(start), start != noChain; more && c.OK(); {
			fix, next := l.chainedPointer(c, format, l.image.Load(at, 8), imports)
			fix.at = at
			l.add(c, fix)
			at, more = at+next, next != 0
		}
	}
}

// chainedPointer decodes a pointer, and returns it with the distance to the next.
func (l *linker) chainedPointer(c *cursor.Cursor, format int, raw uint64, imports []fixup) (fix fixup, next uint64) {
	bits := func(from, count int) uint64 { return raw >> from & (1<<count - 1) }
	bind, ordinal, addend, relative := false, bits(0, 24), uint64(0), format != pointer64 && format != pointerARM64E
	switch format {
	case pointer64, pointer64Offset:
		bind, next, addend, fix.target = bits(63, 1) != 0, 4*bits(51, 12), bits(24, 8), bits(0, 36)
	case pointerARM64E, pointerARM64EOffset, pointerARM64EOffset24:
		bind, next, addend, fix.target = bits(62, 1) != 0, 8*bits(51, 11), bits(32, 19), bits(0, 43)
		if authenticated := bits(63, 1) != 0; authenticated {
			addend, fix.target, relative = 0, bits(0, 32), true
		}
	default:
		c.Failf("unsupported pointer format %d", format)
	}
	switch {
	case bind && ordinal >= uint64(len(imports)):
		c.Failf("there is no import %d", ordinal)
	case bind:
		fix = fixup{symbol: imports[ordinal].symbol, target: imports[ordinal].target + addend}
	case relative:
		fix.target += l.base
	}
	return fix, next
}
