package pdf

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"bindiff/extract/internal/data/font"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// A document embeds only the glyphs that its text uses, so another date brings another font. Such a
// subset is a record that is known by its name and its glyphs: one that is on one side only follows
// from the text, and one that is on both is compared. A Type 1 font is also compared glyph by glyph.

// subsetTag starts the name of a subset (9.6.4).
var subsetTag = regexp.MustCompile(`^/[A-Z]{6}\+`)

type subset struct {
	name, key string
	tag       []byte
	program   func() ([]byte, error)
}

// findSubsets marks the objects of each subset.
func (d *document) findSubsets() (subsets []subset) {
	for i := range d.objects {
		o := &d.objects[i]
		if o.kind != "/Font" || d.latest[o.number] != o || o.subset != "" {
			continue
		}
		dictionary, _ := d.next(newParser(o.source))
		name := dictionary.get("/BaseFont").text
		tag := subsetTag.FindString(name)
		// A composite font takes its descendant along, which may be the one that has the tag.
		if descendants := d.entry(dictionary, "/DescendantFonts").items; tag == "" && len(descendants) > 0 {
			descendant, _ := d.resolve(descendants[0])
			name = descendant.get("/BaseFont").text
			tag = subsetTag.FindString(name)
		}
		if tag == "" || strings.HasPrefix(dictionary.get("/Subtype").text, "/CIDFont") {
			continue
		}
		s := subset{tag: []byte(tag[1:]), program: func() ([]byte, error) { return nil, nil }}
		glyphs := sha256.New()
		o.subset = sheet.Abridge(name[len(tag):], 100)
		d.collect(&s, o.subset, dictionary, glyphs, 0)
		s.name = o.subset
		s.key = fmt.Sprintf("%s with glyphs %.6x", o.subset, glyphs.Sum(nil))
		d.subsetKeys += s.key
		subsets = append(subsets, s)
	}
	return subsets
}

// collect marks all that a value of a font refers to, and writes all of it but the glyphs' outlines to w.
func (d *document) collect(s *subset, name string, v value, w io.Writer, depth int) {
	const deepest = 8
	_, _ = w.Write(bytes.ReplaceAll([]byte(v.text+" "), s.tag, nil)) // a hash
	for i := 0; i < len(v.items) && depth < deepest; i++ {
		item, key := v.items[i], v.items[max(i-1, 0)].text
		if key == "/Length" {
			continue
		}
		o := d.latest[item.target()]
		if o == nil || o.subset != "" || o.shown || o.stream.Len > 0 && !o.decodable {
			d.collect(s, name, item, w, depth+1)
			continue
		}
		o.subset, o.shown = name, true
		if strings.HasPrefix(key, "/FontFile") {
			s.program = func() ([]byte, error) { return d.decoded(o) }
			continue
		}
		data, _ := d.decoded(o) // damage gives other glyphs
		_, _ = w.Write(bytes.ReplaceAll(data, s.tag, nil))
		target, _ := d.resolve(item)
		d.collect(s, name, target, w, depth+1)
	}
}

func subsetsPart(env part.Env, subsets []subset) part.Part {
	keys := make([]string, len(subsets))
	for i, s := range subsets {
		keys[i] = s.key
	}
	return part.Part{Key: "fonts", Records: func() (*part.Records, error) {
		table := part.Table{Key: "font subsets", Noun: "font subset", Origin: part.FromLinker, Display: part.Separate}
		table, err := sheet.Table(env, table, keys, func(s *sheet.Sheet, i int) error { return subsets[i].write(s, env) })
		glyphs, glyphsErr := glyphTable(env, subsets)
		return &part.Records{Tables: []part.Table{table, glyphs}}, errors.Join(err, glyphsErr)
	}}
}

// glyphTable has a record for each piece of the Type 1 fonts.
func glyphTable(env part.Env, subsets []subset) (part.Table, error) {
	var keys []string
	var data [][]byte
	for _, f := range subsets {
		program, _ := f.program() // the table of subsets reports damage
		for _, item := range type1Items(program) {
			keys, data = append(keys, f.name+" "+item.name), append(data, item.data)
			if len(f.tag) > 0 {
				data[len(data)-1] = bytes.ReplaceAll(item.data, f.tag, nil)
			}
		}
	}
	table := part.Table{Key: "glyphs", Noun: "glyph", Role: part.Content, Origin: part.FromLinker}
	return sheet.Table(env, table, keys, func(s *sheet.Sheet, i int) error {
		s.Put(part.Property(keys[i], part.Content, header.SummaryOf(data[i])))
		return nil
	})
}

// write shows a font's program: a TrueType one by table, and any other as lines. glyphTable has those of Type 1.
func (f subset) write(s *sheet.Sheet, env part.Env) error {
	data, err := f.program()
	if len(f.tag) > 0 {
		s.Put(part.Property("tag", part.RandomID, string(f.tag)))
		data = bytes.ReplaceAll(data, f.tag, bytes.Repeat([]byte("?"), len(f.tag)))
	}
	if font.WriteSummary(s, data, env) || type1Items(data) != nil {
		return err
	}
	for line := range bytes.Lines(data) {
		if bytes.ContainsFunc(line, func(r rune) bool { return r > '~' || r < '\t' }) {
			s.Hex(part.Content, line)
		} else {
			s.Add(strings.TrimSuffix(string(line), "\n"))
		}
	}
	return err
}
