package render

import (
	"bytes"
	"iter"
	"strconv"
)

// A row is a line of the split view: unchanged text, or a removed line beside an added one.
type row struct {
	kind        rowKind
	left, right cell
	startsHunk  bool
	size        int64 // bytes of the diff that it shows
}

type rowKind uint8

const (
	changed rowKind = iota + 1
	nearContext
	farContext // folded until asked for
)

// A cell is one side of a row. Its text is valid until the next row is read.
type cell struct {
	text    []byte
	number  int64
	present bool
}

const noNumber = -1

const (
	nearLines = 3       // of context stay in sight beside a change
	maxHeld   = 4 << 20 // bytes of removed or unchanged lines that wait for what follows them
)

// A rowMaker turns the lines of a diff into rows. It holds a run of lines back until it knows
// which added lines go beside them, or how far they are from a change.
type rowMaker struct {
	end int64 // the offset in the diff after the last line read

	yield       func(row) bool
	stopped     bool
	left, right int64 // the next line numbers
	startsHunk  bool
	afterChange bool
	held        []row
	paired      int // how many held rows have been given an added line
	heldText    []byte
}

func (m *rowMaker) rows(lines iter.Seq[diffLine]) iter.Seq[row] {
	return func(yield func(row) bool) {
		*m = rowMaker{yield: yield, left: 1, right: 1, held: m.held[:0], heldText: m.heldText[:0]}
		for line := range lines {
			if m.add(line); m.stopped {
				return
			}
		}
		m.release(false)
	}
}

func (m *rowMaker) add(line diffLine) {
	size, text := line.end-m.end, line.text[min(1, len(line.text)):]
	m.end = line.end
	holdsContext := len(m.held) > 0 && m.held[0].kind != changed
	switch line.kind() {
	case '\\':
	case '@':
		m.release(false)
		m.left, m.right = hunkStart(line.text, " -"), hunkStart(line.text, " +")
		m.startsHunk, m.afterChange = true, false
	case '-':
		if holdsContext || m.paired > 0 {
			m.release(true)
		}
		m.held = append(m.held, row{kind: changed, left: cell{m.hold(text), m.left, true}, size: size})
		m.left += int64(line.span)
	case '+':
		if holdsContext {
			m.release(true)
		}
		r := row{kind: changed}
		if m.paired < len(m.held) {
			r = m.held[m.paired]
			m.paired++
		}
		r.right, r.size = cell{text, m.right, true}, r.size+size
		m.right += int64(line.span)
		m.emit(r)
	default:
		if !holdsContext {
			m.release(false)
		}
		text = m.hold(text)
		m.held = append(m.held, row{kind: nearContext, left: cell{text, m.left, true}, right: cell{text, m.right, true}, size: size})
		m.left, m.right = m.left+1, m.right+1
	}
	if len(m.heldText)+128*len(m.held) > maxHeld {
		m.release(false)
	}
}

func (m *rowMaker) hold(text []byte) []byte {
	m.heldText = append(m.heldText, text...)
	return m.heldText[len(m.heldText)-len(text):]
}

// release emits the rows that are held.
func (m *rowMaker) release(beforeChange bool) {
	farFrom, farTo := 0, len(m.held)
	if m.afterChange {
		farFrom += nearLines
	}
	if beforeChange {
		farTo -= nearLines
	}
	for i := m.paired; i < len(m.held); i++ {
		r := m.held[i]
		if r.kind == nearContext && farTo-farFrom >= nearLines && i >= farFrom && i < farTo {
			r.kind = farContext
		}
		m.emit(r)
	}
	m.held, m.heldText, m.paired = m.held[:0], m.heldText[:0], 0
}

func (m *rowMaker) emit(r row) {
	r.startsHunk, m.startsHunk = m.startsHunk, false
	m.afterChange = r.kind == changed
	m.stopped = m.stopped || !m.yield(r)
}

// hunkStart returns the line number that follows sign in a hunk's header.
func hunkStart(header []byte, sign string) int64 {
	_, rest, _ := bytes.Cut(header, []byte(sign))
	digits := len(rest) - len(bytes.TrimLeft(rest, "0123456789"))
	number, _ := strconv.ParseInt(string(rest[:digits]), 10, 64)
	return number
}
