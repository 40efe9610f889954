package android

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Resources is the table of an app's resources, resources.arsc.
var Resources = part.Format{
	Name:    "arsc",
	Summary: "Android resource table: each resource's value in each configuration",
	Sniff: func(head []byte, _ part.Blob) bool {
		return len(head) >= 40 && string(head[:4]) == "\x02\x00\x0c\x00" && string(head[12:16]) == "\x01\x00\x1c\x00"
	},
	Open: openResources,
}

// Types of chunk.
const (
	packageChunk  = 0x200
	typeChunk     = 0x201
	typeSpecChunk = 0x202
)

// A resourceTable writes the chunks of a table in turn.
type resourceTable struct {
	s                   *sheet.Sheet
	values, types, keys stringPool
	packageID           int
	firstType           int // the ID before that of the first name in types
}

func openResources(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	c := cursor.Little(data)
	table := readChunk(c)
	rows := sheet.Rows(env, func(s *sheet.Sheet) error {
		c := table.body.Fork()
		(&resourceTable{s: s}).chunks(c, false)
		return c.Err()
	})
	return checked(part.Part{Key: "resources", Command: "aapt2 dump resources {}", Shape: part.Tree, Rows: rows},
		sheet.Encoded(env, blob, []part.Extent{c.Since(0)}, "numbering of strings")), nil
}

func (t *resourceTable) chunks(c *cursor.Cursor, inPackage bool) {
	for c.More() {
		switch k := readChunk(c); {
		case k.kind == stringPoolChunk && inPackage: // read where the package's header says
		case k.kind == stringPoolChunk && t.values.offsets == nil:
			t.values = readStringPool(k)
		case k.kind == packageChunk && !inPackage:
			t.writePackage(k)
		case k.kind == typeSpecChunk && inPackage:
			t.s.Add("flags of type " + t.typeName(c, k.header.U8()))
			t.s.Nest(func() { t.s.Hex(part.Content, k.body.Rest()) })
		case k.kind == typeChunk && inPackage:
			t.writeType(k)
		default:
			t.s.Addf("chunk %#x", k.kind)
			t.s.Nest(func() {
				t.s.Hex(part.Content, k.header.Rest())
				t.s.Hex(part.Content, k.body.Rest())
			})
		}
	}
}

func (t *resourceTable) writePackage(k chunk) {
	const nameSize = 256
	id, name := k.header.U32(), k.header.Bytes(nameSize)
	for bytes.HasSuffix(name, []byte{0, 0}) {
		name = name[:len(name)-2]
	}
	pool := func() stringPool {
		off, _ := k.header.U32(), k.header.U32()
		return readStringPool(readChunk(k.body.At(k.start + off)))
	}
	t.packageID, t.types, t.keys, t.firstType = id, pool(), pool(), 0
	if k.header.More() {
		t.firstType = k.header.U32()
	}
	t.s.Addf("package %s, ID %#x", sheet.UTF16(name, binary.LittleEndian), id)
	t.s.Nest(func() { t.chunks(k.body, true) })
}

func (t *resourceTable) typeName(c *cursor.Cursor, id int) string {
	return unquote(t.types.str(c, uint64(id-1-t.firstType)))
}

// writeType writes the values that the resources of one type have in one configuration.
func (t *resourceTable) writeType(k chunk) {
	const sparse, shortOffsets, absent, absentShort = 0x01, 0x02, 0xffffffff, 0xffff
	id, flags, _, count, entries := k.header.U8(), k.header.U8(), k.header.U16(), k.header.U32(), k.header.U32()
	name := t.typeName(k.body, id)
	t.s.Add("type " + name + ", " + configuration(k.header.Rest()))
	t.s.Nest(func() {
		for i := range k.body.Count(count, 2) {
			var off uint64
			switch {
			case flags&sparse != 0:
				i, off = k.body.U16(), 4*k.body.Uint(2)
			case flags&shortOffsets != 0:
				if off = 4 * k.body.Uint(2); off == 4*absentShort {
					off = absent
				}
			default:
				off = k.body.Uint(4)
			}
			if off != absent && k.body.OK() {
				t.writeEntry(k.body.At(k.start+entries+int(off)), fmt.Sprintf("0x%02x%02x%04x %s/", t.packageID, id, i, name))
			}
		}
	})
}

// configuration shows a ResTable_config: its language and region, and all its bytes but its size.
func configuration(config []byte) string {
	const sizeField, localeAt, localeEnd = 4, 8, 12
	settings := bytes.TrimRight(config[min(len(config), sizeField):], "\x00")
	if len(settings) == 0 {
		return "default configuration"
	}
	locale := strings.Trim(string(config[min(len(config), localeAt):min(len(config), localeEnd)]), "\x00")
	return fmt.Sprintf("configuration %q %x", locale, settings)
}

func (t *resourceTable) writeEntry(c *cursor.Cursor, lead string) {
	const isMap, isCompact = 0x01, 0x08
	start, size, flags := c.Pos(), c.U16(), c.U16()
	title := func(key uint64) string {
		if others := flags & 0xff &^ (isMap | isCompact); others != 0 {
			return lead + unquote(t.keys.str(c, key)) + fmt.Sprintf(" (flags %#x)", others)
		}
		return lead + unquote(t.keys.str(c, key))
	}
	value := func(c *cursor.Cursor) string {
		c.Skip(3) // its size, and a zero
		return t.values.value(c, c.U8(), c.Uint(4))
	}
	switch {
	case flags&isCompact != 0: // the key takes the place of the size, and the type that of the high flags
		t.s.Add(title(uint64(size)) + " = " + t.values.value(c, flags>>8, c.Uint(4)))
	case flags&isMap == 0:
		t.s.Add(title(c.Uint(4)) + " = " + value(c.At(start+size)))
	default:
		t.s.Addf("%s, parent %#08x", title(c.Uint(4)), c.Uint(4))
		count, items := c.U32(), c.At(start+size)
		t.s.Nest(func() {
			for range items.Count(count, 12) {
				t.s.Addf("%#08x = %s", items.Uint(4), value(items))
			}
		})
	}
}
