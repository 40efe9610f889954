package explain

import (
	"encoding/binary"
	"regexp"
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/rules"
	"bindiff/internal/explain/variant"
	"bindiff/internal/part"
)

// This file lets what one view shows explain the same change in others, where there was too little
// around it for a rule to tell.

// A reviser gives causes to the residue of observations.
type reviser struct {
	reader  *rules.Reader
	lengths map[string][]stringLength // by the node that holds the views in which they were seen
}

// A stringLength is the length of a string that holds an explained value.
type stringLength struct {
	length
	of rules.Hit
}

func shareEvidence(located []Located, known *rules.Knowledge) {
	const maxLessons = 256
	known = known.Clone()
	r := reviser{reader: rules.NewReader(known, nil), lengths: map[string][]stringLength{}}
	learned := map[rules.Hit]bool{}
	for i := range located {
		for _, o := range located[i].Observations {
			if h := o.hit(); len(learned) < maxLessons && o.teaches() && !learned[h] {
				learned[h] = true
				known.Learn(o.Cause, o.Left, o.Right)
			}
			r.noteLengths(&located[i], &o)
		}
	}
	for i := range located {
		r.reconsider(&located[i], func(o *Observation) bool { return o.Cause != report.Code })
	}
	r.reconsiderCode(located)
}

func (o *Observation) hit() rules.Hit {
	h := rules.Hit{Kind: rules.Kind{Cause: o.Cause, Variant: o.Variant}, Left: o.Left, Right: o.Right}
	if o.Proven {
		h.Basis = rules.Proven
	}
	return h
}

// teaches reports whether the same two values elsewhere have the same cause.
func (o *Observation) teaches() bool {
	const shortestID = 8
	switch o.Cause {
	case report.BuildPath, report.BuildHost, report.FileOwner, report.VCSRevision:
		return o.Variant == ""
	case report.Timestamp, report.FileMTime:
		return o.Proven
	case report.RandomID:
		return len(o.Left) >= shortestID
	case report.Toolchain:
		return fullVersion.MatchString(o.Left) && fullVersion.MatchString(o.Right)
	}
	return false
}

var fullVersion = regexp.MustCompile(`^[0-9]+(\.[0-9]+){2,}$`)

func nodeKey(path []string) string { return strings.Join(path, "\x00") }

// holderOf returns the path of the node whose views l is one of.
func holderOf(l *Located) []string {
	if len(l.Path) == 0 || l.Node != nil && l.Node.File {
		return l.Path
	}
	return l.Path[:len(l.Path)-1]
}

func (r *reviser) noteLengths(l *Located, o *Observation) {
	const maxLengths = 1024
	if len(o.Left) == len(o.Right) || o.Cause != report.BuildPath && (o.more == nil || o.more.lengths == nil) {
		return
	}
	key := nodeKey(holderOf(l))
	lengths := []length{{len(o.Left), len(o.Right)}}
	if o.more != nil {
		lengths = append(lengths, o.more.lengths...)
	}
	for _, one := range lengths {
		isSame := func(seen stringLength) bool { return seen.length == one && seen.of.Kind == o.hit().Kind }
		if len(r.lengths[key]) < maxLengths && !slices.ContainsFunc(r.lengths[key], isSame) {
			r.lengths[key] = append(r.lengths[key], stringLength{one, o.hit()})
		}
	}
}

// reconsiderCode explains functions in which only numbers or the order of strings changed. Beside
// other changed code in the same file, a number proves too little.
func (r *reviser) reconsiderCode(located []Located) {
	tableOf := func(l *Located) string { return nodeKey(holderOf(l)) }
	edited := map[string]bool{}
	for i := range located {
		l := &located[i]
		isEdit := func(o Observation) bool { return o.Cause == report.Code && r.revise(l, &o) == nil }
		if slices.ContainsFunc(l.Observations, func(o Observation) bool { return o.Cause == report.Code }) && !edited[tableOf(l)] {
			edited[tableOf(l)] = slices.ContainsFunc(l.Observations, isEdit)
		}
	}
	for i := range located {
		l := &located[i]
		r.reconsider(l, func(o *Observation) bool { return o.Cause == report.Code && (!edited[tableOf(l)] || r.isBuildTime(o)) })
	}
}

// isBuildTime reports whether all of an observation is numbers that are the builds' times, and too long to be so by chance.
func (r *reviser) isBuildTime(o *Observation) bool {
	isOther := func(e excerpt) bool {
		_, known := r.reader.Known.Number(e.readings[0].values[leftSide], e.readings[0].values[rightSide])
		return !known || isSmall(e.readings[0])
	}
	return o.more != nil && !o.more.shuffled && !slices.ContainsFunc(o.more.residue, isOther)
}

// reconsider replaces the chosen observations of a node that can now be explained.
func (r *reviser) reconsider(l *Located, chosen func(*Observation) bool) {
	var revised []Observation
	changed := false
	for _, o := range l.Observations {
		var hits []rules.Hit
		if chosen(&o) {
			hits = r.revise(l, &o)
		}
		if hits == nil {
			revised = append(revised, o)
			continue
		}
		changed = true
		if o.Noun != "" { // the path ends in the function's name
			o.Item, o.Noun = "", ""
		}
		for _, h := range hits {
			o.Cause, o.Variant, o.Proven, o.Left, o.Right, o.Advice = h.Cause, h.Variant, h.Basis == rules.Proven, h.Left, h.Right, ""
			if h.Left != "" {
				o.Detail = ""
			}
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
		l.Node.Causes = slices.Clone(l.Node.Likely)
		for _, o := range revised {
			l.Node.Causes = append(l.Node.Causes, o.Cause)
		}
		slices.Sort(l.Node.Causes)
		l.Node.Causes = slices.Compact(l.Node.Causes)
	}
}

// revise returns a hit for each kind of cause that together explain all that an observation stands for, or nil.
func (r *reviser) revise(l *Located, o *Observation) (hits []rules.Hit) {
	if o.more == nil {
		return nil
	}
	if o.more.shuffled {
		return []rules.Hit{{Kind: rules.Kind{Cause: report.ItemOrder, Variant: variant.Compiled}}}
	}
	for _, change := range o.more.residue {
		var found []rules.Hit
		if change.readings == nil {
			found = r.explainText(o, change.Excerpt)
		} else if h, ok := r.explainNumber(l, o, change.readings); ok {
			found = []rules.Hit{h}
		}
		if len(found) == 0 {
			return nil
		}
		for _, h := range found {
			if !slices.ContainsFunc(hits, func(seen rules.Hit) bool { return seen.Kind == h.Kind }) {
				hits = append(hits, h)
			}
		}
	}
	return hits
}

// explainText returns the hits that explain all of a text, if one of them is known. None is proof,
// since the text is only an excerpt.
func (r *reviser) explainText(o *Observation, text rules.Excerpt) []rules.Hit {
	if r.reader.Known.Empty() {
		return nil
	}
	e, ok := r.reader.ExplainsAll(text.Left, text.Right, "")
	refused := func(h rules.Hit) bool { return o.Cause == report.DynamicLinking && !narrows(part.Linking, h, false) }
	if !ok || !slices.ContainsFunc(e.Hits, rules.Hit.IsKnown) || slices.ContainsFunc(e.Hits, refused) {
		return nil
	}
	for i := range e.Hits {
		e.Hits[i].Basis = rules.Stated
	}
	return slices.DeleteFunc(e.Hits, func(h rules.Hit) bool { return h.Cause == "" })
}

// explainNumber explains an integer as a fact, as the length of a string in the same file, or in an
// instruction as a few letters or a time.
func (r *reviser) explainNumber(l *Located, o *Observation, readings []reading) (rules.Hit, bool) {
	for _, number := range readings {
		if number.width == 1 || number.width == 2 {
			continue
		}
		if h, ok := r.reader.Known.Number(number.values[leftSide], number.values[rightSide]); ok {
			return h, true
		}
	}
	if h, ok := r.explainLength(l, readings); ok || o.Cause != report.Code {
		return h, ok
	}
	values := readings[0].values
	if e, ok := r.reader.OnlyKnown().ExplainsAll(letters(values[leftSide]), letters(values[rightSide]), ""); ok && len(e.Hits) == 1 {
		return e.Hits[0], e.Hits[0].Variant != variant.Jobs
	}
	seconds := [2]int64{int64(values[leftSide]), int64(values[rightSide])}
	return rules.EpochHit(seconds, rules.Guessed), rules.PlainlyTimes(seconds)
}

// letters returns the bytes that a little-endian machine stores for an integer, without the zeros at their end.
func letters(value uint64) string {
	return strings.TrimRight(string(binary.LittleEndian.AppendUint64(nil, value)), "\x00")
}

// isPlausibleSize reports whether a reading is more than a small number with other bytes before it.
func isPlausibleSize(r reading) bool {
	const longestPath, largestOffset = 4096, 1 << 24
	return r.values[leftSide] < longestPath || r.width == 4 && r.values[leftSide] < largestOffset
}

// explainLength finds a string in the same file that grew by as much as a number. If the number is
// its length, that is as sure as the string's value. If it is larger, it may be the length of a longer
// string with the same path, or an offset behind one.
func (r *reviser) explainLength(l *Located, readings []reading) (found rules.Hit, ok bool) {
	const slack = 3    // quotes, a newline and a terminator may count on one hand only
	const shortest = 8 // a smaller number may be anything
	for depth := len(l.Path); depth >= 0; depth-- {
		for _, s := range r.lengths[nodeKey(l.Path[:depth])] {
			for _, number := range readings {
				beyond := int64(number.values[leftSide]) - int64(s.length[leftSide])
				switch {
				case number.growth() != int64(s.length[rightSide]-s.length[leftSide]), beyond < -slack, s.length[leftSide] < shortest && beyond != 0:
				case beyond <= slack && number.width != 1 && s.length[leftSide] >= shortest && s.of.Basis == rules.Proven:
					return s.of, true
				case beyond <= slack, s.of.Cause == report.BuildPath && isPlausibleSize(number):
					found, ok = s.of, true
					found.Basis = rules.Stated
				}
			}
		}
		if l.Node != nil && l.Node.File { // what lies around it is other files
			break
		}
	}
	return found, ok
}
