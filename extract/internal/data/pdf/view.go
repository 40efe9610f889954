package pdf

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// fieldOf is what the value of a dictionary's entry means. structural marks a dictionary that
// describes the file itself: a trailer, a stream of objects or offsets, or linearization.
func fieldOf(key string, structural bool) part.Field {
	switch key {
	case "/CreationDate", "/ModDate", "/LastModified":
		return part.Field{Role: part.Timestamp, Advice: "Set SOURCE_DATE_EPOCH, which pdfTeX, LuaTeX, dvipdfmx and Matplotlib honour; TeX's own \\today also needs FORCE_SOURCE_DATE=1."}
	case "/Producer", "/Creator", "/PTEX.Fullbanner":
		return part.Field{Role: part.Producer}
	case "/ID":
		if structural {
			return part.Field{Role: part.Derived, Alone: part.RandomID, Advice: "The document's ID is made from the time, the path or chance. Fix it: \\pdftrailerid{} in pdfTeX, or qpdf --deterministic-id."}
		}
	case "/Length", "/Size", "/Prev", "/XRefStm", "/First", "/N", "/W", "/Index", "/L", "/H", "/E", "/T", "/DocChecksum":
		if structural {
			return part.Field{Role: part.Derived}
		}
	}
	return part.Field{}
}

func (d *document) write(s *sheet.Sheet) error {
	for _, o := range d.objects {
		if o.subset != "" {
			s.Add(o.title + " part of a subset of the font " + o.subset)
			continue
		}
		if o.source == nil {
			s.Add(o.title)
		}
		w := writer{s: s, stream: o.stream.Off > 0, structural: o.structural}
		for p := newParser(o.source); p.More(); {
			w.value(o.title, p.value(0), d.indirect[o.number])
		}
	}
	return nil
}

type writer struct {
	s                  *sheet.Sheet
	stream, structural bool
}

// value shows a dictionary a row an entry, and a short array of single values in one row.
func (w writer) value(label string, v value, field part.Field) {
	const shortArray = 16
	row := part.Row{Text: strings.TrimLeft(label+" ", " ")}
	flat, words := len(v.items) <= shortArray, make([]string, 0, shortArray)
	for i := 0; flat && i < len(v.items); i++ {
		flat, words = v.items[i].text != "<<" && v.items[i].text != "[", append(words, readable(v.items[i].text))
	}
	switch {
	case v.text == "<<":
		w.s.Put(row.Add("<<"))
		w.s.Nest(func() { w.entries(v.items) })
	case v.text == "[" && !flat:
		w.s.Put(row.Add("["))
		w.s.Nest(func() {
			for _, item := range v.items {
				w.value("", item, field)
			}
		})
	case v.text == "[":
		w.put(row, field, "["+strings.Join(words, " ")+"]")
	default:
		w.put(row, field, readable(v.text))
	}
}

func (w writer) entries(items []value) {
	for ; len(items) >= 2; items = items[2:] {
		key := items[0].text
		w.value(key, items[1], fieldOf(key, w.structural || w.stream && key == "/Length"))
	}
	for _, odd := range items {
		w.value("", odd, part.Field{})
	}
}

func (w writer) put(row part.Row, field part.Field, text string) {
	if field.Role == part.Plain {
		w.s.Put(row.Add(text))
	} else {
		w.s.Put(row.MarkField(field, text))
	}
}

// readable decodes a text string in UTF-16, and leaves any other token as it is spelled.
func readable(token string) string {
	var data string
	switch {
	case len(token) > 6 && strings.EqualFold(token[:5], "<feff"):
		if decoded, err := hex.DecodeString(token[1 : len(token)-1]); err == nil {
			data = string(decoded)
		}
	case strings.HasPrefix(token, `(\376\377`):
		// PDF's octal escapes are Go's where they have three digits, as writers make them.
		data, _ = strconv.Unquote(`"` + strings.NewReplacer(`\\`, `\\`, `\(`, "(", `\)`, ")", `"`, `\"`).Replace(token[1:len(token)-1]) + `"`)
	}
	if len(data) < 2 {
		return token
	}
	return "UTF-16 " + sheet.UTF16([]byte(data[2:]), binary.BigEndian)
}
