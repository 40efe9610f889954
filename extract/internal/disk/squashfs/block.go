package squashfs

import (
	"bytes"
	"fmt"
	"io"
	"math"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

var decoders = map[int64]codec.Decoder{1: codec.Zlib, 2: codec.LZMA, 3: codec.LZOBlock, 4: codec.XZ, 5: codec.LZ4Block, 6: codec.Zstd}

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

// fill writes a block's data, and returns its size.
func (m *image) fill(w io.Writer, b block, most int64) (int64, error) {
	src, decode := part.Window(m.blob, b.Off, b.Len), codec.Stored
	if src.Size() < b.Len || b.Len > 2*m.blockSize+metaSize {
		return 0, fmt.Errorf("the block at offset %d: %d bytes do not fit", b.Off, b.Len)
	}
	if b.compressed {
		decode = m.decode
	}
	size, _, err := decode.AtMost(w, src, most, m.env.Limits())
	if err != nil {
		return 0, fmt.Errorf("the block at offset %d: %w", b.Off, err)
	}
	return size, nil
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

// streamAt reads a table from a reference: a block's offset in the table, and 16 bits of offset in
// that block. The table's end is not recorded, so the cursor has none.
func (m *image) streamAt(table, reference int64) stream {
	next, start := table+reference>>16, -int(reference&0xffff) // start is the cursor's offset of the next block
	pages := func(off int) ([]byte, error) {
		for {
			b, err := m.metaBlockAt(next)
			if err != nil {
				return nil, err
			}
			if off < start+len(b.data) {
				return b.data[off-start:], nil
			}
			next, start = b.next, start+len(b.data)
		}
	}
	return stream{cursor.Paged(pages, math.MaxInt, le)}
}

type stream struct{ *cursor.Cursor }

// number reads an unsigned integer. One of 8 bytes that is too large comes out negative.
func (s stream) number(size int) int64 { return int64(s.Uint(size)) }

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
	table := s.Take(uint64(size))
	return table, s.Err()
}
