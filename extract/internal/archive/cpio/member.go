package cpio

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

type member struct {
	header
	off, nameEnd int64
	name, link   string
	namePadding  int
	data         part.Extent // as declared
}

func (m *member) fileType() listing.Mode { return listing.Mode(m.mode).Type() }

func readMember(r *part.ReadAhead, off int64) (member, error) {
	data, err := r.Read(off, min(largestHeader, r.Blob.Size()-off))
	if err != nil {
		return member{}, err
	}
	h, ok := parseHeader(data)
	if !ok {
		return member{}, fmt.Errorf("at offset %d: the header is corrupt or cut short", off)
	}
	name, err := r.Read(off+h.variant.size, h.nameSize)
	if err != nil {
		return member{}, err
	}
	m := member{header: h, off: off, nameEnd: off + h.variant.size + h.nameSize, name: string(bytes.TrimRight(name, "\x00"))}
	m.data = part.Extent{Off: off + h.variant.aligned(h.variant.size+h.nameSize), Len: h.size}
	if m.namePadding = len(name) - len(m.name) - 1; m.namePadding < 0 {
		return member{}, fmt.Errorf("at offset %d: the name has no end", off)
	}
	if m.fileType() == listing.Symlink && h.size <= longestName {
		link, err := r.Read(m.data.Off, h.size)
		m.link = string(link)
		return m, err
	}
	return m, nil
}

func (m *member) entry(inode inodeKind) listing.Entry {
	e := listing.Entry{
		Name: m.name, Mode: listing.Mode(m.mode & 0xffff), Links: m.links, UID: m.uid, GID: m.gid,
		Size: m.size, Major: m.major, Minor: m.minor, Time: time.Unix(m.time, 0), Link: m.link,
	}
	add := func(name string, role part.Role, value string) {
		e.Extra = append(e.Extra, listing.Attribute{Name: name, Value: value, Role: role})
	}
	switch inode {
	case realInode:
		add("inode", part.Attributes, strconv.FormatInt(m.inode, 10))
	case repeatedInode:
		add("inode", part.Derived, strconv.FormatInt(m.inode, 10))
	case nextInode:
	}
	if m.homeMajor != 0 || m.homeMinor != 0 {
		add("device", part.Attributes, fmt.Sprintf("%d,%d", m.homeMajor, m.homeMinor))
	}
	if !e.Mode.IsDevice() && (m.major != 0 || m.minor != 0) {
		add("rdev", part.Attributes, fmt.Sprintf("%d,%d", m.major, m.minor))
	}
	return e
}

// An inodeKind says whether an inode number comes from the build's file system. An archiver that
// counts the files instead gives numbers that shift when one is added, and mean nothing.
type inodeKind uint8

const (
	realInode     inodeKind = iota
	nextInode               // one more than the highest so far, and so not shown
	repeatedInode           // a counted number out of turn, as for a hard link
)

type numbering struct {
	started, counted bool
	highest          int64
}

// hardLinkLead is how far a counted number may run ahead: GNU cpio numbers hard links when it meets
// them, and writes them later.
const hardLinkLead = 64

func (n *numbering) classify(inode int64, spellings *listing.Spellings) inodeKind {
	const kernelStart = 721 // of Linux's gen_init_cpio
	if !n.started {
		n.started, n.counted, n.highest = true, inode <= 1 || inode == kernelStart, inode-1
		if n.counted {
			spellings.Add(part.Property("inodes counted from", part.Derived, inode))
		}
	}
	ahead := inode - n.highest
	if !n.counted || ahead > hardLinkLead {
		return realInode
	}
	n.highest = max(n.highest, inode)
	if ahead == 1 {
		return nextInode
	}
	return repeatedInode
}
