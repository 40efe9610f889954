// Package cursor reads binary structures with every access checked. The first failure
// sticks and names its offset; reads after it return zeros, so a parser tests OK in its loops and
// Err at its end, not after each field.
package cursor

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"bindiff/internal/part"
)

// A Cursor is a position in a range of bytes. Offsets count from the start of the data that the
// first cursor was given, and all cursors derived from that one share its error.
type Cursor struct {
	ahead    []byte // the bytes at hand from pos, none of them past end
	pos, end int
	*source
}

type source struct {
	data  []byte // all the bytes, unless there are pages
	pages Pages
	big   bool
	err   error
}

// Pages returns one or more of the bytes from off. They stay valid and unchanged.
type Pages func(off int) ([]byte, error)

// Little returns a little-endian cursor at the start of data.
func Little(data []byte) *Cursor { return New(data, binary.LittleEndian) }

// Big returns a big-endian cursor at the start of data.
func Big(data []byte) *Cursor { return New(data, binary.BigEndian) }

// New returns a cursor at the start of data.
func New(data []byte, order binary.ByteOrder) *Cursor {
	return &Cursor{ahead: data, end: len(data), source: &source{data: data, big: order == binary.BigEndian}}
}

// Paged returns a cursor at the start of size bytes that need not be in memory.
func Paged(pages Pages, size int, order binary.ByteOrder) *Cursor {
	return &Cursor{end: size, source: &source{pages: pages, big: order == binary.BigEndian}}
}

// Over returns a cursor at the start of a blob, which it reads a little at a time.
func Over(blob part.Blob, order binary.ByteOrder) *Cursor {
	const pageSize = 1 << 10
	pages := func(off int) ([]byte, error) {
		return part.Read(blob, int64(off), min(pageSize, blob.Size()-int64(off)))
	}
	return Paged(pages, int(min(blob.Size(), math.MaxInt)), order)
}

// Err is the first failure.
func (c *Cursor) Err() error { return c.err }

// OK reports whether nothing has failed.
func (c *Cursor) OK() bool { return c.err == nil }

// More reports whether nothing has failed and bytes are left.
func (c *Cursor) More() bool { return c.OK() && c.pos < c.end }

// Fail records err, which may be nil, unless there is a failure already.
func (c *Cursor) Fail(err error) {
	if c.OK() {
		c.err = err
	}
}

// Failf records a failure at the current offset, unless there is one already.
func (c *Cursor) Failf(format string, args ...any) {
	if c.OK() {
		c.err = fmt.Errorf("at offset %d: %w", c.pos, fmt.Errorf(format, args...))
	}
}

// Pos is the current offset.
func (c *Cursor) Pos() int { return c.pos }

// Left is the number of unread bytes.
func (c *Cursor) Left() int { return c.end - c.pos }

// Since is the extent from start to the current offset.
func (c *Cursor) Since(start int) part.Extent {
	return part.Extent{Off: int64(start), Len: int64(c.pos - start)}
}

// Bytes returns the next n bytes, which must not be changed, or nil if they are not there.
func (c *Cursor) Bytes(n int) []byte {
	if uint(n) > uint(len(c.ahead)) || !c.OK() {
		return c.gather(n)
	}
	data := c.ahead[:n:n]
	c.ahead, c.pos = c.ahead[n:], c.pos+n
	return data
}

// Take is Bytes for a length that the input gave, which may not fit an int.
func (c *Cursor) Take(n uint64) []byte { return c.Bytes(int(min(n, math.MaxInt))) }

// gather joins n bytes from pages. Its result grows only as they arrive.
func (c *Cursor) gather(n int) []byte {
	var data []byte
	for c.has(n-len(data)) && len(data) < n && c.load() {
		if data == nil && n <= len(c.ahead) {
			return c.Bytes(n)
		}
		data = append(data, c.Bytes(min(n-len(data), len(c.ahead)))...)
	}
	if !c.OK() {
		return nil
	}
	return data
}

// has fails unless n bytes are left.
func (c *Cursor) has(n int) bool {
	if n < 0 || n > c.Left() {
		c.Failf("%d bytes are needed and %d are left", n, c.Left())
	}
	return c.OK()
}

// load reports whether a byte is at hand, after reading a page if it must.
func (c *Cursor) load() bool {
	if len(c.ahead) == 0 && c.More() {
		page, err := c.pages(c.pos)
		c.ahead = page[:min(len(page), c.Left())]
		c.Fail(err)
	}
	return len(c.ahead) > 0 && c.OK()
}

// Skip moves past n bytes without reading them.
func (c *Cursor) Skip(n int) {
	if c.has(n) {
		c.ahead, c.pos = c.ahead[min(n, len(c.ahead)):], c.pos+n
	}
}

// Rest returns all unread bytes.
func (c *Cursor) Rest() []byte { return c.Bytes(c.Left()) }

// Sub returns a cursor on the next n bytes, and skips them.
func (c *Cursor) Sub(n int) *Cursor {
	sub := *c
	c.Skip(n)
	sub.end = c.pos
	sub.ahead = sub.ahead[:min(len(sub.ahead), sub.Left())]
	return &sub
}

// At returns a cursor from off to the end of this one's range.
func (c *Cursor) At(off int) *Cursor {
	if off < 0 || off > c.end {
		c.Failf("offset %d lies past the end at %d", off, c.end)
		off = c.end
	}
	at := &Cursor{pos: off, end: c.end, source: c.source}
	if c.pages == nil {
		at.ahead = c.data[off:c.end]
	}
	return at
}

// Fork returns a copy with an error of its own, for a trial or for another goroutine.
func (c *Cursor) Fork() *Cursor {
	own := *c.source
	return &Cursor{ahead: c.ahead, pos: c.pos, end: c.end, source: &own}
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
func (c *Cursor) U8() int {
	if len(c.ahead) == 0 || !c.OK() {
		return int(c.Uint(1))
	}
	b := c.ahead[0]
	c.ahead, c.pos = c.ahead[1:], c.pos+1
	return int(b)
}

// U16 reads an unsigned 16-bit integer.
func (c *Cursor) U16() int { return int(c.Uint(2)) }

// U32 reads a size, a count or an offset of 32 bits. On a 32-bit system it is negative from 2 GiB on,
// which the cursor refuses like any size that is too large. Read hashes and flags with Uint.
func (c *Cursor) U32() int { return int(c.Uint(4)) }

// Uleb reads an unsigned LEB128 number.
func (c *Cursor) Uleb() uint64 {
	v, _ := c.leb()
	return v
}

// Sleb reads a signed LEB128 number.
func (c *Cursor) Sleb() int64 {
	v, width := c.leb()
	unused := max(0, 64-width)
	return int64(v) << unused >> unused
}

// leb reads a LEB128 number of up to ten bytes, and returns how many bits it had.
func (c *Cursor) leb() (v uint64, width int) {
	for width < 70 && c.OK() {
		b := c.U8()
		v |= uint64(b&0x7f) << width
		width += 7
		if b < 0x80 && c.OK() {
			return v, width
		}
	}
	c.Failf("a variable-length number is too long")
	return 0, 0
}

// CString reads up to a zero byte, and skips that.
func (c *Cursor) CString() []byte {
	var start []byte // from earlier pages
	for c.load() {
		n := bytes.IndexByte(c.ahead, 0)
		if n < 0 {
			start = append(start, c.Bytes(len(c.ahead))...)
			continue
		}
		text := c.Bytes(n + 1)[:n:n]
		if start != nil {
			return append(start, text...)
		}
		return text
	}
	c.Failf("a string has no end")
	return nil
}
