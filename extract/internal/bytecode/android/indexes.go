package android

import (
	"fmt"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
)

const (
	longestName  = 1024    // of a type, a prototype or a member; any more is replaced by a hash
	longestValue = 1 << 20 // of an annotation or an array
)

// An index is one of the arrays that the rest of the file refers into.
type index struct {
	noun             string
	count, off, size int
}

// item returns a cursor at item i. Failures go to c.
func (x *index) item(c *cursor.Cursor, i int) *cursor.Cursor {
	if i < 0 || i >= x.count {
		c.Failf("there is no %s %d", x.noun, i)
	}
	return c.At(x.off + i*x.size)
}

type dex struct {
	file                                                             *cursor.Cursor
	strings, types, protos, fields, methods, classes, sites, handles index

	// Until complete is set, one goroutine fills these in. After that they are only read.
	complete bool
	used     []bool // by string
	names    map[[2]int]string
	cached   int // bytes in names
}

func readIndexes(file *cursor.Cursor) *dex {
	const mapField, callSites, methodHandles = 52, 7, 8
	c := file.At(mapField)
	read := func(c *cursor.Cursor, noun string, size int) index {
		count, off := c.U32(), c.U32()
		return index{noun, c.At(off).Count(count, size), off, size}
	}
	items := file.At(c.U32())
	d := &dex{
		file: file, names: map[[2]int]string{},
		strings: read(c, "string", 4), types: read(c, "type", 4), protos: read(c, "prototype", 12),
		fields: read(c, "field", 8), methods: read(c, "method", 8), classes: read(c, "class", 32),
	}
	for range items.Count(items.U32(), 12) {
		switch kind, entry := items.U32()&0xffff, items.Sub(8); kind {
		case callSites:
			d.sites = read(entry, "call site", 4)
		case methodHandles:
			d.handles = read(entry, "method handle", 8)
		}
	}
	return d
}

// name returns the text for item i of an index, from resolve or from an earlier call.
func (d *dex) name(c *cursor.Cursor, x *index, i int, resolve func(item *cursor.Cursor) string) string {
	const room = 8 << 20
	key := [2]int{x.off<<8 | int(x.noun[0]), i}
	text, ok := d.names[key]
	if !ok {
		if text = sheet.Abridge(resolve(x.item(c, i)), longestName); !d.complete && d.cached < room {
			d.names[key], d.cached = text, d.cached+len(text)+64
		}
	}
	return text
}

// str returns a string, escaped but without quotes.
func (d *dex) str(c *cursor.Cursor, i int) string {
	if uint32(i) == noIndex {
		return "-"
	}
	data := c.At(d.strings.item(c, i).U32())
	if data.Uleb(); c.OK() && !d.complete {
		d.used[i] = true
	}
	return unquote(strconv.Quote(string(data.CString())))
}

func (d *dex) typeName(c *cursor.Cursor, i int) string {
	if uint32(i) == noIndex {
		return "-"
	}
	return d.name(c, &d.types, i, func(c *cursor.Cursor) string { return d.str(c, c.U32()) })
}

func (d *dex) typeList(c *cursor.Cursor, off int) string {
	var text strings.Builder
	if off != 0 {
		c = c.At(off)
		for i := c.Count(c.U32(), 2); i > 0 && text.Len() < longestValue; i-- {
			text.WriteString(d.typeName(c, c.U16()))
		}
	}
	return text.String()
}

func (d *dex) proto(c *cursor.Cursor, i int) string {
	return d.name(c, &d.protos, i, func(c *cursor.Cursor) string {
		_, result := c.U32(), d.typeName(c, c.U32())
		return "(" + d.typeList(c, c.U32()) + ")" + result
	})
}

func (d *dex) field(c *cursor.Cursor, i int) string {
	return d.name(c, &d.fields, i, func(c *cursor.Cursor) string {
		owner, kind := d.typeName(c, c.U16()), d.typeName(c, c.U16())
		return owner + "." + d.str(c, c.U32()) + ":" + kind
	})
}

func (d *dex) method(c *cursor.Cursor, i int) string {
	return d.name(c, &d.methods, i, func(c *cursor.Cursor) string {
		owner, proto := d.typeName(c, c.U16()), d.proto(c, c.U16())
		return owner + "." + d.str(c, c.U32()) + ":" + proto
	})
}

func (d *dex) handle(c *cursor.Cursor, i int) string {
	const firstMethodKind = 4
	c = d.handles.item(c, i)
	kind, member := c.U32()&0xffff, c.U16()
	if kind < firstMethodKind {
		return fmt.Sprintf("handle %d %s", kind, d.field(c, member))
	}
	return fmt.Sprintf("handle %d %s", kind, d.method(c, member))
}

func (d *dex) callSite(c *cursor.Cursor, i int) string {
	return d.array(c.At(d.sites.item(c, i).U32()), 0)
}

// value reads an encoded_value.
func (d *dex) value(c *cursor.Cursor, depth int) string {
	if depth > sheet.MaxDepth {
		c.Failf("values nest too deeply")
	}
	head := c.U8()
	kind, size := head&0x1f, head>>5+1
	switch kind {
	case 0x00, 0x02, 0x04, 0x06:
		return strconv.FormatInt(c.Int(size), 10) + [...]string{"t", "s", "", "L"}[kind/2]
	case 0x03:
		return fmt.Sprintf("char %d", c.Uint(size))
	case 0x10: // the low bytes are left out
		return sheet.Float32(uint32(c.Uint(size)<<(64-8*size)>>32)) + "f"
	case 0x11:
		return sheet.Float64(c.Uint(size)<<(64-8*size)) + "d"
	case 0x15, 0x16, 0x17, 0x18, 0x19, 0x1a:
		return d.reference(c, "phstfm"[kind-0x15], int(c.Uint(size)))
	case 0x1b:
		return "enum " + d.field(c, int(c.Uint(size)))
	case 0x1c:
		return d.array(c, depth)
	case 0x1d:
		return d.annotation(c, depth)
	case 0x1e:
		return "null"
	case 0x1f:
		return strconv.FormatBool(size > 1)
	}
	c.Failf("a value has the unknown type %#x", kind)
	return ""
}

// reference resolves an index of a kind: string, type, field, method, prototype, handle, call site.
func (d *dex) reference(c *cursor.Cursor, kind byte, i int) string {
	switch kind {
	case 's':
		return `"` + d.str(c, i) + `"`
	case 't':
		return d.typeName(c, i)
	case 'f':
		return d.field(c, i)
	case 'm':
		return d.method(c, i)
	case 'p':
		return d.proto(c, i)
	case 'h':
		return d.handle(c, i)
	}
	return d.callSite(c, i)
}

// list joins the items that read returns for each element of a counted list.
func list(c *cursor.Cursor, read func() string) string {
	var text strings.Builder
	for i := c.Count(int(c.Uleb()), 1); i > 0 && c.OK(); i-- {
		if text.Len() > 0 {
			text.WriteString(", ")
		}
		if text.WriteString(read()); text.Len() > 16*longestValue {
			c.Failf("a value's text is too long")
		}
	}
	return text.String()
}

func (d *dex) array(c *cursor.Cursor, depth int) string {
	return "{" + list(c, func() string { return d.value(c, depth+1) }) + "}"
}

func (d *dex) annotation(c *cursor.Cursor, depth int) string {
	return "@" + d.typeName(c, int(c.Uleb())) + "(" + list(c, func() string { return d.str(c, int(c.Uleb())) + "=" + d.value(c, depth+1) }) + ")"
}
