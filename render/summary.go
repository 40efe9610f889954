package render

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"bindiff/diff/report"
)

// How much a summary in plain text or Markdown shows. HTML and JSON have everything.
const (
	summaryPlaces  = 4   // of one finding
	summaryChanges = 5   // to the environment
	summaryValue   = 100 // characters
)

// Summary writes the verdict and the findings, without the tree.
func Summary(w io.Writer, r *report.Report, o Options) error {
	_, err := io.WriteString(w, strings.Join(summaryLines(r, o.Color), "\n")+"\n")
	return err
}

// summaryLines returns the summary, escaped.
func summaryLines(r *report.Report, color bool) []string {
	strong := func(line string) string {
		if color {
			return ansiBold + visible(line) + ansiReset
		}
		return visible(line)
	}
	lines := []string{strong(headline(r))}
	add := func(more []string) {
		for _, line := range more {
			lines = append(lines, visible(line))
		}
	}
	for i, f := range r.Findings {
		if i == 0 {
			lines = append(lines, "")
		}
		number := fmt.Sprintf("%d. ", i+1)
		lines = append(lines, strong(number+f.Title)+visible(" ["+findingTag(f)+"]"))
		add(findingLines(f, strings.Repeat(" ", len(number))))
	}
	if closing := append(environmentLines(r.Environment), remarks(r)...); len(closing) > 0 {
		add(append([]string{""}, closing...))
	}
	return lines
}

// subject names what was compared.
func subject(r *report.Report) string {
	left, right := r.Root.Source1, r.Root.Source2
	if name := path.Base(left); name == path.Base(right) && name != "." && name != "/" {
		return name
	}
	return left + " and " + right
}

func headline(r *report.Report) string {
	verdict, extent := verdictWords(r)
	return strings.TrimSpace(subject(r) + ": " + verdict + ". " + extent)
}

// verdictWords returns the verdict as a phrase, and a sentence, which may be empty, on how much differs.
func verdictWords(r *report.Report) (verdict, extent string) {
	samePackages := r.Packages.Total > 0 && r.Packages.Differing == 0 && !r.TimedOut && r.HiddenCount == 0
	switch {
	case r.Verdict == report.Identical:
		return "identical", ""
	case r.Verdict == report.Hidden:
		return "differs only in excluded or masked ways", ""
	case r.Verdict == report.Allowed:
		verdict = "differs only in allowed ways"
	case samePackages:
		verdict = "every package is identical, but the files around them differ"
	default:
		verdict = "not reproducible"
	}
	var parts []string
	if n := len(causesOf(r)); n > 0 {
		parts = append(parts, count(n, "cause"))
	}
	switch {
	case r.Packages.Differing > 0:
		parts = append(parts, fmt.Sprintf("in %d of %s", r.Packages.Differing, count(r.Packages.Total, "package")))
	case samePackages:
		parts = append(parts, "outside the "+count(r.Packages.Total, "package"))
	case r.Files.Differing > 0:
		parts = append(parts, fmt.Sprintf("in %d of %s", r.Files.Differing, count(r.Files.Total, "file")))
	}
	if len(parts) == 0 {
		return verdict, ""
	}
	return verdict, capitalize(strings.Join(parts, ", ")) + "."
}

// causesOf returns the causes of r's findings, each once, in their order.
func causesOf(r *report.Report) []report.Cause {
	var causes []report.Cause
	for _, f := range r.Findings {
		if !slices.Contains(causes, f.Cause) {
			causes = append(causes, f.Cause)
		}
	}
	return causes
}

func findingTag(f report.Finding) string {
	if f.Allowed {
		return string(f.Cause) + ", allowed"
	}
	return string(f.Cause)
}

// findingLines returns what follows a finding's title. Places in one node share their path.
func findingLines(f report.Finding, margin string) []string {
	var lines []string
	places := f.Places[:min(len(f.Places), summaryPlaces)]
	for i, place := range places {
		if path := itemPath(place); len(path) > 0 && (i == 0 || !slices.Equal(path, itemPath(places[i-1]))) {
			lines = append(lines, margin+strings.Join(shortPath(path), " > "))
		}
		if text := placeText(place); text != "" && !strings.HasSuffix(f.Title, ": "+text) {
			lines = append(lines, margin+"  "+text)
		}
	}
	if more := morePlaces(f, len(places)); more != "" {
		lines = append(lines, margin+more)
	}
	if f.Generator != "" {
		lines = append(lines, margin+"Written by: "+f.Generator)
	}
	if f.Fix != "" {
		lines = append(lines, margin+"Fix: "+f.Fix)
	}
	return lines
}

// itemPath is a place's path, less the node that an item such as a function has to itself.
func itemPath(p report.Place) []string {
	if n := len(p.Path); n > 1 && p.Path[n-1] == p.Item {
		return p.Path[:n-1]
	}
	return p.Path
}

func morePlaces(f report.Finding, shown int) string {
	if f.Count <= shown || shown == 0 {
		return ""
	}
	return "and " + count(f.Count-shown, "more place")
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
	var parts []string
	if p.Item != "" {
		parts = append(parts, clip(p.Item, 0, 2*summaryValue))
	}
	if p.Left != "" || p.Right != "" {
		parts = append(parts, changeText(p.Left, p.Right))
	}
	if p.Detail != "" {
		parts = append(parts, p.Detail)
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

const environmentTitle = "The build environments differ"

func environmentLines(changes []report.Change) []string {
	if len(changes) == 0 {
		return nil
	}
	lines := []string{environmentTitle + ":"}
	for _, change := range changes[:min(len(changes), summaryChanges)] {
		lines = append(lines, "   "+change.Name+": "+changeText(change.Left, change.Right))
	}
	if len(changes) > summaryChanges {
		lines = append(lines, "   and "+count(len(changes)-summaryChanges, "more change"))
	}
	return lines
}

// remarks returns the sentences that close a summary.
func remarks(r *report.Report) []string {
	var lines []string
	if r.Follows == 1 {
		lines = append(lines, "1 other difference, such as a checksum, size or build ID, follows from the above.")
	} else if r.Follows > 1 {
		lines = append(lines, fmt.Sprintf("%d other differences, such as checksums, sizes and build IDs, follow from the above.", r.Follows))
	}
	if r.HiddenCount > 0 {
		lines = append(lines, "Not shown: "+count(r.HiddenCount, "excluded or masked difference")+".")
	}
	for _, entry := range r.Stale {
		lines = append(lines, "Stale entry in the allow file, which matched nothing: "+entry)
	}
	if r.TimedOut {
		lines = append(lines, "Timeout exceeded; details may be incomplete.")
	}
	return lines
}

// count returns "1 cause" or "2 causes".
func count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// capitalize raises the first letter of a phrase of ours.
func capitalize(phrase string) string { return strings.ToUpper(phrase[:1]) + phrase[1:] }
