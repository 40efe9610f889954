package oci

import (
	"slices"
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/parttest"
)

func FuzzOCI(f *testing.F) { parttest.Fuzz(f, Archive, Document) }

func TestBothSidesHaveTheSameKeys(t *testing.T) {
	for _, sample := range parttest.Samples(t, Archive.Name) {
		a, b := treetest.Sound(t, Archive, sample.Sides[0]), treetest.Sound(t, Archive, sample.Sides[1])
		if !slices.Equal(a.Labels, b.Labels) || !slices.Contains(a.Labels, "layer 1") || !slices.Contains(a.Labels, "config") {
			t.Errorf("%s: %q against %q", sample.Case, a.Labels, b.Labels)
		}
	}
}
