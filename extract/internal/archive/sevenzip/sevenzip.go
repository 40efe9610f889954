// Package sevenzip opens 7z archives, as 7-Zip's 7zFormat.txt describes them.
package sevenzip

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"sync"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/filesys"
	h "bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// Format is the 7z archive.
var Format = part.Format{
	Name:    "7z",
	Summary: "7z archives: file list, compression settings, files",
	Sniff:   func(head []byte, _ part.Blob) bool { return bytes.HasPrefix(head, []byte("7z\xbc\xaf\x27\x1c")) },
	Open:    open,
}

var le = binary.LittleEndian

var advice = listing.Advice{Time: "Pass 7z -mtm=off -mtc=off -mta=off, or set the files' times from SOURCE_DATE_EPOCH."}

var startLayout = h.Little(
	h.Bytes("magic", 6), h.Bytes("version", 2).As(part.Producer), h.Bits("start checksum", 4),
	h.Derived("header offset", 8), h.Derived("header size", 8), h.Bits("header checksum", 4).As(part.Derived))

type archive struct {
	*filesys.Tree
	blob  part.Blob
	env   part.Env
	start *h.Header
	notes []string

	stored  []part.Extent // the compressed data and the header
	methods []part.Row
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	start, err := startLayout.Read(blob, 0)
	if err != nil {
		return nil, err
	}
	start.SetRole("start checksum", h.Checked(int64(crc32.ChecksumIEEE(start.Data[12:])) == start.Int("start checksum")))
	a := &archive{Tree: filesys.NewTree(blob, env.Limits()), blob: blob, env: env, start: start}
	r, err := a.readHeader()
	if err == nil && r.Cursor != nil {
		err = a.readFiles(r)
	}
	if err != nil || len(a.notes) > 0 && r.Cursor == nil {
		return &part.Opened{Parts: []part.Part{start.Part("start header")}, Notes: a.notes}, err
	}
	opened, err := a.Opened(advice, 1, start.Part("start header"), a.storageView())
	opened.Notes = a.notes
	return opened, err
}

// storageView accounts for the compressed bytes. What they decode to is shown by the files and
// their list.
func (a *archive) storageView() part.Part {
	return part.Part{Key: "compressed data", Shows: a.stored, Role: part.Encoding, Rows: part.Lazy(func() ([]part.Row, error) {
		summary, err := h.Summary(part.Join(a.blob, a.stored))
		return append(slices.Clip(a.methods), part.Property("stored", part.Derived, summary)), err
	})}
}

// readHeader returns a reader at the plain header, or none if there is no header that can be read.
func (a *archive) readHeader() (reader, error) {
	at := part.Extent{Off: a.start.At.End() + min(a.start.Int("header offset"), a.blob.Size()), Len: a.start.Int("header size")}
	if at.Len == 0 {
		return reader{}, nil
	}
	a.stored = append(a.stored, at)
	r, err := a.parse(part.Window(a.blob, at.Off, at.Len), stream{at.Len, a.start.Int("header checksum")})
	if err != nil || !r.has(idEncodedHeader) {
		return r, err
	}
	s := r.streams()
	if !r.OK() || len(s.folders) != 1 {
		return r, fmt.Errorf("header: %w", cmp.Or(r.Err(), errors.New("it is not in one folder")))
	}
	places, err := a.locate(s)
	if err != nil {
		return r, err
	}
	f := &s.folders[0]
	if obstacle := f.obstacle(); obstacle != "" {
		a.notes = append(a.notes, obstacle)
		return reader{}, nil
	}
	want := stream{f.coders[f.last].size, f.crc}
	if err := limits.Check(limits.ParseBytes, "bytes of header", want.size, a.env.Limits().ParseBytes); err != nil {
		return r, err
	}
	a.stored = append(a.stored, places[0])
	plain, err := f.decode(f.last, part.Join(a.blob, places), a.env)
	if err != nil {
		return r, fmt.Errorf("header: %w", err)
	}
	return a.parse(plain, want)
}

func (a *archive) parse(header part.Blob, want stream) (reader, error) {
	if err := verify(header, want); err != nil {
		return reader{}, fmt.Errorf("header: %w", err)
	}
	data, err := part.ReadAll(header, a.env)
	return reader{cursor.Little(data)}, err
}

// locate returns the place of each folder's stored streams.
func (a *archive) locate(s *streams) ([]part.Extent, error) {
	places, off, sizes := make([]part.Extent, len(s.folders)), a.start.At.End()+s.start, s.sizes
	for i, f := range s.folders {
		if f.packed > len(sizes) {
			return nil, fmt.Errorf("folder %d has no stored stream", i)
		}
		places[i].Off = off
		for _, size := range sizes[:f.packed] {
			if off += size; off > a.blob.Size() {
				return nil, fmt.Errorf("%d bytes at offset %d run past the end", size, off-size)
			}
		}
		places[i].Len, sizes = off-places[i].Off, sizes[f.packed:]
	}
	return places, nil
}

func (a *archive) readFiles(r reader) error {
	if r.expect(idHeader); r.has(idProperties) { // of the archive: none has a meaning, and 7-Zip skips them
		for r.OK() && r.number() != idEnd {
			r.Skip(r.count())
		}
	}
	s := &streams{}
	if r.has(idMainStreams) {
		s = r.streams()
	}
	var files []file
	if r.has(idFiles) {
		count := r.count()
		if err := limits.Check(limits.Members, "members", int64(count), a.env.Limits().Members); err != nil {
			return err
		}
		files = r.files(count)
	}
	if r.expect(idEnd); !r.OK() {
		return fmt.Errorf("header: %w", r.Err())
	}
	places, err := a.locate(s)
	if err != nil {
		return err
	}
	var total int64
	for _, f := range s.folders {
		for _, c := range f.coders {
			total = min(total+c.size, math.MaxInt64/2)
		}
	}
	if _, err := a.env.Decode(total, func(io.Writer) error { return nil }); err != nil { // all folders share the limit
		return err
	}
	var contents []content
	for i := range s.folders {
		contents = append(contents, a.addFolder(&s.folders[i], places[i])...)
	}
	for i := range files {
		contents = a.addFile(&files[i], contents)
	}
	if len(contents) > 0 {
		return errors.New("header: there are more streams than files")
	}
	return nil
}

// A content is a stream with its place in its folder's data, which is nil if that cannot be decoded.
type content struct {
	stream
	off    int64
	folder func() (part.Blob, error)
}

func (a *archive) addFolder(f *folder, at part.Extent) []content {
	row := part.Row{}.Mark(part.Derived, "methods: "+f.methods())
	if n := len(a.methods); n == 0 || a.methods[n-1].Text != row.Text {
		a.methods = append(a.methods, row)
	}
	stored := part.Window(a.blob, at.Off, at.Len)
	data := sync.OnceValues(func() (part.Blob, error) { return f.decode(f.last, stored, a.env) })
	if obstacle := f.obstacle(); obstacle == "" {
		a.stored = append(a.stored, at)
	} else if data = nil; !slices.Contains(a.notes, obstacle) {
		a.notes = append(a.notes, obstacle)
	}
	contents, off := make([]content, len(f.streams)), int64(0)
	for i, s := range f.streams {
		contents[i], off = content{s, off, data}, off+s.size
	}
	return contents
}

// addFile lists a file, and returns the contents that are left for those after it.
func (a *archive) addFile(f *file, contents []content) []content {
	a.List(&f.Entry)
	c := content{stream: stream{crc: noCRC}, folder: func() (part.Blob, error) { return part.Zeros(0), nil }}
	if !f.noStream {
		if len(contents) == 0 {
			a.Fail(f.Name, errors.New("it has no stream"))
			return nil
		}
		c, contents = contents[0], contents[1:]
	}
	if f.Size = c.size; c.folder == nil {
		f.Add("crc", part.Derived, fmt.Sprintf("%08x", c.crc))
	} else if !f.noStream || f.Mode.Type() != listing.Directory {
		a.Member(func() part.Part {
			member := listing.File(f.Name)
			member.Member = c.read
			return member
		})
	}
	return contents
}

func (c content) read(part.Decoder) (part.Blob, error) {
	folder, err := c.folder()
	data := part.Window(folder, c.off, c.size)
	if err != nil && data.Size() < c.size {
		return data, err
	}
	return data, verify(data, c.stream)
}
