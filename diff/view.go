package diff

import (
	"io"
	"slices"

	"bindiff/diff/internal/lines"
	"bindiff/diff/report"
	"bindiff/extract"
	"bindiff/internal/explain"
	"bindiff/internal/part"
)

// A view is what the differs and the cause rules know about one of a frame's parts.
type view struct {
	explain.View
	of       *frame
	verbatim bool // the rows are the input's own text
}

func (f *frame) view(p *part.Part) view {
	v := explain.View{Listing: p.Shape == part.Listing, Head: f.head, Generator: f.generator, Builds: f.builds}
	v.Role, v.Advice = f.inherited(p)
	v.Objects, v.Compiled = p.Shape == part.Objects, f.isProgram()
	if v.Role == part.Plain && !v.Listing && extract.IsBuildCache(f.path()) {
		v.Role = part.BuildCache
	}
	if f.isOpened() {
		v.Sizes = f.payloadSizes()
	}
	return view{View: v, of: f, verbatim: f.head != nil}
}

func (f *frame) isOpened() bool {
	return !slices.ContainsFunc(f.sides[:], func(s *side) bool { return s == nil || s.opened == nil })
}

// isProgram reports whether the frame's blobs were opened as machine code.
func (f *frame) isProgram() bool { return f.isOpened() && f.machine() == part.Processor }

// path joins the names that lead to the frame's blobs from inside the input, as far as they can
// say what a file is for.
func (f *frame) path() (path string) {
	const deepest = 16
	for depth := 0; depth < deepest && f.parent != nil && !f.isRoot(); depth++ {
		path, f = "/"+f.name+path, f.parent
	}
	return path
}

// compareViews diffs two views of a frame's blobs into r.
func (c *comparison) compareViews(f *frame, pair *pairing, r *result) {
	first := pair.first()
	if c.excludesView(first) {
		scratch := newResult("", "")
		if c.diffViews(f, pair, scratch); !scratch.empty() {
			r.hide(first.Role)
		}
		return
	}
	c.diffViews(f, pair, r)
}

func (c *comparison) diffViews(f *frame, pair *pairing, r *result) {
	first := pair.first()
	view := f.view(first)
	if view.Listing {
		view.Renamed = pair.renamed
	}
	var errs [2]error
	switch {
	case first.Records != nil:
		errs = c.compareRecords(f, pair, r)
	case first.Hex != nil:
		errs = c.compareHex(f, pair, r)
	default:
		sources := [2]lines.Source{c.source(pair.parts[0]), c.source(pair.parts[1])}
		view.verbatim = view.verbatim || first.Text != nil
		errs = c.streamLines(r, view, sources, nil)
	}
	if errs != [2]error{} && !c.fail(r, errs) {
		r.adopt(c.compareStored(f, pair, func(p *part.Part) []part.Extent { return p.Shows }))
	}
	if first.Role == part.Encoding { // a view of compressed data that several files share
		for _, o := range r.waiting(part.Derived) {
			o.OrElse = report.Compression
		}
	}
}

func (c *comparison) source(p *part.Part) lines.Source {
	switch {
	case p == nil:
		return lines.FromRows(nil)
	case p.Text != nil:
		return lines.FromText(p.Text, c.limits.LineLength)
	}
	return lines.FromLongRows(p.Rows, c.limits.LineLength)
}

func (c *comparison) compareHex(parent *frame, pair *pairing, r *result) (errs [2]error) {
	f := c.enter(parent, pair)
	defer c.leave(f)
	var rows [2]hexRow
	c.pool.Each(2, func(i int) {
		if p := pair.parts[i]; p != nil {
			var blob part.Blob
			if blob, errs[i] = p.Hex.Bytes(f.sides[i].Decoder); blob != nil {
				f.sides[i].blob = blob
			}
			rows[i] = p.Hex.Row
		}
	})
	first := pair.first()
	if realigned := c.diffBytes(r, parent.view(first), f.blobs(), rows); realigned && first.Hex.Realigned != "" {
		r.node.Source1, r.node.Source2 = cleanText(first.Hex.Realigned), cleanText(first.Hex.Realigned)
	}
	return errs
}

// compareStored shows as hex the container's bytes for two parts that could not be read.
func (c *comparison) compareStored(f *frame, pair *pairing, extents func(*part.Part) []part.Extent) *result {
	blobs := [2]part.Blob{part.Zeros(0), part.Zeros(0)}
	for side, p := range pair.parts {
		if p != nil && f.parent != nil {
			blobs[side] = part.Join(f.sides[side].blob, extents(p))
		}
	}
	r := newResult("stored bytes", "stored bytes")
	view := f.view(&part.Part{})
	view.Role = part.Content
	c.diffBytes(r, view, blobs, [2]hexRow{})
	return r
}

// compareMetadata compares what a container knows about two members beside their content.
func (c *comparison) compareMetadata(f *frame, member *pairing) (results []*result) {
	if member.oneSided() {
		return nil
	}
	var keys []string
	for _, p := range slices.Concat(member.parts[0].Meta, member.parts[1].Meta) {
		if !slices.Contains(keys, p.Key) {
			keys = append(keys, p.Key)
		}
	}
	for _, key := range keys {
		pair := new(pairing)
		for side, p := range member.parts {
			if i := slices.IndexFunc(p.Meta, func(meta part.Part) bool { return meta.Key == key }); i >= 0 {
				pair.parts[side] = &p.Meta[i]
			}
		}
		if pair.oneSided() || !sameRows(pair.parts[0].Rows, pair.parts[1].Rows) {
			r := newResult(pair.label(0), pair.label(1))
			c.compareViews(f, pair, r)
			results = append(results, r)
		}
	}
	return results
}

// sameRows is a quick test for short views, nearly all of which are equal.
func sameRows(left, right part.Rows) bool {
	if left == nil || right == nil {
		return false
	}
	var texts [2][]string
	for side, rows := range [2]part.Rows{left, right} {
		for row, err := range rows {
			if err != nil {
				return false
			}
			texts[side] = append(texts[side], row.Text)
		}
	}
	return slices.Equal(texts[0], texts[1])
}

func (c *comparison) excludesView(p *part.Part) bool {
	return slices.ContainsFunc(p.Commands(), c.excludesCommand)
}

func (c *comparison) excludesCommand(command string) bool {
	for _, pattern := range c.ExcludeCommands {
		if command != "" && pattern.MatchString(command) {
			return true
		}
	}
	return false
}

func textOf(blob part.Blob) func() io.Reader {
	return func() io.Reader { return io.NewSectionReader(blob, 0, blob.Size()) }
}
