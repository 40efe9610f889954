package elffile

import (
	"bytes"
	"sync/atomic"

	"bindiff/internal/part"
)

const (
	pageSize = 16 << 10
	maxPages = 1024 // so a table holds at most 16 MiB
	// MaxString is the length at which a string is cut.
	MaxString = 1 << 20
)

// pages gives random access to a range of the file through a direct-mapped cache. A page never
// changes once read, so the slices that it hands out stay valid.
type pages struct {
	blob   part.Blob
	memory []byte // all of blob, if that is in memory already
	slots  []atomic.Pointer[page]
}

type page struct {
	index int64
	data  []byte
}

func (f *File) pages(e part.Extent) *pages {
	return newPages(f.Window(e), maxPages)
}

func newPages(blob part.Blob, count int64) *pages {
	p := &pages{blob: blob}
	inner, at := part.Resolve(blob, 0)
	if memory, ok := inner.(*part.Memory); ok && at.Len == blob.Size() {
		p.memory = memory.Data[at.Off:at.End()]
	} else {
		p.slots = make([]atomic.Pointer[page], min(blob.Size()/pageSize+1, count))
	}
	return p
}

// from returns some of the bytes from off, which is in range. Bytes that cannot be read are zero:
// the comparison of the bytes themselves reports a failing file.
func (p *pages) from(off int64) []byte {
	if p.slots == nil {
		return p.memory[off:]
	}
	index := off / pageSize
	slot := &p.slots[index%int64(len(p.slots))]
	held := slot.Load()
	if held == nil || held.index != index {
		held = &page{index, make([]byte, min(pageSize, p.blob.Size()-index*pageSize))}
		_, _ = p.blob.ReadAt(held.data, index*pageSize)
		slot.Store(held)
	}
	return held.data[off%pageSize:]
}

// bytes returns the n bytes at off, which are in range.
func (p *pages) bytes(off, n int64) []byte {
	if n == 0 {
		return nil
	}
	if data := p.from(off); int64(len(data)) >= n {
		return data[:n:n]
	}
	joined := make([]byte, n)
	for done := 0; done < len(joined); {
		done += copy(joined[done:], p.from(off+int64(done)))
	}
	return joined
}

// table is an array of entries of one size.
type table struct {
	// Extent is the bytes that the whole entries occupy.
	Extent part.Extent
	// EntrySize is the size of one entry.
	EntrySize int64
	pages     *pages
}

func (f *File) table(e part.Extent, entrySize int64) table {
	e.Len -= e.Len % entrySize
	return table{e, entrySize, newPages(f.Window(e), maxPages/4)} // entries are mostly read in order
}

// Len is the number of entries.
func (t *table) Len() int {
	if t.EntrySize == 0 {
		return 0
	}
	return int(t.Extent.Len / t.EntrySize)
}

func (t *table) entry(i int) []byte { return t.pages.bytes(int64(i)*t.EntrySize, t.EntrySize) }

// Words is an array of unsigned integers.
type Words struct {
	table
	f *File
}

// Words returns e as an array of integers of 2, 4 or 8 bytes.
func (f *File) Words(e part.Extent, size int64) *Words {
	return &Words{f.table(part.Clip(e, f.Blob.Size()), size), f}
}

// At returns integer i, or 0 if there is none.
func (w *Words) At(i int) uint64 {
	switch {
	case i < 0 || i >= w.Len():
		return 0
	case w.EntrySize == 2:
		return uint64(w.f.Order.Uint16(w.entry(i)))
	case w.EntrySize == 4:
		return uint64(w.f.Order.Uint32(w.entry(i)))
	}
	return w.f.Order.Uint64(w.entry(i))
}

// Strings is a table of NUL-terminated strings.
type Strings struct {
	Extent part.Extent
	pages  *pages
}

// Strings returns the section with the given index as a string table, which is empty if there is
// no such section.
func (f *File) Strings(index uint32) *Strings {
	if s := f.SectionAt(index); s != nil {
		return f.stringsIn(s.Extent)
	}
	return f.stringsIn(part.Extent{})
}

func (f *File) stringsIn(e part.Extent) *Strings {
	f.mu.Lock()
	defer f.mu.Unlock()
	return remember(f.strings, e, func() *Strings { return &Strings{e, f.pages(e)} })
}

// remember returns the table for a key, so that its users share one cache. A real file has a few
// tables of each kind; keeping all that a damaged one declares would take any amount of memory.
func remember[K comparable, T any](kept map[K]*T, key K, open func() *T) *T {
	const most = 8
	t := kept[key]
	if t == nil {
		if t = open(); len(kept) < most {
			kept[key] = t
		}
	}
	return t
}

// Has reports whether off lies in the table.
func (s *Strings) Has(off uint64) bool { return off < uint64(s.Extent.Len) }

// Bytes returns the string at off, or nil if off is outside the table. It must not be changed.
func (s *Strings) Bytes(off uint64) []byte {
	if !s.Has(off) {
		return nil
	}
	start := int64(off)
	end, limit := start, min(s.Extent.Len, start+MaxString)
	for end < limit {
		data := s.pages.from(end)
		data = data[:min(int64(len(data)), limit-end)]
		if n := bytes.IndexByte(data, 0); n >= 0 {
			end += int64(n)
			break
		}
		end += int64(len(data))
	}
	return s.pages.bytes(start, end-start)
}

// String is Bytes as a string.
func (s *Strings) String(off uint64) string { return string(s.Bytes(off)) }

// NewStrings gives random access to any blob, such as a decompressed section, through a cache of
// about the given number of bytes.
func NewStrings(blob part.Blob, cache int64) *Strings {
	return &Strings{part.Extent{Len: blob.Size()}, newPages(blob, cache/pageSize+1)}
}

// From returns at least one of the bytes from off, which is in the table. They must not be changed.
func (s *Strings) From(off int64) []byte { return s.pages.from(off) }

// Range returns the n bytes at off, which are in the table. They must not be changed.
func (s *Strings) Range(off, n int64) []byte { return s.pages.bytes(off, n) }
