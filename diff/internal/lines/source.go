package lines

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"sync"

	"bindiff/internal/part"
)

// An Ending is what follows a line's text.
type Ending uint8

// The endings.
const (
	Newline   Ending = iota
	EndOfFile        // the input ends without a newline
	Continued        // a long line goes on in the next piece
)

// A Line is a row of a view, or a line or piece of a line of text.
type Line struct {
	part.Row
	Ending Ending
	// Unmasked is the text before a mask changed it, or empty. It takes no part in comparing.
	Unmasked string
}

func (l *Line) equal(other *Line) bool { return l.Text == other.Text && l.Ending == other.Ending }

// A Source yields a side's lines in batches, each valid until the next, and then at most one
// error. It may be run more than once.
type Source = iter.Seq2[[]Line, error]

const batchLines = 512

// FromRows returns the lines of a view. Nil is an empty view.
func FromRows(rows part.Rows) Source { return FromLongRows(rows, 0) }

// FromLongRows is FromRows, but cuts a row that has no key or fields as FromText cuts a line.
func FromLongRows(rows part.Rows, maxLength int) Source {
	return func(yield func([]Line, error) bool) {
		if rows == nil {
			return
		}
		var batch []Line
		for row, err := range rows {
			if err != nil {
				yield(batch, err)
				return
			}
			if maxLength > 0 && len(row.Text) > maxLength && row.Key == "" && row.Fields == nil {
				for n := pieceLength(row.Text); n < len(row.Text); n = pieceLength(row.Text) {
					batch, row.Text = append(batch, Line{Row: part.Row{Text: row.Text[:n]}, Ending: Continued}), row.Text[n:]
				}
			}
			if batch = append(batch, Line{Row: row}); len(batch) >= batchLines {
				if !yield(batch, nil) {
					return
				}
				batch = batch[:0]
			}
		}
		yield(batch, nil)
	}
}

// FromText returns the lines of a text. A line of more than maxLength bytes comes in short pieces,
// cut by content so that an edit changes only its own; 0 never cuts.
func FromText(open func() io.Reader, maxLength int) Source {
	return func(yield func([]Line, error) bool) {
		r, s := open(), splitter{maxLength: maxLength}
		held, _ := textBuffers.Get().(*textBuffer)
		defer held.release()
		for size := 16 << 10; ; size = min(2*size, 64<<10) {
			kept := len(held.bytes)
			buf := slices.Grow(held.bytes, max(size, kept))[:kept+max(size, kept)]
			n, err := readFull(r, buf[kept:])
			batch, rest := s.split(held.lines[:0], string(buf[:kept+n]), err != nil)
			held.bytes, held.lines = buf[:copy(buf, rest)], batch
			if errors.Is(err, io.EOF) {
				yield(batch, nil)
				return
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

// A textBuffer is the storage that FromText reuses, since most texts are small and many.
type textBuffer struct {
	bytes []byte
	lines []Line
}

var textBuffers = sync.Pool{New: func() any { return new(textBuffer) }}

func (b *textBuffer) release() {
	b.bytes = b.bytes[:0]
	textBuffers.Put(b)
}

// readFull is io.ReadFull, but keeps a clean end apart from the reader's own io.ErrUnexpectedEOF.
func readFull(r io.Reader, buf []byte) (n int, err error) {
	for n < len(buf) && err == nil {
		var got int
		got, err = r.Read(buf[n:])
		n += got
	}
	return n, err
}

type splitter struct {
	maxLength int
	cutting   bool // inside a long line
}

// split appends the whole lines and pieces in text, and returns what is left over.
func (s *splitter) split(batch []Line, text string, last bool) ([]Line, string) {
	for text != "" {
		line, rest, whole := strings.Cut(text, "\n")
		s.cutting = s.cutting || s.maxLength > 0 && len(line) > s.maxLength
		for s.cutting {
			n := pieceLength(line)
			if n == len(line) {
				break
			}
			batch, line = append(batch, Line{Row: part.Row{Text: line[:n]}, Ending: Continued}), line[n:]
		}
		if !whole && !last {
			return batch, line
		}
		ending := Newline
		if !whole {
			ending = EndOfFile
		}
		batch, text, s.cutting = append(batch, Line{Row: part.Row{Text: line}, Ending: ending}), rest, false
	}
	return batch, ""
}

// pieceLength returns where the first piece of a long line ends: after one in eight of the marks
// that end a statement or a value, or failing that anywhere, both chosen by a hash of the bytes
// before. It never cuts inside a UTF-8 character, and returns len(line) if there is no cut yet.
func pieceLength(line string) int {
	const shortest, loose, longest = 24, 160, 1024
	var recent uint64
	for i := range len(line) - 1 {
		c := line[i]
		recent = recent<<8 | uint64(c)
		if i < shortest || line[i+1]&0xC0 == 0x80 && i < longest+3 {
			continue
		}
		hash := recent * 0x9E3779B97F4A7C15
		isMark := c == ';' || c == ',' || c == '}' || c == '>'
		if isMark && hash>>61 == 0 || i >= loose && hash>>57 == 0 || i >= longest {
			return i + 1
		}
	}
	return len(line)
}
