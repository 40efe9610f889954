package elf

import (
	"bindiff/extract/internal/dwarf"
	"bindiff/extract/internal/machine"
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

// A handler shows one kind of section. If it returns no parts, the section is left to the other views.
type handler struct {
	match func(*section) bool
	parts func(*file, *section) []part.Part
}

// handlers is tried in order on each section, before any other view.
var handlers = []handler{
	{named(".hip_fatbin", ".nv_fatbin", "__nv_relfatbin", ".llvm.offloading"), (*file).memberParts},
}

// specialParts takes and shows the sections that have a format of their own.
func (f *file) specialParts() []part.Part {
	parts, sections := dwarf.Parts(f.File, f.env)
	for _, s := range sections {
		f.take(s)
	}
	for _, h := range handlers {
		for s := range f.free(h.match) {
			if shown := h.parts(f, s); len(shown) > 0 {
				f.take(s)
				parts = append(parts, shown...)
			}
		}
	}
	return parts
}

// memberParts shows a section as a nested blob.
func (f *file) memberParts(s *section) []part.Part {
	extent := []part.Extent{s.Extent}
	return []part.Part{{
		Key: s.Name, Command: "readelf --wide --decompress --hex-dump=" + s.Name + " {}", Reads: extent, Shows: extent,
		Member: func(d part.Decoder) (part.Blob, error) { return f.Contents(s, d) },
	}}
}

// specialTables returns the tables of the code and data, adjusted or added to for the file's machine.
// layout.Ref turns an address into a reference, which a table's Rows can name as symbol+offset.
func (f *file) specialTables(_ *machine.Layout, tables []part.Table) []part.Table { return tables }

// markSpecialName appends a symbol's name to its row.
func (f *file) markSpecialName(row part.Row, name string) part.Row {
	return row.Add(elftext.Demangle(name))
}

// markSpecialSection returns the row of a section, whose text starts with its name.
func (f *file) markSpecialSection(s *section, text string) part.Row {
	if followsContent(s) {
		return part.Keyed(s.Name).Mark(part.Derived, text)
	}
	return part.Keyed(s.Name).Add(text)
}
