package explain

import (
	"strings"
	"unicode/utf8"

	"bindiff/diff/report"
)

var (
	locale     = kind{cause: report.Locale}
	respelling = kind{cause: report.Locale, tentative: true}
)

// character recognises one character in two encodings, or next to what an ASCII locale prints for it.
func (r *rules) character() bool {
	back := 0
	for left, _ := r.from(0); back < min(r.back, utf8.UTFMax-1) && left != "" && !utf8.RuneStart(left[0]) && r.before(back)[r.at[leftSide]-back-1] >= 0x80; {
		back++
		left, _ = r.from(back)
	}
	for ; back >= 0; back-- {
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

// respelled returns the sizes of text's first character and of its other spelling in other, or 0.
func respelled(text, other string) (size, otherSize int) {
	char, size := utf8.DecodeRuneInString(text)
	if size < 2 {
		return 0, 0
	}
	spellings := []string{fromLatin1(text[:size]), strings.Repeat("\uFFFD", size), "\uFFFD", strings.Repeat("?", size), "?"}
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

// number recognises one number with the decimal mark or the digit groups of two locales.
func (r *rules) number() bool {
	back := r.backOver(func(c byte) bool { return isDigit(c) || c == '.' || c == ',' })
	left, right := r.from(back)
	if isWord(byteAt(r.before(back), r.at[leftSide]-back-1)) {
		return false
	}
	for _, leftMark := range []byte(".,") {
		for _, rightMark := range []byte(".,") {
			l, n := readNumber(left, leftMark)
			if m, k := readNumber(right, rightMark); n > 0 && l == m && r.accept(back, left[:n], right[:k], respelling) {
				return true
			}
		}
	}
	return false
}

// readNumber returns the number that text starts with, without groups and with a decimal point.
func readNumber(text string, mark byte) (number string, size int) {
	size = span(text, 0, isDigit)
	if size == 0 {
		return "", 0
	}
	number = text[:size]
	for grouped := size <= 3; grouped; {
		grouped = false
		for _, separator := range [...]string{",", ".", "'", "’", "\u00a0", "\u202f"} {
			from := size + len(separator)
			if separator[0] != mark && strings.HasPrefix(text[size:], separator) && span(text, from, isDigit) == from+3 {
				number, size, grouped = number+text[from:from+3], from+3, true
				break
			}
		}
	}
	if end := span(text, size+1, isDigit); byteAt(text, size) == mark && end > size+1 {
		number, size = number+"."+text[size+1:end], end
	}
	if c := byteAt(text, size); (c == '.' || c == ',') && isDigit(byteAt(text, size+1)) {
		return "", 0 // a list or a version
	}
	return number, size
}

// localeName recognises the recorded name of the build's locale.
func (r *rules) localeName() bool {
	back, left, right := r.token(isName)
	isLocale := func(name string) bool {
		name, _, _ = strings.Cut(name, ".")
		return name == "C" || name == "POSIX" || len(name) == 5 && all(name[:2], isLower) && name[2] == '_' && all(name[3:], isUpper)
	}
	if !isLocale(left) || !isLocale(right) {
		return false
	}
	lead := r.before(back)
	variable := containsAny(lead[max(0, len(lead)-20):], "LANG", "LC_")
	return (variable || strings.Contains(left+right, ".")) && r.accept(back, left, right, locale)
}

// commonWords are frequent in a program's messages, and peculiar to one language.
var commonWords = [...]wordList{
	{words: "the and of to with this for not is are from usage display print exit show help output instead when"},
	{words: "le les des du et est pour pas une avec dans sur afficher quitter utilisation aide fichier cette ne aux"},
	{words: "der die das und nicht ist mit von für eine ein werden wird anzeigen beenden aufruf hilfe datei diese oder ausgeben"},
	{words: "el los las y para muestra ayuda fichero archivo modo empleo esta finaliza sale"},
	{words: "il gli di che non questo mostra esce aiuto della delle sono viene"},
	{words: "het een van niet voor deze tonen stoppen gebruik bestand wordt hulptekst"},
}

// languageOf returns the index of the one language whose common words a text clearly has, or -1.
func languageOf(text string) int {
	var counts [len(commonWords)]int
	total, best := 0, 0
	for word := range strings.FieldsSeq(text) {
		if word = strings.ToLower(strings.TrimRight(word, ".,:;")); !all(word, isWord) {
			continue
		}
		for language := range commonWords {
			if commonWords[language].has(word) {
				if total, counts[language] = total+1, counts[language]+1; counts[language] > counts[best] {
					best = language
				}
			}
		}
	}
	if counts[best] < 2 || 4*counts[best] < 3*total {
		return -1
	}
	return best
}

// translated reports whether two lines are in two languages, yet have the same numbers.
func translated(left, right string) bool {
	if len(left) > maxValue || len(right) > maxValue || strings.Count(left, " ") < 2 || strings.Count(right, " ") < 2 {
		return false
	}
	l := languageOf(left)
	if l < 0 {
		return false
	}
	digits := func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}
	r := languageOf(right)
	return r >= 0 && l != r && strings.Map(digits, left) == strings.Map(digits, right)
}
