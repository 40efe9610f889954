// Package pdb opens the program databases of Microsoft's and LLVM's linkers. One is a small file
// system of numbered streams (MSF 7.00), most of which hold CodeView records. The streams that only
// index others, such as hash tables and section maps, are left to the layout.
package pdb

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

const magic = "Microsoft C/C++ MSF 7.00\r\n\x1aDS\x00\x00\x00"

// Format is the PDB of native code.
var Format = part.Format{
	Name:    "pdb",
	Summary: "Windows PDB: modules, source files, command lines, symbols and types",
	Sniff:   func(head []byte, _ part.Blob) bool { return bytes.HasPrefix(head, []byte(magic)) },
	Open:    open,
}

// The streams with fixed numbers.
const (
	infoStream = 1 + iota
	typeStream
	modulesStream
	idStream

	noStream = 0xffff
)

type file struct {
	blob    part.Blob
	env     part.Env
	size    int64           // of its blocks
	streams [][]part.Extent // by number
	named   map[string]int
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	f := &file{blob: blob, env: env, named: map[string]int{}}
	if err := f.readDirectory(); err != nil {
		return nil, fmt.Errorf("the directory of streams: %w", err)
	}
	opened, others, err := f.readInfo()
	if err != nil {
		return nil, err
	}
	debugView := func(key string, write func(*sheet.Sheet) error) part.Part {
		return part.Part{Key: key, Role: part.DebugText, Rows: sheet.Rows(env, write)}
	}
	opened.Parts = slices.Concat(opened.Parts, []part.Part{
		debugView("modules", f.writeModules),
		debugView("global symbols", f.writeGlobals),
		debugView("types", func(s *sheet.Sheet) error { return f.writeTypes(s, typeStream) }),
		debugView("IDs", func(s *sheet.Sheet) error { return f.writeTypes(s, idStream) }),
	}, others, []part.Part{sheet.Layout(env, blob, part.Span(0, min(f.size, blob.Size())), "blocks, offsets and hash tables", "")})
	return opened, nil
}

func (f *file) readDirectory() error {
	head, err := part.Read(f.blob, 0, min(f.blob.Size(), part.HeadSize))
	if err != nil {
		return err
	}
	c := cursor.Little(head).At(len(magic))
	blockSize, _, blocks, directorySize, _ := int64(c.Uint(4)), c.U32(), int64(c.Uint(4)), int64(c.Uint(4)), c.U32()
	if blockSize < 512 || blockSize > 1<<20 {
		return fmt.Errorf("a block has %d bytes", blockSize)
	}
	f.size = blockSize * blocks
	// extents reads the numbers of the blocks that hold size bytes.
	extents := func(c *cursor.Cursor, size int64) (at []part.Extent) {
		for ; size > 0 && c.OK(); size -= blockSize {
			e := part.Extent{Off: int64(c.Uint(4)) * blockSize, Len: min(size, blockSize)}
			if e.End() > f.blob.Size() {
				c.Failf("a block at offset %d lies past the end", e.Off)
			}
			at = sheet.Cover(at, e)
		}
		return at
	}
	// The directory's blocks are listed in blocks that the header lists.
	for _, size := range [...]int64{(directorySize + blockSize - 1) / blockSize * 4, directorySize} {
		at := extents(c, size)
		if !c.OK() {
			return c.Err()
		}
		if c, err = f.read(at); err != nil {
			return err
		}
	}
	const absent = 0xffffffff
	count := c.Count(c.U32(), 4)
	budget := cursor.NewBudget(f.env.Limits())
	c.Keep(&budget, count)
	for sizes := c.Sub(4 * count); sizes.More(); {
		f.streams = append(f.streams, extents(c, int64(sizes.Uint(4))%absent))
	}
	return c.Err()
}

func (f *file) read(at []part.Extent) (*cursor.Cursor, error) {
	data, err := part.ReadAll(part.Join(f.blob, at), f.env)
	return cursor.Little(data), err
}

// stream runs read on a stream, unless that is absent or empty.
func (f *file) stream(number int, read func(*cursor.Cursor) error) error {
	if number < 0 || number >= len(f.streams) || number == noStream || len(f.streams[number]) == 0 {
		return nil
	}
	c, err := f.read(f.streams[number])
	if err == nil {
		err = read(c)
		err = cmp.Or(c.Err(), err)
	}
	if err != nil {
		return fmt.Errorf("stream %d: %w", number, err)
	}
	return nil
}

// readInfo reads the identity of the file, and returns the named streams that hold files of their
// own, such as Source Link's.
func (f *file) readInfo() (opened *part.Opened, others []part.Part, err error) {
	opened = &part.Opened{Generator: "Microsoft link"}
	err = f.stream(infoStream, func(c *cursor.Cursor) error {
		version, stamp, age, guid := c.Uint(4), c.Uint(4), c.Uint(4), c.Bytes(16)
		if opened.ID = hex.EncodeToString(guid); bytes.HasSuffix(guid, []byte("LLD PDB.")) {
			opened.Generator = "lld-link"
		}
		opened.Parts = []part.Part{{Key: "header", Rows: part.RowsOf(
			part.Property("version", part.Producer, version),
			part.Property("stamp", part.BuildID, fmt.Sprintf("%#x", stamp)),
			part.Property("GUID", part.BuildID, opened.ID),
			part.Property("age", part.Derived, age).OrElse(part.RandomID),
		)}}
		names, count, _ := c.Sub(c.U32()), c.U32(), c.U32()
		c.Bytes(4 * c.U32()) // which buckets are in use
		c.Bytes(4 * c.U32()) // and which were
		for range c.Count(count, 8) {
			name, number := sheet.Abridge(string(names.At(names.Pos()+c.U32()).CString()), longestName), c.U32()
			if f.named[name] = number; name != stringsStream && name != "/src/headerblock" && number >= 0 && number < len(f.streams) {
				others = append(others, part.Part{Key: name, Member: part.Stored(part.Join(f.blob, f.streams[number]))})
			}
		}
		return nil
	})
	slices.SortFunc(others, func(a, b part.Part) int { return cmp.Compare(a.Key, b.Key) })
	return opened, others, err
}

const (
	stringsStream = "/names"
	longestName   = 4096
)

// The header of the stream of modules.
const (
	globalsAt, moduleListSizeAt = 20, 24
	modulesHeaderSize           = 64
)

func (f *file) writeModules(s *sheet.Sheet) error {
	var names []byte
	err := f.stream(f.named[stringsStream], func(c *cursor.Cursor) error {
		c.Bytes(8)
		names = c.Bytes(c.U32())
		return nil
	})
	if err != nil {
		return err
	}
	shown := map[int]bool{}
	return f.stream(modulesStream, func(c *cursor.Cursor) (err error) {
		for list := c.At(modulesHeaderSize).Sub(c.At(moduleListSizeAt).U32()); list.More() && err == nil; {
			list.Bytes(34) // its first contribution to a section, and flags
			number, symbols, oldLines, lines := list.U16(), list.U32(), list.U32(), list.U32()
			list.Bytes(16)
			s.Addf("module %s from %s", quote(list.CString()), quote(list.CString()))
			if list.Bytes(min(-list.Pos()&3, list.Left())); shown[number] {
				continue
			}
			shown[number] = true
			err = f.stream(number, func(c *cursor.Cursor) error {
				s.Nest(func() {
					const signatureSize = 4
					if symbols >= signatureSize {
						eachRecord(c.At(signatureSize).Sub(symbols-signatureSize), symbolKinds, s.Put)
					}
					writeLines(s, c.At(symbols+oldLines).Sub(lines), names)
				})
				return nil
			})
		}
		return err
	})
}

// writeLines shows the subsections that say where a module's code came from.
func writeLines(s *sheet.Sheet, c *cursor.Cursor, names []byte) {
	const lineTable, checksums, addressSize = 0xf2, 0xf4, 6
	for c.More() {
		kind, body := c.U32(), c.Sub(c.U32())
		c.Bytes(min(-c.Pos()&3, c.Left()))
		if kind == lineTable {
			body.Bytes(addressSize)
		}
		if kind != checksums {
			s.Mark(part.DebugInfo, fmt.Sprintf("subsection %#x ", kind)+sheet.Abridge(hex.EncodeToString(body.Rest()), 64))
		}
		for body.More() {
			name, size, _ := cursor.Little(names).At(body.U32()).CString(), body.U8(), body.U8()
			s.Put(part.Row{Text: "file " + quote(name) + " "}.Mark(part.DebugInfo, hex.EncodeToString(body.Bytes(size))))
			body.Bytes(min(-body.Pos()&3, body.Left()))
		}
	}
}

// quote leaves backslashes single, as a user would search for them in a path.
func quote(text []byte) string {
	if bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' }) {
		return strconv.Quote(string(text))
	}
	return "`" + string(text) + "`"
}

// writeGlobals sorts the symbols, whose order is that of a hash table or of the linker's threads.
func (f *file) writeGlobals(s *sheet.Sheet) error {
	var rows []part.Row
	budget := cursor.NewBudget(f.env.Limits())
	err := f.stream(modulesStream, func(c *cursor.Cursor) error {
		return f.stream(c.At(globalsAt).U16(), func(c *cursor.Cursor) error {
			eachRecord(c, symbolKinds, func(row part.Row) {
				c.Keep(&budget, 1)
				rows = append(rows, row)
			})
			return nil
		})
	})
	slices.SortFunc(rows, func(a, b part.Row) int { return cmp.Compare(a.Text, b.Text) })
	for _, row := range rows {
		s.Put(row)
	}
	return err
}

func (f *file) writeTypes(s *sheet.Sheet, stream int) error {
	return f.stream(stream, func(c *cursor.Cursor) error {
		_, headerSize, _, _, size := c.U32(), c.U32(), c.U32(), c.U32(), c.U32()
		eachRecord(c.At(headerSize).Sub(size), typeKinds, s.Put)
		return nil
	})
}
