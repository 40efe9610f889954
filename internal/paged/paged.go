// Package paged gives random access to a blob that may be too large for memory, such as a table of
// symbols or a section of debug information.
package paged

import (
	"bytes"
	"sync/atomic"

	"bindiff/internal/part"
)

const (
	pageSize = 16 << 10
	// maxString is the length at which a string is cut.
	maxString = 1 << 20
)

// A Blob reads through a direct-mapped cache, and is safe for concurrent use. A page never changes
// once read, so the slices that it hands out stay valid; they must not be changed. Bytes that cannot
// be read are zero: the comparison of the bytes themselves reports a failing file.
type Blob struct {
	blob   part.Blob
	size   int64
	memory []byte // all of blob, if that is in memory already
	slots  []atomic.Pointer[page]
}

type page struct {
	index int64
	data  []byte
}

// New returns blob with a cache of about the given number of bytes.
func New(blob part.Blob, cache int64) *Blob {
	b := &Blob{blob: blob, size: blob.Size()}
	inner, at := part.Resolve(blob, 0)
	if memory, ok := inner.(*part.Memory); ok && at.Len == b.size {
		b.memory = memory.Data[at.Off:at.End()]
	} else {
		b.slots = make([]atomic.Pointer[page], min(b.size, cache)/pageSize+1)
	}
	return b
}

// Size is the length of the blob.
func (b *Blob) Size() int64 { return b.size }

// Has reports whether off lies in the blob.
func (b *Blob) Has(off uint64) bool { return off < uint64(b.size) }

// From returns at least one of the bytes from off, which is in range.
func (b *Blob) From(off int64) []byte {
	if b.slots == nil {
		return b.memory[off:]
	}
	index := off / pageSize
	slot := &b.slots[index%int64(len(b.slots))]
	held := slot.Load()
	if held == nil || held.index != index {
		held = &page{index, make([]byte, min(pageSize, b.size-index*pageSize))}
		_, _ = b.blob.ReadAt(held.data, index*pageSize)
		slot.Store(held)
	}
	return held.data[off%pageSize:]
}

// Range returns the n bytes at off, which are in range.
func (b *Blob) Range(off, n int64) []byte {
	if n == 0 {
		return nil
	}
	if data := b.From(off); int64(len(data)) >= n {
		return data[:n:n]
	}
	joined := make([]byte, n)
	for done := 0; done < len(joined); {
		done += copy(joined[done:], b.From(off+int64(done)))
	}
	return joined
}

// Bytes returns the NUL-terminated string at off, or nil if off is out of range.
func (b *Blob) Bytes(off uint64) []byte {
	if !b.Has(off) {
		return nil
	}
	start := int64(off)
	end, limit := start, min(b.size, start+maxString)
	for end < limit {
		data := b.From(end)
		data = data[:min(int64(len(data)), limit-end)]
		if n := bytes.IndexByte(data, 0); n >= 0 {
			end += int64(n)
			break
		}
		end += int64(len(data))
	}
	return b.Range(start, end-start)
}

// String is Bytes as a string.
func (b *Blob) String(off uint64) string { return string(b.Bytes(off)) }
