package explain

import (
	"encoding/binary"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/internal/part"
)

// maxSketches bounds the sketches of a view that is not a listing; the limit on members bounds those
// of a listing.
const maxSketches = 1 << 19

// sketches stand in for keyed rows whose counterparts are too far away to hold them whole, as in
// an archive of a million members in another order. A sketch tells which roles changed, but not
// from what.
type sketches struct {
	all     []sketch
	waiting map[uint64]queue
}

type sketch struct {
	data   string // the key, then a role and a hash for each field and for the uncovered text
	keyLen int32
	run    int32
	index  int32
	next   int32
	side   uint8
	paired bool
}

const sketchEntry = 5 // bytes of a role and its hash

func (a *Analyzer) appendRoles(dst []byte, row *part.Row) []byte {
	var gaps uint64
	for i := 0; i <= len(row.Fields); i++ {
		seg := segmentAt(row, i)
		gaps = xxh3.HashStringSeed(strings.Trim(seg.gap, " "), gaps)
		if seg.field != nil {
			dst = append(dst, byte(seg.field.Role))
			dst = binary.LittleEndian.AppendUint32(dst, uint32(xxh3.HashString(strings.Trim(seg.text, " "))))
		}
	}
	return binary.LittleEndian.AppendUint32(append(dst, byte(a.view.Role)), uint32(gaps))
}

// sketch keeps a sketch of a row, and reports whether it could.
func (a *Analyzer) sketch(side int, row *held) bool {
	s := &a.pairing.sketches
	if row.Key == "" || !a.view.Listing && len(s.all) >= maxSketches {
		return false
	}
	if s.waiting == nil {
		s.waiting = map[uint64]queue{}
	}
	index := int32(len(s.all))
	s.all = append(s.all, sketch{
		data: string(a.appendRoles([]byte(row.Key), &row.Row)), keyLen: int32(len(row.Key)),
		run: int32(row.run), index: int32(row.index), side: uint8(side),
	})
	q, ok := s.waiting[row.identity]
	if ok {
		s.all[q.last].next = index
	} else {
		q.first = index
	}
	q.last = index
	s.waiting[row.identity] = q
	return true
}

// pairSketch pairs a row with the first sketch that waits for it, and reports whether there was one.
func (a *Analyzer) pairSketch(side int, row *part.Row, identity uint64, at position) bool {
	s := &a.pairing.sketches
	q, ok := s.waiting[identity]
	if !ok || int(s.all[q.first].side) == side {
		return false
	}
	other := &s.all[q.first]
	if q.first == q.last {
		delete(s.waiting, identity)
	} else {
		s.waiting[identity] = queue{other.next, q.last}
	}
	var both [2]position
	both[side], both[1-side] = at, position{run: int(other.run), index: int(other.index)}
	if other.data[:other.keyLen] == row.Key && a.pairing.hasMoved(both) {
		a.moved(row)
	}
	a.compareSketch(side, row, other.data[other.keyLen:])
	*other = sketch{paired: true}
	return true
}

func (a *Analyzer) compareSketch(side int, row *part.Row, theirs string) {
	var buffer [16 * sketchEntry]byte
	ours := a.appendRoles(buffer[:0], row)
	for i := 0; i < max(len(ours), len(theirs)); i += sketchEntry {
		if i < min(len(ours), len(theirs)) && string(ours[i:i+sketchEntry]) == theirs[i:i+sketchEntry] {
			continue
		}
		if i < len(theirs) && (i >= len(ours) || ours[i] != theirs[i]) {
			a.blame(part.Role(theirs[i]), spot{item: row.Key}, 1)
		}
		if field := i / sketchEntry; field < len(row.Fields) {
			seg := segmentAt(row, field)
			a.blame(seg.field.Role, sided(side, row.Key, seg.text, seg.field.Advice), 1)
		} else if i < len(ours) {
			a.blame(a.view.Role, spot{item: row.Key}, 1)
		}
	}
}

// finishSketches accounts for the sketches that found no counterpart.
func (a *Analyzer) finishSketches() {
	for _, s := range a.pairing.sketches.all {
		if s.paired {
			continue
		}
		key := s.data[:s.keyLen]
		if at := sided(int(s.side), key, key, ""); a.view.Listing {
			a.tally.add(fileSet, at, 1)
		} else {
			a.blame(a.view.Role, at, 1)
		}
	}
}
