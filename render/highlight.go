package render

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A span is a range of bytes in a line.
type span struct{ start, end int }

// maxAlignment bounds the table of the longest common subsequence. Past it, all between the common
// start and the common end of two lines counts as changed.
const maxAlignment = 1 << 14

// A highlighter finds the words that differ between two lines. It runs for every changed row, so
// it reuses its memory and aligns words only where comparing them in place fails.
type highlighter struct {
	text    [2][]byte
	words   [2][]span
	changed [2][]span
	table   []uint16
}

// compare returns the changed spans of each line, valid until the next call, or none if the lines
// have too little in common for that to help. In hex, a word is a byte.
func (h *highlighter) compare(left, right []byte, hex bool) [2][]span {
	h.text = [2][]byte{left, right}
	for side, text := range h.text {
		h.words[side] = appendWords(h.words[side][:0], text, hex)
		h.changed[side] = h.changed[side][:0]
	}
	a, b := h.words[0], h.words[1]
	for len(a) > 0 && len(b) > 0 && h.equal(a[0], b[0]) {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && h.equal(a[len(a)-1], b[len(b)-1]) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	switch {
	case hex && len(left) == len(right):
		h.compareColumns()
		return h.changed
	case len(a) == len(b) && 2*h.differing(a, b) <= len(a)+1:
		for i := range a {
			if !h.equal(a[i], b[i]) {
				left, right := h.narrow(a[i], b[i])
				h.mark(0, []span{left})
				h.mark(1, []span{right})
			}
		}
	case len(a)*len(b) <= maxAlignment:
		h.align(a, b)
	default:
		h.mark(0, a)
		h.mark(1, b)
	}
	if h.mostlyChanged(0) && h.mostlyChanged(1) {
		return [2][]span{}
	}
	return h.changed
}

// narrow returns the few digits in which two long words differ, or else the words.
func (h *highlighter) narrow(a, b span) (span, span) {
	size := a.end - a.start
	accented := h.text[0][a.end-1] >= utf8.RuneSelf || h.text[1][b.end-1] >= utf8.RuneSelf
	if size < 8 || size != b.end-b.start || accented {
		return a, b
	}
	from, to := 0, size
	for h.text[0][a.start+from] == h.text[1][b.start+from] {
		from++
	}
	for h.text[0][a.start+to-1] == h.text[1][b.start+to-1] {
		to--
	}
	if 4*(to-from) > size {
		return a, b
	}
	return span{a.start + from, a.start + to}, span{b.start + from, b.start + to}
}

// compareColumns marks each word that differs from the text in the same columns of the other line.
func (h *highlighter) compareColumns() {
	for side, words := range h.words {
		for i, word := range words {
			if !h.equal(word, word) {
				h.mark(side, words[i:i+1])
			}
		}
	}
}

func (h *highlighter) equal(a, b span) bool {
	return bytes.Equal(h.text[0][a.start:a.end], h.text[1][b.start:b.end])
}

func (h *highlighter) differing(a, b []span) (n int) {
	for i := range a {
		if !h.equal(a[i], b[i]) {
			n++
		}
	}
	return n
}

// align marks the words outside a longest common subsequence.
func (h *highlighter) align(a, b []span) {
	width := len(b) + 1
	h.table = slices.Grow(h.table[:0], (len(a)+1)*width)[:(len(a)+1)*width]
	clear(h.table)
	for i, word := range slices.Backward(a) {
		here, below := h.table[i*width:], h.table[(i+1)*width:]
		for j, other := range slices.Backward(b) {
			if h.text[0][word.start] == h.text[1][other.start] && h.equal(word, other) {
				here[j] = below[j+1] + 1
			} else {
				here[j] = max(below[j], here[j+1])
			}
		}
	}
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		switch {
		case h.equal(a[i], b[j]):
			i, j = i+1, j+1
		case h.table[(i+1)*width+j] >= h.table[i*width+j+1]:
			h.mark(0, a[i:i+1])
			i++
		default:
			h.mark(1, b[j:j+1])
			j++
		}
	}
	h.mark(0, a[i:])
	h.mark(1, b[j:])
}

// mark records a run of words as changed, and joins it to a span that ends at most a space before.
func (h *highlighter) mark(side int, words []span) {
	if len(words) == 0 {
		return
	}
	s, spans := span{words[0].start, words[len(words)-1].end}, h.changed[side]
	if n := len(spans) - 1; n >= 0 && (spans[n].end == s.start || spans[n].end+1 == s.start && h.text[side][s.start-1] == ' ') {
		spans[n].end = s.end
		return
	}
	h.changed[side] = append(spans, s)
}

func (h *highlighter) mostlyChanged(side int) bool {
	size := 0
	for _, s := range h.changed[side] {
		size += s.end - s.start
	}
	return 10*size > 9*len(h.text[side])
}

// appendWords splits text into runs of letters and digits, runs of spaces, and single characters.
func appendWords(words []span, text []byte, hex bool) []span {
	for start := 0; start < len(text); {
		end := start + 1
		switch c := text[start]; {
		case c >= utf8.RuneSelf:
			_, size := utf8.DecodeRune(text[start:])
			end = start + size
		case isAlphanumeric(c):
			for end < len(text) && isAlphanumeric(text[end]) && (!hex || end-start < 2) {
				end++
			}
		case c == ' ':
			for end < len(text) && text[end] == ' ' {
				end++
			}
		}
		for end < len(text) && text[end] >= utf8.RuneSelf && !norm.NFC.Properties(text[end:]).BoundaryBefore() {
			_, size := utf8.DecodeRune(text[end:]) // an accent stays with its letter
			end += size
		}
		words, start = append(words, span{start, end}), end
	}
	return words
}

func isAlphanumeric(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 26 }
