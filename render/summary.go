package render

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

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
	_, err := io.WriteString(w, strings.Join(summaryLines(r, o), "\n")+"\n")
	return err
}

// summaryLines returns the summary, escaped.
func summaryLines(r *report.Report, o Options) []string {
	strong := func(line string) string {
		if o.Color {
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
		number := fmt.Sprintf("%d. ", i+1)
		lines = append(lines, "", strong(number+f.Title)+visible(" ["+findingTag(f)+"]"))
		add(findingLines(f, strings.Repeat(" ", len(number)), o.Width))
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

// findingLines returns what follows a finding's title.
func findingLines(f report.Finding, margin string, width int) []string {
	var lines []string
	groups, shown := placeGroups(f)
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
	if f.Generator != "" {
		lines = append(lines, margin+"Written by: "+f.Generator)
	}
	if f.Fix != "" {
		lines = append(lines, wrap(margin+"Fix:", f.Fix, width)...)
	}
	return lines
}

// wrap breaks text into lines of at most width columns, which hang beside label.
func wrap(label, text string, width int) []string {
	lines := []string{label}
	for _, word := range strings.Fields(text) {
		last := lines[len(lines)-1]
		if width > 0 && len(last) > len(label) && utf8.RuneCountInString(last+word) >= width {
			lines = append(lines, strings.Repeat(" ", len(label)))
		}
		lines[len(lines)-1] += " " + word
	}
	return lines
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
