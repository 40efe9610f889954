package rules

import (
	"os"
	"strings"
	"testing"
	"time"

	"bindiff/internal/explain/facts"
)

// sides returns the two texts that an example stands for.
func sides(example string) (left, right string) {
	for example != "" {
		same, rest, _ := strings.Cut(example, "⟦")
		choice, rest, _ := strings.Cut(rest, "⟧")
		l, r, _ := strings.Cut(choice, "¦")
		left, right, example = left+same+l, right+same+r, rest
	}
	return left, right
}

func TestExamples(t *testing.T) {
	known := &Knowledge{}
	known.AddFacts(
		facts.Facts{
			Path: "/srv/one", Home: "/home/alice", User: "alice", Host: "ci-1", Jobs: 15, Revision: "9be41c07d1f2",
			Time: time.Date(2023, 11, 14, 22, 13, 0, 0, time.UTC),
		},
		facts.Facts{
			Path: "/opt/two", Home: "/var/bob", User: "bob", Host: "ci-22", Jobs: 16, Revision: "0a1b2c3d4e5f",
			Time: time.Date(2024, 12, 19, 0, 24, 0, 0, time.UTC), Zone: "Etc/GMT-14",
		}, Proven)
	for _, one := range allRules {
		if _, err := os.Stat("rule_" + strings.ReplaceAll(one.name, "-", "_") + ".go"); err != nil || len(one.matches) == 0 || len(one.rejects) == 0 {
			t.Errorf("%s needs a file of its own, with examples that match and that do not", one.name)
		}
		explain := func(example string) *Explanation {
			left, right := sides(example)
			e, _ := (&Reader{Known: known, rules: []*rule{one}}).ExplainsAll(left, right, "")
			return e
		}
		for _, example := range one.matches {
			if e := explain(example); e.Unexplained || len(e.Hits) == 0 {
				t.Errorf("%s does not explain %q", one.name, example)
			}
		}
		for _, example := range one.rejects {
			if e := explain(example); !e.Unexplained || len(e.Hits) > 0 {
				t.Errorf("%s finds %v in %q", one.name, e.Hits, example)
			}
		}
	}
}
