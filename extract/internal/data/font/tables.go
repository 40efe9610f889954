package font

import (
	"crypto/sha256"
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

// writerOf returns the view of a table that holds dates, or nil for one that is compared as bytes.
func (f *file) writerOf(tag string, size int64) func(*sheet.Sheet, *cursor.Cursor) {
	switch {
	case tag == "head" && size == headSize:
		return f.writeHead
	case tag == "FFTM" && size == fftmSize:
		return writeFFTM
	case tag == "name":
		return writeNames
	}
	return nil
}

// contentPart shows a table's decoded data.
func (f *file) contentPart(key, tag string, data part.Blob) part.Part {
	if tag == "FFTM" {
		f.generator = "FontForge"
	}
	write := f.writerOf(tag, data.Size())
	if write == nil {
		return part.Part{Key: key, Role: part.Content, Member: part.Stored(data)}
	}
	return part.Part{Key: key, Rows: sheet.Rows(f.env, func(s *sheet.Sheet) error {
		content, err := part.ReadAll(data, f.env)
		if err != nil {
			return err
		}
		c := cursor.Big(content)
		write(s, c)
		return c.Err()
	})}
}

// tablePart shows a table that has bytes of its own in the file, and accounts for them.
func (f *file) tablePart(key string, t table, data part.Blob) part.Part {
	compressed, extents := t.at.Len != t.size, []part.Extent{t.at}
	if t.tag == "DSIG" && !compressed {
		return sheet.Stored(key, f.blob, t.at, part.Signature)
	}
	p := f.contentPart(key, t.tag, data)
	p.Reads, p.Shows = extents, extents
	if p.Rows == nil {
		if compressed {
			p.Encoding = codec.ZlibSettings(part.Join(f.blob, extents))
		}
		return p
	}
	if t.tag == "head" {
		p.Reads = nil // any change to the file can make its checksum wrong
	}
	if compressed || t.tag == "name" { // the rows do not have all its bytes
		stored := sheet.Layout(f.env, f.blob, extents, "stored form", "")
		p.Rows, p.Shows = joinRows(p.Rows, stored.Rows), stored.Shows
	}
	return p
}

func joinRows(views ...part.Rows) part.Rows {
	return func(yield func(part.Row, error) bool) {
		for _, rows := range views {
			for row, err := range rows {
				if !yield(row, err) || err != nil {
					return
				}
			}
		}
	}
}

// WriteSummary shows a font that a document embeds: its dates and names, and a hash of each other
// table. It reports false, having written nothing, if data is no such font.
func WriteSummary(s *sheet.Sheet, data []byte, env part.Env) bool {
	blob := part.FromBytes(data)
	if !sniff(data, blob) {
		return false
	}
	opened, err := open(blob, env)
	if err != nil {
		return false
	}
	for _, p := range opened.Parts[1:] {
		role := part.Content
		if p.Rows != nil {
			role = part.Derived
			for row, err := range p.Rows {
				if err == nil && row.Key != "checksumAdjustment" { // writers of subsets leave it wrong
					s.Put(row)
				}
			}
		}
		stored, _ := part.ReadAll(part.Join(blob, p.Shows), env) // from memory
		s.Put(part.Property(p.Key, role, fmt.Sprintf("hash %.12x", sha256.Sum256(stored))))
	}
	return true
}

func date(name string, c *cursor.Cursor) part.Row {
	return part.Property(name, part.Timestamp, sheet.Time(c.Int(8)+epoch)).Advise(dateAdvice)
}

func (f *file) writeHead(s *sheet.Sheet, c *cursor.Cursor) {
	const fileSum = 0xb1b0afba
	s.Put(part.Property("version", part.Content, fmt.Sprintf("%#x", c.Uint(4))))
	s.Put(part.Property("fontRevision", part.Content, float64(c.Int(4))/65536))
	correct := true // in a collection it is to be ignored, and in WOFF it belongs to another file
	if f.alone {
		sum, err := checksum(f.blob, false)
		correct = err == nil && sum == fileSum
	}
	s.Put(sheet.Checksum("checksumAdjustment", c.Uint(4), correct))
	s.Put(part.Property("magic and flags", part.Content, fmt.Sprintf("%#x %#x", c.Uint(4), c.U16())))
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
