package part

import (
	"bytes"
	"io"
	"reflect"
	"sync"
)

// scanSize keeps both sides' buffers in the second-level cache.
const scanSize = 128 << 10

var scanBuffers = sync.Pool{New: func() any { return new([2][scanSize]byte) }}

// Equal reports whether two blobs hold the same bytes.
func Equal(a, b Blob) (bool, error) {
	if a.Size() != b.Size() {
		return false, nil
	}
	n, err := CommonPrefix(a, 0, b, 0, a.Size())
	return n == a.Size(), err
}

// CommonPrefix returns how many of the n bytes at offA in a and at offB in b are equal before the
// first that differs. It does not read holes, or pieces that the blobs share.
func CommonPrefix(a Blob, offA int64, b Blob, offB, n int64) (int64, error) {
	buffers, _ := scanBuffers.Get().(*[2][scanSize]byte)
	defer scanBuffers.Put(buffers)
	// Reads start small because, among differences, the next one is usually near.
	for done, step := int64(0), int64(scanSize/8); done < n; step = scanSize {
		innerA, atA := Resolve(a, offA+done)
		innerB, atB := Resolve(b, offB+done)
		run := min(atA.Len, atB.Len, n-done)
		if run <= 0 {
			return done, io.ErrUnexpectedEOF
		}
		if !samePlace(innerA, atA.Off, innerB, atB.Off) {
			run = min(run, step)
			left, err := View(innerA, atA.Off, run, buffers[0][:])
			if err != nil {
				return done, err
			}
			right, err := View(innerB, atB.Off, run, buffers[1][:])
			if err != nil {
				return done, err
			}
			if !bytes.Equal(left, right) {
				return done + int64(Mismatch(left, right)), nil
			}
		}
		done += run
	}
	return n, nil
}

func samePlace(a Blob, offA int64, b Blob, offB int64) bool {
	_, holeA := a.(Zeros)
	_, holeB := b.(Zeros)
	return holeA && holeB || offA == offB && reflect.TypeOf(a).Kind() == reflect.Pointer && a == b
}

// Mismatch returns the length of the common prefix of a and b.
func Mismatch(a, b []byte) int {
	n, i := min(len(a), len(b)), 0
	for _, step := range [...]int{1024, 32} {
		for i+step <= n && bytes.Equal(a[i:i+step], b[i:i+step]) {
			i += step
		}
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}

// Copy writes all of b to w.
func Copy(w io.Writer, b Blob) error {
	buffers, _ := scanBuffers.Get().(*[2][scanSize]byte)
	defer scanBuffers.Put(buffers)
	for off := int64(0); off < b.Size(); off += scanSize {
		data, err := View(b, off, min(scanSize, b.Size()-off), buffers[0][:])
		if err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	return nil
}
