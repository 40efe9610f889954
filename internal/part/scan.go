package part

import (
	"bytes"
	"fmt"
	"io"
)

// A ReadAhead serves many small reads that move forwards through a blob, such as an archive's
// headers, with few reads of the blob. It is not safe for concurrent use.
type ReadAhead struct {
	Blob Blob

	off     int64
	data    []byte
	storage []byte
}

const readAheadSize = 16 << 10

// Read is like the function Read, but the result is valid only until the next call.
func (r *ReadAhead) Read(off, n int64) (data []byte, err error) {
	size := r.Blob.Size()
	if off < 0 || n < 0 || off > size || n > size-off {
		return nil, fmt.Errorf("%d bytes at offset %d run past the end at %d: %w", n, off, size, io.ErrUnexpectedEOF)
	}
	if off < r.off || off+n > r.off+int64(len(r.data)) {
		if r.storage == nil {
			r.storage = make([]byte, min(size, readAheadSize))
		}
		r.off = off
		if r.data, err = View(r.Blob, off, max(n, min(size-off, readAheadSize)), r.storage); err != nil {
			return nil, err
		}
	}
	return r.data[off-r.off:][:n:n], nil
}

// ZeroRun is the number of zero bytes at off. It stops at bytes that cannot be read.
func (r *ReadAhead) ZeroRun(off int64) int64 {
	end := off
	for step := int64(512); end < r.Blob.Size(); step = readAheadSize {
		inner, at := Resolve(r.Blob, end)
		if _, hole := inner.(Zeros); hole {
			end += at.Len
			continue
		}
		data, err := r.Read(end, min(step, at.Len))
		if err != nil || !IsZero(data) {
			return end - off + int64(len(data)-len(bytes.TrimLeft(data, "\x00")))
		}
		end += int64(len(data))
	}
	return end - off
}

// IsZero reports whether data holds only zero bytes.
func IsZero(data []byte) bool {
	return len(data) == 0 || data[0] == 0 && bytes.Equal(data[1:], data[:len(data)-1])
}
