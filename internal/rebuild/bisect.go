package rebuild

import (
	"context"
	"errors"
	"maps"
	"slices"

	"bindiff/diff/report"
)

// suspects lists for a cause the variations that usually bring it about. They are tried first, and
// if one of them shows the finding, no others are built for its sake.
var suspects = map[report.Cause][]Variation{
	report.BuildPath: {Path, Home},
	report.Timestamp: {Time, Zone},
	report.FileMTime: {Time, Zone},
	report.Locale:    {Locale},
	report.FileMode:  {Umask},
	report.FileOwner: {User},
	report.BuildHost: {Host, User, Home, Jobs},
}

// A bisection is the builds that follow the first two.
type bisection struct {
	*Session
	compare   Comparer
	reference *result
	original  sightings            // of the first two builds
	values    []string             // on the left, of the finding in hand
	seen      map[string]sightings // by the variations that were changed
}

// Bisect builds again until it can give each finding of r the variations that bring it about.
func (s *Session) Bisect(ctx context.Context, r *report.Report, compare Comparer) error {
	if len(r.Findings) == 0 {
		return nil
	}
	b := &bisection{Session: s, compare: compare, reference: s.first, original: sightingsIn(r), seen: map[string]sightings{}}
	if s.system.faketime {
		// A clock that runs would make every later build differ from the first.
		var err error
		if b.reference, err = s.build(ctx, plan{title: "build with the clock held", holdClock: true, patience: s.first.patience()}); err != nil {
			return err
		}
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		var files []string
		b.values = nil
		for _, place := range f.Places {
			files = append(files, fileAt(r.Root, place.Path))
			b.values = append(b.values, place.Left)
		}
		if len(files) == 0 {
			files = []string{""}
		}
		names, err := b.variationsOf(ctx, f.Cause, files)
		if err != nil {
			return err
		}
		f.Variations = names
	}
	return nil
}

// try builds with only these variations, unless it has done so before.
func (b *bisection) try(ctx context.Context, changed ...Variation) (sightings, error) {
	key := describe(changed)
	if seen, ok := b.seen[key]; ok {
		return seen, nil
	}
	title := "build with only " + key + " varied"
	if len(changed) == 0 {
		title = "build with nothing varied"
	}
	built, err := b.build(ctx, plan{title: title, changed: changed, holdClock: true, patience: b.first.patience(), later: len(changed) == 0})
	if err != nil {
		return nil, err
	}
	r, err := pairOf(b.reference, built).Compare(ctx, b.compare)
	if err != nil {
		return nil, err
	}
	b.seen[key] = sightingsIn(r)
	return b.seen[key], errors.Join(r.Close(), removeTree(built.kept))
}

// variationsOf returns the names of what brings a cause about in some files.
func (b *bisection) variationsOf(ctx context.Context, cause report.Cause, files []string) ([]string, error) {
	unvaried, err := b.try(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	steady := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return b.shows(unvaried, sighting{file, cause}) })
	if len(steady) < len(files) {
		names = []string{nothingVaried}
		if cause == report.Timestamp || cause == report.FileMTime {
			names = []string{string(Time)} // the real clock, which cannot be held
		}
		if len(steady) == 0 {
			return names, nil
		}
	}
	found, err := b.search(ctx, cause, steady, unvaried)
	for _, name := range namesOf(found) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return []string{nothingVaried}, err // it comes and goes by chance
	}
	return names, err
}

// search returns the variations that each show a cause in one of the files, or else a set that does.
func (b *bisection) search(ctx context.Context, cause report.Cause, files []string, unvaried sightings) ([]Variation, error) {
	sameCause := func(seen sightings) bool {
		return slices.ContainsFunc(files, func(file string) bool { return b.shows(seen, sighting{file, cause}) })
	}
	// What was content among many changes may get a cause on its own, and the other way round.
	newCause := func(seen sightings) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(seen)), func(s sighting) bool {
			return slices.Contains(files, s.file) && b.original[s] == nil && unvaried[s] == nil
		})
	}
	usual := slices.DeleteFunc(slices.Clone(b.project.Vary), func(v Variation) bool { return !slices.Contains(suspects[cause], v) })
	for _, round := range []struct {
		among []Variation
		shows func(sightings) bool
	}{{usual, sameCause}, {b.project.Vary, sameCause}, {b.project.Vary, newCause}} {
		var found []Variation
		for _, v := range round.among {
			seen, err := b.try(ctx, v)
			if err != nil {
				return nil, err
			}
			if round.shows(seen) {
				found = append(found, v)
			}
		}
		if len(found) > 0 {
			return found, nil
		}
	}
	return b.smallestSet(ctx, sameCause)
}

// smallestSet drops one variation after another for as long as the rest still show the finding.
func (b *bisection) smallestSet(ctx context.Context, shows func(sightings) bool) ([]Variation, error) {
	needed := b.project.Vary
	if seen, err := b.try(ctx, needed...); err != nil || !shows(seen) {
		return nil, err
	}
	for _, v := range b.project.Vary {
		rest := slices.DeleteFunc(slices.Clone(needed), func(other Variation) bool { return other == v })
		seen, err := b.try(ctx, rest...)
		if err != nil {
			return nil, err
		}
		if shows(seen) {
			needed = rest
		}
	}
	return needed, nil
}

// A sighting is a cause in a file. Views are left out, since which ones a file has depends on what else differs.
type sighting struct {
	file  string
	cause report.Cause
}

// sightings holds for each the left values that the report gives, which may be none but are never nil.
type sightings map[sighting][]string

// shows reports whether a sighting is of the finding in hand. It is not if all its values belong to
// another finding of the same cause in that file, as a user's name and a host's can.
func (b *bisection) shows(seen sightings, s sighting) bool {
	mayBeOwn := func(value string) bool {
		return slices.Contains(b.values, value) || !slices.Contains(b.original[s], value)
	}
	values, ok := seen[s]
	return ok && (len(values) == 0 || slices.ContainsFunc(values, mayBeOwn))
}

func sightingsIn(r *report.Report) sightings {
	seen := sightings{}
	var visit func(node *report.Node, file string)
	visit = func(node *report.Node, file string) {
		for _, cause := range node.Causes {
			seen[sighting{file, cause}] = []string{}
		}
		for _, child := range node.Details {
			visit(child, enter(file, child))
		}
	}
	visit(r.Root, "")
	for _, f := range r.Findings {
		if len(f.Places) == 0 { // it concerns the inputs as a whole
			seen[sighting{"", f.Cause}] = []string{}
		}
		for _, place := range f.Places {
			s := sighting{fileAt(r.Root, place.Path), f.Cause}
			seen[s] = append(seen[s], place.Left)
		}
	}
	return seen
}

// enter returns the file that a node is or lies in, given its parent's.
func enter(file string, node *report.Node) string {
	if !node.File {
		return file
	}
	return file + "\x00" + node.Source1
}

// fileAt returns the file that a place's path ends in.
func fileAt(node *report.Node, path []string) (file string) {
	for _, name := range path {
		at := slices.IndexFunc(node.Details, func(child *report.Node) bool { return child.Source1 == name })
		if at < 0 {
			break
		}
		node = node.Details[at]
		file = enter(file, node)
	}
	return file
}
