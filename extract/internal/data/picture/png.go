// Package picture opens PNG and JPEG files, and the Exif data that both can hold.
package picture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

const pngMagic = "\x89PNG\r\n\x1a\n"

// PNG is the format of ISO/IEC 15948.
var PNG = part.Format{
	Name:    "png",
	Summary: "PNG image: chunks, times, text, Exif, and the pixels apart from their compression",
	Sniff:   func(head []byte, _ part.Blob) bool { return bytes.HasPrefix(head, []byte(pngMagic)) },
	Open:    openPNG,
}

const pngTimeAdvice = "Leave the time out: ImageMagick takes -define png:exclude-chunks=date,time, and strip-nondeterminism clamps it."

// metadata gathers what a picture says about itself.
type metadata struct {
	blob          part.Blob
	rows          []part.Row
	shows, layout []part.Extent
	parts         []part.Part
	budget        cursor.Budget
}

func (m *metadata) opened(env part.Env, key, media string) *part.Opened {
	parts := append([]part.Part{{Key: key, Shows: m.shows, Rows: part.RowsOf(m.rows...)}}, m.parts...)
	if m.layout != nil {
		parts = append(parts, sheet.Layout(env, m.blob, m.layout, "encoding of metadata", "The metadata is the same but stored differently. Write it with one version of one tool."))
	}
	return &part.Opened{Parts: parts, Picture: media}
}

// text adds a row for each line of a value.
func (m *metadata) text(name string, role part.Role, value, advice string) {
	for line := range strings.SplitSeq(value, "\n") {
		m.rows = append(m.rows, part.Row{Text: name + ": "}.Mark(role, line).Advise(advice))
	}
}

type png struct {
	metadata
	header   header
	data     []part.Extent // of the IDAT chunks' contents
	framed   []part.Extent // of those chunks as a whole
	inflated codec.Buffer
}

func openPNG(blob part.Blob, env part.Env) (*part.Opened, error) {
	p := &png{metadata: metadata{blob: blob, budget: cursor.NewBudget(env.Limits()), shows: part.Span(0, int64(len(pngMagic)))}, inflated: codec.Buffer{Limits: env.Limits()}}
	var err error
	for off, kind := int64(len(pngMagic)), ""; kind != "IEND" && err == nil; {
		if err = p.budget.Spend(2); err == nil {
			kind, off, err = p.chunk(off, env)
		}
	}
	if p.data != nil {
		p.parts = append(p.parts, p.pixels())
	}
	return p.opened(env, "chunks", "image/png"), err
}

// chunk reads the chunk at off, and returns its type and its end.
func (p *png) chunk(off int64, env part.Env) (string, int64, error) {
	head, err := part.Read(p.blob, off, 8)
	if err != nil {
		return "", 0, err
	}
	kind, body := string(head[4:]), part.Extent{Off: off + 8, Len: int64(binary.BigEndian.Uint32(head))}
	stored, err := part.Read(p.blob, body.End(), 4)
	if err != nil {
		return "", 0, fmt.Errorf("chunk %q at offset %d: %w", kind, off, err)
	}
	crc := crc32.NewIEEE()
	if _, err := io.Copy(crc, part.NewReader(part.Window(p.blob, off+4, body.Len+4))); err != nil {
		return "", 0, err
	}
	if !bytes.Equal(crc.Sum(nil), stored) {
		p.rows = append(p.rows, sheet.Checksum(kind+" CRC", stored, false))
	}
	whole := part.Extent{Off: off, Len: body.Len + 12}
	if kind == "IDAT" {
		if len(p.framed) == 0 {
			p.rows = append(p.rows, part.Row{Text: kind})
		}
		p.data, p.framed = append(p.data, body), sheet.Cover(p.framed, whole)
		return kind, whole.End(), nil
	}
	// The length and the CRC follow from the rest.
	p.shows = append(sheet.Cover(p.shows, part.Extent{Off: off, Len: 8}), part.Extent{Off: body.End(), Len: 4})
	return kind, whole.End(), p.ancillary(kind, body, env)
}

func (p *png) ancillary(kind string, body part.Extent, env part.Env) error {
	const short = 64
	if body.Len > short && !slices.Contains([]string{"tEXt", "zTXt", "iTXt", "iCCP", "eXIf"}, kind) {
		p.rows = append(p.rows, part.Row{Text: kind})
		p.parts = append(p.parts, sheet.Stored(kind, p.blob, body, part.Content))
		return nil
	}
	data, err := part.ReadAll(part.Window(p.blob, body.Off, body.Len), env)
	if err != nil {
		return err
	}
	c := cursor.Big(data)
	switch {
	case kind == "eXIf":
		return p.exif(data, body.Off)
	case kind == "tEXt" || kind == "zTXt" || kind == "iTXt":
		return p.textChunk(kind, c, body)
	case kind == "iCCP":
		p.text(kind, part.Plain, fmt.Sprintf("%s, method %d", c.CString(), c.U8()), "")
		p.parts = append(p.parts, codec.ZlibMember("ICC profile", p.blob, part.Extent{Off: body.Off + int64(c.Pos()), Len: int64(c.Left())}))
		body.Len = int64(c.Pos())
	case kind == "IHDR" && len(data) == 13:
		p.header = header{width: c.U32(), height: c.U32(), depth: c.U8(), colour: c.U8(), interlaced: data[12] == 1}
		p.text(kind, part.Content, fmt.Sprintf("%d x %d, depth %d, colour type %d, compression %d, filter %d, interlace %d",
			p.header.width, p.header.height, p.header.depth, p.header.colour, c.U8(), c.U8(), c.U8()), "")
	case kind == "tIME" && len(data) == 7:
		p.text(kind, part.Timestamp, fmt.Sprintf("%04d-%02d-%02d %02d:%02d:%02d UTC", c.U16(), c.U8(), c.U8(), c.U8(), c.U8(), c.U8()), pngTimeAdvice)
	default:
		p.text(kind, part.Content, fmt.Sprintf("%x", data), "")
	}
	p.shows = append(p.shows, body)
	return c.Err()
}

func (p *png) textChunk(kind string, c *cursor.Cursor, body part.Extent) error {
	keyword, compressed := string(c.CString()), kind == "zTXt"
	name := kind + " " + sheet.Abridge(keyword, 80)
	switch kind {
	case "zTXt":
		c.U8()
	case "iTXt":
		compressed = c.U16()>>8 != 0
		name += sheet.Abridge(strings.TrimRight(fmt.Sprintf(" %s %s", c.CString(), c.CString()), " "), 80)
	}
	text, err := c.Rest(), c.Err()
	if compressed && err == nil {
		text, err = p.inflated.Decode(codec.Zlib, text)
	}
	if err == nil {
		err = p.budget.Spend(2 * bytes.Count(text, []byte("\n")))
	}
	if err != nil {
		return fmt.Errorf("chunk %s at offset %d: %w", kind, body.Off-8, err)
	}
	switch {
	case strings.HasPrefix(keyword, "date:") || keyword == "Creation Time" || keyword == "Thumb::MTime":
		p.text(name, part.Timestamp, string(text), pngTimeAdvice)
	case keyword == "Software":
		p.text(name, part.Producer, string(text), "")
	default:
		p.text(name, part.Plain, string(text), "")
	}
	if kind == "tEXt" {
		p.shows = append(p.shows, body)
	} else {
		p.layout = append(p.layout, body)
	}
	return nil
}
