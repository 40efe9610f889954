package diff

import "bindiff/internal/limits"

// crowdedDepth is how many archives deep limits.Crowd begins to apply.
const crowdedDepth = 3

// shares divides what a frame has of the progress, limits.Crowd and limits.DetailBytes among the
// parts that differ.
type shares struct {
	pairs   []match
	spans   []int64
	total   float64 // of the pairs' weights
	members int
	crowd   float64
	detail  float64
}

func (m match) weight() float64 { return float64(m.size) + 1 }

// divide fails if a nested archive has more differing files than its share allows.
func (c *comparison) divide(f *frame, pairs []match) (*shares, error) {
	s := &shares{pairs: pairs, spans: make([]int64, len(pairs)), crowd: f.crowd, detail: f.detail}
	var files int64
	for _, m := range pairs {
		s.total += m.weight()
		if !m.oneSided() || c.NewFile {
			if p := f.either(m); p.Member != nil {
				s.members++
				if p.File {
					files++
				}
			}
		}
	}
	if f.sides[0].opened.Archive || f.sides[1].opened.Archive {
		f.archives++
	}
	if f.archives >= crowdedDepth && c.limits.Members > 0 {
		if err := limits.Check(limits.Members, "differing files from so small a part of the input", files, max(1, int64(f.crowd))); err != nil {
			return nil, err
		}
	}
	whole := float64(f.span)
	for i, m := range pairs {
		s.spans[i] = min(f.span, int64(whole*m.weight()/s.total))
		f.span -= s.spans[i]
	}
	return s, nil
}

// give hands pair i its shares. Half of the crowd goes by size and half evenly, so that neither a
// huge neighbour nor many small ones starve an archive.
func (s *shares) give(pair *pairing, i int) {
	pair.span = s.spans[i]
	pair.detail = s.detail * s.pairs[i].weight() / s.total
	pair.crowd = s.crowd / 2 * (s.pairs[i].weight()/s.total + 1/float64(max(1, s.members)))
}
