package rules

import (
	"os"
	"strings"
	"testing"

	"bindiff/diff/report"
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
	known.Learn(report.BuildPath, "/srv/one", "/opt/two")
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
