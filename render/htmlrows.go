package render

import (
	"bytes"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// htmlRows makes the markup of a diff's rows. One markup serves both views: the style sheet lays
// a block of rows out in two columns or in one. It is terse because it is most of a page.
type htmlRows struct {
	hex         bool
	block       rowKind // of the open block, or zero
	highlighter highlighter
	markup      []byte
}

var (
	blockOpen = [...]string{
		changed:     `<div class="x">`,
		nearContext: `<div class="c">`,
		farContext:  `<details class="f"><summary>more context</summary><div class="c">`,
	}
	blockClose = [...]string{changed: "</div>\n", nearContext: "</div>\n", farContext: "</div></details>\n"}
)

// format returns r's markup, which is valid until the next call. Once that is written, the caller
// sets h.block to r.kind.
func (h *htmlRows) format(r row) []byte {
	m := h.markup[:0]
	if r.startsHunk && r.kind == farContext && h.block == farContext {
		m = append(m, `</div><hr><div class="c">`...) // one fold holds all between two changes
	} else if r.kind != h.block || r.startsHunk {
		m = append(m, blockClose[h.block]...)
		if r.startsHunk {
			m = append(m, "<hr>"...)
		}
		m = append(m, blockOpen[r.kind]...)
	}
	switch {
	case r.kind != changed:
		m = append(appendHTML(h.openCell(m, "<p", r.left), r.left.text), "</p>"...)
		m = append(appendHTML(h.openCell(m, "<p", r.right), r.right.text), "</p>"...)
	default:
		var marks [2][]span
		if r.left.present && r.right.present {
			marks = h.highlighter.compare(r.left.text, r.right.text, h.hex)
		}
		if r.left.present {
			m = append(appendChanged(h.openCell(m, "<del", r.left), r.left.text, marks[0], !h.hex), "</del>"...)
		}
		if r.right.present {
			m = append(appendChanged(h.openCell(m, "<ins", r.right), r.right.text, marks[1], !h.hex), "</ins>"...)
		}
	}
	h.markup = m
	return m
}

// closeBlock returns the markup that ends the rows.
func (h *htmlRows) closeBlock() string {
	closing := blockClose[h.block]
	h.block = 0
	return closing
}

func (h *htmlRows) openCell(m []byte, tag string, c cell) []byte {
	m = append(m, tag...)
	if !h.hex {
		m = strconv.AppendInt(append(m, " data-n="...), c.number, 10)
	}
	return append(m, '>')
}

// appendChanged appends a changed line with its marks. White space that changed, or that ends the
// line, is made visible if showSpace is set.
func appendChanged(dst, text []byte, marks []span, showSpace bool) []byte {
	appendMarked := appendHTML
	if showSpace {
		appendMarked = appendSpaced
	}
	done := 0
	for _, mark := range marks {
		dst = append(appendHTML(dst, text[done:mark.start]), "<b>"...)
		dst = append(appendMarked(dst, text[mark.start:mark.end]), "</b>"...)
		done = mark.end
	}
	trailing := max(done, len(bytes.TrimRight(text, " \t")))
	return appendMarked(appendHTML(dst, text[done:trailing]), text[trailing:])
}

// appendSpaced is appendHTML with tabs and spaces marked, but for single spaces between words.
func appendSpaced(dst, text []byte) []byte {
	done := 0
	for i := 0; i < len(text); i++ {
		if text[i] != ' ' && text[i] != '\t' {
			continue
		}
		start, open := i, `<i class="t">`
		if text[i] == ' ' {
			open = `<i class="s">`
			for i+1 < len(text) && text[i+1] == ' ' {
				i++
			}
			if i == start && i > 0 && i+1 < len(text) {
				continue
			}
		}
		dst = append(appendHTML(dst, text[done:start]), open...)
		dst = append(append(dst, text[start:i+1]...), "</i>"...)
		done = i + 1
	}
	return appendHTML(dst, text[done:])
}

// appendHTML appends text as the content of an element. Characters that cannot be seen, or told
// from a space, are spelled out.
func appendHTML(dst, text []byte) []byte {
	done := 0
	for i := 0; i < len(text); {
		c := text[i]
		if c >= ' ' && c < 0x7f && c != '<' && c != '&' {
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		dst = append(dst, text[done:i]...)
		switch {
		case c == '<':
			dst = append(dst, "&lt;"...)
		case c == '&':
			dst = append(dst, "&amp;"...)
		case unsafeRune(r), r == utf8.RuneError && size == 1, size > 1 && unicode.In(r, unicode.Cf, unicode.Zs):
			dst = append(appendEscape(append(dst, `<i class="e">`...), text[i:]), "</i>"...)
		default:
			dst = append(dst, text[i:i+size]...)
		}
		i += size
		done = i
	}
	return append(dst, text[done:]...)
}
