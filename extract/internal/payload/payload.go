// Package payload finds the files that lie inside other bytes: an archive after a script, a
// compressed kernel in a program's code, a zlib stream in a format that nobody opens.
//
// A magic number only proposes a payload. It is accepted once its structure leads to an end, which
// for most compressed streams means decoding them and verifying their checksum.
package payload

import (
	"bytes"
	"errors"

	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// found is a payload in a search's blob.
type found struct {
	part.Extent
	decoded int64 // the size of its data, if it is a compressed stream
	kind    *kind
}

// What one search may spend, so that its work is linear in the bytes searched. Once it has, the
// rest of them are compared as they are.
const (
	maxPayloads = 1 << 16
	// A search reads at most readFactor times its bytes to check candidates, and decodes at most
	// decodeFactor times as much. Both have a fixed allowance as well.
	readFactor, decodeFactor = 16, 32
	allowance                = 64 << 20
)

// A search goes through one blob.
type search struct {
	blob       part.Blob
	limits     limits.Limits
	reads      *meter // the blob, for checking candidates
	decodeLeft int64
	found      []found
}

func newSearch(blob part.Blob, l limits.Limits) *search {
	size := min(blob.Size(), 1<<50)
	s := &search{blob: blob, limits: l, reads: &meter{blob, allowance + readFactor*size}, decodeLeft: allowance + decodeFactor*size}
	if l.DecodedBytes > 0 {
		s.decodeLeft = min(s.decodeLeft, l.DecodedBytes)
	}
	return s
}

// run returns up to most payloads: those whose magic lies before reach, and one that ends the blob.
func (s *search) run(most int, reach int64) []found {
	// An archive that ends with the blob is found first, which saves checking its members.
	var last []found
	end := s.blob.Size()
	for i := range kinds {
		if k := &kinds[i]; k.trailer > 0 && last == nil && s.has(end-k.trailer, k.magic) {
			if f, ok := k.measure(s, end-k.trailer); ok {
				f.kind = k
				last, end = []found{f}, f.Off
			}
		}
	}
	s.scan(min(end, reach), most-len(last))
	for len(s.found) > 0 && s.covered() > end {
		s.found = s.found[:len(s.found)-1]
	}
	return append(s.found, last...)
}

// covered is the end of the last payload.
func (s *search) covered() int64 {
	if len(s.found) == 0 {
		return 0
	}
	return s.found[len(s.found)-1].End()
}

// scan tries each magic number that starts before end.
func (s *search) scan(end int64, most int) {
	const step, overlap = 128 << 10, 512 // a candidate is judged by its next bytes first
	var buffer []byte
	for off := int64(0); off < end && len(s.found) < most && s.reads.left > 0; {
		inner, at := part.Resolve(s.blob, off)
		if _, hole := inner.(part.Zeros); hole {
			off += at.Len
			continue
		}
		size := min(step+overlap, end-off)
		if _, inMemory := inner.(*part.Memory); buffer == nil && (!inMemory || at.Len < size) {
			buffer = make([]byte, size)
		}
		data, err := part.View(s.blob, off, size, buffer)
		if err != nil {
			return // comparing the bytes reports it
		}
		starts := data[:min(len(data), step+1)]
		for i := nextCandidate(starts, 0); i >= 0 && len(s.found) < most; {
			s.try(off+int64(i), data[i:])
			i = nextCandidate(starts, int(min(step, max(int64(i+1), s.covered()-off))))
		}
		off = max(off+step, s.covered())
	}
}

// firstBytes tells the first two bytes of every magic number, read as a little-endian number.
var firstBytes = func() (table [1 << 16]bool) {
	for _, k := range kinds {
		table[uint16(k.magic[0])|uint16(k.magic[1])<<8] = true
	}
	return table
}()

// nextCandidate returns the first index from i at which a magic number may start, or -1.
func nextCandidate(data []byte, i int) int {
	// Nearly all of a search's time is spent here, so one load and one branch serve six places.
	for ; i+8 <= len(data); i += 6 {
		v := le.Uint64(data[i:])
		if firstBytes[uint16(v)] || firstBytes[uint16(v>>8)] || firstBytes[uint16(v>>16)] ||
			firstBytes[uint16(v>>24)] || firstBytes[uint16(v>>32)] || firstBytes[uint16(v>>40)] {
			break
		}
	}
	for ; i+2 <= len(data); i++ {
		if firstBytes[le.Uint16(data[i:])] {
			return i
		}
	}
	return -1
}

// try adds the payload whose magic number lies at off, if there is one. ahead is the bytes there.
func (s *search) try(off int64, ahead []byte) {
	for i := range kinds {
		k := &kinds[i]
		if !bytes.HasPrefix(ahead, []byte(k.magic)) || k.likely != nil && !k.likely(ahead) {
			continue
		}
		if f, ok := k.measure(s, off); ok && f.Off >= 0 && f.Len > 0 && f.Len <= s.blob.Size()-f.Off {
			f.kind = k
			s.add(f)
			return
		}
	}
}

// add keeps a payload in place of those that it holds, as an archive that is told by its end does.
func (s *search) add(f found) {
	n := len(s.found)
	for n > 0 && s.found[n-1].Off >= f.Off {
		n--
	}
	if n == 0 || s.found[n-1].End() <= f.Off {
		s.found = append(s.found[:n], f)
	}
}

func (s *search) has(off int64, magic string) bool {
	data, err := part.Read(s.reads, off, int64(len(magic)))
	return err == nil && string(data) == magic
}

// from is the blob's bytes from off.
func (s *search) from(off int64) part.Blob { return part.Window(s.reads, off, s.blob.Size()) }

var errSpent = errors.New("the search has spent its share")

// Write takes the data that is decoded to check a candidate.
func (s *search) Write(p []byte) (int, error) {
	if s.decodeLeft -= int64(len(p)); s.decodeLeft < 0 {
		return 0, errSpent
	}
	return len(p), nil
}

// A meter is a blob that can be read only so much.
type meter struct {
	part.Blob
	left int64
}

func (m *meter) ReadAt(p []byte, off int64) (int, error) {
	const leastCost = 256
	if m.left -= max(leastCost, int64(len(p))); m.left < 0 {
		return 0, errSpent
	}
	return m.Blob.ReadAt(p, off)
}
