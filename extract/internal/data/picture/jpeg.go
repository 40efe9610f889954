package picture

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// JPEG is the interchange format of ITU-T T.81, annex B.
var JPEG = part.Format{
	Name:    "jpeg",
	Summary: "JPEG image: segments, Exif, XMP and comments; the coded picture as bytes",
	Sniff:   func(head []byte, _ part.Blob) bool { return bytes.HasPrefix(head, []byte("\xff\xd8\xff")) },
	Open:    openJPEG,
}

// Markers.
const (
	startOfScan = 0xda
	endOfImage  = 0xd9
	app0        = 0xe0
	comment     = 0xfe
)

const (
	exifPrefix = "Exif\x00\x00"
	xmpPrefix  = "http://ns.adobe.com/xap/1.0/\x00"
)

func openJPEG(blob part.Blob, env part.Env) (*part.Opened, error) {
	m := &metadata{blob: blob, budget: cursor.NewBudget(env.Limits()), shows: part.Span(0, 2)}
	err := m.segments()
	return m.opened(env, "segments", "image/jpeg"), err
}

func (m *metadata) segments() error {
	var damage error // of Exif data, which does not stop the segments after it
	for off, charged := int64(2), 0; ; {
		head, err := part.Read(m.blob, off, 4)
		if err == nil {
			err, charged = m.budget.Spend(2*(len(m.rows)-charged)), len(m.rows)
		}
		if err != nil {
			return err
		}
		marker, size := head[1], int64(binary.BigEndian.Uint16(head[2:]))
		switch {
		case head[0] == 0xff && marker == 0xff: // a fill byte
			off++
			continue
		case head[0] != 0xff || size < 2:
			return fmt.Errorf("no segment starts at offset %d", off)
		case marker == startOfScan || marker == endOfImage:
			m.parts = append(m.parts, sheet.Stored("image data", m.blob, part.Extent{Off: off, Len: m.blob.Size() - off}, part.Content))
			return damage
		}
		data, err := part.Read(m.blob, off+4, size-2)
		if err != nil {
			return err
		}
		m.shows = sheet.Cover(m.shows, part.Extent{Off: off, Len: 4})
		if err := m.segment(marker, data, off+4); damage == nil {
			damage = err
		}
		off += 2 + size
	}
}

func (m *metadata) segment(marker byte, data []byte, off int64) error {
	name, body := segmentName(marker), part.Extent{Off: off, Len: int64(len(data))}
	switch {
	case marker == app0+1 && bytes.HasPrefix(data, []byte(exifPrefix)):
		m.shows = append(m.shows, part.Extent{Off: off, Len: int64(len(exifPrefix))})
		return m.exif(data[len(exifPrefix):], off+int64(len(exifPrefix)))
	case marker == app0+1 && bytes.HasPrefix(data, []byte(xmpPrefix)):
		m.rows = append(m.rows, part.Row{Text: "XMP"})
		m.parts = append(m.parts, part.Part{Key: "XMP", Reads: []part.Extent{body}, Member: part.Stored(part.FromBytes(data[len(xmpPrefix):]))})
	case marker == comment:
		m.text("comment", part.Plain, string(data), "")
	case name[:3] == "SOF" && len(data) > 6:
		c := cursor.Big(data)
		m.text(name, part.Content, fmt.Sprintf("depth %d, height %d, width %d, components %x", c.U8(), c.U16(), c.U16(), c.Rest()), "")
	case len(data) <= 32:
		m.text(name, part.Content, fmt.Sprintf("%q", data), "")
	default:
		m.rows = append(m.rows, part.Row{Text: name})
		m.parts = append(m.parts, sheet.Stored(name, m.blob, body, part.Content))
	}
	m.shows = sheet.Cover(m.shows, body)
	return nil
}

func segmentName(marker byte) string {
	switch {
	case marker == 0xc4:
		return "Huffman tables"
	case marker == 0xdb:
		return "quantization tables"
	case marker&0xf0 == 0xc0 && marker != 0xc8 && marker != 0xcc:
		return fmt.Sprintf("SOF%d", marker&15)
	case marker&0xf0 == app0:
		return fmt.Sprintf("APP%d", marker&15)
	}
	return fmt.Sprintf("marker %#x", marker)
}
