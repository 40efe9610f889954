package gresource

import (
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/parttest"
)

func TestFiles(t *testing.T) {
	dump := treetest.Sound(t, Format, parttest.Side(t, Format, "path", 0))
	dump.Expect(t, "/pkg/settings", "prefix=/build/first/demo-1.0/out\n1\n2\n") // which is compressed
	treetest.Listed(t, dump, "/pkg/data.txt", " 111 ")
}

func TestANameThatGLibWouldNotFind(t *testing.T) {
	dump := parttest.Show(t, Format, treetest.Replace(t, parttest.Side(t, Format, "path", 0), "README", "READ.1"))
	treetest.Listed(t, dump, "/pkg/doc/READ.1", "hash=")
}

func TestATableOfOtherValuesIsNoBundle(t *testing.T) {
	if parttest.Sniff(Format, treetest.Replace(t, parttest.Side(t, Format, "path", 0), "(uuay)", "(ssay)")) {
		t.Error("it is taken for a bundle")
	}
}

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }
