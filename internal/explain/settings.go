package explain

import (
	"cmp"
	"math"
	"strings"
	"sync"

	"bindiff/diff/report"
	"bindiff/internal/explain/facts"
	"bindiff/internal/explain/rules"
)

// DefaultPlaces is how many places a finding lists, unless the user asks for another number.
const DefaultPlaces = 5

// Settings is what the user gave for a whole comparison. Nil stands for no facts and DefaultPlaces.
type Settings struct {
	facts     [2]facts.Facts
	maxPlaces int
	known     sync.Map // *Builds to the *rules.Knowledge of its views, which is never changed
}

// NewSettings takes the facts of the left and the right build, and how many places a finding
// lists. Zero lists all.
func NewSettings(given [2]facts.Facts, maxPlaces int) *Settings {
	return &Settings{facts: given, maxPlaces: cmp.Or(max(maxPlaces, 0), allPlaces)}
}

const allPlaces = math.MaxInt

func (s *Settings) orDefault() *Settings {
	if s == nil {
		return NewSettings([2]facts.Facts{}, DefaultPlaces)
	}
	return s
}

// knowledge returns what the user's facts prove, and what the builds' own records state.
func (s *Settings) knowledge(builds *Builds) *rules.Knowledge {
	if known, ok := s.known.Load(builds); ok {
		return known.(*rules.Knowledge)
	}
	k := &rules.Knowledge{}
	k.AddFacts(s.facts[leftSide], s.facts[rightSide], rules.Proven)
	if builds != nil {
		stated := s.allFacts(builds)
		k.AddFacts(stated[leftSide], stated[rightSide], rules.Stated)
		for _, fact := range pairFacts(builds) {
			if strings.HasPrefix(fact.Name, "Installed-Build-Depends ") && min(len(fact.Left), len(fact.Right)) > len("1.2.3") {
				k.Learn(report.Toolchain, fact.Left, fact.Right)
			}
		}
	}
	s.known.Store(builds, k)
	return k
}

// allFacts returns the user's facts, completed by those that the builds' records state.
func (s *Settings) allFacts(builds *Builds) [2]facts.Facts {
	both := s.facts
	for side := range both {
		if builds != nil {
			both[side] = both[side].Or(facts.FromRecord(builds[side]))
		}
	}
	return both
}
