package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func text(s string, result error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return errors.Join(err, result)
	}
}

func check(t *testing.T, path, content string, files int) {
	t.Helper()
	data, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if string(data) != content || len(entries) != files {
		t.Errorf("got %q among %v, want %q among %d files", data, entries, content, files)
	}
}

func TestReplacesOnlyOnSuccess(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Write(path, text("half", io.ErrShortWrite)); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
	check(t, path, "old", 1)
	if err := Write(path, text("new", nil)); err != nil {
		t.Fatal(err)
	}
	check(t, path, "new", 1)
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("the mode became %v", info.Mode())
	}
}

func TestErrorNamesTheTarget(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent", "report")
	if err := Write(path, text("", nil)); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}

func TestSymlinkIsWrittenThrough(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink("target", filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	if err := Write(filepath.Join(dir, "link"), text("new", nil)); err != nil {
		t.Fatal(err)
	}
	check(t, filepath.Join(dir, "target"), "new", 2)
}

func TestRemovePending(t *testing.T) {
	t.Cleanup(func() { pending.stopped = false })
	path := filepath.Join(t.TempDir(), "report")
	err := Write(path, func(io.Writer) error {
		if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 || !IsTemporary(entries[0].Name()) {
			t.Errorf("while writing, the folder holds %v", entries)
		}
		RemovePending()
		check(t, path, "", 0)
		return nil
	})
	if err == nil || Write(path, text("late", nil)) == nil {
		t.Error("a write succeeded after RemovePending")
	}
	check(t, path, "", 0)
}
