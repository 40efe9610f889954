package native

import (
	"bytes"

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

// goParts returns the views of a Go program's build ID and build information.
func (m *File) goParts() []part.Part {
	var parts []part.Part
	for _, s := range m.stored[:min(len(m.stored), maxGoSections)] {
		if s.Kind != program.Code && s.Kind != program.Variables {
			continue
		}
		head, _ := part.Read(m.Blob, s.Stored.Off, min(s.Stored.Len, goSearched)) // nil holds neither
		if rest, found := bytes.CutPrefix(head, []byte(goIDStart)); found {
			if id, _, ended := bytes.Cut(rest, []byte(goIDEnd)); ended {
				at := part.Extent{Off: s.Stored.Off, Len: int64(len(goIDStart) + len(id) + len(goIDEnd))}
				m.Carve("Go build ID", program.Opaque, at)
				parts = append(parts, part.Part{Key: "Go build ID", Rows: part.RowsOf(part.Property("Go build ID", part.BuildID, string(id)))})
			}
		}
		if start := int64(bytes.Index(head, []byte(goInfoMagic))); start >= 0 && s.Kind == program.Variables {
			parts = append(parts, m.goInfo(part.Extent{Off: s.Stored.Off + start, Len: min(s.Stored.Len-start, provenance.MaxSize)}))
		}
	}
	return parts
}

// maxGoSections is more sections than Go's linker writes; an object file can have very many.
const maxGoSections = 32

func (m *File) goInfo(at part.Extent) part.Part {
	data, _ := part.Read(m.Blob, at.Off, at.Len) // nil gives an empty view
	m.golang = provenance.GoBuildInfo(data)
	view := m.golang.Part("Go build information", at)
	for _, e := range view.Shows {
		m.Carve(view.Key, program.Opaque, e)
	}
	m.CountedStrings = true
	return view
}
