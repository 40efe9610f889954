package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/diff/report"
	"bindiff/internal/part"
)

// holdBytes is the memory for rows that wait for their counterparts.
const holdBytes = 12 << 20

// A position says where a changed row stands on its side.
type position struct {
	run   int
	index int // among the side's changed rows
}

// A held row waits for a row with the same identity on the other side.
type held struct {
	part.Row
	position
	context  string
	identity uint64
	next     int32 // the next held row with this identity, or 0
	paired   bool
	passed   int // of a leftover: how many earlier rows found an identical counterpart
}

// A queue is the first and last index of the held rows with one identity.
type queue struct{ first, last int32 }

// pairing is the state of pairing rows by identity: by key, or else by text.
type pairing struct {
	held     [2][]held
	waiting  [2]map[uint64]queue
	bytes    int
	seen     [2]int // changed rows so far
	inOrder  [2]int // the indexes after the last pair that had not moved
	sketches sketches

	moved       int    // rows without keys that are on both sides, in other places
	movedRows   []spot // the first of them
	unexplained int
	balance     uint64 // the sum of the left rows' identities less the right ones'
	keyed       bool   // some row had a key or fields
	overflowed  bool   // rows were judged before all had been seen
	outline     outline
}

// identity hashes a row's key, or else all of its text that is not a consequence.
func (a *Analyzer) identity(side int, row *part.Row) uint64 {
	if row.Key != "" {
		return ^xxh3.HashString(a.pairedKey(side, row.Key))
	}
	if len(row.Fields) == 0 {
		return xxh3.HashString(row.Text)
	}
	var sum uint64
	for i := 0; i <= len(row.Fields); i++ {
		seg := segmentAt(row, i)
		sum = xxh3.HashStringSeed(strings.Trim(seg.gap, " "), sum)
		if seg.field != nil && !seg.field.Role.IsConsequence() {
			sum = xxh3.HashStringSeed(seg.text, sum)
		}
	}
	return sum
}

// pairedKey is the key that a row's counterpart on the right side has.
func (a *Analyzer) pairedKey(side int, key string) string {
	if renamed, ok := a.view.Renamed[key]; ok && side == leftSide {
		return renamed
	}
	return key
}

func (a *Analyzer) pairBlock(left, right []part.Row) {
	p := &a.pairing
	p.keyed = p.keyed || !bare(left) || !bare(right)
	// Rows that changed in place, as when every time in a listing did, need not be held.
	for len(left) > 0 && len(right) > 0 && left[0].Key != "" && left[0].Key == right[0].Key && a.inStep(&left[0]) {
		a.paired(&left[0], &right[0], [2]position{p.advance(leftSide, a.run), p.advance(rightSide, a.run)}, a.context)
		left, right = left[1:], right[1:]
	}
	if p.unexplained > hopeless && !p.keyed {
		a.skim(left, right)
		return
	}
	for side, rows := range [2][]part.Row{left, right} {
		for i := range rows {
			a.pairRow(side, &rows[i])
		}
	}
	if p.bytes > holdBytes {
		a.makeRoom()
	}
}

// inStep reports whether no earlier row waits for one with this key.
func (a *Analyzer) inStep(row *part.Row) bool {
	p := &a.pairing
	if _, renamed := a.view.Renamed[row.Key]; renamed {
		return false
	}
	if len(p.waiting[leftSide])+len(p.waiting[rightSide])+len(p.sketches.waiting) == 0 {
		return true
	}
	identity := a.identity(rightSide, row)
	_, onLeft := p.waiting[leftSide][identity]
	_, onRight := p.waiting[rightSide][identity]
	_, sketched := p.sketches.waiting[identity]
	return !onLeft && !onRight && !sketched
}

func (p *pairing) advance(side, run int) position {
	p.seen[side]++
	return position{run: run, index: p.seen[side] - 1}
}

func (p *pairing) weigh(side int, identity uint64) {
	if side == leftSide {
		p.balance += identity
	} else {
		p.balance -= identity
	}
}

// pairRow pairs a row with the first one that waits for it, or holds it.
func (a *Analyzer) pairRow(side int, row *part.Row) {
	p := &a.pairing
	identity, at := a.identity(side, row), p.advance(side, a.run)
	p.weigh(side, identity)
	if a.pairSketch(side, row, identity, at) {
		return
	}
	q, ok := p.waiting[1-side][identity]
	if !ok {
		kept := part.Row{Key: strings.Clone(row.Key), Text: strings.Clone(row.Text), Fields: slices.Clone(row.Fields), Data: row.Data[:0]}
		p.hold(side, held{Row: kept, position: at, context: a.context, identity: identity})
		return
	}
	other := &p.held[1-side][q.first]
	other.paired = true
	if q.first == q.last {
		delete(p.waiting[1-side], identity)
	} else {
		p.waiting[1-side][identity] = queue{other.next, q.last}
	}
	if side == leftSide {
		a.paired(row, &other.Row, [2]position{at, other.position}, a.context)
	} else {
		a.paired(&other.Row, row, [2]position{other.position, at}, other.context)
	}
}

func (p *pairing) hold(side int, row held) {
	const rowOverhead, fieldSize = 160, 48
	index := int32(len(p.held[side]))
	row.next = 0
	p.held[side] = append(p.held[side], row)
	p.bytes += rowOverhead + len(row.Key) + len(row.Text) + fieldSize*len(row.Fields)
	if p.waiting[side] == nil {
		p.waiting[side] = map[uint64]queue{}
	}
	q, ok := p.waiting[side][row.identity]
	if ok {
		p.held[side][q.last].next = index
	} else {
		q.first = index
	}
	q.last = index
	p.waiting[side][row.identity] = q
}

// paired accounts for two rows with one identity.
func (a *Analyzer) paired(left, right *part.Row, at [2]position, context string) {
	if left.Key != right.Key {
		if left.Text == right.Text {
			a.compareText(part.Name, spot{item: left.Key, left: left.Key, right: right.Key}, "")
		}
	} else if a.pairing.hasMoved(at) {
		a.moved(left)
	}
	a.compareRows(left, right, context)
}

// hasMoved reports whether a pair has an equal row between its sides, or crosses an earlier pair.
// Pairs that have not moved are completed in the order of both sides.
func (p *pairing) hasMoved(at [2]position) bool {
	l, r := at[leftSide], at[rightSide]
	if l.run != r.run || l.index < p.inOrder[leftSide] || r.index < p.inOrder[rightSide] {
		return true
	}
	p.inOrder = [2]int{l.index + 1, r.index + 1}
	return false
}

func (a *Analyzer) moved(row *part.Row) {
	p := &a.pairing
	at := spot{item: row.Key}
	switch role := a.view.Role; {
	case a.view.Listing:
		if !hasRole(row, part.BuildID) { // a sorted list moves a file that is named after its ID
			a.tally.add(a.kindOf(part.Order), at, 1)
		}
	case role != part.Plain && role != part.Name:
		a.blame(role, at, 1)
	case hasRole(row, part.Code): // instructions in another order do something else
		a.blame(part.Code, at, 1)
	case a.unordered:
		a.tally.add(a.kindOf(part.ItemOrder), spot{item: cmp.Or(row.Key, clip(strings.TrimSpace(row.Text)))}, 1)
	case row.Key != "": // a list of checksums is looked up by name
		a.tally.add(kind{cause: report.LineOrder, proven: hasRole(row, part.Digest)}, at, 1)
	case len(row.Fields) == 1 && row.Fields[0].Role == part.Derived && onlyLabelled(row):
		a.loneField(leftSide, "", segmentAt(row, 0))
	case a.view.Compiled: // so do the entries of a table
		a.blame(part.Content, spot{item: clip(strings.TrimSpace(row.Text))}, 1)
	default:
		if len(p.movedRows) == 0 || a.tally.maxExamples == allPlaces {
			p.movedRows = append(p.movedRows, spot{item: clip(strings.TrimSpace(row.Text))})
		}
		p.moved++
	}
}

// takeUnpaired empties the hold and returns the rows that were still waiting. Holding rows again
// overwrites them from the start.
func (p *pairing) takeUnpaired() [2][]held {
	rows := p.held
	for side := range rows {
		rows[side] = slices.DeleteFunc(rows[side], func(h held) bool { return h.paired })
		p.held[side] = rows[side][:0]
		clear(p.waiting[side])
	}
	p.bytes = 0
	return rows
}

// makeRoom drops the rows that were paired. If that is not enough, keyed rows shrink to sketches,
// and the others are judged on what has been seen so far.
func (a *Analyzer) makeRoom() {
	p := &a.pairing
	for side, rows := range p.takeUnpaired() {
		for _, row := range rows {
			p.hold(side, row)
		}
	}
	if p.bytes < holdBytes/2 {
		return
	}
	rows := p.takeUnpaired()
	for side := range rows {
		rows[side] = slices.DeleteFunc(rows[side], func(h held) bool { return a.sketch(side, &h) })
	}
	p.overflowed = true
	a.judgeLeftovers(rows)
}

func (a *Analyzer) finishPairing() {
	p := &a.pairing
	rows := p.takeUnpaired()
	if p.overflowed && p.balance == 0 && !p.keyed && a.view.Role == part.Plain && !a.view.Compiled {
		// Too many lines moved too far to hold them, yet both sides have the same ones.
		a.tally.buckets, a.tally.singles = nil, nil
		p.moved, p.unexplained, p.outline = p.seen[leftSide], 0, outline{}
	} else {
		a.judgeLeftovers(rows)
		a.finishSketches()
	}
	a.countMoved()
	a.checkOrder()
}

// countMoved counts the lines that moved. Among rewritten lines a few are bound to recur, such as
// blank ones: they count as part of that edit, which can then have no other cause.
func (a *Analyzer) countMoved() {
	p := &a.pairing
	if p.moved == 0 {
		return
	}
	for _, b := range a.tally.buckets {
		b.lost = true
	}
	if p.moved <= p.unexplained {
		return
	}
	order := kind{cause: report.LineOrder}
	first := spot{}
	if len(p.movedRows) > 0 {
		first, p.movedRows = p.movedRows[0], p.movedRows[1:]
	}
	a.tally.add(order, first, p.moved-len(p.movedRows))
	for _, row := range p.movedRows {
		a.tally.add(order, row, 1)
	}
}
