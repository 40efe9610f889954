package render_test

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"bindiff/diff/report"
	"bindiff/render"
)

type (
	blocker struct {
		Name            string
		Alone, Packages int
	}
	packageRow struct{ Name, Status, Change, Badge, Group, Maintainer, Remark, Bug string }
	index      struct {
		Statuses, Changes  map[string]int
		Causes, Generators []blocker
		Packages           []packageRow
	}
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newDashboard(t *testing.T) (*render.Dashboard, string) {
	dir := filepath.Join(t.TempDir(), "site")
	d, err := render.NewDashboard(dir, render.DefaultOptions())
	must(t, err)
	return d, dir
}

func written(t *testing.T, d *render.Dashboard, dir string) (got index) {
	must(t, d.Write())
	must(t, json.Unmarshal([]byte(readFile(t, filepath.Join(dir, "index.json"))), &got))
	return got
}

func withFindings(verdict report.Verdict, findings ...report.Finding) *report.Report {
	r := reportOf()
	r.Verdict, r.Findings = verdict, findings
	return r
}

func TestDashboardRanksByWhatEachAloneBlocks(t *testing.T) {
	sphinx := report.Finding{Cause: report.Timestamp, Generator: "Sphinx 7.2"}
	path, mode := report.Finding{Cause: report.BuildPath}, report.Finding{Cause: report.FileMode, Allowed: true}
	d, dir := newDashboard(t)
	must(t, d.ReadPrevious(strings.NewReader(`{"bindiff-dashboard-version": 1, "packages": [{"name": "a", "status": "identical"},
		{"name": "b", "status": "different"}, {"name": "c", "status": "error"}, {"name": "e", "status": "different"}, {"name": "g", "status": "identical"}]}`)))
	slow := withFindings(report.Different, path)
	slow.TimedOut = true
	for name, r := range map[string]*report.Report{
		"a": withFindings(report.Different, sphinx, mode, report.Finding{Cause: report.BuildRecord}),
		"b": withFindings(report.Different, report.Finding{Cause: report.Timestamp, Generator: "Sphinx-8.1 v8"}, path),
		"c": withFindings(report.Different, path, report.Finding{Cause: report.Code}),
		"d": slow, "e": withFindings(report.Identical), "f": withFindings(report.Allowed, mode),
	} {
		must(t, d.Add(name, r))
	}
	must(t, d.AddError("g", errors.New("no such file")))
	got := written(t, d, dir)
	want := index{
		Statuses:   map[string]int{"different": 3, "timeout": 1, "identical": 1, "allowed": 1, "error": 1},
		Changes:    map[string]int{"regressed": 1, "fixed": 1, "new": 2, "removed": 0},
		Causes:     []blocker{{"timestamp", 1, 2}, {"build-path", 0, 3}, {"code", 0, 1}},
		Generators: []blocker{{"Sphinx", 1, 2}},
	}
	for _, row := range [][3]string{
		{"a", "different", "regressed"}, {"b", "different"}, {"c", "different"}, {"d", "timeout", "new"},
		{"e", "identical", "fixed"}, {"f", "allowed", "new"}, {"g", "error"},
	} {
		want.Packages = append(want.Packages, packageRow{Name: row[0], Status: row[1], Change: row[2], Badge: "badges/" + row[0] + ".svg"})
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Error(d)
	}
	files := filesIn(t, dir)
	wantAll(t, files["index.html"], "<h1>14.2% reproducible</h1>", "1 regressed", "1 fixed")
	wantAll(t, files["badges/a.svg"], ">not reproducible<")
	wantAll(t, files["badges/e.svg"], ">reproducible<")
	must(t, xml.Unmarshal([]byte(files["badges/g.svg"]), new(struct{})))
	if d.ReadPrevious(strings.NewReader(readFile(t, "../testdata/reports/version-1.json"))) == nil {
		t.Error("a report passed for an index")
	}
}

func TestDashboardFilesStayInsideAndApart(t *testing.T) {
	names := []string{"../../up", "/abs", "..", ".", "a/b", "a_b", "a\\b", "-rf", "g++", "G++", "1:2.0", markup, strings.Repeat("long", 100), strings.Repeat("long", 101)}
	d, dir := newDashboard(t)
	for _, name := range names {
		must(t, os.WriteFile(d.ReportPath(name)+".html", nil, 0o666))
		must(t, d.Add(name, withMarkup()))
	}
	must(t, d.Write())
	inside := filesIn(t, dir)
	if all := filesIn(t, filepath.Dir(dir)); len(inside) != 2*len(names)+2 || len(all) != len(inside) {
		t.Errorf("%d files inside and %d in all, for %d names", len(inside), len(all), len(names))
	}
	wantAll(t, inside["index.html"], `href="reports/g++.html"`, `href="reports/G++=`)
	wantNone(t, inside["index.html"], "<img", "\x1b", "\u202e")
}

func TestPageInADashboardLeadsBack(t *testing.T) {
	for css, want := range map[string]string{"site.css": "../site.css", "/site.css": "/site.css", "https://x.example/s.css": "https://x.example/s.css"} {
		d, err := render.NewDashboard(t.TempDir(), render.Options{CSS: css})
		must(t, err)
		var page strings.Builder
		must(t, d.HTML(&page, "<x>", reportOf()))
		wantAll(t, page.String(), `<link rel="stylesheet" href="`+want+`">`, `href="../index.html">All packages</a> › <b>&lt;x></b>`)
	}
}

func TestNotesAsPeopleSaveThem(t *testing.T) {
	const clean = "package,group,maintainer,remark,bug\nx,core,Zoë,\"one, two\",https://bugs.example/1\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	must(t, err)
	want := packageRow{Name: "x", Status: "different", Badge: "badges/x.svg", Group: "core", Maintainer: "Zoë", Remark: "one, two", Bug: "https://bugs.example/1"}
	for _, table := range []string{
		clean, utf16, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		"Known issues,,\n\n" + clean + ",,,,\n# the end\n", "# " + clean,
		"package\tgroup\tmaintainer\tremark\tbug\ny\t\t\t\"Fixed\" upstream\nx\tcore\tZoë\tone, two\thttps://bugs.example/1\n",
		"Bug link;Notes;Extra;Name;Team;Maintainer\nhttps://bugs.example/1;one, two;y;x;core;Zoë",
		"package\tgroup\tmaintainer\tremark\tbug\n x \tcore\t\t\t\nx\tcore\tZoë\tone, two\thttps://bugs.example/1\n",
	} {
		d, dir := newDashboard(t)
		must(t, d.ReadNotes(strings.NewReader(table)))
		must(t, d.Add("x", reportOf()))
		if got := written(t, d, dir).Packages[0]; got != want {
			t.Errorf("%q gives %+v", table, got)
		}
	}
	for table, want := range map[string]string{
		"x,core\n":                        "no header",
		"\npackage,remark\nx,one, two\n":  "line 3: 3 fields under 2 headings",
		"package,remark\nx,caf\xe9\n":     "line 2: not UTF-8",
		"package,remark\nx,\"open\ny,z\n": "line 2",
	} {
		d, _ := newDashboard(t)
		if err := d.ReadNotes(strings.NewReader(table)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", table, err, want)
		}
	}
}

func TestNotesFindTheirPackage(t *testing.T) {
	for name, found := range map[string]bool{"caf\u00e9": true, "cafe\u0301": true, "cafe": false} {
		d, dir := newDashboard(t)
		must(t, d.ReadNotes(strings.NewReader("package,group\ncafe\u0301,core\n")))
		must(t, d.Add(name, reportOf()))
		group := written(t, d, dir).Packages[0].Group
		if warned := strings.Contains(filesIn(t, dir)["index.html"], "no package matches 1 row"); (group == "core") != found || warned == found {
			t.Errorf("%q has the group %q, and the page warns: %t", name, group, warned)
		}
	}
}

func TestNotesThatAreNotShownAreNamed(t *testing.T) {
	d, _ := newDashboard(t)
	must(t, d.ReadNotes(strings.NewReader("package,mantainer,group,empty\nx,Ana,core\nxx,Bo\n,Cy\n")))
	must(t, d.Add("x", reportOf()))
	want := []string{
		`column 2, "mantainer", is ignored: the headings are package, group, maintainer, remark and bug, once each`,
		`no package matches 2 rows: "xx" on line 3, "" on line 4`,
	}
	if d := cmp.Diff(want, d.NoteWarnings()); d != "" {
		t.Error(d)
	}
}

// Each case is the statuses of a package in the runs of one dashboard, and its change in the last.
func TestHistoryOverSeveralRuns(t *testing.T) {
	for runs, want := range map[string]string{
		"identical different":                 "regressed",
		"identical different different":       "regressed",
		"identical error timeout different":   "regressed",
		"different identical error different": "regressed",
		"different error different":           "",
		"different different different":       "",
		"error different":                     "",
		"allowed different":                   "regressed",
		"different allowed":                   "allowed",
		"identical hidden":                    "allowed",
		"allowed identical identical":         "fixed",
	} {
		dir := t.TempDir()
		var got index
		for status := range strings.FieldsSeq(runs) {
			got = runAgain(t, dir, map[string]string{"x": status})
		}
		if got.Packages[0].Change != want {
			t.Errorf("%s: the change is %q, want %q", runs, got.Packages[0].Change, want)
		}
	}
}

func TestOnlyARepeatedRunKeepsItsChanges(t *testing.T) {
	dir := t.TempDir()
	for i, c := range []struct {
		statuses map[string]string
		want     map[string]int
	}{
		{map[string]string{"a": "identical", "b": "identical", "gone": "identical"}, nil},
		{map[string]string{"a": "different", "b": "error", "c": "identical"}, map[string]int{"regressed": 1, "new": 1, "removed": 1}},
		{map[string]string{"a": "different", "b": "different", "c": "identical"}, map[string]int{"regressed": 2, "new": 1, "removed": 1}},
		{map[string]string{"a": "different", "b": "identical", "c": "identical"}, map[string]int{"fixed": 1, "removed": 0}},
	} {
		if d := cmp.Diff(c.want, runAgain(t, dir, c.statuses).Changes); d != "" {
			t.Errorf("run %d: %s", i+1, d)
		}
	}
}

// runAgain builds the dashboard in dir, with the one that is there as the previous run.
func runAgain(t *testing.T, dir string, statuses map[string]string) index {
	d, err := render.NewDashboard(dir, render.Options{})
	must(t, err)
	if previous, err := os.ReadFile(filepath.Join(dir, "index.json")); err == nil {
		must(t, d.ReadPrevious(strings.NewReader(string(previous))))
	}
	for name, status := range statuses {
		r := withFindings(report.Verdict(status))
		if r.TimedOut = status == "timeout"; status == "error" {
			must(t, d.AddError(name, errors.New("failed")))
		} else {
			must(t, d.Add(name, r))
		}
	}
	return written(t, d, dir)
}

func FuzzNotes(f *testing.F) {
	f.Add("Title\n\nname;team;bug\r\nx;\"a;b\";1\n")
	f.Fuzz(func(t *testing.T, table string) {
		if err := new(render.Dashboard).ReadNotes(strings.NewReader(table)); err != nil && !strings.Contains(err.Error(), "line") && !strings.Contains(err.Error(), "no header") {
			t.Errorf("no line is named in %q", err)
		}
	})
}
