package part

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"sort"
)

// A Blob is an immutable range of bytes: a file, a window on another blob, or decoded data.
// It is safe for concurrent use.
type Blob interface {
	io.ReaderAt
	Size() int64
}

// An Extent is a range of a blob's bytes.
type Extent struct{ Off, Len int64 }

// End is the offset just past the extent.
func (e Extent) End() int64 { return e.Off + e.Len }

// Span is the extent list of the n bytes at off.
func Span(off, n int64) []Extent { return []Extent{{off, n}} }

// Whole is the extent list that covers all of b.
func Whole(b Blob) []Extent { return Span(0, b.Size()) }

// Composite is a blob made of pieces of others. Comparing resolves both sides to their pieces, so
// holes and blocks that the sides share are never read.
type Composite interface {
	Blob
	// Piece returns the blob and the range in it that hold the bytes from off, which is in range.
	Piece(off int64) (Blob, Extent)
}

// Resolve returns the innermost blob that holds b's bytes from off, and how far it holds them.
func Resolve(b Blob, off int64) (Blob, Extent) {
	at := Extent{off, b.Size() - off}
	for at.Len > 0 {
		composite, ok := b.(Composite)
		if !ok {
			break
		}
		inner, piece := composite.Piece(at.Off)
		b, at = inner, Extent{piece.Off, min(piece.Len, at.Len)}
	}
	return b, at
}

// Memory is a blob held in memory. Use it through a pointer, as FromBytes returns it.
type Memory struct{ Data []byte }

// FromBytes returns data as a blob. The caller must not change data afterwards.
func FromBytes(data []byte) Blob { return &Memory{data} }

// Size implements Blob.
func (m *Memory) Size() int64 { return int64(len(m.Data)) }

// ReadAt implements Blob.
func (m *Memory) ReadAt(p []byte, off int64) (int, error) {
	if off < 0 || off > m.Size() {
		return 0, io.EOF
	}
	return shortRead(copy(p, m.Data[off:]), len(p))
}

// Zeros is a blob of that many zero bytes.
type Zeros int64

// Size implements Blob.
func (z Zeros) Size() int64 { return int64(z) }

// ReadAt implements Blob.
func (z Zeros) ReadAt(p []byte, off int64) (int, error) {
	if off < 0 || off > int64(z) {
		return 0, io.EOF
	}
	n := min(int64(len(p)), int64(z)-off)
	clear(p[:n])
	return shortRead(int(n), len(p))
}

func shortRead(n, want int) (int, error) {
	if n < want {
		return n, io.EOF
	}
	return n, nil
}

type window struct {
	base Blob
	at   Extent
}

// Window returns the n bytes of b at off, cut to what b has.
func Window(b Blob, off, n int64) Blob {
	at := Clip(Extent{off, n}, b.Size())
	switch b := b.(type) {
	case *Memory:
		return &Memory{b.Data[at.Off:at.End():at.End()]}
	case *window:
		return &window{b.base, Extent{b.at.Off + at.Off, at.Len}}
	}
	return &window{b, at}
}

// Clip cuts e to a blob of the given size.
func Clip(e Extent, size int64) Extent {
	if e.Off < 0 || e.Off > size {
		return Extent{size, 0}
	}
	return Extent{e.Off, max(0, min(e.Len, size-e.Off))}
}

func (w *window) Size() int64 { return w.at.Len }

func (w *window) ReadAt(p []byte, off int64) (int, error) {
	if off < 0 || off > w.at.Len {
		return 0, io.EOF
	}
	n, err := w.base.ReadAt(p[:min(int64(len(p)), w.at.Len-off)], w.at.Off+off)
	if err != nil {
		return n, err
	}
	return shortRead(n, len(p))
}

func (w *window) Piece(off int64) (Blob, Extent) {
	return w.base, Extent{w.at.Off + off, w.at.Len - off}
}

type concat struct {
	pieces []Blob
	ends   []int64
}

// Concat joins blobs end to end.
func Concat(pieces ...Blob) Blob {
	if len(pieces) == 1 {
		return pieces[0]
	}
	c := &concat{pieces: pieces, ends: make([]int64, len(pieces))}
	var end int64
	for i, piece := range pieces {
		end += min(piece.Size(), math.MaxInt64-end)
		c.ends[i] = end
	}
	return c
}

// Join returns the given extents of b, end to end.
func Join(b Blob, extents []Extent) Blob {
	pieces := make([]Blob, len(extents))
	for i, e := range extents {
		pieces[i] = Window(b, e.Off, e.Len)
	}
	return Concat(pieces...)
}

func (c *concat) Size() int64 {
	if len(c.ends) == 0 {
		return 0
	}
	return c.ends[len(c.ends)-1]
}

func (c *concat) Piece(off int64) (Blob, Extent) {
	i := sort.Search(len(c.ends), func(i int) bool { return c.ends[i] > off })
	if i > 0 {
		return c.pieces[i], Extent{off - c.ends[i-1], c.ends[i] - off}
	}
	return c.pieces[i], Extent{off, c.ends[i] - off}
}

func (c *concat) ReadAt(p []byte, off int64) (int, error) {
	done := 0
	for done < len(p) && off >= 0 && off < c.Size() {
		piece, at := c.Piece(off)
		want := int(min(int64(len(p)-done), at.Len))
		n, err := piece.ReadAt(p[done:done+want], at.Off)
		done, off = done+n, off+int64(n)
		if n < want {
			return done, err
		}
	}
	return shortRead(done, len(p))
}

// Read returns the n bytes of b at off, or an error that names the offset. It checks the range
// before it allocates. The result may be the blob's own memory and must not be changed.
func Read(b Blob, off, n int64) ([]byte, error) {
	if off < 0 || n < 0 || off > b.Size() || n > b.Size()-off {
		return nil, fmt.Errorf("%d bytes at offset %d run past the end at %d: %w", n, off, b.Size(), io.ErrUnexpectedEOF)
	}
	return View(b, off, n, nil)
}

// View is Read for a range known to be inside b. It uses buf, when that is large enough, for bytes
// that are not already in memory.
func View(b Blob, off, n int64, buf []byte) ([]byte, error) {
	inner, at := Resolve(b, off)
	if memory, ok := inner.(*Memory); ok && at.Len >= n {
		return memory.Data[at.Off : at.Off+n : at.Off+n], nil
	}
	if int64(cap(buf)) < n {
		buf = make([]byte, n)
	}
	if got, err := b.ReadAt(buf[:n], off); int64(got) < n {
		return nil, fmt.Errorf("reading %d bytes at offset %d: %w", n, off, err)
	}
	return buf[:n], nil
}

// NewReader returns a buffered reader of all of b.
func NewReader(b Blob) *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(b, 0, b.Size()), int(min(b.Size(), 64<<10)))
}
