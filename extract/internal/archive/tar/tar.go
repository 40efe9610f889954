// Package tar opens tar archives: v7, ustar, star, GNU and pax, with every form of sparse file.
//
// It reads the headers itself because archive/tar hides their offsets and spelling, and so cannot
// account for their bytes.
package tar

import (
	"fmt"
	"io"
	"strings"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// Format is tar.
var Format = part.Format{
	Name:    "tar",
	Summary: "tar archives (v7, ustar, GNU, pax, sparse): file list, headers, files",
	Sniff:   func(head []byte, _ part.Blob) bool { return isHeader(head) },
	Open:    open,
}

func isHeader(data []byte) bool {
	return len(data) >= blockSize && (*block)(data).plausible() && (*block)(data).checksumHolds()
}

var advice = listing.Advice{
	Time:       "Pass tar --mtime=@$SOURCE_DATE_EPOCH --clamp-mtime, and in pax format --pax-option=delete=atime,delete=ctime.",
	Owner:      "Pass tar --owner=0 --group=0 --numeric-owner.",
	Mode:       "Set umask 022 in the build, or pass tar --mode=u+rw,go=rX.",
	Attributes: "Pass tar --no-xattrs --no-acls --no-selinux.",
	Order:      "Pass tar --sort=name.",
}

// An archive is the index of a tar file. It keeps little for each member, and reads the headers
// again for the file list.
type archive struct {
	blob    part.Blob
	limits  limits.Limits
	starts  []int64 // of every member's first header
	files   []file
	names   strings.Builder // of the files, end to end
	links   listing.HardLinks
	headers listing.Extents // with the zeros around them
	speller speller
}

// A file holds no pointer, so the collector need not scan a million of them.
type file struct {
	nameEnd int
	data    part.Extent
	sparse  int64 // 1 + the offset of a sparse file's first header, or 0
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	a := &archive{blob: blob, limits: env.Limits()}
	a.speller.Raw = env.Raw()
	err := a.scan()
	list := listing.Streamed(len(a.starts), a.entries, advice)
	list.Reads, list.Shows = a.headers, a.headers
	return &part.Opened{
		Parts:   []part.Part{list, a.speller.View("tar headers")},
		More:    len(a.files),
		MoreAt:  a.file,
		Archive: true,
	}, err
}

// scan indexes the members. It goes on after zero blocks, like tar --ignore-zeros, and needs none
// at the end.
func (a *archive) scan() error {
	r := newReader(a.blob, a.limits)
	var m member
	for off := int64(0); off < a.blob.Size(); {
		if zeros := r.ZeroRun(off); zeros >= blockSize || off+zeros == a.blob.Size() {
			if off = a.skipZeros(r, off, zeros); off < 0 {
				return nil
			}
		}
		if err := limits.Check(limits.Members, "members", int64(len(a.starts))+1, a.limits.Members); err != nil {
			return err
		}
		err := r.read(&m, off)
		if err == nil {
			off, err = a.add(r, &m, off)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// skipZeros returns the offset of the header that follows the zeros at off, or -1. Anything else
// that follows them is left to be shown as hex.
func (a *archive) skipZeros(r *reader, off, zeros int64) int64 {
	next := off + zeros&^(blockSize-1)
	if data, err := r.Read(next, blockSize); err == nil && isHeader(data) {
		a.speller.Add(part.Property("zeros between archives", part.Derived, next-off))
		a.headers.Add(off, next)
		return next
	}
	a.speller.Add(part.Property("zeros at the end", part.Derived, zeros))
	a.headers.Add(off, off+zeros)
	return -1
}

// add indexes the member that starts at off, and returns the offset of the next.
func (a *archive) add(r *reader, m *member, off int64) (next int64, err error) {
	a.starts = append(a.starts, off)
	a.headers.Add(off, m.data.Off)
	a.speller.describe(m)
	data := part.Clip(m.data, a.blob.Size())
	if m.HardLink {
		a.links.Add(m.Name, m.Link)
	}
	if m.Mode.Type() == listing.Regular {
		a.names.WriteString(m.Name)
		f := file{nameEnd: a.names.Len(), data: data}
		if m.sparse != nil {
			f.sparse = 1 + off
		}
		a.files = append(a.files, f)
	}
	if data != m.data {
		return 0, fmt.Errorf("%s is cut short at offset %d: %w", m.Name, data.End(), io.ErrUnexpectedEOF)
	}
	next = data.Off + padded(data.Len)
	padding, err := r.Read(data.End(), next-data.End())
	if err == nil && part.IsZero(padding) {
		a.headers.Add(data.End(), next)
	}
	return next, err
}

// entries returns a function that reads the entries, for one pass over them.
func (a *archive) entries() func(i int) (listing.Entry, error) {
	r := newReader(a.blob, a.limits)
	var m member
	return func(i int) (listing.Entry, error) {
		err := r.read(&m, a.starts[i])
		if err == nil {
			a.links.Mark(&m.Entry)
			err = m.verifyAlpineChecksum(a.blob)
		}
		return m.Entry, err
	}
}

func (a *archive) file(i int) part.Part {
	f, nameStart := a.files[i], 0
	if i > 0 {
		nameStart = a.files[i-1].nameEnd
	}
	p := listing.StoredFile(a.names.String()[nameStart:f.nameEnd], a.blob, f.data)
	a.links.Name(&p)
	if start := f.sparse - 1; start >= 0 {
		p.Reads = part.Span(start, f.data.End()-start)
		p.Member = func(part.Decoder) (part.Blob, error) {
			var m member
			if err := newReader(a.blob, a.limits).read(&m, start); err != nil {
				return nil, err
			}
			return m.expand(a.blob), nil
		}
	}
	return p
}
