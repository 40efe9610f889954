package explain

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/advice"
	"bindiff/internal/explain/variant"
	"bindiff/internal/hunks"
	"bindiff/internal/part"
)

// maxWriters bounds the origins that are kept for a finding's fix.
const maxWriters = 64

// A group gathers the observations that make one finding.
type group struct {
	unread []report.Place // those that were only counted, which are the last choice of examples
	kind

	count      int
	maxPlaces  int
	someProven bool
	unproven   *report.Place  // the first place that is not proven
	places     []report.Place // the first of each node
	spare      []report.Place // further ones, shown if there is room
	first      Observation
	oneValue   bool            // every example shows the same two values
	writers    []advice.Writer // each once
	generators map[string]int  // the places that each wrote
	generator  string          // the one that wrote most
	nouns      []string        // what the places are; "" for rows
	targets    []string        // the GPU architectures that the places lie under; "" for none
	vectors    [2]bool
	kernels    map[[2]string]bool // those counted, by target and name
}

// Findings turns the observations of a tree, given in its order, into one finding for each cause,
// or for each fix where a cause has several. They come in the order in which to act. Observations
// that others' evidence explains get their causes, in place and in their nodes, and nodes learn which
// of their listed files each cause concerns.
func Findings(located []Located, builds *Builds, settings *Settings) []report.Finding {
	settings = settings.orDefault()
	shareEvidence(located, settings.knowledge(builds))
	withdrawTentative(located)
	groups := gather(located, settings.maxPlaces)
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(b.count, a.count))
	})
	known := advice.Case{Facts: settings.allFacts(builds), EpochSet: sharesEpoch(builds)}
	findings := make([]report.Finding, len(groups))
	for i, g := range groups {
		findings[i] = g.finding(known)
	}
	return findings
}

// gather sorts observations into groups.
func gather(located []Located, maxPlaces int) (groups []*group) {
	plain := map[report.Cause]bool{}
	for _, l := range located {
		for _, o := range l.Observations {
			plain[o.Cause] = plain[o.Cause] || o.Variant == ""
		}
	}
	for _, l := range located {
		noteMembers(l)
		var seen []*group
		for _, o := range l.Observations {
			// These variants are told only if they hold everywhere: some of many times are a whole hour
			// or a day apart by chance.
			if plain[o.Cause] && (o.Cause == report.FileMTime || o.Variant == variant.NextDay) {
				o.Variant = ""
			}
			if name, ok := unfounded[o.Follows]; ok && o.Cause == report.Content {
				o.Variant = name
			}
			g := groupFor(&groups, &o, maxPlaces)
			g.add(&l, o, !slices.Contains(seen, g))
			if !slices.Contains(seen, g) {
				seen = append(seen, g)
			}
		}
	}
	return groups
}

// unfounded holds the variants of content for consequences that had no cause.
var unfounded = map[part.Role]string{part.Derived: variant.Bookkeeping, part.DebugInfo: variant.DebugOnly}

func groupFor(groups *[]*group, o *Observation, maxPlaces int) *group {
	k := kind{cause: o.Cause, variant: o.Variant}
	for _, g := range *groups {
		if g.kind == k {
			return g
		}
	}
	*groups = append(*groups, &group{kind: k, first: *o, maxPlaces: maxPlaces, oneValue: true, generators: map[string]int{}})
	return (*groups)[len(*groups)-1]
}

func (g *group) add(l *Located, o Observation, newNode bool) {
	path := l.Path
	place := report.Place{Path: path, Item: o.Item, Left: o.Left, Right: o.Right, Detail: o.Detail, File: o.File, Line: o.Line}
	record := o.Noun != "" && o.Cause == report.Code
	switch {
	case !record:
		g.count += max(o.Count, 1)
		o.Noun = ""
	case g.repeatsKernel(l.Target, path):
		newNode = false
	case newNode: // a function is one place, however many of its instructions differ
		g.count += max(o.Count, 1)
		if last := len(path) - 1; last >= 0 && path[last] == o.Item {
			place.Path = path[:last]
		}
	}
	if newNode || !record {
		g.list(place, &o, newNode)
	}
	g.noteProof(place, &o)
	g.oneValue = g.oneValue && o.Left == g.first.Left && o.Right == g.first.Right
	if w := (advice.Writer{Tool: o.Generator, Around: strings.Join(l.Makers, "\n"), Advice: o.Advice}); len(g.writers) < maxWriters && !slices.Contains(g.writers, w) {
		g.writers = append(g.writers, w)
	}
	if o.Generator != "" {
		g.generators[o.Generator]++
		if g.generators[o.Generator] > g.generators[g.generator] {
			g.generator = o.Generator
		}
	}
	note(&g.nouns, o.Noun)
	if o.Cause == report.Code {
		note(&g.targets, l.Target)
	}
	if o.more != nil {
		g.vectors = [2]bool{g.vectors[leftSide] || o.more.vectors[leftSide], g.vectors[rightSide] || o.more.vectors[rightSide]}
	}
}

// list keeps a place for the report. When all are wanted, an observation gives as many as it counts.
func (g *group) list(place report.Place, o *Observation, newNode bool) {
	switch {
	case g.maxPlaces == allPlaces && o.Noun == "":
		g.places = append(g.places, slices.Repeat([]report.Place{escaped(place)}, max(o.Count, 1))...)
	case o.Unread:
		g.unread = append(g.unread, escaped(place))
	case newNode && len(g.places) < g.maxPlaces:
		g.places = append(g.places, escaped(place))
	case !newNode && len(g.spare) < g.maxPlaces:
		g.spare = append(g.spare, escaped(place))
	}
}

func (g *group) noteProof(place report.Place, o *Observation) {
	if o.Proven && o.Cause != report.Content {
		g.someProven = true
	} else if g.unproven == nil {
		first := escaped(place)
		g.unproven = &first
	}
}

// repeatsKernel reports whether a GPU kernel was counted before: its code, descriptor, metadata and
// PTX are one place.
func (g *group) repeatsKernel(target string, path []string) bool {
	if target == "" || len(path) == 0 {
		return false
	}
	key := [2]string{target, path[len(path)-1]}
	if g.kernels[key] {
		return true
	}
	if g.kernels == nil {
		g.kernels = map[[2]string]bool{}
	}
	g.kernels[key] = true
	return false
}

const maxNoted = 5

// note adds a value to a short list of distinct ones.
func note(list *[]string, value string) {
	if len(*list) < maxNoted && !slices.Contains(*list, value) {
		*list = append(*list, value)
	}
}

func printable(text string) string { return hunks.Escape(text) }

func escaped(p report.Place) report.Place {
	if l, r := squeeze(p.Left), squeeze(p.Right); l != r {
		p.Left, p.Right = l, r
	}
	return report.Place{
		Path: slices.Clone(p.Path), Item: printable(p.Item),
		Left: printable(p.Left), Right: printable(p.Right), Detail: printable(p.Detail), File: printable(p.File), Line: p.Line,
	}
}

// finding words a group. known holds what is known of the builds.
func (g *group) finding(known advice.Case) report.Finding {
	// Spare examples follow the first one of their node.
	room := g.maxPlaces - len(g.places)
	var places []report.Place
	for _, place := range g.places {
		places = append(places, place)
		for len(g.spare) > 0 && room > 0 && slices.Equal(g.spare[0].Path, place.Path) {
			places, g.spare, room = append(places, g.spare[0]), g.spare[1:], room-1
		}
	}
	places = append(places, g.unread[:max(0, min(len(g.unread), g.maxPlaces-len(places)))]...)
	f := report.Finding{Cause: g.cause, Title: printable(g.title()), Fix: printable(g.fix(known)), Count: g.count, Places: places, Evidence: report.Proven}
	if g.unproven != nil {
		f.Evidence = report.Inferred
	}
	if g.unproven != nil && g.someProven { // the place that stands in the way of proof comes first
		rest := places
		if i := slices.IndexFunc(places, func(p report.Place) bool { return reflect.DeepEqual(p, *g.unproven) }); i >= 0 {
			rest = slices.Delete(places, i, i+1)
		}
		f.Places = append([]report.Place{*g.unproven}, rest[:min(len(rest), g.maxPlaces-1)]...)
	}
	if namesGenerator(g.cause) {
		f.Generator = printable(g.generator)
	}
	return f
}

func (g *group) fix(c advice.Case) string {
	c.Cause, c.Variant, c.Writers, c.Values = g.cause, g.variant, g.writers, [2]string{g.first.Left, g.first.Right}
	if g.vectors[leftSide] != g.vectors[rightSide] {
		c.Variant = variant.Native
	}
	return advice.Fix(c)
}

// namesGenerator reports whether the tool that wrote a file is the place to look for a cause.
func namesGenerator(cause report.Cause) bool {
	return cause != report.Unexamined && cause != report.BuildRecord && cause != report.Signature && cause != report.DynamicLinking
}
