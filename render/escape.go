package render

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"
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
