package parttest

import (
	"slices"
	"strings"
	"testing"

	"bindiff/internal/part"
)

// Side returns one side, 0 or 1, of a format's sample. The caller may change it.
func Side(t testing.TB, format part.Format, name string, side int) []byte {
	t.Helper()
	for _, sample := range Samples(t, format.Name) {
		if sample.Case == name {
			return slices.Clone(sample.Sides[side])
		}
	}
	t.Fatalf("%s has no sample %s", format.Name, name)
	return nil
}

// Show is Open in a default Env.
func Show(t testing.TB, format part.Format, data []byte) *Dump {
	t.Helper()
	return Open(t, format, data, NewEnv(t, "input"))
}

// Expect fails the test if there was an error, or the labelled body lacks one of the texts.
func (d *Dump) Expect(t testing.TB, label string, texts ...string) {
	t.Helper()
	if d.Err != nil {
		t.Fatal(d.Err)
	}
	for _, text := range texts {
		if !strings.Contains(d.Bodies[label], text) {
			t.Errorf("%s, among %q, lacks %q:\n%s", label, d.Labels, text, d.Bodies[label])
		}
	}
}

// ExpectError fails the test unless an error holds the text.
func (d *Dump) ExpectError(t testing.TB, text string) {
	t.Helper()
	if d.Err == nil || !strings.Contains(d.Err.Error(), text) {
		t.Errorf("the error is %v, want one with %q", d.Err, text)
	}
}

// Marked returns the text of each field with the role in the labelled view.
func (d *Dump) Marked(label string, role part.Role) (texts []string) {
	for _, row := range d.Rows[label] {
		for _, field := range row.Fields {
			if field.Role == role {
				texts = append(texts, row.Text[field.Start:field.End])
			}
		}
	}
	return texts
}
