package lzma

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// Dictionary2 is the dictionary size that LZMA2's one byte of properties stands for.
func Dictionary2(b byte) (int64, error) {
	if b > 40 {
		return 0, fmt.Errorf("invalid LZMA2 dictionary size %#x", b)
	}
	return min(int64(2|b&1)<<(b/2+11), 1<<32-1), nil
}

// The first byte of an LZMA2 chunk. Each kind of LZMA chunk also resets what the one before does.
const (
	chunkEnd           = 0x00
	chunkStoredFresh   = 0x01 // with a new dictionary
	chunkStored        = 0x02
	chunkLZMA          = 0x80
	chunkNewState      = 0xa0
	chunkNewProperties = 0xc0
	chunkNewDictionary = 0xe0
)

type chunk struct {
	kind       byte
	properties Properties
	data       part.Extent
	size       int64
}

func readChunk(src part.Blob, off int64) (chunk, error) {
	var header [6]byte
	n, err := src.ReadAt(header[:], off)
	if err != nil && !errors.Is(err, io.EOF) {
		return chunk{}, err
	}
	c := chunk{kind: header[0], properties: Properties(header[5]), data: part.Extent{Off: off + 1}}
	switch {
	case c.kind >= chunkLZMA:
		c.size = int64(c.kind&0x1f)<<16 + int64(binary.BigEndian.Uint16(header[1:])) + 1
		c.data = part.Extent{Off: off + 5, Len: int64(binary.BigEndian.Uint16(header[3:])) + 1}
		if c.kind >= chunkNewProperties {
			c.data.Off++
		}
	case c.kind > chunkStored:
		return c, errCorrupt
	case c.kind != chunkEnd:
		c.size = int64(binary.BigEndian.Uint16(header[1:])) + 1
		c.data = part.Extent{Off: off + 3, Len: c.size}
	}
	if int64(n) < c.data.Off-off {
		return c, errCut
	}
	return c, nil
}

// A Survey is what the chunk headers of an LZMA2 stream tell without decoding.
type Survey struct {
	End        int64      // the offset past the stream
	Size       int64      // of the decoded data
	Properties Properties // the first that are set, or Default
}

// Survey2 walks the LZMA2 stream at off. After an error, the result covers what came before it.
func Survey2(src part.Blob, off int64) (Survey, error) {
	s := Survey{End: off, Properties: Default}
	for seen := false; ; {
		c, err := readChunk(src, s.End)
		if err != nil {
			return s, fmt.Errorf("at offset %d: %w", s.End, err)
		}
		s.End, s.Size = min(c.data.End(), src.Size()), s.Size+c.size
		if c.kind == chunkEnd {
			return s, nil
		}
		if c.kind >= chunkNewProperties && !seen {
			s.Properties, seen = c.properties, true
		}
	}
}

// Decode2 is Decode for LZMA2. It uses Size only to keep the window small.
func Decode2(w io.Writer, src part.Blob, off int64, p Params, lim limits.Limits) (end int64, err error) {
	if err := p.Check(lim); err != nil {
		return off, err
	}
	d := newDecoder(w, p)
	for first, hasProperties := true, false; ; first = false {
		c, err := readChunk(src, off)
		if err != nil {
			return d.finish(off, err)
		}
		if c.kind == chunkEnd {
			return d.finish(c.data.Off, nil)
		}
		fresh := c.kind == chunkStoredFresh || c.kind >= chunkNewDictionary
		hasProperties = c.kind >= chunkNewProperties || hasProperties && !fresh
		if first && !fresh || c.kind >= chunkLZMA && !hasProperties {
			return d.finish(off, errCorrupt)
		}
		if fresh {
			if err := d.forget(); err != nil {
				return d.finish(off, err)
			}
		}
		in := source{src, c.data.Off, min(c.data.End(), src.Size())}
		d.rc.pos, d.filled = 0, 0
		if c.kind < chunkLZMA {
			err = d.copyChunk(&in, c)
		} else {
			err = d.decodeChunk(&in, c)
		}
		if off = d.offset(&in); err != nil {
			return d.finish(off, err)
		}
	}
}

func (d *decoder) decodeChunk(in *source, c chunk) error {
	switch {
	case c.kind >= chunkNewProperties:
		if lc, lp, _ := c.properties.split(); !c.properties.Valid() || lc+lp > 4 {
			return errCorrupt
		}
		d.reset(c.properties)
	case c.kind >= chunkNewState:
		d.reset(d.properties)
	}
	err := d.startRange(in)
	if err == nil {
		err = d.decode(in, c.size)
	}
	if err == nil {
		err = d.endRange()
	}
	// In a whole chunk, the data must end exactly where the header says.
	misfit := errors.Is(err, errCut) || errors.Is(err, errEndMarker) || err == nil && d.offset(in) != in.end
	if misfit && in.end == c.data.End() {
		return errCorrupt
	}
	return err
}

func (d *decoder) copyChunk(in *source, c chunk) error {
	for in.off < in.end {
		room, err := d.room()
		if err != nil {
			return err
		}
		want := int(min(int64(room), in.end-in.off))
		n, err := in.blob.ReadAt(d.history[d.pos:d.pos+want], in.off)
		d.pos, in.off = d.pos+n, in.off+int64(n)
		if n < want {
			return err
		}
	}
	if in.end != c.data.End() {
		return errCut
	}
	return nil
}
