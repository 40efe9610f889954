// Package android opens the compiled files of an Android package: Dalvik executables and binary XML.
package android

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// XML is the form that aapt gives to manifests and layouts (ResourceTypes.h in the platform).
var XML = part.Format{
	Name:    "android-xml",
	Summary: "Android binary XML: elements and attributes with strings resolved",
	Sniff: func(head []byte, _ part.Blob) bool {
		return len(head) >= 36 && string(head[:4]) == "\x03\x00\x08\x00" && string(head[8:12]) == "\x01\x00\x1c\x00"
	},
	Open: openXML,
}

// Types of chunk.
const (
	stringPoolChunk = 0x001
	startNamespace  = 0x100
	endNamespace    = 0x101
	startElement    = 0x102
	endElement      = 0x103
	characters      = 0x104
	resourceMap     = 0x180
)

const noString = 0xffffffff

type document struct {
	offsets, text *cursor.Cursor // of the string pool
	utf8          bool
	resourceIDs   []int // of the attributes' names, by string
	prefixes      map[string]string
}

func openXML(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	c := cursor.Little(data).At(4)
	chunks := c.Sub(c.U32() - 8)
	rows := sheet.Rows(env, func(s *sheet.Sheet) error {
		c, d := chunks.Fork(), document{prefixes: map[string]string{}}
		for c.More() {
			d.chunks(s, c)
		}
		return c.Err()
	})
	opened := &part.Opened{Parts: []part.Part{{Key: "XML", Shape: part.Tree, Rows: rows}}}
	for _, err := range rows {
		if err != nil {
			return opened, nil // the view reports it, and all bytes are left to hex
		}
	}
	opened.Parts = append(opened.Parts, sheet.Layout(env, blob, []part.Extent{c.Since(0)}, "numbering of strings and source lines",
		"The elements are the same. The source's line numbers or the version of aapt differ."))
	return opened, nil
}

// chunks writes chunks up to the end of the current element.
func (d *document) chunks(s *sheet.Sheet, c *cursor.Cursor) {
	for c.More() {
		start, kind, headerSize, size := c.Pos(), c.U16(), c.U16(), c.U32()
		header, body := c.Sub(headerSize-8), c.Sub(size-headerSize)
		switch kind {
		case stringPoolChunk:
			const isUTF8 = 1 << 8
			count, _ := header.U32(), header.U32()
			d.utf8, d.text, d.offsets = header.U32()&isUTF8 != 0, body.At(start+header.U32()), body.Sub(4*count)
		case resourceMap:
			for body.More() {
				d.resourceIDs = append(d.resourceIDs, body.U32())
			}
		case startNamespace:
			prefix, uri := d.next(body), d.next(body)
			d.prefixes[uri] = unquote(prefix)
			s.Add("xmlns:" + unquote(prefix) + "=" + uri)
		case endNamespace:
		case startElement:
			d.element(s, c, body)
		case endElement:
			return
		case characters:
			s.Add("text " + d.next(body))
		default:
			s.Addf("chunk %#x", kind)
			s.Hex(part.Plain, body.Rest())
		}
	}
}

func (d *document) element(s *sheet.Sheet, c, body *cursor.Cursor) {
	if s.Depth() > sheet.MaxDepth {
		c.Failf("elements nest too deeply")
	}
	start := body.Pos()
	s.Add("<" + d.name(body) + ">")
	attributes, size, count := body.At(start+body.U16()), body.U16(), body.U16()
	s.Nest(func() {
		for i := 0; i < count && c.OK(); i++ {
			a := attributes.Sub(size)
			name, raw, _, kind, value := d.name(a), a.U32(), a.Bytes(3), a.U8(), a.U32()
			text := d.value(a, kind, value)
			if raw != noString && d.str(a, raw) != text {
				text += " (raw " + d.str(a, raw) + ")"
			}
			s.Add(name + "=" + text)
		}
		d.chunks(s, c)
	})
}

func (d *document) value(c *cursor.Cursor, kind, value int) string {
	switch kind {
	case 0x01:
		return fmt.Sprintf("@%#08x", value)
	case 0x02:
		return fmt.Sprintf("?%#08x", value)
	case 0x03:
		return d.str(c, value)
	case 0x10:
		return strconv.Itoa(int(int32(value)))
	case 0x12:
		return strconv.FormatBool(value != 0)
	}
	return fmt.Sprintf("(type %#x)%#x", kind, value)
}

// name reads a namespace and a name.
func (d *document) name(c *cursor.Cursor) string {
	uri, index := d.next(c), c.U32()
	name := unquote(d.str(c, index))
	if index < len(d.resourceIDs) {
		name += fmt.Sprintf("(%#08x)", d.resourceIDs[index])
	}
	if prefix := d.prefixes[uri]; prefix != "" {
		return prefix + ":" + name
	} else if uri != "" {
		return uri + ":" + name
	}
	return name
}

func unquote(quoted string) string { return strings.TrimSuffix(strings.TrimPrefix(quoted, `"`), `"`) }

func (d *document) next(c *cursor.Cursor) string { return d.str(c, c.U32()) }

// str returns a string of the pool, quoted.
func (d *document) str(c *cursor.Cursor, index int) string {
	if index == noString {
		return ""
	}
	if d.offsets == nil || index >= d.offsets.Left()/4 {
		c.Failf("there is no string %d", index)
		return ""
	}
	text := d.text.At(d.text.Pos() + d.offsets.At(d.offsets.Pos()+4*index).U32())
	// A length takes one unit, or two if the first has its top bit set.
	length := func(unit int) int {
		n, top := int(text.Uint(unit)), 1<<(8*unit-1)
		if n&top != 0 {
			n = n&^top<<(8*unit) | int(text.Uint(unit))
		}
		return n
	}
	if d.utf8 {
		length(1) // in UTF-16
		return strconv.Quote(string(text.Bytes(length(1))))
	}
	return sheet.UTF16(text.Bytes(2*length(2)), binary.LittleEndian)
}
