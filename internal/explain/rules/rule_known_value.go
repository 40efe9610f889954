package rules

import (
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/scan"
)

// A substitution that is certain needs no cue: the builds' records state it, another file showed
// it, or it is the build path that this view has just had. It must cover whole words.
var knownValueRule = rule{
	name: "known-value", apply: (*Reader).knownValue,
	matches: []string{"see ⟦/srv/one¦/opt/two⟧/x", "#ifndef YY_⟦SRV_ONE¦OPT_TWO⟧_PARSE_H"},
	rejects: []string{"see ⟦/srv/one¦/opt/two⟧fold", "see ⟦/opt/two¦/srv/one⟧"},
}

func (r *Reader) knownValue() bool {
	if r.Known != nil && slices.ContainsFunc(r.Known.substitutions, func(s Hit) bool { return r.substitutes(s, scan.IsAlnum) }) {
		return true
	}
	return r.lastPath.Cause != "" && r.substitutes(r.lastPath, scan.IsName)
}

// substitutes accepts a pair of values if they cover the change and do not run on into the class.
func (r *Reader) substitutes(s Hit, runsOn func(byte) bool) bool {
	// The texts part where the values do, or later if one value starts with the other.
	first := scan.CommonPrefix(s.Left, s.Right)
	last := first
	if first == min(len(s.Left), len(s.Right)) {
		last = max(len(s.Left), len(s.Right))
	}
	for back := first; back <= min(last, r.back); back++ {
		left, right := r.from(back)
		if !strings.HasPrefix(left, s.Left) || !strings.HasPrefix(right, s.Right) {
			continue
		}
		leftNext, rightNext := scan.ByteAt(left, len(s.Left)), scan.ByteAt(right, len(s.Right))
		startsInWord := scan.IsAlnum(s.Left[0]) && scan.IsAlnum(r.previous(back))
		// A build path that goes on differently on each side may be only the start of a longer one.
		partOfPath := s.Cause == report.BuildPath && isSlash(leftNext) != isSlash(rightNext)
		if !startsInWord && !runsOn(leftNext) && !runsOn(rightNext) && !partOfPath {
			return r.accept(back, s.Left, s.Right, s.Kind)
		}
	}
	return false
}
