package render

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// unsafeRune reports whether r would act on a terminal or on the text around it, break a line, or
// be refused by XML.
func unsafeRune(r rune) bool {
	if r < 0xa0 {
		return r < ' ' && r != '\t' || r >= 0x7f
	}
	return r == '\u2028' || r == '\u2029' || r == '\ufffe' || r == '\uffff' || unicode.Is(unicode.Bidi_Control, r)
}

// appendEscape appends the visible spelling of the character that text starts with.
func appendEscape(dst, text []byte) []byte {
	switch r, size := utf8.DecodeRune(text); {
	case r == '\n':
		return append(dst, `\n`...)
	case r == '\r':
		return append(dst, `\r`...)
	case size == 1:
		return fmt.Appendf(dst, `\x%02x`, text[0])
	case r > 0xffff:
		return fmt.Appendf(dst, `\U%08x`, r)
	default:
		return fmt.Appendf(dst, `\u%04x`, r)
	}
}

// branch starts a heading of the text tree. Programs search for it anywhere in a line.
const branch = "├──"

// appendVisible appends text as one harmless line.
func appendVisible(dst, text []byte) []byte {
	start := 0
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c < 0x7f {
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if unsafeRune(r) || r == utf8.RuneError && size == 1 || r == '├' && bytes.HasPrefix(text[i:], []byte(branch)) {
			dst = appendEscape(append(dst, text[start:i]...), text[i:])
			start = i + size
		}
		i += size
	}
	return append(dst, text[start:]...)
}

// visible returns text as one harmless line.
func visible(text string) string {
	return string(appendVisible(make([]byte, 0, len(text)), []byte(text)))
}

// blankRunes are drawn as nothing, or as a space.
var blankRunes = []*unicode.RangeTable{unicode.Cf, unicode.Zs, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point}

const brailleBlank = '\u2800'

// isUnseen reports whether a reader would miss the character at text[i]: it is blank, or it makes the
// text look like another one, as "e" with U+0301 looks like "é". Of such twins, the one in NFC is plain.
func isUnseen(text []byte, i int) bool {
	r, size := utf8.DecodeRune(text[i:])
	if size == 1 {
		return false
	}
	if r == brailleBlank || unicode.In(r, blankRunes...) || !norm.NFC.IsNormal(text[i:i+size]) {
		return true
	}
	_, before := utf8.DecodeLastRune(text[:i])
	return !norm.NFC.IsNormal(text[i-before:i+size]) && norm.NFC.IsNormal(text[i-before:i])
}

// spelled is visible for names and values, in which the characters that cannot be seen are spelled
// out as well.
func spelled(text string) string {
	in := appendVisible(nil, []byte(text))
	var out []byte
	start := 0
	for i, c := range in {
		if c >= utf8.RuneSelf && isUnseen(in, i) {
			_, size := utf8.DecodeRune(in[i:])
			out = appendEscape(append(out, in[start:i]...), in[i:])
			start = i + size
		}
	}
	return string(out) + string(in[start:])
}
