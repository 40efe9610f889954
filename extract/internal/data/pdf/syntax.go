package pdf

import (
	"bytes"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
)

// A value is a PDF object (ISO 32000-1, 7.3), or a keyword. Single values keep their spelling.
type value struct {
	text  string  // "<<" for a dictionary, "[" for an array, "12 0 R" for a reference
	items []value // a dictionary's keys and values alternate
}

// get returns a dictionary's entry, or the zero value.
func (v value) get(key string) value {
	for i := 0; v.text == "<<" && i+1 < len(v.items); i += 2 {
		if v.items[i].text == key {
			return v.items[i+1]
		}
	}
	return value{}
}

// number is a non-negative integer's value, or -1.
func (v value) number() int {
	if v.text == "" || v.text[0] < '0' || v.text[0] > '9' {
		return -1
	}
	if n, err := strconv.Atoi(v.text); err == nil {
		return n
	}
	return -1
}

// target is the number of the object that a reference names, or -1.
func (v value) target() int {
	if !strings.HasSuffix(v.text, " R") {
		return -1
	}
	return value{text: v.text[:strings.IndexByte(v.text, ' ')]}.number()
}

type parser struct {
	*cursor.Cursor
	data   []byte
	budget cursor.Budget // for the values of one object
}

func newParser(data []byte) *parser { return &parser{Cursor: cursor.Big(data), data: data} }

const (
	spaces     = "\x00\t\n\f\r "
	delimiters = spaces + "()<>[]{}/%"
)

func (p *parser) rest() []byte { return p.data[p.Pos():] }

// token returns the next token, which may be a comment, or "" at the end.
func (p *parser) token() string {
	p.Bytes(p.Left() - len(bytes.TrimLeft(p.rest(), spaces)))
	if !p.More() {
		return ""
	}
	rest, n := p.rest(), 1
	upTo := func(ends string) int {
		for i, c := range rest[1:] {
			if strings.IndexByte(ends, c) >= 0 {
				return i + 1
			}
		}
		return len(rest)
	}
	switch c := rest[0]; {
	case c == '%':
		n = upTo("\r\n")
	case c == '(':
		n = stringLength(rest)
	case (c == '<' || c == '>') && len(rest) > 1 && rest[1] == c:
		n = 2
	case c == '<':
		n = upTo(">") + 1
	case c == '/' || strings.IndexByte(delimiters, c) < 0:
		n = upTo(delimiters)
	}
	return string(p.Bytes(n))
}

func stringLength(b []byte) int {
	for i, depth := 0, 0; i < len(b); i++ {
		switch b[i] {
		case '\\':
			i++
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(b)
}

func (p *parser) value(depth int) value {
	v := value{text: p.token()}
	closer := ">>"
	if v.text == "[" {
		closer = "]"
	} else if v.text != "<<" {
		return v
	}
	if depth > sheet.MaxDepth {
		p.Failf("objects nest too deeply")
	}
	for ; p.OK(); p.Keep(&p.budget, 1) {
		switch item, n := p.value(depth+1), len(v.items); {
		case item.text == closer:
			return v
		case item.text == "":
			p.Failf("%s is missing", closer)
		case item.text[0] == '%': // left to the layout
		case item.text == "R" && n >= 2 && v.items[n-2].number() >= 0:
			v.items = append(v.items[:n-2], value{text: v.items[n-2].text + " " + v.items[n-1].text + " R"})
		default:
			v.items = append(v.items, item)
		}
	}
	return v
}
