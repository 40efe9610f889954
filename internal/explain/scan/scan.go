// Package scan holds the small tools with which rules read text. All work on bytes.
package scan

import (
	"slices"
	"strings"
	"sync"
)

// IsDigit reports whether c is one of 0-9.
func IsDigit(c byte) bool { return c-'0' < 10 }

// IsLower reports whether c is one of a-z.
func IsLower(c byte) bool { return c-'a' < 26 }

// IsUpper reports whether c is one of A-Z.
func IsUpper(c byte) bool { return c-'A' < 26 }

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return IsLower(c | caseBit) }

// IsAlnum reports whether c is an ASCII letter or digit.
func IsAlnum(c byte) bool { return IsDigit(c) || IsLetter(c) }

// IsHex reports whether c is a hexadecimal digit.
func IsHex(c byte) bool { return IsDigit(c) || (c|caseBit)-'a' < 6 }

// IsSpace reports whether c is a space or a tab.
func IsSpace(c byte) bool { return c == ' ' || c == '\t' }

// IsText reports whether c is printable ASCII, a newline or a tab.
func IsText(c byte) bool { return ' ' <= c && c <= '~' || c == '\n' || c == '\t' }

const caseBit = 'a' - 'A'

// IsWord reports whether c can be in a word of any script.
func IsWord(c byte) bool { return IsAlnum(c) || c >= 0x80 }

// IsName reports whether c can be in the name of a file, a host or a symbol.
func IsName(c byte) bool {
	return IsWord(c) || c == '.' || c == '-' || c == '_' || c == '+' || c == '~'
}

// Span returns the end of the run of bytes in the class that starts at s[from].
func Span(s string, from int, in func(byte) bool) int {
	for from < len(s) && in(s[from]) {
		from++
	}
	return from
}

// SpanBack returns the start of the run of bytes in the class that ends before s[end].
func SpanBack(s string, end int, in func(byte) bool) int {
	for end > 0 && in(s[end-1]) {
		end--
	}
	return end
}

// All reports whether s is not empty and wholly in the class.
func All(s string, in func(byte) bool) bool { return s != "" && Span(s, 0, in) == len(s) }

// Some reports whether a byte of s is in the class.
func Some(s string, in func(byte) bool) bool {
	for i := range len(s) {
		if in(s[i]) {
			return true
		}
	}
	return false
}

// ByteAt returns s[i], or 0 outside s.
func ByteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// CommonPrefix returns how many bytes a and b share at their starts.
func CommonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// CommonSuffix returns how many bytes a and b share at their ends.
func CommonSuffix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// A WordSet is a set of words, which is indexed when first used so that start-up costs nothing.
type WordSet struct {
	words string
	once  sync.Once
	index map[string]bool
}

// Words returns the set of the words in a list that spaces separate.
func Words(list string) *WordSet { return &WordSet{words: list} }

// Has reports whether the word is in the set.
func (l *WordSet) Has(word string) bool {
	l.once.Do(func() {
		l.index = map[string]bool{}
		for word := range strings.FieldsSeq(l.words) {
			l.index[word] = true
		}
	})
	return l.index[word]
}

// HasAny reports whether one of the words is in the set.
func (l *WordSet) HasAny(words []string) bool { return slices.ContainsFunc(words, l.Has) }

// LowerWords splits text into lower-case runs of letters, also where a capital starts one.
func LowerWords(text string) []string {
	var words []string
	folded := Lower(text)
	for i := 0; i < len(text); {
		if !IsLetter(text[i]) {
			i++
			continue
		}
		end := Span(text, Span(text, i, IsUpper), IsLower)
		words = append(words, folded[i:end])
		i = end
	}
	return words
}

// Lower puts ASCII letters in lower case, and leaves every other byte where it is.
func Lower(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if IsUpper(c) {
			lower[i] = c | caseBit
		}
	}
	return string(lower)
}

// LastWords returns the last n words.
func LastWords(words []string, n int) []string { return words[max(0, len(words)-n):] }

// Tail returns the last n bytes of text.
func Tail(text string, n int) string { return text[max(0, len(text)-n):] }

// ContainsAny reports whether text holds one of the parts.
func ContainsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// HasAnySuffix reports whether text ends in one of the suffixes.
func HasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// Extension returns the letters behind a name's last dot, if they can be a file's type.
func Extension(name string) string {
	const longest = 5
	dot := strings.LastIndexByte(name, '.')
	if ext := name[dot+1:]; dot > 0 && len(ext) <= longest && IsLetter(ByteAt(ext, 0)) && All(ext, IsAlnum) {
		return ext
	}
	return ""
}

// FromLatin1 reads each byte of text as one character.
func FromLatin1(text string) string {
	runes := make([]rune, len(text))
	for i := range runes {
		runes[i] = rune(text[i])
	}
	return string(runes)
}
