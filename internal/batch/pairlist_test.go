package batch

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

var savedLists = []string{
	"x y\t1\t2",
	"# name, A, B\n\n\"x y\"\t\t 1 \t2\t\n\t\t\n",
	"Package\tone build\tanother\nx y\t1\t2\n",
	"name\tA\tB\nx y\t\t1\t\t2\n",
	"Right\tremark\tName\tLeft\n2\t\tx y\t1\n",
	"\tname\ta\tb\tremark\n0\tx y\t1\t2\tslow\n",
	"x y,1,2",
	"Pairs of May\n\nname;a;b\n\"x y\";1;2;\n",
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	want := listedPair{"x y", [2]string{filepath.Join("in", "1"), filepath.Join("in", "2")}}
	for _, list := range savedLists {
		if got, err := parsePairs(list, "in"); err != nil || len(got) != 1 || got[0] != want {
			t.Errorf("%q gives %v, %v", list, got, err)
		}
	}
	for list, want := range map[string]string{
		"x 1 2":                          "line 1: NAME, A and B must be three fields separated by tabs, commas or semicolons; found 1",
		"\nx\t1\t2\t3":                   "line 2: NAME, A and B must be three fields separated by tabs, commas or semicolons; found 4",
		"name\ta\tb\tremark\nx\t\t2\tok": "line 2: NAME, A and B must be three fields separated by tabs, commas or semicolons; found 2",
		"name\ta\tb\n":                   "no pairs are listed",
	} {
		if _, err := parsePairs(list, "in"); fmt.Sprint(err) != want {
			t.Errorf("%q gives %v, want %s", list, err, want)
		}
	}
}

func FuzzPairList(f *testing.F) {
	for _, list := range savedLists {
		f.Add(list)
	}
	f.Fuzz(func(t *testing.T, list string) {
		pairs, _ := parsePairs(list, ".")
		for _, pair := range pairs {
			if strings.TrimSpace(pair.name) == "" || pair.paths[0] == "" || pair.paths[1] == "" {
				t.Errorf("a blank field in %q", pair)
			}
		}
	})
}
