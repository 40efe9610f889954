package render

import (
	"fmt"
	"slices"
	"strings"

	"bindiff/diff/report"
)

const notableTitle = "Notable changes"

// How much of the notable changes a summary shows.
const (
	summaryNotable = 24 // lines, shared between the kinds
	summarySymbols = 2  // of those, for exports and for imports
	notableFiles   = 2  // named on a line, of those that have the same change
)

// A notableKind is the notable changes of one kind.
type notableKind struct {
	name    string
	changes []notableChange
}

// A notableChange is one change with all the places that have it.
type notableChange struct {
	text  string
	paths [][]string
}

// notableKinds groups a report's notable changes, and keeps their order.
func notableKinds(r *report.Report) []notableKind {
	var kinds []notableKind
	positions := map[[2]string]int{}
	for _, n := range r.Notable {
		k := slices.IndexFunc(kinds, func(kind notableKind) bool { return kind.name == n.Kind })
		if k < 0 {
			k, kinds = len(kinds), append(kinds, notableKind{name: n.Kind})
		}
		kind, key := &kinds[k], [2]string{n.Kind, n.Text}
		if _, seen := positions[key]; !seen {
			positions[key] = len(kind.changes)
			kind.changes = append(kind.changes, notableChange{text: n.Text})
		}
		change := &kind.changes[positions[key]]
		change.paths = append(change.paths, n.Path)
	}
	return kinds
}

// notableShare returns how many changes each kind may show, so that all take about the given lines.
// A kind of few changes leaves its lines to the others, and none goes without.
func notableShare(kinds []notableKind, lines int) int {
	for share := 1; share < lines; share++ {
		needed := 0
		for _, kind := range kinds {
			needed += min(len(kind.changes), share+1)
		}
		if needed > lines {
			return share
		}
	}
	return lines
}

// notableLines words the notable changes: all of them, or as many as a summary has room for.
func notableLines(r *report.Report, all bool) []string {
	kinds := notableKinds(r)
	share, files := notableShare(kinds, summaryNotable), notableFiles
	if all {
		share, files = len(r.Notable), len(r.Notable)
	}
	var lines []string
	for _, kind := range kinds {
		tag, share := " ["+kind.name+"]", share
		if !all && (kind.name == "exports" || kind.name == "imports") {
			share = min(share, summarySymbols)
		}
		for i, change := range kind.changes {
			if rest := len(kind.changes) - i; i == share && rest > 1 {
				lines = append(lines, fmt.Sprintf("and %d more of this kind, which --text lists%s", rest, tag))
				break
			}
			lines = append(lines, change.text+tag+change.where(r, files))
		}
	}
	return lines
}

// where names up to most of the places that have the change. The archives that a place shares with
// the one before it are not repeated.
func (c notableChange) where(r *report.Report, most int) string {
	var names, previous []string
	for _, path := range c.paths[:min(len(c.paths), most)] {
		path = shortPath(withinInput(r, path))
		shared := 0
		for shared < min(len(path), len(previous))-1 && path[shared] == previous[shared] {
			shared++
		}
		names, previous = append(names, strings.Join(path[shared:], " > ")), path
	}
	text := firstOf(names, len(c.paths))
	return when(text != "", "   in "+text)
}
