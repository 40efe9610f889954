package rules

import (
	"path"
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/calendar"
	"bindiff/internal/explain/scan"
)

// These bound the work that knowledge adds to each change.
const (
	maxSubstitutions = 256
	maxTimes         = 5
)

// Knowledge is what is certain about the two builds, from their records or from other findings.
type Knowledge struct {
	substitutions []Hit      // the left build wrote left wherever the right one wrote right
	times         [][2]int64 // when each side was built, in seconds since 1970
	SharedPath    string     // the build path, if both used the same
}

// Learn notes that two values differ for the given cause, along with their usual other spellings.
func (k *Knowledge) Learn(cause report.Cause, left, right string) {
	switch cause {
	case report.Timestamp, report.FileMTime:
		l, _ := calendar.Read(left)
		r, _ := calendar.Read(right)
		if l.Year > 0 && r.Year > 0 && len(k.times) < maxTimes {
			k.times = append(k.times, [2]int64{l.Unix(), r.Unix()})
		}
	case report.BuildPath:
		k.add(cause, left, right)
		left, right = strings.Trim(left, "/"), strings.Trim(right, "/")
		k.add(cause, left, right)
		for _, separator := range [...]string{"_", "-", "%2F", `\/`, "."} {
			k.add(cause, strings.ReplaceAll(left, "/", separator), strings.ReplaceAll(right, "/", separator))
		}
		k.add(cause, asIdentifier(left), asIdentifier(right))
		k.add(cause, strings.ToUpper(asIdentifier(left)), strings.ToUpper(asIdentifier(right)))
		if l, r := path.Base(left), path.Base(right); min(len(l), len(r)) >= 4 && !onlyVersionsDiffer(l, r) {
			k.add(cause, l, r)
		}
	case report.Toolchain:
		k.add(cause, left, right)
	case report.BuildHost, report.FileOwner:
		separates := func(r rune) bool { return strings.ContainsRune("@/: ", r) }
		l, r := strings.FieldsFunc(left, separates), strings.FieldsFunc(right, separates)
		for i := 0; i < len(l) && len(l) == len(r); i++ {
			if scan.Some(l[i], scan.IsLetter) && scan.Some(r[i], scan.IsLetter) {
				k.add(report.BuildHost, l[i], r[i])
				shortLeft, _, _ := strings.Cut(l[i], ".")
				shortRight, _, _ := strings.Cut(r[i], ".")
				k.add(report.BuildHost, shortLeft, shortRight)
			}
		}
	}
}

// Empty reports whether no substitution is known.
func (k *Knowledge) Empty() bool { return len(k.substitutions) == 0 }

func asIdentifier(text string) string {
	return strings.Map(func(r rune) rune {
		if r < 0x80 && !scan.IsAlnum(byte(r)) {
			return '_'
		}
		return r
	}, text)
}

func (k *Knowledge) add(cause report.Cause, left, right string) {
	h := Hit{Kind{Cause: cause}, left, right}
	if left != right && min(len(left), len(right)) >= 3 && len(k.substitutions) < maxSubstitutions && !slices.Contains(k.substitutions, h) {
		k.substitutions = append(k.substitutions, h)
	}
}

// insideBothBuilds reports whether two paths differ only below a build path that is known to be the same.
func (k *Knowledge) insideBothBuilds(left, right string) bool {
	return k != nil && len(k.SharedPath) > 1 && strings.HasPrefix(left, k.SharedPath+"/") && strings.HasPrefix(right, k.SharedPath+"/")
}

// NearBuilds reports whether each of two times is within a day of its side's build.
func (k *Knowledge) NearBuilds(seconds [2]int64) bool {
	return k != nil && slices.ContainsFunc(k.times, func(built [2]int64) bool {
		l, r := seconds[leftSide]-built[leftSide], seconds[rightSide]-built[rightSide]
		return max(l, -l, r, -r) <= calendar.Day
	})
}
