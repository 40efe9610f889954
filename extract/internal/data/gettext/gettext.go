// Package gettext opens GNU message catalogues (.mo files), as "The Format of GNU MO Files" in the
// gettext manual describes them, with the system-dependent strings of revision 1.
package gettext

import (
	"fmt"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Format is the compiled message catalogue.
var Format = part.Format{
	Name:    "mo",
	Summary: "gettext message catalogue: header fields and messages",
	Sniff: func(head []byte, _ part.Blob) bool {
		return len(head) >= 28 && (string(head[:4]) == littleMagic || string(head[:4]) == "\x95\x04\x12\xde")
	},
	Open: open,
}

const littleMagic = "\xde\x12\x04\x95"

type catalogue struct {
	*cursor.Cursor
	messages     [][2][][]byte // the original and the translation, each in pieces
	text, tables []part.Extent
	budget       cursor.Budget
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	c, order := &catalogue{Cursor: cursor.Big(data), budget: cursor.NewBudget(env.Limits())}, "big-endian"
	if string(c.Bytes(4)) == littleMagic {
		c.Cursor, order = cursor.Little(data).At(4), "little-endian"
	}
	revision := c.U32()
	c.readStatic()
	if revision&0xffff != 0 {
		c.readSystemDependent()
	}
	if !c.OK() {
		return nil, c.Err()
	}
	c.tables = append(c.tables, c.Since(0))
	return &part.Opened{Generator: "msgfmt", Parts: []part.Part{
		{Key: "messages", Command: "msgunfmt {}", Shows: c.text, Shape: part.Tree, Rows: sheet.Rows(env, func(s *sheet.Sheet) error {
			s.Put(part.Property("byte order", part.Encoding, order).Advise("Pass the same --endianness to msgfmt."))
			s.Put(part.Property("revision", part.Producer, fmt.Sprintf("%d.%d", revision>>16, revision&0xffff)))
			c.write(s)
			return nil
		})},
		sheet.Layout(env, blob, c.tables, "offsets and hash table", "The messages are the same. Use one version of msgfmt, with the same options."),
	}}, nil
}

// count reads the number of entries of a table.
func (c *catalogue) count(size int) int {
	n := c.Count(c.U32(), size)
	c.Keep(&c.budget, 2*n)
	return c.Count(n, size)
}

// table returns a cursor on n entries at the offset that comes next in the header.
func (c *catalogue) table(n, size int) *cursor.Cursor {
	at := c.At(c.U32())
	start := at.Pos()
	at.Bytes(n * size)
	c.tables = append(c.tables, at.Since(start))
	return at.At(start).Sub(n * size)
}

// piece returns n bytes of text at an offset.
func (c *catalogue) piece(n, off int) []byte {
	c.text = sheet.Cover(c.text, part.Extent{Off: int64(off), Len: int64(n)})
	return c.At(off).Bytes(n)
}

func (c *catalogue) readStatic() {
	n := c.count(16)
	c.messages = make([][2][][]byte, n)
	for side := range 2 {
		table := c.table(n, 8)
		for i := range n {
			c.messages[i][side] = [][]byte{c.piece(table.U32()+1, table.U32())}
		}
	}
	c.table(c.U32(), 4)
}

// readSystemDependent reads the messages that hold macros such as PRIu64.
func (c *catalogue) readSystemDependent() {
	macros := make([][]byte, c.count(8))
	table := c.table(len(macros), 8)
	for i := range macros {
		macros[i] = []byte("<" + sheet.Abridge(strings.TrimSuffix(string(c.piece(table.U32(), table.U32())), "\x00"), 32) + ">")
	}
	messages := make([][2][][]byte, c.count(8))
	for side := range 2 {
		table := c.table(len(messages), 4)
		for i := range messages {
			segments := c.At(table.U32())
			start, off := segments.Pos(), segments.U32()
			for macro := 0; uint32(macro) != 0xffffffff && c.OK(); c.Keep(&c.budget, 1) {
				size := segments.U32()
				messages[i][side] = append(messages[i][side], c.piece(size, off))
				if off, macro = off+size, segments.U32(); uint(macro) < uint(len(macros)) {
					messages[i][side] = append(messages[i][side], macros[macro])
				} else if uint32(macro) != 0xffffffff {
					segments.Failf("a message names macro %d of %d", macro, len(macros))
				}
			}
			c.tables = sheet.Cover(c.tables, segments.Since(start))
		}
	}
	c.messages = append(c.messages, messages...)
}

func (c *catalogue) write(s *sheet.Sheet) {
	for _, message := range c.messages {
		id, translation := join(message[0]), join(message[1])
		if id == "" {
			writeHeader(s, translation)
			continue
		}
		s.Add("msgid " + strconv.Quote(id))
		s.Nest(func() { s.Add("msgstr " + strconv.Quote(translation)) })
	}
}

// join returns a string without the zero byte that ends it, or marked if it has none.
func join(pieces [][]byte) string {
	const longest = 16 << 20
	var text strings.Builder
	for _, piece := range pieces {
		if text.Len() < longest {
			text.Write(piece)
		}
	}
	if whole, ok := strings.CutSuffix(text.String(), "\x00"); ok {
		return whole
	}
	return text.String() + "<no end>"
}

func writeHeader(s *sheet.Sheet, header string) {
	for line := range strings.SplitSeq(header, "\n") {
		switch name, value, _ := strings.Cut(line, ": "); {
		case value != "" && name == "POT-Creation-Date":
			s.Put(part.Property(name, part.Timestamp, value).
				Advise("Do not regenerate the .pot file during the build, or compile with msgfmt 0.20 or later, which drops this field."))
		case value != "" && name == "PO-Revision-Date":
			s.Put(part.Property(name, part.Timestamp, value))
		default:
			s.Add(line)
		}
	}
}
