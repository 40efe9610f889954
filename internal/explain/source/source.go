// Package source finds the lines of a source tree that wrote each finding, for --source. It only reads.
//
// It works from both ends. An anchor is a line that the output points to: it has the text beside the
// value, or is the output's template. An entry is a line where the build's surroundings come in, such
// as a call of date. Entries rank by their kind, by the layout of what they write, and by how closely
// variables and macros tie them to an anchor.
package source

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"path"
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/facts"
	"bindiff/internal/hunks"
)

// Find sets the Sources of each finding of r from the tree in dir. The facts may be empty.
func Find(ctx context.Context, r *report.Report, dir string, sides [2]facts.Facts) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // it was only read
	if len(r.Findings) == 0 {
		return nil
	}
	t, err := readTree(ctx, root)
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	s := &search{tree: t, entries: map[entry][]entry{}, definitions: map[lead][]definition{}}
	for i := range r.Findings {
		if err := ctx.Err(); err != nil {
			return err
		}
		r.Findings[i].Sources = s.sourcesOf(cluesOf(r, &r.Findings[i], sides))
	}
	return nil
}

// A search is a tree with what has been looked up in it.
type search struct {
	*tree
	entries     map[entry][]entry     // by file and cue
	definitions map[lead][]definition // by file and name
}

// A candidate is a line with its score, in the units of a cue's strength.
type candidate struct {
	line
	score  float64
	reason string

	// These are only of an entry.
	does    string // the start of reason
	trigger string // the word that has the cue
	isClose bool   // to an anchor
	rewrite rewrite
}

// What evidence adds to a score.
const (
	enough         = 1.5  // to be named
	closeTie       = 0.35 // the certainty that a weak cue needs, and any cue if the cause is not known
	fullTie        = 4.0
	writesValue    = 2.5
	reachesProgram = 0.8
	sharesName     = 0.6
	perOtherClue   = 0.15 // of the score that another place of the finding gives
)

var fitScores = map[fit]float64{misfit: -2.5, partFit: 0.3, wholeFit: 1.5}

// sourcesOf ranks the lines for the places of one finding.
func (s *search) sourcesOf(clues []*clue) []report.Source {
	const mostSources, shareOfBest = 10, 0.45
	all := map[line]candidate{}
	for _, c := range clues {
		for l, next := range s.candidatesFor(c) {
			best, other := all[l], next
			if next.score > best.score {
				best, other = next, best
			}
			best.score += perOtherClue * other.score
			all[l] = best
		}
	}
	ranked := rank(all)
	var sources []report.Source
	for _, c := range ranked[:min(len(ranked), mostSources)] {
		if c.score >= shareOfBest*ranked[0].score {
			sources = append(sources, s.describe(c))
		}
	}
	return sources
}

// candidatesFor returns the lines that score enough for one place.
func (s *search) candidatesFor(c *clue) map[line]candidate {
	anchors := s.anchorsOf(c)
	tied := s.tiesOf(c, anchors)
	found := map[line]candidate{}
	offer := func(next candidate) {
		if next.file.role == generated {
			next.score /= 2
		}
		if next.score >= enough && next.score > found[next.line].score {
			found[next.line] = next
		}
	}
	anchored := map[line]bool{}
	for _, a := range anchors {
		if a.writes {
			anchored[a.line] = true
			offer(candidate{line: a.line, score: writesValue * a.certainty, reason: a.reason})
		}
	}
	fileTies, touched := s.fileTiesOf(anchors), map[*file]bool{}
	for f := range fileTies {
		touched[f] = true
	}
	for l := range tied {
		touched[l.file] = true
	}
	for _, m := range matchers() {
		if !m.appliesTo(c) {
			continue
		}
		for _, f := range s.files {
			if !touched[f] && !s.couldSuffice(m, f, c) {
				continue
			}
			for _, e := range s.entriesIn(f, m) {
				best := tied[e.line]
				if fileTies[f].certainty > best.certainty {
					best = fileTies[f]
				}
				offer(s.judge(e, best, c))
			}
		}
	}
	if !c.isAboutOrder() {
		s.followForwards(found, anchored, c)
	}
	return found
}

// followForwards favours the best entries whose values reach a program or a template, and adds the lines there.
func (s *search) followForwards(found map[line]candidate, anchored map[line]bool, c *clue) {
	const mostFollowed, shareOfEntry = 8, 0.55
	ranked := rank(found)
	for _, e := range ranked[:min(len(ranked), mostFollowed)] {
		if e.does == "" || !e.file.isPartOfBuild() {
			continue
		}
		uses := s.usesOf(use{e.line, e.trigger})
		if len(uses) == 0 {
			continue
		}
		e.score += reachesProgram
		if !e.isClose {
			e.reason = e.does + "; its value reaches " + s.nameOf(uses[0].line, e.file) + " as " + uses[0].name
		}
		found[e.line] = e
		for _, u := range uses {
			next := candidate{line: u.line, score: shareOfEntry * e.score, reason: "uses " + u.name + ", which comes from " + s.nameOf(e.line, u.file)}
			if anchored[u.line] || c.isNamedLike(u.file) {
				next.score += sharesName
			}
			if next.score > found[u.line].score {
				found[u.line] = next
			}
		}
	}
}

func rank(candidates map[line]candidate) []candidate {
	return slices.SortedFunc(maps.Values(candidates), func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.file.path, b.file.path), cmp.Compare(a.index, b.index))
	})
}

// standing is how much a cue counts with no tie to the clue. A large tree has more that are there by chance.
func (s *search) standing(m *matcher, f *file) float64 {
	const smallTree = 500 // files
	return chanceOfRunning(m, f) / (1 + math.Log10(max(1, float64(len(s.files))/smallTree))/2)
}

// chanceOfRunning is how likely a cue in a file is to take effect during the build.
func chanceOfRunning(m *matcher, f *file) float64 {
	switch {
	case f.role == aside:
		return 0.35
	case f.role == builder, m.compile && (f.role != document || m.in == prose):
		return 1
	case f.role == script, f.role == generated:
		return 0.75
	}
	return 0.2
}

// couldSuffice reports whether a file is worth reading for a cue though nothing ties it to the clue.
func (s *search) couldSuffice(m *matcher, f *file, c *clue) bool {
	return !c.guess && m.strength > weak && s.standing(m, f)*(m.strength+fitScores[wholeFit])+sharesName >= enough
}

// judge scores an entry.
func (s *search) judge(e entry, t tie, c *clue) candidate {
	result := candidate{line: e.line, trigger: e.trigger, does: e.does, isClose: t.certainty > byName, rewrite: e.rewrite}
	weight := max(s.standing(e.matcher, e.file), t.certainty)
	result.score = weight * e.strength
	if (c.guess || e.strength <= weak) && t.certainty < closeTie {
		return candidate{line: e.line}
	}
	if c.guess {
		result.score /= 3
	}
	// A cue that is everywhere gains less from being near the value.
	result.score += fullTie * t.certainty * min(1, (1+e.strength)/(1+fair))
	statement := s.statementAt(e.line)
	if e.inputs == clock {
		fit := s.fitAt(statement, c)
		result.score += weight * fitScores[fit]
		if fit == wholeFit {
			result.does += ", in the layout of the value"
		}
		const guardReach = 3
		if strings.Contains(s.join(span{e.file, statement.first - guardReach, statement.last}), "SOURCE_DATE_EPOCH") {
			result.score /= 2 // it may still be wrong about the zone or the language
		}
	}
	result.reason = result.does
	if t.reason != "" {
		result.reason += "; " + t.reason
	}
	if c.isNamedLike(e.file) {
		result.score += sharesName
	}
	return result
}

// fitAt looks for the layout in a statement, or else in the lines after it, where the time that it read is printed.
func (s *search) fitAt(statement span, c *clue) fit {
	const reach = 3
	if own := fitOf(s.join(statement), c); own != unknownFit {
		return own
	}
	if fitOf(s.join(span{statement.file, statement.last + 1, statement.last + reach}), c) == wholeFit {
		return partFit
	}
	return unknownFit
}

// isNamedLike reports whether a source file or its folder has the name of the output.
func (c *clue) isNamedLike(f *file) bool {
	stem := func(name string) string {
		name, _, _ = strings.Cut(path.Base(name), ".")
		return strings.TrimPrefix(strings.ToLower(name), "lib")
	}
	output := stem(c.output)
	return output != "" && (stem(f.path) == output || stem(path.Dir(f.path)) == output)
}

// nameOf names a line for a reader who is looking at a file.
func (s *search) nameOf(l line, from *file) string {
	if l.file == from {
		return fmt.Sprintf("line %d", l.index+1)
	}
	return fmt.Sprintf("%s:%d", l.file.path, l.index+1)
}

func (s *search) describe(c candidate) report.Source {
	tidy := func(text string) string { return hunks.Escape(strings.TrimSpace(text)) }
	text := s.text(c.line)
	source := report.Source{File: hunks.Escape(c.file.path), Line: c.index + 1, Text: tidy(text), Reason: hunks.Escape(c.reason)}
	if c.rewrite != nil {
		if corrected := c.rewrite(text, c.file.language); corrected != text {
			source.Corrected = tidy(corrected)
		}
	}
	return source
}
