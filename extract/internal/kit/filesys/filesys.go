// Package filesys builds the views that all file-system images share: the file list, the files, and
// where they lie.
package filesys

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

const (
	// Hole is the offset of a run of a file that takes no space and reads as zeros.
	Hole = -1
	// MaxPath is the longest path that is followed. Linux's limit is a quarter of it.
	MaxPath = 16 << 10
	// maxSharing is how many times files may use an image's bytes on average, as they do where
	// equal blocks are stored once.
	maxSharing = 64
	// maxProblems is how many damaged files are named.
	maxProblems = 10
)

// An Entry is a file's row in the list.
type Entry struct{ listing.Entry }

// Add shows an attribute, unless its value is empty.
func (e *Entry) Add(name string, role part.Role, value string) {
	if value != "" {
		e.Extra = append(e.Extra, listing.Attribute{Name: name, Value: value, Role: role})
	}
}

// AddNumber shows an attribute, unless it has its usual value.
func (e *Entry) AddNumber(name string, role part.Role, value, usual int64) {
	if value != usual {
		e.Add(name, role, strconv.FormatInt(value, 10))
	}
}

// A Tree collects an image's files as its format walks them.
type Tree struct {
	blob     part.Blob
	limits   limits.Limits
	entries  []*Entry
	members  []func() part.Part
	places   []place
	shows    []part.Extent
	stored   int64
	problems []error
	fatal    error
}

type place struct {
	part.Extent
	name   string
	within int64 // the offset in the file, if that has several pieces, or -1
}

// NewTree returns an empty tree for an image.
func NewTree(blob part.Blob, l limits.Limits) *Tree { return &Tree{blob: blob, limits: l} }

// OK reports whether the walk may go on.
func (t *Tree) OK() bool { return t.fatal == nil }

// Fail records damage, if err is not nil, to the named file. Only a limit ends the walk.
func (t *Tree) Fail(name string, err error) {
	var exceeded *limits.Exceeded
	switch {
	case errors.As(err, &exceeded):
		t.fatal = cmp.Or(t.fatal, err)
	case err != nil && len(t.problems) < maxProblems:
		t.problems = append(t.problems, fmt.Errorf("%s: %w", name, err))
	}
}

// List adds a row to the file list. The entry may be completed later.
func (t *Tree) List(entry *Entry) {
	t.entries = append(t.entries, entry)
	t.Fail(entry.Name, limits.Check(limits.Members, "members", int64(len(t.entries)), t.limits.Members))
	if len(entry.Name) > MaxPath {
		t.fatal = fmt.Errorf("a path is longer than %d bytes", MaxPath)
	}
}

// Show records bytes that the file list accounts for.
func (t *Tree) Show(extents ...part.Extent) {
	for _, e := range extents {
		if last := len(t.shows) - 1; last >= 0 && t.shows[last].End() == e.Off {
			t.shows[last].Len += e.Len
		} else if e.Off != Hole && e.Len > 0 {
			t.shows = append(t.shows, e)
		}
	}
}

// Member adds a file whose part is made on demand.
func (t *Tree) Member(build func() part.Part) { t.members = append(t.members, build) }

// File adds and places a file whose content is the given runs of the image.
func (t *Tree) File(name string, runs []part.Extent) {
	t.Place(name, runs...)
	t.Member(func() part.Part {
		file := listing.File(name)
		file.Shows = slices.DeleteFunc(slices.Clone(runs), func(run part.Extent) bool { return run.Off == Hole })
		file.Reads = file.Shows
		var holes []byte
		for i, run := range runs {
			if run.Off == Hole {
				holes = fmt.Appendf(holes, "%d:%d ", i, run.Len)
			}
		}
		file.Settings = string(holes)
		file.Member = func(part.Decoder) (part.Blob, error) { return Content(t.blob, runs) }
		return file
	})
}

// Unnamed returns the member for bytes that belong to no file but may well matter, such as a boot
// loader. It returns none if they are all zero.
func Unnamed(key string, blob part.Blob, at part.Extent) []part.Part {
	extents := []part.Extent{part.Clip(at, blob.Size())}
	data := part.Join(blob, extents)
	if blank, _ := part.Equal(data, part.Zeros(data.Size())); blank { // the member reports an error in reading
		return nil
	}
	return []part.Part{{Key: key, Reads: extents, Shows: extents, Member: part.Stored(data)}}
}

// Content joins runs of an image.
func Content(blob part.Blob, runs []part.Extent) (part.Blob, error) {
	pieces := make([]part.Blob, len(runs))
	for i, run := range runs {
		if run.Off == Hole {
			pieces[i] = part.Zeros(run.Len)
		} else if pieces[i] = part.Window(blob, run.Off, run.Len); pieces[i].Size() < run.Len {
			return part.Concat(pieces[:i+1]...), fmt.Errorf("%d bytes at offset %d run past the end of the image", run.Len, run.Off)
		}
	}
	return part.Concat(pieces...), nil
}

// Place records where the runs of a file, a directory or a table lie.
func (t *Tree) Place(name string, runs ...part.Extent) {
	var within int64
	for _, run := range runs {
		if run.Off != Hole && run.Len > 0 {
			if len(runs) == 1 {
				within = -1
			}
			t.places = append(t.places, place{run, name, within})
			t.stored += part.Clip(run, t.blob.Size()).Len
		}
		within += run.Len
	}
	if t.stored/maxSharing > t.blob.Size() {
		t.fatal = fmt.Errorf("files overlap: together they take the image's bytes more than %d times", maxSharing)
	}
}

// Opened returns the file list, the given views, the allocation in blocks of the given size, and
// the files.
func (t *Tree) Opened(advice listing.Advice, blockSize int64, views ...part.Part) (*part.Opened, error) {
	list := listing.View(len(t.entries), func(i int) (listing.Entry, error) { return t.entries[i].Entry, nil }, advice)
	list.Shows = t.shows
	parts := append([]part.Part{list}, views...)
	if len(t.places) > 0 {
		parts = append(parts, part.Part{Key: "allocation", Role: part.Derived, Rows: t.allocation(blockSize)})
	}
	return &part.Opened{
		Parts: parts, More: len(t.members), MoreAt: func(i int) part.Part { return t.members[i]() }, Archive: true,
	}, errors.Join(append(t.problems, t.fatal)...)
}

// allocation lists what lies in the image, in order. A row gives only the distance from the row
// before, so a file that grows leaves the rows of those after it as they were.
func (t *Tree) allocation(blockSize int64) part.Rows {
	slices.SortStableFunc(t.places, func(a, b place) int { return cmp.Compare(a.Off, b.Off) })
	return func(yield func(part.Row, error) bool) {
		var end int64
		for _, p := range t.places {
			text := p.name
			if p.within >= 0 {
				text += fmt.Sprintf(" (%d bytes from %d)", p.Len, p.within)
			}
			if p.Off != end {
				text += fmt.Sprintf(" at %+d", p.Off-end)
			}
			if !yield(part.Row{}.Mark(part.Derived, text), nil) {
				return
			}
			end = p.Off + (p.Len+blockSize-1)/blockSize*blockSize
		}
	}
}

// Cut shortens runs, or lengthens them with a hole, to the given size.
func Cut(runs []part.Extent, size int64) []part.Extent {
	var cut []part.Extent
	for _, run := range runs {
		if run.Len = min(run.Len, size); run.Len > 0 {
			cut, size = append(cut, run), size-run.Len
		}
	}
	if size > 0 {
		cut = append(cut, part.Extent{Off: Hole, Len: size})
	}
	return cut
}

// Extend appends a run, joining it to the last one if it continues that.
func Extend(runs []part.Extent, run part.Extent) []part.Extent {
	if last := len(runs) - 1; last >= 0 {
		if before := &runs[last]; before.Off == Hole && run.Off == Hole || before.Off != Hole && before.End() == run.Off {
			before.Len += run.Len
			return runs
		}
	}
	return append(runs, run)
}

// Join is the path of a directory's entry. The root is "/".
func Join(dir, name string) string {
	if dir == "/" {
		return dir + name
	}
	return dir + "/" + name
}
