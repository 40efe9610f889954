package elfview

import (
	"debug/elf"
	"fmt"
	"io"
	"strconv"

	"bindiff/internal/elffile"
	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

func (p *printer) hexDump() {
	found, relocated := false, p.relocatedSections()
	for i := range p.f.Sections {
		if s := &p.f.Sections[i]; s.Name == p.opts.Section || strconv.Itoa(i) == p.opts.Section {
			found = true
			p.hexSection(s, relocated[i])
		}
	}
	if !found {
		p.note(fmt.Errorf("the file has no section %q", p.opts.Section))
	}
}

func (p *printer) hexSection(s *elffile.Section, relocated bool) {
	if s.Size == 0 || s.Type == elf.SHT_NOBITS {
		p.linef("Section '%s' has no data to dump.", p.sectionName(s))
		return
	}
	p.linef("\nHex dump of section '%s':", p.sectionName(s))
	if relocated {
		p.line(" NOTE: This section has relocations against it, but these have NOT been applied to this dump.")
	}
	rows := &hexRows{output: &p.output, appendRow: elftext.HexRow(s.Addr)}
	if compression, ok := p.f.Compression(s); ok {
		p.note(p.f.Decompress(rows, compression))
	} else {
		_, err := io.Copy(rows, part.NewReader(p.f.Data(s)))
		p.note(err)
	}
	rows.endRow()
	p.endLine()
}

func (p *printer) relocatedSections() map[int]bool {
	targets := map[int]bool{}
	for i := range p.f.Sections {
		s := &p.f.Sections[i]
		if (s.Type == elf.SHT_REL || s.Type == elf.SHT_RELA) && s.Size > 0 {
			targets[int(s.Info)] = true
		}
	}
	return targets
}

// hexRows prints the bytes written to it, 16 to a row.
type hexRows struct {
	*output
	appendRow func(dst []byte, off int64, data []byte) []byte
	off       int64
	row       [16]byte
	held      int
}

func (h *hexRows) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		n := copy(h.row[h.held:], rest)
		if h.held, rest = h.held+n, rest[n:]; h.held == len(h.row) {
			h.endRow()
		}
	}
	return len(data), h.err
}

func (h *hexRows) endRow() {
	if h.held > 0 {
		h.buf = h.appendRow(h.buf, h.off, h.row[:h.held])
		h.off, h.held = h.off+int64(h.held), 0
		h.endLine()
	}
}
