package source

import (
	"io"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"bindiff/diff/report"
	"bindiff/internal/explain/facts"
	"bindiff/internal/parttest"
)

func hasCue(m *matcher, text string, lang language) bool {
	triggered := slices.ContainsFunc(m.triggers, func(word string) bool { return hasWord(text, word) })
	return triggered && m.matches(text, lang) && (m.unless == nil || !m.unless.MatchString(text))
}

func TestEachCueMatchesItsExample(t *testing.T) {
	for _, m := range matchers() {
		lang := language(1) << bits.TrailingZeros32(uint32(m.in))
		if !hasCue(m, m.example, lang) {
			t.Errorf("%q does not match %q", m.does, m.example)
		}
		if m.rewrite != nil && m.rewrite(m.example, lang) == m.example {
			t.Errorf("%q does not rewrite %q", m.does, m.example)
		}
	}
}

func TestHarmlessLines(t *testing.T) {
	for _, c := range []struct {
		inputs input
		lang   language
		text   string
	}{
		{clock, makefile, "date = 2024"},
		{clock, makefile, "# the date is $(shell date)"},
		{clock, shell, "echo up to date"},
		{clock, makefile, "\tgzip -9n page.1"},
		{clock, cFamily, "#ifdef __DATE__"},
		{clock, javascript, "new Date(seconds * 1000)"},
		{clock, perl, "my $time = 3;"},
		{fileTimes, makefile, "\ttar -xzf vendor.tar.gz"},
		{fileOrder, makefile, "SOURCES = $(sort $(wildcard *.c))"},
		{hashOrder, perl, "for (sort keys %table) {"},
		{host, python, "url.hostname"},
	} {
		for _, m := range matchers() {
			if m.inputs&c.inputs != 0 && m.in&c.lang != 0 && hasCue(m, c.text, c.lang) {
				t.Errorf("%q matches %q", m.does, c.text)
			}
		}
	}
}

// The corrected lines are run by the real tools, in two surroundings.
func TestRewritesWork(t *testing.T) {
	parttest.NeedTool(t, "make")
	for _, c := range []struct {
		rewrite        rewrite
		recipe, wanted string
	}{
		{steadyDate, `@echo $(shell date '+%b %Y %H')`, "Nov 2023 22"},
		{steadyDate, "@echo \"`date -u +%F`\"", "2023-11-14"},
		{steadyDate, `@date +%s | cat`, "1700000000"},
		{steadyArchive, `@tar cf - Makefile | TZ=UTC tar -tvf - | cut -c1-14`, "-rw-r--r-- 0/0"},
		{addFlags("gzip", "-n"), `@gzip -c Makefile | od -An -j4 -N4 -tx1`, "00 00 00 00"},
		{wrapCall(`\$\(wildcard `, "$(sort ", ")"), `@echo $(wildcard $(subst x,M,x)* .)`, ". Makefile"},
	} {
		dir := t.TempDir()
		corrected := c.rewrite(c.recipe, makefile)
		if err := os.WriteFile(filepath.Join(dir, "Makefile"), []byte("all:\n\t"+corrected+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		got := parttest.Shell(t, dir, "chmod 664 Makefile; SOURCE_DATE_EPOCH=1700000000 TZ=JST-9 make -s --no-print-directory")
		if strings.TrimSpace(string(got)) != c.wanted {
			t.Errorf("%s printed %q, want %q", corrected, got, c.wanted)
		}
	}
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct {
		statement, value string
		want             fit
	}{
		{`date +%Y%m%d%H`, "2026122600", wholeFit},
		{`date "+%B, %Y"`, "décembre, 2026", wholeFit},
		{`date -u +%Y-%m-%dT%H:%M:%SZ`, "2026-12-26T12:46:49Z", wholeFit},
		{"`date`", "Sat Dec 26 00:18:39 -12 2026", wholeFit},
		{"`date`", "2026-12-26", misfit},
		{`date +%Y`, "2026-12-26", partFit},
		{`date +%Y`, "20261226", misfit},
		{`__DATE__`, "Dec  6 2026", wholeFit},
		{`now.Format("2006-01-02 15:04")`, "2026-12-26 10:11", wholeFit},
		{`new SimpleDateFormat("dd/MM/yyyy")`, "26/12/2026", wholeFit},
		{`time(&now)`, "2026", unknownFit},
	} {
		if got := fitOf(c.statement, &clue{value: c.value}); got != c.want {
			t.Errorf("%s against %q: got %d, want %d", c.statement, c.value, got, c.want)
		}
	}
}

func TestIgnoreAgreesWithGit(t *testing.T) {
	parttest.NeedTool(t, "git")
	const rules = "*.o\n!keep.o\n/top\nbuild/\ndoc/*.html\n**/cache\nlogs/**\na/**/z\n\\#hash\n[xy].tmp\n# comment\n"
	names := strings.Fields("x.o sub/x.o keep.o top sub/top build/f sub/build doc/a.html doc/deep/a.html p/q/cache logs/l a/z a/b/c/z #hash x.tmp z.tmp sub/local sub/deep/local local")
	dir := t.TempDir()
	script := "git init -q . && printf %s '" + rules + "' >.gitignore && for f in '" + strings.Join(names, "' '") + "'; do mkdir -p \"$(dirname \"$f\")\" && echo x >\"$f\"; done" +
		" && echo /local >sub/.gitignore && git -c core.excludesFile= ls-files --others --exclude-standard"
	want := strings.Fields(string(parttest.Shell(t, dir, script)))
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	tree, err := readTree(t.Context(), root)
	if err != nil || root.Close() != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range tree.files {
		got = append(got, f.path)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

// FuzzFind gives any text as a source file in several languages, as its .gitignore, and as a diff.
func FuzzFind(f *testing.F) {
	for _, c := range cues {
		f.Add(c.example, "-built 2024-03-09 here\n+built 2025-04-11 here\n", "2024-03-09")
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text, hunk, value string) {
		for _, name := range []string{"Makefile", "out.in", "gen.py", "main.c", ".gitignore"} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		r := &report.Report{Root: &report.Node{Source1: "out", Diff: &report.Diff{Text: io.NewSectionReader(strings.NewReader(hunk), 0, int64(len(hunk)))}}}
		for _, cause := range []report.Cause{report.Timestamp, report.Content, report.LineOrder} {
			r.Findings = append(r.Findings, report.Finding{Cause: cause, Places: []report.Place{{Left: value}}})
		}
		if err := Find(t.Context(), r, dir, [2]facts.Facts{}); err != nil {
			t.Fatal(err)
		}
		for _, finding := range r.Findings {
			for _, s := range finding.Sources {
				if s.Line < 1 || s.Line > strings.Count(text, "\n")+1 || !utf8.ValidString(s.Text+s.Reason+s.Corrected) {
					t.Errorf("got %+v", s)
				}
			}
		}
	})
}
