package records

import (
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

type ref struct {
	target          id
	offset, literal uint32
}

// A side is the summaries of one part.Records.
type side struct {
	tables []part.Table
	starts []id // of each table, and then the end
	twins  []int
	recs   []summary
	refs   [][]ref // by batch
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
	s.refs = make([][]ref, (len(s.recs)+batch-1)/batch)
	return s
}

// read summarises the records of batch b.
func (s *side) read(b int) {
	var refs []ref
	for i := id(b * batch); int(i) < min((b+1)*batch, len(s.recs)); i++ {
		t := s.tableOf(i)
		record := s.tables[t].Record(int(i - s.starts[t]))
		for _, r := range record.Refs {
			refs = append(refs, ref{s.idOf(r), fold(uint64(r.Offset)), r.Literal})
		}
		s.recs[i] = summary{
			digest: record.Digest, place: fold(record.Place), size: uint32(record.Size),
			refEnd: uint32(len(refs)), mate: none,
		}
		if record.Key != "" {
			s.recs[i].key = xxh3.HashString(record.Key) | 1
		}
	}
	s.refs[b] = append([]ref(nil), refs...) // without append's spare room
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

func (s *side) refsOf(i id) []ref {
	var start uint32
	if i%batch != 0 {
		start = s.recs[i-1].refEnd
	}
	return s.refs[i/batch][start:s.recs[i].refEnd]
}

// free reports whether i is a record without a mate.
func (s *side) free(i id) bool { return i != none && s.recs[i].mate == none }

// owner is the record that an attached one describes.
func (s *side) owner(i id) id {
	if refs := s.refsOf(i); len(refs) > 0 {
		return refs[0].target
	}
	return none
}

// isValue reports whether i is a constant whose digest says all there is to it.
func (s *side) isValue(i id) bool { return len(s.refsOf(i)) == 0 && s.table(i).Identity.IsValue() }

// fold shortens v, and keeps values under 2^32 apart.
func fold(v uint64) uint32 { return uint32(v) ^ uint32(mix(0, v>>32)) }

func mix(h, v uint64) uint64 {
	h = (h ^ v) * 0x9e3779b97f4a7c15
	return h ^ h>>29
}
