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
		{"pe", "", []part.Trait{
			{Kind: part.Protection, Name: "DEP"}, {Kind: part.Dependency, Name: "dep.dll"}, {Kind: part.Import, Name: "imported"}, {Kind: part.Export, Name: "scale"},
		}},
		{"macho", "", []part.Trait{{Kind: part.Protection, Name: "NX"}, {Kind: part.Import, Name: "imported"}, {Kind: part.Export, Name: "scale"}}},
		{"rpm", "1-1", nil},
	} {
		samples := parttest.Samples(t, test.format)
		sample := samples[slices.IndexFunc(samples, func(s parttest.Sample) bool { return s.Case == "content" })]
		env := parttest.NewEnv(t, "a")
		opened := extract.Unpack(part.FromBytes(sample.Sides[0]), env)
		var got []part.Trait
		for trait := range opened.Traits {
			got = append(got, part.Trait{Kind: trait.Kind, Name: trait.Name})
		}
		missing := slices.DeleteFunc(test.want, func(trait part.Trait) bool { return slices.Contains(got, trait) })
		if version := extract.Release(opened, env).Version; len(missing) > 0 || version != test.version {
			t.Errorf("%s states version %q and %v, without %v", test.format, version, got, missing)
		}
	}
}
