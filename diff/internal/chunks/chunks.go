// Package chunks finds the byte ranges in which two blobs differ.
//
// It skips equal bytes and, at a difference, looks for the nearest place where the sides agree
// again: in place, then in growing windows, and last among content-defined anchors taken in one
// pass over both blobs. So an inserted byte is one change, and time is linear in the input.
package chunks

import (
	"bytes"
	"encoding/binary"
	"iter"

	"bindiff/diff/internal/anchor"
	"bindiff/internal/part"
)

// A Change replaces the left's bytes A with the right's bytes B. Between changes, the sides are
// equal.
type Change struct{ A, B part.Extent }

const (
	// agreement is how many equal bytes show that the sides are in step again.
	agreement = 24
	// inPlaceBlock is how many bytes are judged at a time where no bytes seem to have been inserted.
	inPlaceBlock = 4 << 10
	firstWindow  = 1 << 10
	lastWindow   = 4 << 20
	// tableBits sizes the index of a window, which samples it more thinly as it grows.
	tableBits = 14
	golden    = 0x9E3779B97F4A7C15
)

// Diff yields the changes from a to b in order, and then at most one error.
func Diff(a, b part.Blob) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		d := differ{a: a, b: b, yield: yield}
		for d.err == nil && !d.stopped && d.skipEqual() {
			d.resolve()
		}
		if d.err != nil && !d.stopped {
			yield(Change{}, d.err)
		}
	}
}

type differ struct {
	a, b    part.Blob
	at      anchor.Pair
	yield   func(Change, error) bool
	stopped bool
	err     error

	buffers [2][]byte
	table   []int32
	scouted bool
	distant []anchor.Pair
}

func (d *differ) rest() (a, b int64) { return d.a.Size() - d.at.A, d.b.Size() - d.at.B }

// skipEqual passes over equal bytes, and reports whether any bytes are left.
func (d *differ) skipEqual() bool {
	restA, restB := d.rest()
	var n int64
	n, d.err = part.CommonPrefix(d.a, d.at.A, d.b, d.at.B, min(restA, restB))
	d.at.A, d.at.B = d.at.A+n, d.at.B+n
	return d.err == nil && n < max(restA, restB)
}

// read returns up to n bytes of each side from the given place, until the next read.
func (d *differ) read(from anchor.Pair, n int64) (a, b []byte) {
	var views [2][]byte
	for i, blob := range [2]part.Blob{d.a, d.b} {
		at := part.Clip(part.Extent{Off: [2]int64{from.A, from.B}[i], Len: n}, blob.Size())
		if int64(len(d.buffers[i])) < at.Len {
			d.buffers[i] = make([]byte, at.Len)
		}
		var err error
		if views[i], err = part.View(blob, at.Off, at.Len, d.buffers[i]); err != nil {
			d.err = err
			return nil, nil
		}
	}
	return views[0], views[1]
}

// replace yields the next lenA and lenB bytes as a change.
func (d *differ) replace(lenA, lenB int64) {
	change := Change{part.Extent{Off: d.at.A, Len: lenA}, part.Extent{Off: d.at.B, Len: lenB}}
	d.at.A, d.at.B = d.at.A+lenA, d.at.B+lenB
	d.stopped = d.stopped || d.err == nil && !d.yield(change, nil)
}

// resolve settles some bytes at a difference.
func (d *differ) resolve() {
	restA, restB := d.rest()
	if restA == 0 || restB == 0 {
		d.replace(restA, restB)
		return
	}
	if restA != restB && d.lastInsertion(restA, restB) || d.inPlace(restA == restB) {
		return
	}
	for window := int64(firstWindow); window <= lastWindow; window *= 16 {
		if i, j, ok := d.nearest(d.read(d.at, window)); ok {
			d.replaceUpTo(int64(i), int64(j))
			return
		}
		if window >= max(restA, restB) {
			d.replaceRest()
			return
		}
	}
	if !d.scouted {
		d.scouted, d.distant = true, anchor.Chain(d.scout(d.a, d.at.A), d.scout(d.b, d.at.B))
	}
	if d.distant = anchor.Ahead(d.distant, anchor.Pair{A: d.at.A + 1, B: d.at.B + 1}); len(d.distant) == 0 {
		d.replaceRest()
		return
	}
	d.replaceUpTo(d.distant[0].A-d.at.A, d.distant[0].B-d.at.B)
}

// lastInsertion handles the common case of one insertion or deletion, after which the sides agree
// at the distance of their ends.
func (d *differ) lastInsertion(restA, restB int64) bool {
	lenA, lenB := max(restA-restB, 0), max(restB-restA, 0)
	a, b := d.read(anchor.Pair{A: d.at.A + lenA, B: d.at.B + lenB}, inPlaceBlock)
	if !bytes.Equal(a, b) || int64(len(a)) < min(restA, restB) && isFill(a) {
		return false
	}
	d.replace(lenA, lenB)
	return true
}

// inPlace settles a block in which most bytes are equal where they lie. Unless the sizes agree it
// asks for nearly all of them, and does not count zeros, which would match at any distance.
func (d *differ) inPlace(sizesAgree bool) bool {
	a, b := d.read(d.at, inPlaceBlock)
	n := min(len(a), len(b))
	differing, evidence := 0, 0
	for i := range n {
		if a[i] != b[i] {
			differing++
		} else if sizesAgree || a[i] != 0 {
			evidence++
		}
	}
	if evidence < differing || !sizesAgree && evidence < 8*differing {
		return false
	}
	if !sizesAgree {
		n = min(n, firstWindow/16) // an insertion may lie later in the block
	}
	d.replaceInPlace(a[:n], b[:n])
	return true
}

func (d *differ) replaceInPlace(a, b []byte) {
	for i := 0; i < len(a) && !d.stopped; {
		equal := part.Mismatch(a[i:], b[i:])
		d.at.A, d.at.B, i = d.at.A+int64(equal), d.at.B+int64(equal), i+equal
		start := i
		for i < len(a) && a[i] != b[i] {
			i++
		}
		if i > start {
			d.replace(int64(i-start), int64(i-start))
		}
	}
}

// nearest returns the agreeing places of two windows with the fewest bytes before them.
func (d *differ) nearest(a, b []byte) (bestA, bestB int, found bool) {
	bits := tableBits
	if len(b) <= firstWindow {
		bits = 11
	}
	if len(d.table) < 1<<bits {
		d.table = make([]int32, 1<<bits)
	}
	table := d.table[:1<<bits]
	clear(table)
	slot := func(p []byte) uint64 {
		return (binary.LittleEndian.Uint64(p)*golden + binary.LittleEndian.Uint64(p[8:])) * golden >> (64 - bits)
	}
	for j, stride := 0, len(b)>>(bits-1)+1; j+agreement <= len(b); j += stride {
		if s := slot(b[j:]); table[s] == 0 && !isFill(b[j:j+agreement]) {
			table[s] = int32(j + 1)
		}
	}
	for i := 0; i+agreement <= len(a) && (!found || i < bestA+bestB); i++ {
		j := int(table[slot(a[i:])]) - 1
		if j >= 0 && (!found || i+j < bestA+bestB) && [agreement]byte(a[i:]) == [agreement]byte(b[j:]) {
			bestA, bestB, found = i, j, true
		}
	}
	return bestA, bestB, found
}

func isFill(p []byte) bool { return len(p) > 0 && bytes.Equal(p[1:], p[:len(p)-1]) }

func (d *differ) replaceRest() { d.replaceUpTo(d.rest()) }

// replaceUpTo yields the next lenA and lenB bytes as a change, less the bytes that both end with.
// A short change of equal lengths is split at its equal bytes.
func (d *differ) replaceUpTo(lenA, lenB int64) {
	for step := int64(firstWindow); min(lenA, lenB) > 0 && d.err == nil; step = min(4*step, 1<<18) {
		n := min(lenA, lenB, step)
		a, b := d.read(anchor.Pair{A: d.at.A + lenA - n, B: d.at.B + lenB - n}, n)
		i := len(a)
		for i > 0 && a[i-1] == b[i-1] {
			i--
		}
		if lenA, lenB = lenA-(n-int64(i)), lenB-(n-int64(i)); i > 0 {
			break
		}
	}
	if lenA == lenB && lenA <= inPlaceBlock {
		d.replaceInPlace(d.read(d.at, lenA))
		return
	}
	d.replace(lenA, lenB)
}

// scout marks about one place in 16 KiB of a blob, chosen and named by a hash of the 64 bytes
// before it (the gear hash of FastCDC).
func (d *differ) scout(blob part.Blob, from int64) []anchor.Mark {
	const sampleBits = 14
	var gear [256]uint64
	for i := range gear {
		x := uint64(i+1) * golden
		gear[i] = (x ^ x>>31) * golden
	}
	var marks []anchor.Mark
	var hash uint64
	buf := make([]byte, 128<<10)
	for off := from; off < blob.Size() && d.err == nil; {
		inner, at := part.Resolve(blob, off)
		if _, hole := inner.(part.Zeros); hole {
			off += at.Len
			continue
		}
		var data []byte
		data, d.err = part.View(blob, off, min(int64(len(buf)), blob.Size()-off), buf)
		for i, c := range data {
			hash = hash<<1 + gear[c]
			if hash>>(64-sampleBits) == 0 && (len(marks) == 0 || off+int64(i) > marks[len(marks)-1].At+firstWindow) {
				marks = append(marks, anchor.Mark{Hash: hash, At: off + int64(i)})
			}
		}
		off += int64(len(data))
	}
	return marks
}
