// Package deflate decodes the bare deflate and zlib streams that containers embed. A decoder costs
// more to make than a small file does to decode, so they are reused.
package deflate

import (
	"bufio"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zlib"

	"bindiff/internal/part"
)

type decoder struct {
	in          *bufio.Reader
	flate, zlib io.Reader
}

var decoders = sync.Pool{New: func() any { return &decoder{in: bufio.NewReaderSize(nil, 64<<10)} }}

// Decode writes the data of the deflate stream that src starts with to w, and returns its length.
func Decode(w io.Writer, src part.Blob) (int64, error) {
	return run(w, src, func(d *decoder) (io.Reader, error) {
		if reusable, ok := d.flate.(flate.Resetter); ok {
			return d.flate, reusable.Reset(d.in, nil)
		}
		d.flate = flate.NewReader(d.in)
		return d.flate, nil
	})
}

// Zlib is Decode for a zlib stream, whose checksum it verifies.
func Zlib(w io.Writer, src part.Blob) (int64, error) {
	return run(w, src, func(d *decoder) (io.Reader, error) {
		if reusable, ok := d.zlib.(zlib.Resetter); ok {
			return d.zlib, reusable.Reset(d.in, nil)
		}
		fresh, err := zlib.NewReader(d.in)
		if err == nil {
			d.zlib = fresh
		}
		return fresh, err
	})
}

func run(w io.Writer, src part.Blob, start func(*decoder) (io.Reader, error)) (int64, error) {
	d, _ := decoders.Get().(*decoder)
	defer decoders.Put(d)
	section := io.NewSectionReader(src, 0, src.Size())
	d.in.Reset(section)
	defer d.in.Reset(nil)
	stream, err := start(d)
	if err == nil {
		_, err = io.Copy(w, stream)
	}
	read, _ := section.Seek(0, io.SeekCurrent) // cannot fail
	return read - int64(d.in.Buffered()), err
}
