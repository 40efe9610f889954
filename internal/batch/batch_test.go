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
	"bindiff/diff/report"
)

func TestTroubleIsTriedAgainAlone(t *testing.T) {
	for failure, want := range map[error]int{unix.EMFILE: 2, os.ErrNotExist: 1, errAbandoned: 1} {
		var s site
		tries := 0
		_, err := s.retrying(func() (*report.Report, error) {
			if tries++; tries == 1 {
				return nil, failure
			}
			if s.comparing.TryRLock() {
				t.Error("another pair could start")
			}
			return new(report.Report), nil
		})
		if tries != want || (err == nil) != (want == 2) {
			t.Errorf("%v: %d tries end in %v", failure, tries, err)
		}
	}
}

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
