package explain

import (
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bindiff/internal/explain/rules"
	"bindiff/internal/part"
)

func lines(text string) []part.Row {
	var rows []part.Row
	for line := range strings.SplitSeq(text, "\n") {
		rows = append(rows, part.Row{Text: line})
	}
	return rows
}

// kinds lists what was observed, as "cause" or "cause/variant", sorted.
func kinds(observations []Observation) string {
	var names []string
	for _, o := range observations {
		name := string(o.Cause)
		if o.Cause == "" {
			name = map[part.Role]string{part.Derived: "derived", part.Total: "total", part.Digest: "digest", part.BuildID: "id"}[o.Follows]
		}
		if o.Variant != "" {
			name += "/" + o.Variant
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

func observe(view View, left, right []part.Row) []Observation {
	a := NewAnalyzer(view)
	a.Change(left, right)
	return a.Finish()
}

// A spelling is one line of testdata/spellings.txt.
type spelling struct {
	line              int
	want, left, right string
}

func readSpellings(t testing.TB) []spelling {
	data, err := os.ReadFile("testdata/spellings.txt")
	if err != nil {
		t.Fatal(err)
	}
	var all []spelling
	want := ""
	for i, line := range strings.Split(string(data), "\n") {
		if heading, ok := strings.CutPrefix(line, "== "); ok {
			want = heading
			continue
		}
		if want == "" || line == "" {
			continue
		}
		if quoted, ok := strings.CutPrefix(line, "Q "); ok {
			if line, err = strconv.Unquote(`"` + quoted + `"`); err != nil {
				t.Fatalf("line %d: %v", i+1, err)
			}
		}
		s := spelling{line: i + 1, want: want}
		s.left, s.right = sidesOf(line)
		all = append(all, s)
	}
	return all
}

func TestSpellings(t *testing.T) {
	for _, s := range readSpellings(t) {
		for _, pair := range [][2]string{{s.left, s.right}, {s.right, s.left}} {
			if got := kinds(observe(View{}, lines(pair[0]), lines(pair[1]))); got != s.want {
				t.Errorf("line %d: %q -> %q: got %q, want %q", s.line, pair[0], pair[1], got, s.want)
				break
			}
		}
	}
}

// An allowed finding must never hide another difference, so no rule may swallow one next to it.
func TestAnotherChangeInTheLineIsContent(t *testing.T) {
	for _, s := range readSpellings(t) {
		if strings.Contains(s.left+s.right, "\n") || strings.Contains(s.want, "line-endings") || rules.Translated(s.left, s.right) {
			continue
		}
		for _, pair := range [][2]string{
			{s.left + " ; depth = 10", s.right + " ; depth = 20"},
			{"depth = 10 ; " + s.left, "depth = 20 ; " + s.right},
		} {
			got := strings.Fields(kinds(observe(View{}, lines(pair[0]), lines(pair[1]))))
			for _, want := range append(strings.Fields(s.want), "content") {
				if !slices.Contains(got, want) {
					t.Errorf("line %d: %q -> %q: got %q, without %s", s.line, pair[0], pair[1], got, want)
				}
			}
		}
	}
}

// Cutting and splicing real spellings reaches the edges of the rules far sooner than random bytes do.
func TestSplicedSpellingsAreAccountedFor(t *testing.T) {
	all := readSpellings(t)
	random := rand.New(rand.NewPCG(1, 2))
	cut := func(text string) string {
		if random.IntN(2) == 0 {
			return text
		}
		start := random.IntN(len(text) + 1)
		return text[:start] + text[start+random.IntN(len(text)-start+1):]
	}
	for range *splices {
		s, other := all[random.IntN(len(all))], all[random.IntN(len(all))]
		left, right := cut(s.left), cut(s.right)
		if random.IntN(2) == 0 {
			left, right = left+cut(other.left), right+cut(other.right)
		}
		if left != right && len(observe(View{}, lines(left), lines(right))) == 0 {
			t.Errorf("%q -> %q: nothing observed", left, right)
		}
		rules.BuildFolders(left, right)
		rules.TimeKinds(left, right)
	}
}

var splices = flag.Int("splices", 10_000, "pairs of spliced spellings to try")

func FuzzChange(f *testing.F) {
	for i, s := range readSpellings(f) {
		f.Add(s.left, s.right, uint8(i))
	}
	builds := &Builds{{{Name: "Build-Path", Value: "/build/a"}}, {{Name: "Build-Path", Value: "/build/a/b"}}}
	f.Fuzz(func(t *testing.T, left, right string, role uint8) {
		for _, view := range []View{{Head: []byte(left)}, {Role: part.Role(role) % (part.BuildID + 1), Builds: builds}, {Settings: given()}} {
			observations := observe(view, lines(left), lines(right))
			if left != right && len(observations) == 0 {
				t.Errorf("%q -> %q: nothing observed", left, right)
			}
			Findings([]Located{{Observations: observations}}, builds, nil)
			a := NewAnalyzer(view)
			if a.Bytes(ByteChange{Left: []byte(left), Right: []byte(right)}); len(a.Finish()) == 0 {
				t.Errorf("bytes %q -> %q: nothing observed", left, right)
			}
		}
	})
}

// sidesOf returns the two texts that an example with ⟦left¦right⟧ stands for.
func sidesOf(example string) (left, right string) {
	for example != "" {
		same, rest, _ := strings.Cut(example, "⟦")
		choice, rest, _ := strings.Cut(rest, "⟧")
		l, r, _ := strings.Cut(choice, "¦")
		left, right, example = left+same+l, right+same+r, rest
	}
	return left, right
}
