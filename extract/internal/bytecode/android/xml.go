// Package android opens the compiled files of an Android package: Dalvik executables, binary XML and
// the table of resources.
package android

import (
	"fmt"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// XML is the form that aapt gives to manifests and layouts.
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
	startNamespace = 0x100
	endNamespace   = 0x101
	startElement   = 0x102
	endElement     = 0x103
	characters     = 0x104
	resourceMap    = 0x180
)

type document struct {
	stringPool
	resourceIDs []int // of the attributes' names, by string
	prefixes    map[string]string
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
	return checked(part.Part{Key: "XML", Shape: part.Tree, Rows: rows}, sheet.Layout(env, blob, []part.Extent{c.Since(0)},
		"numbering of strings and source lines", "The elements are the same. The source's line numbers or the version of aapt differ.")), nil
}

// checked returns a view with its layout. If the view ends in an error, it reports that itself, and
// all bytes are left to hex.
func checked(view, layout part.Part) *part.Opened {
	opened := &part.Opened{Generator: "aapt", Parts: []part.Part{view}}
	for _, err := range view.Rows {
		if err != nil {
			return opened
		}
	}
	opened.Parts = append(opened.Parts, layout)
	return opened
}

// chunks writes chunks up to the end of the current element.
func (d *document) chunks(s *sheet.Sheet, c *cursor.Cursor) {
	for c.More() {
		k := readChunk(c)
		switch body := k.body; k.kind {
		case stringPoolChunk:
			d.stringPool = readStringPool(k)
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
			s.Addf("chunk %#x", k.kind)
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
			name, raw, _, kind, value := d.name(a), a.Uint(4), a.Bytes(3), a.U8(), a.Uint(4)
			text := d.value(a, kind, value)
			if raw != noString && d.str(a, raw) != text {
				text += " (raw " + d.str(a, raw) + ")"
			}
			s.Add(name + "=" + text)
		}
		d.chunks(s, c)
	})
}

// name reads a namespace and a name.
func (d *document) name(c *cursor.Cursor) string {
	uri, index := d.next(c), c.Uint(4)
	name := unquote(d.str(c, index))
	if index < uint64(len(d.resourceIDs)) {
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

func (d *document) next(c *cursor.Cursor) string { return d.str(c, c.Uint(4)) }
