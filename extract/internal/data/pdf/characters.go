package pdf

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"bindiff/extract/internal/kit/cursor"
)

// stringBytes decodes a literal or hexadecimal string (7.3.4), if the token is one.
func stringBytes(token string) ([]byte, bool) {
	switch {
	case len(token) < 2 || token == "<<":
		return nil, false
	case token[0] == '<':
		digits := strings.Join(strings.Fields(token[1:len(token)-1]), "")
		data, err := hex.DecodeString(digits + "0"[:len(digits)%2])
		if err != nil {
			return []byte(token), true
		}
		return data, true
	case token[0] == '(':
		return unescape(token[1 : len(token)-1]), true
	}
	return nil, false
}

func unescape(text string) (data []byte) {
	for {
		before, after, escaped := strings.Cut(text, `\`)
		if data = append(data, before...); !escaped || after == "" {
			return data
		}
		digits, code := 0, byte(0)
		for ; digits < min(3, len(after)) && after[digits] >= '0' && after[digits] <= '7'; digits++ {
			code = code<<3 | (after[digits] - '0')
		}
		text = after[max(digits, 1):]
		switch control := strings.IndexByte("nrtbf", after[0]); {
		case digits > 0:
			data = append(data, code)
		case control >= 0:
			data = append(data, "\n\r\t\b\f"[control])
		case after[0] == '\r': // the string goes on in the next line
			text = strings.TrimPrefix(text, "\n")
		case after[0] != '\n':
			data = append(data, after[0])
		}
	}
}

// A characterMap says what the codes of a font's strings stand for. An empty one reads them as ASCII.
type characterMap struct {
	wide   bool // a code has two bytes
	texts  map[int]string
	widths map[int]float64
}

// decode returns a string's text and width. A code that has no known text is written as its number.
func (m *characterMap) decode(data []byte) (_ string, width float64) {
	const typicalWidth = 500
	var text strings.Builder
	for c := cursor.Big(data); c.More(); {
		code := c.U8()
		if m.wide && c.More() {
			code = code<<8 | c.U8()
		}
		width += cmp.Or(m.widths[code], typicalWidth)
		switch known := m.texts[code]; {
		case known != "":
			text.WriteString(known)
		case !m.wide && code >= ' ' && code <= '~':
			text.WriteByte(byte(code))
		default:
			fmt.Fprintf(&text, "{%#x}", code)
		}
	}
	return text.String(), width
}

// characterMap reads a font's /ToUnicode, or else the names in its /Encoding, once for all pages.
func (d *document) characterMap(reference value) *characterMap {
	d.mapsLock.Lock()
	defer d.mapsLock.Unlock()
	if m := d.maps[reference.target()]; m != nil {
		return m
	}
	font, o := d.resolve(reference)
	m := &characterMap{wide: font.get("/Subtype").text == "/Type0", texts: map[int]string{}, widths: map[int]float64{}}
	m.readWidths(d, font)
	m.readDifferences(d.entry(d.entry(font, "/Encoding"), "/Differences").items)
	if stream := d.latest[font.get("/ToUnicode").target()]; stream != nil && stream.decodable {
		data, _ := d.decoded(stream) // what it gave is of use, and the stream's own view tells of damage
		m.readUnicode(d, newParser(data))
	}
	if o != nil {
		d.maps[o.number] = m
	}
	return m
}

// readWidths reads /Widths, or of a composite font the lists in /W (9.7.4.3). Its ranges are left at the typical width.
func (m *characterMap) readWidths(d *document, font value) {
	add := func(first int, widths []value) {
		for i := range widths {
			m.widths[first+i] = realFromEnd(widths[:i+1], 1)
		}
	}
	add(font.get("/FirstChar").number(), d.entry(font, "/Widths").items)
	if descendants := d.entry(font, "/DescendantFonts").items; len(descendants) > 0 {
		descendant, _ := d.resolve(descendants[0])
		items := d.entry(descendant, "/W").items
		for i := 1; i < len(items); i++ {
			add(items[i-1].number(), items[i].items)
		}
	}
}

// glyphTexts are the glyphs that dates, paths and versions are made of, but for letters.
var glyphTexts = map[string]string{
	"zero": "0", "one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "seven": "7", "eight": "8", "nine": "9",
	"space": " ", "comma": ",", "period": ".", "colon": ":", "hyphen": "-", "minus": "-", "plus": "+", "slash": "/", "underscore": "_",
	"parenleft": "(", "parenright": ")", "fi": "fi", "fl": "fl", "ff": "ff",
}

func (m *characterMap) readDifferences(items []value) {
	code := 0
	for _, item := range items {
		name, isName := strings.CutPrefix(item.text, "/")
		if !isName {
			code = item.number()
			continue
		}
		switch m.texts[code] = glyphTexts[name]; {
		case len(name) == 1:
			m.texts[code] = name
		case m.texts[code] == "" && !strings.ContainsAny(name, "0123456789"): // a bitmap font only numbers its glyphs
			m.texts[code] = "{" + name + "}"
		}
		code++
	}
}

// readUnicode reads the entries of a CMap (9.10.3).
func (m *characterMap) readUnicode(d *document, p *parser) {
	const mostCodes = 1 << 17
	var operands []value
	left := mostCodes
	for v, _ := d.next(p); v.text != "" && len(operands) < mostCodes; v, _ = d.next(p) {
		for ; v.text == "endbfchar" && len(operands) >= 2; operands = operands[2:] {
			m.texts[codeOf(operands[0])] = unicodeOf(operands[1], 0)
		}
		for ; v.text == "endbfrange" && len(operands) >= 3; operands = operands[3:] {
			first, target := codeOf(operands[0]), operands[2]
			for i := 0; i <= codeOf(operands[1])-first && left > 0; i++ {
				if left--; i < len(target.items) {
					m.texts[first+i] = unicodeOf(target.items[i], 0)
				} else {
					m.texts[first+i] = unicodeOf(target, i)
				}
			}
		}
		if operands = append(operands, v); isOperator(v.text) {
			operands = nil
		}
	}
}

func codeOf(v value) int {
	data, _ := stringBytes(v.text)
	return int(cursor.Big(data).Uint(min(len(data), 2)))
}

// unicodeOf reads a string in UTF-16, with step added to its last unit. It is empty unless that prints.
func unicodeOf(v value, step int) string {
	const longest = 64
	data, _ := stringBytes(v.text[:min(len(v.text), longest)])
	var units []uint16
	for c := cursor.Big(data); c.Left() >= 2; {
		units = append(units, uint16(c.U16()))
	}
	if len(units) > 0 {
		units[len(units)-1] += uint16(step)
	}
	text := string(utf16.Decode(units))
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }) {
		return ""
	}
	return text
}
