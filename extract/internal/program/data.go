package program

import (
	"bytes"
	"encoding/hex"
	"fmt"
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

// dataRows shows data as pointers, strings, runs of zeros and hex, without offsets.
func (s *scan) dataRows(data []byte, target func(*site) string) []part.Row {
	var rows []part.Row
	at := 0
	for i := range s.sites {
		site := &s.sites[i]
		if start := min(int(site.Start), len(s.data)); start > at {
			rows = plainRows(rows, s.data[at:start])
		}
		rows = append(rows, part.Row{Text: "  pointer to " + target(site) + pick(site.counted, ", and its length", "") + s.layout.fixupNote(site)})
		at = max(at, int(site.End))
	}
	if at < len(data) {
		rows = plainRows(rows, data[at:])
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

func plainRows(rows []part.Row, data []byte) []part.Row {
	long := len(data) >= longData
	for len(data) > 0 {
		if zeros := len(data) - len(bytes.TrimLeft(data, "\x00")); zeros >= 2*hexRow {
			zeros = pick(zeros == len(data), zeros, zeros&^(hexRow-1))
			rows, data = append(rows, showing(data[:zeros], zeroRow(zeros))), data[zeros:]
			continue
		}
		if n := textLength(data); n >= leastText && isString(data, leastText) {
			for line := range strings.SplitSeq(string(data[:n]), "\n") {
				end := min(len(line)+1, len(data)) // with its newline or terminator
				rows, data = append(rows, part.Row{Text: `  "` + line + `"`, Data: data[:end]}), data[end:]
			}
			continue
		}
		n := hexLength(data, long)
		line := []byte(" ")
		for at := 0; at < n; at += 4 {
			line = hex.AppendEncode(append(line, ' '), data[at:min(at+4, n)])
		}
		rows, data = append(rows, part.Row{Data: data[:n]}.Mark(part.Content, string(line))), data[n:]
	}
	return rows
}

// hexLength is how many bytes the next row of hex takes.
func hexLength(data []byte, long bool) int {
	const clearText = 8
	n := 1
	for ; n < min(hexRow, len(data)); n++ {
		if textLength(data[n-1:n]) == 0 && textLength(data[n:min(n+clearText, len(data))]) == clearText && isString(data[n:], clearText) {
			break
		}
		if long && n+4 <= len(data) && Mix(1, uint64(data[n])|uint64(data[n+1])<<8|uint64(data[n+2])<<16|uint64(data[n+3])<<24)>>56 == 0 {
			break
		}
	}
	return n
}
