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
	"sync"
	"time"

	"github.com/klauspost/compress/flate"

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

var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

func decodeGzip(s *stream, w io.Writer, single bool) error {
	r := newReader(s.src)
	inflater := inflaters.Get().(io.Reader)
	defer inflaters.Put(inflater)
	var last gzipHeader
	for members := 1; ; members++ {
		header, err := readGzipHeader(r)
		if err != nil {
			return s.locate(s.end, err)
		}
		if members == 1 {
			s.add(header.rows("")...)
		} else if header != last {
			s.add(header.rows(fmt.Sprintf("member %d ", members))...)
		}
		last = header

		out := checkedWriter{Writer: w}
		if err = inflater.(flate.Resetter).Reset(r.Reader, nil); err == nil {
			err = drain(&out, inflater)
		}
		if s.end = r.offset(); err != nil {
			if errors.As(err, new(flate.CorruptInputError)) {
				err = errors.New("the deflate data is corrupt")
			}
			return s.locate(s.end, err)
		}
		var trailer [8]byte
		if _, err := io.ReadFull(r, trailer[:]); err != nil {
			return s.locate(s.end, err)
		}
		if binary.LittleEndian.Uint64(trailer[:]) != out.size<<32|uint64(out.crc) {
			return errorAt(s.end, "the member's CRC or size does not match its data")
		}
		s.end += int64(len(trailer))
		if next, _ := r.Peek(len(gzipMagic)); single || string(next) != gzipMagic {
			s.derived("members", members)
			return nil
		}
	}
}

func readGzipHeader(r reader) (h gzipHeader, err error) {
	var raw []byte
	read := func(n int) []byte {
		raw = append(raw, make([]byte, n)...)
		if err == nil {
			_, err = io.ReadFull(r, raw[len(raw)-n:])
		}
		return raw[len(raw)-n:]
	}
	text := func(flag byte) string {
		if h.flags&flag == 0 || err != nil {
			return ""
		}
		var field []byte
		if field, err = r.ReadSlice(0); err != nil {
			err = fmt.Errorf("a name or comment has no end: %w", err)
			return ""
		}
		raw = append(raw, field...)
		return string(field[:len(field)-1])
	}

	fixed := read(10)
	h = gzipHeader{flags: fixed[3], time: binary.LittleEndian.Uint32(fixed[4:]), level: fixed[8], system: fixed[9]}
	if err == nil && (!bytes.HasPrefix(fixed, []byte(gzipMagic)) || h.flags&^gzipKnownFlags != 0) {
		return h, errors.New("the member header is corrupt")
	}
	if h.flags&gzipExtra != 0 {
		h.extra = string(read(int(binary.LittleEndian.Uint16(read(2)))))
	}
	if len(h.extra) == 6 && h.extra[:4] == bgzfField {
		h.extra = bgzfField // without the member's size, which makes every header differ
	}
	h.name = text(gzipName)
	h.comment = text(gzipComment)
	if h.flags&gzipHeaderCRC != 0 {
		want := uint16(crc32.ChecksumIEEE(raw))
		if binary.LittleEndian.Uint16(read(2)) != want && err == nil {
			return h, errors.New("the header's CRC does not match")
		}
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
