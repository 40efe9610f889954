package diff_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bindiff/diff"
	"bindiff/internal/parttest"
	"bindiff/render"
)

var update = flag.Bool("update", false, "rewrite the saved report of each sample")

// TestSavedReports holds each sample's text report to the copy beside it, so that a change to a
// title, a place or a fold is one that somebody has read.
func TestSavedReports(t *testing.T) {
	eachSample(t, func(t *testing.T, format string, sample parttest.Sample) {
		r := newBench(t).compare(sample.Sides[0], sample.Sides[1], diff.DefaultOptions())
		r.Root.Source1, r.Root.Source2 = "a/input", "b/input"
		var got bytes.Buffer
		if err := render.Text(&got, r, render.DefaultOptions()); err != nil {
			t.Fatal(err)
		}
		saved := filepath.Join(parttest.Root(t), "testdata", "formats", format, sample.Case, "report.txt")
		if *update {
			if err := os.WriteFile(saved, got.Bytes(), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if change := cmp.Diff(string(parttest.ReadFile(t, saved)), got.String()); change != "" {
			t.Errorf("the report changed (-saved +now). If it is right, run `go test ./diff -run SavedReports -update`.\n%s", change)
		}
	})
}
