package explain

import (
	"strings"
	"sync"
)

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }
func isHex(c byte) bool    { return isDigit(c) || (c|0x20)-'a' < 6 }
func isSpace(c byte) bool  { return c == ' ' || c == '\t' }

// isWord reports whether c can be in a word of any script.
func isWord(c byte) bool { return isAlnum(c) || c >= 0x80 }

// isName reports whether c can be in the name of a file, a host or a symbol.
func isName(c byte) bool {
	return isWord(c) || c == '.' || c == '-' || c == '_' || c == '+' || c == '~'
}

// span returns the end of the run of bytes in the class that starts at s[from].
func span(s string, from int, in func(byte) bool) int {
	for from < len(s) && in(s[from]) {
		from++
	}
	return from
}

// spanBack returns the start of the run of bytes in the class that ends before s[end].
func spanBack(s string, end int, in func(byte) bool) int {
	for end > 0 && in(s[end-1]) {
		end--
	}
	return end
}

// all reports whether s is not empty and wholly in the class.
func all(s string, in func(byte) bool) bool { return s != "" && span(s, 0, in) == len(s) }

// some reports whether a byte of s is in the class.
func some(s string, in func(byte) bool) bool {
	for i := range len(s) {
		if in(s[i]) {
			return true
		}
	}
	return false
}

// byteAt returns s[i], or 0 outside s.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// A wordList is a set of words, which is indexed when first used so that start-up costs nothing.
type wordList struct {
	words string
	once  sync.Once
	index map[string]bool
}

func (l *wordList) has(word string) bool {
	l.once.Do(func() {
		l.index = map[string]bool{}
		for word := range strings.FieldsSeq(l.words) {
			l.index[word] = true
		}
	})
	return l.index[word]
}

func (l *wordList) hasAny(words []string) bool {
	for _, word := range words {
		if l.has(word) {
			return true
		}
	}
	return false
}

// lowerWords splits text into lower-case runs of letters, also where a capital starts one.
func lowerWords(text string) []string {
	var words []string
	lower := []byte(text)
	for i, c := range lower {
		if isUpper(c) {
			lower[i] = c | 0x20
		}
	}
	folded := string(lower)
	for i := 0; i < len(text); {
		if !isLetter(text[i]) {
			i++
			continue
		}
		end := span(text, span(text, i, isUpper), isLower)
		words = append(words, folded[i:end])
		i = end
	}
	return words
}
