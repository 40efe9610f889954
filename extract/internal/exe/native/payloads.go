package native

import (
	"slices"

	"bindiff/extract/internal/program"
	"bindiff/extract/internal/program/dwarf"
	"bindiff/internal/part"
)

// findPayloads searches the sections and tables, but for the members that the format knows, and
// keeps what it finds out of the code and data. Tables count because PyInstaller stretches a Mach-O
// file's string table over its package.
func (m *File) findPayloads(members []part.Part) []part.Part {
	var known []part.Extent
	for i := range members {
		known = append(known, members[i].Shows...)
	}
	host, unread := &m.host, m.Blob.Size()
	for _, table := range m.storedTables() {
		for _, e := range table.extents {
			if unread -= e.Len; unread >= 0 && !dwarf.IsSection(debugName(table.name)) { // below 0, they overlap
				host.Search(table.name, e, known...)
			}
		}
	}
	for _, found := range host.Payloads {
		m.Carve("payload", program.Opaque, found.Extent)
	}
	if labels := host.Labels(); len(labels) > 0 {
		for _, symbol := range m.Symbols {
			if label := labels[m.Locate(symbol.Addr).Off]; label != nil && symbol.Name != 0 && symbol.Rank != program.MadeUp {
				*label = m.SymbolName(symbol.Name)
			}
		}
	}
	return host.Parts
}

// addAppended adds what lies after the sections and belongs to none of the parts, as the archive of
// a self-extracting program does.
func (m *File) addAppended(opened *part.Opened) {
	if m.End > 0 {
		opened.Parts = slices.Concat(opened.Parts, m.host.Appended(m.End, opened.Parts))
	}
	opened.Payloads = m.host.Payloads
}
