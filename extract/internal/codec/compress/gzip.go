package compress

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"
	"time"

	"github.com/klauspost/compress/flate"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/deflate"
	"bindiff/internal/part"
)

// Gzip is the format of RFC 1952.
var Gzip = &Method{
	Name:     "gzip",
	summary:  "gzip members: content, time, name, level and the other header fields",
	suffixes: []string{".gz", "", ".tgz", ".tar", ".crate", ".tar", ".svgz", ".svg", ".dz", ""},
	sniff:    func(head []byte) bool { return bytes.HasPrefix(head, []byte(gzipMagic)) },
	decode:   func(s *stream, w io.Writer) error { return decodeGzip(s, w, false) },
}

const gzipMagic = "\x1f\x8b\x08"

// The flags of a gzip header.
const (
	gzipText = 1 << iota
	gzipHeaderCRC
	gzipExtra
	gzipName
	gzipComment
	gzipKnownFlags = 1<<iota - 1
)

// A gzipHeader holds all that a member's header says.
type gzipHeader struct {
	flags, level, system byte
	time                 uint32
	extra, name, comment string
}

// GzipMember writes the data of only the first gzip member of src to w, and returns its end.
func GzipMember(w io.Writer, src part.Blob) (end int64, err error) {
	s := stream{src: src}
	err = decodeGzip(&s, w, true)
	return s.end, err
}

func decodeGzip(s *stream, w io.Writer, single bool) error {
	var last gzipHeader
	for members := 1; ; members++ {
		header, err := readGzipHeader(s)
		if err != nil {
			return err
		}
		if members == 1 {
			s.add(header.rows("")...)
		} else if header != last {
			s.add(header.rows(fmt.Sprintf("member %d ", members))...)
		}
		last = header

		if err := inflateGzip(s, w); err != nil {
			return err
		}
		if single || !s.at(gzipMagic) {
			s.derived("members", members)
			return nil
		}
	}
}

// inflateGzip decodes a member's data, and verifies its trailer.
func inflateGzip(s *stream, w io.Writer) error {
	r, out := deflate.Bare(part.Window(s.src, s.end, s.src.Size())), checkedWriter{Writer: w}
	defer r.Release()
	_, err := r.WriteTo(&out)
	s.end += r.Offset()
	if errors.As(err, new(flate.CorruptInputError)) {
		return errorAt(s.end, "the deflate data is corrupt")
	} else if err != nil {
		return s.locate(s.end, err)
	}
	return s.expect(binary.LittleEndian.AppendUint64(nil, out.size<<32|uint64(out.crc)), "the member's CRC or size does not match its data")
}

// longestGzipHeader has room for the largest extra field, and as much of name and comment.
const longestGzipHeader = 128 << 10

func readGzipHeader(s *stream) (gzipHeader, error) {
	start, room := s.end, part.Window(s.src, s.end, longestGzipHeader)
	c := cursor.Over(room, binary.LittleEndian)
	magic := c.Bytes(len(gzipMagic))
	h := gzipHeader{flags: byte(c.U8()), time: uint32(c.Uint(4)), level: byte(c.U8()), system: byte(c.U8())}
	if c.OK() && (string(magic) != gzipMagic || h.flags&^gzipKnownFlags != 0) {
		return h, errorAt(start, "the member header is corrupt")
	}
	if h.flags&gzipExtra != 0 {
		h.extra = string(c.Bytes(c.U16()))
	}
	if len(h.extra) == 6 && h.extra[:4] == bgzfField {
		h.extra = bgzfField // without the member's size, which makes every header differ
	}
	if h.flags&gzipName != 0 {
		h.name = string(c.CString())
	}
	if h.flags&gzipComment != 0 {
		h.comment = string(c.CString())
	}
	switch {
	case !c.OK() && room.Size() < longestGzipHeader:
		return h, s.cut()
	case !c.OK():
		return h, errorAt(start, "a name or comment has no end")
	}
	raw, err := s.next(int64(c.Pos()))
	if err == nil && h.flags&gzipHeaderCRC != 0 {
		err = s.expect(binary.LittleEndian.AppendUint16(nil, uint16(crc32.ChecksumIEEE(raw))), "the header's CRC does not match")
	}
	return h, err
}

const bgzfField = "BC\x02\x00"

func (h *gzipHeader) rows(prefix string) []part.Row {
	const advice = "Compress with gzip -n, which records neither the file's name nor its time."
	modified := "none"
	if h.time != 0 {
		modified = time.Unix(int64(h.time), 0).UTC().Format("2006-01-02 15:04:05 UTC")
	}
	rows := []part.Row{
		part.Property(prefix+"modified", part.Timestamp, modified).Advise(advice),
		part.Property(prefix+"level", part.Encoding, gzipLevel(h.level)).
			Advise("Give gzip the same level in every build, and unset GZIP."),
		part.Property(prefix+"system", part.Encoding, gzipSystem(h.system)),
	}
	if h.flags&gzipName != 0 {
		rows = append(rows, part.Property(prefix+"original name", part.Encoding, strconv.Quote(h.name)).Advise(advice))
	}
	if h.flags&gzipComment != 0 {
		rows = append(rows, part.Property(prefix+"comment", part.Plain, strconv.Quote(h.comment)))
	}
	if h.flags&gzipExtra != 0 {
		role := part.Encoding
		if len(h.extra) > 2 && h.extra[:2] == "RA" {
			role = part.Derived // dictzip's table of chunk sizes
		}
		rows = append(rows, part.Property(prefix+"extra field", role, hex.EncodeToString([]byte(h.extra))))
	}
	if h.flags&gzipText != 0 {
		rows = append(rows, part.Property(prefix+"text flag", part.Encoding, "set"))
	}
	if h.flags&gzipHeaderCRC != 0 {
		rows = append(rows, part.Property(prefix+"header CRC", part.Encoding, "present"))
	}
	return rows
}

func gzipLevel(extraFlags byte) string {
	switch extraFlags {
	case 0:
		return "-2 to -8"
	case 2:
		return "-9 (best)"
	case 4:
		return "-1 (fastest)"
	}
	return fmt.Sprintf("unknown (extra flags %#x)", extraFlags)
}

func gzipSystem(id byte) string {
	names := map[byte]string{0: "FAT", 3: "Unix", 7: "Macintosh", 10: "Windows", 11: "NTFS", 19: "macOS", 255: "unknown"}
	if name, found := names[id]; found {
		return fmt.Sprintf("%d (%s)", id, name)
	}
	return strconv.Itoa(int(id))
}
