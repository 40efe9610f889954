package asar

import (
	"slices"
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func TestFiles(t *testing.T) {
	dump := treetest.Sound(t, Format, parttest.Side(t, Format, "path", 0))
	dump.Expect(t, "/settings", "prefix=/build/first/demo-1.0/out\n")
	treetest.Listed(t, dump, "/data.txt", "-rwxr-xr-x", " 111 ")
	treetest.Listed(t, dump, "/link", "-> data.txt")
}

func TestAFileThatDoesNotHaveItsHash(t *testing.T) {
	dump := parttest.Show(t, Format, treetest.Replace(t, parttest.Side(t, Format, "path", 0), "prefix=", "suffix="))
	rows := dump.Rows["hashes"]
	if len(rows) != 1 || rows[0].Key != "/settings" || !slices.ContainsFunc(rows[0].Fields, func(f part.Field) bool { return f.Role == part.BadChecksum }) {
		t.Errorf("the wrong hashes are %+v, want that of /settings", rows)
	}
}

func TestAFileWithoutAPlace(t *testing.T) {
	treetest.Fails(t, Format, treetest.Replace(t, parttest.Side(t, Format, "path", 0), `"offset"`, `"onsets"`), "it has no offset in the archive")
}

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }
