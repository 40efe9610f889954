package diff_test

import (
	"strings"
	"testing"

	"bindiff/diff"
)

func TestStructuredText(t *testing.T) {
	long := strings.Repeat("0123456789abcdefghijklmnopqrstuvwxyz;", 20_000)
	for name, c := range map[string]struct{ left, right, causes string }{
		"objects reordered":    {`{"a":{"x":1},"b":{"x":2}}`, `{"b":{"x":2},"a":{"x":1}}`, "line-order"},
		"values swapped":       {`<r><a><x/></a><b><y/></b></r>`, `<r><a><y/></a><b><x/></b></r>`, "content"},
		"one space":            {`{"a":{"x":1},"b":{"x":2}}`, `{"a": {"x":1},"b":{"x":2}}`, "padding"},
		"CRLF in text":         {"<a>\n <b>t\nu</b>\n</a>\n", "<a>\r\n <b>t\r\nu</b>\r\n</a>\r\n", "line-endings"},
		"edit in a long value": {`["` + long + `a` + long + `"]`, `["` + long + `b` + long + `"]`, "content"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newBench(t).compare([]byte(c.left), []byte(c.right), diff.DefaultOptions())
			if expect(t, r, c.causes); len(outline(t, r)) > 20_000 {
				t.Errorf("the report has %d bytes", len(outline(t, r)))
			}
		})
	}
}

func TestXMLNamesItsGenerator(t *testing.T) {
	const page = `<html><head><meta name="generator" content="Doxygen 1.9.4"/></head><p>2023-11-14 22:13:20</p></html>`
	r := newBench(t).compare([]byte(page), []byte(strings.Replace(page, "14 22:13:20", "15 09:47:02", 1)), diff.DefaultOptions())
	if expect(t, r, "timestamp"); !strings.Contains(r.Findings[0].Fix, "Doxyfile") {
		t.Errorf("the fix is %q", r.Findings[0].Fix)
	}
}
