// Package compress opens the compression wrappers (xz, lzma, lzip, gzip, zstd, bzip2, lz4) and
// decodes their streams for the formats that embed them.
package compress

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// A Method is a compressed format.
type Method struct {
	Name     string
	summary  string
	suffixes []string // of the compressed file, each followed by that of the decoded one
	sniff    func(head []byte) bool
	// decode writes all the streams at the start of the source to w.
	decode func(s *stream, w io.Writer) error
	// store, if set, replaces decode when the result is kept, to decode in parallel.
	store func(s *stream, d part.Decoder) (part.Blob, error)
}

// Sniff returns the method of the data that starts with head, or nil. 16 bytes are enough.
func Sniff(head []byte) *Method {
	for _, m := range [...]*Method{XZ, Gzip, Zstd, Bzip2, LZ4, Lzip, LZMA} {
		if m.sniff(head) {
			return m
		}
	}
	return nil
}

// Decode writes the data of the concatenated streams at the start of src to w, and verifies their
// checks. It returns the offset of what follows them. After an error, w holds all that came before.
func (m *Method) Decode(w io.Writer, src part.Blob, lim limits.Limits) (end int64, err error) {
	s := stream{src: src, limits: lim}
	err = m.describe(m.decode(&s, w))
	return s.end, err
}

// Decoded is what a method made of a source.
type Decoded struct {
	Data     part.Blob
	End      int64      // the offset past the last stream
	Encoding []part.Row // the settings, for a Part.Encoding
}

// Store is Decode into d, in parallel where the streams allow that.
func (m *Method) Store(d part.Decoder, src part.Blob) (Decoded, error) {
	s := stream{src: src, limits: d.Limits()}
	s.setting("format", m.Name)
	var data part.Blob
	var err error
	if m.store != nil {
		data, err = m.store(&s, d)
	} else {
		data, err = d.Decode(-1, func(w io.Writer) error { return m.decode(&s, w) })
	}
	if data == nil {
		data = part.Zeros(0)
	}
	return Decoded{data, s.end, s.rows}, m.describe(err)
}

func (m *Method) describe(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", m.Name, err)
}

// A stream is one pass over a source.
type stream struct {
	src    part.Blob
	limits limits.Limits
	end    int64 // the offset past what has been understood
	rows   []part.Row
}

func (s *stream) setting(name string, value any) { s.add(part.Property(name, part.Encoding, value)) }

func (s *stream) derived(name string, value any) { s.add(part.Property(name, part.Derived, value)) }

// maxRows bounds the description of a file whose every stream has a header of its own. The stored
// bytes' hash accounts for the rest.
const maxRows = 10_000

func (s *stream) add(rows ...part.Row) {
	if len(s.rows) < maxRows {
		s.rows = append(s.rows, rows...)
	}
}

// next returns the n bytes at the end offset and moves past them.
func (s *stream) next(n int64) ([]byte, error) {
	if n > s.src.Size()-s.end {
		return nil, s.cut()
	}
	data, err := part.Read(s.src, s.end, n)
	s.end += int64(len(data))
	return data, err
}

// skip moves past n bytes.
func (s *stream) skip(n int64) error {
	if n > s.src.Size()-s.end {
		s.end = s.src.Size()
		return s.cut()
	}
	s.end += n
	return nil
}

// peek returns up to n bytes at the end offset. A failure to read is left for next to report.
func (s *stream) peek(n int64) []byte {
	data, _ := part.Read(s.src, s.end, min(n, s.src.Size()-s.end))
	return data
}

func (s *stream) at(magic string) bool { return string(s.peek(int64(len(magic)))) == magic }

func (s *stream) cut() error {
	return fmt.Errorf("the data is cut short at offset %d: %w", s.src.Size(), io.ErrUnexpectedEOF)
}

// locate gives a library's error the offset near which it arose.
func (s *stream) locate(off int64, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return s.cut()
	}
	return errorAt(off, "%w", err)
}

func errorAt(off int64, format string, args ...any) error {
	return fmt.Errorf("at offset %d: %w", off, fmt.Errorf(format, args...))
}

var copyBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// drain is io.Copy without a new buffer for each of many small files.
func drain(w io.Writer, r io.Reader) error {
	buffer := copyBuffers.Get().(*[64 << 10]byte)
	defer copyBuffers.Put(buffer)
	_, err := io.CopyBuffer(w, r, buffer[:])
	return err
}

// byteSize spells a size exactly, in the largest unit that divides it.
func byteSize(n int64) string {
	for i, unit := range [...]string{"GiB", "MiB", "KiB"} {
		if scale := int64(1) << (30 - 10*i); n != 0 && n%scale == 0 {
			return fmt.Sprintf("%d %s", n/scale, unit)
		}
	}
	return fmt.Sprintf("%d bytes", n)
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
