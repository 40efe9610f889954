package picture

import (
	"bytes"
	"fmt"
	"strconv"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// exifTag names the tags that a build is likely to change (CIPA DC-008).
func exifTag(tag int) (string, part.Role) {
	switch tag {
	case 0x010e:
		return "ImageDescription", part.Plain
	case 0x0131:
		return "Software", part.Producer
	case 0x0132:
		return "DateTime", part.Timestamp
	case 0x013b:
		return "Artist", part.Plain
	case 0x013c:
		return "HostComputer", part.Host
	case 0x8298:
		return "Copyright", part.Plain
	case 0x9003:
		return "DateTimeOriginal", part.Timestamp
	case 0x9004:
		return "DateTimeDigitized", part.Timestamp
	case 0x9010, 0x9011, 0x9012:
		return "OffsetTime" + [...]string{"", "Original", "Digitized"}[tag&3], part.Timestamp
	case 0x9290, 0x9291, 0x9292:
		return "SubSecTime" + [...]string{"", "Original", "Digitized"}[tag&3], part.Timestamp
	case 0xa420:
		return "ImageUniqueID", part.RandomID
	}
	return fmt.Sprintf("tag %#04x", tag), part.Plain
}

// Tags whose values are offsets, or go with one.
const (
	exifDirectory    = 0x8769
	gpsDirectory     = 0x8825
	interopDirectory = 0xa005
	thumbnailOffset  = 0x0201
	thumbnailLength  = 0x0202
)

const asciiType = 2

var typeSizes = [...]int{1: 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4}

// exif adds the TIFF directories in data, which lies at base in the file.
func (m *metadata) exif(data []byte, base int64) error {
	c := cursor.Big(data)
	if bytes.HasPrefix(data, []byte("II")) {
		c = cursor.Little(data)
	}
	c.Bytes(4)
	e := exifReader{metadata: m, base: base, pending: []int{c.U32()}, budget: 2 * len(data)}
	m.layout = append(m.layout, e.since(c, 0))
	for ; len(e.pending) > 0 && c.OK(); e.pending = e.pending[1:] {
		if e.pending[0] != 0 {
			e.directory(c.At(e.pending[0]))
		}
	}
	if !c.OK() {
		return fmt.Errorf("in the Exif data at offset %d: %w", base, c.Err())
	}
	return nil
}

type exifReader struct {
	*metadata
	base    int64
	pending []int // offsets of directories
	budget  int   // bytes that may yet be read; only overlap or a cycle uses it up
}

// since is the extent in the file of what c has read from start.
func (e *exifReader) since(c *cursor.Cursor, start int) part.Extent {
	if e.budget -= c.Pos() - start; e.budget < 0 {
		c.Failf("directories or values overlap")
	}
	return part.Extent{Off: e.base + int64(start), Len: int64(c.Pos() - start)}
}

func (e *exifReader) directory(c *cursor.Cursor) {
	start := c.Pos()
	var thumbnail part.Extent
	for range c.Count(c.U16(), 12) {
		tag, kind, count := c.U16(), c.U16(), c.U32()
		switch tag {
		case exifDirectory, gpsDirectory, interopDirectory:
			e.pending = append(e.pending, c.U32())
		case thumbnailOffset:
			thumbnail.Off = e.base + int64(c.Uint(4))
		case thumbnailLength:
			thumbnail.Len = int64(c.Uint(4))
		default:
			e.entry(c, tag, kind, count)
		}
	}
	if c.Left() >= 4 {
		e.pending = append(e.pending, c.U32())
	}
	e.layout = append(e.layout, e.since(c, start))
	if thumbnail = part.Clip(thumbnail, e.blob.Size()); thumbnail.Off > e.base && thumbnail.Len > 0 {
		e.parts = append(e.parts, sheet.Stored("thumbnail", e.blob, thumbnail, part.Content))
	}
}

func (e *exifReader) entry(c *cursor.Cursor, tag, kind, count int) {
	size := 4
	if kind > 0 && kind < len(typeSizes) {
		size = count * typeSizes[kind]
	}
	at := c.Sub(4)
	if size > 4 {
		at = c.At(at.U32())
	}
	start, value := at.Pos(), at.Bytes(size)
	if extent := e.since(at, start); size > 4 {
		e.shows = append(e.shows, extent)
	}
	name, role := exifTag(tag)
	text := fmt.Sprintf("type %d, %x", kind, value)
	if ascii, ended := bytes.CutSuffix(value, []byte{0}); kind == asciiType && ended {
		text = strconv.Quote(string(ascii))
	}
	advice := ""
	if role == part.Timestamp {
		advice = "Drop the metadata (ImageMagick's -strip, exiftool -all=), or set its dates from SOURCE_DATE_EPOCH."
	}
	e.text("Exif "+name, role, text, advice)
}
