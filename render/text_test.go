package render_test

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bindiff/diff/report"
	"bindiff/render"
)

func TestText(t *testing.T) {
	want := strings.ReplaceAll(`--- a/x.changes
+++ b/x.changes
│┄ x.changes: not reproducible. 2 causes, in 1 of 2 packages.
│┄
│┄ 1. A time was recorded [timestamp]
│┄    x.deb > ./note
│┄      2024-01-01 -> 2025-02-02
│┄    and 2 more places
│┄    Written by: help2man 1.49
│┄    Fix: Use SOURCE_DATE_EPOCH.
│┄
│┄ 2. Contents differ [content, allowed]
│┄    x.deb > ./icon
│┄      pixels   2 bytes differ
│┄
│┄ The build environments differ:
│┄    Environment TZ: (none) -> UTC
│┄ 2 other differences, such as checksums, sizes and build IDs, follow from the above.
│┄ Not shown: 1 difference, excluded, masked or about absent files.
│┄ Stale entry in the allow file, which matched nothing: locale *
│┄ Timeout exceeded; details may be incomplete.
├── Files
│┄ Follows from other differences.
│ @@ -1 +1 @@
│ - 01 x.deb
│ + 02 x.deb
├── x.deb
│ │   --- ./note
│ ├── +++ ./notes
│ │┄ Files 90% similar despite different names
│ │ @@ -1,2 +1,2 @@
│ │  "café"	😀
│ │ -built 2024-01-01
│ │ +built 2025-02-02
│ ├── ./icon
│ │ @@ -1,2 +1,2 @@
│ │ -00000000: 0001  ..
│ │ [ Max diff block lines reached; 60/96 bytes (62.50%) of diff not shown. Raise it with --max-diff-block-lines. ]
`, "┄\n", "┄ \n")
	r := saved(t, "version-1.json")
	if d := cmp.Diff(want, rendered(t, render.Text, r, render.DefaultOptions())); d != "" {
		t.Error(d)
	}
	colored := rendered(t, render.Text, r, render.Options{Color: true})
	wantAll(t, colored, "│ \x1b[31m- 01 x.deb\x1b[0m\n", "│ \x1b[32m+ 02", "│ \x1b[36m@@")
	if d := cmp.Diff(want, regexp.MustCompile("\x1b\\[[0-9]+m").ReplaceAllString(colored, "")); d != "" {
		t.Error(d)
	}
}

func TestSummaryOfARealUploadIsShort(t *testing.T) {
	summary := rendered(t, render.Summary, saved(t, "rocm.json"), render.Options{})
	wantAll(t, summary, "upload.changes: not reproducible. 2 causes, in 2 of 3 packages.\n", ".deb > data.tar.xz > ./usr/lib/")
	if strings.Count(summary, "\n") >= 25 || strings.Count(summary, "all_reduce-82b79c.o") != 1 {
		t.Error(summary)
	}
}

func TestVerdicts(t *testing.T) {
	findings := []report.Finding{{Cause: report.BuildRecord}, {Cause: report.BuildRecord}}
	for want, r := range map[string]report.Report{
		"identical.": {Verdict: report.Identical},
		"differs only in excluded or masked ways.":                     {Verdict: report.Hidden},
		"differs only in allowed ways. 2 causes.":                      {Verdict: report.Allowed, Findings: findings},
		"not reproducible. 2 causes. Contents differ in 2 of 9 files.": {Verdict: report.Different, Findings: findings, Files: report.Tally{Differing: 2, Total: 9}},
		"not reproducible.":                                            {Verdict: report.Different, TimedOut: true, Packages: report.Tally{Total: 3}},
		"every package is identical, but the files around them differ. 2 causes, outside the 3 packages.": {
			Verdict: report.Different, Findings: findings, Packages: report.Tally{Total: 3},
		},
	} {
		r.Root = reportOf().Root
		first, _, _ := strings.Cut(rendered(t, render.Summary, &r, render.Options{}), "\n")
		if first != "a and b: "+want {
			t.Errorf("got %q, want %q", first, want)
		}
		empty := r.Verdict == report.Identical || r.Verdict == report.Hidden
		if text := rendered(t, render.Text, &r, render.Options{}); (text == "") != empty {
			t.Errorf("%s: text is %q", want, text)
		}
	}
}

func TestLongValuesAreClippedAroundTheirDifference(t *testing.T) {
	r, same := reportOf(), strings.Repeat("é", 500)
	r.Findings = []report.Finding{{Count: 1, Places: []report.Place{{Left: same + "one" + same, Right: same + "two"}}}}
	summary := rendered(t, render.Summary, r, render.Options{})
	wantAll(t, summary, "éoneé", "étwo\n")
	wantNone(t, summary, same)
}

func TestPlacesSayEachThingOnce(t *testing.T) {
	list, r := []string{"file list"}, reportOf()
	r.Findings = []report.Finding{{Title: "T", Cause: "c", Count: 9, Fix: "Pass --one and --two, or else --three.", Places: []report.Place{
		{Path: list, Item: "a", Left: "1", Right: "2"}, {Path: list, Item: "b", Left: "1", Right: "2"},
		{Path: list, Item: "log", Left: "log"}, {Path: []string{"f"}, Right: "new line"},
	}}}
	want := `a and b: not reproducible. 1 cause.

1. T [c]
   file list
     a, b   1 -> 2
     log   only on the left
   f
     only on the right: new line
   and 5 more places
   Fix: Pass --one and --two,
        or else --three.
`
	if d := cmp.Diff(want, rendered(t, render.Summary, r, render.Options{Width: 30})); d != "" {
		t.Error(d)
	}
}

func TestInputStaysText(t *testing.T) {
	for name, f := range renderers {
		t.Run(name, func(t *testing.T) {
			text := rendered(t, f, withMarkup(), render.DefaultOptions())
			wantNone(t, text, "\x1b", "\u202e", "\r", "\u0085", "\u2028")
			if name == "html" || name == "junit" {
				wantNone(t, text, "<img", "</code></summary>")
			}
		})
	}
	var headings []string
	for line := range strings.Lines(rendered(t, render.Text, withMarkup(), render.Options{})) {
		if strings.Contains(line, "├── ") {
			headings = append(headings, line[:min(len(line), 20)])
		}
	}
	if d := cmp.Diff([]string{"├── +++ b/../.", "├── ++\\x2b x\n"}, headings); d != "" {
		t.Error(d)
	}
}

func TestOutputIsTheSameWhetherTheRestWasKeptOrDropped(t *testing.T) {
	whole := replaced(40)
	for _, o := range []render.Options{
		{MaxDiffBlockLines: 50}, {MaxDiffBlockLines: 41}, {MaxDiffBlockLines: 50, MaxDiffBlockLinesSaved: 5},
		{MaxDiffBlockLines: 50, MaxPageDiffBlockLines: 20, MaxTextReportSize: 800},
	} {
		kept, dropped := reportOf(file("f", whole)), reportOf(file("f", whole))
		d := dropped.Root.Details[0].Diff
		size := int64(len(strings.Join(strings.SplitAfter(whole, "\n")[:o.MaxDiffBlockLines], "")))
		d.Text, d.Dropped = io.NewSectionReader(d.Text, 0, size), d.Text.Size()-size
		for _, name := range []string{"text", "html", "markdown", "rst"} {
			text := rendered(t, renderers[name], kept, o)
			wantAll(t, text, fmt.Sprintf("/%d bytes", len(whole)))
			if d := cmp.Diff(text, rendered(t, renderers[name], dropped, o)); d != "" {
				t.Errorf("%s with %+v: %s", name, o, d)
			}
		}
	}
}

func TestRunsAreCutOnce(t *testing.T) {
	o := render.Options{MaxDiffBlockLinesSaved: 2}
	r := reportOf(file("f", replaced(9)))
	text := rendered(t, render.Text, r, o)
	wantAll(t, text, "│ -line 2 was old\n│ -[ 7 lines removed ]\n│ +line 1 was new\n│ +line 2 was new\n│ +[ 7 lines removed ]\n")
	stored := rendered(t, render.JSON, r, o)
	wantNone(t, stored, "line 3")
	if d := cmp.Diff(text, rendered(t, render.Text, read(t, stored), o)); d != "" {
		t.Error(d)
	}
}

func TestLineLongerThanTheBuffer(t *testing.T) {
	long := strings.Repeat("0123456789", 10_000)
	r := reportOf(file("f", "@@ -1 +1 @@\n-"+long+"\n+short\n"))
	for _, name := range []string{"text", "json", "html", "rst"} {
		wantAll(t, rendered(t, renderers[name], r, render.DefaultOptions()), long, "short")
	}
}

type broken struct{}

var errBroken = errors.New("broken")

func (broken) Write([]byte) (int, error)         { return 0, errBroken }
func (broken) ReadAt([]byte, int64) (int, error) { return 0, errBroken }

func TestErrorsAreReturned(t *testing.T) {
	unreadable := reportOf(file("f", replaced(1)))
	unreadable.Root.Details[0].Diff.Text = io.NewSectionReader(broken{}, 0, 10)
	for name, f := range renderers {
		if err := f(broken{}, manyFiles(1, 1), render.DefaultOptions()); !errors.Is(err, errBroken) {
			t.Errorf("%s to a broken writer: %v", name, err)
		}
		if err := f(io.Discard, unreadable, render.DefaultOptions()); !errors.Is(err, errBroken) && name != "summary" && name != "junit" {
			t.Errorf("%s of an unreadable diff: %v", name, err)
		}
	}
}
