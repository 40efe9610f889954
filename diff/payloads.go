package diff

import (
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"bindiff/diff/internal/chunks"
	"bindiff/diff/internal/moves"
	"bindiff/internal/explain"
	"bindiff/internal/part"
)

// This file pairs the payloads that were found in two blobs, and compares the bytes around them.

// pairPayloads gives the payloads that have only a number keys that pair them: those with equal
// bytes first, and the others in order after the last such pair. So one more payload leaves the rest
// paired.
func (f *frame) pairPayloads() {
	if len(f.sides[0].opened.Payloads)+len(f.sides[1].opened.Payloads) == 0 {
		return
	}
	f.payloads = map[string]bool{}
	var hashes [2]map[string]xxh3.Uint128 // by key
	counts := map[xxh3.Uint128][2]int{}
	for i, s := range f.sides {
		hashes[i] = s.payloadHashes()
		for _, hash := range hashes[i] {
			count := counts[hash]
			count[i]++
			counts[hash] = count
		}
	}
	for i, s := range f.sides {
		keys, last := map[string]string{}, "the start"
		for n, p := range s.opened.Payloads {
			hash, numbered := hashes[i][p.Key]
			switch count := counts[hash]; {
			case !numbered:
				keys[p.Key] = p.Key
			case count[0] == count[1]:
				last = fmt.Sprintf("payload %x", hash.Bytes())
				keys[p.Key] = last
			default:
				keys[p.Key] = "payload after " + last
			}
			s.opened.Payloads[n].Key = keys[p.Key]
		}
		for n := range s.opened.Parts {
			if p := &s.opened.Parts[n]; keys[p.Key] != "" {
				p.Key = keys[p.Key]
				f.payloads[p.Key] = true
			}
		}
	}
}

func (s *side) payloadHashes() map[string]xxh3.Uint128 {
	hashes := map[string]xxh3.Uint128{}
	for _, p := range s.opened.Payloads {
		if p.Numbered {
			hash := xxh3.New()
			_ = part.Copy(hash, part.Window(s.blob, p.Off, p.Len)) // comparing it reports the error
			hashes[p.Key] = hash.Sum128()
		}
	}
	return hashes
}

// payloadPairs returns the payloads that both sides have.
func (f *frame) payloadPairs() (pairs [][2]part.Payload) {
	waiting := map[string][]part.Payload{}
	for _, p := range f.sides[0].opened.Payloads {
		waiting[p.Key] = append(waiting[p.Key], p)
	}
	for _, p := range f.sides[1].opened.Payloads {
		if queue := waiting[p.Key]; len(queue) > 0 {
			pairs, waiting[p.Key] = append(pairs, [2]part.Payload{queue[0], p}), queue[1:]
		}
	}
	return pairs
}

// payloadSizes returns the stored and decoded sizes of payloads, where they changed.
func (f *frame) payloadSizes() (sizes [][2]int64) {
	for _, p := range f.payloadPairs() {
		sizes = append(sizes, [2]int64{p[0].Len, p[1].Len}, [2]int64{p[0].Decoded, p[1].Decoded})
	}
	return slices.DeleteFunc(sizes, func(size [2]int64) bool { return size[0] == size[1] })
}

// hasOnlyEqualPayloads reports whether taking the payloads out of the blobs would gain nothing.
func (f *frame) hasOnlyEqualPayloads() bool {
	a, b := f.sides[0], f.sides[1]
	return len(a.opened.Parts) == len(a.opened.Payloads) && slices.EqualFunc(a.opened.Payloads, b.opened.Payloads, func(x, y part.Payload) bool {
		equal, _ := part.Equal(part.Window(a.blob, x.Off, x.Len), part.Window(b.blob, y.Off, y.Len))
		return equal
	})
}

// A stretch is the bytes between the same two payloads on each side.
type stretch struct {
	gapPair
	differs bool
	// If the stretch is small enough, these are its bytes without the padding that only one side
	// has, and their changes.
	data    [2][]byte
	start   moves.Pair // where data would start in the file if that padding came first
	changes []chunks.Change
}

// maxStretchBytes is how many differing bytes around a file's payloads are searched for lengths.
const maxStretchBytes = 32 << 20

// compareAroundPayloads is compareGaps for a blob of which nothing but its payloads is understood.
// The lengths and offsets that follow them are shown, but blamed on nothing.
func (c *comparison) compareAroundPayloads(f *frame) (results []*result) {
	stretches, places := f.mapStretches()
	for _, s := range stretches {
		if !s.differs {
			continue
		}
		r := newResult(s.label, s.label)
		if results = append(results, r); c.excludesCommand(hexCommand) {
			r.hidden++
			continue
		}
		view := f.view(&part.Part{})
		c.diffBytes(r, view, s.blobs(f), [2]hexRow{xxdRowFrom(s.extents[0].Off), xxdRowFrom(s.extents[1].Off)})
		undone := places.Undo(s.data[0], s.data[1], s.start, s.changes)
		if unpadded := s.start != (moves.Pair{s.extents[0].Off, s.extents[1].Off}); undone == 0 && !unpadded {
			continue
		}
		rest := newResult("", "")
		c.diffBytes(rest, view, [2]part.Blob{part.FromBytes(s.data[0]), part.FromBytes(s.data[1])}, [2]hexRow{})
		r.observations = append(slices.DeleteFunc(r.observations, func(o observation) bool { return !isUnexamined(&o) }), rest.observations...)
		r.observe(explain.Observation{Follows: part.Derived, Count: undone})
	}
	return results
}

func (s *stretch) blobs(f *frame) (blobs [2]part.Blob) {
	for i, e := range s.extents {
		blobs[i] = part.Window(f.sides[i].blob, e.Off, e.Len)
	}
	return blobs
}

// mapStretches returns the stretches, and which places in the blobs correspond.
func (f *frame) mapStretches() ([]stretch, *moves.Map) {
	places := new(moves.Map)
	places.Run(moves.Pair{f.sides[0].blob.Size(), f.sides[1].blob.Size()}, 0)
	for _, p := range f.payloadPairs() {
		places.Run(moves.Pair{p[0].Off, p[1].Off}, 0)
		places.Run(moves.Pair{p[0].End(), p[1].End()}, 0)
	}
	for _, sizes := range f.payloadSizes() {
		places.Size(sizes)
	}
	var stretches []stretch
	scan, room := equalScan{blobs: f.blobs()}, int64(maxStretchBytes)
	for _, pair := range pairGaps(f) {
		s := stretch{gapPair: pair, start: moves.Pair{pair.extents[0].Off, pair.extents[1].Off}}
		s.differs = !scan.equal(pair.extents[:1], pair.extents[1:])
		if size := totalLength(pair.extents[:]); !s.differs {
			places.Run(s.start, pair.extents[0].Len)
		} else if size <= room {
			room -= size
			s.load(f, places)
		}
		stretches = append(stretches, s)
	}
	places.Done()
	return stretches, places
}

// load finds the stretch's changes, and adds what lies between them to the map.
func (s *stretch) load(f *frame, places *moves.Map) {
	var data [2][]byte
	for i, blob := range s.blobs(f) {
		var err error
		if data[i], err = part.Read(blob, 0, blob.Size()); err != nil {
			return // showing it reports the error
		}
	}
	for i, excess := range moves.Padding(data) {
		s.data[i] = slices.Concat(data[i][:excess.Off], data[i][excess.End():])
		s.start[i] += excess.Len
	}
	var done moves.Pair
	for change := range chunks.Diff(part.FromBytes(s.data[0]), part.FromBytes(s.data[1])) { // memory has no errors
		if s.changes = append(s.changes, change); change.A.Len != change.B.Len {
			places.Run(moves.Pair{s.start[0] + done[0], s.start[1] + done[1]}, change.A.Off-done[0])
			done = moves.Pair{change.A.End(), change.B.End()}
		}
	}
	places.Run(moves.Pair{s.start[0] + done[0], s.start[1] + done[1]}, int64(len(s.data[0]))-done[0])
}
