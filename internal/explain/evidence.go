package explain

import (
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/rules"
)

// shareEvidence lets what one view proves explain the same substitution in others, where there was
// too little around it for a rule to tell.
func shareEvidence(located []Located, builds *Builds) {
	known := recorded(builds)
	if known == nil {
		known = &rules.Knowledge{}
	}
	const maxLessons = 256
	learned := map[rules.Hit]bool{}
	for _, l := range located {
		for _, o := range l.Observations {
			if h := o.hit(); len(learned) < maxLessons && teaches(o.Cause) && !learned[h] {
				learned[h] = true
				known.Learn(o.Cause, o.Left, o.Right)
			}
		}
	}
	if known.Empty() {
		return
	}
	r := rules.NewReader(known, nil)
	growths := pathGrowths(located)
	for i := range located {
		reconsider(r, &located[i], growths)
	}
}

// A growth says that a build path is longer on the right by so many bytes, in the views of one file.
type growth struct {
	file  string
	bytes int
}

// fileOf identifies the node that holds a view.
func fileOf(l *Located) string { return strings.Join(l.Path[:max(0, len(l.Path)-1)], "\x00") }

// pathGrowths finds the build paths that differ in length. A number in the same file that differs by
// as much is the length of such a string, as Go and Rust store it.
func pathGrowths(located []Located) map[growth]rules.Hit {
	growths := map[growth]rules.Hit{}
	for i := range located {
		for _, o := range located[i].Observations {
			if o.Cause == report.BuildPath && len(o.Left) != len(o.Right) {
				growths[growth{fileOf(&located[i]), len(o.Right) - len(o.Left)}] = o.hit()
			}
		}
	}
	return growths
}

func (o *Observation) hit() rules.Hit {
	return rules.Hit{Kind: rules.Kind{Cause: o.Cause}, Left: o.Left, Right: o.Right}
}

func teaches(cause report.Cause) bool {
	return cause == report.BuildPath || cause == report.BuildHost || cause == report.FileOwner
}

// reconsider replaces the observations of a node that the rules now explain.
func reconsider(r *rules.Reader, l *Located, growths map[growth]rules.Hit) {
	var revised []Observation
	changed := false
	for _, o := range l.Observations {
		hits := revise(r, &o, func(bytes int) rules.Hit { return growths[growth{fileOf(l), bytes}] })
		if hits == nil {
			revised = append(revised, o)
			continue
		}
		changed, o.Advice = true, ""
		for _, h := range hits {
			o.Cause, o.Variant, o.Left, o.Right = h.Cause, h.Variant, h.Left, h.Right
			revised = append(revised, o)
		}
	}
	if changed {
		l.replace(revised)
	}
}

// replace gives a node other observations, and their causes.
func (l *Located) replace(revised []Observation) {
	l.Observations = revised
	if l.Node != nil {
		l.Node.Causes = nil
		for _, o := range revised {
			l.Node.Causes = append(l.Node.Causes, o.Cause)
		}
		slices.Sort(l.Node.Causes)
		l.Node.Causes = slices.Compact(l.Node.Causes)
	}
}

// revise returns a hit for each cause that together explain all that an observation stands for, or nil.
func revise(r *rules.Reader, o *Observation, grownBy func(bytes int) rules.Hit) []rules.Hit {
	if o.more == nil {
		return nil
	}
	var hits []rules.Hit
	for _, text := range o.more.residue {
		e := r.Explain(text.Left, text.Right, "")
		if text.growth != 0 {
			found := grownBy(text.growth)
			e = &rules.Explanation{Hits: []rules.Hit{found}, Unexplained: found.Cause == ""}
		}
		if e.Unexplained {
			return nil
		}
		for _, h := range e.Hits {
			if !slices.ContainsFunc(hits, func(seen rules.Hit) bool { return seen.Kind == h.Kind }) {
				hits = append(hits, h)
			}
		}
	}
	return hits
}
