package tar

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// A member is a file's header, with the extension headers before it.
type member struct {
	listing.Entry
	header     block
	extensions []extension
	data       part.Extent // as declared, after any sparse map
	sparse     *sparseMap
}

// An extension is a header whose data describes the next file, or the whole archive.
type extension struct {
	header  block
	data    []byte // with the padding
	size    int
	records []record
}

type record struct{ key, value string }

// A reader reads members from anywhere in an archive.
type reader struct {
	part.ReadAhead
	limits limits.Limits
}

func newReader(blob part.Blob, lim limits.Limits) *reader {
	return &reader{part.ReadAhead{Blob: blob}, lim}
}

func padded(size int64) int64 { return (size + blockSize - 1) &^ (blockSize - 1) }

// maxExtensions is far above the one of each kind that a file needs.
const maxExtensions = 64

// read reads the member at off into m.
func (r *reader) read(m *member, off int64) error {
	m.extensions, m.sparse = m.extensions[:0], nil
	for start := off; ; {
		data, err := r.Read(off, blockSize)
		if err != nil {
			return err
		}
		m.header = block(data)
		if len(m.extensions) > 0 && part.IsZero(data) {
			return fmt.Errorf("at offset %d: no file follows the extension header", start)
		}
		if !m.header.plausible() || len(m.extensions) > maxExtensions {
			return fmt.Errorf("at offset %d: the header is corrupt", off)
		}
		m.data = part.Extent{Off: off + blockSize, Len: m.header.number(sizeField)}
		if !slices.Contains([]byte{kindPax, kindSolaris, kindGlobal, kindLongName, kindLongLink}, m.header.kind()) {
			break
		}
		if err := r.readExtension(m, start); err != nil {
			return err
		}
		off = m.data.Off + padded(m.data.Len)
	}
	m.interpret()
	if err := r.readSparseMap(m); err != nil {
		return fmt.Errorf("at offset %d: %w", off, err)
	}
	return nil
}

func (r *reader) readExtension(m *member, start int64) error {
	size := min(m.data.Len, r.Blob.Size())
	if err := limits.Check(limits.ParseBytes, "bytes of extension headers", m.data.Off-start+size, r.limits.ParseBytes); err != nil {
		return err
	}
	data, err := r.Read(m.data.Off, padded(size))
	if err != nil {
		return err
	}
	x := extension{header: m.header, data: bytes.Clone(data), size: int(size)}
	if kind := x.header.kind(); kind != kindLongName && kind != kindLongLink {
		var ok bool
		if x.records, ok = parseRecords(string(data[:size])); !ok {
			return fmt.Errorf("at offset %d: the pax header is corrupt", m.data.Off)
		}
	}
	m.extensions = append(m.extensions, x)
	return nil
}

// parseRecords reads records of the form "LENGTH KEY=VALUE\n".
func parseRecords(text string) (records []record, ok bool) {
	for text != "" {
		digits, _, _ := strings.Cut(text, " ")
		n, err := strconv.Atoi(digits)
		if err != nil || n < len(digits)+2 || n > len(text) || text[n-1] != '\n' {
			return nil, false
		}
		key, value, found := strings.Cut(text[len(digits)+1:n-1], "=")
		if !found {
			return nil, false
		}
		records, text = append(records, record{key, value}), text[n:]
	}
	return records, true
}

// interpret sets the entry from the headers.
func (m *member) interpret() {
	h := &m.header
	m.Entry = listing.Entry{
		Name:  h.name(),
		Mode:  listing.Mode(h.number(modeField) & 0o7777),
		UID:   h.number(uidField),
		GID:   h.number(gidField),
		User:  reuse(m.User, h.text(userField)),
		Group: reuse(m.Group, h.text(groupField)),
		Size:  m.data.Len,
		Time:  time.Unix(h.number(mtimeField), 0),
		Link:  string(h.text(linkField)),
	}
	for _, f := range [...]field{h.dialect().atime, h.dialect().ctime} {
		if seconds := h.number(f); seconds != 0 {
			m.addTime(f.name, time.Unix(seconds, 0))
		}
	}
	for i := range m.extensions {
		switch x := &m.extensions[i]; x.header.kind() {
		case kindLongName:
			m.Name = string(untilZero(x.data[:x.size]))
		case kindLongLink:
			m.Link = string(untilZero(x.data[:x.size]))
		case kindPax, kindSolaris:
			for _, r := range x.records {
				m.apply(r)
			}
		}
	}
	m.setType()
}

// reuse saves an allocation for a name that the last member had too.
func reuse(last string, text []byte) string {
	if last == string(text) {
		return last
	}
	return string(text)
}

func (m *member) setType() {
	m.data.Len = m.Size
	switch kind := m.header.kind(); kind {
	case kindHardLink, kindSymlink, kindChar, kindBlock, kindDirectory, kindFIFO:
		m.Mode |= [...]listing.Mode{0, listing.Symlink, listing.CharDevice, listing.BlockDevice, listing.Directory, listing.FIFO}[kind-kindHardLink]
		m.HardLink, m.data.Len = kind == kindHardLink, 0
		if m.Mode.IsDevice() {
			m.Major, m.Minor = m.header.number(majorField), m.header.number(minorField)
		}
	case kindOldFile, kindFile, kindSparse:
		if strings.HasSuffix(m.Name, "/") && m.Size == 0 {
			m.Mode |= listing.Directory
		} else {
			m.Mode |= listing.Regular
		}
	default: // POSIX says to read an unknown kind as a file
		m.Mode |= listing.Regular
		m.Extra = append(m.Extra, listing.Attribute{Name: "type", Value: string(rune(kind)), Role: part.Content})
	}
}

// apply lets a pax record override the header. One that does not is listed as an attribute.
func (m *member) apply(r record) {
	if text := m.textFor(r.key); text != nil {
		*text = r.value
		return
	}
	if number := m.numberFor(r.key); number != nil {
		if n, err := strconv.ParseUint(r.value, 10, 62); err == nil {
			*number = int64(n)
			return
		}
	}
	if t, ok := parseTime(r.value); ok && strings.HasSuffix(r.key, "time") {
		if r.key == "mtime" {
			m.Time = t
		} else {
			m.addTime(r.key, t)
		}
		return
	}
	if strings.HasPrefix(r.key, sparsePrefix) {
		return
	}
	attribute := listing.Attribute{Name: r.key, Value: strconv.Quote(r.value), Role: part.Attributes}
	if r.key == "comment" {
		attribute.Role = part.Plain
	}
	m.Extra = append(m.Extra, attribute)
}

func (m *member) textFor(key string) *string {
	switch key {
	case "path":
		return &m.Name
	case "linkpath":
		return &m.Link
	case "uname":
		return &m.User
	case "gname":
		return &m.Group
	}
	return nil
}

func (m *member) numberFor(key string) *int64 {
	switch key {
	case "size":
		return &m.Size
	case "uid":
		return &m.UID
	case "gid":
		return &m.GID
	}
	return nil
}

func (m *member) addTime(name string, t time.Time) {
	m.Extra = append(m.Extra, listing.Attribute{Name: name, Value: string(listing.AppendTime(nil, t)), Role: part.MTime})
}

// parseTime reads decimal seconds with up to nine digits of fraction.
func parseTime(text string) (time.Time, bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	seconds, err := strconv.ParseInt(whole, 10, 56)
	if err != nil || len(fraction) > 9 {
		return time.Time{}, false
	}
	nanos, err := strconv.ParseUint(fraction+"000000000"[len(fraction):], 10, 32)
	if strings.HasPrefix(whole, "-") {
		return time.Unix(seconds, -int64(nanos)), err == nil
	}
	return time.Unix(seconds, int64(nanos)), err == nil
}
