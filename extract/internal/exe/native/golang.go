package native

import (
	"bytes"
	"cmp"
	"slices"

	"bindiff/extract/internal/exe/provenance"
	"bindiff/extract/internal/program"
	"bindiff/internal/part"
)

// What Go's linker puts at the start of the code, and near the start of the data.
const (
	goIDStart, goIDEnd = "\xff Go build ID: \"", "\"\n \xff"
	goInfoMagic        = "\xff Go buildinf:"
	goSearched         = 64 << 10
)

// goParts returns the views of a Go program's build ID, build information and source files.
func (m *Image) goParts() []part.Part {
	var parts []part.Part
	for _, s := range m.sections[:min(len(m.sections), maxGoSections)] {
		if s.Kind != program.Code && s.Kind != program.Variables {
			continue
		}
		head, _ := part.Read(m.blob, s.Data.Off, min(s.Data.Len, goSearched)) // nil holds neither
		if rest, found := bytes.CutPrefix(head, []byte(goIDStart)); found {
			if id, _, ended := bytes.Cut(rest, []byte(goIDEnd)); ended {
				at := part.Extent{Off: s.Data.Off, Len: int64(len(goIDStart) + len(id) + len(goIDEnd))}
				m.Carve("Go build ID", program.Opaque, at)
				parts = append(parts, part.Part{Key: "Go build ID", Rows: part.RowsOf(part.Property("Go build ID", part.BuildID, string(id)))})
			}
		}
		if start := int64(bytes.Index(head, []byte(goInfoMagic))); start >= 0 && s.Kind == program.Variables {
			parts = append(parts, m.goInfo(part.Extent{Off: s.Data.Off + start, Len: min(s.Data.Len-start, provenance.MaxSize)}))
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return append(parts, m.goTableParts()...)
}

// maxGoSections is more sections than Go's linker writes; an object file can have very many.
const maxGoSections = 32

func (m *Image) goInfo(at part.Extent) part.Part {
	data, _ := part.Read(m.blob, at.Off, at.Len) // nil gives an empty view
	view := provenance.GoBuildInfo(data).Part("Go build information", at)
	for _, e := range view.Shows {
		m.Carve(view.Key, program.Opaque, e)
	}
	m.Program.CountedStrings = true
	return view
}

// goModule returns the address of runtime.moduledata, which even a stripped program has: it starts
// with a pointer to the table's header, and one to the names just after that.
func (m *Image) goModule() (uint64, bool) {
	const magics, maxHeader = 0xfffffff0, 128
	fixups := m.Program.Fixups
	for i := 1; i < len(fixups); i++ {
		first, second := fixups[i-1], fixups[i]
		if second.Addr-first.Addr == uint64(m.Program.WordSize) && second.Target-first.Target-1 < maxHeader &&
			m.Load(first.Target, 4)&^0xb == magics && m.Load(first.Target+4, 2) == 0 {
			return first.Addr, true
		}
	}
	return 0, false
}

// goTableParts names the functions from Go's own table, and returns the view of its source files.
func (m *Image) goTableParts() []part.Part {
	const bucketSpan, slotSpan = 4096, 256 // a bucket is a word, and a byte for each slot
	module, found := m.goModule()
	if !found {
		return nil
	}
	m.Program.Go = &program.GoModule{Addr: module, Word: m.loadedWord()}
	word := m.Program.GoWord
	span := func(addr, size uint64) part.Extent {
		at := m.locate(addr)
		return part.Extent{Off: at.Off, Len: int64(min(uint64(at.Len), size))}
	}
	// Since Go 1.26 the functions' own data lies between the table and its lookup buckets.
	table := span(word(program.GoTable), max(word(program.GoLastPart)+word(program.GoLastPartSize), word(program.GoLookup))-word(program.GoTable))
	data, err := part.ReadAll(part.Window(m.blob, table.Off, table.Len), m.env)
	functions, files := program.GoFunctions(data, word(program.GoText))
	if err != nil || functions == nil {
		return nil // it is then compared as data
	}
	code := word(program.GoLastPC) - word(program.GoFirstPC)
	m.Derived("Go function table", table, span(word(program.GoLookup), (code+bucketSpan-1)/bucketSpan*4+(code+slotSpan-1)/slotSpan))
	for _, f := range functions {
		m.AddSymbol(f.Addr, f.Name, Recovered)
	}
	m.Program.Sparse = false
	rows := make([]part.Row, len(files))
	for i, name := range files {
		rows[i].Text = name
	}
	reads := []part.Extent{table}
	return []part.Part{
		{Key: "Go source files", Reads: reads, Rows: part.RowsOf(rows...)},
		{Key: "Go function table", Reads: reads, Rows: part.RowsOf(m.Program.GoTableRow(data))},
	}
}

// loadedWord returns a function for the word at an address, with relocations applied.
func (m *Image) loadedWord() func(addr uint64) uint64 {
	fixups := slices.SortedFunc(slices.Values(m.Program.Fixups), func(a, b program.Fixup) int { return cmp.Compare(a.Addr, b.Addr) })
	return func(addr uint64) uint64 {
		if i, found := slices.BinarySearchFunc(fixups, addr, func(f program.Fixup, addr uint64) int { return cmp.Compare(f.Addr, addr) }); found {
			return fixups[i].Target
		}
		return m.Load(addr, uint8(m.Program.WordSize))
	}
}
