// Package inflate decodes the zlib streams (RFC 1950) that documents and fonts embed.
package inflate

import (
	"bytes"
	"fmt"
	"io"

	"bindiff/extract/internal/codec/deflate"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// To writes the data of the stream at the start of src to w, and returns the stream's size.
func To(w io.Writer, src part.Blob) (int64, error) {
	read, err := deflate.Zlib(w, src)
	if err != nil {
		return read, fmt.Errorf("%d bytes into a zlib stream: %w", read, err)
	}
	return read, nil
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

// Inflate returns the data of a stream.
func (b *Buffer) Inflate(stream []byte) ([]byte, error) {
	_, err := To(b, part.FromBytes(stream))
	return b.Take(), err
}

// Member is the part for a stream that fills the given extent of blob. Bytes after the stream's end
// follow its data, except for a line break, which some writers of PDF count as part of a stream.
func Member(key string, blob part.Blob, at part.Extent) part.Part {
	extents, src := []part.Extent{at}, part.Window(blob, at.Off, at.Len)
	return part.Part{Key: key, Reads: extents, Shows: extents, Encoding: Settings(src), Member: func(d part.Decoder) (part.Blob, error) {
		return d.Decode(-1, func(w io.Writer) error {
			end, err := To(w, src)
			if rest := src.Size() - end; err == nil && rest > int64(len("\r\n")) {
				_, err = io.Copy(w, io.NewSectionReader(src, end, rest))
			}
			return err
		})
	}}
}

// Settings is the view of a stream's header.
func Settings(src part.Blob) part.Rows {
	return part.Lazy(func() ([]part.Row, error) {
		header, err := part.Read(src, 0, 2)
		if err != nil {
			return nil, err
		}
		return []part.Row{
			part.Property("zlib level", part.Encoding, [...]string{"fastest", "fast", "default", "best"}[header[1]>>6]),
			part.Property("zlib window", part.Encoding, 256<<(header[0]>>4)),
		}, nil
	})
}
