package advice_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/explain/advice"
	"bindiff/internal/explain/facts"
	"bindiff/internal/parttest"
)

func TestFixFitsTheTool(t *testing.T) {
	umask := [2]facts.Facts{{Umask: "0022"}, {Umask: "0022"}}
	by := func(tool, around, stated string) []advice.Writer {
		return []advice.Writer{{Tool: tool, Around: around, Advice: stated}}
	}
	for _, c := range []struct {
		advice.Case
		says, never string
	}{
		{advice.Case{Cause: report.BuildPath, Writers: by("Debian clang 14.0.6", "", "")}, "-ffile-prefix-map", "Debian"},
		{advice.Case{Cause: report.BuildPath, Writers: by("GCC 12.2.0", "dpkg-deb\nGCC 12.2.0", "")}, "fixfilepath", "relative"},
		{advice.Case{Cause: report.BuildPath, Writers: by("go1.22.1", "", "")}, "-trimpath", "prefix-map"},
		{advice.Case{Cause: report.BuildPath, Writers: by("", "", "")}, "relative path", " -"},
		{advice.Case{Cause: report.RandomID, Writers: by("rustc 1.95.0", "", "")}, "workspace", "-frandom-seed"},
		{advice.Case{Cause: report.Timestamp, Writers: by("Roslyn", "", "Link with /Brepro.")}, "-deterministic", "Brepro"},
		{advice.Case{Cause: report.Timestamp, Writers: by("Roslyn", "", "")}, "SOURCE_DATE_EPOCH", "-deterministic"},
		{advice.Case{Cause: report.BuildPath, Writers: by("Roslyn", "", "Link with /PDBALTPATH.")}, "-pathmap", "PDBALTPATH"},
		{advice.Case{Cause: report.Timestamp, Writers: by("pdfTeX-1.40.24", "", "")}, "FORCE_SOURCE_DATE", "date -u"},
		{advice.Case{Cause: report.Timestamp, Writers: by("", "", ""), EpochSet: true}, "does not use it", "TZ"},
		{advice.Case{Cause: report.TempName, Writers: by("GCC 12", "", ""), Values: [2]string{"tmpxft_0001", "tmpxft_0002"}}, "--objdir-as-tempdir", "random one"},
		{advice.Case{Cause: report.FileMTime, Writers: by("", "Maven", "Run zip -X.")}, "outputTimestamp", "zip"},
		{advice.Case{Cause: report.FileMTime, Writers: by("", "dpkg-deb\njar 17", "Run zip -X.")}, "dh_strip_nondeterminism", "dpkg-deb"},
		{advice.Case{Cause: report.FileMode, Writers: by("", "", ""), Facts: umask}, "the same umask", "tar"},
	} {
		if fix := advice.Fix(c.Case); !strings.Contains(fix, c.says) || strings.Contains(fix, c.never) {
			t.Errorf("%+v: %q should say %q and not %q", c.Case, fix, c.says, c.never)
		}
	}
}

func outline(findings []report.Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, string(f.Cause)+" by "+f.Generator+": "+f.Fix)
	}
	return lines
}

var pairs = flag.String("pairs", "", "the folder with broken/ and fixed/ from testdata/corpus/make-tool-fixes")

// TestEveryFixWorks checks, for each real tool, that the advice given is the one that made its outputs
// identical. `make advice` builds the pairs and runs it.
func TestEveryFixWorks(t *testing.T) {
	if *pairs == "" {
		t.Skip("this takes the pairs of `make advice`")
	}
	cases, err := os.ReadDir(filepath.Join(*pairs, "broken"))
	if err != nil {
		t.Fatal(err)
	}
	untried := advice.ToolFixes()
	for _, c := range cases {
		read := func(name string) string {
			return strings.TrimSpace(string(parttest.ReadFile(t, filepath.Join(*pairs, "broken", c.Name(), name))))
		}
		compare := func(state string) *report.Report {
			dir := filepath.Join(*pairs, state, c.Name())
			r, err := diff.Compare(t.Context(), filepath.Join(dir, "a", read("entry")), filepath.Join(dir, "b", read("entry")), diff.DefaultOptions())
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = r.Close() })
			return r
		}
		findings := compare("broken").Findings
		at := slices.IndexFunc(findings, func(f report.Finding) bool {
			return string(f.Cause) == read("causes") && strings.Contains(f.Fix, read("advice"))
		})
		if at < 0 {
			t.Errorf("%s: no %s finding advises %q: %q", c.Name(), read("causes"), read("advice"), outline(findings))
		} else {
			untried = slices.DeleteFunc(untried, func(fix string) bool { return strings.Contains(findings[at].Fix, fix) })
		}
		if r := compare("fixed"); r.Verdict != report.Identical {
			t.Errorf("%s differs after following the advice: %q", c.Name(), outline(r.Findings))
		}
	}
	for _, fix := range untried {
		t.Errorf("no case tries %q", fix)
	}
}
