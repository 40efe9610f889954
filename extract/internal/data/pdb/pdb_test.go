package pdb

import (
	"testing"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }

// The expected names are those that llvm-pdbutil dump shows.
func TestModulesSymbolsAndTypes(t *testing.T) {
	d := parttest.Show(t, Format, parttest.Side(t, Format, "path", 0))
	d.Expect(t, "modules", "module `/tmp/build/first/m.obj` from", "`scale`\n", "file `/tmp/build/first/m.c` ", "`cwd` `/tmp/build/first`", "clang version 19")
	d.Expect(t, "global symbols", "S_PUB32 02000000 `scale`\n", "`where`")
	d.Expect(t, "IDs", "LF_STRING_ID 00000000 `/tmp/build/first`\n")
	if d.Opened.Generator != "lld-link" || len(d.Opened.ID) != 32 {
		t.Errorf("written by %q, with the ID %q", d.Opened.Generator, d.Opened.ID)
	}
}

func TestNamesMadeFromPathsAreMasked(t *testing.T) {
	const record = "\x1a\x00\x05\x16\x00\x00\x00\x00.?AUx@?A0x1234abcd@\x00"
	var got string
	eachRecord(cursor.Little([]byte(record)), typeKinds, func(row part.Row) { got += row.Text })
	if want := "LF_STRING_ID 00000000 `.?AUx@?A0x...@`"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCutShort(t *testing.T) {
	parttest.Show(t, Format, parttest.Side(t, Format, "path", 0)[:20000]).ExpectError(t, "lies past the end")
}
