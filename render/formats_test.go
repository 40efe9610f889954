package render_test

import (
	"bytes"
	"encoding/xml"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"bindiff/diff/report"
	"bindiff/internal/parttest"
	"bindiff/render"
)

// convert runs a document through the tool that defines its format. A warning fails the test.
func convert(t *testing.T, document, tool string, args ...string) string {
	t.Helper()
	parttest.NeedTool(t, tool)
	var warnings bytes.Buffer
	cmd := exec.CommandContext(t.Context(), tool, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(document), &warnings
	out, err := cmd.Output()
	if err != nil || warnings.Len() > 0 {
		t.Fatalf("%s: %v\n%s", tool, err, &warnings)
	}
	return string(out)
}

func TestMarkdown(t *testing.T) {
	toHTML := func(r *report.Report) string {
		return convert(t, rendered(t, render.Markdown, r, render.DefaultOptions()), "cmark-gfm", "--unsafe", "-e", "autolink", "-e", "strikethrough")
	}
	wantAll(t, toHTML(saved(t, "version-1.json")), "<h2><code>x.changes</code>: not reproducible</h2>",
		"<strong>Fix:</strong> Use <code>SOURCE_DATE_EPOCH</code>.", "<summary><code>x.deb &gt; ./note</code></summary>",
		`<code class="language-diff">@@ -1 +1 @@`, "60/96 bytes")
	page := toHTML(withMarkup())
	wantNone(t, page, "<img", "<a ", "<strong>b", "</script>")
	wantNone(t, regexp.MustCompile(`(?s)<code.*?</code>`).ReplaceAllString(page, ""), "@all")
}

func TestMarkdownFitsAComment(t *testing.T) {
	wordy := manyFiles(2, 2000)
	for range 500 {
		wordy.Findings = append(wordy.Findings, withMarkup().Findings...)
	}
	for want, r := range map[string]*report.Report{
		"of diff not shown": manyFiles(40, 500), "more files": manyFiles(5000, 1), "more items of the summary": wordy,
	} {
		text := rendered(t, render.Markdown, r, render.Options{})
		if len(text) > 65_000 || len(text) < 50_000 {
			t.Errorf("%s: %d bytes", want, len(text))
		}
		wantAll(t, text, want)
	}
}

func TestRestructuredText(t *testing.T) {
	r := withMarkup()
	for _, name := range []string{"", " x", "1. x", "- x", ".. raw:: html", "====", "日本語", "a\tb", "x_", "e.g. x::"} {
		n := file(name, replaced(1))
		n.Comments = []string{name}
		r.Root.Details = append(r.Root.Details, n)
	}
	r.Root.Details = append(r.Root.Details, saved(t, "version-1.json").Root)
	page := convert(t, rendered(t, render.RestructuredText, r, render.DefaultOptions()), "rst2html", "--syntax-highlight=none", "--no-doc-title")
	wantAll(t, page, "<h2>1. x</h2>", "<p>1. x</p>", "<p>.. raw:: html</p>", "<p>e.g. x::</p>", "<h4>./icon</h4>", "-built 2024-01-01", "not reproducible")
	wantNone(t, page, "<img", "<a ", "<strong>", "<li>")
}

func TestJUnit(t *testing.T) {
	identical, allowed := reportOf(), saved(t, "version-1.json")
	identical.Verdict = report.Identical
	allowed.Verdict, allowed.Findings = report.Allowed, allowed.Findings[1:]
	for r, want := range map[*report.Report][3]int{
		saved(t, "version-1.json"): {2, 1, 1}, withMarkup(): {1, 1, 0}, reportOf(): {1, 1, 0}, identical: {1, 0, 0}, allowed: {2, 0, 1},
	} {
		var got struct {
			Suite struct {
				Tests    int `xml:"tests,attr"`
				Failures int `xml:"failures,attr"`
				Skipped  int `xml:"skipped,attr"`
			} `xml:"testsuite"`
		}
		text := rendered(t, render.JUnit, r, render.Options{})
		if err := xml.Unmarshal([]byte(text), &got); err != nil {
			t.Fatal(err)
		}
		stated := [3]int{got.Suite.Tests, got.Suite.Failures, got.Suite.Skipped}
		present := [3]int{strings.Count(text, "<testcase "), strings.Count(text, "<failure "), strings.Count(text, "<skipped ")}
		if stated != want || present != want {
			t.Errorf("want %v tests, failures and skips in:\n%s", want, text)
		}
	}
}
