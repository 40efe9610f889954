//go:build unix

package batch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"bindiff/diff"
)

func TestStalledPairIsAbandoned(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := unix.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	silent, err := os.OpenFile(pipe, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	options := diff.DefaultOptions()
	options.Timeout = time.Nanosecond
	_, err = compareWithin(t.Context(), time.Millisecond, listedPair{"x", [2]string{pipe, "compare.go"}}, options)
	if err == nil || !strings.Contains(err.Error(), "abandoned") {
		t.Errorf("got %v", err)
	}
}
