package diff_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

// comparePaths compares two paths, and fails the test on an error or a recovered panic.
func comparePaths(t testing.TB, a, b string, options diff.Options) *report.Report {
	t.Helper()
	r, err := diff.Compare(t.Context(), a, b, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	for path, node := range r.Root.Walk() {
		for _, comment := range node.Comments {
			if strings.HasPrefix(comment, "Internal error") {
				t.Fatalf("%q: %s", path, comment)
			}
		}
	}
	return r
}

// A bench compares pairs of contents, through the same two files each time.
type bench struct {
	t     testing.TB
	paths [2]string
}

func newBench(t testing.TB) *bench {
	t.Helper()
	dir := t.TempDir()
	b := &bench{t: t}
	for side, name := range [2]string{"a", "b"} {
		if err := os.Mkdir(filepath.Join(dir, name), 0o755); err != nil {
			t.Fatal(err)
		}
		b.paths[side] = filepath.Join(dir, name, "input")
	}
	return b
}

func (b *bench) compare(left, right []byte, options diff.Options) *report.Report {
	b.t.Helper()
	for side, data := range [2][]byte{left, right} {
		_ = os.Remove(b.paths[side]) // ext4 flushes a file that is truncated and rewritten, which is slow
		if err := os.WriteFile(b.paths[side], data, 0o644); err != nil {
			b.t.Fatal(err)
		}
	}
	return comparePaths(b.t, b.paths[0], b.paths[1], options)
}

// compareScripted runs a script that makes a/NAME and b/NAME, and compares them.
func compareScripted(t *testing.T, script, name string, options diff.Options) *report.Report {
	t.Helper()
	dir := t.TempDir()
	parttest.Shell(t, dir, "mkdir a b\n"+script)
	return comparePaths(t, filepath.Join(dir, "a", name), filepath.Join(dir, "b", name), options)
}

func rawOptions() diff.Options {
	options := diff.DefaultOptions()
	options.Raw = true
	return options
}

// causeSet returns the causes of a report's findings, sorted.
func causeSet(r *report.Report) []string {
	var causes []string
	for _, finding := range r.Findings {
		causes = append(causes, string(finding.Cause))
	}
	slices.Sort(causes)
	return slices.Compact(causes)
}

// outline spells out a report's tree below the names of its inputs.
func outline(t testing.TB, r *report.Report) string {
	t.Helper()
	var text bytes.Buffer
	for path, node := range r.Root.Walk() {
		if len(path) > 0 {
			fmt.Fprintf(&text, "== %s | %s\n", strings.Join(path, " > "), node.Source2)
		}
		for _, comment := range node.Comments {
			fmt.Fprintf(&text, "# %s\n", comment)
		}
		if node.Diff != nil {
			if _, err := io.Copy(&text, io.NewSectionReader(node.Diff.Text, 0, node.Diff.Text.Size())); err != nil {
				t.Fatal(err)
			}
		}
	}
	return text.String()
}

// expect checks a report's exact causes, and that its outline holds each of the texts.
func expect(t *testing.T, r *report.Report, causes string, texts ...string) {
	t.Helper()
	tree := outline(t, r)
	if got := strings.Join(causeSet(r), " "); got != causes {
		t.Errorf("causes = %q, want %q\n%s", got, causes, tree)
	}
	for _, text := range texts {
		if !strings.Contains(tree, text) {
			t.Errorf("the report lacks %q\n%s", text, tree)
		}
	}
}
