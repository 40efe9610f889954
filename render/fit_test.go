package render_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bindiff/diff/report"
	"bindiff/render"
)

// sizeLimited has each output that takes a size limit, as one text.
var sizeLimited = map[string]func(*testing.T, *report.Report, int64) string{
	"text": func(t *testing.T, r *report.Report, limit int64) string {
		return rendered(t, render.Text, r, render.Options{MaxTextReportSize: limit})
	},
	"html": func(t *testing.T, r *report.Report, limit int64) string {
		return rendered(t, render.HTML, r, render.Options{MaxReportSize: limit})
	},
	"html-dir": func(t *testing.T, r *report.Report, limit int64) (all string) {
		dir := t.TempDir()
		must(t, render.HTMLDir(dir, r, render.Options{MaxReportSize: limit, MaxPageDiffBlockLines: 20}))
		for _, text := range filesIn(t, dir) {
			all += text
		}
		return all
	},
}

// nested puts r's files depth archives down.
func nested(r *report.Report, depth int) *report.Report {
	for range depth {
		r = reportOf(file("x.tar", "", r.Root.Details...))
	}
	return r
}

func TestSizeLimitIsKeptWithEveryFileListed(t *testing.T) {
	for name, write := range sizeLimited {
		for _, r := range []*report.Report{saved(t, "rocm.json"), manyFiles(100, 40), nested(manyFiles(12, 100), 20)} {
			for limit := int64(4500); limit < 400_000; limit += limit / 2 {
				text := write(t, r, limit)
				if int64(len(text)) > limit {
					t.Errorf("%s: %d bytes under a limit of %d", name, len(text), limit)
				}
				for _, n := range r.Root.Walk() {
					if n.File {
						wantAll(t, text, n.Source1)
					}
				}
			}
		}
	}
}

func TestSizeLimitIsShared(t *testing.T) {
	r := manyFiles(20, 300)
	r.Root.Details = append(r.Root.Details, file("small", "@@ -1 +1 @@\n-tiny\n+wee\n"))
	for limit := int64(70_000); limit < 200_000; limit += 21_001 {
		for _, name := range []string{"text", "html"} {
			text := sizeLimited[name](t, r, limit)
			if size := int64(len(text)); size > limit || size < limit*9/10 {
				t.Errorf("%s: %d bytes under a limit of %d", name, size, limit)
			}
			if n := strings.Count(text, "line 5 was "); n < 20 {
				t.Errorf("%s: only %d of 20 diffs have a share", name, n)
			}
			wantAll(t, text, "member-19.bin", "wee", "size reached; ")
		}
	}
}

func TestFindingsKeepTheirDiffsWhenNotAllCan(t *testing.T) {
	r := manyFiles(300, 30)
	r.Root.Details[0].Consequence, r.Root.Details[0].Details[0].Diff = true, diffOf("@@ -1 +1 @@\n-checksum\n")
	r.Root.Details[299].Details[0].Diff = diffOf("@@ -1,9 +1,8 @@\n" + strings.Repeat(" "+strings.Repeat("context ", 30)+"\n", 7) + "-culprit\n")
	r.Findings = []report.Finding{{Places: []report.Place{{Path: []string{"member-299.bin"}, Item: "view"}}}}
	texts := map[int]string{65_000: rendered(t, render.Markdown, r, render.Options{})}
	for limit, name := range map[int]string{20_000: "html", 30_000: "text", 100_000: "html", 110_000: "html-dir"} {
		texts[limit] = sizeLimited[name](t, r, int64(limit))
	}
	for limit, text := range texts {
		if len(text) > limit || len(text) < limit*9/10 {
			t.Errorf("%d bytes under a limit of %d", len(text), limit)
		}
		wantAll(t, text, "culprit", "line 1 was", "member-298.bin", "size reached. Not shown: ")
		wantNone(t, text, "checksum")
	}
}

func TestEveryFileIsListedUnderAnyLimit(t *testing.T) {
	r := manyFiles(300, 5)
	for _, write := range sizeLimited {
		text := write(t, r, 100)
		for _, n := range r.Root.Details {
			wantAll(t, text, n.Source1)
		}
		wantAll(t, text, "size reached. Not shown: 300 differences.")
		wantNone(t, text, "was old")
	}
}

func TestPlainPageKeepsInputAsText(t *testing.T) {
	page := sizeLimited["html"](t, withMarkup(), 9000)
	wantAll(t, page, "<pre>", "script-src 'none'", "&lt;img src=x")
	wantNone(t, page, "<img", "</script>", "\x1b")
}

func TestSmallFirstPageLosesNothing(t *testing.T) {
	dir := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(dir, "diffs"), 0o777))
	must(t, os.WriteFile(filepath.Join(dir, "diffs", "mine.html"), nil, 0o666))
	must(t, render.HTMLDir(dir, manyFiles(50, 30), render.Options{MaxPageSize: 10_000, MaxPageDiffBlockLines: 20}))
	files := filesIn(t, dir)
	if size := len(files["index.html"]); size > 10_000 || len(files) != 104 {
		t.Errorf("%d files, and an index of %d bytes", len(files), size)
	}
	wantAll(t, files["index.html"], `href="index-all.html"`, "member-49.bin")
	wantAll(t, fmt.Sprint(files), "line 30 was", `href="../index-all.html#n`)

	must(t, render.HTMLDir(dir, manyFiles(1, 1), render.DefaultOptions()))
	files = filesIn(t, dir)
	if _, kept := files["diffs/mine.html"]; !kept || len(files) != 2 {
		t.Errorf("%d files after a smaller report", len(files))
	}
}
