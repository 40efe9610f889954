package elfview

import (
	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
)

func (p *printer) notes() {
	regions := &buildRegions{last: map[uint32][2]uint64{}}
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
			p.noteRow(note, regions)
		}
	}
}

func (p *printer) noteRow(n elffile.Note, regions *buildRegions) {
	var description string
	owner, width := n.Owner, 20
	if isBuildAttribute(n) {
		owner, width, description = buildAttribute(n.Name), 28, p.buildRegion(regions, n)
	} else {
		description = elftext.NoteDescription(p.f, n)
	}
	if len(n.Name) == 0 {
		owner = "(NONE)"
	}
	p.text("  ")
	p.left(string(elftext.AppendName(nil, []byte(owner))), width)
	p.linef(" 0x%08x\t%s\t%s", n.Desc.Len, elftext.NoteType(p.f, n), description)
}
