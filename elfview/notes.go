package elfview

import (
	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
)

func (p *printer) notes() {
	for _, table := range p.f.NoteTables() {
		if table.Extent.Len == 0 {
			continue
		}
		if table.Section != nil {
			p.linef("\nDisplaying notes found in: %s", p.sectionName(table.Section))
		} else {
			p.linef("\nDisplaying notes found at file offset 0x%08x with length 0x%08x:", table.Extent.Off, table.Extent.Len)
		}
		p.line("  Owner                Data size \tDescription")
		for note, err := range table.All() {
			if p.note(err); err != nil || p.err != nil {
				break
			}
			p.noteRow(note)
		}
	}
}

func (p *printer) noteRow(n elffile.Note) {
	owner := string(elftext.AppendName(nil, []byte(n.Owner)))
	if len(n.Name) == 0 {
		owner = "(NONE)"
	}
	p.left("  "+owner, 22)
	p.linef(" 0x%08x\t%s\t%s", n.Desc.Len, elftext.NoteType(p.f, n), elftext.NoteDescription(p.f, n))
}
