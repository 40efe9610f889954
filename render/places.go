package render

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"bindiff/diff/report"
)

// A placeGroup is the places of a finding that lie in one node, as lines of text.
type placeGroup struct {
	path  string
	lines []string
}

// placeGroups words a finding's first places, and returns how many they are. Neighbours that differ
// in the same way share a line, and what the title says is not repeated.
func placeGroups(r *report.Report, f report.Finding) (groups []placeGroup, shown int) {
	places := f.Places[:min(len(f.Places), summaryPlaces)]
	if r.Versions != nil {
		places = places[:min(len(places), releasePlaces)]
	}
	for i := 0; i < len(places); i++ {
		place := places[i]
		heading := strings.Join(shortPath(withinInput(r, itemPath(place))), " > ") + when(place.Item == "", codePosition(place))
		if i == 0 || heading != groups[len(groups)-1].path {
			groups = append(groups, placeGroup{path: heading})
		}
		for ; i+1 < len(places) && changesAlike(place, places[i+1]); i++ {
			place.Item += ", " + places[i+1].Item
		}
		inTitle := place.Item+place.Detail == "" && titleWithoutValues(f) != f.Title && place.Left == places[0].Left && place.Right == places[0].Right
		if group := &groups[len(groups)-1]; !inTitle {
			group.lines = appendNew(group.lines, placeText(place))
		}
	}
	return groups, len(places)
}

// changesAlike reports whether two items of one node have the same two values.
func changesAlike(a, b report.Place) bool {
	return a.Item != "" && b.Item != "" && a.Left+a.Right != "" && len(a.Item)+len(b.Item) < summaryValue &&
		a.Left == b.Left && a.Right == b.Right && a.Detail == b.Detail && a.File+b.File == "" && slices.Equal(a.Path, b.Path)
}

// titleWithoutValues returns a finding's title less the values of its first place, if it ends in them.
func titleWithoutValues(f report.Finding) string {
	if len(f.Places) == 0 {
		return f.Title
	}
	return strings.TrimSuffix(f.Title, ": "+changeText(f.Places[0].Left, f.Places[0].Right))
}

// withoutEcho words a place whose only value is its own name, as for a file that one side lacks.
func withoutEcho(p report.Place) report.Place {
	if p.Item != "" && p.Item == p.Left+p.Right && p.Detail == "" && (p.Left == "" || p.Right == "") {
		p.Left, p.Right, p.Detail = "", "", onlyOn(p)
	}
	return p
}

func onlyOn(p report.Place) string {
	if p.Left == "" {
		return "only on the right"
	}
	return "only on the left"
}

// itemPath is a place's path, less the node that an item such as a function has to itself.
func itemPath(p report.Place) []string {
	if n := len(p.Path); n > 1 && p.Path[n-1] == p.Item {
		return p.Path[:n-1]
	}
	return p.Path
}

// codePosition returns " (src/hello.c:183)" for changed code whose line is known.
func codePosition(p report.Place) string {
	return when(p.File != "", " ("+p.File+when(p.Line > 0, ":"+strconv.Itoa(p.Line))+")")
}

func morePlaces(f report.Finding, shown int) string {
	if f.Count <= shown || shown == 0 {
		return ""
	}
	return "and " + count(f.Count-shown, "more place")
}

// withinInput leaves out the left input's own path, which the names of the files in a folder start with.
func withinInput(r *report.Report, names []string) []string {
	if r.Root == nil {
		return names
	}
	within := slices.Clone(names)
	for i := range within {
		within[i] = report.NameWithin(r.Root.Source1, within[i])
	}
	return within
}

// shortPath leaves out the names that a neighbour repeats: a folder before a path through it, and
// data.tar after data.tar.xz.
func shortPath(names []string) []string {
	var short []string
	for i, name := range names {
		folder := i+1 < len(names) && strings.HasPrefix(names[i+1], name+"/")
		unwrapped := i > 0 && name == strings.TrimSuffix(path.Base(names[i-1]), path.Ext(names[i-1]))
		if !folder && !unwrapped {
			short = append(short, name)
		}
	}
	return short
}

func placeText(p report.Place) string {
	p = withoutEcho(p)
	var parts []string
	if p.Item != "" && (p.Item != p.Left || p.Right == "") {
		parts = append(parts, clip(p.Item, 0, 2*summaryValue)+codePosition(p))
	}
	if p.Left != "" && p.Right != "" {
		parts = append(parts, changeText(p.Left, p.Right))
	} else if value := p.Left + p.Right; value != "" {
		parts = append(parts, onlyOn(p)+": "+clip(value, 0, summaryValue))
	}
	if p.Detail != "" {
		parts = append(parts, clip(p.Detail, 0, 2*summaryValue))
	}
	return strings.Join(parts, "   ")
}

func changeText(left, right string) string {
	left, right = clipPair(left, right)
	return left + " -> " + right
}

// clipPair shortens two values around their first difference, and names an absent one.
func clipPair(left, right string) (string, string) {
	a, b := []rune(left), []rune(right)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	from := 0
	if max(len(a), len(b)) > summaryValue {
		from = max(same-summaryValue/3, 0)
	}
	value := func(text string) string {
		if text == "" {
			return "(none)"
		}
		return clip(text, from, summaryValue)
	}
	return value(left), value(right)
}

// clip returns up to n characters of text, starting at from, with dots for what it leaves out.
func clip(text string, from, n int) string {
	runes := []rune(text)[from:]
	clipped := string(runes[:min(n, len(runes))])
	if from > 0 {
		clipped = "..." + clipped
	}
	if len(runes) > n {
		clipped += "..."
	}
	return clipped
}
