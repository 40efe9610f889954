package dwarf

import "testing"

func TestHoldsPath(t *testing.T) {
	for name, want := range map[string]bool{
		"/src/a.c": true, "(lambda at /src/a.cc:3:9)": true, `ROOT "/build"`: true, "(unnamed struct at ../a.c:1:1)": true,
		"operator/": false, "net/http.Client": false, "total": false,
	} {
		if holdsPath([]byte(name)) != want {
			t.Errorf("holdsPath(%q) is not %v", name, want)
		}
	}
}
