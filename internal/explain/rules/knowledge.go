package rules

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"bindiff/diff/report"
	"bindiff/internal/explain/calendar"
	"bindiff/internal/explain/facts"
	"bindiff/internal/explain/scan"
	"bindiff/internal/explain/variant"
)

// These bound the work that knowledge adds to each change.
const (
	maxSubstitutions = 256
	maxTimes         = 8
)

// Knowledge is what is known about the two builds: from the user, from their records, or from other
// findings. The zero value knows nothing.
type Knowledge struct {
	substitutions []Hit // the left build wrote Left wherever the right one wrote Right; the surest and longest first
	times         []buildTimes
	revisions     []Hit
	jobs          []Hit
	sharedPath    string // the build path, if both used the same

	zones        [2]*time.Location // both nil unless the user gave two different ones
	otherLocales bool              // the user gave two different ones
}

// buildTimes says when each side was built.
type buildTimes struct {
	windows [2]calendar.Window
	basis   Basis
}

// Clone returns knowledge that can grow apart from k.
func (k *Knowledge) Clone() *Knowledge {
	c := *k
	c.substitutions, c.times = slices.Clone(k.substitutions), slices.Clip(k.times)
	c.revisions, c.jobs = slices.Clip(k.revisions), slices.Clip(k.jobs)
	return &c
}

// Empty reports whether nothing is known that could explain a change.
func (k *Knowledge) Empty() bool {
	return len(k.substitutions)+len(k.times)+len(k.revisions)+len(k.jobs) == 0
}

// AddFacts notes each fact that is known of both builds. The surest facts are added first.
func (k *Knowledge) AddFacts(left, right facts.Facts, basis Basis) {
	kind := func(cause report.Cause, variant string) Kind { return Kind{cause, variant, basis} }
	if left.Path == right.Path && k.sharedPath == "" {
		k.sharedPath = left.Path
	}
	k.addPath(kind(report.BuildPath, ""), left.Path, right.Path)
	k.addFolder(kind(report.BuildHost, variant.Home), left.Home, right.Home)
	k.addName(kind(report.BuildHost, ""), left.Host, right.Host)
	k.addName(kind(report.BuildHost, ""), left.User, right.User)
	k.addEscaped(kind(report.BuildHost, ""), left.Kernel, right.Kernel)
	k.addUmask(kind(report.BuildHost, ""), left.Umask, right.Umask)
	k.addEscaped(kind(report.Timestamp, variant.TimeZone), left.Zone, right.Zone)
	k.addEscaped(kind(report.Locale, ""), left.Locale, right.Locale)
	k.addEscaped(kind(report.Locale, ""), beforeDot(left.Locale), beforeDot(right.Locale))
	if left.Revision != "" && right.Revision != "" && len(k.revisions) < maxTimes {
		k.revisions = append(k.revisions, Hit{kind(report.VCSRevision, ""), left.Revision, right.Revision})
	}
	if left.Jobs > 0 && right.Jobs > 0 && left.Jobs != right.Jobs {
		k.jobs = append(k.jobs, Hit{kind(report.BuildHost, variant.Jobs), strconv.Itoa(left.Jobs), strconv.Itoa(right.Jobs)})
	}
	if left.HasTime() && right.HasTime() && len(k.times) < maxTimes {
		k.addZones(kind(report.Timestamp, variant.TimeZone), left, right)
		k.times = append(k.times, buildTimes{[2]calendar.Window{windowOf(left), windowOf(right)}, basis})
	}
	if basis != Proven {
		return
	}
	if differ(left.Zone, right.Zone) {
		k.zones = [2]*time.Location{left.Location(), right.Location()}
	}
	k.otherLocales = differ(left.Locale, right.Locale)
}

func differ(left, right string) bool { return left != "" && right != "" && left != right }

func windowOf(f facts.Facts) calendar.Window { return calendar.NewWindow(f.Time, f.End, f.Location()) }

// Learn notes that two values differ for the given cause, so that they are recognised elsewhere.
func (k *Knowledge) Learn(cause report.Cause, left, right string) {
	switch cause {
	case report.Timestamp, report.FileMTime:
		l, _ := calendar.Read(left)
		r, _ := calendar.Read(right)
		if l.Year > 0 && r.Year > 0 && l.Clock && r.Clock {
			k.AddFacts(factsAround(l.Unix()), factsAround(r.Unix()), Guessed)
		}
	case report.BuildPath:
		k.addFolder(Kind{Cause: cause, Basis: Stated}, left, right)
	case report.VCSRevision:
		k.AddFacts(facts.Facts{Revision: left}, facts.Facts{Revision: right}, Stated)
	case report.Toolchain, report.RandomID:
		k.add(Kind{Cause: cause, Basis: Stated}, left, right)
	case report.BuildHost, report.FileOwner:
		separates := func(r rune) bool { return strings.ContainsRune("@/: ", r) }
		l, r := strings.FieldsFunc(left, separates), strings.FieldsFunc(right, separates)
		for i := 0; i < len(l) && len(l) == len(r); i++ {
			if scan.Some(l[i], scan.IsLetter) && scan.Some(r[i], scan.IsLetter) {
				k.addName(Kind{Cause: report.BuildHost, Basis: Stated}, l[i], r[i])
			}
		}
	}
}

// factsAround describes a build that was under way at a time.
func factsAround(seconds int64) facts.Facts {
	return facts.Facts{Time: time.Unix(seconds-calendar.Hour, 0).UTC(), End: time.Unix(seconds+calendar.Hour, 0).UTC()}
}

// insideBothBuilds reports whether two paths differ only below a build path that is known to be the same.
func (k *Knowledge) insideBothBuilds(left, right string) bool {
	return len(k.sharedPath) > 1 && strings.HasPrefix(left, k.sharedPath+"/") && strings.HasPrefix(right, k.sharedPath+"/")
}
