package dwarf

import (
	"fmt"
	"math/bits"
	"sync/atomic"

	"bindiff/internal/paged"
)

// A section is the decoded and relocated content of the debug sections of one name. An absent
// section is empty.
type section struct {
	name string
	size int64
	big  bool // big-endian
	data *paged.Blob
	// read has a bit for each byte that a table shows. What no table reached is shown as it is.
	read []atomic.Uint64
	// budget is how many more bytes of the file's sections may be read. Offsets can lead to the
	// same bytes any number of times, and this keeps the work in proportion to the input.
	budget *atomic.Int64
}

// cover records that the bytes from start to end are shown.
func (s *section) cover(start, end int64) {
	if s.read == nil {
		return
	}
	for start < end {
		n := min(end-start, 64-start%64)
		mask := ^uint64(0) >> (64 - n) << (start % 64)
		if word := &s.read[start/64]; word.Load()&mask != mask {
			word.Or(mask)
		}
		start += n
	}
}

// next returns the first offset from off whose byte is covered or not, as asked, or the size.
func (s *section) next(off int64, covered bool) int64 {
	for off < s.size {
		word := s.read[off/64].Load()
		if !covered {
			word = ^word
		}
		if word >>= off % 64; word != 0 {
			return min(off+int64(bits.TrailingZeros64(word)), s.size)
		}
		off += 64 - off%64
	}
	return s.size
}

// at returns a reader from off to the end of the section.
func (s *section) at(off uint64) reader {
	r := reader{s: s, start: int64(off), pos: int64(off), end: s.size}
	if off > uint64(s.size) {
		r.start, r.pos = s.size, s.size
		r.failf("offset %d lies outside it", off)
	} else if s.budget.Load() < 0 {
		r.failf("too much is read again and again")
	}
	return r
}

// A reader is a position in a section, which need not be in memory. The first failure sticks, and
// reads after it return zeros.
type reader struct {
	s               *section
	start, pos, end int64
	ahead           []byte // some of the bytes from pos to end
	err             error
}

func (r *reader) failf(format string, args ...any) {
	r.fail(fmt.Errorf("%s at offset %d: %s", r.s.name, r.pos, fmt.Sprintf(format, args...)))
}

// fail records err, if that is the first failure.
func (r *reader) fail(err error) {
	if r.err == nil && err != nil {
		r.err, r.ahead, r.end = err, nil, r.pos
	}
}

func (r *reader) more() bool { return r.pos < r.end }

// done records that the bytes read so far are shown, and returns the first failure.
func (r *reader) done() error {
	if r.err == nil {
		r.s.cover(r.start, r.pos)
	}
	r.charge()
	return r.err
}

// charge takes the bytes read so far out of the budget.
func (r *reader) charge() {
	const perSeek = 16
	r.s.budget.Add(r.start - r.pos - perSeek)
	r.start = r.pos
}

// bytes returns the next n bytes, which must not be changed, or nil if they are not there.
func (r *reader) bytes(n uint64) []byte {
	if n > uint64(len(r.ahead)) {
		return r.refill(n)
	}
	data := r.ahead[:n]
	r.ahead, r.pos = r.ahead[n:], r.pos+int64(n)
	return data
}

// maxItem is the size of the largest single value that is read.
const maxItem = 64 << 20

func (r *reader) refill(n uint64) []byte {
	if n > uint64(r.end-r.pos) || n > maxItem {
		r.failf("%d bytes are needed and %d are left", n, r.end-r.pos)
		return nil
	}
	r.ahead = r.s.data.From(r.pos)
	if r.ahead = r.ahead[:min(int64(len(r.ahead)), r.end-r.pos)]; n > uint64(len(r.ahead)) {
		r.ahead = r.s.data.Range(r.pos, int64(n))
	}
	return r.bytes(n)
}

// sub returns a reader of the next n bytes, and skips them.
func (r *reader) sub(n uint64) reader {
	if n > uint64(r.end-r.pos) {
		r.failf("%d bytes are needed and %d are left", n, r.end-r.pos)
		return *r
	}
	held := min(n, uint64(len(r.ahead)))
	inner := reader{s: r.s, start: r.pos, pos: r.pos, end: r.pos + int64(n), ahead: r.ahead[:held], err: r.err}
	r.ahead, r.pos = r.ahead[held:], inner.end
	return inner
}

func (r *reader) u8() uint64 {
	if len(r.ahead) == 0 {
		return r.uint(1)
	}
	b := r.ahead[0]
	r.ahead, r.pos = r.ahead[1:], r.pos+1
	return uint64(b)
}

// uint reads an unsigned integer of n bytes, at most 8.
func (r *reader) uint(n uint64) uint64 {
	var v uint64
	data := r.bytes(n)
	for _, b := range data {
		v = v<<8 | uint64(b)
	}
	if r.s.big {
		return v
	}
	return bits.ReverseBytes64(v) >> (64 - 8*len(data))
}

// leb reads a LEB128 number, and returns how many bits it had.
func (r *reader) leb() (v uint64, width uint) {
	for {
		b := r.u8()
		v |= b & 0x7f << width
		if width += 7; b < 0x80 {
			return v, width
		}
	}
}

func (r *reader) uleb() uint64 {
	v, _ := r.leb()
	return v
}

func (r *reader) sleb() int64 {
	v, width := r.leb()
	unused := 64 - min(width, 64)
	return int64(v<<unused) >> unused
}

// cstring reads up to a zero byte, and skips that.
func (r *reader) cstring() []byte {
	text := r.s.data.Bytes(uint64(r.pos))
	if data := r.bytes(uint64(len(text)) + 1); data == nil {
		return nil
	}
	return text
}

// contribution reads an initial length (DWARF 5, 7.4). It returns a reader of the bytes that this
// covers, and the size of the offsets in them. That reader counts the length as read.
func (r *reader) contribution() (reader, uint64) {
	start := r.pos
	length, offsetSize := r.uint(4), uint64(4)
	if length == 0xffffffff {
		length, offsetSize = r.uint(8), 8
	}
	inner := r.sub(length)
	inner.start = start
	return inner, offsetSize
}

// text returns the string at off, and records that it is shown.
func (s *section) text(off uint64) ([]byte, error) {
	r := s.at(off)
	if !r.more() {
		r.failf("there is no string")
		return nil, r.err
	}
	text := s.data.Bytes(off)
	r.pos = min(r.pos+int64(len(text))+1, r.end)
	return text, r.done()
}
