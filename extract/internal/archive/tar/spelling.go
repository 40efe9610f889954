package tar

import (
	"bytes"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"bindiff/extract/internal/kit/listing"
	"bindiff/extract/internal/pkg/sums"
	"bindiff/internal/part"
)

// A speller describes headers by how they depart from the plainest way to write their entry.
type speller struct {
	listing.Spellings
	member  *member
	text    []byte
	started bool
	// Whether a header has shown the archiver's process ID, or its clock.
	hasPID, hasClock bool
}

func (s *speller) describe(m *member) {
	s.member, s.text = m, s.text[:0]
	if !s.started {
		s.started = true
		s.Add(part.Property("format", part.Encoding, m.header.dialect().name).
			Advise("Make the archive with the same tar and the same --format in every build."))
	}
	for i := range m.extensions {
		s.extension(&m.extensions[i])
		s.text = append(s.text, "; "...)
	}
	s.header(&m.header, "file", m.Size)
	if kind := m.header.kind(); kind == kindOldFile || kind == kindFile && m.Mode.Type() == listing.Directory {
		s.note("type %q", kind)
	}
	if m.sparse != nil {
		s.note("sparse in %d runs (map %016x)", len(m.sparse.numbers)/2, m.sparse.stored.Sum64())
	}
	s.Header(m.Name, s.text)
}

func (s *speller) note(format string, args ...any) {
	s.text = fmt.Appendf(append(s.text, ", "...), format, args...)
}

// remark is note without the cost of formatting, for what ordinary archives say of every file.
func (s *speller) remark(subject, text string) {
	s.text = append(append(append(append(s.text, ", "...), subject...), ' '), text...)
}

func (s *speller) extension(x *extension) {
	s.unused("after an extension header", x.data[x.size:])
	switch kind := x.header.kind(); kind {
	case kindLongName:
		s.header(&x.header, "long name", int64(x.size))
		s.longText(x, s.member.Name)
	case kindLongLink:
		s.header(&x.header, "long link", int64(x.size))
		s.longText(x, s.member.Link)
	default:
		s.header(&x.header, "pax "+string(rune(kind)), int64(x.size))
		s.records(x)
	}
}

func (s *speller) longText(x *extension, used string) {
	if rest, found := bytes.CutPrefix(x.data[:x.size], []byte(used)); !found {
		s.note("overridden %q", x.data[:x.size])
	} else if string(rest) != "\x00" {
		s.note("ended by %q", rest)
	}
}

func (s *speller) records(x *extension) {
	size := 0
	for _, r := range x.records {
		size += recordSize(r)
		switch {
		case x.header.kind() == kindGlobal && r.key == "comment" && sums.HashOf(r.value) != 0:
			s.Add(part.Property("global comment, where git archive puts the commit", part.Plain, r.value))
		case x.header.kind() == kindGlobal:
			s.Add(part.Property("global "+r.key, part.Plain, strconv.Quote(r.value)))
		case strings.HasPrefix(r.key, sparsePrefix):
		case s.isListed(r):
			s.remark("record", r.key)
		default:
			s.note("record %s=%q", r.key, r.value)
		}
	}
	if size != x.size {
		s.note("records spelled %q", x.data[:x.size])
	}
}

// recordSize is the length of a record whose length has no sign or leading zero.
func recordSize(r record) int {
	bare := len(r.key) + len(r.value) + len(" =\n")
	return bare + len(strconv.Itoa(bare+len(strconv.Itoa(bare))))
}

// isListed reports whether the file list shows the record's value.
func (s *speller) isListed(r record) bool {
	m := s.member
	if text := m.textFor(r.key); text != nil {
		return *text == r.value
	}
	if number := m.numberFor(r.key); number != nil {
		return strconv.FormatInt(*number, 10) == r.value
	}
	if t, ok := parseTime(r.value); ok && r.key == "mtime" {
		return t.Equal(m.Time)
	}
	return true
}

func (s *speller) header(h *block, kind string, size int64) {
	m, d := s.member, h.dialect()
	s.text = append(append(append(append(s.text, kind...), " in "...), d.name...), " header"...)
	if magic := h.bytes(magicField); string(magic) != ustarMagic && d != gnu && !part.IsZero(magic) {
		s.note("magic %q", magic)
	}
	s.name(h)
	s.string(h, linkField, m.Link)
	s.string(h, userField, m.User)
	s.string(h, groupField, m.Group)
	s.number(h, modeField, int64(m.Mode&0o7777))
	s.number(h, uidField, m.UID)
	s.number(h, gidField, m.GID)
	if m.sparse != nil && h == &m.header {
		size = h.number(sizeField) // the map accounts for it
	} else if m.Mode.IsDevice() && h == &m.header {
		size = 0 // the file list has the device numbers in its place
	}
	s.number(h, sizeField, size)
	s.time(h)
	for _, device := range [...]struct {
		field
		value int64
	}{{majorField, m.Major}, {minorField, m.Minor}} {
		if !part.IsZero(h.bytes(device.field)) {
			s.remark(device.name, "set")
			s.number(h, device.field, device.value)
		}
	}
	for _, f := range [...]field{d.atime, d.ctime} {
		if !part.IsZero(h.bytes(f)) {
			s.remark(f.name, "set")
			s.number(h, f, h.number(f))
		}
	}
	s.checksum(h)
	if h.kind() == kindSparse && d == gnu {
		s.unused("in the header", h[d.unused:gnuSparseField.off])
		s.unused("at the header's end", h[gnuRealSizeField.off+gnuRealSizeField.len:])
	} else {
		s.unused("at the header's end", h[d.unused:d.end])
	}
}

func (s *speller) time(h *block) {
	listed := s.member.Time.Unix()
	switch stored := h.number(mtimeField); {
	case stored == listed+1 && s.member.Time.Nanosecond() > 0: // as Python's tarfile does
		s.remark("mtime", "rounded up")
		listed++
	case stored != listed && stored != 0 && h != &s.member.header && !s.hasClock:
		s.hasClock = true
		s.Add(part.Property("time of extension headers", part.Timestamp, time.Unix(stored, 0).UTC().Format(time.DateTime)).
			Advise("Pass tar --pax-option=exthdr.mtime=0,globexthdr.mtime=0, or use --format=gnu."))
	}
	s.number(h, mtimeField, listed)
}

func (s *speller) checksum(h *block) {
	stored := h.bytes(checksumField)
	switch {
	case h.number(checksumField) != h.checksum() && h.checksumHolds():
		s.note("signed checksum %q", stored)
	case h.number(checksumField) != h.checksum():
		s.Oddity(part.BadChecksum, fmt.Sprintf("%s: header checksum is %q, should be %06o", s.member.Name, stored, h.checksum()))
	case !isOctal(stored[:6]) || string(stored[6:]) != "\x00 ":
		s.digits(checksumField, stored)
	}
}

func (s *speller) name(h *block) {
	m, prefix := s.member, h.dialect().prefix
	s.unusedAfterText(h, prefix)
	s.unusedAfterText(h, nameField)
	name := h.text(nameField)
	if len(h.text(prefix)) == 0 && (string(name) == m.Name || len(name) == nameField.len && strings.HasPrefix(m.Name, string(name))) {
		return
	}
	if whole := h.name(); whole != m.Name {
		s.remark("name", strconv.Quote(s.namePattern(whole)))
	} else {
		s.remark("name", "split")
	}
}

// namePattern spells a made-up name as GNU tar's --pax-option does, with %d for the file's folder
// and %f for its base name. It also reports the process ID that such names may hold.
func (s *speller) namePattern(name string) string {
	for _, marker := range [...]string{"PaxHeader", "GNUSparseFile"} {
		start := strings.LastIndex(name, marker)
		if start < 0 {
			continue
		}
		middle, base, _ := strings.Cut(name[start:], "/")
		if _, pid, found := strings.Cut(middle, "."); found && pid != "0" && pid != "" && !s.hasPID {
			s.hasPID = true
			s.Add(part.Property("process ID in header names", part.RandomID, pid).
				Advise("Pass tar --pax-option=exthdr.name=%d/PaxHeaders/%f, or use --format=gnu."))
		}
		folder, file := path.Split(strings.TrimSuffix(s.member.Name, "/"))
		if (name[:start] == folder || folder == "" && name[:start] == "./") && (base == file || len(name) >= nameField.len-1 && strings.HasPrefix(file, base)) {
			return "%d/" + middle + "/%f"
		}
	}
	return name
}

func (s *speller) string(h *block, f field, listed string) {
	text := h.text(f)
	if string(text) != listed[:min(len(listed), f.len)] {
		s.remark(f.name, strconv.Quote(string(text)))
	}
	s.unusedAfterText(h, f)
}

func (s *speller) unusedAfterText(h *block, f field) {
	if rest := h.bytes(f)[len(h.text(f)):]; !part.IsZero(rest) {
		s.unused("after the "+f.name, rest)
	}
}

func (s *speller) unused(where string, data []byte) {
	if !part.IsZero(data) {
		s.Oddity(part.Padding, fmt.Sprintf("%s: unused bytes %s: %q", s.member.Name, where, bytes.TrimRight(data, "\x00")))
	}
}

func (s *speller) number(h *block, f field, listed int64) {
	data := h.bytes(f)
	switch n, ok := parseNumber(data); {
	case !ok || n != listed && f != modeField || f == modeField && n&0o7777 != listed:
		s.remark(f.name, strconv.Quote(string(data)))
	case data[0]&0x80 != 0:
		s.note("%s in base 256 (%#x)", f.name, n-listed)
	default:
		if n != listed {
			s.note("mode with type %#o", n-listed)
		}
		if !isOctal(data[:f.len-1]) || data[f.len-1] != 0 {
			s.digits(f, data)
		}
	}
}

// digits notes what surrounds a number's digits.
func (s *speller) digits(f field, data []byte) {
	number := bytes.TrimLeft(data, " ")
	rest := bytes.TrimLeft(number, "01234567")
	if len(number) < len(data) {
		s.remark(f.name, "padded with spaces")
	}
	s.remark(f.name, "ends in ")
	s.text = strconv.AppendQuote(s.text, string(rest))
}

func isOctal(data []byte) bool {
	for _, c := range data {
		if c&0xf8 != '0' {
			return false
		}
	}
	return true
}
