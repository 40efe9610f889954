package render

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"
)

// htmlRows makes the markup of a diff's rows. One markup serves both views: the style sheet lays
// a block of rows out in two columns or in one. It is terse because it is most of a page.
//
// A block of changed rows has all its removed lines before its added ones, as a browser selects
// text in the order of the markup.
type htmlRows struct {
	hex         bool
	highlighter highlighter

	last   rowShape // of the open block's last row; zero if none is open
	added  []byte   // the block's added lines, which wait for its end
	next   rowShape // of the row that was formatted
	markup []byte   // of that row: what starts a block, if it does, and then its cells
	starts bool
	right  int // where its added line is in markup
}

type rowShape struct {
	kind        rowKind
	left, right bool
	alone       bool // it has a block to itself
}

// longestBlock bounds the bytes of added lines that wait.
const longestBlock = 1 << 20

var (
	blockOpen = [...]string{
		changed:     `<div class="x">`,
		nearContext: `<div class="c">`,
		farContext:  `<details class="f"><summary>more context</summary><div class="c">`,
	}
	blockClose = [...]string{changed: "</div>\n", nearContext: "</div>\n", farContext: "</div></details>\n"}
)

// format returns r's markup, to be measured; keep then writes it. A changed row may be given an id.
func (h *htmlRows) format(r row, id string) []byte {
	h.next = rowShape{r.kind, r.left.present, r.right.present, id != ""}
	m := h.appendOpening(h.markup[:0], r, id)
	h.starts = len(m) > 0
	if r.kind != changed {
		m = append(appendHTML(h.openCell(m, "<p", r.left), r.left.text), "</p>"...)
		m = append(appendHTML(h.openCell(m, "<p", r.right), r.right.text), "</p>"...)
		h.markup, h.right = m, len(m)
		return m
	}
	var marks [2][]span
	if r.left.present && r.right.present {
		marks = h.highlighter.compare(r.left.text, r.right.text, h.hex)
	}
	if r.left.present {
		m = append(appendChanged(h.openCell(m, "<del", r.left), r.left.text, marks[0], !h.hex), "</del>"...)
	}
	h.right = len(m)
	if r.right.present {
		m = append(appendChanged(h.openCell(m, "<ins", r.right), r.right.text, marks[1], !h.hex), "</ins>"...)
	}
	h.markup = m
	return m
}

// appendOpening appends what ends the open block and starts r's, unless r belongs to the open one.
func (h *htmlRows) appendOpening(m []byte, r row, id string) []byte {
	if r.startsHunk && r.kind == farContext && h.last.kind == farContext {
		return append(m, `</div><hr><div class="c">`...) // one fold holds all between two changes
	}
	if !r.startsHunk && h.next.continues(h.last) && len(h.added) < longestBlock {
		return m
	}
	m = append(m, blockClose[h.last.kind]...)
	m = append(m, when(r.startsHunk, "<hr>")...)
	if id != "" {
		return append(m, `<div class="x" id="`+id+`">`...)
	}
	return append(m, blockOpen[r.kind]...)
}

// continues reports whether a row can follow another in a block. Each column is filled from the top,
// so one that has ended cannot go on.
func (s rowShape) continues(last rowShape) bool {
	resumes := s.left && !last.left || s.right && !last.right
	return s.kind == last.kind && !resumes && !s.alone && !last.alone
}

// keep appends what can be written so far, with the row that was formatted last.
func (h *htmlRows) keep(dst []byte) []byte {
	if h.starts {
		dst, h.added = append(dst, h.added...), h.added[:0]
	}
	h.added, h.last = append(h.added, h.markup[h.right:]...), h.next
	return append(dst, h.markup[:h.right]...)
}

// closeBlock returns the markup that ends the rows.
func (h *htmlRows) closeBlock() string {
	closing := string(h.added) + blockClose[h.last.kind]
	h.added, h.last = h.added[:0], rowShape{}
	return closing
}

func (h *htmlRows) openCell(m []byte, tag string, c cell) []byte {
	m = append(m, tag...)
	if !h.hex && c.number != noNumber {
		m = strconv.AppendInt(append(m, " data-n="...), c.number, 10)
	}
	return append(m, '>')
}

// nameMarkup returns a name as the content of an element, so that no other name looks the same. One
// that may be written from the right is isolated, or it would change places with its neighbour.
func nameMarkup(name string) string {
	markup := string(appendSpaced(nil, []byte(name)))
	if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return `<bdi dir="ltr">` + markup + "</bdi>"
	}
	return markup
}

// pathMarkup is nameMarkup for the names that lead to a node.
func pathMarkup(path []string) string {
	names := shortPath(path)
	for i, name := range names {
		names[i] = nameMarkup(name)
	}
	return strings.Join(names, " › ")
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
		case unsafeRune(r), r == utf8.RuneError && size == 1, isUnseen(text, i):
			dst = append(appendEscape(append(dst, `<i class="e">`...), text[i:]), "</i>"...)
		default:
			dst = append(dst, text[i:i+size]...)
		}
		i += size
		done = i
	}
	return append(dst, text[done:]...)
}
