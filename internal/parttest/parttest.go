// Package parttest helps to test formats without the engine.
package parttest

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"bindiff/internal/limits"
	"bindiff/internal/part"
	"bindiff/internal/pool"
	"bindiff/internal/store"
)

// NeedTool returns the path of an outside tool. Without it the test is skipped, or in CI fails.
func NeedTool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Missing skips the test for want of the named tool or file, or in CI fails it.
func Missing(t testing.TB, name string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", name)
	}
	t.Skipf("%s is not installed", name)
}

// Shell runs a bash script in dir under LC_ALL=C and TZ=UTC, and returns its standard output.
func Shell(t testing.TB, dir, script string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), NeedTool(t, "bash"), "-euo", "pipefail", "-c", script)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "LC_ALL=C", "TZ=UTC"), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, &stderr)
	}
	return out
}

// Root returns the folder of the module that the test runs in.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("no go.mod above the test's folder")
	return ""
}

// A Sample is a pair of files from testdata/formats/FORMAT/CASE.
type Sample struct {
	Case   string
	Sides  [2][]byte
	Causes []string // the exact set of findings, sorted
}

// Samples loads a format's sample pairs.
func Samples(t testing.TB, format string) []Sample {
	t.Helper()
	lists, err := filepath.Glob(filepath.Join(Root(t), "testdata", "formats", format, "*", "causes"))
	if err != nil {
		t.Fatal(err)
	}
	samples := make([]Sample, len(lists))
	for i, list := range lists {
		dir := filepath.Dir(list)
		samples[i] = Sample{
			Case:   filepath.Base(dir),
			Sides:  [2][]byte{sampleSide(t, dir, "a"), sampleSide(t, dir, "b")},
			Causes: strings.Fields(string(ReadFile(t, list))),
		}
	}
	return samples
}

func sampleSide(t testing.TB, dir, side string) []byte {
	t.Helper()
	if _, err := os.Stat(filepath.Join(dir, "packed")); err != nil {
		return ReadFile(t, filepath.Join(dir, side))
	}
	packed, err := gzip.NewReader(bytes.NewReader(ReadFile(t, filepath.Join(dir, side+".gz"))))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(packed)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// ReadFile returns a file's content.
func ReadFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Env is a part.Env whose answers a test sets.
type Env struct {
	part.Decoder
	FileName   string
	RawViews   bool
	ParentRole part.Role
	Siblings   map[string][]byte
	DebugFiles map[string][]byte // by build ID
}

// NewEnv returns an Env with the default limits, whose data lives as long as the test.
func NewEnv(t testing.TB, name string) *Env { return NewLimitedEnv(t, name, limits.Default) }

// NewLimitedEnv is NewEnv with other limits.
func NewLimitedEnv(t testing.TB, name string, l limits.Limits) *Env {
	scope := store.New(context.Background(), l, pool.New(runtime.GOMAXPROCS(0))).NewScope()
	t.Cleanup(func() {
		if err := scope.Close(); err != nil {
			t.Error(err)
		}
	})
	return &Env{Decoder: scope.Decoder(l.DecodedBytes), FileName: name}
}

// Name implements part.Env.
func (e *Env) Name() string { return e.FileName }

// Raw implements part.Env.
func (e *Env) Raw() bool { return e.RawViews }

// Role implements part.Env.
func (e *Env) Role() part.Role { return e.ParentRole }

// Sibling implements part.Env.
func (e *Env) Sibling(name string) (part.Blob, error) { return lookUp(e.Siblings, name) }

// ByID implements part.Env.
func (e *Env) ByID(id string) (part.Blob, error) { return lookUp(e.DebugFiles, id) }

func lookUp(files map[string][]byte, name string) (part.Blob, error) {
	data, ok := files[name]
	if !ok {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return part.FromBytes(data), nil
}
