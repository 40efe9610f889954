package rules

import (
	"strings"
	"unicode/utf8"

	"bindiff/internal/explain/scan"
)

// One character in two encodings, or next to what an ASCII locale prints for it.
var characterRule = rule{
	name: "character", apply: (*Reader).character,
	matches: []string{"cannot open ⟦‘file’¦'file'⟧", "Ren⟦é¦Ã©⟧ Dupont", "Ren⟦é¦?⟧ Dupont"},
	rejects: []string{"Are you sure⟦?¦!⟧", "Ren⟦é¦a⟧ Dupont"},
}

func (r *Reader) character() bool {
	for back := r.backInCharacter(); back >= 0; back-- {
		left, right := r.from(back)
		if l, m := respelled(left, right); l > 0 && r.accept(back, left[:l], right[:m], respelling) {
			return true
		}
		if m, l := respelled(right, left); l > 0 && r.accept(back, left[:l], right[:m], respelling) {
			return true
		}
	}
	return false
}

// backInCharacter returns how far before the change its UTF-8 sequence starts on the left.
func (r *Reader) backInCharacter() (back int) {
	for back < min(r.back, utf8.UTFMax-1) && !utf8.RuneStart(r.previous(back-1)) && r.previous(back) >= utf8.RuneSelf {
		back++
	}
	return back
}

// respelled returns the sizes of text's first character and of its other spelling in other, or 0.
func respelled(text, other string) (size, otherSize int) {
	char, size := utf8.DecodeRuneInString(text)
	if size < 2 {
		return 0, 0
	}
	spellings := []string{scan.FromLatin1(text[:size]), strings.Repeat("\uFFFD", size), "\uFFFD", strings.Repeat("?", size), "?"}
	if char < 0x100 {
		spellings = append(spellings, string([]byte{byte(char)}))
	}
	switch char {
	case '‘', '’':
		spellings = append(spellings, "'", "`")
	case '“', '”', '„', '«', '»':
		spellings = append(spellings, `"`, "'", "`")
	case '©':
		spellings = append(spellings, "(C)", "(c)")
	case '‐', '−':
		spellings = append(spellings, "-")
	}
	for _, spelling := range spellings {
		if strings.HasPrefix(other, spelling) && spelling != text[:size] {
			return size, len(spelling)
		}
	}
	return 0, 0
}
