package render

import (
	"io"
	"strings"

	"bindiff/diff/report"
)

// JUnit writes a test suite with a case for each finding: failed, or skipped if it is allowed. The
// verdict is a case too, unless a failed finding already stands for it.
func JUnit(w io.Writer, r *report.Report, _ Options) error {
	suite := escaped(subject(r))
	var cases []string
	var failures, skipped int
	add := func(name, result string) {
		cases = append(cases, `    <testcase classname="`+suite+`" name="`+escaped(name)+`">`+result+"</testcase>\n")
	}
	for _, f := range r.Findings {
		name := string(f.Cause) + ": " + f.Title
		var evidence []string // not in the name, by which CI follows a case from run to run
		if f.Evidence != "" {
			evidence = []string{"Evidence: " + string(f.Evidence)}
		}
		if f.Allowed {
			skipped++
			add(name, `<skipped message="allowed"/>`)
		} else {
			failures++
			add(name, junitFailure(string(f.Cause), f.Title, append(findingLines(r, f, "", 0), evidence...)))
		}
	}
	switch verdict := verdictPhrase(r); {
	case r.Verdict != report.Different:
		add(verdict, "")
	case failures == 0:
		failures++
		add(verdict, junitFailure("different", headline(r), remarks(r)))
	}
	out := newOutput(w)
	out.print(`<?xml version="1.0" encoding="UTF-8"?>`, "\n<testsuites>\n")
	out.printf(`  <testsuite name="%s" tests="%d" failures="%d" errors="0" skipped="%d">`+"\n", suite, len(cases), failures, skipped)
	out.print(cases...)
	out.print("    <system-out>", xmlLines(summaryLines(r, Options{}, true)), "</system-out>\n  </testsuite>\n</testsuites>\n")
	return out.finish()
}

func junitFailure(kind, message string, lines []string) string {
	return `<failure type="` + escaped(kind) + `" message="` + escaped(message) + `">` + xmlLines(lines) + "</failure>"
}

func xmlLines(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(escaped(line) + "\n")
	}
	return text.String()
}
