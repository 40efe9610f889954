package font

import (
	"encoding/binary"
	"fmt"
	"strconv"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

const (
	headSize = 54
	fftmSize = 28
	// epoch is 1904-01-01, from which fonts count seconds.
	epoch      = -2082844800
	dateAdvice = "Set SOURCE_DATE_EPOCH, which FontForge and fontTools honour, or keep the source's dates (ttx --no-recalc-timestamp)."
)

// tablePart shows the tables that hold dates as rows, and any other as bytes.
func (f *file) tablePart(key string, t table, data part.Blob) part.Part {
	extents := []part.Extent{t.at}
	p := part.Part{Key: key, Reads: extents, Shows: extents}
	var write func(*sheet.Sheet, *cursor.Cursor)
	switch {
	case t.tag == "head" && data.Size() == headSize:
		write, p.Reads = f.writeHead, nil // any change to the file can make its checksum wrong
	case t.tag == "FFTM" && data.Size() == fftmSize:
		write = writeFFTM
	case t.tag == "name":
		write = writeNames
	case t.at.Len != t.size:
		p.Role, p.Member, p.Encoding = part.Content, part.Stored(data), codec.ZlibSettings(part.Join(f.blob, extents))
		return p
	case t.tag == "DSIG":
		return sheet.Stored(key, f.blob, t.at, part.Signature)
	default:
		p.Role, p.Member = part.Content, part.Stored(data) // a member, as it is where WOFF compressed it
		return p
	}
	if f.env.Raw() && (t.tag == "name" || t.at.Len != t.size) {
		p.Shows = nil
	}
	p.Rows = sheet.Rows(f.env, func(s *sheet.Sheet) error {
		content, err := part.ReadAll(data, f.env)
		if err != nil {
			return err
		}
		c := cursor.Big(content)
		write(s, c)
		if t.at.Len == t.size && t.tag != "name" {
			return c.Err()
		}
		for row, err := range sheet.Layout(f.env, f.blob, extents, "stored form", "").Rows {
			if err != nil {
				return err
			}
			s.Put(row)
		}
		return c.Err()
	})
	return p
}

func date(name string, c *cursor.Cursor) part.Row {
	return part.Property(name, part.Timestamp, sheet.Time(c.Int(8)+epoch)).Advise(dateAdvice)
}

func (f *file) writeHead(s *sheet.Sheet, c *cursor.Cursor) {
	const fileSum = 0xb1b0afba
	s.Put(part.Property("version", part.Content, fmt.Sprintf("%#x", c.U32())))
	s.Put(part.Property("fontRevision", part.Content, float64(c.Int(4))/65536))
	correct := true // in a collection it is to be ignored, and in WOFF it belongs to another file
	if f.alone {
		sum, err := checksum(f.blob, false)
		correct = err == nil && sum == fileSum
	}
	s.Put(sheet.Checksum("checksumAdjustment", c.U32(), correct))
	s.Put(part.Property("magic and flags", part.Content, fmt.Sprintf("%#x %#x", c.U32(), c.U16())))
	s.Put(part.Property("unitsPerEm", part.Content, c.U16()))
	s.Put(date("created", c))
	s.Put(date("modified", c))
	for _, name := range [...]string{"xMin", "yMin", "xMax", "yMax", "macStyle", "lowestRecPPEM", "fontDirectionHint", "indexToLocFormat", "glyphDataFormat"} {
		s.Put(part.Property(name, part.Content, c.Int(2)))
	}
}

// writeFFTM shows the table in which FontForge records its times.
func writeFFTM(s *sheet.Sheet, c *cursor.Cursor) {
	s.Put(part.Property("version", part.Content, c.U32()))
	s.Put(part.Property("FontForge built", part.Producer, strconv.FormatInt(c.Int(8), 16)))
	s.Put(date("source created", c))
	s.Put(date("source modified", c))
}

func writeNames(s *sheet.Sheet, c *cursor.Cursor) {
	const macintosh = 1
	s.Put(part.Property("version", part.Content, c.U16()))
	n, storage := c.U16(), c.U16()
	for range c.Count(n, 12) {
		platform := c.U16()
		label := fmt.Sprintf("platform %d, encoding %d, language %#x, name %d: ", platform, c.U16(), c.U16(), c.U16())
		size := c.U16()
		if text := c.At(storage + c.U16()).Bytes(size); platform == macintosh {
			s.Add(label + strconv.Quote(string(text)))
		} else {
			s.Add(label + sheet.UTF16(text, binary.BigEndian))
		}
	}
}
