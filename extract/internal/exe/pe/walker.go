package pe

import (
	"bytes"
	"fmt"

	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// A walker follows the pointers of one directory. It records the bytes that it reads, so that they
// are not compared again as data. The first failure sticks, and reads after it give zeros.
type walker struct {
	f     *file
	rows  []part.Row
	read  []part.Extent
	spent int64
	err   error
}

// readCost is about the memory that the row made from one read takes. Charging it bounds a walk
// over tables that loop or overlap.
const readCost = 96

func (w *walker) ok() bool { return w.err == nil }

func (w *walker) add(row part.Row) {
	if w.ok() {
		w.rows = append(w.rows, row)
	}
}

// locate returns the n bytes of the file that are loaded at a relative address.
func (w *walker) locate(rva, n int64) part.Extent {
	at := w.f.locate(rva)
	if w.ok() && at.Len < n {
		w.err = fmt.Errorf("%d bytes at address %#x are not in the file", n, rva)
	}
	if !w.ok() {
		return part.Extent{}
	}
	return part.Extent{Off: at.Off, Len: n}
}

// bytes returns and records the n bytes at a relative address, or nil on failure.
func (w *walker) bytes(rva, n int64) []byte {
	data := w.peek(rva, n)
	w.read = append(w.read, w.locate(rva, n))
	return data
}

// peek is bytes without the record.
func (w *walker) peek(rva, n int64) []byte {
	at := w.locate(rva, n)
	if w.spent += readCost + n; w.ok() {
		w.err = limits.Check(limits.ParseBytes, "bytes of tables", w.spent, w.f.env.Limits().ParseBytes)
	}
	if w.ok() && w.spent > readCost*w.f.blob.Size() {
		w.err = fmt.Errorf("the tables at address %#x overlap or loop", rva)
	}
	if !w.ok() {
		return nil
	}
	var data []byte
	data, w.err = part.Read(w.f.blob, at.Off, n)
	return data
}

// words reads n 32-bit integers.
func (w *walker) words(rva int64, n int) []int64 {
	words, data := make([]int64, n), w.bytes(rva, 4*int64(n))
	for i := range len(data) / 4 {
		words[i] = int64(le.Uint32(data[4*i:]))
	}
	return words
}

func (w *walker) text(rva int64) string {
	const shortName, longestName = 256, 64 << 10
	at := w.f.locate(rva)
	for _, limit := range []int64{shortName, longestName} {
		data, _ := part.Read(w.f.blob, at.Off, min(at.Len, limit)) // bytes reports what goes wrong
		if n := bytes.IndexByte(data, 0); n >= 0 {
			return string(bytes.TrimSuffix(w.bytes(rva, int64(n)+1), []byte{0}))
		}
	}
	if w.ok() {
		w.err = fmt.Errorf("the name at address %#x has no end", rva)
	}
	return ""
}
