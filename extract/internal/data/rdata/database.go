package rdata

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/codec/compress"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// Database is a lazy-load database. It has no header: each object is its size, in some databases a
// byte that names the method, and its compressed serialization.
var Database = part.Format{
	Name:    "rdb",
	Summary: "R lazy-load database: each object, named from the .rdx beside it",
	Sniff:   sniffDatabase,
	Open:    openDatabase,
}

// The byte after an object's size.
const (
	methodZlib   = 0x78 // the stream's own first byte
	methodStored = '0'
	methodBzip2  = '2'
	methodLZMA2  = 'Z'
)

// dictionary8MiB is the LZMA2 property of xz -6, which R uses.
const dictionary8MiB = 22

var methods = map[byte]struct {
	name   string
	decode codec.Decoder
}{
	methodZlib: {"zlib", codec.Zlib}, methodStored: {"stored", codec.Stored},
	methodBzip2: {"bzip2", codec.Bzip2}, methodLZMA2: {"LZMA2", codec.RawLZMA2(dictionary8MiB)},
}

func sniffDatabase(head []byte, _ part.Blob) bool {
	if len(head) < 16 {
		return false
	}
	switch size := binary.BigEndian.Uint32(head); head[4] {
	case methodZlib:
		start, _ := (&codec.Buffer{Limits: limits.Default}).Decode(codec.Zlib, head[4:]) // head may cut the stream short
		return isSerialized(start)
	case methodStored:
		return isSerialized(head[5:])
	case methodBzip2:
		return compress.Sniff(head[5:]) == compress.Bzip2
	case methodLZMA2:
		// The first chunk resets everything and has the default properties; its first literal is "X".
		return head[5] >= 0xe0 && uint32(head[5]&0x1f)<<16|uint32(binary.BigEndian.Uint16(head[6:])) < size && string(head[10:13]) == "\x5d\x00\x2c"
	}
	return false
}

func openDatabase(blob part.Blob, env part.Env) (*part.Opened, error) {
	opened, names := &part.Opened{}, objectNames(env)
	for off := int64(0); off < blob.Size(); {
		if err := limits.Check(limits.Members, "objects", int64(len(opened.Parts)+1), env.Limits().Members); err != nil {
			return opened, err
		}
		object, end, err := readObject(blob, off, env)
		if err != nil {
			return opened, fmt.Errorf("the object at offset %d: %w", off, err)
		}
		if object.Key = names[off]; object.Key == "" {
			object.Key = fmt.Sprintf("object %d", len(opened.Parts)+1)
		}
		opened.Parts, off = append(opened.Parts, object), end
	}
	return opened, nil
}

// readObject decodes an object at once, since only that tells where the next one starts.
func readObject(blob part.Blob, off int64, d part.Decoder) (object part.Part, end int64, err error) {
	head, err := part.Read(blob, off, 5)
	if err != nil {
		return object, 0, err
	}
	method, known := methods[head[4]]
	if !known {
		return object, 0, fmt.Errorf("unknown method %#x", head[4])
	}
	size, start, room := int64(binary.BigEndian.Uint32(head)), off+5, blob.Size()
	switch head[4] {
	case methodZlib:
		start--
	case methodStored:
		room = size
	}
	data, err := d.Decode(size, func(w io.Writer) error {
		read, err := method.decode.Exactly(w, part.Window(blob, start, room), size, d.Limits())
		end = start + read
		return err
	})
	extents := part.Span(off, end-off)
	return part.Part{Reads: extents, Shows: extents, Member: part.Stored(data), Encoding: part.RowsOf(part.Property("method", part.Encoding, method.name))}, end, err
}

// objectNames maps offsets to names, from the index beside the database. Without one it is empty.
func objectNames(env part.Env) map[int64]string {
	index, err := env.Sibling(strings.TrimSuffix(env.Name(), ".rdb") + ".rdx")
	if index == nil || err != nil && !errors.Is(err, part.ErrHeld) {
		return nil
	}
	head, _ := part.Read(index, 0, min(16, index.Size()))
	method, buffer := compress.Sniff(head), codec.Buffer{Limits: env.Limits()}
	if method == nil {
		return nil
	}
	if _, err := method.Decode(&buffer, index, env.Limits()); err != nil {
		return nil
	}
	c := cursor.Big(buffer.Take())
	readHeader(c)
	top := (&reader{Cursor: c, budget: cursor.NewBudget(env.Limits())}).object(0)
	if !c.OK() || !isIndex(top) {
		return nil
	}
	names := map[int64]string{}
	collectNames(names, top.items[0], "")
	collectNames(names, top.items[1], "")
	return names
}

// collectNames walks named lists down to the pairs of an offset and a size.
func collectNames(names map[int64]string, n *node, name string) {
	if n.kind == integers && n.length == 2 {
		names[n.elements.Fork().Int(4)] = name
	}
	labels := n.attribute("names").strings()
	for i, item := range n.items[:min(len(n.items), len(labels))] {
		collectNames(names, item, strings.TrimSpace(name[:min(len(name), 256)]+" "+labels[i]))
	}
}
