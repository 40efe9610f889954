// Package font opens fonts made of sfnt tables: TrueType, OpenType, their collections, WOFF and WOFF2.
package font

import (
	"encoding/binary"
	"fmt"
	"io"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/part"
)

// Format is a font or a collection of fonts.
var Format = part.Format{
	Name:    "font",
	Summary: "TrueType, OpenType, collection, WOFF or WOFF2: tables with checksums verified, dates, names",
	Sniff:   sniff,
	Open:    open,
}

func sniff(head []byte, _ part.Blob) bool {
	if len(head) < 48 {
		return false
	}
	switch string(head[:4]) {
	case "ttcf":
		return head[4] == 0 && head[5] <= 2
	case "wOFF":
		return head[14]|head[15] == 0 && isTag(head[44:48])
	case "wOF2":
		return head[14]|head[15] == 0 && head[12]|head[13] != 0
	case "\x00\x01\x00\x00", "OTTO", "true":
		return head[4] == 0 && head[5] > 0 && isTag(head[12:16]) && isTag(head[28:32])
	}
	return false
}

func isTag(tag []byte) bool {
	for _, c := range tag {
		if c < ' ' || c > '~' {
			return false
		}
	}
	return true
}

// A table is an entry of a directory.
type table struct {
	tag      string
	at       part.Extent
	size     int64 // when decoded
	checksum uint32
}

type file struct {
	blob   part.Blob
	env    part.Env
	rows   []part.Row
	shows  []part.Extent
	parts  []part.Part
	sums   map[part.Extent]uint32 // of the tables so far, which the fonts of a collection share
	read   int64                  // bytes of tables
	budget cursor.Budget
	alone  bool // one font that is not compressed, so its head can hold the checksum of the file

	generator string
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	f := &file{blob: blob, env: env, budget: cursor.NewBudget(env.Limits()), sums: map[part.Extent]uint32{}}
	magic, err := part.Read(blob, 0, 4)
	if err != nil {
		return nil, err
	}
	switch string(magic) {
	case "ttcf":
		err = f.collection()
	case "wOFF":
		err = f.woff()
	case "wOF2":
		err = f.woff2()
	default:
		f.alone = true
		err = f.sfnt(0, "")
	}
	return &part.Opened{Generator: f.generator, Parts: append([]part.Part{{Key: "tables", Shows: f.shows, Rows: part.RowsOf(f.rows...)}}, f.parts...)}, err
}

// header returns a cursor on bytes that the list of tables shows.
func (f *file) header(off int64, n int) (*cursor.Cursor, error) {
	if err := f.budget.Spend(1 + n/2); err != nil {
		return nil, err
	}
	data, err := part.Read(f.blob, off, int64(n))
	if err == nil {
		f.shows = append(f.shows, part.Extent{Off: off, Len: int64(n)})
	}
	return cursor.Big(data), err
}

func (f *file) add(name string, role part.Role, format string, args ...any) {
	f.rows = append(f.rows, part.Property(name, role, fmt.Sprintf(format, args...)))
}

func (f *file) collection() error {
	c, err := f.header(0, 12)
	if err != nil {
		return err
	}
	f.add("collection", part.Plain, "%s version %#x", c.Bytes(4), c.Uint(4))
	offsets, err := f.header(12, 4*c.U32())
	for i := 0; err == nil && offsets.More(); i++ {
		off, prefix := offsets.U32(), fmt.Sprintf("font %d ", i)
		f.add(prefix+"offset", part.Derived, "%d", off)
		err = f.sfnt(int64(off), prefix)
	}
	return err
}

func (f *file) sfnt(off int64, prefix string) error {
	c, err := f.header(off, 12)
	if err != nil {
		return err
	}
	f.add(prefix+"version", part.Plain, "%q", c.Bytes(4))
	n := c.U16()
	f.add(prefix+"search hints", part.Derived, "%x", c.Rest())
	c, err = f.header(off+12, 16*n)
	for err == nil && c.More() {
		t := table{tag: string(c.Bytes(4)), checksum: uint32(c.Uint(4)), at: part.Extent{Off: int64(c.Uint(4)), Len: int64(c.Uint(4))}}
		t.size = t.at.Len
		err = f.table(t, prefix)
	}
	return err
}

func (f *file) woff() error {
	c, err := f.header(0, 44)
	if err != nil {
		return err
	}
	c.Bytes(4)
	f.add("version", part.Plain, "%q", c.Bytes(4))
	length, n := c.U32(), c.U16()
	f.add("size", part.Derived, "%d, reserved %d, decoded %d", length, c.U16(), c.U32())
	f.add("font version", part.Plain, "%d.%d", c.U16(), c.U16())
	metadata := part.Extent{Off: int64(c.Uint(4)), Len: int64(c.Uint(4))}
	f.add("metadata and private data", part.Derived, "at %d, size %d, decoded %d; at %d, size %d", metadata.Off, metadata.Len, c.U32(), c.U32(), c.U32())
	if metadata = part.Clip(metadata, f.blob.Size()); metadata.Len > 0 {
		f.parts = append(f.parts, codec.ZlibMember("metadata", f.blob, metadata))
	}
	c, err = f.header(44, 20*n)
	for err == nil && c.More() {
		err = f.table(table{tag: string(c.Bytes(4)), at: part.Extent{Off: int64(c.Uint(4)), Len: int64(c.Uint(4))}, size: int64(c.Uint(4)), checksum: uint32(c.Uint(4))}, "")
	}
	return err
}

// table lists a table, and adds its part unless an earlier font shares it.
func (f *file) table(t table, prefix string) error {
	if t.at != part.Clip(t.at, f.blob.Size()) {
		return fmt.Errorf("table %q at offset %d runs past the end", t.tag, t.at.Off)
	}
	sum, shared := f.sums[t.at]
	if !shared {
		if f.read += t.at.Len; f.read > 2*f.blob.Size() {
			return fmt.Errorf("table %q at offset %d overlaps others", t.tag, t.at.Off)
		}
		data, err := f.content(t)
		if err == nil {
			sum, err = checksum(data, t.tag == "head")
		}
		if err != nil {
			return fmt.Errorf("table %q at offset %d: %w", t.tag, t.at.Off, err)
		}
		f.sums[t.at] = sum
		f.parts = append(f.parts, f.tablePart(prefix+t.tag, t, data))
	}
	role := part.Derived
	if sum != t.checksum {
		role = part.BadChecksum
	}
	f.rows = append(f.rows, part.Keyed(prefix+t.tag).Add(prefix+t.tag+" ").
		Mark(part.Derived, fmt.Sprintf("at %d, stored %d, size %d", t.at.Off, t.at.Len, t.size)).
		Add(", checksum ").Mark(role, fmt.Sprintf("%08x", t.checksum)))
	return nil
}

func (f *file) content(t table) (part.Blob, error) {
	stored := part.Window(f.blob, t.at.Off, t.at.Len)
	if t.at.Len == t.size {
		return stored, nil
	}
	return f.env.Decode(t.size, func(w io.Writer) error {
		_, err := codec.Zlib.Exactly(w, stored, t.size, f.env.Limits())
		return err
	})
}

// checksum adds up a table's 32-bit words. That of head leaves out its checksumAdjustment.
func checksum(data part.Blob, head bool) (uint32, error) {
	const window = 64 << 10
	var sum uint32
	for off := int64(0); off < data.Size(); off += window {
		words, err := part.Read(data, off, min(window, data.Size()-off))
		if err != nil {
			return 0, err
		}
		if head && off == 0 && len(words) >= 12 {
			sum -= binary.BigEndian.Uint32(words[8:])
		}
		for ; len(words) >= 4; words = words[4:] {
			sum += binary.BigEndian.Uint32(words)
		}
		for i, b := range words {
			sum += uint32(b) << (24 - 8*i)
		}
	}
	return sum, nil
}
