package render

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"bindiff/diff/report"
)

// headlineDependencies is how many changed build dependencies the headline names.
const headlineDependencies = 3

// subject names what was compared.
func subject(r *report.Report) string { return strings.Join(subjectNames(r), " and ") }

func subjectNames(r *report.Report) []string {
	left, right := r.Root.Source1, r.Root.Source2
	if name := path.Base(left); name == path.Base(right) && name != "." && name != "/" {
		return []string{name}
	}
	return []string{left, right}
}

func headline(r *report.Report) string {
	return strings.TrimSpace(subject(r) + ": " + verdictPhrase(r) + ". " + extent(r))
}

// verdictPhrase words the verdict. Two releases are expected to differ, so they are only named.
func verdictPhrase(r *report.Report) string {
	switch {
	case r.Verdict == report.Identical:
		return "identical"
	case r.Verdict == report.Hidden:
		return "differs only in excluded or masked ways"
	case r.Verdict == report.Allowed && r.Versions != nil:
		return versionsPhrase(r.Versions) + ", which differ only in allowed ways"
	case r.Verdict == report.Allowed:
		return "differs only in allowed ways"
	case r.Versions != nil:
		return versionsPhrase(r.Versions)
	case hasSamePackages(r):
		return "every package is identical, but the files around them differ"
	}
	return "not reproducible"
}

func versionsPhrase(v *report.Versions) string {
	left, right := clipPair(v.Left, v.Right)
	return "versions " + left + " and " + right
}

func hasSamePackages(r *report.Report) bool {
	return r.Packages.Total > 0 && r.Packages.Differing == 0 && !r.TimedOut && r.HiddenCount == 0
}

// extent returns the sentences, if any, that say how much differs.
func extent(r *report.Report) string {
	if r.Verdict == report.Identical || r.Verdict == report.Hidden {
		return ""
	}
	counts, files := findingCounts(r), ""
	switch {
	case r.Packages.Differing > 0:
		counts = append(counts, fmt.Sprintf("in %d of %s", r.Packages.Differing, count(r.Packages.Total, "package")))
	case hasSamePackages(r):
		counts = append(counts, "outside the "+count(r.Packages.Total, "package"))
	case r.Files.Differing > 0:
		// A finding about times or modes may count more files than this.
		files = fmt.Sprintf("contents differ in %d of %s", r.Files.Differing, count(r.Files.Total, "file"))
	}
	var sentences []string
	for _, sentence := range []string{strings.Join(counts, ", "), files, dependenciesPhrase(r)} {
		if sentence != "" {
			sentences = append(sentences, capitalize(sentence)+".")
		}
	}
	return strings.Join(sentences, " ")
}

// findingCounts counts the numbered list of findings: "3 causes", "2 proven".
func findingCounts(r *report.Report) []string {
	total, proven := len(r.Findings), 0
	for _, f := range r.Findings {
		if f.Evidence == report.Proven {
			proven++
		}
	}
	switch {
	case total == 0:
		return nil
	case r.Versions != nil:
		return []string{count(total, "kind") + " of change"}
	case proven == 0:
		return []string{count(total, "cause")}
	case proven == total:
		return []string{count(total, "cause"), when(total > 1, "all ") + "proven"}
	}
	return []string{count(total, "cause"), fmt.Sprintf("%d proven", proven)}
}

// dependenciesPhrase names the build dependencies that changed: first those that a finding mentions,
// and last those that only one build had.
func dependenciesPhrase(r *report.Report) string {
	changes := slices.DeleteFunc(slices.Clone(r.Environment), func(c report.Change) bool { return c.Dependency() == "" })
	if len(changes) == 0 {
		return ""
	}
	var mentions string
	for _, f := range r.Findings {
		mentions += strings.ToLower(" " + f.Title + " " + f.Generator)
	}
	rank := func(c report.Change) int {
		switch tool := strings.TrimRight(c.Dependency(), "-.0123456789"); {
		case strings.Contains(mentions+" ", " "+strings.ToLower(tool)+" "):
			return 0
		case c.Left != "" && c.Right != "":
			return 1
		}
		return 2
	}
	slices.SortStableFunc(changes, func(a, b report.Change) int { return cmp.Compare(rank(a), rank(b)) })
	var names []string
	for _, c := range changes[:min(len(changes), headlineDependencies)] {
		names = append(names, c.Dependency()+" "+changeText(c.Left, c.Right))
	}
	if len(changes) == 1 {
		return "a build dependency changed: " + names[0]
	}
	return fmt.Sprintf("%d build dependencies changed: %s", len(changes), firstOf(names, len(changes)))
}

// firstOf joins the first names of a total, and counts the rest.
func firstOf(names []string, total int) string {
	return strings.Join(names, ", ") + when(total > len(names), fmt.Sprintf(" and %d more", total-len(names)))
}
