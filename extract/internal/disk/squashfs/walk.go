package squashfs

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"bindiff/extract/internal/kit/filesys"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// types are the types of inode 1 to 7. Those from 8 on are the same with more fields.
var types = [...]listing.Mode{
	listing.Directory, listing.Regular, listing.Symlink, listing.BlockDevice, listing.CharDevice, listing.FIFO, listing.Socket,
}

// An inode is a file being read.
type inode struct {
	*filesys.Entry
	stream
	extended bool
}

// walk lists the file whose inode is at a reference, and all below it.
func (m *image) walk(name string, reference int64) {
	entry := &filesys.Entry{}
	entry.Name = name
	if first := m.names[reference]; first != nil {
		entry.Entry = first.Entry
		entry.Name, entry.HardLink, entry.Link, entry.Extra = name, true, first.Name, nil
		m.List(entry)
		return
	}
	m.names[reference] = entry
	m.List(entry)
	n := inode{Entry: entry, stream: m.streamAt(m.super.Int("inode table"), reference)}
	kind, permissions := n.number(2)-1, n.number(2)
	n.UID, n.GID = m.id(n), m.id(n)
	n.Time = time.Unix(n.number(4), 0)
	n.number(4) // the inode's number
	if kind < 0 || kind >= int64(2*len(types)) {
		n.Failf("an inode has the type %d", kind+1)
	}
	if n.OK() {
		n.Mode, n.extended = types[kind%int64(len(types))]|listing.Mode(permissions&0o7777), kind >= int64(len(types))
		m.readBody(n)
	}
	m.Fail(name, n.Err())
}

func (m *image) id(n inode) int64 {
	index := 4 * n.number(2)
	if index >= int64(len(m.ids)) {
		n.Failf("its owner is not in the ID table")
		return 0
	}
	return int64(le.Uint32(m.ids[index:]))
}

func (m *image) readBody(n inode) {
	switch n.Mode.Type() {
	case listing.Directory:
		m.readDirectory(n)
		return
	case listing.Regular:
		m.readFile(n)
		return
	}
	n.Links = n.number(4)
	if n.Mode.Type() == listing.Symlink {
		n.Size = n.number(4)
		n.Link = string(n.Bytes(int(min(n.Size, filesys.MaxPath))))
	} else if n.Mode.IsDevice() {
		device := n.number(4)
		n.Major, n.Minor = device>>8&0xfff, device&0xff|device>>20<<8
	}
	m.readAttributes(n)
}

func (m *image) readDirectory(n inode) {
	var start, size, off int64
	if n.extended {
		_, size, start, _, _, off = n.number(4), n.number(4), n.number(4), n.number(4), n.number(2), n.number(2)
	} else {
		start, _, size, off = n.number(4), n.number(4), n.number(2), n.number(2)
	}
	m.readAttributes(n)
	s := m.streamAt(m.super.Int("directory table"), start<<16|off)
	// The size counts three bytes for "." and "..", which are not stored.
	for size -= 3; size > 0 && n.OK() && m.OK(); n.Fail(s.Err()) {
		count, block, _ := s.number(4)+1, s.number(4), s.number(4)
		for size -= 12; count > 0 && size > 0 && m.OK(); count-- {
			off, _ := s.number(2), s.number(4)
			name := string(s.Bytes(s.U16() + 1))
			if !s.OK() {
				break
			}
			size -= 8 + int64(len(name))
			m.walk(filesys.Join(n.Name, name), block<<16|off)
		}
	}
}

var attributePrefixes = map[uint8]string{0: "user.", 1: "trusted.", 2: "security."}

// readAttributes reads the index of an extended inode's attributes, and shows them.
func (m *image) readAttributes(n inode) {
	const elsewhere, longest, most = 0x100, 64 << 10, 1024
	if !n.extended {
		return
	}
	index := n.number(4)
	if index == none || !n.OK() {
		return
	}
	if 16*index >= int64(len(m.xattrs)) {
		n.Failf("its attributes are not in the table")
		return
	}
	s := m.streamAt(m.xattrsAt, int64(le.Uint64(m.xattrs[16*index:])))
	for range min(le.Uint32(m.xattrs[16*index+8:]), most) {
		kind := s.number(2)
		name, value := string(s.Bytes(s.U16())), s
		if kind&elsewhere != 0 {
			s.number(4)
			value = m.streamAt(m.xattrsAt, s.number(8))
		}
		text := value.Take(min(value.Uint(4), longest))
		if n.Fail(cmp.Or(s.Err(), value.Err())); !n.OK() {
			return
		}
		n.Add(header.Name(attributePrefixes, uint8(kind))+name, part.Attributes, header.Value(text))
	}
}

// A file is where a regular file's data lies.
type file struct {
	name          string
	size          int64
	data          part.Extent // of all its blocks
	words         []byte      // the size of each block
	fragment, off int64
}

func (m *image) readFile(n inode) {
	f := &file{name: n.Name}
	if n.Links = 1; n.extended {
		f.data.Off, f.size, _, n.Links, f.fragment, f.off = n.number(8), n.number(8), n.number(8), n.number(4), n.number(4), n.number(4)
	} else {
		f.data.Off, f.fragment, f.off, f.size = n.number(4), n.number(4), n.number(4), n.number(4)
	}
	m.readAttributes(n)
	if n.Size = f.size; f.size < 0 || f.fragment != none && f.fragment >= int64(len(m.fragments)) {
		n.Failf("its size or its fragment is out of range")
	}
	count := f.size / m.blockSize
	if f.fragment == none && f.size%m.blockSize != 0 {
		count++
	}
	if f.words = n.Take(uint64(4 * count)); !n.OK() {
		return
	}
	for i := range count {
		f.data.Len += newBlock(0, le.Uint32(f.words[4*i:])).Len
	}
	m.Member(func() part.Part { return m.member(f) })
}

func (m *image) member(f *file) part.Part {
	member := listing.File(f.name)
	member.Shows = []part.Extent{part.Clip(f.data, m.blob.Size())}
	member.Reads = member.Shows
	member.Settings = strconv.FormatInt(f.size, 10) + " " + string(m.super.Bytes("block size")) + string(m.super.Bytes("compressor")) + string(f.words)
	if f.fragment != none {
		tail := m.fragments[f.fragment]
		member.Reads = []part.Extent{member.Shows[0], part.Clip(tail.Extent, m.blob.Size())}
		member.Settings += fmt.Sprint(f.off, tail.compressed)
	} else if f.data.Len > 0 {
		member.Encoding = part.RowsOf()
	}
	member.Member = func(d part.Decoder) (part.Blob, error) { return m.content(d, f) }
	return member
}

func (m *image) content(d part.Decoder, f *file) (part.Blob, error) {
	var stored []part.Block
	var runs []part.Extent // in the decoded blocks, end to end
	off, decoded, left := f.data.Off, int64(0), f.size
	for words := f.words; len(words) > 0; words = words[4:] {
		b, run := newBlock(off, le.Uint32(words)), part.Extent{Off: filesys.Hole, Len: min(left, m.blockSize)}
		if b.Len > 0 {
			stored, run.Off = append(stored, m.decodable(b, run.Len)), decoded
			decoded += run.Len
		}
		runs, off, left = filesys.Extend(runs, run), b.End(), left-run.Len
	}
	blocks, err := d.DecodeBlocks(stored)
	content, _ := filesys.Content(blocks, runs) // which falls short only after err
	if err != nil || left == 0 {
		return content, err
	}
	fragment, err := m.fragments[f.fragment].data()
	tail := part.Window(fragment, f.off, left)
	if err == nil && tail.Size() < left {
		err = fmt.Errorf("%d bytes at offset %d run past the end of fragment %d", left, f.off, f.fragment)
	}
	return part.Concat(content, tail), err
}
