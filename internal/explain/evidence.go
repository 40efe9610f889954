package explain

import (
	"slices"
	"strings"

	"bindiff/diff/report"
)

// shareEvidence lets what one view proves explain the same substitution in others, where there was
// too little around it for a rule to tell.
func shareEvidence(located []Located, builds *Builds) {
	known := recorded(builds)
	if known == nil {
		known = &knowledge{}
	}
	learned := map[hit]bool{}
	for _, l := range located {
		for _, o := range l.Observations {
			if h := (hit{kind{cause: o.Cause}, o.Left, o.Right}); len(learned) < maxSubstitutions && teaches(o.Cause) && !learned[h] {
				learned[h] = true
				known.learn(o.Cause, o.Left, o.Right)
			}
		}
	}
	if len(known.substitutions) == 0 {
		return
	}
	r := &rules{known: known}
	growths := pathGrowths(located)
	for i := range located {
		r.reconsider(&located[i], growths)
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
func pathGrowths(located []Located) map[growth]hit {
	growths := map[growth]hit{}
	for i := range located {
		for _, o := range located[i].Observations {
			if o.Cause == report.BuildPath && len(o.Left) != len(o.Right) {
				growths[growth{fileOf(&located[i]), len(o.Right) - len(o.Left)}] = hit{kind{cause: o.Cause}, o.Left, o.Right}
			}
		}
	}
	return growths
}

func teaches(cause report.Cause) bool {
	return cause == report.BuildPath || cause == report.BuildHost || cause == report.FileOwner
}

// reconsider replaces the observations of a node that the rules now explain.
func (r *rules) reconsider(l *Located, growths map[growth]hit) {
	var revised []Observation
	changed := false
	for _, o := range l.Observations {
		hits := r.revise(&o, func(bytes int) hit { return growths[growth{fileOf(l), bytes}] })
		if hits == nil {
			revised = append(revised, o)
			continue
		}
		changed, o.Advice = true, ""
		for _, h := range hits {
			o.Cause, o.Variant, o.Left, o.Right = h.cause, h.variant, h.left, h.right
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
func (r *rules) revise(o *Observation, grownBy func(bytes int) hit) []hit {
	if o.more == nil {
		return nil
	}
	var hits []hit
	for _, text := range o.more.residue {
		e := r.explain(text.left, text.right, "")
		if text.growth != 0 {
			path := grownBy(text.growth)
			e = &explanation{hits: []hit{path}, unexplained: path.cause == ""}
		}
		if e.unexplained {
			return nil
		}
		for _, h := range e.hits {
			if !slices.ContainsFunc(hits, func(seen hit) bool { return seen.kind == h.kind }) {
				hits = append(hits, h)
			}
		}
	}
	return hits
}
