// Package glob matches whole names against shell patterns in which * also matches "/".
package glob

import (
	"strings"
	"unicode/utf8"
)

// Special is the characters that do not stand for themselves in a pattern.
const Special = "*?["

// Quote returns the pattern that matches only name. It puts each Special character in brackets, and
// any other that the caller picks by its offset and value.
func Quote(name string, also func(at int, r rune) bool) string {
	var pattern strings.Builder
	for at, r := range name {
		if strings.ContainsRune(Special, r) || also(at, r) {
			pattern.WriteString("[" + string(r) + "]")
		} else {
			pattern.WriteRune(r)
		}
	}
	return pattern.String()
}

// Match reports whether name matches pattern: * is any text, ? is any character, and [a-z] or
// [!a-z] is one in or outside a set. A [ that is never closed stands for itself, so every pattern
// is valid.
func Match(pattern, name string) bool {
	starred := false
	var retryPattern, retryName string // where to resume if the last * must take one more character
	for pattern != "" || name != "" {
		if pattern != "" && pattern[0] == '*' {
			pattern = pattern[1:]
			starred, retryPattern, retryName = true, pattern, name
			continue
		}
		if pattern != "" && name != "" {
			_, size := utf8.DecodeRuneInString(name)
			if rest, ok := matchOne(pattern, name[:size]); ok {
				pattern, name = rest, name[size:]
				continue
			}
		}
		if !starred || retryName == "" {
			return false
		}
		_, size := utf8.DecodeRuneInString(retryName)
		retryName = retryName[size:]
		pattern, name = retryPattern, retryName
	}
	return true
}

// matchOne matches a character against the first item of pattern, and returns the other items.
func matchOne(pattern, char string) (rest string, ok bool) {
	if set, rest, negated, closed := cutSet(pattern); closed {
		return rest, inSet([]rune(set), []rune(char)[0]) != negated
	}
	_, size := utf8.DecodeRuneInString(pattern)
	return pattern[size:], pattern[0] == '?' || pattern[:size] == char
}

func cutSet(pattern string) (set, rest string, negated, closed bool) {
	if pattern[0] != '[' {
		return "", "", false, false
	}
	start := 1
	if negated = len(pattern) > 1 && pattern[1] == '!'; negated {
		start++
	}
	for end := start + 1; end < len(pattern); end++ { // a ] that comes first is a member
		if pattern[end] == ']' {
			return pattern[start:end], pattern[end+1:], negated, true
		}
	}
	return "", "", false, false
}

func inSet(set []rune, r rune) bool {
	for i := 0; i < len(set); i++ {
		low, high := set[i], set[i]
		if i+2 < len(set) && set[i+1] == '-' {
			high, i = set[i+2], i+2
		}
		if low <= r && r <= high {
			return true
		}
	}
	return false
}
