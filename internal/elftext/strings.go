package elftext

import (
	"encoding/binary"
	"io"
)

const (
	minString    = 8
	stringsChunk = 64 << 10
)

// Strings returns the text of strings --all --bytes=8 for the data of r: each run of at least
// eight printable ASCII characters or tabs, on a line of its own. Its memory is constant.
func Strings(r io.Reader) io.Reader { return &stringsReader{source: r} }

type stringsReader struct {
	source  io.Reader
	in, out []byte
	unread  []byte // the end of out
	carried int    // printable bytes at the start of in that are too few to print yet
	open    bool   // the last chunk ended inside a run that is being printed
	err     error
}

func (s *stringsReader) Read(p []byte) (int, error) {
	for len(s.unread) == 0 {
		if s.err != nil {
			return 0, s.err
		}
		s.fill()
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *stringsReader) fill() {
	if s.in == nil {
		s.in = make([]byte, stringsChunk)
	}
	n, err := s.source.Read(s.in[s.carried:])
	s.out, s.err = s.out[:0], err
	s.scan(s.in[:s.carried+n])
	if err != nil && s.open {
		s.out = append(s.out, '\n')
	}
	s.unread = s.out
}

// scan prints the runs in data and keeps what the next chunk may continue.
func (s *stringsReader) scan(data []byte) {
	for from := 0; ; {
		start := from
		if !s.open {
			start = nextCandidate(data, from)
		}
		end := runEnd(data, start)
		if s.open = s.open || end-start >= minString; s.open {
			s.out, start = append(s.out, data[start:end]...), end
		}
		if end == len(data) {
			s.carried = copy(s.in, data[start:])
			return
		}
		if s.open {
			s.out, s.open = append(s.out, '\n'), false
		}
		from = end + 1
	}
}

// nextCandidate returns where the next run that may be long enough starts. A run of eight covers a
// whole half of one of the words that follow from, so words without such a half are skipped.
func nextCandidate(data []byte, from int) int {
	at := from
	for ; at+8 <= len(data); at += 8 {
		bad := unprintable(binary.LittleEndian.Uint64(data[at:]))
		if uint32(bad) == 0 {
			break
		}
		if bad>>32 == 0 {
			at += 4
			break
		}
	}
	for at > from && printable(data[at-1]) {
		at--
	}
	return at
}

// runEnd returns where the printable bytes from at end.
func runEnd(data []byte, at int) int {
	for at+8 <= len(data) && unprintable(binary.LittleEndian.Uint64(data[at:])) == 0 {
		at += 8
	}
	for at < len(data) && printable(data[at]) {
		at++
	}
	return at
}

func printable(c byte) bool { return c-' ' < 0x7f-' ' || c == '\t' }

// unprintable sets the top bit of each of the word's bytes that is not printable, and no other.
func unprintable(word uint64) uint64 {
	const each = 0x0101010101010101
	low := word & (0x7f * each)
	control, notTab, del := ^(low + 0x60*each), (low^('\t'*each))+0x7f*each, low+each
	return (word | del | control&notTab) & (0x80 * each)
}
