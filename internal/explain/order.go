package explain

import (
	"strings"
	"unicode"

	"bindiff/internal/part"
)

// A sorting counts how often the neighbours in a sequence obey each of two collations.
type sorting struct {
	previous           string
	started            bool
	pairs              int
	notBytes, notWords int // neighbours out of order as bytes, and as in a dictionary
}

func (s *sorting) add(text string) {
	const enough = 2000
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

// restart begins a new stretch of the sequence.
func (s *sorting) restart(text string) {
	s.previous, s.started = strings.Clone(text[:min(len(text), maxValue)]), true
}

// inDictionaryOrder approximates the collation of a language's locale: case is ignored, and
// punctuation is either ignored or comes first, depending on the C library.
func inDictionaryOrder(first, second string) bool {
	for _, punctuation := range [...]rune{-1, ' '} {
		fold := func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return punctuation
		}
		if strings.Map(fold, first) <= strings.Map(fold, second) {
			return true
		}
	}
	return false
}

// orderEvidence tells whether each side of a view is sorted, but under another collation.
type orderEvidence [2]sorting

func sortKey(row *part.Row) string {
	if row.Key != "" {
		return row.Key
	}
	return row.Text
}

func (o *orderEvidence) context(row part.Row) {
	for side := range o {
		o[side].restart(sortKey(&row))
	}
}

func (o *orderEvidence) add(left, right []part.Row) {
	for side, rows := range [2][]part.Row{left, right} {
		for i := range rows {
			o[side].add(sortKey(&rows[i]))
		}
	}
}

func (o *orderEvidence) twoCollations() bool {
	sorted := func(bytes, words *sorting) bool {
		faults, signs := bytes.notBytes+words.notWords, bytes.notWords+words.notBytes
		return 10*faults <= bytes.pairs+words.pairs && signs > 2*faults
	}
	return sorted(&o[leftSide], &o[rightSide]) || sorted(&o[rightSide], &o[leftSide])
}
