// Package moves tells which changed numbers in two files of unknown format are lengths and offsets
// that only followed what they measure.
//
// A number follows if it is one of the known sizes on each side, or if it leads to corresponding
// places on the two sides: counted from the start of the file, as an offset, or from where the number
// itself lies, as a length.
package moves

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"sort"

	"bindiff/diff/internal/chunks"
	"bindiff/internal/part"
)

// A Pair is a number on the left and on the right.
type Pair = [2]int64

// A Map knows which places in two files correspond.
type Map struct {
	runs  []run
	sizes map[Pair]bool
}

// A run is a range of the left file, ends included, that lies shift bytes later in the right one.
type run struct{ start, end, shift int64 }

// slack is how far a length may miss a place: it may count a few fields before it, or padding after.
const slack = 16

// Size adds the sizes of one thing on the two sides.
func (m *Map) Size(sizes Pair) {
	if m.sizes == nil {
		m.sizes = map[Pair]bool{}
	}
	m.sizes[sizes] = true
}

// Run adds n bytes that correspond. With n of 0, only the places do.
func (m *Map) Run(at Pair, n int64) { m.runs = append(m.runs, run{at[0], at[0] + n, at[1] - at[0]}) }

// Done prepares the map for Follows.
func (m *Map) Done() {
	slices.SortFunc(m.runs, func(x, y run) int { return cmp.Or(cmp.Compare(x.start, y.start), cmp.Compare(x.end, y.end)) })
}

func (m *Map) correspond(at Pair, slack int64) bool {
	first := sort.Search(len(m.runs), func(i int) bool { return m.runs[i].end >= at[0]-slack })
	for _, r := range m.runs[first:] {
		if r.start > at[0]+slack {
			break
		}
		if r.shift == at[1]-at[0] {
			return true
		}
	}
	return false
}

// follows reports whether the values of a field of the given width, which lies at the given places,
// follow.
func (m *Map) follows(values, at Pair, width int) bool {
	if m.sizes[values] {
		return true
	}
	// In a small file, nearly every number of 16 bits leads somewhere.
	return width > 2 && (m.correspond(values, 0) || m.correspond(Pair{at[0] + values[0], at[1] + values[1]}, slack))
}

// Undo gives the numbers in right that follow the values that they have in left, and returns how
// many there were. The bytes start at the given places in their files, and changes are theirs.
func (m *Map) Undo(left, right []byte, at Pair, changes []chunks.Change) (undone int) {
	for _, c := range changes {
		for i := range min(c.A.Len, c.B.Len) {
			index := Pair{c.A.Off + i, c.B.Off + i}
			if left[index[0]] == right[index[1]] {
				continue
			}
			if m.undoAt(left, right, at, index) {
				undone++
			} else if c.A.Len != c.B.Len {
				break // the sides may be out of step from here
			}
		}
	}
	return undone
}

// undoAt tries each number that holds the byte at index. The lower half of a wider one is enough.
func (m *Map) undoAt(left, right []byte, at, index Pair) bool {
	for _, width := range [...]int{4, 2} {
		for back := range int64(width) {
			a, b := index[0]-back, index[1]-back
			if min(a, b) < 0 || a+int64(width) > int64(len(left)) || b+int64(width) > int64(len(right)) {
				continue
			}
			fields := [2][]byte{left[a:][:width], right[b:][:width]}
			for _, order := range [...]binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
				if m.follows(Pair{read(fields[0], order), read(fields[1], order)}, Pair{at[0] + a, at[1] + b}, width) {
					copy(fields[1], fields[0])
					return true
				}
			}
		}
	}
	return false
}

func read(field []byte, order binary.ByteOrder) int64 {
	if len(field) == 2 {
		return int64(order.Uint16(field))
	}
	return int64(order.Uint32(field))
}

// Padding finds the zeros that align what follows a payload, where one side has more of them. It
// returns their place in that side's bytes, and an empty extent for the other side.
func Padding(sides [2][]byte) (excess [2]part.Extent) {
	longer := 0
	if len(sides[1]) > len(sides[0]) {
		longer = 1
	}
	data, n := sides[longer], len(sides[longer])-len(sides[1-longer])
	for off := min(part.Mismatch(sides[0], sides[1]), slack); off >= 0 && n > 0; off-- {
		if bytes.Count(data[off:off+n], []byte{0}) == n {
			excess[0].Off, excess[1].Off = int64(off), int64(off)
			excess[longer].Len = int64(n)
			break
		}
	}
	return excess
}
