package native

import (
	"bytes"
	"slices"

	"bindiff/extract/internal/machine"
	"bindiff/extract/internal/provenance"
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
		if s.Kind != machine.Code && s.Kind != machine.Variables {
			continue
		}
		head, _ := part.Read(m.blob, s.Data.Off, min(s.Data.Len, goSearched)) // nil holds neither
		if rest, found := bytes.CutPrefix(head, []byte(goIDStart)); found {
			if id, _, ended := bytes.Cut(rest, []byte(goIDEnd)); ended {
				at := part.Extent{Off: s.Data.Off, Len: int64(len(goIDStart) + len(id) + len(goIDEnd))}
				m.Carve("Go build ID", machine.Opaque, at)
				parts = append(parts, part.Part{Key: "Go build ID", Rows: part.RowsOf(part.Property("Go build ID", part.BuildID, string(id)))})
			}
		}
		if start := int64(bytes.Index(head, []byte(goInfoMagic))); start >= 0 && s.Kind == machine.Variables {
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
		m.Carve(view.Key, machine.Opaque, e)
	}
	m.Program.CountedStrings = true
	return view
}

// The words of runtime.moduledata that say where the table of functions lies, since Go 1.16.
const (
	goTableStart, goLastPart, goLastPartSize = 0, 13, 14
	goLookup, goFirstPC, goLastPC            = 19, 20, 21
	goText, goTextEnd                        = 22, 23
)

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
	const bucketSpan, bucketSize = 4096, 20
	module, found := m.goModule()
	if !found {
		return nil
	}
	word := func(i int) uint64 {
		addr := module + uint64(i*m.Program.WordSize)
		if at := slices.IndexFunc(m.Program.Fixups, func(f machine.Fixup) bool { return f.Addr == addr }); at >= 0 {
			return m.Program.Fixups[at].Target
		}
		return m.Load(addr, uint8(m.Program.WordSize))
	}
	span := func(addr, size uint64) part.Extent {
		at := m.locate(addr)
		return part.Extent{Off: at.Off, Len: int64(min(uint64(at.Len), size))}
	}
	// Since Go 1.26 the functions' own data lies between the table and its lookup buckets.
	table := span(word(goTableStart), max(word(goLastPart)+word(goLastPartSize), word(goLookup))-word(goTableStart))
	data, err := part.ReadAll(part.Window(m.blob, table.Off, table.Len), m.env)
	functions, files := machine.GoFunctions(data, word(goText))
	if err != nil || functions == nil {
		return nil // it is then compared as data
	}
	m.Derived("Go function table", table, span(word(goLookup), ((word(goLastPC)-word(goFirstPC))/bucketSpan+1)*bucketSize))
	m.claimGoTextMap(word(goText), word(goTextEnd))
	for _, f := range functions {
		m.AddSymbol(f.Addr, f.Name, Recovered)
	}
	m.Program.Sparse = false
	rows := make([]part.Row, len(files))
	for i, name := range files {
		rows[i].Text = name
	}
	return []part.Part{{Key: "Go source files", Reads: []part.Extent{table}, Rows: part.RowsOf(rows...)}}
}

// claimGoTextMap claims runtime.textsectionmap, which is zero, the size of the code and its address.
func (m *Image) claimGoTextMap(text, end uint64) {
	const slack = 256 // the size also counts the marker at the end
	word := uint64(m.Program.WordSize)
	for _, f := range m.Program.Fixups {
		if f.Target == text && m.Load(f.Addr-word, uint8(word))-(end-text) < slack && m.Load(f.Addr-2*word, uint8(word)) == 0 {
			at := m.locate(f.Addr - 2*word)
			m.Derived("Go function table", part.Extent{Off: at.Off, Len: min(at.Len, 3*int64(word))})
		}
	}
}
