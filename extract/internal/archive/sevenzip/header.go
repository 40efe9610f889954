package sevenzip

import (
	"math"
	"math/bits"

	"bindiff/extract/internal/kit/cursor"
)

// The IDs that structure a header.
const (
	idEnd               = 0x00
	idHeader            = 0x01
	idProperties        = 0x02
	idMainStreams       = 0x04
	idFiles             = 0x05
	idPackInfo          = 0x06
	idUnpackInfo        = 0x07
	idSubStreams        = 0x08
	idSize              = 0x09
	idCRC               = 0x0a
	idFolder            = 0x0b
	idUnpackSize        = 0x0c
	idUnpackStreamCount = 0x0d
	idEncodedHeader     = 0x17

	maxCoders = 64
	noCRC     = -1
)

type coder struct {
	method     string
	properties []byte
	inputs     int
	size       int64 // of its output
	source     int   // the coder that feeds its first input, or -1
}

// A folder is streams that are compressed together, by a chain of coders.
type folder struct {
	coders  []coder
	last    int // the coder that gives the result
	packed  int // how many stored streams it reads
	crc     int64
	streams []stream
}

// A stream is a file's content within its folder.
type stream struct{ size, crc int64 }

type streams struct {
	start   int64 // of the stored streams, after the start header
	sizes   []int64
	folders []folder
}

// A reader reads 7z's encodings.
type reader struct{ *cursor.Cursor }

// number reads an integer whose first byte has a leading 1 for each further byte.
func (r reader) number() int64 {
	first := uint8(r.U8())
	more := bits.LeadingZeros8(^first)
	value := r.Uint(more) | uint64(first&(0x7f>>more))<<(8*more)
	if value > math.MaxInt64/4 {
		r.Failf("a number is too large")
		return 0
	}
	return int64(value)
}

// count reads the number of things that take at least a byte each.
func (r reader) count() int { return r.Count(int(r.number()), 1) }

func (r reader) expect(id int) {
	if got := r.U8(); got != id {
		r.Failf("found the ID %d where %d belongs", got, id)
	}
}

// has skips the next ID if it is the given one.
func (r reader) has(id int) bool {
	if r.More() && r.Fork().U8() == id {
		r.U8()
		return true
	}
	return false
}

func (r reader) flags(n int) []bool {
	data := r.Bytes((n + 7) / 8)
	flags := make([]bool, n)
	for i := 0; i < n && r.OK(); i++ {
		flags[i] = data[i/8]&(0x80>>(i%8)) != 0
	}
	return flags
}

// defined reads which of n things have a value.
func (r reader) defined(n int) func(i int) bool {
	if r.U8() != 0 {
		return func(int) bool { return true }
	}
	flags := r.flags(n)
	return func(i int) bool { return flags[i] }
}

func (r reader) checksums(n int) []int64 {
	sums, present := make([]int64, n), r.has(idCRC)
	defined := func(int) bool { return false }
	if present {
		defined = r.defined(n)
	}
	for i := range sums {
		if sums[i] = noCRC; defined(i) {
			sums[i] = int64(r.Uint(4))
		}
	}
	return sums
}

func (r reader) streams() *streams {
	s := &streams{}
	if r.has(idPackInfo) {
		s.start, s.sizes = r.number(), make([]int64, r.count())
		r.expect(idSize)
		for i := range s.sizes {
			s.sizes[i] = r.number()
		}
		r.checksums(len(s.sizes))
		r.expect(idEnd)
	}
	if r.has(idUnpackInfo) {
		r.folders(s)
	}
	if r.has(idSubStreams) {
		r.subStreams(s.folders)
	}
	r.expect(idEnd)
	return s
}

func (r reader) folders(s *streams) {
	r.expect(idFolder)
	count := r.count()
	r.expect(0) // the folders are not stored elsewhere
	for i := 0; i < count && r.OK(); i++ {
		s.folders = append(s.folders, r.folder())
	}
	r.expect(idUnpackSize)
	for _, f := range s.folders {
		for i := range f.coders {
			f.coders[i].size = r.number()
		}
	}
	for i, sum := range r.checksums(len(s.folders)) {
		if f := &s.folders[i]; r.OK() {
			f.crc, f.streams = sum, []stream{{f.coders[f.last].size, sum}}
		}
	}
	r.expect(idEnd)
}

func (r reader) folder() folder {
	const sizeBits, isComplex, hasProperties = 0x0f, 0x10, 0x20
	count := r.count()
	if count < 1 || count > maxCoders {
		r.Failf("a folder has %d coders", count)
		return folder{}
	}
	f := folder{coders: make([]coder, count)}
	var owners []int // the coder of each input
	for i := range f.coders {
		flags := r.U8()
		c := coder{method: string(r.Bytes(flags & sizeBits)), inputs: 1, source: -1}
		if flags&isComplex != 0 {
			if c.inputs = int(min(r.number(), maxCoders)); r.number() != 1 {
				r.Failf("a coder has several outputs")
			}
		}
		if flags&hasProperties != 0 {
			c.properties = r.Bytes(r.count())
		}
		for range c.inputs {
			owners = append(owners, i)
		}
		f.coders[i] = c
	}
	r.bindings(&f, owners)
	return f
}

// bindings reads which coder feeds which, and which inputs are stored streams.
func (r reader) bindings(f *folder, owners []int) {
	bound := make([]bool, len(f.coders))
	for range len(f.coders) - 1 {
		input, output := r.number(), r.number()
		if input >= int64(len(owners)) || output >= int64(len(bound)) || bound[output] {
			r.Failf("a folder's coders do not fit together")
			return
		}
		f.coders[owners[input]].source, bound[output] = int(output), true
	}
	for bound[f.last] {
		f.last++
	}
	if f.packed = len(owners) - len(f.coders) + 1; f.packed < 1 {
		r.Failf("a folder reads no stored stream")
	}
	for i := 0; f.packed > 1 && i < f.packed; i++ {
		r.number()
	}
}

func (r reader) subStreams(folders []folder) {
	counts, listed, total := make([]int, len(folders)), r.has(idUnpackStreamCount), 0
	for i := range counts {
		if counts[i] = 1; listed {
			counts[i] = r.count()
		}
		total += counts[i]
	}
	r.Count(max(0, total-len(folders)), 1) // each stream but a folder's last has its size stored
	r.has(idSize)
	var unknown []*stream
	for i := range folders {
		f := &folders[i]
		if counts[i] == 1 && f.crc != noCRC || !r.OK() {
			continue
		}
		left := f.coders[f.last].size
		f.streams = make([]stream, counts[i])
		for j := range f.streams {
			if f.streams[j].size = left; j < counts[i]-1 {
				f.streams[j].size = r.number()
			}
			if left -= f.streams[j].size; left < 0 {
				r.Failf("files are larger than their folder")
				return
			}
			unknown = append(unknown, &f.streams[j])
		}
	}
	for i, sum := range r.checksums(len(unknown)) {
		unknown[i].crc = sum
	}
	r.expect(idEnd)
}
