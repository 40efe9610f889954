package rules

import (
	"strconv"
	"strings"

	"bindiff/internal/explain/scan"
)

// The length of a string, written in digits before it, as in PHP's serialize, bencode and netstrings.
// It has no cause of its own: it follows from the change in the string, which is judged next.
var lengthRule = rule{
	name: "length", apply: (*Reader).length,
	matches: []string{`s:⟦5¦7⟧:"ababababab`},
	rejects: []string{`s:⟦5¦7⟧:"hello";i:1;`, "⟦12¦13⟧:30"},
}

func (r *Reader) length() bool {
	const shortest, agreement = 4, 2
	back, left, right := r.token(scan.IsDigit)
	var rests [2]string
	for side, digits := range [2]string{left, right} {
		text, ok := strings.CutPrefix(r.text[side][r.at[side]-back+len(digits):], ":")
		text = strings.TrimPrefix(text, `"`)
		n, err := strconv.Atoi(digits)
		if !ok || err != nil || n < shortest || n > len(text) {
			return false
		}
		rests[side] = text[n:]
	}
	inStep := rests[leftSide] == rests[rightSide] || scan.CommonPrefix(rests[leftSide], rests[rightSide]) >= agreement
	return inStep && r.accept(back, left, right, Kind{})
}
