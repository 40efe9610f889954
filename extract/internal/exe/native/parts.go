package native

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/program"
	"bindiff/extract/internal/program/dwarf"
	"bindiff/extract/internal/program/goruntime"
	"bindiff/internal/part"
)

// Open finishes the program, and puts its parts between the format's views and its members.
func (m *File) Open(views, members []part.Part) *part.Opened {
	opened := &part.Opened{Code: part.Processor}
	for _, s := range m.stored {
		opened.Regions = append(opened.Regions, part.Region{Name: s.Name, Extent: s.Stored})
	}
	if m.env.Raw() {
		opened.Parts = slices.Concat(views, m.hexParts(), members)
		m.addAppended(opened)
		return opened
	}
	goViews, payloads := m.goParts(), m.findPayloads(members)
	opened.Generator = m.golang.Version
	for _, table := range m.derived {
		for _, e := range merged(table.extents) {
			m.Carve(table.name, program.Opaque, e)
		}
	}
	code := part.Part{Key: "code and data", Records: func() (*part.Records, error) {
		p := m.Clone()
		var goTables []part.Table
		if goViews != nil {
			goTables = goruntime.Add(p, m.golang.Modules, m.env)
		}
		layout := p.Layout(m.env.Each)
		exports := layout.ExportTable(len(m.exports), func(i int) program.Entry { return m.exports[i] })
		return &part.Records{Tables: slices.Concat(layout.Tables(), []part.Table{layout.EntryTable(m.entries), exports}, goTables)}, nil
	}}
	debugInfo := &dwarf.Input{Sections: m.debug, Program: func() *program.Program { return &m.Program }}
	debugViews := dwarf.Parts(debugInfo, m.env)
	m.SourceAt = dwarf.SourceLines(func() *dwarf.Input { return debugInfo }, m.env)
	opened.Parts = slices.Concat(views, goViews, []part.Part{code}, payloads, debugViews, members, m.hashParts())
	m.addAppended(opened)
	return opened
}

// hexParts shows each section as it is.
func (m *File) hexParts() []part.Part {
	var parts []part.Part
	for _, s := range m.stored {
		shown := []part.Extent{s.Stored}
		p := part.Part{Key: "hex " + s.Name, Reads: shown, Shows: shown, Hex: &part.Hex{Bytes: part.Stored(part.Join(m.Blob, shown))}}
		if s.Kind == program.Code || s.Kind == program.Stubs {
			p.Role = part.Code
		}
		parts = append(parts, p)
	}
	return parts
}

// storedTables returns the sections, and the derived tables as far as they lie outside those.
func (m *File) storedTables() []derived {
	var tables []derived
	var stored []part.Extent
	for _, s := range m.stored {
		tables, stored = append(tables, derived{s.Name, []part.Extent{s.Stored}}), append(stored, s.Stored)
	}
	stored = merged(stored)
	inside := func(e part.Extent) bool {
		i := sort.Search(len(stored), func(i int) bool { return stored[i].End() > e.Off })
		return i < len(stored) && stored[i].Off <= e.Off && stored[i].End() >= e.End()
	}
	for _, table := range m.derived {
		if outside := slices.DeleteFunc(merged(table.extents), inside); len(outside) > 0 {
			tables = append(tables, derived{table.name, outside})
		}
	}
	return tables
}

// hashParts accounts for the stored form of the sections and tables, which the other views show by
// meaning. Each hash is a consequence, and a finding only when nothing else in the file explains it.
func (m *File) hashParts() []part.Part {
	var parts []part.Part
	var hashed []derived
	unread := m.Blob.Size()
	for _, table := range m.storedTables() {
		if unread -= part.Join(m.Blob, table.extents).Size(); unread < 0 {
			break // they overlap, and the rest is left to hex
		}
		// An empty view of its own lets the padding after a table pair with the other side's.
		parts = append(parts, part.Part{Key: "stored " + table.name, Label: table.name, Shows: table.extents, Rows: part.RowsOf()})
		hashed = append(hashed, table)
	}
	return append(parts, part.Part{Key: "sections and tables as stored", Rows: func(yield func(part.Row, error) bool) {
		for _, table := range hashed {
			hash, data := xxh3.New(), part.Join(m.Blob, table.extents)
			err := part.Copy(hash, data)
			if !yield(part.Property(table.name, part.Derived, fmt.Sprintf("%d bytes, hash %016x", data.Size(), hash.Sum64())), err) || err != nil {
				return
			}
		}
	}})
}

// merged returns the bytes of the extents as few extents, in order.
func merged(extents []part.Extent) []part.Extent {
	var all []part.Extent
	for _, e := range slices.SortedFunc(slices.Values(extents), func(a, b part.Extent) int { return cmp.Compare(a.Off, b.Off) }) {
		if last := len(all) - 1; last >= 0 && e.Off <= all[last].End() {
			all[last].Len = max(all[last].Len, e.End()-all[last].Off)
		} else if e.Len > 0 {
			all = append(all, e)
		}
	}
	return all
}
