package usertext_test

import (
	"fmt"
	"strings"
	"testing"

	"bindiff/internal/usertext"
)

func TestLines(t *testing.T) {
	for _, text := range []string{"a\n\né", "\ufeffa\r\n\r\né", "a\r\ré", "\xff\xfea\x00\n\x00\n\x00\xe9\x00"} {
		if lines, err := usertext.Lines(strings.NewReader(text)); err != nil || fmt.Sprintf("%q", lines) != `["a" "" "é"]` {
			t.Errorf("%q gives %q, %v", text, lines, err)
		}
	}
}

func TestRows(t *testing.T) {
	for _, c := range []struct {
		separator  rune
		text, want string
	}{
		{'\t', "x\t\"Fixed\" upstream\ny\tz", `1["x" "\"Fixed\" upstream"] 2["y" "z"]`},
		{'\t', "x\t\"open\ny\tsize 5\"\n", `1["x" "\"open"] 2["y" "size 5\""]`},
		{'\t', "x\t\"two\nlines\"\n\t\n# \"no\ny", `1["x" "two\nlines"] 5["y"]`},
		{'\t', "\"x y\"\t5\" disk", `1["x y" "5\" disk"]`},
		{',', ` "a, ""b""" , "Fixed" upstream,`, `1["a, \"b\"" "\"Fixed\" upstream" ""]`},
		{';', "a;b\nx;\"open\ny;z\n", "line 2: a quote is not closed"},
	} {
		rows, err := usertext.Rows(c.text, c.separator, 0)
		var got []string
		for _, row := range rows {
			got = append(got, fmt.Sprintf("%d%q", row.Line, row.Cells))
		}
		if err != nil {
			got = strings.Split(err.Error(), ";")[:1]
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q gives %s, want %s", c.text, got, c.want)
		}
	}
}

func FuzzRows(f *testing.F) {
	f.Add("x\t\"a\nb\"\n# c\n\"d\" e\t\"f")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := usertext.Rows(text, '\t', 0); err != nil {
			t.Errorf("any text is a table with tabs, but: %v", err)
		}
	})
}
