package gpu

import (
	"bytes"
	"crypto/md5"
	"errors"
	"fmt"
	"io"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/codec/compress"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

const (
	compressedMagic     = "CCOB"
	maxCompressedHeader = 32
	methodZlib          = 0
	methodZstd          = 1
)

// A compressedBundle is what --offload-compress makes of a plain bundle.
type compressedBundle struct {
	version, method int
	decodedSize     int64
	hash            []byte // the start of the plain bundle's MD5
	stream          part.Extent
}

func (c *compressedBundle) size() int64 { return c.stream.End() }

func isCompressedBundle(head []byte) bool {
	return len(head) >= 8 && bytes.HasPrefix(head, []byte(compressedMagic)) &&
		head[4] >= 1 && head[4] <= 3 && head[5] == 0 && head[6] <= methodZstd && head[7] == 0
}

func startsCompressed(blob part.Blob) bool {
	head, err := part.Read(blob, 0, 8)
	return err == nil && isCompressedBundle(head)
}

func readCompressedBundle(blob part.Blob, env part.Env) (compressedBundle, error) {
	header, err := part.Read(blob, 0, min(blob.Size(), maxCompressedHeader))
	if err != nil {
		return compressedBundle{}, err
	}
	in := cursor.Little(header).At(len(compressedMagic))
	c := compressedBundle{version: in.U16(), method: in.U16()}
	width := 4
	if c.version >= 3 {
		width = 8
	}
	var total uint64
	if c.version >= 2 {
		total = in.Uint(width)
	}
	c.decodedSize, c.hash = int64(in.Uint(width)&(1<<63-1)), in.Bytes(8)
	if !in.OK() {
		return compressedBundle{}, in.Err()
	}
	start := int64(in.Pos())
	if c.version >= 2 {
		c.stream, err = within("the compressed data", uint64(start), total-uint64(start), blob.Size())
		return c, err
	}
	// Version 1 has no total size, and ends where its stream does.
	rest := part.Window(blob, start, blob.Size())
	size := int64(0)
	if c.method == methodZstd {
		size, err = compress.ZstdFrameSize(rest)
	} else if err = limits.Check(limits.DecodedBytes, "decoded bytes", c.decodedSize, env.Limits().DecodedBytes); err == nil {
		size, err = codec.Zlib.Exactly(io.Discard, rest, c.decodedSize, env.Limits())
	}
	if err != nil {
		return compressedBundle{}, err
	}
	c.stream = part.Extent{Off: start, Len: size}
	return c, nil
}

func openCompressedBundle(blob part.Blob, env part.Env) (*part.Opened, error) {
	c, err := readCompressedBundle(blob, env)
	if err != nil {
		return &part.Opened{}, err
	}
	whole := part.Span(0, c.size())
	member := part.Part{Key: "decompressed", Reads: whole, Shows: whole}
	member.Member = func(d part.Decoder) (part.Blob, error) {
		return d.Decode(c.decodedSize, func(w io.Writer) error {
			digest := md5.New()
			decode, stream := [...]codec.Decoder{methodZlib: codec.Zlib, methodZstd: codec.Zstd}[c.method], part.Window(blob, c.stream.Off, c.stream.Len)
			if _, err := decode.Exactly(io.MultiWriter(w, digest), stream, c.decodedSize, d.Limits()); err != nil {
				return fmt.Errorf("compressed bundle, data at offset %d: %w", c.stream.Off, err)
			}
			if !bytes.HasPrefix(digest.Sum(nil), c.hash) {
				return errors.New("the hash in the compressed bundle's header does not match its content")
			}
			return nil
		})
	}
	member.Encoding = part.RowsOf(
		part.Property("header version", part.Encoding, c.version),
		part.Property("method", part.Encoding, [...]string{methodZlib: "zlib", methodZstd: "zstd"}[c.method]))
	return &part.Opened{Parts: []part.Part{member}, Wrapper: true}, nil
}
