package diff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"bindiff/diff/internal/lines"
	"bindiff/diff/report"
	"bindiff/extract"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// compareMembers compares two nested blobs, and what is known about how they are stored.
func (c *comparison) compareMembers(parent *frame, pair *pairing, r *result) {
	f := c.enter(parent, pair)
	defer c.leave(f)
	defer func() { pair.span, pair.files = f.span, f.files }()
	errs := c.load(f, pair)
	if f.isRoot() && errors.Join(errs[:]...) != nil {
		c.abort(argumentError(pair, errs))
		return
	}
	if c.fail(r, errs) {
		return
	}
	if pair.first().External {
		f.detail = 1
		f.archives, f.crowd = 0, c.limits.Crowd(max(f.sides[0].blob.Size(), f.sides[1].blob.Size()))
	}
	r.resized = pair.first().File && f.sides[0].blob.Size() != f.sides[1].blob.Size()
	damaged := errs[0] != nil || errs[1] != nil
	differ := false
	if !damaged || f.sides[0].blob.Size() > 0 && f.sides[1].blob.Size() > 0 {
		differ = c.compareContent(f, pair, r)
	}
	if encoding := c.compareEncodings(parent, pair, differ); encoding != nil {
		pair.encoding = encoding
	}
	if damaged {
		r.adopt(c.compareStored(parent, pair, func(p *part.Part) []part.Extent { return p.Reads }))
	}
	r.adopt(c.compareMetadata(f, pair)...)
}

func argumentError(pair *pairing, errs [2]error) error {
	for side, err := range errs {
		if err != nil {
			errs[side] = fmt.Errorf("%s: %w", pair.label(side), err)
		}
	}
	return errors.Join(errs[:]...)
}

// load gets both sides' blobs, decoding them side by side.
func (c *comparison) load(f *frame, pair *pairing) (errs [2]error) {
	load := func(i int) {
		if member, s := pair.parts[i], f.sides[i]; member != nil {
			var blob part.Blob
			if blob, errs[i] = member.Member(s.Decoder); blob != nil {
				s.blob = blob
			}
			if member.External {
				s.weight = float64(s.blob.Size())
			}
		}
	}
	if first := pair.first(); first.External && !f.isRoot() {
		load(0)
		load(1)
	} else {
		c.pool.Each(2, load)
	}
	return errs
}

// compareContent compares a frame's blobs into r, and reports whether they differ.
func (c *comparison) compareContent(f *frame, pair *pairing, r *result) bool {
	if c.View.Name != "" && f.isRoot() {
		c.describeInputs(f, func() { c.compareShown(f, r) })
		return !r.empty()
	}
	kinds := [2]string{kindOf(f.sides[0]), kindOf(f.sides[1])}
	if kinds[0] != kinds[1] && kinds[0] != "" && kinds[1] != "" {
		rows := func(side int) lines.Source {
			return lines.FromRows(part.RowsOf(part.Property("type", part.Content, kinds[side])))
		}
		c.diffLines(r, f.view(&part.Part{}), [2]lines.Source{rows(0), rows(1)})
		return true
	}
	if cmp.Or(kinds[0], kinds[1]) != fileKind {
		c.compareOpeners(f, r)
		return !r.empty()
	}
	equal, err := part.Equal(f.sides[0].blob, f.sides[1].blob)
	if err != nil {
		c.fail(r, [2]error{err})
		return true
	}
	if equal {
		if pair.first().External && !f.parent.isDirectory() {
			c.compareListed(f, r)
		} else if !pair.oneSided() && pair.parts[0].Key != pair.parts[1].Key {
			f.parent.recordDigests(f, pair, func() {})
		}
		return false
	}
	f.holdInMemory()
	if f.isRoot() && f.decided == nil {
		c.describeInputs(f, func() { c.compareBlobs(f, r) })
	} else {
		f.parent.recordDigests(f, pair, func() { c.compareBlobs(f, r) })
	}
	f.noteFileTraits(pair, r)
	return true
}

// holdInMemory reads small members at once, which formats would otherwise read in thousands of pieces.
func (f *frame) holdInMemory() {
	const largest, deepest = 4 << 20, 6 // so that each task holds little, however deep it goes
	for _, s := range f.sides {
		if _, isOnDisk := s.blob.(part.OnDisk); isOnDisk || f.decided != nil || f.depth > deepest || s.blob.Size() > largest {
			continue
		}
		if inner, at := part.Resolve(s.blob, 0); at.Len == s.blob.Size() && isInMemory(inner) {
			continue
		}
		if data, err := part.Read(s.blob, 0, s.blob.Size()); err == nil { // comparing it reports the failure
			s.blob = part.FromBytes(data)
		}
	}
}

func isInMemory(blob part.Blob) bool {
	_, ok := blob.(*part.Memory)
	return ok || blob.Size() == 0
}

const fileKind = "file"

func kindOf(s *side) string {
	if opener, ok := s.blob.(part.Opener); ok {
		return opener.Kind()
	}
	if s.absent {
		return ""
	}
	return fileKind
}

func (f *frame) isDirectory() bool {
	return f.parent != nil && (kindOf(f.sides[0]) == part.Directory || kindOf(f.sides[1]) == part.Directory)
}

func (c *comparison) compareOpeners(f *frame, r *result) {
	var errs [2]error
	c.pool.Each(2, func(i int) {
		s := f.sides[i]
		if s.opened = new(part.Opened); !s.absent {
			opener, _ := s.blob.(part.Opener)
			s.opened, errs[i] = opener.Open(s)
		}
	})
	if c.fail(r, errs); errs[0] == nil && errs[1] == nil {
		c.compareOpened(f, r, false)
	}
}

// compareListed compares the files that two equal blobs list, if they list any.
func (c *comparison) compareListed(f *frame, r *result) {
	if formats, _, err := c.detect(f); err == nil && extract.Lists(formats[0]) && !c.open(f, r, formats) {
		c.compareOpened(f, r, false)
	}
}

// detect takes both sides at once, since telling a format may take a search of the whole blob.
func (c *comparison) detect(f *frame) (formats [2]*part.Format, heads [2][]byte, err error) {
	var errs [2]error
	c.pool.Each(2, func(i int) {
		blob := f.sides[i].blob
		if heads[i], errs[i] = extract.Head(blob); errs[i] == nil {
			formats[i] = extract.Detect(heads[i], blob)
		}
	})
	return formats, heads, cmp.Or(errs[0], errs[1])
}

// compareBlobs shows how two blobs that are not equal differ. It always finds something.
func (c *comparison) compareBlobs(f *frame, r *result) {
	formats, heads, err := c.detect(f)
	switch {
	case err != nil:
		c.fail(r, [2]error{err})
	case f.decided != nil && !extract.Lists(formats[0]):
		r.leaveUnexamined("Files differ")
	case c.work.Err() != nil:
		r.timeOut()
	case c.limits.Depth > 0 && f.depth >= c.limits.Depth:
		r.comment("Files differ")
		r.leaveUnexamined("Reached max container depth (%d); raise it with %s", c.limits.Depth, limits.Depth)
	default:
		if formats[1] != nil && formats[1].Textual {
			f.head = heads[1]
		}
		if formats[0] != nil || formats[1] != nil {
			c.compareFormats(f, r, formats)
		}
		if r.empty() || f.sides[0].opened == nil && !r.has(isUnexamined) {
			c.comparePlain(f, r, heads)
		}
		if c.Files != nil && !f.holdsFiles() && (f.isRoot() || f.parent.holdsFiles()) {
			c.Files([2]string{f.sides[0].label, f.sides[1].label}, [2]File{f.sides[0].blob, f.sides[1].blob})
		}
	}
}

func (f *frame) holdsFiles() bool {
	return slices.ContainsFunc(f.sides[:], func(s *side) bool { return s.opened != nil && (s.opened.Archive || s.opened.Wrapper) })
}

func isUnexamined(o *observation) bool { return o.Cause == report.Unexamined }

// compareFormats compares the blobs part by part. If they cannot be, it leaves them unopened.
func (c *comparison) compareFormats(f *frame, r *result, formats [2]*part.Format) {
	if f.containsItself() {
		r.comment("This archive contains itself, so it is compared as bytes.")
		return
	}
	damaged := c.open(f, r, formats)
	if r.has(isUnexamined) && (f.sides[0].opened == nil || f.sides[1].opened == nil) || !f.reconcile(r, formats) {
		f.sides[0].opened, f.sides[1].opened = nil, nil
		return
	}
	f.searched = cmp.Or(formats[0], formats[1]).Kind == part.Searched
	if f.searched && f.hasOnlyEqualPayloads() {
		f.sides[0].opened, f.sides[1].opened = nil, nil
		return
	}
	f.depth, f.mixed = f.depth+1, formats[0] != formats[1]
	c.compareOpened(f, r, damaged)
	if format := cmp.Or(formats[0], formats[1]); r.empty() && !format.Textual {
		r.comment("Format-specific differences are supported for %s files, but none were found, so they are compared as bytes.", format.Name)
	}
}

// open opens each side that has a format, and reports whether either failed.
func (c *comparison) open(f *frame, r *result, formats [2]*part.Format) (failed bool) {
	var errs [2]error
	c.pool.Each(2, func(i int) {
		if s := f.sides[i]; formats[i] != nil {
			if s.opened, errs[i] = formats[i].Open(s.blob, s); s.opened != nil && errs[i] == nil {
				if errs[i] = limits.Check(limits.Members, "members", int64(s.opened.More), c.limits.Members); errs[i] != nil {
					s.opened = nil
				}
			}
		}
	})
	c.fail(r, errs)
	return errs[0] != nil || errs[1] != nil
}

// reconcile makes the two opened sides comparable, and reports whether they are. A side that is
// empty has no parts, and one that lacks the other's compression gets a layer that does nothing.
func (f *frame) reconcile(r *result, formats [2]*part.Format) bool {
	for i, s := range f.sides {
		other := f.sides[1-i].opened
		switch {
		case other == nil:
		case s.blob.Size() == 0:
			s.opened = &part.Opened{Wrapper: other.Wrapper}
			return true
		case other.Wrapper && (formats[i] == nil || s.opened != nil && !s.opened.Wrapper):
			s.opened = &part.Opened{Wrapper: true, Parts: []part.Part{{
				Key: s.Name(), Reads: part.Whole(s.blob), Shows: part.Whole(s.blob), Member: part.Stored(s.blob),
				Encoding: part.RowsOf(part.Property("format", part.Encoding, "not compressed")),
			}}}
			return true
		}
	}
	a, b := f.sides[0].opened, f.sides[1].opened
	if a != nil && b != nil && (formats[0] == formats[1] || a.Wrapper && b.Wrapper || a.Archive && b.Archive) {
		return true
	}
	if formats[0] != formats[1] && slices.ContainsFunc(formats[:], func(format *part.Format) bool { return format != nil && !format.Textual }) {
		r.comment("The formats differ (%s against %s), so the files are compared as they are.", formatName(formats[0]), formatName(formats[1]))
	}
	return false
}

func formatName(format *part.Format) string {
	if format == nil {
		return "unknown"
	}
	return format.Name
}

// containsItself reports whether both blobs already lie around themselves, which would never end.
func (f *frame) containsItself() bool {
	repeats := func(s *side) bool {
		for inner, outer := s, s.outer(); outer != nil; inner, outer = outer, outer.outer() {
			if passedThrough := inner.blob == outer.blob; !passedThrough && outer.blob.Size() > 0 {
				if equal, _ := part.Equal(s.blob, outer.blob); equal {
					return true
				}
			}
		}
		return false
	}
	return f.depth > 1 && repeats(f.sides[0]) && repeats(f.sides[1])
}

// comparePlain compares the blobs as text if both are, and otherwise as bytes.
func (c *comparison) comparePlain(f *frame, r *result, heads [2][]byte) {
	blobs := f.blobs()
	view := f.view(&part.Part{})
	if extract.IsText(heads[0]) && extract.IsText(heads[1]) {
		view.Head = heads[1]
		c.diffText(r, view, blobs)
		return
	}
	if c.excludesCommand(hexCommand) {
		r.hidden++
		return
	}
	c.diffBytes(r, view, blobs, [2]hexRow{})
}
