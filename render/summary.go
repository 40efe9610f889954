package render

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"bindiff/diff/report"
)

// How much a summary in plain text or Markdown shows.
const (
	summaryPlaces  = 4   // of one finding
	releasePlaces  = 2   // the same between two releases, where the notable changes need the room
	summaryChanges = 5   // to the environment
	summaryValue   = 100 // characters
)

// Summary writes the verdict, the notable changes and the findings, without the tree.
func Summary(w io.Writer, r *report.Report, o Options) error {
	_, err := io.WriteString(w, strings.Join(summaryLines(r, o, false), "\n")+"\n")
	return err
}

// summaryLines returns the summary, escaped. Above a tree it has room for every notable change.
func summaryLines(r *report.Report, o Options, aboveTree bool) []string {
	strong := func(line string) string {
		if o.Color {
			return ansiBold + spelled(line) + ansiReset
		}
		return spelled(line)
	}
	lines := []string{strong(headline(r))}
	add := func(margin string, more []string) {
		for _, line := range more {
			lines = append(lines, margin+spelled(line))
		}
	}
	if len(r.Notable) > 0 {
		lines = append(lines, "", strong(notableTitle+":"))
		add("   ", notableLines(r, aboveTree))
	}
	for i, f := range r.Findings {
		number := fmt.Sprintf("%d. ", i+1)
		lines = append(lines, "", strong(number+f.Title)+spelled(" ["+findingTag(f)+"]"+evidenceMark(f)))
		add("", findingLines(r, f, strings.Repeat(" ", len(number)), o.Width))
	}
	if closing := append(environmentLines(r.Environment), remarks(r)...); len(closing) > 0 {
		add("", append([]string{""}, closing...))
	}
	return lines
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
	if r.Likely > 0 {
		lines = append(lines, count(r.Likely, "other difference")+" likely follow"+when(r.Likely == 1, "s")+" from the above, which cannot be checked.")
	}
	for _, setting := range r.NotVaried {
		lines = append(lines, "Not varied: "+setting)
	}
	if r.HiddenCount > 0 {
		lines = append(lines, "Not shown: "+count(r.HiddenCount, "difference")+", excluded, masked or about absent files.")
	}
	for _, refusal := range r.Refusals {
		lines = append(lines, "Not allowed: "+refusal)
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
