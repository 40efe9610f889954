// Package xmldoc opens XML as a stream. Elements are shown as a person would indent them, in the
// file's order and spelling; the white space between tags and attributes has a view of its own.
package xmldoc

import (
	"bytes"

	"bindiff/extract/internal/kit/sheet"
	"bindiff/extract/internal/kit/spacing"
	"bindiff/internal/part"
)

// Format is XML with matching tags and one root.
var Format = part.Format{
	Name:    "xml",
	Summary: "XML: a row an element, with order and formatting told apart from values",
	Sniff:   sniff,
	Open:    open,
	Textual: true,
}

func sniff(head []byte, blob part.Blob) bool {
	if !spacing.Starts(head, "<") {
		return false
	}
	l := lexer{Scanner: spacing.NewScanner(blob)}
	for range l.tokens() { //nolint:revive // reading is the check
	}
	return l.Err == nil
}

func open(blob part.Blob, _ part.Env) (*part.Opened, error) {
	content := sheet.Stream(func(s *sheet.Sheet) error {
		l, p := lexer{Scanner: spacing.NewScanner(blob)}, printer{s: s}
		for t := range l.tokens() {
			p.token(t)
		}
		p.flush()
		return l.Err
	})
	formatting := sheet.Stream(func(s *sheet.Sheet) error { return writeFormatting(s, blob) })
	return &part.Opened{Parts: spacing.Parts(blob, "XML", content, formatting)}, nil
}

func writeFormatting(s *sheet.Sheet, blob part.Blob) error {
	l, style := lexer{Scanner: spacing.NewScanner(blob)}, spacing.New(s, kindNames)
	for t := range l.tokens() {
		where := func() string { return string(t.text) }
		if t.kind != text && t.after != text {
			style.Gap(t.after, t.kind, t.space, t.depth, where)
		}
		if t.kind == text || t.kind == remark {
			continue
		}
		for space, word := range words(t.text) {
			switch word[0] {
			case '<':
			case '/', '>':
				style.Gap(t.kind, tagBracket, space, t.depth, where)
			default:
				style.Gap(tagWord, attribute, space, t.depth+1, where)
			}
		}
	}
	style.Finish(l.BOM, l.end)
	return l.Err
}

// inlineAttributes is how many attributes share a row with their element's name.
const inlineAttributes = 3

// A printer starts a row between two tags, and at each line break in text. Text stays with the tags
// around it.
type printer struct {
	s    *sheet.Sheet
	line []byte
}

func (p *printer) flush() {
	if len(p.line) > 0 {
		p.s.Add(string(p.line))
		p.line = p.line[:0]
	}
}

func (p *printer) newRow(depth int) {
	p.flush()
	for range min(depth, 64) {
		p.line = append(p.line, "  "...)
	}
}

func (p *printer) token(t token) {
	if t.kind != text && t.after != text && (t.kind != endTag || t.after != startTag) {
		p.newRow(t.depth)
	}
	if t.kind == endTag && t.after == startTag && !bytes.Contains(t.space, []byte("\n")) {
		p.line = append(p.line, t.space...) // an element's whole value
	}
	if t.kind == text || t.kind == remark {
		p.verbatim(t.text)
		return
	}
	attributes := -2
	for range words(t.text) {
		attributes++
	}
	for _, word := range words(t.text) {
		switch bracket := word[0] == '/' || word[0] == '>'; {
		case word[0] == '<':
		case attributes > inlineAttributes:
			p.newRow(t.depth + 2)
		case !bracket:
			p.line = append(p.line, ' ')
		}
		p.verbatim(word)
	}
}

func (p *printer) verbatim(text []byte) {
	for line := range bytes.Lines(text) {
		line, ended := bytes.CutSuffix(line, []byte("\n"))
		if p.line = append(p.line, line...); ended {
			p.s.Add(string(p.line))
			p.line = p.line[:0]
		}
	}
}
