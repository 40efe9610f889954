package diff

import (
	"cmp"

	"bindiff/diff/internal/chunks"
	"bindiff/internal/explain"
	"bindiff/internal/hunks"
	"bindiff/internal/part"
)

const (
	// The cause rules get this many changed ranges of a view, with this much context, up to this long.
	analyzedRanges = 4096
	rangeContext   = 256
	longRange      = 1024
	// maskContext is how far around a changed range a mask may match.
	maskContext = 64
)

// A byteDiff turns changed ranges into rows. Rows keep to the left's grid, and the right's follow
// their bytes, so an insertion changes only the rows that it touches.
type byteDiff struct {
	*output
	blobs [2]part.Blob
	rows  [2]hexRow

	pending   chunks.Change // whole rows, which the next change may still touch
	written   int64         // how much of the left has been passed
	ranges    int
	realigned bool
	err       error
	buf, text []byte
}

// diffBytes diffs two blobs as hex into r, and reports whether any row starts off its side's grid.
func (c *comparison) diffBytes(r *result, view view, blobs [2]part.Blob, rows [2]hexRow) (realigned bool) {
	d := &byteDiff{output: c.newOutput(r, view), blobs: blobs, rows: rows}
	for side, row := range rows {
		if row == nil {
			d.rows[side] = xxdRowFrom(0)
		}
	}
	sample, end := c.newByteSample(view), blobs[0].Size()
	for change, err := range chunks.Diff(blobs[0], blobs[1]) {
		if d.err = cmp.Or(d.err, err); d.err != nil || d.cut {
			break
		}
		if !d.explain(change) {
			continue
		}
		shown, isLast := sample.take(change)
		if d.add(shown); isLast {
			sample.noteRest(r)
			end = 0 // what follows is not known to be equal
			break
		}
	}
	if d.ranges > 0 {
		d.flush()
		d.equalUpTo(end, false)
	}
	if d.finish(func(side int) string { return sha256Of(blobs[side]) }) && r.node.Diff != nil {
		r.node.Diff.Hex = true
	}
	c.fail(r, [2]error{d.err})
	return d.realigned
}

// explain shows a change to the cause rules, and reports false if a mask hides it.
func (d *byteDiff) explain(change chunks.Change) bool {
	if d.ranges > analyzedRanges {
		return true
	}
	shown := explain.ByteChange{
		Before: int(min(rangeContext, change.A.Off, change.B.Off)),
		After:  int(min(rangeContext, d.blobs[0].Size()-change.A.End(), d.blobs[1].Size()-change.B.End())),
		Long:   max(change.A.Len, change.B.Len) > longRange || d.ranges == analyzedRanges,
		At:     [2]int64{change.A.Off, change.B.Off},
		Size:   d.blobs[0].Size(),
	}
	if shown.Long {
		shown.After = 0
	}
	var texts [2][]byte
	for side, e := range [2]part.Extent{change.A, change.B} {
		var err error
		texts[side], err = part.Read(d.blobs[side], e.Off-int64(shown.Before), min(e.Len, longRange)+int64(shown.Before+shown.After))
		if d.err = cmp.Or(d.err, err); err != nil {
			return false
		}
	}
	if shown.Left, shown.Right = texts[0], texts[1]; d.c.masksChange(shown.Narrowed(maskContext)) {
		d.r.hide(d.view.Role)
		if change.A.Len == change.B.Len {
			d.r.hiddenInPlace++
		}
		return false
	}
	d.ranges++
	d.analyze().Bytes(shown)
	return true
}

// add widens a change to whole rows, and joins it to the pending one if they touch.
func (d *byteDiff) add(change chunks.Change) {
	before := min(change.A.Off%rowBytes, change.B.Off)
	after := min(-change.A.End()&(rowBytes-1), d.blobs[0].Size()-change.A.End())
	widen := func(e part.Extent) part.Extent { return part.Extent{Off: e.Off - before, Len: before + e.Len + after} }
	a, b := widen(change.A), widen(change.B)
	if p := &d.pending; p.A.Len+p.B.Len > 0 && a.Off <= p.A.End() {
		p.A.Len, p.B.Len = a.End()-p.A.Off, b.End()-p.B.Off
		// A pending change that is over the input limit will be cut, so the search can end.
		if limit := d.c.limits.DiffInputLines; limit > 0 && max(p.A.Len, p.B.Len)/rowBytes > limit {
			d.flush()
		}
		return
	}
	d.flush()
	d.pending = chunks.Change{A: a, B: b}
}

func (d *byteDiff) flush() {
	a, b := d.pending.A, part.Clip(d.pending.B, d.blobs[1].Size())
	if d.pending = (chunks.Change{}); a.Len+b.Len == 0 || d.cut {
		return
	}
	d.equalUpTo(a.Off, true)
	d.realigned = d.realigned || b.Off%rowBytes != 0 || b.End()%rowBytes != 0 && b.End() != d.blobs[1].Size()
	group := max(a.Len, b.Len)
	if min(a.Len, b.Len) > longChange*rowBytes {
		group = changeGroup * rowBytes
	}
	d.written = a.End()
	const step = 64 << 10
	for group = min(group, step); a.Len+b.Len > 0 && d.err == nil; {
		for side, e := range [2]*part.Extent{&a, &b} {
			n := min(group, e.Len)
			d.eachRow(side, part.Extent{Off: e.Off, Len: n}, func(line hunks.Line) {
				if side == 0 && d.admits(1, 0) {
					d.Remove(line)
				} else if side == 1 && d.admits(0, 1) {
					d.Add(line)
				}
			})
			e.Off, e.Len = e.Off+n, e.Len-n
		}
		if d.cut {
			return
		}
	}
}

// equalUpTo passes the left's rows before end, formatting only those near a change.
func (d *byteDiff) equalUpTo(end int64, changeFollows bool) {
	if d.cut {
		return
	}
	context := int64(d.Context) * rowBytes
	from := d.written
	if d.Added+d.Removed > 0 {
		near := min(context, end-from)
		d.eachRow(0, part.Extent{Off: from, Len: near}, d.Equal)
		from += near
	}
	if far := (end - from - context) / rowBytes; changeFollows && far > 0 {
		d.Skip(far)
		from += far * rowBytes
	}
	if changeFollows {
		d.eachRow(0, part.Extent{Off: from, Len: end - from}, d.Equal)
	}
}

func (d *byteDiff) eachRow(side int, e part.Extent, use func(hunks.Line)) {
	if e.Len <= 0 {
		return
	}
	if int64(len(d.buf)) < e.Len {
		d.buf = make([]byte, e.Len)
	}
	data, err := part.View(d.blobs[side], e.Off, e.Len, d.buf)
	d.err = cmp.Or(d.err, err)
	for at := 0; at < len(data); at += rowBytes {
		d.text = d.rows[side](d.text[:0], e.Off+int64(at), data[at:min(at+rowBytes, len(data))])
		use(hunks.Line{Text: string(d.text)})
	}
}
