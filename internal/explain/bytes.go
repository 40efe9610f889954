package explain

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"time"
	"unicode/utf8"

	"bindiff/diff/report"
	"bindiff/internal/explain/rules"
	"bindiff/internal/explain/scan"
	"bindiff/internal/part"
)

// A ByteChange is a changed range of a hex view. Left and Right start with Before and end with
// After bytes of equal context.
type ByteChange struct {
	Left, Right   []byte
	Before, After int
	Long          bool // the range was too long to hand over whole
}

// changed returns the range without its context.
func (c *ByteChange) changed() (left, right []byte) {
	cut := func(data []byte) []byte {
		start := min(c.Before, len(data))
		return data[start:max(start, len(data)-c.After)]
	}
	return cut(c.Left), cut(c.Right)
}

// byteEvidence holds the changed numbers that look like times. Among many unexplained changes some
// are bound to, so they are judged at the end.
type byteEvidence struct {
	epochs int
	first  spot
}

// Bytes gives the next changed range of a hex view. The slices are not kept.
func (a *Analyzer) Bytes(c ByteChange) {
	role := a.view.Role
	if (role == part.Plain || role == part.Producer || role == part.Linking) && !c.Long {
		if a.embeddedText(&c) {
			return
		}
		if seconds, ok := a.embeddedTime(&c); ok && role == part.Plain {
			a.ranges.epochs++
			if a.ranges.epochs == 1 {
				format := func(s int64) string { return time.Unix(s, 0).UTC().Format("2006-01-02 15:04:05 UTC") }
				a.ranges.first = spot{left: format(seconds[leftSide]), right: format(seconds[rightSide])}
			}
			return
		}
	}
	const shown = 20 // bytes; enough for a build ID
	var s spot
	if left, right := c.changed(); !c.Long && max(len(left), len(right)) <= shown {
		s = spot{left: hex.EncodeToString(left), right: hex.EncodeToString(right)}
	}
	if role == part.Plain || role == part.Content {
		a.compareData(s)
	} else {
		a.blame(role, s, 1)
	}
}

// compareData counts changed data, in hex, as content. It notes by how much a number grew, since that
// may turn out to be the length of the build path.
func (a *Analyzer) compareData(s spot) {
	if growth := hexGrowth(s.left, s.right); growth != 0 {
		a.unexplained(s, &excerpt{growth: growth}, 1)
	} else {
		a.unexplained(s, nil, 1)
	}
}

// hexGrowth reads two texts as little-endian numbers in hex, separated by spaces. If just one of them
// differs, it returns the right one less the left, and otherwise 0.
func hexGrowth(left, right string) int {
	if len(left) != len(right) {
		return 0
	}
	start := scan.SpanBack(left, scan.CommonPrefix(left, right), scan.IsHex)
	end := scan.Span(left, len(left)-scan.CommonSuffix(left, right), scan.IsHex)
	if start >= end || scan.IsWord(scan.ByteAt(left, start-1)) || scan.IsWord(scan.ByteAt(left, end)) {
		return 0
	}
	var values [2]int
	for side, text := range [2]string{left[start:end], right[start:end]} {
		var number [8]byte
		if len(text) > 2*len(number) {
			return 0
		}
		if _, err := hex.Decode(number[:], []byte(text)); err != nil {
			return 0
		}
		values[side] = int(binary.LittleEndian.Uint64(number[:]))
	}
	return values[rightSide] - values[leftSide]
}

func (a *Analyzer) finishBytes() {
	switch e := a.ranges; {
	case e.epochs > a.pairing.unexplained:
		a.tally.add(kind{cause: report.Timestamp}, e.first, e.epochs)
	case e.epochs > 0:
		a.unexplained(spot{}, nil, e.epochs)
	}
}

// embeddedText accounts for a change in the strings of a binary, if it is one.
func (a *Analyzer) embeddedText(c *ByteChange) bool {
	const shortest = 6
	if !hasString(c.Left, shortest) || !hasString(c.Right, shortest) {
		return false
	}
	// The context may hold other changes, which have calls of their own.
	valid := utf8.Valid(c.Left) && utf8.Valid(c.Right)
	left, right := asText(c.Left, valid), asText(c.Right, valid)
	changed, _ := c.changed()
	before := min(c.Before, len(c.Left))
	focus := [2]int{len(asText(c.Left[:before], valid)) - 1, len(asText(c.Left[:before+len(changed)], valid))}
	e, counted := a.countedString(c, valid, focus[1]-focus[0])
	if !counted {
		e = a.reader.ExplainRange(left, right, focus[0], focus[1])
	}
	if len(e.Hits) > 0 && !believable(e) || len(e.Hits) == 0 && (!scan.All(e.Rest.Left, scan.IsText) || !scan.All(e.Rest.Right, scan.IsText)) {
		return false
	}
	if len(e.Hits) == 0 { // the digits of a time are text too, but its bytes seldom are
		if _, ok := a.embeddedTime(c); ok {
			return false
		}
	}
	a.record(a.view.Role, spot{}, e)
	return true
}

// countedString reports whether the first changed byte is the length of the string behind it, and
// if so returns that string's explanation. Where the string runs on out of sight, the
// byte must have grown by just as much as the values that the rules found in it.
func (a *Analyzer) countedString(c *ByteChange, valid bool, changed int) (*rules.Explanation, bool) {
	const shortest = 6
	if c.Before >= min(len(c.Left), len(c.Right)) || c.Left[c.Before] == c.Right[c.Before] {
		return nil, false
	}
	whole := true
	for _, data := range [2][]byte{c.Left[c.Before:], c.Right[c.Before:]} {
		length := int(data[0])
		start := 1 + scan.Span(string(data[1:min(len(data), 4)]), 0, func(c byte) bool { return c == 0 }) // it may have four bytes
		run := scan.Span(string(data), start, scan.IsText) - start
		if run < shortest || run != length && (run > length || start+run < len(data)) {
			return nil, false
		}
		whole = whole && run == length
	}
	left, right := asText(c.Left[c.Before+1:], valid), asText(c.Right[c.Before+1:], valid)
	e := a.reader.ExplainRange(left, right, 0, max(1, changed, scan.CommonPrefix(left, right)))
	return e, whole || e.Growth() == int(c.Right[c.Before])-int(c.Left[c.Before])
}

// believable reports whether there are hits, and none that arbitrary bytes could have caused.
func believable(e *rules.Explanation) bool {
	for _, h := range e.Hits {
		if h.Cause == report.LineEndings || len(h.Left)+len(h.Right) < 8 || !scan.All(h.Left+h.Right, scan.IsText) && len(h.Left) < 8 {
			return false
		}
	}
	return len(e.Hits) > 0
}

// hasString reports whether data holds n characters in a row, of one byte or of two.
func hasString(data []byte, n int) bool {
	run := 0
	for i, c := range data {
		if scan.IsText(c) {
			run++
			if run == n {
				return true
			}
		} else if c != 0 || i == 0 || data[i-1] == 0 {
			run = 0
		}
	}
	return false
}

// asText narrows UTF-16 and shortens runs of zeros, which pad a string to the size of its field.
// valid says that the data is UTF-8.
func asText(data []byte, valid bool) string {
	text := make([]byte, 0, len(data))
	for i, c := range data {
		if !valid && c >= utf8.RuneSelf { // set apart, so that it joins no word
			text = append(text, 1, c, 1)
			continue
		}
		wide := c == 0 && i > 0 && scan.IsText(data[i-1]) && (i > 1 && data[i-2] == 0 || i+2 < len(data) && scan.IsText(data[i+1]) && data[i+2] == 0)
		if !wide && (c != 0 || !bytes.HasSuffix(text, []byte{0})) {
			text = append(text, c)
		}
	}
	return string(text)
}

// embeddedTime reads the change as seconds since 1970. One in eight of all 32-bit numbers is a
// likely time, so it must be near the recorded builds, or be a 64-bit number.
func (a *Analyzer) embeddedTime(c *ByteChange) (seconds [2]int64, ok bool) {
	left, right := c.changed()
	if len(left) != len(right) || len(left) > 4 || len(c.Left) != len(c.Right) {
		return seconds, false
	}
	zeros := func(from int) bool {
		return from >= 0 && from+4 <= len(c.Left) && binary.BigEndian.Uint32(c.Left[from:]) == 0
	}
	for at := max(0, c.Before+len(left)-4); at <= c.Before && at+4 <= len(c.Left); at++ {
		for _, order := range [...]binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			seconds = [2]int64{int64(order.Uint32(c.Left[at:])), int64(order.Uint32(c.Right[at:]))}
			upperHalf := at + 4
			if order == binary.BigEndian {
				upperHalf = at - 4
			}
			wide := zeros(upperHalf) && !scan.All(string(c.Left[at:at+4])+string(c.Right[at:at+4]), scan.IsText)
			if rules.LikelyTimes(seconds) && (wide || a.reader.Known.NearBuilds(seconds)) {
				return seconds, true
			}
		}
	}
	return seconds, false
}
