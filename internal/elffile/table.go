package elffile

import (
	"bindiff/internal/paged"
	"bindiff/internal/part"
)

// tableCache is the most bytes of one table that are kept in memory.
const tableCache = 16 << 20

func (f *File) pages(e part.Extent) *paged.Blob { return paged.New(f.Window(e), tableCache) }

// table is an array of entries of one size.
type table struct {
	// Extent is the bytes that the whole entries occupy.
	Extent part.Extent
	// EntrySize is the size of one entry.
	EntrySize int64
	pages     *paged.Blob
}

func (f *File) table(e part.Extent, entrySize int64) table {
	e.Len -= e.Len % entrySize
	return table{e, entrySize, paged.New(f.Window(e), tableCache/4)} // entries are mostly read in order
}

// Len is the number of entries.
func (t *table) Len() int {
	if t.EntrySize == 0 {
		return 0
	}
	return int(t.Extent.Len / t.EntrySize)
}

func (t *table) entry(i int) []byte { return t.pages.Range(int64(i)*t.EntrySize, t.EntrySize) }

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
	*paged.Blob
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
