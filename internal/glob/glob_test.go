package glob_test

import (
	"path"
	"strings"
	"testing"
	"unicode/utf8"

	"bindiff/internal/glob"
)

func TestMatch(t *testing.T) {
	for _, test := range []struct {
		pattern, name string
		want          bool
	}{
		{"*", "", true},
		{"*.txt", "sub/x.txt", true},
		{"x.txt", "sub/x.txt", false},
		{"**/META-INF/CERT.RSA", "app/META-INF/CERT.RSA", true},
		{"?.[a-c]", "é.b", true},
		{"[!a-c]", "b", false},
		{"[]]", "]", true},
		{"[a-]", "-", true},
		{"a[", "a[", true},
		{"*a*b", "aab_a", false},
		{"\xff*", "\xffx", true},
		{"\xff", "\xfe", false},
	} {
		if got := glob.Match(test.pattern, test.name); got != test.want {
			t.Errorf("Match(%q, %q) = %v", test.pattern, test.name, got)
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add("a*b?", "axxbc")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		got := glob.Match(pattern, name)
		if strings.ContainsAny(pattern+name, `/[\`) || !utf8.ValidString(pattern) || len(name) != utf8.RuneCountInString(name) {
			return // where the standard library's patterns differ
		}
		if want, _ := path.Match(pattern, name); got != want {
			t.Errorf("Match(%q, %q) = %v", pattern, name, got)
		}
	})
}
