package elf

import (
	"bytes"
	"debug/elf"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"bindiff/elfview"
	"bindiff/internal/elffile"
	"bindiff/internal/part"
)

const debugLinkName = ".gnu_debuglink"

// notesPart shows the notes that no other view has taken, as readelf does.
func (f *file) notesPart() []part.Part {
	var shows []part.Extent
	var names []string
	for s := range f.free(ofType(elf.SHT_NOTE)) {
		f.take(s)
		if shows, names = append(shows, s.Extent), append(names, s.Name); !f.isPlainBuildID(s) {
			f.folded = append(f.folded, s)
		}
	}
	if len(shows) == 0 {
		return nil
	}
	rows := func(yield func(part.Row, error) bool) {
		wanted := true
		for row, err := range f.viewRows(elfview.Notes, markNote) {
			if name, ok := strings.CutPrefix(row.Text, "Displaying notes found in: "); ok {
				wanted = slices.Contains(names, name)
			}
			if wanted && !yield(row, err) {
				return
			}
		}
	}
	return []part.Part{{Key: string(elfview.Notes) + " {}", Reads: shows, Shows: shows, Rows: rows}}
}

// isPlainBuildID reports whether a section is a build ID's note and no more, which readelf shows whole.
func (f *file) isPlainBuildID(s *section) bool {
	const header = 16
	data, err := part.Read(f.Blob, s.Extent.Off, min(s.Extent.Len, header))
	return err == nil && s.Type == elf.SHT_NOTE && len(data) == header && string(data[12:]) == "GNU\x00" && f.Order.Uint32(data) == 4 &&
		int64(f.Order.Uint32(data[4:])) == s.Extent.Len-header && f.Order.Uint32(data[8:]) == elffile.NoteBuildID && len(f.id) == 2*int(s.Extent.Len-header)
}

func markNote(line string) part.Row {
	if row, ok := markAfter(line, part.BuildID, "Build ID: ", "GO BUILDID"); ok {
		return row
	}
	if row, ok := markAfter(line, part.Producer, "NT_GNU_GOLD_VERSION", "NT_GNU_ABI_TAG", "NT_GNU_PROPERTY_TYPE_0"); ok {
		return row
	}
	// A probe's place and the registers of its arguments follow from the code.
	if strings.Contains(line, "NT_STAPSDT") || strings.HasPrefix(line, "    Location: ") || strings.HasPrefix(line, "    Arguments: ") ||
		strings.HasPrefix(line, "Displaying notes found at") {
		return part.Row{}.Mark(part.Derived, line)
	}
	return part.Row{Text: line}
}

// debugLinkParts decodes the link to the debug file, if that is well formed.
func (f *file) debugLinkParts() (parts []part.Part) {
	for s := range f.free(named(debugLinkName)) {
		if _, _, ok := f.debugLink(s); ok {
			f.take(s)
			p := f.debugLinkPart(s)
			p.Shows = p.Reads
			parts = append(parts, p)
		}
	}
	return parts
}

// debugLink returns the file name and the CRC of a link: a string, zeros up to a multiple of 4, a word.
func (f *file) debugLink(s *section) (name string, crc uint32, ok bool) {
	const longest = 4 << 10
	data, err := part.Read(f.Blob, s.Extent.Off, min(s.Extent.Len, longest))
	if n := bytes.IndexByte(data, 0); err == nil && n >= 0 && s.Extent.Len == int64(n&^3+8) && len(data) == n&^3+8 {
		return string(data[:n]), f.Order.Uint32(data[len(data)-4:]), len(bytes.Trim(data[n:len(data)-4], "\x00")) == 0
	}
	return "", 0, false
}

func (f *file) debugLinkPart(s *section) part.Part {
	return part.Part{
		Key: debugLinkName, Command: hexDumpCommand(s), Reads: []part.Extent{s.Extent},
		Rows: part.Lazy(func() ([]part.Row, error) {
			name, crc, ok := f.debugLink(s)
			if !ok {
				return nil, nil
			}
			sum := part.Property("CRC", part.BuildID, fmt.Sprintf("%08x", crc))
			if debug := f.debug(); debug != nil {
				if h := crc32.NewIEEE(); part.Copy(h, debug.Blob) == nil && h.Sum32() != crc {
					sum = sum.Mark(part.BadChecksum, " (not that of the debug file)")
				}
			}
			return []part.Row{part.Property("debug file", part.BuildID, name), sum}, nil
		}),
	}
}
