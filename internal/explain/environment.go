package explain

import (
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/rules"
	"bindiff/internal/explain/scan"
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

// recorded returns what the builds' own records tell.
func recorded(builds *Builds) *rules.Knowledge {
	if builds == nil {
		return nil
	}
	k := &rules.Knowledge{}
	var dependencies []report.Change
	for _, fact := range pairFacts(builds) {
		left, right := strings.Trim(fact.Left, `"`), strings.Trim(fact.Right, `"`)
		field, name, _ := strings.Cut(fact.Name, " ")
		switch {
		case field == "Build-Path" && left == right:
			k.SharedPath = left
		case left == right:
		case field == "Build-Path", field == "Environment" && (name == "HOME" || name == "PWD"):
			k.Learn(report.BuildPath, left, right)
		case field == "Build-Date":
			k.Learn(report.Timestamp, left, right)
		case field == "Build-Kernel-Version", field == "Environment" && hostVariables.Has(name):
			k.Learn(report.BuildHost, left, right)
		case field == "Installed-Build-Depends" && min(len(left), len(right)) > len("1.2.3"):
			dependencies = append(dependencies, fact)
		}
	}
	for _, fact := range dependencies {
		k.Learn(report.Toolchain, fact.Left, fact.Right)
	}
	return k
}

var hostVariables = scan.Words("USER LOGNAME HOSTNAME")
