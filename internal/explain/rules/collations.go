package rules

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Collations tells whether each of two sequences is sorted, one as bytes and one as in a dictionary.
type Collations [2]sorting

// A sorting counts how often the neighbours in a sequence obey each of two collations.
type sorting struct {
	previous           string
	started            bool
	pairs              int
	notBytes, notWords int // neighbours out of order as bytes, and as in a dictionary
}

// Add gives a side's next item.
func (c *Collations) Add(side int, text string) {
	const enough = 2000
	s := &c[side]
	if s.pairs >= enough {
		return
	}
	if s.started {
		s.pairs++
		if s.previous > text {
			s.notBytes++
		}
		if !inDictionaryOrder(s.previous, text) {
			s.notWords++
		}
	}
	s.restart(text)
}

// Restart begins a new stretch of both sequences, behind an item that they share.
func (c *Collations) Restart(text string) {
	c[leftSide].restart(text)
	c[rightSide].restart(text)
}

func (s *sorting) restart(text string) {
	const longest = 200
	s.previous, s.started = strings.Clone(text[:min(len(text), longest)]), true
}

// inDictionaryOrder approximates the collation of a language's locale: case is ignored, and
// punctuation is either ignored or comes first, depending on the C library.
func inDictionaryOrder(first, second string) bool {
	return inFoldedOrder(first, second, true) || inFoldedOrder(first, second, false)
}

// inFoldedOrder reads the texts only as far as they agree, since every changed line comes here.
func inFoldedOrder(first, second string, skipPunctuation bool) bool {
	for {
		var a, b rune
		a, first = nextFolded(first, skipPunctuation)
		b, second = nextFolded(second, skipPunctuation)
		if a != b || a == 0 {
			return a <= b
		}
	}
}

// nextFolded returns the next letter or digit in lower case, a space for punctuation, or 0 at the end.
func nextFolded(text string, skipPunctuation bool) (folded rune, rest string) {
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		text = text[size:]
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r), text
		}
		if !skipPunctuation {
			return ' ', text
		}
	}
	return 0, ""
}

// Differ reports whether the sides are sorted under different collations, but for a tenth of their items.
func (c *Collations) Differ() bool {
	sorted := func(bytes, words *sorting) bool {
		faults, signs := bytes.notBytes+words.notWords, bytes.notWords+words.notBytes
		return 10*faults <= bytes.pairs+words.pairs && signs > 2*faults
	}
	return sorted(&c[leftSide], &c[rightSide]) || sorted(&c[rightSide], &c[leftSide])
}
