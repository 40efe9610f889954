package diff_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

// buildPairs runs a script of testdata/corpus, and returns the folder of each pair by name.
func buildPairs(t *testing.T, environment, script string) map[string]string {
	t.Helper()
	for _, tool := range []string{"gcc", "g++", "make", "git", "zip", "cpio", "patchelf", "xz", "dpkg-deb", "python3"} {
		parttest.NeedTool(t, tool)
	}
	dir := t.TempDir()
	parttest.Shell(t, dir, environment+" '"+filepath.Join(parttest.Root(t), "testdata", "corpus", script)+"' .")
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) == 0 {
		t.Fatalf("%s built no pairs: %v", script, err)
	}
	pairs := map[string]string{}
	for _, entry := range entries {
		pairs[entry.Name()] = filepath.Join(dir, entry.Name())
	}
	return pairs
}

func pairFile(t *testing.T, pair, name string) string {
	t.Helper()
	return strings.ReplaceAll(strings.TrimSuffix(string(parttest.ReadFile(t, filepath.Join(pair, name))), "\n"), "\n", " ")
}

func comparePair(t *testing.T, pair string) *report.Report {
	t.Helper()
	entry := pairFile(t, pair, "entry")
	return comparePaths(t, filepath.Join(pair, "a", entry), filepath.Join(pair, "b", entry), diff.DefaultOptions())
}

func TestPlantedCauses(t *testing.T) {
	t.Parallel()
	for name, pair := range buildPairs(t, "", "make-causes") {
		t.Run(name, func(t *testing.T) {
			causes, entry := pairFile(t, pair, "causes"), pairFile(t, pair, "entry")
			expect(t, comparePair(t, pair), causes)
			left, errLeft := os.ReadFile(filepath.Join(pair, "a", entry))
			if right, err := os.ReadFile(filepath.Join(pair, "b", entry)); errLeft == nil && err == nil { // not a folder
				checkGate(t, left, right, strings.Fields(causes))
			}
		})
	}
}

func TestFollowingTheAdviceRemovesTheCause(t *testing.T) {
	t.Parallel()
	fixed := buildPairs(t, "FIXED=1", "make-fixes")
	for name, pair := range buildPairs(t, "FIXED=", "make-fixes") {
		t.Run(name, func(t *testing.T) {
			r, advice := comparePair(t, pair), pairFile(t, pair, "advice")
			expect(t, r, pairFile(t, pair, "causes"))
			if !slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return strings.Contains(f.Fix, advice) }) {
				t.Errorf("no fix mentions %q: %+v", advice, r.Findings)
			}
			if r := comparePair(t, fixed[name]); r.Verdict != report.Identical {
				t.Errorf("after following the advice: %s\n%s", r.Verdict, outline(t, r))
			}
		})
	}
}
