package ext

import (
	"errors"
	"fmt"
	"slices"

	"bindiff/extract/internal/kit/filesys"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

const (
	direntSize = 8  // without the name
	tailSize   = 12 // of the entry that holds a directory block's checksum
	tailStart  = "\x00\x00\x00\x00\x0c\x00\x00\xde"
)

// fileTypes are the numbers by which a directory entry repeats its inode's type.
var fileTypes = map[listing.Mode]byte{
	listing.Regular: 1, listing.Directory: 2, listing.CharDevice: 3, listing.BlockDevice: 4,
	listing.FIFO: 5, listing.Socket: 6, listing.Symlink: 7,
}

func (m *image) fileType(mode listing.Mode) byte {
	if m.has("incompatible", incompatFileType) {
		return fileTypes[mode.Type()]
	}
	return 0
}

type dirent struct {
	name     string
	inode    int64
	fileType byte
}

// walk lists a file, and all below it.
func (m *image) walk(name string, number, parent int64) *filesys.Entry {
	entry := &filesys.Entry{}
	entry.Name = name
	m.List(entry)
	if first := m.names[number]; first != nil {
		entry.Entry = first.Entry
		entry.Name, entry.HardLink, entry.Link, entry.Extra = name, true, first.Name, nil
		return entry
	}
	m.names[number] = entry
	entry.AddNumber("inode", part.Derived, number, m.lastInode+1)
	m.lastInode = number
	n, err := m.readInode(entry, number)
	if err == nil {
		err = m.addContent(n, parent)
	}
	m.Fail(name, err)
	return entry
}

func (m *image) addContent(n *inode, parent int64) error {
	if n.flags&flagEncrypted != 0 {
		n.Add("encrypted", part.Content, "compared as bytes")
	}
	switch n.Mode.Type() {
	case listing.Directory:
		return m.walkDirectory(n, parent)
	case listing.Symlink:
		content, err := m.content(n)
		target, readErr := part.Read(content, 0, min(n.Size, m.blockSize))
		runs := filesys.Cut(n.runs, int64(len(target)))
		m.Place(n.Name, runs...)
		m.Show(runs...)
		n.Link = string(target)
		return errors.Join(err, readErr)
	case listing.Regular:
		if n.inline == nil {
			m.File(n.Name, filesys.Cut(n.runs, n.Size))
			return nil
		}
		content, err := m.content(n)
		name := n.Name
		m.Member(func() part.Part {
			file := listing.File(name)
			file.Member = part.Stored(content)
			return file
		})
		return err
	}
	m.Place(n.Name, n.runs...)
	return nil
}

func (m *image) walkDirectory(n *inode, parent int64) error {
	children, err := m.readDirectory(n, parent)
	for _, child := range children {
		if !m.OK() {
			break
		}
		entry := m.walk(filesys.Join(n.Name, child.name), child.inode, n.number)
		entry.AddNumber("type", part.Content, int64(child.fileType), int64(m.fileType(entry.Mode)))
	}
	return err
}

func (m *image) readDirectory(n *inode, parent int64) ([]dirent, error) {
	d := &directory{n: n, parent: parent, dotType: m.fileType(listing.Directory)}
	var err error
	if n.inline != nil {
		n.AddNumber("parent", part.Content, int64(le.Uint32(n.inline)), parent)
		err = errors.Join(d.readEntries(n.inline[4:mapSize]), d.readEntries(n.inline[mapSize:]))
	} else {
		m.Place(n.Name, n.runs...)
	}
	for _, run := range n.runs {
		for off := run.Off; err == nil && m.OK() && run.Off != filesys.Hole && off < run.End(); off += m.blockSize {
			err = m.readDirectoryBlock(d, part.Extent{Off: off, Len: m.blockSize})
		}
	}
	if n.flags&flagIndexed != 0 {
		n.Add("index", part.Derived, header.SummaryOf(d.left))
	} else if len(d.left) > 0 {
		n.Add("unused bytes", part.Padding, header.Value(d.left))
	}
	return d.entries, err
}

type directory struct {
	n       *inode
	parent  int64
	dotType byte
	entries []dirent
	left    []byte // the Residue of each block
}

func (m *image) readDirectoryBlock(d *directory, at part.Extent) error {
	block, err := m.copyOf(at)
	if err != nil {
		return err
	}
	if end := len(block) - tailSize; m.checksums && string(block[end:end+len(tailStart)]) == tailStart {
		d.n.check("directory", le.Uint32(block[end+len(tailStart):]), checksum(d.n.seed, block[:end]))
		block = block[:end]
	}
	if err := d.readEntries(block); err != nil {
		return fmt.Errorf("directory block at offset %d: %w", at.Off, err)
	}
	m.Show(at)
	return nil
}

// readEntries reads a chain of entries that fills block, and keeps whatever else that holds.
func (d *directory) readEntries(block []byte) error {
	for rest := block; len(rest) >= direntSize; {
		e := dirent{inode: int64(le.Uint32(rest)), fileType: rest[7]}
		length, used := int(le.Uint16(rest[4:])), direntSize+int(rest[6])
		if len(rest) == 1<<16 && (length == 0 || length == 0xffff) {
			length = len(rest)
		}
		if length < used || length > len(rest) {
			return fmt.Errorf("an entry of %d bytes does not fit", length)
		}
		if length == len(rest) || length == (used+3)&^3 {
			clear(rest[4:6])
		}
		e.name = string(rest[direntSize:used])
		isDot := e.name == "." && e.inode == d.n.number || e.name == ".." && e.inode == d.parent
		if e.inode != 0 {
			clear(rest[:4])
			rest[6] = 0
			clear(rest[direntSize:used])
			if isDot {
				rest[7] ^= d.dotType
			} else {
				d.entries, rest[7] = append(d.entries, e), 0
			}
		}
		rest = rest[length:]
	}
	d.left = append(d.left, header.Residue(block)...)
	return nil
}

// listReserved lists the inodes that no directory names: the journal and its like.
func (m *image) listReserved() {
	numbers := []int64{m.super.Int("orphan file inode"), m.super.Int("project quota inode")}
	for number := range min(m.firstInode, 256) {
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		at, err := m.inodeAt(number)
		if err != nil || m.names[number] != nil || !m.OK() {
			continue
		}
		if data, err := part.Read(m.blob, at.Off, at.Len); err != nil || header.AllZero(data) {
			continue
		}
		entry := &filesys.Entry{}
		entry.Name = fmt.Sprintf("<inode %d>", number)
		m.List(entry)
		n, err := m.readInode(entry, number)
		if m.Fail(entry.Name, err); err == nil {
			m.addReserved(n)
		}
	}
}

func (m *image) addReserved(n *inode) {
	switch n.number {
	case resizeInode: // its data is the space kept for more descriptors, in hundreds of pieces
		n.Add("map", part.Derived, header.SummaryOf(fmt.Append(nil, n.runs)))
		return
	case journalInode:
		m.addJournal(n.runs)
	case m.super.Int("orphan file inode"):
		m.checkOrphanFile(n)
	}
	m.Place(n.Name, n.runs...)
}

// checkOrphanFile accounts for the magic and the checksum that end each block of the orphan file.
func (m *image) checkOrphanFile(n *inode) {
	const magic, tail = 0x0b10ca04, 8
	for _, run := range n.runs {
		for off := run.Off; run.Off != filesys.Hole && off < run.End(); off += m.blockSize {
			block, err := part.Read(m.blob, off, m.blockSize)
			if err != nil {
				return
			}
			end := len(block) - tail
			sum := checksum(n.seed, le.AppendUint64(nil, uint64(off/m.blockSize)), block[:end])
			if le.Uint32(block[end:]) != magic || le.Uint32(block[end+4:]) != sum {
				return
			}
			m.Show(part.Extent{Off: off + int64(end), Len: tail})
		}
	}
}
