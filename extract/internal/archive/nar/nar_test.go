package nar

import (
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/parttest"
)

func FuzzNAR(f *testing.F) { parttest.Fuzz(f, Format) }

func TestSample(t *testing.T) {
	data := parttest.Samples(t, Format.Name)[1].Sides[1]
	dump := treetest.Sound(t, Format, data)
	treetest.Listed(t, dump, "data.txt", "-r-xr-xr-x")
	treetest.Listed(t, dump, "link", "-> data.txt")
	if got := dump.Bodies["/doc/README"]; got != "read me\n" {
		t.Errorf("README is %q", got)
	}
	treetest.Fails(t, Format, treetest.Replace(t, data, "symlink\x00", "symlink!"), "padding is not zero")
	if dump := treetest.Fails(t, Format, data[:len(data)-20], "past the end"); dump.Bodies["/doc/README"] == "" {
		t.Error("the files before the cut are lost")
	}
}
