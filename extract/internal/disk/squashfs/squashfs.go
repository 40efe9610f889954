// Package squashfs opens squashfs 4 images, as the Linux kernel's Documentation/filesystems/squashfs
// describes them.
package squashfs

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/kit/filesys"
	h "bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// Format is the squashfs image.
var Format = part.Format{
	Name:    "squashfs",
	Summary: "squashfs images (gzip, xz, zstd, lz4, lzo, lzma): superblock, file list, files",
	Sniff: func(head []byte, _ part.Blob) bool {
		return bytes.HasPrefix(head, []byte("hsqs")) && int64(len(head)) >= superLayout.Size()
	},
	Open: open,
}

var le = binary.LittleEndian

const (
	timeAdvice  = "Set SOURCE_DATE_EPOCH for mksquashfs 4.4 or later, or pass -mkfs-time and -all-time."
	flagOptions = 0x400
	none        = 0xffffffff // for a fragment or a list of attributes
)

var advice = listing.Advice{Time: timeAdvice, Owner: "Pass mksquashfs -all-root.", Attributes: "Pass mksquashfs -no-xattrs."}

var superLayout = h.Little(
	h.Text("magic", 4), h.Derived("inodes", 4), h.Time("created", 4).Advise(timeAdvice),
	h.Number("block size", 4).As(part.Encoding), h.Derived("fragments", 4),
	h.Named("compressor", 2, map[uint64]string{1: "gzip", 2: "lzma", 3: "lzo", 4: "xz", 5: "lz4", 6: "zstd"}).As(part.Encoding),
	h.Number("log block size", 2).As(part.Encoding), h.Bits("flags", 2).As(part.Encoding), h.Derived("IDs", 2),
	h.Number("major version", 2), h.Number("minor version", 2), h.Bits("root inode", 8).As(part.Derived), h.Derived("bytes used", 8),
	h.Derived("ID table", 8), h.Derived("attribute table", 8), h.Derived("inode table", 8), h.Derived("directory table", 8),
	h.Derived("fragment table", 8), h.Derived("export table", 8))

// An image is a file system being walked.
type image struct {
	*filesys.Tree
	blob      part.Blob
	env       part.Env
	super     *h.Header
	blockSize int64
	decode    codec.Decoder

	metadata  map[int64]*metaBlock // by offset
	metaBytes int64
	ids       []byte
	fragments []fragment
	xattrs    []byte // the table that locates each list of attributes
	xattrsAt  int64
	names     map[int64]*filesys.Entry // the first name of each inode
}

type fragment struct {
	block
	data func() (part.Blob, error)
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	super, err := superLayout.Read(blob, 0)
	if err != nil {
		return nil, err
	}
	m := &image{
		Tree: filesys.NewTree(blob, env.Limits()), blob: blob, env: env, super: super, blockSize: super.Int("block size"),
		decode: decoders[super.Int("compressor")], metadata: map[int64]*metaBlock{}, names: map[int64]*filesys.Entry{},
	}
	views := []part.Part{m.superView()}
	if super.Int("major version") != 4 || m.decode == nil {
		return &part.Opened{Parts: views, Notes: []string{"this version or compressor of squashfs is compared as bytes"}}, nil
	}
	if err := m.readTables(); err != nil {
		return &part.Opened{Parts: views}, err
	}
	m.walk("/", super.Int("root inode"))
	return m.Opened(advice, 1, append(views, m.storageView())...)
}

// superView shows the superblock and the compressor's options, which follow it as a metadata block.
func (m *image) superView() part.Part {
	view, rows := m.super.Part("superblock"), m.super.Rows("")
	if size, err := part.Read(m.blob, m.super.At.End(), 2); err == nil && m.super.Int("flags")&flagOptions != 0 {
		if options, err := part.Read(m.blob, m.super.At.End(), 2+int64(le.Uint16(size)&0xff)); err == nil {
			view.Shows = part.Span(0, m.super.At.Len+int64(len(options)))
			rows = append(rows, part.Row{Key: "options"}.Mark(part.Encoding, fmt.Sprintf("compressor options: %x", options)))
		}
	}
	view.Rows = part.RowsOf(rows...)
	return view
}

func (m *image) readTables() (err error) {
	if m.blockSize < 4<<10 || m.blockSize > 1<<20 {
		return fmt.Errorf("the superblock gives blocks of %d bytes", m.blockSize)
	}
	if m.ids, err = m.readTable(m.super.Int("ID table"), 4*m.super.Int("IDs")); err != nil {
		return fmt.Errorf("ID table: %w", err)
	}
	table, err := m.readTable(m.super.Int("fragment table"), 16*m.super.Int("fragments"))
	if err != nil {
		return fmt.Errorf("fragment table: %w", err)
	}
	for entry := range slices.Chunk(table, 16) {
		b := newBlock(int64(le.Uint64(entry)), le.Uint32(entry[8:]))
		// The image's decoder keeps a fragment for all its files, and shares it with the other side.
		m.fragments = append(m.fragments, fragment{b, sync.OnceValues(func() (part.Blob, error) {
			return m.env.DecodeBlocks([]part.Block{m.decodable(b, -1)})
		})})
	}
	if at := m.super.Int("attribute table"); at < m.blob.Size() {
		head, err := part.Read(m.blob, at, 16)
		if err == nil {
			m.xattrsAt = int64(le.Uint64(head))
			m.xattrs, err = m.readTable(at+16, 16*int64(le.Uint32(head[8:])))
		}
		if err != nil {
			return fmt.Errorf("attribute table: %w", err)
		}
	}
	return nil
}

// storageView accounts for the compressed bytes that many files share. What they decode to is
// shown by the files and their list.
func (m *image) storageView() part.Part {
	fragments := make([]part.Extent, len(m.fragments))
	var total int64
	for i, f := range m.fragments {
		fragments[i] = part.Clip(part.Extent{Off: f.Off, Len: min(f.Len, m.blob.Size()-total)}, m.blob.Size())
		total += fragments[i].Len
	}
	start := m.super.Int("inode table")
	tables := part.Clip(part.Extent{Off: start, Len: m.super.Int("bytes used") - start}, m.blob.Size())
	shows := append(slices.Clone(fragments), tables)
	return part.Part{Key: "compressed data", Reads: shows, Shows: shows, Role: part.Encoding, Rows: part.Lazy(func() ([]part.Row, error) {
		first, err := h.Summary(part.Join(m.blob, fragments))
		if err != nil {
			return nil, err
		}
		second, err := h.Summary(part.Window(m.blob, tables.Off, tables.Len))
		return []part.Row{part.Property("fragments", part.Derived, first), part.Property("tables", part.Derived, second)}, err
	})}
}
