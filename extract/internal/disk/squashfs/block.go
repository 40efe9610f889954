package squashfs

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/anchore/go-lzo"
	"github.com/pierrec/lz4/v4"

	"bindiff/extract/internal/codec/compress"
	"bindiff/extract/internal/codec/deflate"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// A decoder writes the data of a block that decodes to at most most bytes.
type decoder func(w io.Writer, src part.Blob, most int64, l limits.Limits) error

func decoderOf(compressor int64) decoder {
	stream := func(m *compress.Method) decoder {
		return func(w io.Writer, src part.Blob, _ int64, l limits.Limits) error {
			_, err := m.Decode(w, src, l)
			return err
		}
	}
	switch compressor {
	case 1:
		return func(w io.Writer, src part.Blob, _ int64, _ limits.Limits) error {
			_, err := deflate.Zlib(w, src)
			return err
		}
	case 2:
		return stream(compress.LZMA)
	case 3:
		return inMemory(lzo.Decompress)
	case 4:
		return stream(compress.XZ)
	case 5:
		return inMemory(lz4.UncompressBlock)
	case 6:
		return stream(compress.Zstd)
	}
	return nil
}

func inMemory(decode func(src, dst []byte) (int, error)) decoder {
	return func(w io.Writer, src part.Blob, most int64, _ limits.Limits) error {
		data, err := part.Read(src, 0, src.Size())
		if err != nil {
			return err
		}
		out := make([]byte, most)
		n, err := decode(data, out)
		if err == nil {
			_, err = w.Write(out[:n])
		}
		return err
	}
}

// A block is a stored piece of a file, a fragment or a piece of a table.
type block struct {
	part.Extent
	compressed bool
}

// newBlock reads the word that gives a data block's size.
func newBlock(off int64, word uint32) block {
	const uncompressed = 1 << 24
	return block{part.Extent{Off: off, Len: int64(word &^ uncompressed)}, word&uncompressed == 0}
}

type capped struct {
	io.Writer
	left int64
}

func (c *capped) Write(p []byte) (int, error) {
	if c.left -= int64(len(p)); c.left < 0 {
		return 0, errors.New("it decodes to more than a block")
	}
	return c.Writer.Write(p)
}

// fill writes a block's data, and returns its size.
func (m *image) fill(w io.Writer, b block, most int64) (int64, error) {
	src, out := part.Window(m.blob, b.Off, b.Len), &capped{w, most}
	var err error
	switch {
	case src.Size() < b.Len || b.Len > 2*m.blockSize+metaSize:
		err = fmt.Errorf("%d bytes do not fit", b.Len)
	case b.compressed:
		err = m.decode(out, src, most, m.env.Limits())
	default:
		err = part.Copy(out, src)
	}
	if err != nil {
		return 0, fmt.Errorf("the block at offset %d: %w", b.Off, err)
	}
	return most - out.left, nil
}

// decodable describes a block of the given size, or a fragment, whose size is -1.
func (m *image) decodable(b block, size int64) part.Block {
	return part.Block{
		Source: part.Window(m.blob, b.Off, min(b.Len, 2*m.blockSize+metaSize)), Size: size,
		Settings: fmt.Sprint("squashfs ", m.super.Int("compressor"), m.blockSize, b.Len, b.compressed),
		Fill: func(w io.Writer) error {
			n, err := m.fill(w, b, m.blockSize)
			if err == nil && size >= 0 && n != size {
				err = fmt.Errorf("the block at offset %d gives %d bytes, not %d", b.Off, n, size)
			}
			return err
		},
	}
}

// metaSize is the most that a block of a table decodes to.
const metaSize = 8 << 10

type metaBlock struct {
	data []byte
	next int64
}

func (m *image) metaBlockAt(off int64) (*metaBlock, error) {
	if known := m.metadata[off]; known != nil {
		return known, nil
	}
	head, err := part.Read(m.blob, off, 2)
	if err != nil {
		return nil, err
	}
	b := block{part.Extent{Off: off + 2, Len: int64(le.Uint16(head) & 0x7fff)}, head[1]&0x80 == 0}
	data := bytes.NewBuffer(make([]byte, 0, metaSize))
	if _, err := m.fill(data, b, metaSize); err != nil {
		return nil, err
	}
	if data.Len() == 0 {
		return nil, fmt.Errorf("the block at offset %d is empty", off)
	}
	m.metaBytes += metaSize
	m.metadata[off] = &metaBlock{data.Bytes(), b.End()}
	return m.metadata[off], limits.Check(limits.ParseBytes, "bytes of tables", m.metaBytes, m.env.Limits().ParseBytes)
}

// A stream reads a table across its blocks. Its first error sticks, and reads then give zeros.
type stream struct {
	image *image
	block int64
	off   int
	err   error
}

// streamAt starts at a reference: a block's offset in its table, and 16 bits of offset in that block.
func (m *image) streamAt(table, reference int64) *stream {
	return &stream{image: m, block: table + reference>>16, off: int(reference & 0xffff)}
}

// bytes returns the next n bytes, or fewer after an error.
func (s *stream) bytes(n int64) []byte {
	var data []byte
	for s.err == nil && n > 0 {
		var b *metaBlock
		if b, s.err = s.image.metaBlockAt(s.block); s.err != nil {
			break
		}
		if s.off >= len(b.data) {
			s.block, s.off = b.next, s.off-len(b.data)
			continue
		}
		piece := b.data[s.off:][:min(n, int64(len(b.data)-s.off))]
		if s.off, n = s.off+len(piece), n-int64(len(piece)); n == 0 && data == nil {
			return piece
		}
		data = append(data, piece...)
	}
	return data
}

// number reads an unsigned integer. One of 8 bytes that is too large comes out negative.
func (s *stream) number(size int64) int64 {
	var word [8]byte
	copy(word[:], s.bytes(size))
	return int64(le.Uint64(word[:]))
}

// readTable reads a table whose blocks, which are consecutive, are listed at index.
func (m *image) readTable(index, size int64) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	first, err := part.Read(m.blob, index, 8)
	if err != nil {
		return nil, err
	}
	s := m.streamAt(int64(le.Uint64(first)), 0)
	table := s.bytes(size)
	return table, s.err
}
