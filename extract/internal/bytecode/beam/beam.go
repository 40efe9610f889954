// Package beam opens the modules that Erlang and Elixir compile to. A module is an IFF file: a row of
// chunks, each with a name of four letters, a size, and padding to four bytes.
package beam

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Format is the BEAM module.
var Format = part.Format{
	Name:    "beam",
	Summary: "Erlang and Elixir modules: literals, attributes, compiler options and debug information as terms; code as bytes",
	Sniff: func(head []byte, _ part.Blob) bool {
		return len(head) >= headerSize && string(head[:4]) == "FOR1" && string(head[8:headerSize]) == "BEAM"
	},
	Open: open,
}

const headerSize = 12

// termChunks names the chunks that hold one term.
var termChunks = map[string]string{
	"Attr": "attributes", "CInf": "compiler options", "Dbgi": "debug information", "Abst": "abstract code",
	"Docs": "documentation", "Meta": "features", "ExCk": "checker data",
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	c := cursor.Big(data).At(4)
	sizes := []part.Row{part.Property("module", part.Derived, c.U32())}
	c.Skip(4)
	opened, framing := &part.Opened{Code: part.VirtualMachine, Generator: "erlc"}, part.Span(0, headerSize)
	var decoded []part.Extent
	for c.More() {
		start := c.Pos()
		name, size := string(c.Bytes(4)), c.U32()
		at, content := part.Extent{Off: int64(c.Pos()), Len: int64(size)}, c.Bytes(size)
		if !c.OK() {
			break
		}
		padding := c.Bytes(min(-size&3, c.Left()))
		sizes = append(sizes, part.Keyed(name).Mark(part.Content, strconv.Quote(name)).Add(": ").Mark(part.Derived, strconv.Itoa(size)))
		framing = append(framing, part.Extent{Off: int64(start), Len: 8})
		if part.IsZero(padding) {
			framing = append(framing, part.Extent{Off: at.End(), Len: int64(len(padding))})
		}
		if key, write := chunkView(name, content, env); write != nil {
			opened.Parts, decoded = append(opened.Parts, part.Part{Key: key, Reads: []part.Extent{at}, Shape: part.Tree, Rows: sheet.Rows(env, write)}), append(decoded, at)
		} else {
			opened.Parts = append(opened.Parts, sheet.Stored("chunk "+strconv.Quote(name), blob, at, chunkRole(name)))
		}
	}
	opened.Parts = append(opened.Parts, part.Part{Key: "chunk sizes", Shows: framing, Rows: part.RowsOf(sizes...)})
	if decoded != nil {
		opened.Parts = append(opened.Parts, sheet.Encoded(env, blob, decoded, "spelling and compression of terms"))
	}
	return opened, c.Err()
}

func chunkRole(name string) part.Role {
	if name == "Code" {
		return part.Code
	}
	return part.Plain
}

// chunkView returns the key and the writer of a chunk that is shown decoded, or else a nil writer.
func chunkView(name string, data []byte, env part.Env) (string, func(*sheet.Sheet) error) {
	switch {
	case len(data) == 0:
	case termChunks[name] != "":
		return termChunks[name], func(s *sheet.Sheet) error { return writeEncoded(s, data, name == "Attr", env) }
	case name == "LitT":
		return "literals", func(s *sheet.Sheet) error { return writeLiterals(s, cursor.Big(data), env) }
	case name == "FunT":
		return "funs", func(s *sheet.Sheet) error { return writeFuns(s, cursor.Big(data)) }
	}
	return "", nil
}

// writeLiterals shows a count and that many sized terms. They are compressed unless the size before
// them is 0, as it is from OTP 28 on.
func writeLiterals(s *sheet.Sheet, c *cursor.Cursor, env part.Env) error {
	if size := c.U32(); size != 0 {
		data, err := inflate(c.Rest(), size, env)
		if err != nil {
			return err
		}
		c = cursor.Big(data)
	}
	for range c.Count(c.U32(), 4) {
		if term := c.Bytes(c.U32()); c.OK() {
			c.Fail(writeEncoded(s, term, false, env))
		}
	}
	return finish(c)
}

// writeFuns shows the table of anonymous functions. Each ends in a part of the module's hash.
func writeFuns(s *sheet.Sheet, c *cursor.Cursor) error {
	for range c.Count(c.U32(), 24) {
		described := fmt.Sprintf("atom %d, arity %d, label %d, index %d, %d free", c.U32(), c.U32(), c.U32(), c.U32(), c.U32())
		s.Put(part.Row{}.Mark(part.Code, described).Add(", hash ").Mark(part.BuildID, fmt.Sprintf("%08x", c.Uint(4))))
	}
	return finish(c)
}

// writeEncoded shows a term that starts with the format's version. hashesVersion is as in termWriter.
func writeEncoded(s *sheet.Sheet, data []byte, hashesVersion bool, env part.Env) error {
	const version, compressed = 131, 80
	if !bytes.HasPrefix(data, []byte{version}) {
		return fmt.Errorf("a term does not start with %d", version)
	}
	if data = data[1:]; len(data) > 5 && data[0] == compressed {
		var err error
		if data, err = inflate(data[5:], int(binary.BigEndian.Uint32(data[1:])), env); err != nil {
			return err
		}
	}
	w := termWriter{Cursor: cursor.Big(data), sheet: s, hashesVersion: hashesVersion}
	w.term()
	return finish(w.Cursor)
}

func inflate(stream []byte, size int, env part.Env) ([]byte, error) {
	data, err := (&codec.Buffer{Limits: env.Limits()}).Decode(codec.Zlib, stream)
	if err == nil && len(data) != size {
		err = fmt.Errorf("compressed terms have %d bytes, not the stated %d", len(data), size)
	}
	return data, err
}

func finish(c *cursor.Cursor) error {
	if c.More() {
		c.Failf("%d bytes follow the last item", c.Left())
	}
	return c.Err()
}
