package zip

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/codec/lzma"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// The compression methods (4.4.5).
const (
	methodStore   = 0
	methodDeflate = 8
	methodBzip2   = 12
	methodLZMA    = 14
	methodOldZstd = 20
	methodZstd    = 93
	methodXZ      = 95
)

var methodNames = map[uint16]string{
	methodStore: "stored", 1: "shrunk", 6: "imploded", methodDeflate: "deflate", 9: "deflate64", methodBzip2: "bzip2",
	methodLZMA: "lzma", methodOldZstd: "zstd (old number)", methodZstd: "zstd", methodXZ: "xz", 98: "ppmd", 99: "AES",
}

var decoders = map[uint16]codec.Decoder{
	methodStore: codec.Stored, methodDeflate: codec.Deflate, methodBzip2: codec.Bzip2, methodLZMA: decodeLZMA,
	methodOldZstd: codec.Zstd, methodZstd: codec.Zstd, methodXZ: codec.XZ,
}

// decodeLZMA skips the encoder's version and the size of the properties (5.8.8).
func decodeLZMA(w io.Writer, src part.Blob, size int64, l limits.Limits) (int64, error) {
	head, err := part.Read(src, 0, 4+lzma.HeaderSize)
	if err != nil {
		return 0, err
	}
	return lzma.Decode(w, src, int64(len(head)), lzma.ParseHeader(head[4:], size), l)
}

func (e *entry) decodable() bool {
	return e.record.flags()&flagEncrypted == 0 && decoders[e.record.method()] != nil
}

func (a *archive) member(i int) part.Part {
	e := &a.entries[i]
	file := listing.File(string(e.record.name()))
	if isSignature(file.Key) {
		file.Role = part.Signature
	}
	file.Settings = string(e.record[6:12]) + string(e.record[16:28]) // version, flags and method; checksum and sizes
	if e.state != located {
		file.Reads = []part.Extent{}
		file.Member = func(part.Decoder) (part.Blob, error) { return part.Zeros(0), e.unopened() }
		return file
	}
	file.Reads = []part.Extent{e.data}
	file.Shows = file.Reads
	stored := part.Window(a.blob, e.data.Off, e.data.Len)
	file.Encoding = part.Lazy(e.encoding)
	if !e.decodable() {
		file.Role, file.Member = part.Content, part.Stored(stored)
		return file
	}
	file.Member = func(d part.Decoder) (part.Blob, error) { return e.decode(d, stored) }
	return file
}

func (e *entry) unopened() error {
	if e.state == overlaps {
		return fmt.Errorf("the data at offset %d overlaps another member or the central directory", e.local)
	}
	return fmt.Errorf("no local header with %d bytes of data at offset %d", e.data.Len, e.local)
}

// encoding is one row, and a consequence where the content differs: archivers store what does not
// compress.
func (e *entry) encoding() ([]part.Row, error) {
	r := e.record
	method := header.Name(methodNames, r.method())
	if options := r.flags() & flagsOfMethod >> 1; r.method() == methodDeflate {
		method += [...]string{" (normal)", " (maximum)", " (fast)", " (fastest)"}[options]
	} else if options != 0 {
		method += fmt.Sprintf(" (options %d)", options)
	}
	return []part.Row{part.Property("method", part.Derived, method+", needs version "+versionText(r.versionNeeded()))}, nil
}

func (e *entry) decode(d part.Decoder, stored part.Blob) (part.Blob, error) {
	if e.record.method() == methodStore || stored.Size() == 0 {
		return stored, e.verify(io.Discard, stored, codec.Stored, d.Limits())
	}
	return d.Decode(e.size, func(w io.Writer) error { return e.verify(w, stored, decoders[e.record.method()], d.Limits()) })
}

// verify decodes to w, and checks the result against the header.
func (e *entry) verify(w io.Writer, stored part.Blob, decode codec.Decoder, l limits.Limits) error {
	sum := crc32.NewIEEE()
	read, err := decode.Exactly(io.MultiWriter(sum, w), stored, e.size, l)
	switch {
	case err != nil:
		return fmt.Errorf("the data at offset %d: %w", e.data.Off, err)
	case sum.Sum32() != e.record.crc():
		return fmt.Errorf("the data at offset %d has the CRC %08x, not %08x", e.data.Off, sum.Sum32(), e.record.crc())
	case read < stored.Size() && e.record.method() != methodLZMA: // whose end marker may be left unread
		rest, err := header.Summary(part.Window(stored, read, stored.Size()))
		return errors.Join(fmt.Errorf("the compressed data ends at offset %d, before %s", e.data.Off+read, rest), err)
	}
	return nil
}
