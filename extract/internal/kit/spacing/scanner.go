package spacing

import (
	"fmt"

	"bindiff/internal/part"
)

// longestToken bounds a string, a text or a run of white space. A file with more is left to be text.
const longestToken = 16 << 20

// A Scanner cuts a blob into tokens through a window.
type Scanner struct {
	blob part.Blob
	buf  []byte
	off  int64 // of buf in the blob
	pos  int
	// BOM reports whether the blob starts with a byte order mark, which the scanner skips.
	BOM bool
	// Err is the first failure. After it, Next returns nothing.
	Err error
}

// NewScanner returns a scanner at the start of blob.
func NewScanner(blob part.Blob) *Scanner {
	s := &Scanner{blob: blob}
	if s.BOM = s.Has(BOM); s.BOM {
		s.pos = len(BOM)
	}
	return s
}

// Failf records a failure at the current offset, unless there is one already.
func (s *Scanner) Failf(format string, args ...any) {
	if s.Err == nil {
		s.Err = fmt.Errorf("at offset %d: %w", s.off+int64(s.pos), fmt.Errorf(format, args...))
	}
}

// grow widens the window, and reports whether it could. Earlier tokens stay valid.
func (s *Scanner) grow() bool {
	start, have := s.off+int64(s.pos), int64(len(s.buf)-s.pos)
	if have > longestToken {
		s.Failf("a token is longer than %d bytes", longestToken)
	}
	n := min(max(2*have, 64<<10), s.blob.Size()-start)
	if n == have || s.Err != nil {
		return false
	}
	s.buf, s.Err = part.Read(s.blob, start, n)
	s.off, s.pos = start, 0
	return s.Err == nil
}

// Peek returns the next byte, or 0 at the end.
func (s *Scanner) Peek() byte {
	if s.AtEnd() {
		return 0
	}
	return s.buf[s.pos]
}

// AtEnd reports whether nothing more can be read.
func (s *Scanner) AtEnd() bool { return s.Err != nil || s.pos == len(s.buf) && !s.grow() }

// Has reports whether prefix comes next.
func (s *Scanner) Has(prefix string) bool {
	if len(s.buf)-s.pos < len(prefix) {
		s.grow()
	}
	return s.Err == nil && len(s.buf)-s.pos >= len(prefix) && string(s.buf[s.pos:s.pos+len(prefix)]) == prefix
}

// Next returns the next token. length measures it, or returns -1 if it does not end in the bytes
// given; a token that is still open at the end of the blob ends there.
func (s *Scanner) Next(length func([]byte) int) []byte {
	n := length(s.buf[s.pos:])
	for n < 0 && s.grow() {
		n = length(s.buf[s.pos:])
	}
	if s.Err != nil {
		return nil
	}
	if n < 0 {
		n = len(s.buf) - s.pos
	}
	return s.Take(n)
}

// Take returns n bytes that Peek or Has has seen.
func (s *Scanner) Take(n int) []byte {
	s.pos += n
	return s.buf[s.pos-n : s.pos : s.pos]
}

// Space returns the white space that comes next.
func (s *Scanner) Space() []byte {
	return s.Next(func(b []byte) int {
		for i, c := range b {
			if !IsSpace(c) {
				return i
			}
		}
		return -1
	})
}
