package rules

import (
	"regexp"
	"strconv"

	"bindiff/internal/explain/scan"
)

// A time as Emacs Lisp prints it: the seconds in two halves of 16 bits, then microseconds and picoseconds.
var emacsTimeRule = rule{
	name: "emacs-time", apply: (*Reader).emacsTime,
	matches: []string{"(defconst when '(⟦27439 44582 173692 987000¦27964 25382 281559 791000⟧))"},
	rejects: []string{"'(⟦1 2 3 4¦1 2 3 5⟧)"},
}

var emacsTime = regexp.MustCompile(`^(\d{5}) (\d{1,5}) \d{1,6} \d{1,6}$`)

func (r *Reader) emacsTime() bool {
	back, left, right := r.token(func(c byte) bool { return scan.IsDigit(c) || c == ' ' })
	if r.previous(back) != '(' {
		return false
	}
	var seconds [2]int64
	for side, text := range [2]string{left, right} {
		halves := emacsTime.FindStringSubmatch(text)
		if halves == nil {
			return false
		}
		high, _ := strconv.ParseInt(halves[1], 10, 64) // five digits always fit
		low, _ := strconv.ParseInt(halves[2], 10, 64)
		seconds[side] = high<<16 + low
	}
	if known, ok := r.Known.Number(uint64(seconds[leftSide]), uint64(seconds[rightSide])); ok {
		return r.accept(back, left, right, known.Kind)
	}
	return LikelyTimes(seconds) && r.accept(back, left, right, stamp)
}
