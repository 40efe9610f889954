// Package pdf opens PDF files, and PostScript, whose syntax they share. It reads a PDF's objects in the
// order of the file, without the cross-reference tables, so it also sees those that a later revision replaced.
package pdf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"bindiff/extract/internal/codec"
	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// Format is the Portable Document Format.
var Format = part.Format{
	Name:    "pdf",
	Summary: "PDF: objects, also those in object streams, dates, ID, the text of each page and decoded streams",
	Sniff:   func(head []byte, _ part.Blob) bool { return bytes.HasPrefix(head, []byte("%PDF-")) },
	Open:    open,
}

// An object is an indirect object, or what stands between two: a comment or a trailer. Its values
// are parsed again when they are shown, since their tree takes many times the memory of their text.
type object struct {
	number int // 0 for what is not an indirect object
	title  string
	source []byte
	stream part.Extent

	kind              string // its /Type
	flate, structural bool   // see fieldOf for the latter
	decodable         bool   // it has a stream, stored or with plain Flate

	visited bool   // in the tree of pages
	shown   bool   // its stream is in the views of a page or a font
	subset  string // the font subset that it is part of
}

type document struct {
	limits    limits.Limits
	budget    cursor.Budget
	objects   []object
	indirect  map[int]part.Field // for the objects that an entry with a role refers to
	encrypted bool
	root      value // the reference to the catalogue
	producer  value

	data       []byte
	latest     map[int]*object // by number
	pages      []page
	subsetKeys string
	mapsLock   sync.Mutex
	maps       map[int]*characterMap // by the number of their font
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	d := &document{limits: env.Limits(), budget: cursor.NewBudget(env.Limits()), data: data, indirect: map[int]part.Field{}, maps: map[int]*characterMap{}}
	p := newParser(data)
	end := d.scan(p)
	err = cmp.Or(p.Err(), d.unpackAll())
	inFileOrder := slices.Clone(d.objects)
	slices.SortStableFunc(d.objects, func(a, b object) int { return a.number - b.number })
	d.latest = make(map[int]*object, len(d.objects))
	for i := range d.objects {
		d.latest[d.objects[i].number] = &d.objects[i]
	}
	opened := &part.Opened{Parts: []part.Part{{Key: "objects", Shape: part.Tree, Rows: sheet.Rows(env, d.write)}}}
	if d.encrypted {
		opened.Notes = []string{"encrypted, so strings and streams are compared as bytes"}
	} else {
		opened.Generator = d.generator()
	}
	if !d.encrypted && !env.Raw() {
		catalogue, _ := d.resolve(d.root)
		d.findPages(catalogue.get("/Pages"), value{}, 0)
		fonts := subsetsPart(env, d.findSubsets())
		opened.Parts = slices.Concat(opened.Parts, d.pageParts(env), []part.Part{fonts})
	}
	streams, layout := d.otherStreams(blob, inFileOrder, int64(end))
	opened.Parts = append(append(opened.Parts, streams...), sheet.Layout(env, blob, layout, "offsets, spacing and order of objects",
		"The objects are the same but laid out differently. Write the file with one version of one tool, or pass it through qpdf --deterministic-id."))
	return opened, err
}

// unpackAll adds the objects of every object stream, and returns the first failure.
func (d *document) unpackAll() (err error) {
	unpacked := codec.Buffer{Limits: d.limits}
	for i, o := range d.objects {
		if o.kind != "/ObjStm" || !o.flate || d.encrypted || o.stream.Len == 0 {
			continue
		}
		if failure := d.unpack(&o, d.data, &unpacked); failure != nil {
			err = cmp.Or(err, fmt.Errorf("object stream %d at offset %d: %w", o.number, o.stream.Off, failure))
		} else {
			d.objects[i].shown = true
		}
	}
	return err
}

// otherStreams returns a part for each stream that no other view has, and the bytes between them.
func (d *document) otherStreams(blob part.Blob, objects []object, end int64) (streams []part.Part, layout []part.Extent) {
	var covered int64
	for _, o := range objects {
		latest := d.latest[o.number]
		if o.stream.Len == 0 || o.kind == "/XRef" || o.shown || latest.shown && latest.stream == o.stream {
			continue
		}
		streams = append(streams, d.streamPart(blob, &o))
		layout, covered = append(layout, part.Extent{Off: covered, Len: o.stream.Off - covered}), o.stream.End()
	}
	return streams, append(layout, part.Extent{Off: covered, Len: end - covered})
}

// generator is the document's /Producer, such as "pdfTeX-1.40.24".
func (d *document) generator() string {
	const longest = 60
	producer, _ := d.resolve(d.producer)
	data, _ := stringBytes(producer.text)
	if rest, wide := bytes.CutPrefix(data, []byte("\xfe\xff")); wide {
		data = bytes.ReplaceAll(rest, []byte{0}, nil)
	}
	return string(data[:min(len(data), longest)])
}

// next reads a value that stands in no other, and returns it with its text.
func (d *document) next(p *parser) (value, []byte) {
	start := p.Pos()
	p.budget = cursor.NewBudget(d.limits)
	v := p.value(0)
	return v, p.data[start:p.Pos()]
}

// scan reads the file's objects, and returns the end of the last that was whole.
func (d *document) scan(p *parser) (end int) {
	var numbers [2]value // that may turn out to start an object
	for inTable := false; p.OK(); {
		switch v, source := d.next(p); {
		case !p.OK():
		case v.text == "":
			return p.Pos()
		case v.number() >= 0:
			numbers = [2]value{numbers[1], v}
			continue
		case v.text == "obj" && numbers[0].text != "":
			d.readObject(p, object{number: numbers[0].number(), title: numbers[0].text + " " + numbers[1].text + " obj"})
		case v.text == "xref" || v.text == "trailer" || v.text == "startxref":
			inTable = v.text == "xref"
		case inTable && (v.text == "n" || v.text == "f"):
		case v.text == "<<":
			d.add(p, object{title: "trailer", source: source, structural: true}, v)
		default:
			d.add(p, object{source: source}, v)
		}
		if numbers = [2]value{}; p.OK() {
			end = p.Pos()
		}
	}
	return end
}

// add keeps an object, with what its dictionary says about it and about others.
func (d *document) add(p *parser, o object, dictionary value) {
	if p.Keep(&d.budget, 1); !p.OK() {
		return
	}
	filter := dictionary.get("/Filter")
	if len(filter.items) > 0 {
		filter = filter.items[0]
	}
	o.kind, o.flate = dictionary.get("/Type").text, filter.text == "/FlateDecode"
	o.structural = o.structural || o.kind == "/XRef" || o.kind == "/ObjStm" || dictionary.get("/Linearized").text != ""
	for _, key := range [...]string{"/Length", "/CreationDate", "/ModDate", "/Producer", "/Creator"} {
		if target := dictionary.get(key).target(); target > 0 {
			d.indirect[target] = fieldOf(key, o.stream.Off > 0)
		}
	}
	filters := dictionary.get("/Filter")
	o.decodable = o.stream.Len > 0 && len(filters.items) <= 1 && (o.flate || filters.text == "") && dictionary.get("/DecodeParms").text == ""
	if root := dictionary.get("/Root"); root.text != "" {
		d.root = root
	}
	if producer := dictionary.get("/Producer"); producer.text != "" {
		d.producer = producer
	}
	d.objects = append(d.objects, o)
	d.encrypted = d.encrypted || dictionary.get("/Encrypt").text != ""
}

// readObject reads what follows "obj".
func (d *document) readObject(p *parser, o object) {
	var dictionary value
	for start := p.Pos(); p.OK(); {
		switch v, _ := d.next(p); {
		case v.text == "endobj":
			d.add(p, o, dictionary)
			return
		case v.text == "" || o.stream.Off > 0 && v.text[0] != '%':
			p.Failf("object %d has no end", o.number)
		case v.text == "stream":
			o.stream = readStream(p, dictionary.get("/Length").number())
		case o.stream.Off == 0:
			if o.source = p.data[start:p.Pos()]; v.text == "<<" {
				dictionary = v
			}
		}
	}
}

// readStream reads up to the end of "endstream". length is -1 where it is in another object.
func readStream(p *parser, length int) part.Extent {
	const keyword = "endstream"
	for _, c := range []byte("\r\n") {
		if p.More() && p.rest()[0] == c {
			p.Bytes(1)
		}
	}
	start, rest := p.Pos(), p.rest()
	if length < 0 || length > len(rest) || !bytes.HasPrefix(bytes.TrimLeft(rest[length:min(len(rest), length+32)], spaces), []byte(keyword)) {
		if length = bytes.Index(rest, []byte(keyword)); length < 0 {
			p.Failf("a stream has no end")
		} else if length > 0 && rest[length-1] == '\n' {
			length--
		}
	}
	p.Bytes(length)
	extent := p.Since(start)
	p.token()
	return extent
}

func (d *document) streamPart(blob part.Blob, o *object) part.Part {
	key := fmt.Sprintf("stream %d", o.number)
	if o.flate && !d.encrypted {
		return codec.ZlibMember(key, blob, o.stream)
	}
	extents := []part.Extent{o.stream}
	return part.Part{Key: key, Reads: extents, Shows: extents, Member: part.Stored(part.Join(blob, extents))}
}

// unpack adds the objects in an object stream (7.5.7).
func (d *document) unpack(o *object, file []byte, buffer *codec.Buffer) error {
	data, err := buffer.Decode(codec.Zlib, file[o.stream.Off:o.stream.End()])
	if err != nil {
		return err
	}
	dictionary, _ := d.next(newParser(o.source))
	first := dictionary.get("/First").number()
	if first < 0 || first > len(data) {
		return errors.New("/First is missing or too large")
	}
	index, body := newParser(data[:first]), newParser(data[first:])
	for n := dictionary.get("/N").number(); n > 0 && body.OK(); n-- {
		number, off := value{text: index.token()}, value{text: index.token()}.number()
		if number.number() < 0 || off < 0 {
			return errors.New("its index is cut short")
		}
		body.Bytes(max(0, off-body.Pos())) // offsets ascend
		v, source := d.next(body)
		for v.text != "" && v.text[0] == '%' {
			v, source = d.next(body)
		}
		d.add(body, object{number: number.number(), title: number.text + " 0 obj", source: source}, v)
	}
	return body.Err()
}
