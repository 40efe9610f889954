package android

import (
	"encoding/binary"
	"fmt"
	"strconv"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
)

// This file reads what binary XML and resource tables share (ResourceTypes.h in the platform).

const (
	stringPoolChunk = 0x001
	noString        = 0xffffffff
)

type chunk struct {
	start, kind  int
	header, body *cursor.Cursor // the header is what follows its sizes
}

func readChunk(c *cursor.Cursor) chunk {
	start, kind, headerSize, size := c.Pos(), c.U16(), c.U16(), c.U32()
	return chunk{start: start, kind: kind, header: c.Sub(headerSize - 8), body: c.Sub(size - headerSize)}
}

type stringPool struct {
	offsets, text        *cursor.Cursor
	styleOffsets, styles *cursor.Cursor
	utf8                 bool
}

func readStringPool(k chunk) stringPool {
	const isUTF8 = 1 << 8
	count, styles, flags := k.header.U32(), k.header.U32(), k.header.U32()
	return stringPool{
		utf8: flags&isUTF8 != 0, text: k.body.At(k.start + k.header.U32()), styles: k.body.At(k.start + k.header.U32()),
		offsets: k.body.Sub(4 * count), styleOffsets: k.body.Sub(4 * styles),
	}
}

// item returns a cursor at item i of data, given the table of their offsets.
func item(offsets, data *cursor.Cursor, i int) *cursor.Cursor {
	return data.At(data.Pos() + offsets.At(offsets.Pos()+4*i).U32())
}

// str returns a string, quoted. Failures go to c.
func (p *stringPool) str(c *cursor.Cursor, index uint64) string {
	if index == noString {
		return ""
	}
	if p.offsets == nil || index >= uint64(p.offsets.Left()/4) {
		c.Failf("there is no string %d", index)
		return ""
	}
	text := item(p.offsets, p.text, int(index))
	// A length takes one unit, or two if the first has its top bit set.
	length := func(unit int) int {
		n, top := int(text.Uint(unit)), 1<<(8*unit-1)
		if n&top != 0 {
			n = n&^top<<(8*unit) | int(text.Uint(unit))
		}
		return n
	}
	if p.utf8 {
		length(1) // in UTF-16
		return strconv.Quote(string(text.Bytes(length(1))))
	}
	return sheet.UTF16(text.Bytes(2*length(2)), binary.LittleEndian)
}

// styled returns a string with its spans of markup.
func (p *stringPool) styled(c *cursor.Cursor, index uint64) string {
	text := p.str(c, index)
	if !c.OK() || index == noString || index >= uint64(p.styleOffsets.Left()/4) {
		return text
	}
	spans := item(p.styleOffsets, p.styles, int(index))
	for tag := spans.Uint(4); tag != noString && spans.OK() && len(text) < longestValue; tag = spans.Uint(4) {
		text += fmt.Sprintf(" <%s %d-%d>", p.str(c, tag), spans.Uint(4), spans.Uint(4))
	}
	return text
}

// value is the text of a Res_value.
func (p *stringPool) value(c *cursor.Cursor, kind int, data uint64) string {
	const reference, attribute, text, decimal, boolean = 0x01, 0x02, 0x03, 0x10, 0x12
	switch kind {
	case reference:
		return fmt.Sprintf("@%#08x", data)
	case attribute:
		return fmt.Sprintf("?%#08x", data)
	case text:
		return p.styled(c, data)
	case decimal:
		return strconv.Itoa(int(int32(data)))
	case boolean:
		return strconv.FormatBool(data != 0)
	}
	return fmt.Sprintf("(type %#x)%#x", kind, data)
}
