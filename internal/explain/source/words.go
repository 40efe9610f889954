package source

import (
	"iter"
	"math/bits"
	"strings"

	"github.com/zeebo/xxh3"
)

// wordBytes marks what words are made of: letters, digits, "_" and all that is not ASCII.
var wordBytes = func() (is [256]bool) {
	for c := range is {
		is[c] = c >= 0x80 || c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return is
}()

// wordsIn yields the words of a text. The letter of \n or \t, and the -D of a compiler's
// definition, are not part of the word that follows.
func wordsIn[T string | []byte](text T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := 0; i < len(text); i++ {
			if !wordBytes[text[i]] {
				continue
			}
			start := i
			for i < len(text) && wordBytes[text[i]] {
				i++
			}
			if start > 0 && isPrefix(text[start-1], text[start]) {
				start++
			}
			if start < i && !yield(text[start:i]) {
				return
			}
		}
	}
}

func isPrefix(sign, letter byte) bool {
	if sign == '\\' {
		return letter == 'n' || letter == 't'
	}
	return sign == '-' && letter == 'D'
}

func hasWord(text, word string) bool {
	if !strings.Contains(text, word) {
		return false
	}
	for each := range wordsIn(text) {
		if each == word {
			return true
		}
	}
	return false
}

func isNumber(word string) bool { return '0' <= word[0] && word[0] <= '9' }

// A wordSet is a Bloom filter of a file's words, of about a sixteenth of the file's size.
type wordSet []uint64

func newWordSet(text []byte) wordSet {
	const bytesPerSlot, fewestSlots = 128, 16
	set := make(wordSet, max(len(text)/bytesPerSlot, fewestSlots))
	for word := range wordsIn(text) {
		slot, mask := set.position(xxh3.Hash(word))
		set[slot] |= mask
	}
	return set
}

func hashOf(word string) uint64 { return xxh3.HashString(word) }

// position picks a slot by the high bits of a hash, and four bits in it by the low ones.
func (s wordSet) position(hash uint64) (slot, mask uint64) {
	slot, _ = bits.Mul64(hash, uint64(len(s)))
	return slot, 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63)
}

func (s wordSet) mayHold(hash uint64) bool {
	slot, mask := s.position(hash)
	return s[slot]&mask == mask
}
