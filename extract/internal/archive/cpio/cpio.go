// Package cpio opens cpio archives (newc, crc, odc and old binary), and initramfs images, which are
// several of them end to end, the later ones perhaps compressed.
package cpio

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"

	"bindiff/extract/internal/codec/compress"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// Format is cpio.
var Format = part.Format{
	Name:    "cpio",
	Summary: "cpio archives (newc, crc, odc, binary) and initramfs images: file list, headers, files",
	Sniff:   func(head []byte, _ part.Blob) bool { return startsArchive(head) },
	Open:    open,
}

var advice = listing.Advice{
	Time:       "Before cpio runs, set the files' times with touch -h -d @$SOURCE_DATE_EPOCH.",
	Owner:      "Pass cpio --owner=0:0.",
	Mode:       "Set umask 022 in the build.",
	Attributes: "Pass cpio --reproducible (GNU cpio 2.14 also fixes folders' link counts), or archive a fresh copy of just the listed files.",
	Order:      "Sort the names that cpio reads: find . | LC_ALL=C sort.",
}

// startsArchive checks the name too, since the binary variant's magic is only two bytes.
func startsArchive(head []byte) bool {
	h, ok := parseHeader(head)
	return ok && int64(bytes.IndexByte(head[h.variant.size:], 0)) == h.nameSize-1
}

const trailerName = "TRAILER!!!"

type archive struct {
	part.ReadAhead
	limits    limits.Limits
	members   []place
	files     []file
	links     listing.HardLinks
	empty     map[[3]int64][]string // by device and inode, the hard links that wait for their data
	rest      part.Extent           // a compressed segment and all that follows it
	headers   listing.Extents
	spellings listing.Spellings
	inodes    numbering
	hexCase   string
}

// A place is all that is kept of a member. The file list reads its header again.
type place struct {
	off   int64
	inode inodeKind
}

type file struct {
	name string
	data part.Extent
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	a := &archive{ReadAhead: part.ReadAhead{Blob: blob}, limits: env.Limits()}
	a.spellings.Raw = env.Raw()
	err := a.scan()
	list := listing.Streamed(len(a.members), a.entries, advice)
	list.Shows = a.headers
	opened := &part.Opened{Archive: true, Parts: []part.Part{list, a.spellings.View("cpio headers")}, More: len(a.files)}
	opened.MoreAt = func(i int) part.Part {
		file := listing.StoredFile(a.files[i].name, blob, a.files[i].data)
		a.links.Name(&file)
		return file
	}
	if a.rest.Len > 0 {
		segment := listing.StoredFile("compressed segment", blob, a.rest)
		segment.File = false
		opened.Parts = append(opened.Parts, segment)
	}
	return opened, err
}

// scan reads archives until something else follows one.
func (a *archive) scan() error {
	for off := int64(0); ; {
		end, err := a.scanArchive(off)
		if err != nil {
			return err
		}
		off = end + a.ZeroRun(end)
		a.headers.Add(end, off)
		a.spellings.Add(part.Property("zeros after the archive", part.Derived, off-end))
		head, err := a.Read(off, min(part.HeadSize, a.Blob.Size()-off))
		if compress.Sniff(head) != nil {
			a.rest = part.Extent{Off: off, Len: a.Blob.Size() - off}
		}
		if !startsArchive(head) {
			return err
		}
	}
}

// scanArchive reads the members from start to the trailer, and returns the offset past that.
func (a *archive) scanArchive(start int64) (off int64, err error) {
	a.inodes, a.empty = numbering{}, map[[3]int64][]string{}
	defer a.addEmptyLinks()
	for off = start; off < a.Blob.Size(); {
		if err := limits.Check(limits.Members, "members", int64(len(a.members))+1, a.limits.Members); err != nil {
			return off, err
		}
		m, err := readMember(&a.ReadAhead, off)
		if err != nil {
			return off, err
		}
		if off == start {
			a.spellings.Add(part.Property("format", part.Encoding, m.variant.name).
				Advise("Give cpio the same --format in every build."))
		}
		if off, err = a.add(&m); err != nil || m.name == trailerName {
			return off, err
		}
	}
	a.spellings.Add(part.Property("trailer", part.Content, "absent"))
	return off, nil
}

// add indexes a member, and returns the offset of the next.
func (a *archive) add(m *member) (next int64, err error) {
	a.headers.Add(m.off, m.nameEnd)
	a.addPadding(m.nameEnd, m.data.Off)
	data := part.Clip(m.data, a.Blob.Size())
	if m.name != trailerName {
		a.members = append(a.members, place{m.off, a.inodes.classify(m.inode, &a.spellings)})
	}
	switch {
	case m.name == trailerName:
	case m.link != "":
		a.headers.Add(data.Off, data.End())
	case m.fileType() == listing.Regular && m.links > 1:
		a.addHardLink(m, data)
	case m.fileType() == listing.Regular || data.Len > 0:
		a.files = append(a.files, file{m.name, data})
	}
	if data != m.data {
		return 0, fmt.Errorf("%s is cut short at offset %d: %w", m.name, data.End(), io.ErrUnexpectedEOF)
	}
	next = min(data.Off+m.variant.aligned(data.Len), a.Blob.Size())
	a.addPadding(data.End(), next)
	return next, a.describe(m)
}

// addHardLink gathers the names of a file. The newc variant stores its data with only the last.
func (a *archive) addHardLink(m *member, data part.Extent) {
	inode := [3]int64{m.homeMajor, m.homeMinor, m.inode}
	if data.Len == 0 {
		a.empty[inode] = append(a.empty[inode], m.name)
		return
	}
	for _, name := range a.empty[inode] {
		a.links.Add(name, m.name)
	}
	delete(a.empty, inode)
	a.files = append(a.files, file{m.name, data})
}

// addEmptyLinks adds the hard links for which no data came.
func (a *archive) addEmptyLinks() {
	for _, name := range slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(a.empty))...))) {
		a.files = append(a.files, file{name: name})
	}
}

// addPadding accounts for zeros. Other padding is left to be shown as hex.
func (a *archive) addPadding(off, end int64) {
	if data, err := a.Read(off, end-off); err == nil && part.IsZero(data) {
		a.headers.Add(off, end)
	}
}

// describe records what the file list does not show of a header.
func (a *archive) describe(m *member) error {
	if a.hexCase == "" && m.lowerCase != m.upperCase {
		a.hexCase = map[bool]string{true: "lower case", false: "upper case"}[m.lowerCase]
		a.spellings.Add(part.Property("hex digits", part.Derived, a.hexCase))
	}
	text := []byte(m.variant.name + " header")
	if m.lowerCase && a.hexCase != "lower case" || m.upperCase && a.hexCase != "upper case" {
		raw, err := a.Read(m.off, m.variant.size)
		if err != nil {
			return err
		}
		text = fmt.Appendf(text, ", spelled %s", raw)
	}
	if m.name == trailerName {
		text = fmt.Appendf(text, " of the trailer: mode %o, owner %d:%d, links %d, time %d, inode %d, devices %d,%d and %d,%d, size %d",
			m.mode, m.uid, m.gid, m.links, m.time, m.inode, m.homeMajor, m.homeMinor, m.major, m.minor, m.size)
	} else if m.mode>>16 != 0 || m.fileType() == 0 || m.fileType().String()[0] == '?' {
		text = fmt.Appendf(text, ", mode %o", m.mode)
	}
	if m.namePadding > 0 {
		text = fmt.Appendf(text, ", %d more zeros after the name", m.namePadding)
	}
	a.spellings.Header(m.name, text)
	return a.verify(m)
}

// verify checks the sum of a regular file's bytes, which only the crc variant has.
func (a *archive) verify(m *member) error {
	var sum byteSum
	if m.variant == crc && (m.fileType() == listing.Regular || m.sum != 0) {
		if err := part.Copy(&sum, part.Window(a.Blob, m.data.Off, m.data.Len)); err != nil {
			return err
		}
	}
	if int64(sum) != m.sum {
		a.spellings.Oddity(part.BadChecksum, fmt.Sprintf("%s: checksum is %08x, should be %08x", m.name, m.sum, uint32(sum)))
	}
	return nil
}

type byteSum uint32

func (s *byteSum) Write(p []byte) (int, error) {
	sum := *s
	for _, b := range p {
		sum += byteSum(b)
	}
	*s = sum
	return len(p), nil
}

func (a *archive) entries() func(i int) (listing.Entry, error) {
	r := &part.ReadAhead{Blob: a.Blob}
	return func(i int) (listing.Entry, error) {
		m, err := readMember(r, a.members[i].off)
		return m.entry(a.members[i].inode), err
	}
}
