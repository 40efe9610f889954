// Package anchor finds the places where two sequences can be pinned together.
package anchor

import (
	"slices"
	"sort"
)

// A Mark is a hash of the content at a position.
type Mark struct {
	Hash uint64
	At   int64
}

// A Pair is a position on each side.
type Pair struct{ A, B int64 }

// Chain returns the longest chain of positions, rising on both sides, whose hashes occur exactly
// once in a and once in b. Both are in order of position. This is the anchoring step of patience
// diff, and takes O(n log n).
func Chain(a, b []Mark) []Pair {
	const unseen, repeated = -1, -2
	type places struct{ a, b int32 }
	index := make(map[uint64]int32, len(a))
	seen := make([]places, 0, len(a))
	for i, mark := range a {
		if at, ok := index[mark.Hash]; ok {
			seen[at].b = repeated
			continue
		}
		index[mark.Hash] = int32(len(seen))
		seen = append(seen, places{int32(i), unseen})
	}
	for j, mark := range b {
		if at, ok := index[mark.Hash]; ok && seen[at].b == unseen {
			seen[at].b = int32(j)
		} else if ok {
			seen[at].b = repeated
		}
	}
	var pairs []Pair
	for _, p := range seen {
		if p.b >= 0 {
			pairs = append(pairs, Pair{a[p.a].At, b[p.b].At})
		}
	}
	return Rising(pairs)
}

// Rising returns the longest subsequence of pairs in which B rises.
func Rising(pairs []Pair) []Pair {
	var tails []int32 // tails[n] ends the best chain of length n+1
	before := make([]int32, len(pairs))
	for i, pair := range pairs {
		n := len(tails)
		if n > 0 && pairs[tails[n-1]].B >= pair.B {
			n = sort.Search(n, func(k int) bool { return pairs[tails[k]].B >= pair.B })
		}
		if before[i] = -1; n > 0 {
			before[i] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, 0)
		}
		tails[n] = int32(i)
	}
	if len(tails) == 0 {
		return nil
	}
	chain := make([]Pair, 0, len(tails))
	for i := tails[len(tails)-1]; i >= 0; i = before[i] {
		chain = append(chain, pairs[i])
	}
	slices.Reverse(chain)
	return chain
}

// Ahead drops the pairs of a chain that lie before at on either side.
func Ahead(chain []Pair, at Pair) []Pair {
	for len(chain) > 0 && (chain[0].A < at.A || chain[0].B < at.B) {
		chain = chain[1:]
	}
	return chain
}
