package rules

import (
	"strings"

	"bindiff/diff/report"
)

// A line that ends in CRLF on one side and in LF on the other.
var lineEndingRule = rule{
	name: "line-ending", apply: (*Reader).lineEnding,
	matches: []string{"text⟦¦\r⟧"},
	rejects: []string{"a⟦¦\r⟧b", "text⟦¦ ⟧"},
}

func (r *Reader) lineEnding() bool {
	left, right := r.from(0)
	ends := func(s string) bool { return s == "" || s[0] == '\n' }
	switch {
	case strings.HasPrefix(left, "\r") && ends(left[1:]) && ends(right):
		r.at[leftSide]++
		r.result.Hits = append(r.result.Hits, Hit{Kind{Cause: report.LineEndings}, "CRLF", "LF"})
	case strings.HasPrefix(right, "\r") && ends(right[1:]) && ends(left):
		r.at[rightSide]++
		r.result.Hits = append(r.result.Hits, Hit{Kind{Cause: report.LineEndings}, "LF", "CRLF"})
	default:
		return false
	}
	return true
}
