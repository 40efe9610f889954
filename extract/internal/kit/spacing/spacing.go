// Package spacing describes the white space between the tokens of a structured text, so that its
// other view can leave that out. The description is lossless, yet takes a few rows for a file that
// a program formatted, and does not change with the file's values.
package spacing

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// BOM is the byte order mark in UTF-8.
const BOM = "\ufeff"

// IsSpace reports whether JSON and XML take c for white space.
func IsSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// A Style learns the spacing at each kind of place, and writes a row whenever that changes.
type Style struct {
	s            *sheet.Sheet
	unit         []byte // the indentation of one level, once a line has shown it
	broken, crlf bool   // whether there has been a line break, and how the first one ended
	kinds        []string
	last         []place // by pair of kinds
	pattern      []byte
}

type place struct {
	pattern string
	seen    bool
}

// New returns a Style that writes to s. kinds names each kind of token.
func New(s *sheet.Sheet, kinds []string) *Style {
	kinds = slices.Concat(kinds, []string{"the last token", "the end"})
	return &Style{s: s, kinds: kinds, last: make([]place, len(kinds)*len(kinds))}
}

// Gap takes the white space between two kinds of token, at a depth of nesting. where names the
// place, and is called only for a departure from the style so far.
func (t *Style) Gap(before, after int, space []byte, depth int, where func() string) {
	t.pattern = t.pattern[:0]
	if at := bytes.LastIndexByte(space, '\n'); at >= 0 {
		t.lineBreak(space[:at+1], space[at+1:], depth)
	} else {
		t.pattern = append(t.pattern, space...)
	}
	last := &t.last[before*len(t.kinds)+after]
	seen := last.seen
	if last.seen = true; last.pattern == string(t.pattern) {
		return
	}
	last.pattern = string(t.pattern)
	label := "between " + t.kinds[before] + " and " + t.kinds[after]
	if seen {
		label += " from " + sheet.Abridge(where(), 200)
	}
	t.s.Put(part.Row{}.Mark(part.Derived, label+" is "+strconv.Quote(string(t.pattern))).OrElse(part.Formatting))
}

func (t *Style) lineBreak(lines, indent []byte, depth int) {
	if !t.broken {
		t.broken, t.crlf = true, bytes.HasSuffix(lines, []byte("\r\n"))
	}
	if t.unit == nil && depth > 0 {
		t.unit = append([]byte{}, indent[:len(indent)/depth]...)
	}
	for line := range bytes.Lines(lines) {
		line, crlf := bytes.CutSuffix(line[:len(line)-1], []byte("\r"))
		t.pattern = append(append(t.pattern, line...), '\n')
		if crlf != t.crlf {
			t.pattern = append(t.pattern, "(other line ending)"...)
		}
	}
	if len(indent) == depth*len(t.unit) && (len(indent) == 0 || bytes.Count(indent, t.unit) == depth) {
		t.pattern = append(t.pattern, "(indent)"...)
	} else {
		t.pattern = append(t.pattern, indent...)
	}
}

// Finish writes the rows that hold for the whole file. end is the white space after its last token.
func (t *Style) Finish(bom bool, end []byte) {
	t.Gap(len(t.kinds)-2, len(t.kinds)-1, end, 0, nil)
	indentation := "none"
	if t.unit != nil {
		indentation = strconv.Quote(string(t.unit))
	}
	t.s.Put(part.Property("indentation", part.Formatting, indentation))
	t.s.Put(part.Property("final newline", part.Formatting, bytes.HasSuffix(end, []byte("\n"))))
	t.s.Put(part.Property("byte order mark", part.Formatting, bom))
	// The row ends as the file's lines do, so that the rule for line endings recognises it.
	if t.crlf {
		t.s.Mark(part.Plain, "line ending\r")
	} else {
		t.s.Mark(part.Plain, "line ending")
	}
}

// Parts returns the two views of a structured text, which together show all of it. The rows
// about formatting come in the order in which places are met, which means nothing by itself.
func Parts(blob part.Blob, key string, content, formatting part.Rows) []part.Part {
	return []part.Part{{Key: key, Shows: part.Whole(blob), Rows: content, Shape: part.Tree}, {Key: "formatting", Role: part.Derived, Rows: formatting}}
}

// Starts reports whether head, after any byte order mark and white space, starts with one of chars.
func Starts(head []byte, chars string) bool {
	head = bytes.TrimLeft(bytes.TrimPrefix(head, []byte(BOM)), " \t\r\n")
	return len(head) > 0 && strings.IndexByte(chars, head[0]) >= 0
}
