package rules

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"bindiff/diff/report"
	"bindiff/internal/explain/calendar"
	"bindiff/internal/explain/scan"
	"bindiff/internal/explain/variant"
)

// A date or a time of day on both sides, in any spelling that package calendar reads. One instant
// in two zones, languages or layouts is blamed on those. A version, an expiry date, a duration or
// part of a web address is content.
var dateRule = rule{
	name: "date", apply: (*Reader).date,
	matches: []string{"built ⟦Nov 14 2023¦Dec 17 2024⟧", "⟦2023-11-14T22:13:20+00:00¦2023-11-15T03:43:20+05:30⟧", "⟦March¦mars⟧ 2021"},
	rejects: []string{"Version: ⟦20230311¦20240203⟧", "expires on ⟦28 May 2026¦28 June 2027⟧", "created < '⟦2020-01-01¦2024-01-01⟧'", "notAfter=⟦2026-05-28¦2027-06-28⟧", "timeout = ⟦00:00:30¦00:01:00⟧", "https://example.org/⟦2023-11-14¦2024-12-17⟧"},
}

var (
	expiryWords   = scan.Words("expires expire expired expiry expiration deadline sunset eol until till notafter cutoff due valid")
	periodWords   = scan.Words("timeout duration interval delay period ttl lifetime schedule")
	scheduleWords = scan.Words("every daily")
	snapshotWords = scan.Words("git svn hg bzr cvs v")
	versionWords  = scan.Words("version release")
)

func (r *Reader) date() bool {
	for side, text := range r.text {
		if !scan.Some(text[max(0, r.at[side]-longestDate/2):min(len(text), r.at[side]+longestDate/2)], scan.IsDigit) {
			return false
		}
	}
	for back := range r.dateStarts() {
		d, ok := r.readDates(back)
		if !ok || r.isSetting(back, &d.left) || r.isRelease(back, &d.left) {
			continue
		}
		if r.acceptTime(back, d.leftText, d.rightText, r.Known.dateKinds(&d)...) {
			return true
		}
	}
	return false
}

const longestDate = 64

// dateStarts yields how far back a date that covers the change may start, the farthest first.
func (r *Reader) dateStarts() iter.Seq[int] {
	return func(yield func(int) bool) {
		for back := min(r.back, longestDate); back >= 0; back-- {
			left, right := r.from(back)
			previous := r.previous(back)
			if startsDate(previous, left) && startsDate(previous, right) && !yield(back) {
				return
			}
		}
	}
}

// A datePair is a moment on each side, with its text.
type datePair struct {
	left, right         calendar.Moment
	leftText, rightText string
}

// readDates reads two different moments that start back bytes before the change.
func (r *Reader) readDates(back int) (d datePair, ok bool) {
	left, right := r.from(back)
	var n, k int
	if d.left, n = calendar.Read(left); n == 0 || n < back {
		return d, false
	}
	d.right, k = calendar.Read(right)
	d.leftText, d.rightText = left[:withEmptyHalf(left, n, right, k)], right[:withEmptyHalf(right, k, left, n)]
	d.left.EitherHalf, d.right.EitherHalf = len(d.leftText) > n, len(d.rightText) > k
	return d, k > 0 && d.leftText != d.rightText
}

// withEmptyHalf extends a time of n bytes over the space that is left where a locale has no AM or PM.
func withEmptyHalf(text string, n int, other string, otherLength int) int {
	spaces := scan.Span(text, n, scan.IsSpace) - n
	otherSpaces := scan.Span(other, otherLength, scan.IsSpace) - otherLength
	if scan.HasAnySuffix(other[:otherLength], " AM", " PM") && spaces == otherSpaces+1 {
		return n + 1
	}
	return n
}

// dateKinds tells why two dates differ that are not the builds' own. One instant in the builds' two
// zones or locales is proven.
func (k *Knowledge) dateKinds(d *datePair) []Kind {
	kinds := momentKinds(&d.left, &d.right)
	zoned := k.zones[leftSide] != nil
	switch days := d.left.DaysApart(&d.right); {
	case kinds[0] == locale:
		if k.otherLocales && d.left.Local() == d.right.Local() {
			kinds[0].Basis = Proven
		}
	case zoned && d.left.SameInstant(&d.right, k.zones):
		kinds[0] = Kind{report.Timestamp, variant.TimeZone, Proven}
		if len(kinds) > 1 && k.otherLocales {
			kinds[1].Basis = Proven
		}
	case zoned && (days == 1 || days == 2): // zones are up to 26 hours apart
		kinds[0].Variant = variant.TimeZone
	case days == 1:
		kinds[0].Variant = variant.NextDay
	}
	return kinds
}

// acceptTime is accept for a time, by the words before it. An expiry date, or one that something is
// compared with, is a setting. In a text file, a time that nothing ties to the build is tentative.
func (r *Reader) acceptTime(back int, left, right string, kinds ...Kind) bool {
	if otherInstant := kinds[0] == stamp || kinds[0].Variant == variant.NextDay; !otherInstant {
		return r.accept(back, left, right, kinds...)
	}
	words := r.cues(back)
	compared := scan.HasAnySuffix(strings.TrimRight(r.before(back), `"' `), " <", " >", " <=", " >=")
	notAfter := slices.Equal(scan.LastWords(words, 2), []string{"not", "after"})
	if compared || notAfter || expiryWords.HasAny(scan.LastWords(words, 3)) {
		return false
	}
	tied := tellsOfMaking(words) || stampWords.HasAny(words) || timeWords.HasAny(scan.LastWords(words, 1))
	if len(r.Head) > 0 && !tied {
		kinds[0].Basis = Tentative
	}
	return r.accept(back, left, right, kinds...)
}

func startsDate(previous byte, text string) bool {
	if c := scan.ByteAt(text, 0); !scan.IsDigit(c) {
		return scan.IsWord(c) && !scan.IsWord(previous) && utf8.RuneStart(c)
	}
	return !scan.IsDigit(previous)
}

// isSetting reports whether what reads as a bare time of day is a duration, a schedule or the end of
// a hardware address.
func (r *Reader) isSetting(back int, m *calendar.Moment) bool {
	if m.Year != 0 || m.Month != 0 {
		return false
	}
	rest, _ := r.from(back)
	inAddress := r.previous(back) == ':' && scan.IsHex(r.previous(back+1)) && r.previous(back+3) == ':'
	scheduled := scheduleWords.HasAny(scan.LowerWords(rest[:min(len(rest), len("02:00:00 UTC every "))]))
	return inAddress || scheduled || r.cuedBy(periodWords, back, 2)
}

// isRelease reports whether a date is a version number, or part of a web address.
func (r *Reader) isRelease(back int, m *calendar.Moment) bool {
	if m.Clock {
		return false
	}
	lead := scan.Tail(r.before(back), ContextBytes)
	inURL := scan.HasAnySuffix(lead[:scan.SpanBack(lead, len(lead), isPath)], "http:", "https:")
	label := strings.ToLower(strings.TrimRight(lead, `"' =:`))
	switch {
	case inURL, scan.HasAnySuffix(label, "version", "version_number"), strings.HasSuffix(lead, "=="):
		return true
	case m.Layout != "YND" && m.Layout != "Y.N.D":
		return false
	case scan.IsName(r.previous(back)):
		return r.cuedBy(snapshotWords, back, 1) && scan.IsLetter(r.previous(back))
	}
	inDependency := strings.HasSuffix(lead, "= ") && strings.Contains(lead, "(")
	return inDependency || r.cuedBy(versionWords, back, 1)
}

// momentKinds tells why two spellings of a moment differ.
func momentKinds(left, right *calendar.Moment) []Kind {
	if left.Respells(right) {
		return []Kind{locale}
	}
	kinds := []Kind{stamp}
	if left.ZonesApart(right) {
		kinds[0].Variant = variant.TimeZone
	}
	if left.OtherLanguage(right) {
		kinds = append(kinds, locale)
	}
	return kinds
}

// TimeKinds tells why two texts that are known to be times differ.
func TimeKinds(left, right string) []Kind {
	l, n := calendar.Read(left)
	r, k := calendar.Read(right)
	if n == 0 || k == 0 || left[:n] == right[:k] {
		return []Kind{stamp}
	}
	return momentKinds(&l, &r)
}
