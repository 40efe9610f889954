package explain

import (
	"encoding/binary"
	"iter"
	"math"
	"sort"

	"bindiff/diff/report"
	"bindiff/internal/explain/rules"
	"bindiff/internal/explain/scan"
)

// This file reads changed bytes as integers: facts of the builds, or lengths and offsets that moved
// with a value of another length.

// A reading is one way to take changed bytes for an integer on each side.
type reading struct {
	values [2]uint64
	end    int64 // the left offset behind it, in raw data
	width  int
}

func (r reading) growth() int64 { return int64(r.values[rightSide] - r.values[leftSide]) }

// A number is a few bytes that changed in place.
type number struct {
	spot
	readings []reading
	time     *rules.Hit // if it looks like seconds since 1970
}

// A shift says that from a left offset on, the right side's bytes lie so much later.
type shift struct{ from, by int64 }

func (w *dataWalk) noteShift() {
	by := w.drift + int64(w.at[rightSide]-w.at[leftSide])
	if by != w.shiftAt(math.MaxInt64) {
		w.shifts = append(w.shifts, shift{w.origin + int64(w.at[leftSide]), by})
	}
}

func (w *dataWalk) shiftAt(offset int64) int64 {
	if later := sort.Search(len(w.shifts), func(i int) bool { return w.shifts[i].from > offset }); later > 0 {
		return w.shifts[later-1].by
	}
	return 0
}

// integers yields the integers of one width, in both byte orders, that hold the first n changed
// bytes. Each comes with how far it reaches beyond the start of the change.
func (w *dataWalk) integers(width, n int) iter.Seq2[reading, int] {
	return func(yield func(reading, int) bool) {
		for back := range min(width-n, w.back) + 1 {
			reach := width - back
			if reach > min(len(w.rest(leftSide)), len(w.rest(rightSide))) {
				continue
			}
			little := reading{end: w.origin + int64(w.at[leftSide]+reach), width: width}
			big := little
			for side, data := range w.data {
				for i, c := range []byte(data[w.at[side]-back:][:width]) {
					little.values[side] |= uint64(c) << (8 * i)
					big.values[side] = big.values[side]<<8 | uint64(c)
				}
			}
			if !yield(little, reach) || width > 1 && !yield(big, reach) {
				return
			}
		}
	}
}

// knownNumber accepts an integer that is a fact of each build.
func (w *dataWalk) knownNumber() bool {
	if w.reader.Known.Empty() {
		return false
	}
	for _, width := range [...]int{8, 4, 2} {
		for r, reach := range w.integers(width, 1) {
			h, ok := w.reader.Known.Number(r.values[leftSide], r.values[rightSide])
			if ok && (width > 2 || h.Cause == report.Timestamp) { // only a year is kept in two bytes
				w.hits = append(w.hits, dataHit{Hit: h, chance: isSmall(r)})
				w.advance(reach, reach)
				return true
			}
		}
	}
	return false
}

// knownVarint accepts a time in groups of seven bits, as in Protocol Buffers.
func (w *dataWalk) knownVarint() bool {
	const shortest = 5
	var values [2]uint64
	var sizes [2]int
	for side := range w.data {
		values[side], sizes[side] = binary.Uvarint([]byte(w.rest(side)[:min(binary.MaxVarintLen64, len(w.rest(side)))]))
	}
	if min(sizes[leftSide], sizes[rightSide]) < shortest {
		return false
	}
	h, ok := w.reader.Known.Number(values[leftSide], values[rightSide])
	if ok {
		w.hits = append(w.hits, dataHit{Hit: h})
		w.advance(sizes[leftSide], sizes[rightSide])
	}
	return ok
}

func isSmall(r reading) bool { return r.values[leftSide] <= math.MaxUint16 }

// changedNumber notes up to four bytes that changed in place, unless they are part of a string.
func (w *dataWalk) changedNumber() bool {
	const widest = 4
	left, right := w.rest(leftSide), w.rest(rightSide)
	if w.changedTime() {
		return true
	}
	if ends, ok := w.countsString(); ok {
		w.counted = ends
		w.noteNumber(1, append(w.readingsOf(1), w.taggedLengths()...))
		return true
	}
	n := 0
	for n < min(len(left), len(right)) && n <= widest && left[n] != right[n] {
		n++
	}
	if n == 0 || n > widest || isChangedString(w.stringsAround()) {
		return false
	}
	w.noteNumber(n, w.readingsOf(n))
	return true
}

func (w *dataWalk) noteNumber(n int, readings []reading) {
	w.numbers = append(w.numbers, number{spot: hexSpot(w.rest(leftSide)[:n], w.rest(rightSide)[:n]), readings: readings})
	w.advance(n, n)
}

// readingsOf returns the ways to read n changed bytes as a length or an offset.
func (w *dataWalk) readingsOf(n int) (readings []reading) {
	for _, width := range [...]int{4, 2, 1} {
		for r := range w.integers(width, n) {
			readings = append(readings, r)
		}
	}
	leb128 := reading{end: w.origin + int64(w.at[leftSide]+2), width: 2}
	for side := range w.data {
		value, size := binary.Uvarint([]byte(w.rest(side)[:min(2, len(w.rest(side)))]))
		if size != 2 || n > 2 {
			return readings
		}
		leb128.values[side] = value
	}
	return append(readings, leb128)
}

// lowFive are the bits of a length that shares its byte with a type.
const lowFive = 0x1f

// taggedLengths reads a byte that holds a type beside a length: above it as in MessagePack, CBOR and
// OCaml's marshal, or below it as in Avro. The type must be the same.
func (w *dataWalk) taggedLengths() (readings []reading) {
	left, right, end := uint64(w.rest(leftSide)[0]), uint64(w.rest(rightSide)[0]), w.origin+int64(w.at[leftSide]+1)
	if left&^lowFive == right&^lowFive {
		readings = append(readings, reading{[2]uint64{left & lowFive, right & lowFive}, end, 1})
	}
	if left&1 == right&1 {
		readings = append(readings, reading{[2]uint64{left >> 1, right >> 1}, end, 1})
	}
	return readings
}

// countsString reports whether the changed byte stands before a string whose length it may be: one
// of just that length, or a path, to which other bytes may be glued. It returns where the strings end,
// if that is in sight on both sides.
func (w *dataWalk) countsString() (ends [2]int, ok bool) {
	const widest = 8
	for side := range w.data {
		rest := w.rest(side)
		start := scan.Span(rest[:min(len(rest), widest)], 1, func(c byte) bool { return c == 0 })
		if start >= len(rest) {
			return ends, false
		}
		run, stated := scan.Span(rest, start, scan.IsText)-start, int(rest[0])
		runsOutOfSight := start+run == len(rest) && run < stated
		exact := run == stated || run == stated-1 || run == stated&lowFive || runsOutOfSight && !scan.IsLetter(rest[0])
		if run < shortestString || !exact && rest[start] != '/' && scan.IsText(rest[0]) {
			return ends, false
		}
		if stated <= run && run < math.MaxUint8 && stated >= shortestString {
			ends[side] = w.at[side] + start + stated
		}
	}
	if min(ends[leftSide], ends[rightSide]) == 0 {
		return [2]int{}, true
	}
	return ends, true
}

// changedTime notes four bytes that look like seconds since 1970. One in eight of all 32-bit numbers
// does, so they must be half of a 64-bit one.
func (w *dataWalk) changedTime() bool {
	for r, reach := range w.integers(8, 1) {
		seconds := [2]int64{int64(r.values[leftSide]), int64(r.values[rightSide])}
		var spelled []byte
		for _, value := range r.values {
			spelled = binary.BigEndian.AppendUint32(spelled, uint32(value))
		}
		ticked := byte(seconds[leftSide]) != byte(seconds[rightSide])
		if ticked && rules.PlainlyTimes(seconds) && !scan.All(string(spelled), scan.IsText) {
			h := rules.EpochHit(seconds, rules.Guessed)
			w.numbers = append(w.numbers, number{time: &h})
			w.advance(reach, reach)
			return true
		}
	}
	return false
}

// moved reports whether a number changed by just as much as what it may measure or point at. size
// is that of the left data; absolute says that its offsets are those of a file.
func (w *dataWalk) moved(r reading, size int64, absolute bool) bool {
	const slack = 8 // a length may count its own header, or leave out a few bytes behind itself
	if r.values[leftSide] > uint64(size) {
		return false
	}
	value := int64(r.values[leftSide])
	if absolute && r.width > 1 && w.shiftAt(value) == r.growth() {
		return true
	}
	for end := r.end + value - slack; end <= min(r.end+value+slack, size); end++ {
		if end > r.end && w.shiftAt(end)-w.shiftAt(r.end) == r.growth() {
			return true
		}
	}
	return false
}
