package rebuild

import (
	"context"
	"path"
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/facts"
	"bindiff/internal/hunks"
)

// A Pair is the outputs of two builds, ready to compare.
type Pair struct {
	Paths [2]string
	Facts [2]facts.Facts
	name  string // what both are called in the project
}

// pairOf takes two single outputs of one name directly, and any others as two folders.
func pairOf(a, b *result) Pair {
	known := [2]facts.Facts{a.facts, b.facts}
	if len(a.names) == 1 && slices.Equal(a.names, b.names) {
		return Pair{[2]string{a.single, b.single}, known, a.names[0]}
	}
	return Pair{[2]string{a.gathered, b.gathered}, known, a.base}
}

// A Comparer compares the outputs of two builds.
type Comparer func(context.Context, Pair) (*report.Report, error)

// Compare returns the comparer's report, in which the outputs are first/NAME and second/NAME. Where
// they really are means nothing to a reader, and is not the same on the next run.
func (p Pair) Compare(ctx context.Context, compare Comparer) (*report.Report, error) {
	r, err := compare(ctx, p)
	if err != nil {
		return nil, err
	}
	name := hunks.Escape(strings.TrimPrefix(p.name, ".."))
	rename := strings.NewReplacer(r.Root.Source1, path.Join("first", name), r.Root.Source2, path.Join("second", name)).Replace
	renameAll := func(texts []string) {
		for i, text := range texts {
			texts[i] = rename(text)
		}
	}
	for _, node := range r.Root.Walk() {
		node.Source1, node.Source2 = rename(node.Source1), rename(node.Source2)
		renameAll(node.Comments)
	}
	for _, f := range r.Findings {
		for _, place := range f.Places {
			renameAll(place.Path)
		}
	}
	for _, notable := range r.Notable {
		renameAll(notable.Path)
	}
	return r, nil
}
