package explain

import (
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"bindiff/diff/report"
	"bindiff/internal/explain/rules"
	"bindiff/internal/explain/scan"
)

// This file walks two pieces of raw data in step, as package rules walks text. Where they part, it
// looks for a value in a string, a number that is a fact, and zeros that pad a value of another
// length. Every other byte that differs is noted, so none can hide behind a value.

// A dataWalk gathers what differs in the pieces of one view, in order.
type dataWalk struct {
	reader *rules.Reader

	hits    []dataHit
	padded  int      // runs of zeros that made up for a value's length
	numbers []number // changed in place, to be judged once all shifts are known
	misses  []miss
	shifts  []shift
	owed    int // by how many bytes the values since the last padding grew

	data    [2]string
	origin  int64    // the left offset of the piece
	drift   int64    // how much later the piece starts on the right
	at      [2]int   // where the sides part
	back    int      // how many bytes before that are equal, and not yet accounted for
	barrier [2]int   // no string starts before this
	counted [2]int   // where the string ends whose length came last
	inStep  [][2]int // places where the sides are known to agree again
}

// A dataHit is an explained value, with the length of the string around it.
type dataHit struct {
	rules.Hit
	whole  length
	chance bool // a number so short that other changes could match it
}

// A miss is a change that nothing explains.
type miss struct {
	spot
	text *rules.Excerpt // if it lies in a string
}

// maxDataMisses is how many unexplained changes a piece may have before the rest of it is one more.
const maxDataMisses = 16

// walk goes through one piece, whose sides start at the given offsets.
func (w *dataWalk) walk(left, right string, offsets [2]int64, inStep [][2]int) {
	w.data, w.inStep = [2]string{left, right}, inStep
	w.at, w.barrier, w.counted = [2]int{}, [2]int{}, [2]int{}
	w.origin, w.drift = offsets[leftSide], offsets[rightSide]-offsets[leftSide]
	ends := [2]int{len(left), len(right)}
	budget := len(w.misses) + maxDataMisses
	for w.skipEqual(); w.at != ends; w.skipEqual() {
		switch {
		case len(w.misses) >= budget:
			w.missUpTo(ends)
		case w.stringValue(), w.wideValue(2), w.wideValue(4):
		case w.padding(), w.knownNumber(), w.knownVarint(), w.changedNumber(), w.changedString():
			w.barrier = w.at
		default:
			w.missUpTo(w.resume())
			w.barrier = w.at
		}
		w.noteShift()
	}
}

func (w *dataWalk) skipEqual() {
	w.back = scan.CommonPrefix(w.rest(leftSide), w.rest(rightSide))
	w.advance(w.back, w.back)
	if w.at[leftSide] >= w.counted[leftSide] && w.at[rightSide] >= w.counted[rightSide] && w.counted[leftSide] > w.barrier[leftSide] {
		w.barrier = w.counted
	}
}

func (w *dataWalk) rest(side int) string { return w.data[side][w.at[side]:] }

func (w *dataWalk) advance(left, right int) {
	w.at[leftSide] += left
	w.at[rightSide] += right
}

// stringsAround returns the string around the change on each side, and how much of it lies before the change.
func (w *dataWalk) stringsAround() (texts [2]string, leads [2]int) {
	inUTF8 := func(c byte) bool { return scan.IsText(c) || c >= utf8.RuneSelf }
	for _, in := range [...]func(byte) bool{inUTF8, scan.IsText} {
		for side, data := range w.data {
			if w.at[side] < w.counted[side] {
				data = data[:w.counted[side]]
			}
			data, at := data[w.barrier[side]:], w.at[side]-w.barrier[side]
			start := scan.SpanBack(data, at, in)
			texts[side], leads[side] = data[start:scan.Span(data, at, in)], at-start
		}
		if utf8.ValidString(texts[leftSide]) && utf8.ValidString(texts[rightSide]) {
			break
		}
	}
	return texts, leads
}

// stringValue accepts a value in a string.
func (w *dataWalk) stringValue() bool {
	texts, leads := w.stringsAround()
	if w.acceptText(texts, leads, 1) {
		return true
	}
	// The byte that gives a path's length may read as a letter of it.
	const glued = 4 // letters that may follow the path by chance
	left := texts[leftSide]
	for slash := 1; slash < leads[leftSide] && leads[leftSide] == leads[rightSide]; slash++ {
		beyond, lead := len(left)-slash-int(left[slash-1]), leads[leftSide]-slash
		if left[slash] == '/' && 0 <= beyond && beyond <= glued {
			return w.acceptText([2]string{left[slash:], texts[rightSide][slash:]}, [2]int{lead, lead}, 1)
		}
	}
	return false
}

// wideValue accepts a value in a string of UTF-16 or UTF-32, in either byte order.
func (w *dataWalk) wideValue(width int) bool {
	var texts [2]string
	var leads [2]int
	for side, data := range w.data {
		isWide := func(at int) bool {
			return at >= w.barrier[side] && at+width <= len(data) && scan.IsText(data[at]) && strings.Trim(data[at+1:at+width], "\x00") == ""
		}
		start := w.at[side]
		for isWide(start - width) {
			start -= width
		}
		var text []byte
		for at := start; isWide(at); at += width {
			text = append(text, data[at])
		}
		texts[side], leads[side] = string(text), (w.at[side]-start)/width
	}
	return w.acceptText(texts, leads, width)
}

// shortestString is the length from which printable bytes are more than chance.
const shortestString = 6

// acceptText asks the rules about the change, which lies leads into two texts whose characters take width bytes.
func (w *dataWalk) acceptText(texts [2]string, leads [2]int, width int) bool {
	shorter := min(len(texts[leftSide]), len(texts[rightSide]))
	if shorter < 2 || shorter < shortestString && w.reader.Known.Empty() {
		return false
	}
	back := min(w.back/width, leads[leftSide], leads[rightSide])
	from := [2]int{leads[leftSide] - back, leads[rightSide] - back}
	hits, ends := w.reader.ExplainNext(texts[leftSide], texts[rightSide], w.stringBefore(leads[leftSide]*width), from)
	if len(hits) == 0 || !hits[0].IsKnown() && (shorter < shortestString || !believable(hits[0])) {
		return false
	}
	w.noteHits(hits, texts)
	w.owed += width * (len(hits[0].Right) - len(hits[0].Left))
	w.advance(width*(ends[leftSide]-leads[leftSide]), width*(ends[rightSide]-leads[rightSide]))
	return true
}

func (w *dataWalk) noteHits(hits []rules.Hit, texts [2]string) {
	for _, h := range hits {
		h.Left, h.Right = strings.Clone(h.Left), strings.Clone(h.Right)
		w.hits = append(w.hits, dataHit{Hit: h, whole: length{len(texts[leftSide]), len(texts[rightSide])}})
	}
}

// stringBefore returns the string that ends just before the one with the change, as a key does before its value.
func (w *dataWalk) stringBefore(lead int) string {
	before := strings.TrimSuffix(w.data[leftSide][:w.at[leftSide]-lead], "\x00")
	return before[scan.SpanBack(before, len(before), scan.IsText):]
}

// believable reports whether a guess is more than arbitrary bytes could have caused.
func believable(h rules.Hit) bool {
	const shortest = 8
	return h.Cause == "" || h.Cause != report.LineEndings && len(h.Left)+len(h.Right) >= shortest
}

// changedString notes a string that the rules cannot explain, with whatever else they find in it.
func (w *dataWalk) changedString() bool {
	texts, leads := w.stringsAround()
	if !isChangedString(texts, leads) {
		return false
	}
	back := min(w.back, leads[leftSide], leads[rightSide])
	left, right := texts[leftSide][leads[leftSide]-back:], texts[rightSide][leads[rightSide]-back:]
	e := w.reader.Explain(left, right, "")
	rest := rules.Excerpt{Left: left, Right: right}
	if e.Unexplained && !slices.ContainsFunc(e.Hits, func(h rules.Hit) bool { return !believable(h) }) {
		w.noteHits(e.Hits, texts)
		rest = e.Rest
	}
	rest = rules.Excerpt{Left: strings.Clone(rest.Left), Right: strings.Clone(rest.Right)}
	w.misses = append(w.misses, miss{spot{left: rest.Left, right: rest.Right}, &rest})
	w.owed += len(right) - len(left)
	w.advance(len(left)-back, len(right)-back)
	return true
}

// isChangedString reports whether the change lies within two strings, and not just behind both.
func isChangedString(texts [2]string, leads [2]int) bool {
	const shortest = 3
	left, right := len(texts[leftSide]), len(texts[rightSide])
	return min(left, right) >= shortest && (left > leads[leftSide] || right > leads[rightSide])
}

// padding accepts zeros on one side that make up for values of another length: to the size of a
// fixed field, or to an alignment.
func (w *dataWalk) padding() bool {
	const alignment, widest = 4, 16
	isZero := func(c byte) bool { return c == 0 }
	zeros := [2]int{scan.Span(w.rest(leftSide), 0, isZero), scan.Span(w.rest(rightSide), 0, isZero)}
	if w.owed == 0 || zeros == [2]int{} {
		return false
	}
	remains := w.owed + zeros[rightSide] - zeros[leftSide]
	aligns := remains%alignment == 0 && w.owed%widest != 0 && max(zeros[leftSide], zeros[rightSide]) < widest
	if remains != 0 && !aligns {
		return false
	}
	w.advance(zeros[leftSide], zeros[rightSide])
	w.owed = 0
	w.padded++
	return true
}

// resume returns where the sides agree again behind an unexplained change.
func (w *dataWalk) resume() [2]int {
	const reach, agreement = 64, 6
	left, right := w.rest(leftSide), w.rest(rightSide)
	for n := 1; n < min(reach, len(left), len(right)); n++ {
		if scan.CommonPrefix(left[n:], right[n:]) >= agreement {
			return [2]int{w.at[leftSide] + n, w.at[rightSide] + n}
		}
	}
	for _, at := range w.inStep {
		if at[leftSide] >= w.at[leftSide] && at[rightSide] >= w.at[rightSide] && at != w.at {
			return at
		}
	}
	return [2]int{len(w.data[leftSide]), len(w.data[rightSide])}
}

func (w *dataWalk) missUpTo(end [2]int) {
	w.misses = append(w.misses, miss{spot: hexSpot(w.data[leftSide][w.at[leftSide]:end[leftSide]], w.data[rightSide][w.at[rightSide]:end[rightSide]])})
	w.at = end
}

// hexSpot shows changed bytes, if they are few.
func hexSpot(left, right string) spot {
	const shown = 20 // enough for a build ID
	if max(len(left), len(right)) > shown {
		return spot{}
	}
	return spot{left: hex.EncodeToString([]byte(left)), right: hex.EncodeToString([]byte(right))}
}
