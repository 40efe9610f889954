package render_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"bindiff/diff/report"
	"bindiff/render"
)

type renderer = func(io.Writer, *report.Report, render.Options) error

var renderers = map[string]renderer{
	"text": render.Text, "summary": render.Summary, "json": render.JSON, "html": render.HTML,
	"markdown": render.Markdown, "rst": render.RestructuredText, "junit": render.JUnit,
}

func rendered(t testing.TB, f renderer, r *report.Report, o render.Options) string {
	t.Helper()
	var out bytes.Buffer
	if err := f(&out, r, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func read(t testing.TB, text string) *report.Report {
	t.Helper()
	r, err := report.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func saved(t testing.TB, name string) *report.Report {
	t.Helper()
	return read(t, readFile(t, "../testdata/reports/"+name))
}

func wantAll(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text[max(0, len(text)-3000):])
		}
	}
}

func wantNone(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if i := strings.Index(text, part); i >= 0 {
			t.Errorf("found %q in %q", part, text[max(0, i-80):min(len(text), i+80)])
		}
	}
}

func diffOf(text string) *report.Diff {
	return &report.Diff{
		Text:  io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))),
		Added: int64(strings.Count(text, "\n+")), Removed: int64(strings.Count(text, "\n-")),
	}
}

func file(name, diff string, details ...*report.Node) *report.Node {
	n := &report.Node{Source1: name, Source2: name, File: true, Details: details}
	if diff != "" {
		n.Diff = diffOf(diff)
	}
	return n
}

func reportOf(details ...*report.Node) *report.Report {
	return &report.Report{Verdict: report.Different, Root: &report.Node{Source1: "a", Source2: "b", File: true, Details: details}}
}

// replaced is a diff in which n lines replace n others.
func replaced(n int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "@@ -1,%d +1,%d @@\n", n, n)
	for i := range n {
		fmt.Fprintf(&text, "-line %d was old\n", i+1)
	}
	for i := range n {
		fmt.Fprintf(&text, "+line %d was new\n", i+1)
	}
	return text.String()
}

// manyFiles has n files with a diff of the given length in a view of each.
func manyFiles(n, lines int) *report.Report {
	r := reportOf()
	for i := range n {
		view := &report.Node{Source1: "view", Source2: "view", Diff: diffOf(replaced(lines))}
		r.Root.Details = append(r.Root.Details, file(fmt.Sprintf("member-%d.bin", i), "", view))
	}
	return r
}

const markup = "../../x\x1b[2J\u202e</script></code></summary><img src=x onerror=alert(1)>\"'&amp; **b** [l](http://e) @all ``` ]]>\r\u0085\u2028 ├── +++ x"

// withMarkup has markup wherever a report can hold text from its input.
func withMarkup() *report.Report {
	name := markup + "\n├── forged"
	n := file(name, "@@ -1,3 +1,3 @@\n ```\n ````\n-"+markup+"\n+"+markup+" more\n"+strings.Repeat("+"+markup+"\n", 200))
	n.Source2, n.Comments, n.Causes = "b/"+name, []string{name}, []report.Cause{markup}
	n.Regions = []report.Region{{Name: name, Size: 9, Differing: [][2]int64{{0, 1}}}}
	r := reportOf(n, file("+++ x", "@@ -1 +1 @@\n-a\n+b\n"))
	r.Root.Source1 = name
	place := report.Place{Path: []string{name}, Item: name, Left: name, Right: "x" + name, Detail: name}
	r.Findings = []report.Finding{{Cause: markup, Title: name, Fix: name, Generator: name, Count: 1, Places: []report.Place{place}}}
	r.Environment, r.Stale = []report.Change{{Name: name, Left: name}}, []string{name}
	r.Inputs[0].SHA256 = name
	return r
}
