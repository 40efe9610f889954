package render_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"bindiff/diff/report"
	"bindiff/render"
)

// exampleReport stands for the result of diff.Compare.
func exampleReport() *report.Report {
	r, err := report.Read(strings.NewReader(`{"diffoscope-json-version": 1, "bindiff-json-version": 1,
		"source1": "a/note", "source2": "b/note", "verdict": "different",
		"unified_diff": "@@ -1 +1 @@\n-built on alpha\n+built on beta\n",
		"findings": [{"cause": "build-host", "title": "The host was recorded", "fix": "Leave it out."}]}`))
	if err != nil {
		log.Fatal(err)
	}
	return r
}

func ExampleSummary() {
	if err := render.Summary(os.Stdout, exampleReport(), render.DefaultOptions()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// note: not reproducible. 1 cause.
	//
	// 1. The host was recorded [build-host]
	//    Fix: Leave it out.
}

func ExampleText() {
	r := exampleReport()
	r.Findings = nil
	if err := render.Text(os.Stdout, r, render.DefaultOptions()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// --- a/note
	// +++ b/note
	// │┄ note: not reproducible.
	// @@ -1 +1 @@
	// -built on alpha
	// +built on beta
}

func ExampleJSON() {
	var stored strings.Builder
	if err := render.JSON(&stored, exampleReport(), render.DefaultOptions()); err != nil {
		log.Fatal(err)
	}
	r, err := report.Read(strings.NewReader(stored.String()))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Verdict, r.Findings[0].Cause, r.Close())
	// Output: different build-host <nil>
}

func ExampleHTML() {
	var page strings.Builder
	if err := render.HTML(&page, exampleReport(), render.DefaultOptions()); err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(page.String()) {
		if strings.HasPrefix(line, "<title>") {
			fmt.Print(line)
		}
	}
	// Output: <title>note: not reproducible. 1 cause.</title>
}

func ExampleMarkdown() {
	if err := render.Markdown(os.Stdout, exampleReport(), render.DefaultOptions()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ## `note`: not reproducible
	//
	// 1 cause.
	//
	// ### 1. The host was recorded (`build-host`)
	//
	// **Fix:** Leave it out.
	//
	// <details><summary><code>note</code></summary>
	//
	// ```diff
	// @@ -1 +1 @@
	// -built on alpha
	// +built on beta
	// ```
	//
	// </details>
}

func ExampleDashboard() {
	dir, err := os.MkdirTemp("", "dashboard")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	dashboard, err := render.NewDashboard(dir, render.DefaultOptions())
	if err == nil {
		err = dashboard.Add("note", exampleReport())
	}
	if err == nil {
		err = dashboard.Write()
	}
	_, missing := os.Stat(filepath.Join(dir, "badges", "note.svg"))
	fmt.Println(err, missing)
	// Output: <nil> <nil>
}
