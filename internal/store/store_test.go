package store_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"bindiff/internal/limits"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
	"bindiff/internal/store"
)

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func writer(data []byte, step int) func(io.Writer) error {
	return func(w io.Writer) error {
		for piece := range slices.Chunk(data, step) {
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestSpilledDataReadsBackAndLeavesNoFile(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	data := slices.Concat(noise(26<<20), make([]byte, 3<<20), noise(1000))
	for _, declared := range []int64{-1, 10, int64(len(data))} {
		blob, err := parttest.NewEnv(t, "").Decode(declared, writer(data, 300_001))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(part.NewReader(blob)); err != nil || !bytes.Equal(got, data) {
			t.Errorf("declared as %d: the data does not read back (%v)", declared, err)
		}
	}
	if names, err := os.ReadDir(temp); err != nil || len(names) > 0 {
		t.Errorf("temporary files have names: %v %v", names, err)
	}
}

func TestLimits(t *testing.T) {
	l := limits.Default
	l.TempSpace, l.DecodedBytes = 1<<20, 100<<20
	env := parttest.NewLimitedEnv(t, "", l)
	if blob, err := env.Decode(90<<20, writer(make([]byte, 90<<20), 1<<20)); err != nil || blob.Size() != 90<<20 {
		t.Errorf("zeros took temporary space: %v", err)
	}
	for flag, decode := range map[limits.Flag]func() (part.Blob, error){
		limits.TempSpace:    func() (part.Blob, error) { return env.Decode(30<<20, writer(noise(2<<20), 4096)) },
		limits.DecodedBytes: func() (part.Blob, error) { return env.Decode(1<<40, nil) },
	} {
		_, err := decode()
		if exceeded, ok := errors.AsType[*limits.Exceeded](err); !ok || exceeded.Flag != flag {
			t.Errorf("%s: error %v", flag, err)
		}
	}
}

func TestUnusableFolderIsAStorageError(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	_, err := parttest.NewEnv(t, "").Decode(30<<20, writer(noise(1<<20), 4096))
	if _, ok := errors.AsType[*store.Error](err); !ok {
		t.Errorf("error %v", err)
	}
}

func TestEqualBlocksAreDecodedOnce(t *testing.T) {
	var decodes atomic.Int32
	block := func(source string) part.Block {
		return part.Block{Source: part.FromBytes([]byte(source)), Size: -1, Fill: func(w io.Writer) error {
			decodes.Add(1)
			_, err := io.WriteString(w, source+source)
			return err
		}}
	}
	env := parttest.NewEnv(t, "")
	for want, blocks := range map[string][]part.Block{"aabbaa": {block("a"), block("b"), block("a")}, "bbcc": {block("b"), block("c")}} {
		blob, err := env.DecodeBlocks(blocks)
		if got, _ := part.Read(blob, 0, blob.Size()); err != nil || string(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	if decodes.Load() != 3 {
		t.Errorf("%d blocks were decoded, want 3", decodes.Load())
	}
}
