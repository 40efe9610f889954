package pdf

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// resolve follows a reference to the last revision of its object, which it also returns.
func (d *document) resolve(v value) (value, *object) {
	o := d.latest[v.target()]
	if o == nil {
		return v, nil
	}
	v, _ = d.next(newParser(o.source))
	return v, o
}

// entry is a dictionary's entry, with a reference followed.
func (d *document) entry(dictionary value, key string) value {
	v, _ := d.resolve(dictionary.get(key))
	return v
}

// decoded returns the data of a stream whose filter is known.
func (d *document) decoded(o *object) ([]byte, error) {
	data := d.data[o.stream.Off:o.stream.End()]
	if !o.flate {
		return data, nil
	}
	data, err := (&codec.Buffer{Limits: d.limits}).Decode(codec.Zlib, data)
	if err != nil {
		return data, fmt.Errorf("stream %d at offset %d: %w", o.number, o.stream.Off, err)
	}
	return data, nil
}

type page struct {
	resources value
	streams   []*object
}

// findPages walks the tree of pages (7.7.3) from a node, and marks the streams that they show.
func (d *document) findPages(reference, resources value, depth int) {
	node, o := d.resolve(reference)
	if o == nil || o.visited || depth > sheet.MaxDepth {
		return
	}
	o.visited = true
	if own := node.get("/Resources"); own.text != "" {
		resources = own
	}
	if o.kind != "/Page" {
		for _, kid := range d.entry(node, "/Kids").items {
			d.findPages(kid, resources, depth+1)
		}
		return
	}
	contents := []value{node.get("/Contents")}
	if list := d.entry(node, "/Contents"); list.text == "[" {
		contents = list.items
	}
	p := page{resources: resources}
	for _, item := range contents {
		if stream := d.latest[item.target()]; stream != nil && stream.decodable && !stream.shown {
			stream.shown = true
			p.streams = append(p.streams, stream)
		}
	}
	d.pages = append(d.pages, p)
}

// pageParts returns two views of each page: its text, and all else that it draws.
func (d *document) pageParts(env part.Env) (parts []part.Part) {
	for i, p := range d.pages {
		var extents []part.Extent
		for _, o := range p.streams {
			extents = append(extents, o.stream)
		}
		if extents == nil {
			continue
		}
		key := "page " + strconv.Itoa(i+1)
		// Another character map gives equal bytes another text.
		parts = append(parts,
			part.Part{Key: key + " text", Command: "pdftotext {} -", Reads: extents, Settings: d.subsetKeys, Rows: sheet.Rows(env, func(s *sheet.Sheet) error {
				return d.writeText(s, p)
			})},
			part.Part{Key: key + " drawing", Reads: extents, Shows: extents, Role: part.Content, Rows: sheet.Rows(env, func(s *sheet.Sheet) error {
				return d.writeDrawing(s, p)
			})})
	}
	return parts
}

// eachOperation reads a page's content (7.8.2). An inline image is the operator BI with its hash.
func (d *document) eachOperation(p page, visit func(operator string, operands []value)) error {
	var operands []value
	for _, o := range p.streams {
		data, err := d.decoded(o)
		if err != nil {
			return err
		}
		content := newParser(data)
		for v, _ := d.next(content); v.text != ""; v, _ = d.next(content) {
			if !isOperator(v.text) && len(operands) < mostOperands {
				operands = append(operands, v)
				continue
			}
			if v.text == "BI" {
				operands = append(operands, value{text: fmt.Sprintf("hash %.12x", sha256.Sum256(inlineImage(content)))})
			}
			visit(v.text, operands)
			operands = operands[:0]
		}
		if !content.OK() {
			return fmt.Errorf("stream %d, %w", o.number, content.Err())
		}
	}
	if len(operands) > 0 {
		visit("", operands)
	}
	return nil
}

const mostOperands = 1024

func isOperator(token string) bool { return !strings.ContainsAny(token[:1], "0123456789+-.(<[/") }

// inlineImage reads up to the EI that stands between white space.
func inlineImage(p *parser) []byte {
	rest := p.rest()
	for at := 1; at+2 < len(rest); at++ {
		if bytes.HasPrefix(rest[at:], []byte("EI")) && isSpace(rest[at-1]) && isSpace(rest[at+2]) {
			return p.Bytes(at + 2)
		}
	}
	return p.Rest()
}

func isSpace(c byte) bool { return strings.IndexByte(spaces, c) >= 0 }

// A typesetter collects a page's text into rows. Without a sheet it drops them.
type typesetter struct {
	s    *sheet.Sheet
	line []byte
	y    float64 // of the line, where the page says
}

func (t *typesetter) add(text string) {
	const longest = 1 << 20
	if t.line = append(t.line, text...); len(t.line) > longest {
		t.endLine()
	}
}

func (t *typesetter) space() {
	if len(t.line) > 0 && t.line[len(t.line)-1] != ' ' {
		t.line = append(t.line, ' ')
	}
}

func (t *typesetter) endLine() {
	if len(t.line) > 0 && t.s != nil {
		t.s.Add(string(bytes.TrimRight(t.line, " ")))
	}
	t.line = t.line[:0]
}

// moveTo starts a new line, unless y is that of the current one.
func (t *typesetter) moveTo(y float64) {
	if y != t.y {
		t.endLine()
	}
	t.y = y
}

// realFromEnd is the value of operand i from the end, or 0.
func realFromEnd(operands []value, i int) float64 {
	if i > len(operands) {
		return 0
	}
	f, _ := strconv.ParseFloat(operands[len(operands)-i].text, 64) // 0 if it is no number
	return f
}

// A textState follows the position on a page (9.4) far enough to tell a space from a kern.
type textState struct {
	typesetter
	font *characterMap
	size float64
	// Where the line starts, and how the text's units scale to the page's. Rotation is ignored.
	x, lineY, scale float64
	pen             float64 // the x of the next glyph
}

// writeText shows the text of a page in the order in which it is drawn.
func (d *document) writeText(s *sheet.Sheet, p page) error {
	resources, _ := d.resolve(p.resources)
	fonts, t := d.entry(resources, "/Font"), &textState{typesetter: typesetter{s: s}, font: &characterMap{}}
	err := d.eachOperation(p, func(operator string, operands []value) {
		switch operator {
		case "BT":
			t.x, t.lineY, t.scale = 0, 0, 1
		case "Tf":
			if len(operands) == 2 {
				t.font, t.size = d.characterMap(fonts.get(operands[0].text)), realFromEnd(operands, 1)
			}
		case "Td", "TD":
			t.startAt(t.x+t.scale*realFromEnd(operands, 2), t.lineY+realFromEnd(operands, 1))
		case "Tm":
			t.scale = realFromEnd(operands, 6)
			t.startAt(realFromEnd(operands, 2), realFromEnd(operands, 1))
		case "T*":
			t.endLine()
		case "'", `"`:
			t.endLine()
			t.show(operands[max(0, len(operands)-1):])
		case "Tj":
			t.show(operands)
		case "TJ":
			for _, array := range operands {
				t.show(array.items)
			}
		}
	})
	t.endLine()
	return err
}

// narrowestSpace is the shortest gap between two words, as a share of the font's size.
const narrowestSpace = 0.18

func (t *textState) startAt(x, y float64) {
	if t.moveTo(y); x-t.pen > narrowestSpace*t.size*t.scale {
		t.space()
	}
	t.x, t.lineY, t.pen = x, y, x
}

// show adds strings. A number between them is a step back. Steps and widths are in thousandths of the font's size.
func (t *textState) show(items []value) {
	for i, item := range items {
		step := -realFromEnd(items[:i+1], 1)
		if data, ok := stringBytes(item.text); ok {
			var text string
			text, step = t.font.decode(data)
			t.add(text)
		} else if step >= 1000*narrowestSpace {
			t.space()
		}
		t.pen += step / 1000 * t.size * t.scale
	}
}

// textOperators show text or say where it goes. Their numbers follow from the text.
var textOperators = []string{"Tj", "TJ", "'", `"`, "Td", "TD", "Tm", "T*", "Tc", "Tw", "BT", "ET"}

// writeDrawing shows all that a page does but for setting text.
func (d *document) writeDrawing(s *sheet.Sheet, p page) error {
	positions, stored := sha256.New(), sha256.New()
	font := ""
	err := d.eachOperation(p, func(operator string, operands []value) {
		row := operationText(operator, operands)
		switch {
		case slices.Contains(textOperators, operator), operator == "Tf" && row == font:
			positions.Write([]byte(row + "\n"))
		case operator == "Tf":
			font = row
			s.Add(row)
		default:
			if operator == "Q" { // it restores an earlier font
				font = ""
			}
			s.Add(row)
		}
	})
	for _, o := range p.streams {
		stored.Write(d.data[o.stream.Off:o.stream.End()])
	}
	s.Put(part.Property("setting of the text", part.Derived, fmt.Sprintf("hash %.12x", positions.Sum(nil))).OrElse(part.Content))
	s.Put(part.Property("stored form", part.Derived, fmt.Sprintf("hash %.12x", stored.Sum(nil))).OrElse(part.Encoding))
	return err
}

var closers = map[string]string{"[": "] ", "<<": ">> "}

func operationText(operator string, operands []value) string {
	var text []byte
	var add func(values []value)
	add = func(values []value) {
		for _, v := range values {
			text = append(append(text, v.text...), ' ')
			add(v.items)
			text = append(text, closers[v.text]...)
		}
	}
	add(operands)
	return string(append(text, operator...))
}
