package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bindiff/diff/report"
	"bindiff/render"
)

// explained has all that facts, --source and --build add to a report.
func explained() *report.Report {
	r := reportOf(file("hello", "@@ -1 +1 @@\n-(C) 2022\n+(C) 2026\n"), file("helper", replaced(1)))
	r.Root.Details[1].Causes, r.Root.Details[1].Likely = []report.Cause{report.Code}, []report.Cause{report.Code}
	r.Findings = []report.Finding{{
		Cause: report.Timestamp, Title: "The year was recorded: 2022 -> 2026", Fix: "Use the epoch.", Count: 1, Evidence: report.Proven,
		Places:     []report.Place{{Path: []string{"hello"}, Left: "2022", Right: "2026", File: "hello.c", Line: 183}},
		Variations: []string{"time"},
		Sources: []report.Source{
			{File: "configure.ac", Line: 43, Text: "\tYEAR=`date +%Y`", Reason: "It prints a year.", Corrected: "\tYEAR=`date -u -d @$EPOCH +%Y`"},
			{File: "hello.c", Line: 183, Text: "puts(YEAR);", Reason: "It uses the value."},
		},
	}, {Cause: report.Content, Title: "Content differs", Evidence: report.Inferred, Variations: []string{"none"}}}
	r.Notable = []report.Notable{{Kind: "setuid", Text: "now setuid", Path: []string{"helper"}}}
	r.Likely, r.NotVaried = 1, []string{"host: no user namespaces"}
	return r
}

func TestSummaryOfAnExplainedReport(t *testing.T) {
	want := strings.ReplaceAll(`a and b: not reproducible. 2 causes, 1 proven.

Notable changes:
   now setuid [setuid]   in helper

1. The year was recorded: 2022 -> 2026 [timestamp] (proven)
   hello (hello.c:183)
   Differs: when only the time changes
   Source: configure.ac:43   YEAR='date +%Y'
           It prints a year.
   Change to: YEAR='date -u -d @$EPOCH +%Y'
   Or: hello.c:183   puts(YEAR);
       It uses the value.
   Fix: Use the epoch.

2. Content differs [content] (inferred)
   Differs: even when nothing is varied

1 other difference likely follows from the above, which cannot be checked.
Not varied: host: no user namespaces
`, "'", "`")
	if d := cmp.Diff(want, rendered(t, render.Summary, explained(), render.Options{})); d != "" {
		t.Error(d)
	}
}

func TestEveryFormatHasTheResults(t *testing.T) {
	loaded := read(t, rendered(t, render.JSON, explained(), render.Options{}))
	for _, name := range []string{"text", "markdown", "rst", "junit", "html"} {
		wantAll(t, rendered(t, renderers[name], loaded, render.Options{}), "proven", "inferred", "configure.ac:43", "It prints a year.",
			"date -u -d", "only the time changes", "now setuid", "(hello.c:183)", "likely follows", "no user namespaces")
	}
}

func TestHeadlineNamesChangedDependencies(t *testing.T) {
	r := reportOf()
	r.Findings = []report.Finding{{Generator: "GCC 12.3", Evidence: report.Proven}}
	r.Environment = []report.Change{{Name: "TZ", Left: "UTC"}, {Name: "Installed-Build-Depends acl", Right: "1"}}
	wantAll(t, rendered(t, render.Summary, r, render.Options{}), "1 cause, proven. A build dependency changed: acl (none) -> 1.\n")
	for _, name := range []string{"bash", "dash", "gcc-12"} {
		r.Environment = append(r.Environment, report.Change{Name: "Installed-Build-Depends " + name, Left: "1", Right: "2"})
	}
	wantAll(t, rendered(t, render.Summary, r, render.Options{}), "4 build dependencies changed: gcc-12 1 -> 2, bash 1 -> 2, dash 1 -> 2 and 1 more.\n")
}

func TestTwoReleasesAreReviewedNotBlamed(t *testing.T) {
	r := explained()
	r.Versions = &report.Versions{Left: "1.0-1", Right: "<2>"}
	for i := range 3000 {
		path := []string{fmt.Sprint("lib", i)}
		r.Notable = append(r.Notable, report.Notable{Kind: "exports", Text: fmt.Sprint("added f", i), Path: path},
			report.Notable{Kind: "needs", Text: "GLIBC_2.29", Path: path})
	}
	r.Notable = append(r.Notable, report.Notable{Kind: "hardening", Text: "lost RELRO"})
	for name, f := range renderers {
		if text := rendered(t, f, r, render.Options{}); name != "json" {
			wantAll(t, text, "ersions 1.0-1 and ", "2 kinds of change", "now setuid", "lost RELRO")
			wantNone(t, text, "ot reproducible", "Use the epoch")
		}
	}
	summary := rendered(t, render.Summary, r, render.Options{})
	wantAll(t, summary, "GLIBC_2.29 [needs]   in lib0, lib1 and 2998 more", "and 2998 more of this kind")
	if lines := strings.Count(summary, "\n"); lines > 48 {
		t.Errorf("%d lines", lines)
	}
	wantAll(t, rendered(t, render.Text, r, render.Options{}), "added f2999 [exports]   in lib2999", "lib2998, lib2999\n")
}

func TestNamesThatLookAlikeAreSpelledOut(t *testing.T) {
	for name, want := range map[string]string{
		"only\u200b.txt": `only\u200b.txt`, "cafe\u0301": `cafe\u0301`, "\u212bé": `\u212bé`, "a\U000e0100": `a\U000e0100`,
		"café हिन्दी 日本語 한국어 שלום": "café हिन्दी 日本語 한국어 שלום",
	} {
		r := reportOf(file(name, replaced(1)))
		r.Findings = []report.Finding{{Places: []report.Place{{Item: name}}}}
		wantAll(t, rendered(t, render.Text, r, render.Options{}), "├── "+want+"\n", "  "+want+"\n")
	}
}

func TestCappedJSONLosesOnlyTheEndsOfDiffs(t *testing.T) {
	r := explained()
	r.Root.Details = append(r.Root.Details, manyFiles(20, 500).Root.Details...)
	for _, limit := range []int64{1, 50_000} {
		text := rendered(t, render.JSON, r, render.Options{MaxJSONReportSize: limit})
		if size := int64(len(text)); limit > 1 && (size > limit || size < limit*9/10) {
			t.Errorf("%d bytes under a limit of %d", size, limit)
		}
		loaded := read(t, text)
		wantAll(t, loaded.Root.Comments[0], "--max-json-report-size")
		loaded.Root.Comments, loaded.Storage = nil, nil
		sameCounts := cmp.Comparer(func(a, b report.Diff) bool {
			return a.Text.Size()+a.Dropped == b.Text.Size()+b.Dropped && a.Added == b.Added && a.Removed == b.Removed
		})
		if d := cmp.Diff(r.Root, loaded.Root, sameCounts); d != "" {
			t.Error(d)
		}
	}
	wantNone(t, rendered(t, render.JSON, r, render.DefaultOptions()), "dropped", "--max-json")
}
