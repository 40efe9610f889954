// Package similar pairs files by their content.
//
// A file's sketch is the smallest hashes of its 8-byte substrings (bottom-k MinHash), from which
// the share of substrings that two files have in common can be estimated. An index from hash to
// files proposes the candidates, so pairing takes near-linear time.
package similar

import (
	"cmp"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"bindiff/internal/part"
)

const (
	sketchSize = 128
	// sampled is how much of a file its sketch covers.
	sampled = 16 << 20
	// A hash that more files than this have says nothing about which of them is meant.
	commonHash = 16
	// candidates is how many files are scored for each one.
	candidates = 4
)

// A Sketch stands for a file's content. The zero Sketch is like no other.
type Sketch struct {
	size     int64
	digest   uint64
	smallest []uint32 // sorted
}

// Of sketches a blob. With textOnly, only ASCII substrings count, which looks past compressed data.
func Of(blob part.Blob, textOnly bool) (Sketch, error) {
	s := sketcher{limit: math.MaxUint32, digest: xxh3.New()}
	if textOnly {
		s.excluded = 0x8080808080808080
	}
	if err := part.Copy(&s, part.Window(blob, 0, sampled)); err != nil {
		return Sketch{}, err
	}
	s.trim()
	return Sketch{size: blob.Size(), digest: s.digest.Sum64(), smallest: slices.Clone(s.hashes)}, nil
}

type sketcher struct {
	digest   *xxh3.Hasher
	excluded uint64
	recent   uint64
	limit    uint32 // hashes from here up cannot be among the smallest
	hashes   []uint32
}

func (s *sketcher) Write(p []byte) (int, error) {
	recent := s.recent
	for _, c := range p {
		recent = recent<<8 | uint64(c)
		mixed := (recent + 1) * 0x9E3779B97F4A7C15
		hash := uint32((mixed ^ mixed>>32) * 0x9E3779B97F4A7C15 >> 32)
		if hash < s.limit && recent&s.excluded == 0 && (len(s.hashes) == 0 || hash != s.hashes[len(s.hashes)-1]) {
			if s.hashes = append(s.hashes, hash); len(s.hashes) >= 4*sketchSize {
				s.trim()
			}
		}
	}
	s.recent = recent
	return s.digest.Write(p)
}

func (s *sketcher) trim() {
	slices.Sort(s.hashes)
	if s.hashes = slices.Compact(s.hashes); len(s.hashes) >= sketchSize {
		s.hashes = s.hashes[:sketchSize]
		s.limit = s.hashes[sketchSize-1]
	}
}

// Percent estimates how much of two files is the same, as Dice's coefficient of their substrings.
func Percent(a, b Sketch) int {
	if a.size > 0 && a.size == b.size && a.digest == b.digest {
		return 100
	}
	both, either := 0, 0
	for x, y := a.smallest, b.smallest; either < sketchSize && len(x)+len(y) > 0; either++ {
		switch {
		case len(y) == 0 || len(x) > 0 && x[0] < y[0]:
			x = x[1:]
		case len(x) == 0 || y[0] < x[0]:
			y = y[1:]
		default:
			x, y, both = x[1:], y[1:], both+1
		}
	}
	return min(99, 200*both/max(1, both+either))
}

// A Match pairs left[A] with right[B].
type Match struct{ A, B, Percent int }

// Pair matches each file with at most one that is at least minPercent similar, the best first.
func Pair(left, right []Sketch, minPercent int) []Match {
	usedA, usedB := make([]bool, len(left)), make([]bool, len(right))
	var matches []Match
	accept := func(m Match) {
		if m.Percent >= minPercent && !usedA[m.A] && !usedB[m.B] {
			usedA[m.A], usedB[m.B] = true, true
			matches = append(matches, m)
		}
	}
	twins := map[uint64][]int{}
	for j, sketch := range right {
		twins[sketch.digest] = append(twins[sketch.digest], j)
	}
	for i, sketch := range left {
		if js := twins[sketch.digest]; len(js) > 0 && Percent(sketch, right[js[0]]) == 100 {
			accept(Match{i, js[0], 100})
			twins[sketch.digest] = js[1:]
		}
	}
	scored := score(left, right, usedA, usedB)
	slices.SortStableFunc(scored, func(x, y Match) int { return cmp.Compare(y.Percent, x.Percent) })
	for _, m := range scored {
		accept(m)
	}
	return matches
}

// score rates each unused left file against the right files that share the most rare hashes with
// it, and against the one in the same place.
func score(left, right []Sketch, usedA, usedB []bool) []Match {
	var index []uint64 // hash<<32 | file, sorted
	for j, sketch := range right {
		if !usedB[j] {
			for _, hash := range sketch.smallest {
				index = append(index, uint64(hash)<<32|uint64(j))
			}
		}
	}
	slices.Sort(index)
	var scored []Match
	votes := make([]int, len(right))
	for i, sketch := range left {
		if usedA[i] {
			continue
		}
		var voted []int
		for _, hash := range sketch.smallest {
			from, _ := slices.BinarySearch(index, uint64(hash)<<32)
			if from+commonHash < len(index) && uint32(index[from+commonHash]>>32) == hash {
				continue
			}
			for ; from < len(index) && uint32(index[from]>>32) == hash; from++ {
				j := int(uint32(index[from]))
				if votes[j]++; votes[j] == 1 {
					voted = append(voted, j)
				}
			}
		}
		slices.SortStableFunc(voted, func(x, y int) int { return cmp.Compare(votes[y], votes[x]) })
		for rank, j := range voted {
			if votes[j] = 0; rank < candidates {
				scored = append(scored, Match{i, j, Percent(sketch, right[j])})
			}
		}
		if i < len(right) {
			scored = append(scored, Match{i, i, Percent(sketch, right[i])})
		}
	}
	return scored
}
