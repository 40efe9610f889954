package xmldoc

import (
	"bytes"
	"iter"

	"bindiff/extract/internal/kit/sheet"
	"bindiff/extract/internal/kit/spacing"
)

// The kinds of token, and of the words in a tag.
const (
	start = iota
	startTag
	endTag
	emptyTag
	remark
	text
	tagWord
	attribute
	tagBracket
)

var kindNames = []string{
	"the start", "a start tag", "an end tag", "an empty tag", "a comment or declaration", "text", "a tag's words", "an attribute", "its bracket",
}

type token struct {
	kind, after int // of this token and the one before
	space, text []byte
	depth       int // the elements around it
}

// A lexer reads XML and checks that its tags match. White space that stands alone between tags is
// formatting if it breaks the line; any other is text, as it is between two words in bold.
type lexer struct {
	*spacing.Scanner
	open   [][]byte // the names of the open elements
	rooted bool
	end    []byte // the white space after the last token
}

func (l *lexer) tokens() iter.Seq[token] {
	return func(yield func(token) bool) {
		for t := (token{kind: start}); l.Err == nil; {
			t = token{after: t.kind, depth: len(l.open)}
			run := l.Next(func(b []byte) int { return bytes.IndexByte(b, '<') })
			blank := len(bytes.TrimLeft(run, " \t\r\n")) == 0
			switch {
			case blank && (len(run) == 0 || t.depth == 0 || bytes.IndexByte(run, '\n') >= 0):
				if l.AtEnd() {
					l.finish(run)
					return
				}
				t.space = run
				l.markup(&t)
			case t.depth == 0 || bytes.IndexByte(run, 0) >= 0:
				l.Failf("text stands outside the root element, or holds a zero byte")
			default:
				t.kind, t.text = text, run
			}
			if l.Err != nil || !yield(t) {
				return
			}
		}
	}
}

func (l *lexer) finish(space []byte) {
	if l.end = space; len(l.open) > 0 || !l.rooted {
		l.Failf("the root element is missing or not closed")
	}
}

func (l *lexer) markup(t *token) {
	switch {
	case l.Has("<!--"):
		t.kind, t.text = remark, l.through("-->")
	case l.Has("<![CDATA["):
		t.kind, t.text = remark, l.through("]]>")
	case l.Has("<?"):
		t.kind, t.text = remark, l.through("?>")
	case l.Has("<!"):
		t.kind, t.text = remark, l.Next(declarationLength)
	default:
		t.text = l.Next(tagLength)
		l.tag(t)
	}
}

func (l *lexer) through(end string) []byte {
	return l.Next(func(b []byte) int {
		if at := bytes.Index(b, []byte(end)); at >= 0 {
			return at + len(end)
		}
		return -1
	})
}

func (l *lexer) tag(t *token) {
	name := tagName(t.text)
	switch {
	case len(name) == 0 || !bytes.HasSuffix(t.text, []byte(">")) || t.depth >= sheet.MaxDepth:
		l.Failf("a tag is malformed or nested too deeply")
	case t.text[1] == '/':
		if t.depth == 0 || !bytes.Equal(l.open[t.depth-1], name) || len(bytes.TrimRight(t.text[:len(t.text)-1], " \t\r\n")) != len("</")+len(name) {
			l.Failf("the end tag %q closes nothing", name)
			return
		}
		t.kind, t.depth, l.open = endTag, t.depth-1, l.open[:t.depth-1]
	case t.depth == 0 && l.rooted:
		l.Failf("there is a second root element")
	case bytes.HasSuffix(t.text, []byte("/>")):
		t.kind, l.rooted = emptyTag, true
	default:
		t.kind, l.rooted, l.open = startTag, true, append(l.open, bytes.Clone(name))
	}
}

func tagName(tag []byte) []byte {
	name := bytes.TrimPrefix(bytes.TrimPrefix(tag, []byte("<")), []byte("/"))
	return name[:max(0, bytes.IndexAny(name, " \t\r\n/>"))]
}

// unquoted yields the indexes of the bytes of b that stand outside quotes.
func unquoted(b []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < len(b); i++ {
			if c := b[i]; c == '"' || c == '\'' {
				n := bytes.IndexByte(b[i+1:], c)
				if n < 0 {
					return
				}
				i += n + 1
			} else if !yield(i) {
				return
			}
		}
	}
}

func tagLength(b []byte) int {
	for i := range unquoted(b) {
		if b[i] == '>' {
			return i + 1
		}
	}
	return -1
}

// declarationLength measures a DOCTYPE with its internal subset.
func declarationLength(b []byte) int {
	depth := 0
	for i := 0; i < len(b); i++ {
		end := b[i : i+1]
		switch c := b[i]; {
		case bytes.HasPrefix(b[i:], []byte("<!--")):
			end = []byte("-->")
			fallthrough
		case c == '"' || c == '\'':
			n := bytes.Index(b[i+1:], end)
			if n < 0 {
				return -1
			}
			i += n + len(end)
		case c == '<':
			depth++
		case c == '>':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// words cuts a tag at the white space outside quotes. It yields each word with the space before it,
// and the closing bracket as a word of its own.
func words(tag []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(space, word []byte) bool) {
		body := bytes.TrimSuffix(tag[:len(tag)-1], []byte("/"))
		gap, word := 0, 0 // where the current space and word start
		for i := range unquoted(body) {
			if !spacing.IsSpace(body[i]) {
				continue
			}
			if i > word {
				if !yield(tag[gap:word], tag[word:i]) {
					return
				}
				gap = i
			}
			word = i + 1
		}
		if word < len(body) {
			if !yield(tag[gap:word], body[word:]) {
				return
			}
			gap = len(body)
		}
		yield(body[gap:], tag[len(body):])
	}
}
