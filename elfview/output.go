package elfview

import (
	"fmt"
	"io"
	"strconv"

	"bindiff/internal/elftext"
)

const flushSize = 32 << 10

// output builds lines in a buffer. The rows of long tables use its append-style methods, and their
// loops stop once err is set.
type output struct {
	w   io.Writer
	buf []byte
	err error
}

func (o *output) flush() {
	if o.err == nil && len(o.buf) > 0 {
		_, o.err = o.w.Write(o.buf)
	}
	o.buf = o.buf[:0]
}

// endLine ends a line. It is the only method that flushes, so offsets in buf last for a line.
func (o *output) endLine() {
	if o.buf = append(o.buf, '\n'); len(o.buf) >= flushSize {
		o.flush()
	}
}

func (o *output) text(s string)           { o.buf = append(o.buf, s...) }
func (o *output) hex(v uint64, width int) { o.buf = elftext.AppendHex(o.buf, v, width) }

func (o *output) textf(format string, args ...any) { o.buf = fmt.Appendf(o.buf, format, args...) }

func (o *output) line(s string) {
	o.text(s)
	o.endLine()
}

func (o *output) linef(format string, args ...any) {
	o.textf(format, args...)
	o.endLine()
}

// spaces appends n spaces, or none if n is negative.
func (o *output) spaces(n int) {
	const blank = "                                "
	for ; n > 0; n -= len(blank) {
		o.text(blank[:min(n, len(blank))])
	}
}

// left and right align s in a column of the given width.
func (o *output) left(s string, width int) {
	o.text(s)
	o.spaces(width - len(s))
}

func (o *output) right(s string, width int) {
	o.spaces(width - len(s))
	o.text(s)
}

// number right-aligns v in the given base.
func (o *output) number(v uint64, base, width int) {
	var space [20]byte
	digits := strconv.AppendUint(space[:0], v, base)
	o.spaces(width - len(digits))
	o.buf = append(o.buf, digits...)
}

// entries is a count with its noun.
func entries[N int | uint32 | uint64](n N) string {
	if n == 1 {
		return "1 entry"
	}
	return fmt.Sprintf("%d entries", n)
}

// cHex is v as C's "%#x" writes it, which gives zero no prefix.
func cHex(v uint64) string {
	if v == 0 {
		return "0"
	}
	return "0x" + strconv.FormatUint(v, 16)
}
