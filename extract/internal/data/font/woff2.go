package font

import (
	"fmt"
	"io"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// knownTags are the tables that WOFF2 names by number (W3C's "WOFF File Format 2.0", 4.1).
const knownTags = "cmapheadhheahmtxmaxpnameOS/2postcvt fpgmglyflocaprepCFF VORGEBDTEBLCgasphdmxkernLTSHPCLTVDMXvheavmtx" +
	"BASEGDEFGPOSGSUBEBSCJSTFMATHCBDTCBLCCOLRCPALSVG sbixacntavarbdatblocbslncvarfdscfeatfmtxfvargvarhstyjustlcarmortmorx" +
	"opbdproptrakZapfSilfGlatGlocFeatSill"

const woff2HeaderSize = 48

// woff2 reads a font whose tables are compressed as one stream. Glyphs stay as the format transforms them.
func (f *file) woff2() error {
	data, err := part.ReadAll(f.blob, f.env)
	if err != nil {
		return err
	}
	c := cursor.Big(data).At(4)
	flavor, _, n, _, _, compressedSize := string(c.Bytes(4)), c.U32(), c.U16(), c.U16(), c.U32(), c.U32()
	f.add("version", part.Plain, "%q", flavor)
	f.add("font version", part.Plain, "%d.%d", c.U16(), c.U16())
	metadata := part.Clip(part.Extent{Off: int64(c.Uint(4)), Len: int64(c.Uint(4))}, f.blob.Size())
	c = c.At(woff2HeaderSize)
	tables, size := f.readWOFF2Tables(c, n)
	if flavor == "ttcf" {
		f.readWOFF2Collection(c)
	}
	start := c.Pos()
	stream := c.Bytes(compressedSize)
	if !c.OK() {
		return c.Err()
	}
	decoded, err := f.env.Decode(size, func(w io.Writer) error {
		_, err := codec.Brotli.Exactly(w, part.FromBytes(stream), size, f.env.Limits())
		return err
	})
	if err != nil {
		return fmt.Errorf("the tables at offset %d: %w", start, err)
	}
	for _, t := range tables {
		f.parts = append(f.parts, f.contentPart(t.tag, t.tag, part.Window(decoded, t.at.Off, t.at.Len)))
	}
	if metadata.Len > 0 {
		extents := []part.Extent{metadata}
		f.parts = append(f.parts, part.Part{Key: "metadata", Reads: extents, Shows: extents, Member: func(d part.Decoder) (part.Blob, error) {
			return d.Decode(codec.Unknown, func(w io.Writer) error {
				_, err := codec.Brotli(w, part.Join(f.blob, extents), codec.Unknown, d.Limits())
				return err
			})
		}})
	}
	if padding := data[c.Pos():min(len(data), (c.Pos()+3)&^3)]; part.IsZero(padding) {
		c.Skip(len(padding))
	}
	f.parts = append(f.parts, sheet.Compressed(f.env, f.blob, part.Span(0, int64(c.Pos())), "sizes and Brotli stream"))
	return nil
}

// readWOFF2Tables lists the tables with their places in the decoded stream, and returns its size.
func (f *file) readWOFF2Tables(c *cursor.Cursor, n int) (tables []table, size int64) {
	const ownTag, untransformedGlyphs = 63, 3
	for range c.Count(n, 2) {
		var tag string
		flags := c.U8()
		if number := flags & ownTag; number == ownTag {
			tag = string(c.Bytes(4))
		} else {
			tag = knownTags[4*number:][:4]
		}
		transform, untransformed := flags>>6, 0
		if tag == "glyf" || tag == "loca" {
			untransformed = untransformedGlyphs
		}
		original := readBase128(c)
		t := table{tag: tag, at: part.Extent{Off: size, Len: original}}
		if transform != untransformed {
			t.at.Len = readBase128(c)
		}
		f.rows = append(f.rows, part.Keyed(tag).Add(tag+" transform ").Mark(part.Content, fmt.Sprint(transform)).
			Add(", size ").Mark(part.Derived, fmt.Sprint(original)))
		tables, size = append(tables, t), t.at.End()
	}
	return tables, size
}

func (f *file) readWOFF2Collection(c *cursor.Cursor) {
	f.add("collection", part.Plain, "version %#x", c.Uint(4))
	for i := range c.Count(read255(c), 5) {
		tables := make([]int, c.Count(read255(c), 1))
		flavor := c.Bytes(4)
		for j := range tables {
			tables[j] = read255(c)
		}
		f.add(fmt.Sprintf("font %d", i), part.Content, "%q, tables %d", flavor, tables)
	}
}

func readBase128(c *cursor.Cursor) (n int64) {
	for range 5 {
		b := c.U8()
		if n = n<<7 | int64(b&0x7f); b < 0x80 {
			return n
		}
	}
	c.Failf("a size has more than five bytes")
	return 0
}

// read255 reads a 255UInt16, whose three highest first bytes say how it goes on.
func read255(c *cursor.Cursor) int {
	const lowestCode = 253
	switch code := c.U8(); code {
	case 253:
		return c.U16()
	case 254:
		return c.U8() + 2*lowestCode
	case 255:
		return c.U8() + lowestCode
	default:
		return code
	}
}
