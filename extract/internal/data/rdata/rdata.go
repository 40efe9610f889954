// Package rdata opens R's serialized objects (.rds, .rda and .rdx, once decompressed) and the
// lazy-load databases (.rdb) of installed packages.
package rdata

import (
	"bytes"
	"fmt"
	"slices"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Object is one serialized object, or a saved workspace, in XDR form.
var Object = part.Format{
	Name:    "rds",
	Summary: "R serialization (.rds, .rda, .rdx): the tree of objects",
	Sniff:   func(head []byte, _ part.Blob) bool { return isSerialized(head) },
	Open:    openObject,
}

// workspaceMagic is the size of the line, such as "RDX3\n", that starts a saved workspace.
const workspaceMagic = 5

func isSerialized(head []byte) bool {
	if bytes.HasPrefix(head, []byte("RDX2\n")) || bytes.HasPrefix(head, []byte("RDX3\n")) {
		head = head[workspaceMagic:]
	}
	return bytes.HasPrefix(head, []byte("X\n\x00\x00\x00\x02")) || bytes.HasPrefix(head, []byte("X\n\x00\x00\x00\x03"))
}

func openObject(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	c := cursor.Big(data)
	header := readHeader(c)
	headed := []part.Extent{c.Since(0)}
	if !c.OK() {
		return nil, c.Err()
	}
	opened := &part.Opened{Parts: []part.Part{{Key: "header", Reads: headed, Shows: headed, Rows: part.RowsOf(header...)}}}
	top := (&reader{Cursor: c, budget: cursor.NewBudget(env.Limits())}).object(0)
	if !c.OK() {
		return opened, c.Err()
	}
	body := []part.Extent{c.Since(int(headed[0].Len))}
	opened.Parts = append(opened.Parts,
		part.Part{Key: "objects", Reads: body, Shape: part.Tree, Rows: sheet.Rows(env, func(s *sheet.Sheet) error {
			writer{s: s, index: isIndex(top)}.object("", top)
			return nil
		})},
		sheet.Layout(env, blob, body, "internal flags and numbering", "The objects are the same but for R's internal flags. Build in a fresh session of one version of R, in one locale."))
	return opened, nil
}

func readHeader(c *cursor.Cursor) []part.Row {
	var magic []byte
	if c.At(0).U8() == 'R' {
		magic = c.Bytes(workspaceMagic)
	}
	c.Bytes(2)
	release := func() string { return fmt.Sprintf("%d.%d.%d", c.U16(), c.U8(), c.U8()) }
	version := c.U32()
	rows := []part.Row{
		part.Property("format", part.Producer, fmt.Sprintf("%sversion %d", bytes.ReplaceAll(magic, []byte("\n"), []byte(", ")), version)),
		part.Property("written by R", part.Producer, release()),
		part.Property("readable from R", part.Producer, release()),
	}
	if version == 3 {
		rows = append(rows, part.Property("native encoding", part.Plain, string(c.Bytes(c.U32()))).Advise("Install the package under LC_ALL=C.UTF-8."))
	}
	return rows
}

// isIndex reports whether an object is what makeLazyLoadDB writes to an .rdx file.
func isIndex(n *node) bool {
	return n.kind == list && len(n.items) == 3 && slices.Equal(n.attribute("names").strings(), []string{"variables", "references", "compressed"})
}
