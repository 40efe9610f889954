// Package cursor reads binary structures from memory with every access checked. The first failure
// sticks and names its offset; reads after it return zeros, so a parser tests OK in its loops and
// Err at its end, not after each field.
package cursor

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"bindiff/internal/part"
)

// A Cursor is a position in a range of bytes. Offsets count from the start of the data that the
// first cursor was given, and all cursors derived from that one share its error.
type Cursor struct {
	data []byte // ends where this cursor's range ends
	pos  int
	big  bool
	err  *error
}

// Little returns a little-endian cursor at the start of data.
func Little(data []byte) *Cursor { return &Cursor{data: data, err: new(error)} }

// Big returns a big-endian cursor at the start of data.
func Big(data []byte) *Cursor { return &Cursor{data: data, big: true, err: new(error)} }

// Err is the first failure.
func (c *Cursor) Err() error { return *c.err }

// OK reports whether nothing has failed.
func (c *Cursor) OK() bool { return *c.err == nil }

// More reports whether nothing has failed and bytes are left.
func (c *Cursor) More() bool { return c.OK() && c.pos < len(c.data) }

// Failf records a failure at the current offset, unless there is one already.
func (c *Cursor) Failf(format string, args ...any) {
	if c.OK() {
		*c.err = fmt.Errorf("at offset %d: %w", c.pos, fmt.Errorf(format, args...))
	}
}

// Pos is the current offset.
func (c *Cursor) Pos() int { return c.pos }

// Left is the number of unread bytes.
func (c *Cursor) Left() int { return len(c.data) - c.pos }

// Since is the extent from start to the current offset.
func (c *Cursor) Since(start int) part.Extent {
	return part.Extent{Off: int64(start), Len: int64(c.pos - start)}
}

// Bytes returns the next n bytes without copying, or nil if they are not there.
func (c *Cursor) Bytes(n int) []byte {
	if n < 0 || n > c.Left() {
		c.Failf("%d bytes are needed and %d are left", n, c.Left())
	}
	if !c.OK() {
		return nil
	}
	c.pos += n
	return c.data[c.pos-n : c.pos : c.pos]
}

// Rest returns all unread bytes.
func (c *Cursor) Rest() []byte { return c.Bytes(c.Left()) }

// Sub returns a cursor on the next n bytes, and skips them.
func (c *Cursor) Sub(n int) *Cursor {
	start := c.pos
	c.Bytes(n)
	return &Cursor{data: c.data[:c.pos], pos: start, big: c.big, err: c.err}
}

// At returns a cursor from off to the end of this one's range.
func (c *Cursor) At(off int) *Cursor {
	if off < 0 || off > len(c.data) {
		c.Failf("offset %d lies past the end at %d", off, len(c.data))
		off = len(c.data)
	}
	return &Cursor{data: c.data, pos: off, big: c.big, err: c.err}
}

// Fork returns a copy with an error of its own, for a trial or for another goroutine.
func (c *Cursor) Fork() *Cursor {
	err := *c.err
	return &Cursor{data: c.data, pos: c.pos, big: c.big, err: &err}
}

// Count returns n if n items of at least size bytes each fit in what is left. Otherwise it fails
// and returns 0, so the result is safe to allocate and to loop on.
func (c *Cursor) Count(n, size int) int {
	if n < 0 || n > c.Left()/size {
		c.Failf("%d items do not fit in the %d bytes left", n, c.Left())
	}
	if !c.OK() {
		return 0
	}
	return n
}

// Uint reads an unsigned integer of n bytes, at most 8.
func (c *Cursor) Uint(n int) uint64 {
	var v uint64
	for i, b := range c.Bytes(n) {
		if c.big {
			v = v<<8 | uint64(b)
		} else {
			v |= uint64(b) << (8 * i)
		}
	}
	return v
}

// Int reads a signed integer of n bytes, from 1 to 8.
func (c *Cursor) Int(n int) int64 { return int64(c.Uint(n)) << (64 - 8*n) >> (64 - 8*n) }

// U8 reads a byte.
func (c *Cursor) U8() int { return int(c.Uint(1)) }

// U16 reads an unsigned 16-bit integer.
func (c *Cursor) U16() int { return int(c.Uint(2)) }

// U32 reads an unsigned 32-bit integer.
func (c *Cursor) U32() int { return int(c.Uint(4)) }

// Uleb reads an unsigned LEB128 number.
func (c *Cursor) Uleb() uint64 {
	v, n := binary.Uvarint(c.data[c.pos:])
	if n <= 0 {
		c.Failf("a variable-length number is cut short or too long")
	}
	if c.Bytes(n) == nil {
		return 0
	}
	return v
}

// Sleb reads a signed LEB128 number.
func (c *Cursor) Sleb() int64 {
	var v int64
	for shift := 7; shift <= 70; shift += 7 {
		b := c.U8()
		v |= int64(b&0x7f) << (shift - 7)
		if b < 0x80 {
			unused := max(0, 64-shift)
			return v << unused >> unused
		}
	}
	c.Failf("a variable-length number is too long")
	return 0
}

// CString reads up to a zero byte, and skips that.
func (c *Cursor) CString() []byte {
	n := bytes.IndexByte(c.data[c.pos:], 0)
	if n < 0 {
		c.Failf("a string has no end")
	}
	text := c.Bytes(n)
	c.Bytes(1)
	return text
}
