// Package deflate reads deflate (RFC 1951) and zlib (RFC 1950) streams. A decoder costs more to make
// than a small file does to decode, so they are reused.
package deflate

import (
	"bufio"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zlib"

	"bindiff/internal/part"
)

// A Reader gives the data of the stream that a blob starts with.
type Reader struct {
	stream      io.Reader // flate or zlib
	flate, zlib io.Reader
	in          *bufio.Reader
	source      *io.SectionReader
	err         error // of the stream's header
}

var readers = sync.Pool{New: func() any { return &Reader{in: bufio.NewReaderSize(nil, 16<<10)} }}

func newReader(src part.Blob) *Reader {
	r := readers.Get().(*Reader)
	r.source = io.NewSectionReader(src, 0, src.Size())
	r.in.Reset(r.source)
	return r
}

// Bare opens a deflate stream.
func Bare(src part.Blob) *Reader {
	r := newReader(src)
	if r.flate == nil {
		r.flate = flate.NewReader(nil)
	}
	r.stream, r.err = r.flate, r.flate.(flate.Resetter).Reset(r.in, nil)
	return r
}

// Zlib opens a zlib stream. Reading it to the end verifies its checksum.
func Zlib(src part.Blob) *Reader {
	r := newReader(src)
	if reusable, ok := r.zlib.(zlib.Resetter); ok {
		r.err = reusable.Reset(r.in, nil)
	} else {
		r.zlib, r.err = zlib.NewReader(r.in)
	}
	r.stream = r.zlib
	return r
}

func (r *Reader) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	return r.stream.Read(p)
}

// WriteTo implements io.WriterTo, which saves a copy.
func (r *Reader) WriteTo(w io.Writer) (int64, error) {
	if r.err != nil {
		return 0, r.err
	}
	return io.Copy(w, r.stream)
}

// Offset is how many bytes of the blob have been decoded.
func (r *Reader) Offset() int64 {
	read, _ := r.source.Seek(0, io.SeekCurrent) // cannot fail
	return read - int64(r.in.Buffered())
}

// Release ends the use of the reader.
func (r *Reader) Release() {
	r.in.Reset(nil)
	r.source = nil
	readers.Put(r)
}
