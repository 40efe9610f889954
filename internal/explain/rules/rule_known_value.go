package rules

import (
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/scan"
	"bindiff/internal/explain/variant"
)

// A substitution that is known needs no cue: it is a fact of each build, another file showed it, or
// it is the build path that this view has just had. A short one must cover whole words.
var knownValueRule = rule{
	name: "known-value", apply: (*Reader).knownValue,
	matches: []string{
		"see ⟦/srv/one¦/opt/two⟧/x", "#ifndef YY_⟦SRV_ONE¦OPT_TWO⟧_PARSE_H", "glued⟦/srv/one¦/opt/two⟧together",
		`\fI⟦alice¦bob⟧\fR`, `⟦ci\-1¦ci\-22⟧`, "⟦/home/alice¦/var/bob⟧/.cache",
	},
	rejects: []string{"m⟦alice¦bob⟧", "⟦alice¦bob⟧s", "see ⟦/opt/two¦/srv/one⟧"},
}

func (r *Reader) knownValue() bool {
	for i := range r.Known.substitutions {
		if r.substitutes(&r.Known.substitutions[i], scan.IsAlnum) {
			return true
		}
	}
	return r.lastPath.Cause != "" && r.substitutes(&r.lastPath, scan.IsName)
}

// substitutes accepts a pair of values if they cover the change and do not run on into the class.
func (r *Reader) substitutes(s *Hit, runsOn func(byte) bool) bool {
	const distinctive = 16 // bytes of two facts that no other words hold by chance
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
		inWord := scan.IsAlnum(s.Left[0]) && !r.startsWord(back) || runsOn(leftNext) || runsOn(rightNext)
		unmistakable := s.Basis == Proven && len(s.Left)+len(s.Right) >= distinctive && leftNext == rightNext
		// A folder that goes on differently on each side may be only the start of a longer one.
		partOfPath := isSlash(leftNext) != isSlash(rightNext) && (s.Cause == report.BuildPath || s.Variant == variant.Home)
		if (!inWord || unmistakable) && !partOfPath {
			return r.accept(back, s.Left, s.Right, kindAt(s, left))
		}
	}
	return false
}

// startsWord reports whether no word runs into a place. The letter of an escape is none.
func (r *Reader) startsWord(back int) bool {
	return !scan.IsAlnum(r.previous(back)) || scan.HasAnySuffix(r.before(back), `\n`, `\t`, `\fB`, `\fI`, `\fR`, `\fP`, "%20")
}

// kindAt is the kind of a value that text starts with. Sources under the home folder, as Cargo and Go
// keep them, are mapped away like those in the build folder.
func kindAt(s *Hit, text string) Kind {
	if s.Variant != variant.Home {
		return s.Kind
	}
	if path := text[:scan.Span(text, 0, isPath)]; sourceTypes.Has(scan.Extension(path)) || scan.ContainsAny(path, ".rs", ".go") {
		return Kind{Cause: report.BuildPath, Basis: s.Basis}
	}
	return s.Kind
}
