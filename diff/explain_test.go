package diff_test

import (
	"path/filepath"
	"strings"
	"testing"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

func explained(t *testing.T, json string) *report.Report {
	t.Helper()
	r, err := report.Read(strings.NewReader(json))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	diff.Explain(r)
	return r
}

func TestExplainDiffoscopeReports(t *testing.T) {
	dir := t.TempDir()
	parttest.Shell(t, dir, "tar -xzf '"+filepath.Join(parttest.Root(t), "testdata", "imported", "reports.tar.gz")+"'")
	reports, _ := filepath.Glob(filepath.Join(dir, "*.json"))
	if len(reports) == 0 {
		t.Fatal("no reports")
	}
	for _, path := range reports {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		t.Run(name, func(t *testing.T) {
			expect(t, explained(t, string(parttest.ReadFile(t, path))), pairFile(t, dir, name+".causes"))
		})
	}
}

func TestExplainTellsWhatIsMissing(t *testing.T) {
	const sum = "0123456789abcdef0123456789abcde"
	for details, want := range map[string]string{
		`"unified_diff": "@@ -1,9 +1,9 @@\n-2023-11-14\n-[ 8 lines removed ]\n+2024-12-17\n+[ 8 lines removed ]\n"`: "timestamp unexamined",
		`"unified_diff": null, "comments": ["Reached max container depth (2)"]`:                                     "unexamined",
		`"unified_diff": null, "comments": ["Files differ"]`:                                                        "content",
		`"unified_diff": "@@ -1 +1 @@\n- ` + sum + `0 12 x.deb\n+ ` + sum + `1 13 x.deb\n"`:                         "content",
	} {
		expect(t, explained(t, `{"diffoscope-json-version": 1, "source1": "a", "source2": "b", `+details+`}`), want)
	}
}

func TestOnlyThePathInsideTheInputMakesABuildCache(t *testing.T) {
	for _, c := range []struct{ outside, inside, cause string }{
		{"out", "var/cache/app", "build-cache"},
		{"out", "var/lib/app", "content"},
		{"var/cache/pbuilder", "etc", "content"},
		{"root/.cache", "etc", "content"},
	} {
		t.Run(c.outside+" "+c.inside, func(t *testing.T) {
			dir := t.TempDir()
			parttest.Shell(t, dir, "o="+c.outside+" i="+c.inside+`
				mkdir -p $o/a/$i $o/b/$i && echo 'mode = one' >$o/a/$i/state && echo 'mode = other' >$o/b/$i/state
				find $o -exec touch -t 202001010000 {} +`)
			expect(t, comparePaths(t, filepath.Join(dir, c.outside, "a"), filepath.Join(dir, c.outside, "b"), diff.DefaultOptions()), c.cause)
		})
	}
}
