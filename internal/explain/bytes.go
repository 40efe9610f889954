package explain

import (
	"bytes"
	"slices"

	"bindiff/internal/explain/rules"
	"bindiff/internal/explain/scan"
	"bindiff/internal/part"
)

// A ByteChange is a changed range of a hex view. Left and Right start with Before and end with
// After bytes of context, which may hold other changes.
type ByteChange struct {
	Left, Right   []byte
	Before, After int
	Long          bool     // the range was too long to hand over whole
	At            [2]int64 // where the range starts on each side, if that is known
	Size          int64    // of the left side, or 0 if offsets are not known
}

// Narrowed returns the change with no more than so much context.
func (c ByteChange) Narrowed(context int) ByteChange {
	before, after := max(0, c.Before-context), max(0, c.After-context)
	c.Left, c.Right = c.Left[before:len(c.Left)-after], c.Right[before:len(c.Right)-after]
	c.Before, c.After = c.Before-before, c.After-after
	return c
}

// byteEvidence holds the raw data of a view until it can be judged.
type byteEvidence struct {
	dataWalk
	size    int64
	pending piece
	epochs  []rules.Hit // numbers that look like times; among many unexplained changes some are bound to
	lead    string      // of a view of rows: the data of the last equal ones
}

// A piece is changed ranges that lie so close together that one value may span them.
type piece struct {
	data    [2][]byte // from the context of the first range to the end of the last
	offsets [2]int64
	ends    [][2]int // of each range, in data
	after   []byte   // equal context
}

// readsBytes reports whether raw data in a role is searched for values.
func readsBytes(role part.Role) bool {
	return role == part.Plain || role == part.Content || role == part.Producer || role == part.Linking || role == part.BuildCache
}

// dataReader returns the rules for raw data in a role.
func (a *Analyzer) dataReader(role part.Role) *rules.Reader {
	if role == part.Content {
		return a.reader.OnlyKnown()
	}
	return a.reader
}

// Bytes gives the next changed range of a hex view. The slices are not kept.
func (a *Analyzer) Bytes(c ByteChange) {
	const longestPiece = 16 << 10
	e, p := &a.bytes, &a.bytes.pending
	if c.Long || !readsBytes(a.view.Role) {
		a.walkPending()
		var s spot
		if bare := c.Narrowed(0); !c.Long {
			s = hexSpot(string(bare.Left), string(bare.Right))
		}
		a.blame(a.view.Role, s, 1)
		return
	}
	e.size = c.Size
	gap := c.At[leftSide] - p.offsets[leftSide] - int64(len(p.data[leftSide]))
	adjoins := c.Size > 0 && p.ends != nil && gap <= int64(c.Before) && len(p.data[leftSide]) < longestPiece
	before := scan.CommonSuffix(string(c.Left[:c.Before]), string(c.Right[:c.Before]))
	if adjoins && gap <= int64(before) { // a masked change may lie between them
		before = int(gap)
	} else {
		a.walkPending()
		p.offsets = [2]int64{c.At[leftSide] - int64(before), c.At[rightSide] - int64(before)}
	}
	var afters [2][]byte
	for side, data := range [2][]byte{c.Left, c.Right} {
		p.data[side] = append(p.data[side], data[c.Before-before:len(data)-c.After]...)
		afters[side] = data[len(data)-c.After:]
	}
	p.ends = append(p.ends, [2]int{len(p.data[leftSide]), len(p.data[rightSide])})
	p.after = slices.Clone(afters[leftSide][:scan.CommonPrefix(string(afters[leftSide]), string(afters[rightSide]))])
}

func (a *Analyzer) walkPending() {
	e, p := &a.bytes, a.bytes.pending
	if p.ends == nil {
		return
	}
	e.pending = piece{}
	if e.reader == nil {
		e.reader = a.dataReader(a.view.Role)
	}
	left, right := string(p.data[leftSide])+string(p.after), string(p.data[rightSide])+string(p.after)
	e.walk(left, right, p.offsets, p.ends)
	if left == right { // the differ saw a change that this much context does not show
		e.misses = append(e.misses, miss{})
	}
	if e.size == 0 {
		a.judgeData(&e.dataWalk, a.view.Role, int64(len(left))+unseenBytes, false)
	}
}

// unseenBytes is how far a string may go on behind a piece of data whose place is not known.
const unseenBytes = 255

func (a *Analyzer) finishBytes() {
	e := &a.bytes
	a.walkPending()
	a.judgeData(&e.dataWalk, a.view.Role, e.size, true)
	believed := len(e.epochs) > a.pairing.unexplained
	for _, h := range e.epochs {
		if believed {
			a.tally.addHit(kindFrom(h.Kind), "", h, length{})
		} else {
			a.blame(part.Plain, spot{}, 1)
		}
	}
}

// judgeData counts what a walk has found, and empties it. See dataWalk.moved for size and absolute.
func (a *Analyzer) judgeData(w *dataWalk, role part.Role, size int64, absolute bool) {
	for _, h := range w.hits {
		k := kindFrom(h.Kind)
		k.tentative = k.tentative || h.chance
		if narrows(role, h.Hit, false) {
			a.tally.addHit(k, "", h.Hit, h.whole)
		} else {
			a.blame(role, spot{left: h.Left, right: h.Right}, 1)
		}
	}
	if w.padded > 0 {
		a.blame(part.Derived, spot{}, w.padded)
	}
	for _, n := range w.numbers {
		moved := func(r reading) bool { return len(w.hits) > 0 && w.moved(r, size, absolute) }
		switch {
		case n.time != nil && role == part.Plain:
			a.bytes.epochs = append(a.bytes.epochs, *n.time)
		case slices.ContainsFunc(n.readings, moved), a.isEmbeddedSize(n.readings):
			a.blame(part.Derived, n.spot, 1)
		case n.readings == nil:
			a.blame(role, n.spot, 1)
		default:
			a.leaveOpen(role, n.spot, numberExcerpt(n))
		}
	}
	for _, m := range w.misses {
		if m.text != nil && role != part.Content {
			a.leaveOpen(role, m.spot, excerpt{Excerpt: *m.text})
		} else {
			a.blame(role, m.spot, 1)
		}
	}
	*w = dataWalk{reader: w.reader, owed: w.owed}
}

// numberExcerpt keeps a number's values, so that the same one elsewhere in the view takes no more room.
func numberExcerpt(n number) (e excerpt) {
	for _, r := range n.readings {
		e.readings = append(e.readings, reading{values: r.values, width: r.width})
	}
	return e
}

func (a *Analyzer) isEmbeddedSize(readings []reading) bool {
	return slices.ContainsFunc(readings, func(r reading) bool {
		return slices.Contains(a.view.Sizes, [2]int64{int64(r.values[leftSide]), int64(r.values[rightSide])})
	})
}

// LeadBytes is how much of the raw data before a change is searched for the start of a value.
const LeadBytes = 512

// passRow notes an equal row. Padding cannot make up for a value across a row that is not data.
func (e *byteEvidence) passRow(row *part.Row) {
	e.lead = string(row.Data[max(0, len(row.Data)-LeadBytes):])
	if row.Data == nil {
		e.owed = 0
	}
}

// explainsData accounts for a block of rows of raw data, if it has only values, padding and numbers.
// The rows are read as one, since a string of another length moves the bytes in those behind it.
func (a *Analyzer) explainsData(left, right []part.Row) bool {
	const longest = 64 << 10
	var data [2][]byte
	for side, rows := range [2][]part.Row{left, right} {
		for i := range rows {
			if rows[i].Data == nil || len(data[side])+len(rows[i].Data) > longest {
				return false
			}
			data[side] = append(data[side], rows[i].Data...)
		}
	}
	e := &a.bytes
	if a.view.Role != part.Plain || bytes.Equal(data[leftSide], data[rightSide]) || a.pairing.unexplained > hopeless {
		return false
	}
	w := dataWalk{reader: a.reader, owed: e.owed}
	const terminator = "\x00\x00\x00\x00" // rows may leave out the zeros at the end of their data
	w.walk(e.lead+string(data[leftSide])+terminator, e.lead+string(data[rightSide])+terminator, [2]int64{}, nil)
	if len(w.misses) > 0 {
		return false
	}
	if len(left) == 1 && len(right) == 1 { // whole rows say more than the bytes alone
		for i := range w.numbers {
			w.numbers[i].spot = rowsAt(left, right, 0)
		}
	}
	a.judgeData(&w, part.Plain, int64(len(w.data[leftSide])), false)
	e.owed, e.lead = w.owed, ""
	return true
}
