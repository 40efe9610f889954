package rules

import "bindiff/internal/explain/scan"

// A number in any form that its label calls the time of the build.
var labelledTimeRule = rule{
	name: "labelled-time", apply: (*Reader).labelledTime,
	matches: []string{"timestamp: ⟦0x6553f100¦0x6760ffc5⟧", "BUILD_YEAR ⟦2023¦2024⟧"},
	rejects: []string{"year ⟦2023¦2024⟧"},
}

var (
	stampWords = scan.Words("timestamp datestamp epoch mtime builddate buildtime")
	timeWords  = scan.Words("date time year stamp")
)

func (r *Reader) labelledTime() bool {
	back, left, right := r.token(func(c byte) bool { return scan.IsHex(c) || c == 'x' || c == ':' || c == '-' })
	if len(left) < len("2023") || len(left) != len(right) || !scan.IsDigit(left[0]) || !scan.IsDigit(right[0]) {
		return false
	}
	words := scan.LastWords(r.cues(back), 2)
	oneWord := stampWords.HasAny(scan.LastWords(words, 1)) && len(left) >= len("20231114")
	twoWords := len(words) == 2 && tellsOfMaking(words[:1]) && timeWords.Has(words[1])
	return (oneWord || twoWords) && r.accept(back, left, right, stamp)
}
