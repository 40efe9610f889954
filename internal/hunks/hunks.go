// Package hunks writes the hunks of a unified diff as its lines arrive.
package hunks

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"
)

// longestHunk bounds a hunk's bytes, since its header, which counts its lines, has to come first.
const longestHunk = 4 << 20

// NoNewline follows a line that ends its input without a newline.
const NoNewline = "\n\\ No newline at end of file"

// A Line is a line's text, and a suffix that is written after it as it is.
type Line struct{ Text, Suffix string }

// A Writer turns equal, removed and added lines into hunks.
type Writer struct {
	Out     io.Writer
	Context int   // equal lines around each change
	Keep    int64 // lines to write, after which they are only counted; 0 writes all

	Added, Removed int64 // lines
	Dropped        int64 // bytes counted and not written

	err      error
	next     [2]int64 // lines passed on each side
	waiting  []Line   // equal lines that belong to a hunk only if a change follows
	open     bool
	trailing int // equal lines since the open hunk's last change
	start    [2]int64
	count    [2]int64
	body     []byte
	bodySize int64 // counting what was dropped
	kept     int64
}

// Equal adds a line that both sides have.
func (w *Writer) Equal(line Line) {
	w.next[0]++
	w.next[1]++
	if w.open && w.trailing < w.Context {
		w.trailing++
		w.write(' ', line)
		return
	}
	if w.waiting = append(w.waiting, line); len(w.waiting) > w.Context {
		w.waiting = w.waiting[1:]
		w.endHunk()
	}
}

// Skip passes over equal lines that are further than the context from any change.
func (w *Writer) Skip(n int64) {
	w.endHunk()
	w.waiting = w.waiting[:0]
	w.next[0] += n
	w.next[1] += n
}

// Remove adds a line that only the left has.
func (w *Writer) Remove(line Line) {
	w.beginChange()
	w.write('-', line)
	w.next[0]++
	w.Removed++
}

// Add adds a line that only the right has.
func (w *Writer) Add(line Line) {
	w.beginChange()
	w.write('+', line)
	w.next[1]++
	w.Added++
}

// Close ends the last hunk and returns the first error from Out.
func (w *Writer) Close() error {
	w.endHunk()
	return w.err
}

func (w *Writer) beginChange() {
	if w.bodySize > longestHunk {
		w.endHunk()
	}
	if !w.open {
		before := int64(len(w.waiting))
		w.open, w.start = true, [2]int64{w.next[0] - before, w.next[1] - before}
	}
	for _, line := range w.waiting {
		w.write(' ', line)
	}
	w.waiting, w.trailing = w.waiting[:0], 0
}

func (w *Writer) write(sign byte, line Line) {
	if sign != '+' {
		w.count[0]++
	}
	if sign != '-' {
		w.count[1]++
	}
	text := Escape(line.Text)
	size := int64(len(text) + len(line.Suffix) + 2)
	w.bodySize += size
	if w.Keep > 0 && w.kept >= w.Keep {
		w.Dropped += size
		return
	}
	w.kept++
	w.body = append(append(append(append(w.body, sign), text...), line.Suffix...), '\n')
}

func (w *Writer) endHunk() {
	if !w.open {
		return
	}
	header := appendRange(append(make([]byte, 0, 48), "@@ -"...), w.start[0], w.count[0])
	header = append(appendRange(append(header, " +"...), w.start[1], w.count[1]), " @@\n"...)
	switch {
	case len(w.body) == 0:
		w.Dropped += int64(len(header))
	case w.err == nil:
		if _, w.err = w.Out.Write(header); w.err == nil {
			_, w.err = w.Out.Write(w.body)
		}
	}
	w.open, w.count, w.body, w.bodySize = false, [2]int64{}, w.body[:0], 0
}

// appendRange follows POSIX diff: an empty range names the line before it, and ",1" is left out.
func appendRange(dst []byte, before, count int64) []byte {
	dst = strconv.AppendInt(dst, before+min(count, 1), 10)
	if count != 1 {
		dst = strconv.AppendInt(append(dst, ','), count, 10)
	}
	return dst
}

// Escape makes text one line of valid UTF-8, by spelling out newlines and stray bytes.
func Escape(text string) string {
	if utf8.ValidString(text) && strings.IndexByte(text, '\n') < 0 {
		return text
	}
	var escaped strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\n':
			escaped.WriteString(`\n`)
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&escaped, `\x%02x`, text[0])
		default:
			escaped.WriteString(text[:size])
		}
		text = text[size:]
	}
	return escaped.String()
}
