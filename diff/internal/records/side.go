package records

import (
	"slices"
	"sort"

	"github.com/zeebo/xxh3"

	"bindiff/internal/part"
)

// An id numbers the records of all the tables of one side.
type id = int32

const (
	none id = -1
	// batch is how many records one task reads.
	batch = 1024
)

// A summary is all that is kept of a record.
type summary struct {
	key    uint64 // 0 if it has no name
	digest uint64
	place  uint32
	size   uint32
	refEnd uint32 // where its references end among those of its batch
	mate   id
}

// The references of a batch of records. Most are only a target, so the rest is kept apart.
type refs struct {
	targets []id
	extras  []extra // in the order of targets
}

// An extra is what the reference at an index of its batch has beside its target.
type extra struct{ at, offset, literal uint32 }

// A side is the summaries of one part.Records.
type side struct {
	tables []part.Table
	starts []id // of each table, and then the end
	twins  []int
	recs   []summary
	refs   []refs   // by batch
	values []uint64 // a bit for each record: see isValue
}

func newSide(records *part.Records) *side {
	s := &side{starts: []id{0}}
	if records != nil {
		s.tables = records.Tables
	}
	for t := range s.tables {
		s.starts = append(s.starts, s.starts[t]+id(s.tables[t].Len))
		s.twins = append(s.twins, -1)
	}
	s.recs = make([]summary, s.starts[len(s.tables)])
	s.refs = make([]refs, (len(s.recs)+batch-1)/batch)
	s.values = make([]uint64, len(s.recs)/64+1)
	return s
}

// read summarises the records of batch b.
func (s *side) read(b int) {
	var found refs
	for i := id(b * batch); int(i) < min((b+1)*batch, len(s.recs)); i++ {
		t := s.tableOf(i)
		record := s.tables[t].Record(int(i - s.starts[t]))
		for _, r := range record.Refs {
			if r.Offset != 0 || r.Literal != 0 {
				found.extras = append(found.extras, extra{uint32(len(found.targets)), fold(uint64(r.Offset)), r.Literal})
			}
			found.targets = append(found.targets, s.idOf(r))
		}
		if len(record.Refs) == 0 && s.tables[t].Identity.IsValue() {
			s.values[i/64] |= 1 << (i % 64) // a batch fills whole words, so no two tasks share one
		}
		s.recs[i] = summary{
			digest: record.Digest, place: fold(record.Place), size: uint32(record.Size),
			refEnd: uint32(len(found.targets)), mate: none,
		}
		if record.Key != "" {
			s.recs[i].key = xxh3.HashString(record.Key) | 1
		}
	}
	s.refs[b] = refs{slices.Clone(found.targets), slices.Clone(found.extras)} // without append's spare room
}

// idOf returns the target of r, or none if there is no such record.
func (s *side) idOf(r part.Ref) id {
	if r.Table < 0 || int(r.Table) >= len(s.tables) || r.Index < 0 || int(r.Index) >= s.tables[r.Table].Len {
		return none
	}
	return s.starts[r.Table] + r.Index
}

func (s *side) tableOf(i id) int {
	return sort.Search(len(s.tables), func(t int) bool { return s.starts[t+1] > i })
}

func (s *side) table(i id) *part.Table { return &s.tables[s.tableOf(i)] }

// refStart is where a record's references start among those of its batch.
func (s *side) refStart(i id) uint32 {
	if i%batch == 0 {
		return 0
	}
	return s.recs[i-1].refEnd
}

// refsOf returns the targets of a record's references.
func (s *side) refsOf(i id) []id { return s.refs[i/batch].targets[s.refStart(i):s.recs[i].refEnd] }

// An extraReader gives the extras of one record's references, in order.
type extraReader struct {
	extras []extra
	at     uint32
}

func (s *side) extrasOf(i id) extraReader {
	extras, start := s.refs[i/batch].extras, s.refStart(i)
	if start == s.recs[i].refEnd {
		return extraReader{}
	}
	first := sort.Search(len(extras), func(k int) bool { return extras[k].at >= start })
	return extraReader{extras[first:], start}
}

func (r *extraReader) next() (e extra) {
	if len(r.extras) > 0 && r.extras[0].at == r.at {
		e, r.extras = r.extras[0], r.extras[1:]
	}
	r.at++
	return e
}

// free reports whether i is a record without a mate.
func (s *side) free(i id) bool { return i != none && s.recs[i].mate == none }

// owner is the record that an attached one describes.
func (s *side) owner(i id) id {
	if refs := s.refsOf(i); len(refs) > 0 {
		return refs[0]
	}
	return none
}

// isValue reports whether i is a constant whose digest says all there is to it.
func (s *side) isValue(i id) bool { return s.values[uint32(i)/64]>>(uint32(i)%64)&1 != 0 }

// fold shortens v, and keeps values under 2^32 apart.
func fold(v uint64) uint32 { return uint32(v) ^ uint32(mix(0, v>>32)) }

func mix(h, v uint64) uint64 {
	h = (h ^ v) * 0x9e3779b97f4a7c15
	return h ^ h>>29
}
