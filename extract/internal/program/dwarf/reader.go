package dwarf

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"sync/atomic"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/paged"
)

// A section is the decoded and relocated content of the debug sections of one name. An absent
// section is empty.
type section struct {
	name string
	size int64
	all  *cursor.Cursor // at its start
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

// at returns a reader from off to the end of the section, whose failures are its own.
func (s *section) at(off uint64) reader {
	r := reader{Cursor: *s.all.Fork(), s: s}
	r.Skip(clamp(off))
	if r.start = r.pos(); s.budget.Load() < 0 {
		r.Fail(errRereading)
	}
	return r
}

var errRereading = errors.New("too much is read again and again")

// clamp returns a length from the input as an int. One that does not fit is too long for any section.
func clamp(n uint64) int { return int(min(n, math.MaxInt)) }

// A reader is a cursor in a section that accounts for what it has read. A copy shares its failure.
type reader struct {
	cursor.Cursor
	s     *section
	start int64 // of the bytes that are not yet accounted for
}

// The widths and codes of DWARF are all read from the input, and so are 64-bit numbers here.
func (r *reader) pos() int64           { return int64(r.Pos()) }
func (r *reader) u8() uint64           { return uint64(r.U8()) }
func (r *reader) uint(n uint64) uint64 { return r.Uint(int(n)) }

// sub returns a reader of the next n bytes, and skips them.
func (r *reader) sub(n uint64) reader {
	start := r.pos()
	return reader{*r.Sub(clamp(n)), r.s, start}
}

// fork returns a copy with a failure of its own.
func (r *reader) fork() reader { return reader{*r.Fork(), r.s, r.start} }

// done records that the bytes read so far are shown, and returns the first failure.
func (r *reader) done() error {
	defer r.charge()
	if !r.OK() {
		return fmt.Errorf("%s: %w", r.s.name, r.Err())
	}
	r.s.cover(r.start, r.pos())
	return nil
}

// perSeek is what going to an offset is charged as, in bytes.
const perSeek = 16

// charge takes the bytes read so far out of the budget.
func (r *reader) charge() {
	r.s.budget.Add(r.start - r.pos() - perSeek)
	r.start = r.pos()
}

// contribution reads an initial length (DWARF 5, 7.4). It returns a fork for the bytes that this
// covers, and the size of the offsets in them. That reader counts the length as read.
func (r *reader) contribution() (reader, uint64) {
	start := r.pos()
	length, offsetSize := r.uint(4), uint64(4)
	if length == 0xffffffff {
		length, offsetSize = r.uint(8), 8
	}
	inner := r.sub(length)
	inner.start = start
	return inner.fork(), offsetSize
}

// use records that up to n bytes at off are shown, and charges them. It fails unless at least some are there.
func (s *section) use(off, n, least uint64) error {
	if !s.data.Has(off) || !s.data.Has(off+least-1) {
		return fmt.Errorf("%s: offset %d lies outside it", s.name, off)
	}
	if s.budget.Add(-int64(n)-perSeek) < 0 {
		return errRereading
	}
	s.cover(int64(off), min(int64(off+n), s.size))
	return nil
}

// text returns the string at off, and records that it is shown.
func (s *section) text(off uint64) ([]byte, error) {
	if s.budget.Load() < 0 {
		return nil, errRereading
	}
	text := s.data.Bytes(off)
	return text, s.use(off, uint64(len(text))+1, 1)
}
