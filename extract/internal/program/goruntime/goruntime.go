// Package goruntime reads the tables that Go's linker leaves for the runtime, which even a stripped
// program has: they name its functions, and tell which numbers only follow from the layout.
package goruntime

import (
	"bytes"
	"debug/gosym"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/program"
	"bindiff/internal/part"
)

// A module is runtime.moduledata, which says where the runtime's tables lie.
type module struct {
	*program.Program
	addr uint64
}

// The words of a module, since Go 1.16.
const (
	tableWord        = 0
	lastPartWord     = 13
	lastPartSizeWord = 14
	lookupWord       = 19
	firstPCWord      = 20
	lastPCWord       = 21
	textWord         = 22
	typesWord        = 35 // two more since Go 1.20
	placeWords       = 42 // so many at its start are places and sizes
)

// The numbers that the function table starts with.
const (
	magicGo116 = 0xfffffffa
	magicGo118 = 0xfffffff0
	magicGo120 = 0xfffffff1
)

// Add gives a Go program the functions and fixups that its runtime knows, takes the function table
// out of its data, and returns the tables that show the rest of that. modules is the text of the
// program's build information, with its marks.
func Add(p *program.Program, modules []byte, env part.Decoder) []part.Table {
	p.SortFixups()
	foldModules(p, modules)
	m := findModule(p)
	if m == nil {
		return nil
	}
	// Since Go 1.26 the functions' own data lies between the table and its lookup buckets.
	at := m.span(m.word(tableWord), max(m.word(lastPartWord)+m.word(lastPartSizeWord), m.word(lookupWord))-m.word(tableWord))
	data, err := part.ReadAll(part.Window(p.Blob, at.Off, at.Len), env)
	if err != nil || !m.isPlausible(data) {
		return nil // it is then compared as data
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(data, m.word(textWord)))
	if err != nil || len(table.Funcs) == 0 {
		return nil
	}
	for _, f := range table.Funcs {
		p.AddSymbol(f.Entry, f.Name, program.Recovered)
	}
	p.Sparse = false
	p.Carve("Go function table", program.Opaque, at)
	p.Carve("Go function table", program.Opaque, m.lookupBuckets())
	var files []part.Row
	for _, name := range slices.Sorted(maps.Keys(table.Files)) {
		files = append(files, part.Row{Text: name})
	}
	tables := []part.Table{
		rowTable(part.Table{Key: "Go source files", Noun: "source file", Command: "strings --all --bytes=8 {}"}, files...),
		rowTable(part.Table{Key: "Go function table", Command: "readelf --wide --decompress --hex-dump=.gopclntab {}"}, m.tableRow(data)),
	}
	m.addFixups()
	return tables
}

// rowTable completes a table whose records are a row each.
func rowTable(table part.Table, rows ...part.Row) part.Table {
	table.Len = len(rows)
	table.Record = func(i int) part.Record { return part.Record{Key: rows[i].Key, Digest: xxh3.HashString(rows[i].Text)} }
	table.Rows = func(i int, _ func(part.Ref) string) part.Rows { return part.RowsOf(rows[i]) }
	return table
}

// findModule finds the module by its first two words: a pointer to the function table's header, and
// one to the names just after that. It returns nil if there is none.
func findModule(p *program.Program) *module {
	const longestHeader = 128
	size := uint64(p.WordSize)
	starts := func(table, names uint64) bool {
		return names-table-1 < longestHeader && slices.Contains([]uint64{magicGo116, magicGo118, magicGo120}, p.Load(table, 4)) && p.Load(table+4, 2) == 0
	}
	for i := 1; i < len(p.Fixups); i++ {
		if first, second := p.Fixups[i-1], p.Fixups[i]; second.Addr-first.Addr == size && starts(first.Target, second.Target) {
			return &module{p, first.Addr}
		}
	}
	for _, s := range slices.Backward(p.Sections) { // it is writable, and so lies near the end
		var before uint64
		for at := s.Addr; p.Absolute && s.Kind != program.Code && at-s.Addr < uint64(s.Stored.Len); at += size {
			word := p.Load(at, uint8(size))
			if starts(before, word) {
				return &module{p, at - size}
			}
			before = word
		}
	}
	return nil
}

func (m *module) word(i int) uint64 { return m.Pointer(m.addr + uint64(i*m.WordSize)) }

// span returns the file's bytes for a range of addresses, as far as its section has them.
func (m *module) span(addr, size uint64) part.Extent {
	at := m.Locate(addr)
	return part.Extent{Off: at.Off, Len: int64(min(uint64(at.Len), size))}
}

// lookupBuckets returns runtime.findfunctab, an index of the functions by address.
func (m *module) lookupBuckets() part.Extent {
	const bucketSpan, slotSpan = 4096, 256 // a bucket is four bytes, and one for each slot
	code := m.word(lastPCWord) - m.word(firstPCWord)
	return m.span(m.word(lookupWord), (code+bucketSpan-1)/bucketSpan*4+(code+slotSpan-1)/slotSpan)
}

// headerWord returns one of the counts and offsets that follow the function table's first 8 bytes.
func (m *module) headerWord(i int) uint64 {
	return m.Load(m.word(tableWord)+8+uint64(i*m.WordSize), uint8(m.WordSize))
}

// isPlausible checks the counts of functions and files, by which gosym allocates and loops.
func (m *module) isPlausible(table []byte) bool {
	const wordSizeAt = 7
	return len(table) > wordSizeAt && int(table[wordSizeAt]) == m.WordSize && max(m.headerWord(0), m.headerWord(1)) <= uint64(len(table)/8)
}

// tableRow is a hash of the parts of the function table that describe the code and name no source
// file: the functions' names, their tables by PC, and their entries.
func (m *module) tableRow(table []byte) part.Row {
	first := 3
	if m.Order.Uint32(table) == magicGo116 {
		first = 2
	}
	names, units, byPC, entries := m.headerWord(first), m.headerWord(first+1), m.headerWord(first+3), m.headerWord(first+4)
	var digest uint64
	for _, span := range [][2]uint64{{names, units}, {byPC, entries}, {entries, entries + m.word(lastPartSizeWord)}} {
		if span[0] <= span[1] && span[1] <= uint64(len(table)) {
			digest = program.Mix(digest, xxh3.Hash(bytes.TrimRight(table[span[0]:span[1]], "\x00")))
		}
	}
	return part.Property("names, frames and line numbers", part.DebugInfo, fmt.Sprintf("#%016x", digest))
}
