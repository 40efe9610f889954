package diff_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bindiff/diff"
	"bindiff/internal/parttest"
)

func TestAFileThatChangesHasNoVerdict(t *testing.T) {
	for name, change := range map[string]func(path string) error{
		"grows":     func(path string) error { return os.WriteFile(path, []byte("two and more\n"), 0o644) },
		"shrinks":   func(path string) error { return os.Truncate(path, 1) },
		"rewritten": func(path string) error { return os.Chtimes(path, time.Time{}, time.Unix(1, 0)) },
	} {
		dir := t.TempDir()
		parttest.Shell(t, dir, "mkdir a b; echo one >a/f; echo two >b/f")
		options := diff.DefaultOptions()
		options.Files = func([2]string, [2]diff.File) {
			if err := change(filepath.Join(dir, "b", "f")); err != nil {
				t.Error(err)
			}
		}
		_, err := diff.Compare(t.Context(), filepath.Join(dir, "a"), filepath.Join(dir, "b"), options)
		if err == nil || !strings.HasSuffix(err.Error(), "f: changed while it was read") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
