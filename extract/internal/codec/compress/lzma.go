package compress

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"

	"bindiff/extract/internal/codec/lzma"
)

// LZMA is the .lzma format: properties, dictionary size and data size before a raw stream.
var LZMA = &Method{
	Name:     "lzma",
	summary:  "LZMA streams: content, properties, dictionary",
	suffixes: []string{".lzma", "", ".tlz", ".tar"},
	sniff:    sniffLZMA,
	decode:   decodeLZMA,
}

// Lzip is the .lz format: members that each hold a raw LZMA stream and its CRC-32.
var Lzip = &Method{
	Name:     "lzip",
	summary:  "lzip members: content, dictionary",
	suffixes: []string{".lz", "", ".tlz", ".tar"},
	sniff:    sniffLzip,
	decode:   decodeLzip,
}

const (
	lzmaHeaderSize = lzma.HeaderSize + 8
	lzipMagic      = "LZIP"
	lzipHeaderSize = 6 // the magic, the version and the dictionary
)

func parseLZMAHeader(header []byte) lzma.Params {
	return lzma.ParseHeader(header, int64(binary.LittleEndian.Uint64(header[lzma.HeaderSize:])))
}

// sniffLZMA has no magic to go by, so it accepts only headers that encoders write.
func sniffLZMA(head []byte) bool {
	if len(head) < lzmaHeaderSize+2 || head[lzmaHeaderSize] != 0 || head[lzmaHeaderSize+1] >= 0x84 {
		return false // the range coder starts with a zero byte, then a literal or the end marker
	}
	p := parseLZMAHeader(head)
	if p.Dictionary == 0 || p.Dictionary%2048 != 0 && p.Dictionary != 1<<32-1 {
		return false
	}
	return p.Size == -1 && p.Properties.Valid() || p.Properties == lzma.Default && p.Size > 0 && p.Size < 1<<38
}

func decodeLZMA(s *stream, w io.Writer) error {
	header, err := s.next(lzmaHeaderSize)
	if err != nil {
		return err
	}
	p := parseLZMAHeader(header)
	s.setting("properties", p.Properties)
	s.add(dictionaryRow(p.Dictionary, "lzma"))
	s.setting("size in header", either(p.Size >= 0, "yes", "no"))
	s.end, err = lzma.Decode(w, s.src, s.end, p, s.limits)
	return err
}

func sniffLzip(head []byte) bool {
	return len(head) > len(lzipMagic) && bytes.HasPrefix(head, []byte(lzipMagic)) && head[len(lzipMagic)] <= 1
}

func decodeLzip(s *stream, w io.Writer) error {
	members := 0
	for more := true; more; more = sniffLzip(s.peek(lzipHeaderSize)) {
		start := s.end
		header, err := s.next(lzipHeaderSize)
		if err != nil {
			return err
		}
		version, coded := header[4], header[5]
		dictionary := int64(1) << (coded & 0x1f)
		dictionary -= dictionary / 16 * int64(coded>>5)
		if !sniffLzip(header) || dictionary < 4<<10 || dictionary > 512<<20 {
			return errorAt(start, "the member header is corrupt")
		}
		if members++; members == 1 {
			s.setting("version", version)
			s.derived("dictionary", byteSize(dictionary)) // lzip shrinks it to fit the data
		}
		out := checkedWriter{Writer: w}
		p := lzma.Params{Properties: lzma.Default, Dictionary: dictionary, Size: -1}
		if s.end, err = lzma.Decode(&out, s.src, s.end, p, s.limits); err != nil {
			return err
		}
		trailer := binary.LittleEndian.AppendUint32(nil, out.crc)
		trailer = binary.LittleEndian.AppendUint64(trailer, out.size)
		if version > 0 { // lzip 0.4 and older did not record the member's size
			trailer = binary.LittleEndian.AppendUint64(trailer, uint64(s.end+20-start))
		}
		if err := s.expect(trailer, "the member's CRC or sizes do not match its data"); err != nil {
			return err
		}
	}
	s.derived("members", members)
	return nil
}

// A checkedWriter keeps the CRC-32 and the size of what passes through it.
type checkedWriter struct {
	io.Writer
	crc  uint32
	size uint64
}

func (w *checkedWriter) Write(p []byte) (int, error) {
	w.crc = crc32.Update(w.crc, crc32.IEEETable, p)
	w.size += uint64(len(p))
	return w.Writer.Write(p)
}
