package elffile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"bindiff/internal/deflate"
	"bindiff/internal/part"
)

// Compression describes a compressed section.
type Compression struct {
	Type        elf.CompressionType
	Size, Align uint64 // of the decoded data, as declared
	Legacy      bool   // a .zdebug section, with a "ZLIB" header
	Header      part.Extent
	Stream      part.Extent
}

// Compression returns how a section is compressed, and false if it is not.
func (f *File) Compression(s *Section) (Compression, bool) {
	c := Compression{Legacy: !s.Has(elf.SHF_COMPRESSED), Header: part.Extent{Off: s.Extent.Off, Len: 12}}
	if c.Legacy && !strings.HasPrefix(s.Name, ".zdebug") {
		return Compression{}, false
	}
	if !c.Legacy {
		c.Header.Len = f.pick(12, 24)
	}
	header, err := part.Read(f.Data(s), 0, c.Header.Len)
	if err != nil || c.Legacy && !bytes.HasPrefix(header, []byte("ZLIB")) {
		return Compression{}, false
	}
	c.Stream = part.Extent{Off: c.Header.End(), Len: s.Extent.Len - c.Header.Len}
	if c.Legacy {
		c.Type, c.Size, c.Align = elf.COMPRESS_ZLIB, binary.BigEndian.Uint64(header[4:]), 1
	} else {
		sizes := cursor{f, header[f.WordSize():]}
		c.Type, c.Size, c.Align = elf.CompressionType(f.Order.Uint32(header)), sizes.word(), sizes.word()
	}
	return c, true
}

// maxZstdWindow is the largest window that zstd's own decoder accepts by default.
const maxZstdWindow = 1 << 27

// Decompress writes the decoded data of a compressed section to w, and no more than it declares.
func (f *File) Decompress(w io.Writer, c Compression) error {
	if err := f.decompress(w, c); err != nil {
		return fmt.Errorf("compressed section at offset %d: %w", c.Header.Off, err)
	}
	return nil
}

func (f *File) decompress(w io.Writer, c Compression) error {
	var decoded io.Reader
	switch stream := f.Window(c.Stream); c.Type {
	case elf.COMPRESS_ZLIB:
		r := deflate.Zlib(stream)
		defer r.Release()
		decoded = r
	case elf.COMPRESS_ZSTD:
		r, err := zstd.NewReader(part.NewReader(stream), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return err
		}
		defer r.Close()
		decoded = r
	default:
		return fmt.Errorf("unknown compression type %d", c.Type)
	}
	n, err := io.Copy(w, io.LimitReader(decoded, saturate(c.Size)))
	if err != nil {
		return err
	}
	// Reading on to the end also verifies the stream's checksum.
	extra, err := io.Copy(io.Discard, io.LimitReader(decoded, 1))
	if err == nil && uint64(n+extra) != c.Size {
		return fmt.Errorf("the data does not have the declared size of %d bytes", c.Size)
	}
	return err
}

// Contents returns a section's data, decoded by d if it is compressed.
func (f *File) Contents(s *Section, d part.Decoder) (part.Blob, error) {
	c, ok := f.Compression(s)
	if !ok {
		return f.Data(s), nil
	}
	return d.Decode(saturate(c.Size), func(w io.Writer) error { return f.Decompress(w, c) })
}
