package render

import (
	"cmp"
	"fmt"
	"strings"

	"bindiff/diff/report"
)

// summarySources is how many of a finding's source lines a summary shows.
const summarySources = 3

// A detail is something that a finding says below its places. Each format sets code as it can.
type detail struct {
	label    string
	position string // of code: "file:line"
	code     string // a line of source
	prose    string

	lessLikely bool // it is about a source other than the first
}

// line returns the code after its position.
func (d detail) line() string { return when(d.position != "", d.position+"   ") + d.code }

// details returns what a finding says below its places, with up to the given number of sources.
func details(r *report.Report, f report.Finding, sources int) []detail {
	var all []detail
	if len(f.Variations) > 0 {
		all = append(all, detail{label: "Differs", prose: variationsPhrase(f.Variations)})
	}
	if f.Generator != "" {
		all = append(all, detail{label: "Written by", prose: f.Generator})
	}
	for i, source := range f.Sources[:min(len(f.Sources), sources)] {
		all = append(all, sourceDetails(source, i == 0)...)
	}
	// Nobody asked to rebuild one release as another.
	if f.Fix != "" && (r.Versions == nil || f.Cause == report.Version) {
		all = append(all, detail{label: "Fix", prose: f.Fix})
	}
	return all
}

func sourceDetails(s report.Source, likeliest bool) []detail {
	label := "Or"
	if likeliest {
		label = "Source"
	}
	all := []detail{{label, sourcePosition(s), clip(strings.TrimSpace(s.Text), 0, 2*summaryValue), s.Reason, !likeliest}}
	if s.Corrected != "" {
		all = append(all, detail{label: "Change to", code: strings.TrimSpace(s.Corrected), lessLikely: !likeliest})
	}
	return all
}

func sourcePosition(s report.Source) string { return fmt.Sprintf("%s:%d", s.File, s.Line) }

// variationWords words the names of --vary that do not speak for themselves.
var variationWords = map[string]string{
	"path": "the build path", "zone": "the time zone", "home": "HOME", "host": "the host name", "jobs": "the number of jobs",
}

func variationsPhrase(variations []string) string {
	if variations[0] == "none" {
		return "even when nothing is varied"
	}
	var words []string
	for _, name := range variations {
		words = append(words, cmp.Or(variationWords[name], "the "+name))
	}
	if len(words) == 1 {
		return "when only " + words[0] + " changes"
	}
	return "with " + strings.Join(words, " and ")
}

func findingTag(f report.Finding) string { return string(f.Cause) + when(f.Allowed, ", allowed") }

// evidenceMark follows a finding's tag. A report that was saved without evidence has none.
func evidenceMark(f report.Finding) string {
	return when(f.Evidence != "", " ("+string(f.Evidence)+")")
}

// findingLines returns what follows a finding's title in plain text.
func findingLines(r *report.Report, f report.Finding, margin string, width int) []string {
	var lines []string
	groups, shown := placeGroups(r, f)
	for _, group := range groups {
		if group.path != "" {
			lines = append(lines, margin+group.path)
		}
		for _, line := range group.lines {
			lines = append(lines, margin+"  "+line)
		}
	}
	if more := morePlaces(f, shown); more != "" {
		lines = append(lines, margin+more)
	}
	for _, d := range details(r, f, summarySources) {
		label := margin + d.label + ":"
		if line := d.line(); line != "" {
			lines = append(lines, label+" "+line)
			label = strings.Repeat(" ", len(label))
		}
		if d.prose != "" {
			lines = append(lines, wrap(label, d.prose, width)...)
		}
	}
	return lines
}
