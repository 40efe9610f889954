// Package pdf opens PDF files. It reads the objects in the order of the file, without the
// cross-reference tables, so it also sees those that a later revision replaced.
package pdf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"bindiff/extract/internal/inflate"
	"bindiff/extract/internal/sheet"
	"bindiff/internal/part"
)

// Format is the Portable Document Format.
var Format = part.Format{
	Name:    "pdf",
	Summary: "PDF: objects, also those in object streams, dates, ID and decoded streams",
	Sniff:   func(head []byte, _ part.Blob) bool { return bytes.HasPrefix(head, []byte("%PDF-")) },
	Open:    open,
}

// An object is an indirect object, or what stands between two: a comment or a trailer.
type object struct {
	number int // 0 for what is not an indirect object
	title  string
	values []value
	stream part.Extent
}

func (o *object) get(key string) value {
	if len(o.values) == 0 {
		return value{}
	}
	return o.values[0].get(key)
}

type document struct {
	objects   []object
	encrypted bool
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	d, p := &document{}, newParser(data)
	end := d.scan(p)
	var streams []part.Part
	var layout []part.Extent
	var covered int64
	err = p.Err()
	unpacked := inflate.Buffer{Limits: env.Limits()}
	for _, o := range d.objects {
		kind := o.get("/Type").text
		if o.stream.Len == 0 || kind == "/XRef" {
			continue
		}
		if kind == "/ObjStm" && d.deflated(&o) {
			failure := d.unpack(&o, data, &unpacked)
			if failure == nil {
				continue
			}
			err = cmp.Or(err, fmt.Errorf("object stream %d at offset %d: %w", o.number, o.stream.Off, failure))
		}
		streams = append(streams, d.streamPart(blob, &o))
		layout, covered = append(layout, part.Extent{Off: covered, Len: o.stream.Off - covered}), o.stream.End()
	}
	layout = append(layout, part.Extent{Off: covered, Len: int64(end) - covered})
	slices.SortStableFunc(d.objects, func(a, b object) int { return a.number - b.number })

	opened := &part.Opened{Parts: slices.Concat([]part.Part{{Key: "objects", Rows: sheet.Rows(env, d.write)}}, streams, []part.Part{
		sheet.Layout(env, blob, layout, "offsets, spacing and order of objects",
			"The objects are the same but laid out differently. Write the file with one version of one tool, or pass it through qpdf --deterministic-id."),
	})}
	if d.encrypted {
		opened.Notes = []string{"encrypted, so strings and streams are compared as bytes"}
	}
	return opened, err
}

// scan reads the file's objects, and returns the end of the last that was whole.
func (d *document) scan(p *parser) (end int) {
	var numbers []value // that may turn out to start an object
	for inTable := false; p.OK(); {
		switch v := p.value(0); {
		case !p.OK():
		case v.text == "":
			return p.Pos()
		case v.number() >= 0:
			numbers = append(numbers[max(0, len(numbers)-1):], v)
			continue
		case v.text == "obj" && len(numbers) == 2:
			d.add(p, readObject(p, numbers[0], numbers[1]))
		case v.text == "xref" || v.text == "trailer" || v.text == "startxref":
			inTable = v.text == "xref"
		case inTable && (v.text == "n" || v.text == "f"):
		case v.text == "<<":
			d.add(p, object{title: "trailer", values: []value{v}})
		default:
			d.add(p, object{values: []value{v}})
		}
		if numbers = nil; p.OK() {
			end = p.Pos()
		}
	}
	return end
}

func (d *document) add(p *parser, o object) {
	if p.OK() {
		d.objects = append(d.objects, o)
		d.encrypted = d.encrypted || o.get("/Encrypt").text != ""
	}
}

func readObject(p *parser, number, generation value) object {
	o := object{number: number.number(), title: number.text + " " + generation.text + " obj"}
	for p.OK() {
		switch v := p.value(0); v.text {
		case "endobj":
			return o
		case "":
			p.Failf("object %d has no end", o.number)
		case "stream":
			o.stream = readStream(p, o.get("/Length").number())
		default:
			o.values = append(o.values, v)
		}
	}
	return o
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

// deflated reports whether an object's stream is one that inflating decodes.
func (d *document) deflated(o *object) bool {
	filter := o.get("/Filter")
	if len(filter.items) > 0 {
		filter = filter.items[0]
	}
	return filter.text == "/FlateDecode" && !d.encrypted
}

func (d *document) streamPart(blob part.Blob, o *object) part.Part {
	key := fmt.Sprintf("stream %d", o.number)
	if d.deflated(o) {
		return inflate.Member(key, blob, o.stream)
	}
	extents := []part.Extent{o.stream}
	return part.Part{Key: key, Reads: extents, Shows: extents, Member: part.Stored(part.Join(blob, extents))}
}

// unpack adds the objects in an object stream (7.5.7).
func (d *document) unpack(o *object, file []byte, buffer *inflate.Buffer) error {
	data, err := buffer.Inflate(file[o.stream.Off:o.stream.End()])
	if err != nil {
		return err
	}
	first := o.get("/First").number()
	if first < 0 || first > len(data) {
		return errors.New("/First is missing or too large")
	}
	index, body := newParser(data[:first]), newParser(data[first:])
	for n := o.get("/N").number(); n > 0 && body.OK(); n-- {
		number, off := index.value(0), index.value(0).number()
		if number.number() < 0 || off < 0 {
			return errors.New("its index is cut short")
		}
		body.Bytes(max(0, off-body.Pos())) // offsets ascend
		v := body.value(0)
		for v.text != "" && v.text[0] == '%' {
			v = body.value(0)
		}
		d.add(body, object{number: number.number(), title: number.text + " 0 obj", values: []value{v}})
	}
	return body.Err()
}
