package jsondoc

import (
	"bytes"
	"iter"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/sheet"
	"bindiff/extract/internal/kit/spacing"
)

// The kinds of token.
const (
	start = iota
	opening
	closing
	key
	colon
	comma
	value
)

var kindNames = []string{
	"the start", "an opening bracket", "a closing bracket", "a key", "a colon", "a comma", "a value",
}

type token struct {
	kind, after int // of this token and the one before
	space, text []byte
	depth       int // the brackets around it
}

// A frame is an open array or object, and the place in it.
type frame struct {
	closer byte
	key    []byte // with its quotes
	index  int
}

// A lexer reads a sequence of JSON texts (RFC 8259) and checks its grammar. Unlike a decoder it
// keeps white space, repeated keys and the spelling of every string and number.
type lexer struct {
	*spacing.Scanner
	stack   []frame
	outside frame  // stands for the top of the stack while that is empty
	end     []byte // the white space after the last token
}

func (l *lexer) tokens() iter.Seq[token] {
	return func(yield func(token) bool) {
		for t := (token{kind: start}); ; {
			t = token{after: t.kind, space: l.Space(), depth: len(l.stack)}
			if l.AtEnd() {
				if l.end = t.space; len(l.stack) > 0 {
					l.Failf("a bracket is not closed")
				}
				return
			}
			if !l.read(&t) {
				l.Failf("this is not JSON")
				return
			}
			if !yield(t) {
				return
			}
		}
	}
}

// read fills in the next token, and reports whether it may stand there.
func (l *lexer) read(t *token) bool {
	top := &l.outside
	if t.depth > 0 {
		top = &l.stack[t.depth-1]
	}
	complete := t.after == value || t.after == closing
	wantsKey := top.closer == '}' && (t.after == opening || t.after == comma)
	wantsValue := t.depth == 0 || !complete && !wantsKey && t.after != key
	switch c := l.Peek(); c {
	case '{', '[':
		t.kind, t.text = opening, l.Take(1)
		l.stack = append(l.stack, frame{closer: c + 2})
		return wantsValue && t.depth < sheet.MaxDepth
	case '}', ']':
		t.kind, t.text, t.depth = closing, l.Take(1), max(0, t.depth-1)
		l.stack = l.stack[:t.depth]
		return c == top.closer && (complete || t.after == opening)
	case ':':
		t.kind, t.text = colon, l.Take(1)
		return t.after == key
	case ',':
		t.kind, t.text = comma, l.Take(1)
		top.index++
		return complete && t.depth > 0
	case '"':
		t.kind, t.text = value, l.Next(stringLength)
		if wantsKey {
			t.kind, top.key = key, append(top.key[:0], t.text...)
		}
		return (wantsKey || wantsValue) && t.depth > 0 && bytes.IndexByte(t.text, '\n') < 0
	}
	t.kind, t.text = value, l.Next(wordLength)
	return wantsValue && t.depth > 0 && isLiteral(t.text)
}

func stringLength(b []byte) int {
	for i := 1; i < len(b); i++ {
		switch b[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return -1
}

func wordLength(b []byte) int {
	for i, c := range b {
		if c == ',' || c == ']' || c == '}' || spacing.IsSpace(c) {
			return i
		}
	}
	return -1
}

// isLiteral also takes the words that Python's json module writes for floats that are not finite.
func isLiteral(word []byte) bool {
	switch string(word) {
	case "true", "false", "null", "NaN", "Infinity", "-Infinity":
		return true
	}
	for _, c := range word {
		if (c < '0' || c > '9') && strings.IndexByte("+-.eE", c) < 0 {
			return false
		}
	}
	return len(word) > 0
}

// path names the current place within the outermost depth brackets, as in ".layers[0].size".
// Without indexes, that is ".layers[].size".
func (l *lexer) path(depth int, indexes bool) string {
	var path []byte
	for _, f := range l.stack[:depth] {
		switch {
		case f.closer == '}' && len(f.key) >= 2:
			path = append(append(path, '.'), f.key[1:min(len(f.key)-1, 256)]...)
		case f.closer == ']' && indexes:
			path = append(strconv.AppendInt(append(path, '['), int64(f.index), 10), ']')
		case f.closer == ']':
			path = append(path, "[]"...)
		}
	}
	return string(path)
}
