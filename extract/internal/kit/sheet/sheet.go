// Package sheet writes the indented text views of formats that resolve their indexes: a class
// file's constants, a marshalled object graph, a PDF's objects. A small file of that kind can name
// one long string very many times, so all writing is bounded.
package sheet

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// growth is how many times the limit on parsed documents one view's text may reach.
const growth = 16

// MaxDepth is how deeply a parser lets values nest. Real files stay far below it.
const MaxDepth = 1000

// A Sheet receives the rows of one view. Its methods do not return once the reader has stopped or
// the limit is reached, so a writer needs no checks of its own.
type Sheet struct {
	emit           func(part.Row) bool
	depth          int
	written, limit int64
}

// halt unwinds a writer.
type halt struct{ err error }

// Rows is the view that write produces.
func Rows(env part.Decoder, write func(*Sheet) error) part.Rows {
	return bounded(env.Limits().ParseBytes, write)
}

// Stream is Rows without a limit, for a view that only grows in step with its input.
func Stream(write func(*Sheet) error) part.Rows { return bounded(0, write) }

func bounded(limit int64, write func(*Sheet) error) part.Rows {
	return func(yield func(part.Row, error) bool) {
		s := &Sheet{limit: limit, emit: func(row part.Row) bool { return yield(row, nil) }}
		if err := s.run(write); err != nil {
			yield(part.Row{}, err)
		}
	}
}

func (s *Sheet) run(write func(*Sheet) error) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case halt:
			err = r.err
		default:
			panic(r)
		}
	}()
	return write(s)
}

// Put writes a row at the current depth.
func (s *Sheet) Put(row part.Row) {
	if s.depth > 0 {
		row.Text = strings.Repeat("  ", s.depth) + row.Text
		row.Fields = slices.Clone(row.Fields)
		for i := range row.Fields {
			row.Fields[i].Start += 2 * s.depth
			row.Fields[i].End += 2 * s.depth
		}
	}
	s.written += int64(len(row.Text)) + 1
	if err := limits.Check(limits.ParseBytes, "bytes' worth of resolved text", s.written/growth, s.limit); err != nil {
		panic(halt{err})
	}
	if !s.emit(row) {
		panic(halt{})
	}
}

// Add writes a row of plain text.
func (s *Sheet) Add(text string) { s.Put(part.Row{Text: text}) }

// Addf writes a row of formatted plain text.
func (s *Sheet) Addf(format string, args ...any) { s.Add(fmt.Sprintf(format, args...)) }

// Mark writes a row that has one role throughout.
func (s *Sheet) Mark(role part.Role, text string) { s.Put(part.Row{}.Mark(role, text)) }

// Nest indents what body writes.
func (s *Sheet) Nest(body func()) {
	s.depth++
	body()
	s.depth--
}

// Depth is how many calls of Nest are under way.
func (s *Sheet) Depth() int { return s.depth }

// Hex writes bytes, 32 to a row.
func (s *Sheet) Hex(role part.Role, data []byte) {
	for chunk := range slices.Chunk(data, 32) {
		s.Mark(role, hex.EncodeToString(chunk))
	}
}
