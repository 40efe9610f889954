// Package traits compares what two blobs state about themselves, as sets. A library may export a
// million names, so it keeps only their hashes.
package traits

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/internal/part"
)

// A Change is how the traits of one kind differ.
type Change struct {
	Kind           part.TraitKind
	Added, Removed Sample
	// Changed holds the names that both sides have, with other values. Of symbol versions, it holds
	// those whose highest rose.
	Changed []Changed
}

// A Sample is a number of traits, and those of them whose names sort first.
type Sample struct {
	Count int
	First []part.Trait
}

// Changed is a name with each side's values.
type Changed struct{ Name, Left, Right string }

// sampleSize is more names than a line holds.
const sampleSize = 16

func (s *Sample) add(trait part.Trait) {
	s.Count++
	at, _ := slices.BinarySearchFunc(s.First, trait, func(a, b part.Trait) int { return cmp.Compare(a.Name, b.Name) })
	if at < sampleSize {
		s.First = slices.Insert(s.First, at, trait)
		s.First = s.First[:min(len(s.First), sampleSize)]
	}
}

// Compare returns the changes by kind. Either side may be nil.
func Compare(left, right part.Traits) []Change {
	sides := [2]part.Traits{left, right}
	var sums [2]uint64
	for side := range sides {
		if sides[side] == nil {
			sides[side] = slices.Values([]part.Trait(nil))
		}
		for trait := range sides[side] {
			sums[side] += xxh3.HashStringSeed(trait.Value, identity(trait))
		}
	}
	if sums[0] == sums[1] {
		return nil
	}
	a, b := summarize(sides[0]), summarize(sides[1])
	changes := changeSet{}
	a.eachMissingIn(b, func(trait part.Trait) { changes.of(trait.Kind).Removed.add(trait) })
	b.eachMissingIn(a, func(trait part.Trait) { changes.of(trait.Kind).Added.add(trait) })
	for _, trait := range a.valued {
		id := identity(trait)
		if _, shared := slices.BinarySearch(b.identities, id); !shared {
			continue
		}
		if changed, differs := compareValues(trait, a.values[id], b.values[id]); differs {
			changes.of(trait.Kind).Changed = append(changes.of(trait.Kind).Changed, changed)
		}
	}
	var list []Change
	for _, kind := range slices.Sorted(maps.Keys(changes)) {
		list = append(list, *changes[kind])
	}
	return list
}

type changeSet map[part.TraitKind]*Change

func (s changeSet) of(kind part.TraitKind) *Change {
	if s[kind] == nil {
		s[kind] = &Change{Kind: kind}
	}
	return s[kind]
}

func identity(trait part.Trait) uint64 { return xxh3.HashStringSeed(trait.Name, uint64(trait.Kind)) }

// A summary is what is kept of one side.
type summary struct {
	all        part.Traits
	identities []uint64     // sorted, each once
	valued     []part.Trait // the first of each identity that is no symbol
	values     map[uint64][]string
}

func summarize(all part.Traits) *summary {
	s := &summary{all: all, values: map[uint64][]string{}}
	for trait := range all {
		id := identity(trait)
		s.identities = append(s.identities, id)
		if trait.Kind == part.Export || trait.Kind == part.Import {
			continue
		}
		if s.values[id] == nil {
			s.valued = append(s.valued, trait)
		}
		s.values[id] = append(s.values[id], trait.Value)
	}
	slices.Sort(s.identities)
	s.identities = slices.Compact(s.identities)
	return s
}

// eachMissingIn visits, once each, the traits whose names the other side does not have.
func (s *summary) eachMissingIn(other *summary, visit func(part.Trait)) {
	seen := make([]bool, len(s.identities))
	for trait := range s.all {
		id := identity(trait)
		if _, shared := slices.BinarySearch(other.identities, id); shared {
			continue
		}
		if at, found := slices.BinarySearch(s.identities, id); found && !seen[at] {
			seen[at] = true
			visit(trait)
		}
	}
}

func compareValues(trait part.Trait, left, right []string) (changed Changed, differs bool) {
	if trait.Kind == part.SymbolVersion {
		changed = Changed{trait.Name, slices.MaxFunc(left, compareNumbers), slices.MaxFunc(right, compareNumbers)}
		return changed, compareNumbers(changed.Left, changed.Right) < 0
	}
	joined := func(values []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(values))), ", ")
	}
	changed = Changed{trait.Name, joined(left), joined(right)}
	return changed, changed.Left != changed.Right
}

// compareNumbers orders versions by the numbers in them, so that 2.9 comes before 2.29.
func compareNumbers(a, b string) int { return slices.Compare(numbersIn(a), numbersIn(b)) }

func numbersIn(version string) (numbers []uint64) {
	for digits := range strings.FieldsFuncSeq(version, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.ParseUint(digits, 10, 64) // too large a number reads as the largest
		numbers = append(numbers, n)
	}
	return numbers
}
