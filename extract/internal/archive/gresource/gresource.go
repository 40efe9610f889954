// Package gresource opens GLib's resource bundles: a hash table (GVDB) whose values are files.
package gresource

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"strconv"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/filesys"
	h "bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Format is the little-endian bundle. GSettings' compiled schemas have the same magic, but other values.
var Format = part.Format{
	Name:    "gresource",
	Summary: "GLib resource bundles: file list and files",
	Sniff: func(head []byte, blob part.Blob) bool {
		if !bytes.HasPrefix(head, []byte("GVariant")) {
			return false
		}
		b, err := read(blob)
		return err == nil && b.holdsOnlyFiles()
	},
	Open: open,
}

var headerLayout = h.Little(h.Text("magic", 8), h.Number("version", 4), h.Bits("options", 4), h.Derived("table start", 4), h.Derived("table end", 4))

// fileType ends a file's value, which is a size, flags and bytes.
const fileType = "\x00(uuay)"

const (
	itemSize   = 24
	noParent   = 0xffffffff
	compressed = 1
)

// An item is a file or a folder. Its name is its parent's and then its key.
type item struct {
	hash, parent uint32
	key, value   part.Extent
	kind         byte // 'v' for a file, 'L' for a folder
}

type bundle struct {
	blob   part.Blob
	header *h.Header
	table  part.Extent
	items  []item
}

func read(blob part.Blob) (*bundle, error) {
	const bloomBits, mostItems = 1<<27 - 1, 1 << 20
	header, err := headerLayout.Read(blob, 0)
	if err != nil {
		return nil, err
	}
	start := header.Int("table start")
	b := &bundle{blob: blob, header: header, table: part.Extent{Off: start, Len: header.Int("table end") - start}}
	c := cursor.Over(part.Window(blob, start, b.table.Len), binary.LittleEndian)
	for _, words := range []int{int(c.Uint(4) & bloomBits), c.U32()} { // a Bloom filter, and the buckets
		c.Skip(4 * c.Count(words, 4))
	}
	for c.Left() >= itemSize && c.OK() && len(b.items) < mostItems {
		it := item{hash: uint32(c.Uint(4)), parent: uint32(c.Uint(4)), key: part.Extent{Off: int64(c.Uint(4)), Len: int64(c.U16())}, kind: byte(c.U16())}
		it.value.Off = int64(c.Uint(4))
		it.value.Len = int64(c.Uint(4)) - it.value.Off
		b.items = append(b.items, it)
	}
	return b, c.Err()
}

func (b *bundle) holdsOnlyFiles() bool {
	for _, it := range b.items {
		if it.kind == 'L' {
			continue
		}
		end, err := part.Read(b.blob, it.value.End()-int64(len(fileType)), int64(len(fileType)))
		if it.kind != 'v' || it.value.Len < 8+int64(len(fileType)) || err != nil || string(end) != fileType {
			return false
		}
	}
	return len(b.items) > 0
}

func (b *bundle) name(it *item) (name []byte, err error) {
	for {
		key, err := part.Read(b.blob, it.key.Off, it.key.Len)
		if name = append(bytes.Clone(key), name...); err != nil || it.parent == noParent {
			return name, err
		}
		if it.parent >= uint32(len(b.items)) || len(key) == 0 || len(name) > filesys.MaxPath {
			return name, errors.New("its folders lead nowhere")
		}
		it = &b.items[it.parent]
	}
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	b, err := read(blob)
	if err != nil {
		return nil, err
	}
	tree, index := filesys.NewTree(blob, env.Limits()), []part.Extent{b.table}
	for i := 0; i < len(b.items) && tree.OK(); i++ {
		it := &b.items[i]
		name, err := b.name(it)
		tree.Fail(string(name), err)
		entry := &filesys.Entry{Entry: listing.Entry{Name: string(name), Mode: listing.Directory | 0o555}}
		if hashOf(name) != it.hash {
			entry.Add("hash", part.BadChecksum, strconv.FormatUint(uint64(it.hash), 16))
		}
		tree.List(entry)
		if index = append(index, it.key); it.kind == 'L' {
			index = append(index, it.value)
		} else {
			index = append(index, b.addFile(tree, entry, it.value)...)
		}
	}
	return tree.Opened(listing.Advice{}, 8, b.header.Part("header"), sheet.Encoded(env, blob, index, "hash table"))
}

// hashOf is Bernstein's hash, of signed bytes.
func hashOf(name []byte) uint32 {
	hash := uint32(5381)
	for _, b := range name {
		hash = hash*33 + uint32(int8(b))
	}
	return hash
}

// addFile adds a file's data, and returns the extents around it in its value.
func (b *bundle) addFile(tree *filesys.Tree, entry *filesys.Entry, value part.Extent) []part.Extent {
	c := cursor.Over(part.Window(b.blob, value.Off, value.Len), binary.LittleEndian)
	size, flags := int64(c.Uint(4)), int64(c.Uint(4))
	entry.Mode, entry.Size = listing.Regular|0o444, size
	entry.AddNumber("flags", part.Content, flags&^compressed, 0)
	at, name := part.Extent{Off: value.Off + 8, Len: value.Len - 8 - int64(len(fileType))}, entry.Name
	if flags&compressed == 0 { // a NUL follows it, which is left to show as padding
		at.Len = min(at.Len, size)
	}
	tree.Place(name, value)
	tree.Member(func() part.Part {
		member, stored := listing.StoredFile(name, b.blob, at), part.Window(b.blob, at.Off, at.Len)
		if member.Settings = strconv.FormatInt(size<<1|flags&compressed, 10); flags&compressed != 0 {
			member.Encoding = codec.ZlibSettings(stored)
			member.Member = func(d part.Decoder) (part.Blob, error) {
				return d.Decode(size, func(w io.Writer) error {
					_, err := codec.Zlib.Exactly(w, stored, size, d.Limits())
					return err
				})
			}
		}
		return member
	})
	return []part.Extent{{Off: value.Off, Len: 8}, {Off: value.End() - int64(len(fileType)), Len: int64(len(fileType))}}
}
