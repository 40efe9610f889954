package program

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"bindiff/internal/part"
)

const (
	hexRow = 16
	// leastText is the length from which printable bytes among other data are shown as a string.
	leastText = 4
	// longData is the size from which rows of hex start anew at places that the content picks, so
	// that they line up again after an insertion.
	longData = 1 << 10
)

// dataRows shows data as pointers, strings, runs of zeros and hex, without offsets. Only strings are
// left to the text rules.
func (s *scan) dataRows(data []byte, target func(*site) string) []part.Row {
	var rows []part.Row
	at := 0
	for i := range s.sites {
		site := &s.sites[i]
		if start := min(int(site.Start), len(s.data)); start > at {
			rows = s.plainRows(rows, at, start)
		}
		name := target(site)
		row := part.Row{Text: "  pointer to "}.Mark(pick(strings.HasPrefix(name, `"`), part.Plain, part.Content), name)
		rows = append(rows, row.Add(pick(site.counted, ", and its length", "")+s.layout.fixupNote(site)))
		at = max(at, int(site.End))
	}
	if at < len(data) {
		rows = s.plainRows(rows, at, len(data))
	} else if len(rows) == 0 && len(s.data) > 0 {
		rows = append(rows, part.Row{}.Mark(part.Content, "  zeros"))
	}
	return rows
}

func zeroRow(n int) part.Row { return part.Row{}.Mark(part.Content, fmt.Sprintf("  %d zero bytes", n)) }

func showing(data []byte, row part.Row) part.Row {
	row.Data = data
	return row
}

// fixupNote names the type of a site's fixup.
func (l *Layout) fixupNote(s *site) string {
	if s.fixup == nil || l.FixupName == nil {
		return ""
	}
	if name := l.FixupName(s.fixup.Type); name != "" {
		return "  (" + name + ")"
	}
	return ""
}

// plainRows appends the rows for the loaded bytes between two offsets, which hold no reference.
func (s *scan) plainRows(rows []part.Row, at, end int) []part.Row {
	long := end-at >= longData
	for at < end {
		data := s.data[at:end]
		zeros, text := len(data)-len(bytes.TrimLeft(data, "\x00")), textLength(data)
		switch {
		case zeros >= 2*hexRow:
			zeros = pick(zeros == len(data), zeros, zeros&^(hexRow-1))
			rows, at = append(rows, showing(data[:zeros], zeroRow(zeros))), at+zeros
		case s.isCounted(data):
			size := 1 + int(data[0])
			rows, at = stringRows(rows, "counted ", data[1:size], data[1:size]), at+size
		case text >= leastText && isString(data, leastText):
			rows = stringRows(rows, "", data[:text], data[:min(text+1, len(data))])
			rows, at = s.fillRow(rows, at+text, end)
		default:
			n := s.hexLength(data, long)
			line := []byte(" ")
			for word := range slices.Chunk(data[:n], 4) {
				line = hex.AppendEncode(append(line, ' '), word)
			}
			rows, at = append(rows, part.Row{Data: data[:n]}.Mark(part.Content, string(line))), at+n
		}
	}
	return rows
}

// isCounted reports whether data starts with a string that follows its length, as those of Rust's
// format templates do.
func (s *scan) isCounted(data []byte) bool {
	const longest = 127
	size := int(data[0])
	return s.layout.CountedStrings && size >= leastText && size <= longest && textLength(data[1:min(len(data), longest+2)]) == size
}

// stringRows appends the rows for a string, which is stored as data.
func stringRows(rows []part.Row, kind string, text, data []byte) []part.Row {
	lines := TextLines(text)
	for i, line := range lines {
		size := pick(i < len(lines)-1, bytes.IndexByte(data, '\n')+1, len(data))
		rows, data = append(rows, part.Row{Text: "  " + kind, Data: data[:size]}.Mark(part.Plain, `"`+line+`"`)), data[size:]
	}
	return rows
}

// fillRow skips the zeros after a string. It tells more than one by where they end, which for an
// array of a fixed size does not depend on the string's length.
func (s *scan) fillRow(rows []part.Row, at, end int) ([]part.Row, int) {
	next := end - len(bytes.TrimLeft(s.data[at:end], "\x00"))
	switch {
	case next > at+1:
		rows = append(rows, part.Row{Data: s.data[at+1 : next]}.Mark(part.Content, fmt.Sprintf("  zeros up to byte %d", next)))
	case next == at && at == len(s.data):
		rows = append(rows, part.Row{}.Mark(part.Content, "  no NUL"))
	}
	return rows, next
}

// hexLength is how many bytes the next row of hex takes.
func (s *scan) hexLength(data []byte, long bool) int {
	const clearText = 8
	n := 1
	for ; n < min(hexRow, len(data)); n++ {
		if textLength(data[n-1:n]) == 0 && textLength(data[n:min(n+clearText, len(data))]) == clearText && isString(data[n:], clearText) {
			break
		}
		if data[n-1] >= 0x80 && s.isCounted(data[n:]) {
			break
		}
		if long && n+4 <= len(data) && Mix(1, uint64(data[n])|uint64(data[n+1])<<8|uint64(data[n+2])<<16|uint64(data[n+3])<<24)>>56 == 0 {
			break
		}
	}
	return n
}
