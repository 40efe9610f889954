// Package codec is the table of decoders. A container maps its own method numbers to them, and
// imports no compression library itself.
package codec

import (
	"bytes"
	"fmt"
	"io"

	"github.com/anchore/go-lzo"
	"github.com/dsnet/compress/brotli"
	"github.com/pierrec/lz4/v4"

	"bindiff/extract/internal/codec/compress"
	"bindiff/extract/internal/codec/filter"
	"bindiff/extract/internal/codec/lzma"
	"bindiff/internal/deflate"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// A Decoder writes the data that src starts with to w, and returns how much of src it read. After
// an error, w holds what came before it. size is the size that the container declares, or Unknown.
type Decoder func(w io.Writer, src part.Blob, size int64, l limits.Limits) (end int64, err error)

// Unknown is the size of data whose container declares none.
const Unknown = -1

// Streams, which mark their own end.
var (
	Deflate = inflating(deflate.Bare)
	Zlib    = inflating(deflate.Zlib)
	Brotli  = Decoder(unbrotli)
	Bzip2   = framed(compress.Bzip2)
	Gzip    = framed(compress.Gzip)
	LZMA    = framed(compress.LZMA) // with the header of a .lzma file
	XZ      = framed(compress.XZ)
	Zstd    = framed(compress.Zstd)
)

// Blocks, which fill src. Their size cannot be Unknown.
var (
	Stored   = Decoder(stored)
	LZ4Block = block(lz4.UncompressBlock)
	LZOBlock = block(lzo.Decompress)
)

// RawLZMA decodes a stream without a header, given its lzma.HeaderSize bytes of properties.
func RawLZMA(properties []byte) Decoder {
	return func(w io.Writer, src part.Blob, size int64, l limits.Limits) (int64, error) {
		return lzma.Decode(w, src, 0, lzma.ParseHeader(properties, size), l)
	}
}

// RawLZMA2 decodes LZMA2 chunks, given the byte that codes the size of their dictionary.
func RawLZMA2(property byte) Decoder {
	return func(w io.Writer, src part.Blob, size int64, l limits.Limits) (int64, error) {
		dictionary, err := lzma.Dictionary2(property)
		if err != nil {
			return 0, err
		}
		return lzma.Decode2(w, src, 0, lzma.Params{Dictionary: dictionary, Size: size}, l)
	}
}

// Filter undoes a branch converter or delta. See filter.NewWriter for option.
func Filter(kind filter.Kind, option uint32) Decoder {
	return func(w io.Writer, src part.Blob, _ int64, _ limits.Limits) (int64, error) {
		out := filter.NewWriter(w, kind, option)
		if err := part.Copy(out, src); err != nil {
			return 0, err
		}
		return src.Size(), out.Close()
	}
}

func stored(w io.Writer, src part.Blob, _ int64, _ limits.Limits) (int64, error) {
	return src.Size(), part.Copy(w, src)
}

func inflating(open func(part.Blob) *deflate.Reader) Decoder {
	return func(w io.Writer, src part.Blob, _ int64, _ limits.Limits) (int64, error) {
		r := open(src)
		defer r.Release()
		if _, err := r.WriteTo(w); err != nil {
			return r.Offset(), fmt.Errorf("%d bytes into a deflate stream: %w", r.Offset(), err)
		}
		return r.Offset(), nil
	}
}

func unbrotli(w io.Writer, src part.Blob, _ int64, _ limits.Limits) (int64, error) {
	r, err := brotli.NewReader(part.NewReader(src), nil)
	if err != nil {
		return 0, err
	}
	_, err = io.Copy(w, r)
	return r.InputOffset, err
}

func framed(m *compress.Method) Decoder {
	return func(w io.Writer, src part.Blob, _ int64, l limits.Limits) (int64, error) { return m.Decode(w, src, l) }
}

// block adapts a library that decodes a block only as a whole, which makes its size the window.
func block(decode func(src, dst []byte) (int, error)) Decoder {
	const bestRatio = 256 // a byte of either format adds at most 255 to a length
	return func(w io.Writer, src part.Blob, size int64, l limits.Limits) (int64, error) {
		size = min(size, bestRatio*src.Size())
		if err := limits.Check(limits.DecoderWindow, "bytes of block", max(size, src.Size()), l.DecoderWindow); err != nil {
			return 0, err
		}
		data, err := part.Read(src, 0, src.Size())
		if err != nil {
			return 0, err
		}
		out := make([]byte, size)
		n, err := decode(data, out)
		if err == nil {
			_, err = w.Write(out[:n])
		}
		return src.Size(), err
	}
}

// AtMost decodes src, and fails if that gives more than most bytes. It returns how many it gave.
func (d Decoder) AtMost(w io.Writer, src part.Blob, most int64, l limits.Limits) (size, end int64, err error) {
	out := &capped{out: w, most: most}
	end, err = d(out, src, most, l)
	return out.size, end, err
}

// Exactly decodes src, and fails unless that gives size bytes.
func (d Decoder) Exactly(w io.Writer, src part.Blob, size int64, l limits.Limits) (end int64, err error) {
	got, end, err := d.AtMost(w, src, size, l)
	if err == nil && got != size {
		err = fmt.Errorf("it gives %d bytes, not the declared size of %d", got, size)
	}
	return end, err
}

type capped struct {
	out        io.Writer
	size, most int64
}

func (c *capped) Write(p []byte) (int, error) {
	if c.size += int64(len(p)); c.size > c.most {
		return 0, fmt.Errorf("it is longer than the declared size of %d bytes", c.most)
	}
	return c.out.Write(p)
}

// A Buffer collects decoded data that has to be parsed in memory, up to the limit for that. One
// buffer can take several streams, which then share the limit.
type Buffer struct {
	Limits limits.Limits
	data   bytes.Buffer
	total  int64
}

// Write implements io.Writer.
func (b *Buffer) Write(p []byte) (int, error) {
	b.total += int64(len(p))
	if err := limits.Check(limits.ParseBytes, "bytes to parse", b.total, b.Limits.ParseBytes); err != nil {
		return 0, err
	}
	return b.data.Write(p)
}

// Take returns what was written since the last call.
func (b *Buffer) Take() []byte {
	data := b.data.Bytes()
	b.data = bytes.Buffer{}
	return data
}

// Decode returns the data of a stream.
func (b *Buffer) Decode(d Decoder, stream []byte) ([]byte, error) {
	_, err := d(b, part.FromBytes(stream), Unknown, b.Limits)
	return b.Take(), err
}
