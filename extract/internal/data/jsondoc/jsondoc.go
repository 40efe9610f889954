// Package jsondoc opens JSON, and JSON Lines, as a stream. Values are shown a row each, in the
// file's order and spelling but without commas; white space has a view of its own.
package jsondoc

import (
	"bytes"

	"bindiff/extract/internal/kit/sheet"
	"bindiff/extract/internal/kit/spacing"
	"bindiff/internal/part"
)

// Format is JSON whose outermost values are objects or arrays.
var Format = part.Format{
	Name:    "json",
	Summary: "JSON and JSON Lines: a row a value, with order and formatting told apart from values",
	Sniff:   Sniff,
	Open:    func(blob part.Blob, _ part.Env) (*part.Opened, error) { return Open(blob, nil), nil },
	Textual: true,
}

// Sniff reports whether all of the blob is JSON. What only resembles it is better compared as text.
func Sniff(head []byte, blob part.Blob) bool {
	if !spacing.Starts(head, "{[") {
		return false
	}
	l := lexer{Scanner: spacing.NewScanner(blob)}
	for range l.tokens() { //nolint:revive // reading is the check
	}
	return l.Err == nil
}

// A Marker gives the field for a string, number or literal, or the zero Field if it knows nothing
// of it. path is like ".history[].created", and value is as spelled, without a string's quotes.
type Marker func(path, value string) part.Field

// Open returns the views of a JSON document, which show all its bytes. mark may be nil.
func Open(blob part.Blob, mark Marker) *part.Opened {
	formatting := sheet.Stream(func(s *sheet.Sheet) error {
		l, style := lexer{Scanner: spacing.NewScanner(blob)}, spacing.New(s, kindNames)
		for t := range l.tokens() {
			style.Gap(t.after, t.kind, t.space, t.depth, func() string { return l.path(t.depth, true) })
		}
		style.Finish(l.BOM, l.end)
		return l.Err
	})
	parts := spacing.Parts(blob, "JSON", Rows(blob, mark), formatting)
	parts[0].Shape = part.Objects
	return &part.Opened{Parts: parts}
}

// Rows is the view of a document's values alone. mark may be nil.
func Rows(blob part.Blob, mark Marker) part.Rows {
	return sheet.Stream(func(s *sheet.Sheet) error {
		l := lexer{Scanner: spacing.NewScanner(blob)}
		var line []byte // the row so far
		flush := func() {
			s.Add(string(line))
			line = line[:0]
		}
		for t := range l.tokens() {
			if t.kind == comma {
				continue
			}
			if t.after == opening && t.kind != closing {
				flush()
			}
			if len(line) == 0 {
				line = indent(line, t.depth)
			}
			switch t.kind {
			case value:
				putValue(s, &l, line, t, mark)
				line = line[:0]
			case colon:
				line = append(line, ": "...)
			default:
				if line = append(line, t.text...); t.kind == closing {
					flush()
				}
			}
		}
		return l.Err
	})
}

func indent(line []byte, depth int) []byte {
	for range min(depth, 64) {
		line = append(line, "  "...)
	}
	return line
}

// longString is the size from which a string is shown a row for each of its lines.
const longString = 400

func putValue(s *sheet.Sheet, l *lexer, line []byte, t token, mark Marker) {
	if mark != nil {
		quote, text := "", string(t.text)
		if len(text) >= 2 && text[0] == '"' {
			quote, text = `"`, text[1:len(text)-1]
		}
		if field := mark(l.path(t.depth, false), text); field != (part.Field{}) {
			s.Put(part.Row{Text: string(line) + quote}.MarkField(field, text).Add(quote))
			return
		}
	}
	rest := t.text
	for len(t.text) > longString {
		at := bytes.Index(rest, []byte(`\n`))
		if at < 0 {
			break
		}
		s.Add(string(append(line, rest[:at+2]...)))
		line, rest = indent(line[:0], t.depth+1), rest[at+2:]
	}
	s.Add(string(append(line, rest...)))
}
