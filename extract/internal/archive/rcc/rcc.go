// Package rcc opens the resource files that Qt's rcc writes with --binary: a header, then the files'
// data, their names and a tree of nodes, all big-endian.
package rcc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"
	"unicode/utf16"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/filesys"
	h "bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Format is the Qt resource file, of version 1 to 3.
var Format = part.Format{
	Name:    "qt-resources",
	Summary: "Qt resource files (.rcc): file list and files",
	Sniff: func(head []byte, _ part.Blob) bool {
		return len(head) >= 20 && bytes.HasPrefix(head, []byte("qres\x00\x00\x00")) && head[7] >= 1 && head[7] <= 3
	},
	Open: open,
}

var headerFields = []h.Field{
	h.Text("magic", 4), h.Number("version", 4).As(part.Producer),
	h.Derived("tree offset", 4), h.Derived("data offset", 4), h.Derived("names offset", 4),
	h.Bits("compressions used", 4).As(part.Encoding), // from version 3 on
}

// The flags of a node.
const (
	zlib      = 1
	directory = 2
	zstd      = 4
)

var advice = listing.Advice{Time: "Set SOURCE_DATE_EPOCH, which rcc honours from Qt 5.13 on, or pass it --format-version 1."}

type reader struct {
	*filesys.Tree
	blob    part.Blob
	all     *cursor.Cursor
	header  *h.Header
	timed   bool          // nodes end in a time, as from version 2 on
	tables  []part.Extent // the nodes, names and sizes that were read
	visited map[int]bool
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	all := cursor.Over(blob, binary.BigEndian)
	version, fields := all.At(4).U32(), headerFields
	if version < 3 {
		fields = fields[:len(fields)-1]
	}
	header, err := h.Big(fields...).Read(blob, 0)
	if err != nil {
		return nil, err
	}
	r := &reader{Tree: filesys.NewTree(blob, env.Limits()), blob: blob, all: all, header: header, timed: version > 1, visited: map[int]bool{}}
	r.node("", 0)
	r.Fail("tree", all.Err())
	return r.Opened(advice, 1, header.Part("header"), sheet.Encoded(env, blob, r.tables, "nodes and names"))
}

// at returns a cursor at an offset in one of the three areas.
func (r *reader) at(area string, offset int64) *cursor.Cursor {
	return r.all.At(int(min(r.header.Int(area+" offset")+offset, r.blob.Size()+1)))
}

// node adds a file or a folder with all below it. The root's parent is "".
func (r *reader) node(parent string, index int) {
	size := int64(14)
	if r.timed {
		size += 8
	}
	c := r.at("tree", int64(index)*size)
	start := c.Pos()
	nameOffset, flags, first, second := c.Uint(4), c.U16(), c.Uint(4), c.Uint(4)
	entry := &filesys.Entry{Entry: listing.Entry{Name: "/", Mode: listing.Regular | 0o444}}
	if r.timed {
		entry.Time = time.UnixMilli(c.Int(8))
	}
	if parent != "" {
		entry.Name = filesys.Join(parent, r.name(entry, int64(nameOffset)))
	}
	if r.visited[index] {
		c.Failf("node %d is in the tree twice", index)
	}
	if !c.OK() {
		return
	}
	r.visited[index], r.tables = true, sheet.Cover(r.tables, c.Since(start))
	entry.AddNumber("flags", part.Content, int64(flags&^(zlib|zstd|directory)), 0)
	if r.List(entry); flags&directory == 0 {
		r.file(entry, flags, first, int64(second))
		return
	}
	entry.Mode = listing.Directory | 0o555
	for child := second; child < second+first && r.OK() && c.OK(); child++ {
		r.node(entry.Name, int(child))
	}
}

// name reads a length, a hash by which Qt searches, and UTF-16.
func (r *reader) name(entry *filesys.Entry, offset int64) string {
	c := r.at("names", offset)
	start, length, stated := c.Pos(), c.U16(), uint32(c.Uint(4))
	units, hash := make([]uint16, c.Count(length, 2)), uint32(0)
	for i := range units {
		units[i] = uint16(c.U16())
		hash = hash<<4 + uint32(units[i])
		hash = (hash ^ hash&0xf0000000>>23) & 0x0fffffff
	}
	runes := utf16.Decode(units)
	if hash != stated || !slices.Equal(utf16.Encode(runes), units) {
		entry.Add("name hash", part.BadChecksum, fmt.Sprintf("%08x for %x", stated, units))
	}
	r.tables = append(r.tables, c.Since(start))
	return string(runes)
}

// file adds a file's data. One name can have a file for each locale.
func (r *reader) file(entry *filesys.Entry, flags int, locale uint64, offset int64) {
	const anyLocale = 1 // no country, and the language C
	if locale != anyLocale {
		entry.Name += " for locale " + strconv.FormatUint(locale, 16)
	}
	c := r.at("data", offset)
	start, size := c.Pos(), int64(c.Uint(4))
	r.tables = append(r.tables, c.Since(start))
	at, name := part.Extent{Off: int64(c.Pos()), Len: size}, entry.Name
	if entry.Size = size; at.End() > r.blob.Size() {
		r.Fail(name, errors.New("its data runs past the end"))
		return
	}
	r.Place(name, part.Extent{Off: int64(start), Len: 4 + size})
	r.Member(func() part.Part {
		member := listing.StoredFile(name, r.blob, at)
		if flags&(zlib|zstd) != 0 {
			member.Settings = strconv.Itoa(flags)
			member.Encoding = part.RowsOf(part.Property("method", part.Encoding, h.Name(map[uint16]string{zlib: "zlib", zstd: "zstd"}, uint16(flags))))
			member.Member = func(d part.Decoder) (part.Blob, error) { return decode(part.Join(r.blob, member.Reads), flags, d) }
		}
		return member
	})
}

// decode reads a zstd frame, or a size and a zlib stream.
func decode(stored part.Blob, flags int, d part.Decoder) (part.Blob, error) {
	return d.Decode(codec.Unknown, func(w io.Writer) (err error) {
		if flags&zstd != 0 {
			_, err = codec.Zstd(w, stored, codec.Unknown, d.Limits())
			return err
		}
		size := cursor.Over(stored, binary.BigEndian).Uint(4)
		_, err = codec.Zlib.Exactly(w, part.Window(stored, 4, stored.Size()), int64(size), d.Limits())
		return err
	})
}
