package native

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/program"
	"bindiff/internal/part"
)

// Open finishes the image, and puts its parts between the format's views and its members.
func (m *Image) Open(views, members []part.Part) *part.Opened {
	opened := &part.Opened{Code: part.Processor}
	for _, s := range m.sections {
		if s.Data.Len > 0 {
			opened.Regions = append(opened.Regions, part.Region{Name: s.Name, Extent: s.Data})
		}
	}
	if m.env.Raw() {
		opened.Parts = slices.Concat(views, m.hexParts(), members)
		return opened
	}
	goViews := m.goParts()
	debugViews := m.debugParts()
	code := part.Part{Key: "code and data", Records: func() (*part.Records, error) {
		return &part.Records{Tables: m.program().Layout(m.env.Each).Tables()}, nil
	}}
	opened.Parts = slices.Concat(views, goViews, []part.Part{code}, debugViews, members, m.hashParts())
	return opened
}

// hexParts shows each section as it is.
func (m *Image) hexParts() []part.Part {
	var parts []part.Part
	for _, s := range m.sections {
		if s.Data.Len == 0 {
			continue
		}
		shown := []part.Extent{s.Data}
		p := part.Part{Key: "hex " + s.Name, Reads: shown, Shows: shown, Hex: &part.Hex{Bytes: part.Stored(part.Join(m.blob, shown))}}
		if s.Kind == program.Code || s.Kind == program.Stubs {
			p.Role = part.Code
		}
		parts = append(parts, p)
	}
	return parts
}

// storedTables returns the sections, and the derived tables as far as they lie outside those.
func (m *Image) storedTables() []derived {
	var tables []derived
	var stored []part.Extent
	for _, s := range m.sections {
		if s.Data.Len > 0 {
			tables, stored = append(tables, derived{s.Name, []part.Extent{s.Data}}), append(stored, s.Data)
		}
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
func (m *Image) hashParts() []part.Part {
	var parts []part.Part
	var hashed []derived
	unread := m.blob.Size()
	for _, table := range m.storedTables() {
		if unread -= part.Join(m.blob, table.extents).Size(); unread < 0 {
			break // they overlap, and the rest is left to hex
		}
		// An empty view of its own lets the padding after a table pair with the other side's.
		parts = append(parts, part.Part{Key: "stored " + table.name, Label: table.name, Shows: table.extents, Rows: part.RowsOf()})
		hashed = append(hashed, table)
	}
	return append(parts, part.Part{Key: "sections and tables as stored", Rows: func(yield func(part.Row, error) bool) {
		for _, table := range hashed {
			hash, data := xxh3.New(), part.Join(m.blob, table.extents)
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

// program returns the image for the machine package, with its sections cut around the carvings.
func (m *Image) program() program.Program {
	p := m.Program
	p.Symbols, p.Fixups = slices.Clone(p.Symbols), slices.Clone(p.Fixups)
	carved, unread := m.carvings(), m.blob.Size()
	for _, s := range m.sections {
		if unread -= s.Data.Len; unread < 0 {
			break // sections that overlap would multiply the work
		}
		add := func(name string, kind program.Kind, from, to int64) {
			if from < to {
				p.Sections = append(p.Sections, program.Section{
					Name: name, Kind: kind, Addr: s.Addr + uint64(from-s.Data.Off), Size: uint64(to - from),
					Data: part.Window(m.blob, from, to-from), EntrySize: s.EntrySize,
				})
			}
		}
		at, end := s.Data.Off, s.Data.End()
		for _, c := range carved[sort.Search(len(carved), func(i int) bool { return carved[i].End() > at }):] {
			if c.Off >= end {
				break
			}
			add(s.Name, s.Kind, at, c.Off)
			add(c.name, c.kind, max(at, c.Off), min(end, c.End()))
			at = c.End()
		}
		add(s.Name, s.Kind, at, end)
		if stored := uint64(s.Data.Len); stored < s.Size {
			p.Sections = append(p.Sections, program.Section{Name: s.Name, Addr: s.Addr + stored, Size: s.Size - stored})
		}
	}
	return p
}

// carvings returns the carvings and the derived tables in order, without overlaps.
func (m *Image) carvings() []carving {
	all := slices.Clone(m.carved)
	for _, table := range m.derived {
		for _, e := range merged(table.extents) {
			all = append(all, carving{e, table.name, program.Opaque})
		}
	}
	slices.SortStableFunc(all, func(a, b carving) int { return cmp.Compare(a.Off, b.Off) })
	kept, end := all[:0], int64(0)
	for _, c := range all {
		if start := max(c.Off, end); c.End() > start {
			c.Extent, end = part.Extent{Off: start, Len: c.End() - start}, c.End()
			kept = append(kept, c)
		}
	}
	return kept
}
