package records

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"bindiff/internal/part"
)

func serially(n int, task func(int)) {
	for i := range n {
		task(i)
	}
}

// A model is a record that refers to others by their names. It has a key only if named.
type model struct {
	name   string
	digest uint64
	calls  []string
	named  bool
}

func recordsOf(table part.Table, models ...model) *part.Records {
	index := map[string]int32{}
	for i, m := range models {
		index[m.name] = int32(i)
	}
	table.Len = len(models)
	table.Title = func(i int) string { return models[i].name }
	table.Record = func(i int) part.Record {
		record := part.Record{Digest: models[i].digest, Place: uint64(i)}
		if models[i].named {
			record.Key = models[i].name
		}
		for _, name := range models[i].calls {
			record.Refs = append(record.Refs, part.Ref{Index: index[name]})
		}
		return record
	}
	return &part.Records{Tables: []part.Table{table}}
}

func changes(table part.Table, left, right []model) (list []string, outcome Table) {
	for _, outcome = range Compare(recordsOf(table, left...), recordsOf(table, right...), serially) {
		for _, change := range outcome.Changes {
			var names [2]string
			for side, i := range change {
				if i != Absent {
					names[side] = outcome.Label(side, i)
				}
			}
			list = append(list, names[0]+">"+names[1])
		}
	}
	return list, outcome
}

func TestPairing(t *testing.T) {
	f, g := model{"f", 1, nil, true}, model{"g", 2, nil, true}
	calls := func(names ...string) model { return model{"main", 9, names, true} }
	unnamed := func(name string, digest uint64) model { return model{name: name, digest: digest} }
	for name, c := range map[string]struct {
		table       part.Table
		left, right []model
		want        string
	}{
		"moved":          {part.Table{}, []model{calls("f"), f, g}, []model{g, f, calls("f")}, "[]"},
		"redirected":     {part.Table{}, []model{calls("f"), f, g}, []model{calls("g"), g, f}, "[main>main]"},
		"other names":    {part.Table{}, []model{f}, []model{{"h", 1, nil, true}}, "[f> >h]"},
		"renamed":        {part.Table{Identity: part.ByLikeness}, []model{calls("f"), f}, []model{calls("h"), {"h", 1, nil, true}}, "[]"},
		"by its caller":  {part.Table{}, []model{unnamed("x", 3), f, calls("x")}, []model{f, calls("y"), unnamed("y", 4)}, "[x>y]"},
		"by neighbours":  {part.Table{}, []model{f, unnamed("x", 3), g}, []model{f, unnamed("y", 4), g}, "[x>y]"},
		"equal constant": {part.Table{Identity: part.ByValue}, []model{calls("x", "x"), unnamed("x", 3)}, []model{calls("x", "y"), unnamed("x", 3), unnamed("y", 3)}, "[>y]"},
		"equal function": {part.Table{}, []model{calls("x", "x"), unnamed("x", 3)}, []model{calls("x", "y"), unnamed("x", 3), unnamed("y", 3)}, "[main>main >y]"},
	} {
		if got, _ := changes(c.table, c.left, c.right); fmt.Sprint(got) != c.want {
			t.Errorf("%s: changes = %q, want %s", name, got, c.want)
		}
	}
}

// chain is unnamed records with few distinct digests, each of which calls the one before it and another.
func chain(random *rand.Rand, n int) []model {
	models := []model{{name: "0", digest: 100}}
	for i := 1; i < n; i++ {
		models = append(models, model{name: fmt.Sprint(i), digest: random.Uint64N(3), calls: []string{fmt.Sprint(i - 1), fmt.Sprint(random.IntN(i))}})
	}
	return models
}

func TestOneChangeAmongLookalikesInAnotherOrder(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 1))
		left := chain(random, 300)
		at, cut := 1+random.IntN(298), 1+random.IntN(299)
		right := slices.Clone(left)
		right[at].digest = 7
		got, outcome := changes(part.Table{}, left, append(right[cut:], right[:cut]...))
		if want := fmt.Sprintf("[%d>%d]", at, at); fmt.Sprint(got) != want || outcome.Moved != 299 || outcome.Displaced < min(cut, 300-cut)-1 {
			t.Errorf("seed %d: changes = %q, want %s; %d moved, %d displaced", seed, got, want, outcome.Moved, outcome.Displaced)
		}
	}
}

func TestAbsentSide(t *testing.T) {
	tables := Compare(nil, recordsOf(part.Table{}, model{name: "f"}), serially)
	if len(tables) != 1 || !slices.Equal(tables[0].Changes, []Change{{Absent, 0}}) {
		t.Errorf("got %+v", tables)
	}
}

func BenchmarkMillionUnnamed(b *testing.B) {
	left := chain(rand.New(rand.NewPCG(1, 1)), 1_000_000)
	right := slices.Clone(left)
	right[500].digest = 7
	sides := [2]*part.Records{recordsOf(part.Table{}, left...), recordsOf(part.Table{}, right...)}
	for b.Loop() {
		Compare(sides[0], sides[1], serially)
	}
}
