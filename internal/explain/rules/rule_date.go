package rules

import (
	"strings"
	"unicode/utf8"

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
	rejects: []string{"Version: ⟦20230311¦20240203⟧", "expires on ⟦28 May 2026¦28 June 2027⟧", "timeout = ⟦00:00:30¦00:01:00⟧", "https://example.org/⟦2023-11-14¦2024-12-17⟧"},
}

var (
	expiryWords   = scan.Words("expires expire expiry expiration deadline sunset eol")
	periodWords   = scan.Words("timeout duration interval delay period ttl lifetime schedule")
	scheduleWords = scan.Words("every daily")
	snapshotWords = scan.Words("git svn hg bzr cvs v")
	versionWords  = scan.Words("version release")
)

func (r *Reader) date() bool {
	const longest = 64
	for side, text := range r.text {
		if !scan.Some(text[max(0, r.at[side]-longest/2):min(len(text), r.at[side]+longest/2)], scan.IsDigit) {
			return false
		}
	}
	for back := min(r.back, longest); back >= 0; back-- {
		left, right := r.from(back)
		if !startsDate(r.previous(back), left) || !startsDate(r.previous(back), right) {
			continue
		}
		l, n := calendar.Read(left)
		if n == 0 || n < back || r.isSetting(back, &l) || r.isRelease(back, &l) {
			continue
		}
		if m, k := calendar.Read(right); k > 0 && r.acceptTime(back, left[:n], right[:k], momentKinds(&l, &m)...) {
			return true
		}
	}
	return false
}

// acceptTime is accept for a time, by the words before it. An expiry date is a setting. In a text
// file, a time that nothing ties to the build is tentative.
func (r *Reader) acceptTime(back int, left, right string, kinds ...Kind) bool {
	words := r.cues(back)
	if kinds[0] == stamp && expiryWords.HasAny(scan.LastWords(words, 3)) {
		return false
	}
	tied := tellsOfMaking(words) || stampWords.HasAny(words) || timeWords.HasAny(scan.LastWords(words, 1))
	if len(r.Head) > 0 && !tied {
		for i := range kinds {
			kinds[i].Tentative = kinds[i] == stamp
		}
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
