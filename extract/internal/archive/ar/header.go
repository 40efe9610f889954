package ar

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

const (
	headerSize    = 60
	nameTableName = "//"
	bsdNamePrefix = "#1/"
	longestName   = 1 << 16
)

// readMember reads the header at off, and records how it is spelled.
func (a *archive) readMember(off int64) (member, error) {
	data, err := a.Read(off, headerSize)
	if err != nil {
		return member{}, err
	}
	header := string(data)
	var spelling []byte
	number := func(name, text string, base int) int64 {
		n, err := strconv.ParseUint(strings.TrimSpace(text), base, 62)
		if err != nil {
			n = 0
		}
		if strings.TrimRight(text, " ") != strconv.FormatUint(n, base) {
			spelling = fmt.Appendf(spelling, ", %s %q", name, text)
		}
		return int64(n)
	}
	if _, err := strconv.ParseUint(strings.TrimSpace(header[48:58]), 10, 62); err != nil || header[58:] != "`\n" {
		return member{}, fmt.Errorf("at offset %d: the member header is corrupt", off)
	}
	m := member{start: off, Entry: listing.Entry{
		Time: time.Unix(number("mtime", header[16:28], 10), 0),
		UID:  number("uid", header[28:34], 10),
		GID:  number("gid", header[34:40], 10),
		Mode: listing.Mode(number("mode", header[40:48], 8)),
		Size: number("size", header[48:58], 10),
	}}
	if fileType := m.Mode &^ 0o7777; fileType != 0 {
		spelling = fmt.Appendf(spelling, ", mode with type %#o", uint32(fileType))
		m.Mode -= fileType
	}
	m.data = part.Extent{Off: off + headerSize, Len: m.Size}
	style, err := a.readName(&m, strings.TrimRight(header[:16], " "))
	if err != nil {
		return m, fmt.Errorf("at offset %d: %w", off, err)
	}
	if a.thin && m.Name != nameTableName && !isIndex(m.Name) {
		m.data.Len = 0
	}
	if m.Name == nameTableName {
		spelling = fmt.Appendf(spelling, ", fields %q", strings.TrimRight(header[16:48], " ")) // it is not listed
	}
	a.spellings.Header(m.Name, append([]byte(style), spelling...))
	return m, nil
}

// readName sets the name from the header's field, and says how that holds it.
func (a *archive) readName(m *member, field string) (style string, err error) {
	if digits, found := strings.CutPrefix(field, bsdNamePrefix); found && isDecimal(digits) {
		n, _ := strconv.ParseInt(digits, 10, 64)
		if n > min(m.Size, longestName) {
			return "", fmt.Errorf("a name of %d bytes does not fit its member", n)
		}
		name, err := a.Read(m.data.Off, n)
		m.Name = string(bytes.TrimRight(name, "\x00"))
		m.data.Off, m.data.Len, m.Size = m.data.Off+n, m.Size-n, m.Size-n
		if m.data.Off%8 == 0 && int(n)-len(m.Name) < 8 {
			return "BSD name, aligned", err
		}
		return fmt.Sprintf("BSD name and %d zeros", int(n)-len(m.Name)), err
	}
	// GNU ar leaves the slash of a name that filled the field in a thin archive's headers.
	reference := strings.TrimRight(strings.TrimSuffix(field, "/"), " ")
	if digits, found := strings.CutPrefix(reference, "/"); found && isDecimal(digits) {
		off, _ := strconv.Atoi(digits)
		m.Name, err = a.names.lookUp(off)
		return "name in table" + strings.ReplaceAll(field[len(reference):], " ", ""), err
	}
	if name, found := strings.CutSuffix(field, "/"); found && !strings.HasPrefix(field, "/") {
		m.Name = name
		return "name with slash", nil
	}
	m.Name = field
	return "bare name", nil
}

// isDecimal reports whether text is a number without leading zeros.
func isDecimal(text string) bool {
	n, err := strconv.ParseUint(text, 10, 31)
	return err == nil && strconv.FormatUint(n, 10) == text
}
