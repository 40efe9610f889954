package extract_test

import (
	"slices"
	"testing"

	"bindiff/extract"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func TestFormatsStateTraits(t *testing.T) {
	for _, test := range []struct {
		format, version string
		want            []part.Trait
	}{
		{"pe", "", []part.Trait{{Kind: part.Protection, Name: "DEP"}}},
		{"macho", "", []part.Trait{{Kind: part.Protection, Name: "NX"}}},
		{"rpm", "x", nil},
	} {
		samples := parttest.Samples(t, test.format)
		sample := samples[slices.IndexFunc(samples, func(s parttest.Sample) bool { return s.Name == "content" })]
		env := parttest.NewEnv(t, "a")
		opened := extract.Unpack(part.FromBytes(sample.A), env)
		var got []part.Trait
		for trait := range opened.Traits {
			got = append(got, part.Trait{Kind: trait.Kind, Name: trait.Name})
		}
		t.Log(got)
		missing := slices.DeleteFunc(test.want, func(trait part.Trait) bool { return slices.Contains(got, trait) })
		if version := extract.Release(opened, env).Version; len(missing) > 0 || version != test.version {
			t.Errorf("%s states version %q and %v, without %v", test.format, version, got, missing)
		}
	}
}
