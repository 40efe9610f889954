package report_test

import (
	"testing"

	"bindiff/diff/report"
)

func TestNameWithin(t *testing.T) {
	for _, c := range []struct{ folder, name, want string }{
		{"out/a", "out/a/lib/x.so", "lib/x.so"},
		{"out/a/", "out/a/x.so", "x.so"},
		{"/", "/x.so", "x.so"},
		{"a", "app.c", "app.c"},
	} {
		if got := report.NameWithin(c.folder, c.name); got != c.want {
			t.Errorf("%q within %q is %q, want %q", c.name, c.folder, got, c.want)
		}
	}
}
