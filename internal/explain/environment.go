package explain

import (
	"slices"

	"bindiff/diff/report"
)

// EnvironmentChanges lists the facts that differ between two recorded builds, in the order of the
// left one and then of the right one.
func EnvironmentChanges(builds *Builds) []report.Change {
	if builds == nil {
		return nil
	}
	var changes []report.Change
	for _, fact := range pairFacts(builds) {
		if fact.Left != fact.Right {
			changes = append(changes, report.Change{Name: printable(fact.Name), Left: printable(fact.Left), Right: printable(fact.Right)})
		}
	}
	return changes
}

func pairFacts(builds *Builds) []report.Change {
	var facts []report.Change
	index := map[string]int{}
	for side, build := range builds {
		for _, fact := range build {
			i, seen := index[fact.Name]
			if !seen {
				i, index[fact.Name] = len(facts), len(facts)
				facts = append(facts, report.Change{Name: fact.Name})
			}
			if side == leftSide {
				facts[i].Left = fact.Value
			} else {
				facts[i].Right = fact.Value
			}
		}
	}
	return facts
}

// sharesEpoch reports whether both builds recorded the same SOURCE_DATE_EPOCH.
func sharesEpoch(builds *Builds) bool {
	return builds != nil && slices.ContainsFunc(pairFacts(builds), func(fact report.Change) bool {
		return fact.Name == "Environment SOURCE_DATE_EPOCH" && fact.Left == fact.Right
	})
}
