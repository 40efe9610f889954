package filter

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"bindiff/internal/parttest"
)

// code returns bytes that are thick with every filter's opcodes.
func code(size int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	likely := []byte{0, 0, 0xff, 0xe8, 0xe9, 0xeb, 0x48, 1, 0xf0, 0xf8, 0x40, 0x7f, 0x94, 0x90, 0x10, 0x50, 0xef, 0x17, 0x97, 0x31}
	data := make([]byte, size)
	for i := range data {
		if data[i] = likely[random.IntN(len(likely))]; random.IntN(4) == 0 {
			data[i] = byte(random.Uint32())
		}
	}
	return data
}

func undo(t *testing.T, kind Kind, option uint32, filtered []byte, step int) []byte {
	t.Helper()
	var out bytes.Buffer
	w := NewWriter(&out, kind, option)
	for piece := range slices.Chunk(filtered, step) {
		if _, err := w.Write(piece); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestAgainstXZ(t *testing.T) {
	parttest.NeedTool(t, "xz")
	dir, data := t.TempDir(), code(200_003)
	if err := os.WriteFile(filepath.Join(dir, "in"), data, 0o600); err != nil {
		t.Fatal(err)
	}
	for kind := Delta; kind <= ARM64; kind++ {
		option := "=start=16"
		if kind == Delta {
			option = "=dist=16"
		}
		filtered := parttest.Shell(t, dir, "xz -c -Fraw --"+kind.String()+option+" --lzma2=preset=0 in | xz -d -Fraw --lzma2=preset=0")
		for _, step := range []int{3, 1 << 20} {
			if bytes.Equal(filtered, data) || !bytes.Equal(undo(t, kind, 16, filtered, step), data) {
				t.Errorf("%v is not undone in writes of %d", kind, step)
			}
		}
	}
}

// The RISC-V filter needs xz 5.6, so its output is kept. It is TestAgainstXZ's command on code(8192).
func TestRISCV(t *testing.T) {
	data, filtered := code(8192), parttest.ReadFile(t, "testdata/riscv")
	for _, step := range []int{3, 1 << 20} {
		if bytes.Equal(filtered, data) || !bytes.Equal(undo(t, RISCV, 16, filtered, step), data) {
			t.Errorf("not undone in writes of %d", step)
		}
	}
}
