package render_test

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"bindiff/diff/report"
	"bindiff/render"
)

// The sample uses every key of version 1, so nothing that was once saved is lost on reading.
func TestVersion1OpensWhole(t *testing.T) {
	stored := readFile(t, "../testdata/reports/version-1.json")
	if d := cmp.Diff(stored, rendered(t, render.JSON, read(t, stored), render.DefaultOptions())); d != "" {
		t.Error(d)
	}
}

func TestSavedReportRendersLikeTheLiveOne(t *testing.T) {
	for _, r := range []*report.Report{withMarkup(), manyFiles(3, 700), reportOf()} {
		loaded := read(t, rendered(t, render.JSON, r, render.DefaultOptions()))
		for name, f := range renderers {
			if d := cmp.Diff(rendered(t, f, r, render.DefaultOptions()), rendered(t, f, loaded, render.DefaultOptions())); d != "" {
				t.Errorf("%s: %s", name, d)
			}
		}
	}
}

func TestJSONMatchesItsSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../docs/report.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
	everyCause := reportOf()
	for _, cause := range report.Causes() {
		everyCause.Findings = append(everyCause.Findings, report.Finding{Cause: cause})
	}
	everyCause.Findings[0].Places = []report.Place{{}}
	for _, r := range []*report.Report{saved(t, "version-1.json"), saved(t, "rocm.json"), reportOf(), explained(), everyCause} {
		if err := validate(rendered(t, render.JSON, r, render.Options{})); err != nil {
			t.Error(err)
		}
	}
	if validate(strings.Replace(readFile(t, "../testdata/reports/version-1.json"), `"source2": "./icon", `, "", 1)) == nil {
		t.Error("the schema accepts a node without source2")
	}
}

func FuzzReadAndRender(f *testing.F) {
	f.Add(readFile(f, "../testdata/reports/version-1.json"))
	f.Add(`{"diffoscope-json-version": 1, "source1": "", "source2": "b", "unified_diff": "@@ -1 +1\n\n-a b\n+a  c\n x"}`)
	f.Fuzz(func(t *testing.T, text string) {
		r, err := report.Read(strings.NewReader(text))
		if err != nil {
			return
		}
		defer func() { _ = r.Close() }()
		for name, render := range renderers {
			if err := render(io.Discard, r, tightLimits); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		once := rendered(t, render.JSON, r, render.Options{})
		if twice := rendered(t, render.JSON, read(t, once), render.Options{}); once != twice {
			t.Errorf("saved as\n%s\nand then as\n%s", once, twice)
		}
	})
}

var tightLimits = render.Options{MaxDiffBlockLines: 9, MaxPageDiffBlockLines: 4, MaxTextReportSize: 1500, MaxDiffBlockLinesSaved: 2}
