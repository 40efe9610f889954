package rules

import (
	"strings"

	"bindiff/internal/explain/scan"
)

// One number with the decimal mark or the digit groups of two locales.
var numberRule = rule{
	name: "number", apply: (*Reader).number,
	matches: []string{"ratio ⟦3.14¦3,14⟧", "total ⟦1,234,567.5¦1.234.567,5⟧ bytes"},
	rejects: []string{"price ⟦1,50¦1,60⟧"},
}

func (r *Reader) number() bool {
	back := r.backOver(func(c byte) bool { return scan.IsDigit(c) || c == '.' || c == ',' })
	left, right := r.from(back)
	if scan.IsWord(r.previous(back)) {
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
	size = scan.Span(text, 0, scan.IsDigit)
	if size == 0 {
		return "", 0
	}
	number = text[:size]
	for grouped := size <= 3; grouped; {
		grouped = false
		for _, separator := range [...]string{",", ".", "'", "’", "\u00a0", "\u202f"} {
			from := size + len(separator)
			if separator[0] != mark && strings.HasPrefix(text[size:], separator) && scan.Span(text, from, scan.IsDigit) == from+3 {
				number, size, grouped = number+text[from:from+3], from+3, true
				break
			}
		}
	}
	if end := scan.Span(text, size+1, scan.IsDigit); scan.ByteAt(text, size) == mark && end > size+1 {
		number, size = number+"."+text[size+1:end], end
	}
	if c := scan.ByteAt(text, size); (c == '.' || c == ',') && scan.IsDigit(scan.ByteAt(text, size+1)) {
		return "", 0 // a list or a version
	}
	return number, size
}
