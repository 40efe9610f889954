// Package haskell opens GHC's interface files (.hi) from GHC 9.0 on. The encoding of declarations
// changes with every release, so they are compared as bytes, apart from the hashes before them and
// the strings after them.
package haskell

import (
	"bytes"
	"fmt"
	"strconv"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Format is the GHC interface file.
var Format = part.Format{
	Name:    "ghc-interface",
	Summary: "Haskell .hi file: compiler version, hashes and strings; declarations as bytes",
	Sniff: func(head []byte, _ part.Blob) bool {
		// Before 9.0, a zero word follows the magic.
		return len(head) > 16 && head[4] != 0 && (bytes.HasPrefix(head, []byte("\x01\xfa\xce\x64")) || bytes.HasPrefix(head, []byte("\x00\x01\xfa\xce")))
	},
	Open: open,
}

// withSourceHash is the first version, 9.4, whose header holds the hash of the source.
const withSourceHash = 9040

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	c := cursor.Big(data)
	rows := []part.Row{part.Property("magic", part.Producer, fmt.Sprintf("%x", c.Bytes(4)))}
	version := string(counted(c))
	rows = append(rows, part.Property("GHC version", part.Producer, version), part.Property("ways", part.Producer, string(counted(c))))
	release, _ := strconv.Atoi(version[:min(4, len(version))])
	if release >= withSourceHash {
		rows = append(rows, hash(c, "source hash", part.Derived))
	}
	if !c.OK() {
		return nil, c.Err()
	}
	header := part.Part{Key: "header", Shows: []part.Extent{c.Since(0)}, Rows: part.RowsOf(rows...)}
	more, parts := readBody(c, blob)
	if !c.OK() {
		return &part.Opened{Parts: []part.Part{header}, Notes: []string{"the tables of GHC " + version + " are not known, so they are compared as bytes"}}, nil
	}
	header.Shows, header.Rows = []part.Extent{c.Since(0)}, part.RowsOf(append(rows, more...)...)
	if env.Raw() {
		header.Shows = nil // a number has more than one encoding
	}
	return &part.Opened{Parts: append([]part.Part{header}, parts...)}, nil
}

func counted(c *cursor.Cursor) []byte { return c.Bytes(int(c.Uleb())) }

func hash(c *cursor.Cursor, name string, role part.Role) part.Row {
	return part.Property(name, role, fmt.Sprintf("%016x%016x", c.Uleb(), c.Uleb()))
}

// readBody reads the offsets of the tables and the hashes, and leaves c after those.
func readBody(c *cursor.Cursor, blob part.Blob) (rows []part.Row, parts []part.Part) {
	extensions, dictionary, symbols := c.U32(), c.U32(), c.U32()
	rows = []part.Row{part.Property("offsets of symbols, strings and extensions", part.Derived, fmt.Sprint(symbols, dictionary, extensions))}
	table := c.At(dictionary)
	count := table.Count(int(table.Uleb()), 1)
	first := table.Fork()
	for range count {
		counted(table)
	}
	texts := sheet.Stream(func(s *sheet.Sheet) error {
		c := first.Fork()
		for range count {
			s.Add(strconv.Quote(string(counted(c))))
		}
		return c.Err()
	})
	// A real unit, its name, the module's name, no signature, and the kind of source.
	rows = append(rows, part.Property("module", part.Content, fmt.Sprint(c.U8(), c.Uleb(), c.Uleb(), c.U8(), c.U8())),
		hash(c, "interface hash", part.Derived), hash(c, "ABI hash", part.Derived),
		hash(c, "flag hash", part.Producer).Advise("GHC hashes its flags, with any include paths in them. Pass the same flags, and relative paths."),
		hash(c, "optimisation hash", part.Producer), hash(c, "coverage hash", part.Producer), hash(c, "plugin hash", part.Producer))
	if symbols < c.Pos() || dictionary < symbols || table.Pos() != extensions {
		c.Failf("the tables are out of order")
	}
	strings := []part.Extent{table.Since(dictionary)}
	return rows, []part.Part{
		{Key: "strings", Reads: strings, Shows: strings, Rows: texts},
		sheet.Stored("declarations", blob, part.Extent{Off: int64(c.Pos()), Len: int64(symbols - c.Pos())}, part.Plain),
		sheet.Stored("symbols", blob, part.Extent{Off: int64(symbols), Len: int64(dictionary - symbols)}, part.Derived),
		sheet.Stored("extensions", blob, part.Extent{Off: int64(extensions), Len: blob.Size() - int64(extensions)}, part.Plain),
	}
}
