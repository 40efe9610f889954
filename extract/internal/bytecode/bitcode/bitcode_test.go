package bitcode

import (
	"encoding/binary"
	"slices"
	"testing"

	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }

func TestModule(t *testing.T) {
	bare := parttest.Side(t, Format, "path", 0)
	header, _ := binary.Append([]byte(wrapperMagic), binary.LittleEndian, []uint32{0, 20, uint32(len(bare)), 7})
	for _, data := range [][]byte{bare, slices.Concat(header, bare)} {
		d := parttest.Show(t, Format, data)
		d.Expect(t, "module", `source file "/tmp/build/first/m.c"`, `C string "/tmp/build/first/m.c"`, `function "scale" `, "ThinLTO summary\n")
		d.Expect(t, "metadata", "\"where\"\n", "\"/tmp/build/first\"\n")
		d.Expect(t, "functions", "binop ", "ret ")
		if want := "Debian clang version 19.1.7"; d.Opened.Generator != want {
			t.Errorf("written by %q, want %q", d.Opened.Generator, want)
		}
	}
}

func TestCutShort(t *testing.T) {
	parttest.Show(t, Format, parttest.Side(t, Format, "path", 0)[:500]).ExpectError(t, "run past the end")
}
