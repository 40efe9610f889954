package source_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

// compare returns the report on a and b in a folder, with the sources from its source/.
func compare(t testing.TB, dir string) *report.Report {
	t.Helper()
	options := diff.DefaultOptions()
	options.Metadata = diff.MetadataIgnored
	options.Facts = [2]diff.Facts{{Host: "alpha.example.org"}, {Host: "beta.example.org"}}
	r, err := diff.Compare(t.Context(), filepath.Join(dir, "a"), filepath.Join(dir, "b"), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	if err := diff.FindSources(t.Context(), r, filepath.Join(dir, "source"), options.Facts); err != nil {
		t.Fatal(err)
	}
	return r
}

// firstSources spells each finding as its cause and its likeliest line.
func firstSources(r *report.Report) string {
	var words []string
	for _, f := range r.Findings {
		words = append(words, string(f.Cause))
		for _, s := range f.Sources[:min(1, len(f.Sources))] {
			words = append(words, fmt.Sprintf("%s:%d", s.File, s.Line))
		}
	}
	return strings.Join(words, " ")
}

func unpack(t *testing.T, archive *txtar.Archive) string {
	t.Helper()
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// Each file in testdata holds two outputs and a source tree, and starts with "want CAUSE [FILE:LINE]".
func TestTrees(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	if len(names) == 0 {
		t.Fatal("no cases")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive := txtar.Parse(parttest.ReadFile(t, name))
			want := strings.TrimSpace(strings.TrimPrefix(string(archive.Comment), "want "))
			if r := compare(t, unpack(t, archive)); firstSources(r) != want {
				t.Fatalf("got %q, want %q\n%+v", firstSources(r), want, r.Findings)
			}
			for i, f := range archive.Files {
				if strings.HasPrefix(f.Name, "source/") {
					archive.Files[i].Data = []byte("\ufeff" + strings.ReplaceAll(string(f.Data), "\n", "\r\n"))
				}
			}
			if got := firstSources(compare(t, unpack(t, archive))); got != want {
				t.Errorf("with a BOM and CRLF: got %q, want %q", got, want)
			}
		})
	}
}

const twoDates = "-- a/out --\n2024-03-09\n-- b/out --\n2025-04-11\n"

func TestLinksAndBinariesAreNotRead(t *testing.T) {
	const dated = "WHEN = $(shell date +%F)\n"
	dir := unpack(t, txtar.Parse([]byte(twoDates+"-- outside/Makefile --\n"+dated+"-- source/blob.mk --\n\x00\n"+dated)))
	err := errors.Join(os.Symlink("../outside", filepath.Join(dir, "source/folder")), os.Symlink("../outside/Makefile", filepath.Join(dir, "source/Makefile")))
	if err != nil {
		t.Skip(err)
	}
	if got := firstSources(compare(t, dir)); got != "timestamp" {
		t.Errorf("got %q, want no source", got)
	}
}

func TestAtMostTen(t *testing.T) {
	dir := unpack(t, txtar.Parse([]byte(twoDates+"-- source/Makefile --\n"+strings.Repeat("WHEN = $(shell date +%F)\n", 30))))
	if got := len(compare(t, dir).Findings[0].Sources); got != 10 {
		t.Errorf("got %d sources", got)
	}
}

func TestDebugPosition(t *testing.T) {
	const code = "int f(void) {\n  return BUILD;\n}\n"
	dir := unpack(t, txtar.Parse([]byte("-- Makefile --\nOTHER = $(shell date +%s)\nCFLAGS = -DBUILD=$(shell date +%j)\n-- src/f.c --\n"+code+"-- old/f.c --\n"+code)))
	place := report.Place{File: "../app/src/f.c", Line: 2}
	r := &report.Report{Root: &report.Node{}, Findings: []report.Finding{{Cause: report.Code, Places: []report.Place{place}}}}
	if err := diff.FindSources(t.Context(), r, dir, [2]diff.Facts{}); err != nil {
		t.Fatal(err)
	}
	sources := r.Findings[0].Sources
	if firstSources(r) != "code Makefile:2" || len(sources) < 2 || sources[1].File != "src/f.c" {
		t.Errorf("got %+v", sources)
	}
}

func TestMissingFolder(t *testing.T) {
	err := diff.FindSources(t.Context(), &report.Report{}, filepath.Join(t.TempDir(), "missing"), [2]diff.Facts{})
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkGoTree looks for the bundled example's findings in Go's own source.
func BenchmarkGoTree(b *testing.B) {
	example := filepath.Join(parttest.Root(b), "testdata", "example")
	r, err := diff.Compare(b.Context(), filepath.Join(example, "a"), filepath.Join(example, "b"), diff.DefaultOptions())
	if err != nil {
		b.Fatal(err)
	}
	goSource := strings.TrimSpace(string(parttest.Shell(b, ".", "go env GOROOT"))) + "/src"
	for b.Loop() {
		if err := diff.FindSources(b.Context(), r, goSource, [2]diff.Facts{}); err != nil {
			b.Fatal(err)
		}
	}
}

func TestTheFoldersAroundTheInputsAreNoEvidence(t *testing.T) {
	const files = "-- go/a/out --\n/build/first/pkg/data\n-- go/b/out --\n/build/second-try/pkg/data\n-- go/source/Makefile --\ntool:\n\tgo build -o tool .\n"
	if got := firstSources(compare(t, filepath.Join(unpack(t, txtar.Parse([]byte(files))), "go"))); got != "build-path" {
		t.Errorf("got %q, want build-path without a line", got)
	}
}
