package rules

import (
	"strconv"
	"strings"

	"bindiff/internal/explain/calendar"
	"bindiff/internal/explain/scan"
)

// Seconds since 1970, or their thousandths, millionths or billionths. Both lie between 2008 and
// 2036, at most three years apart, and no label calls them a quantity.
var epochRule = rule{
	name: "epoch", apply: (*Reader).epoch,
	matches: []string{"BUILD_TIMESTAMP ⟦1700000000¦1734410181⟧", `"builtAt": ⟦1700000000123¦1734410181456⟧,`},
	rejects: []string{"max_size = ⟦1500000000¦1510000000⟧", "⟦1073741824¦1610612736⟧"},
}

func (r *Reader) epoch() bool {
	const digits = 10
	back, left, right := r.token(func(c byte) bool { return scan.IsDigit(c) || c == '.' })
	if dot := strings.LastIndexByte(left[:back], '.'); dot >= 0 && dot != digits { // the last part of a version
		back, left, right = back-dot-1, left[dot+1:], right[dot+1:]
	}
	var seconds [2]int64
	values := [2]string{left, right}
	for side, value := range values {
		n := scan.Span(value, 0, scan.IsDigit)
		if n < digits || n > digits+9 || (n-digits)%3 != 0 {
			return false
		}
		if n == digits && scan.ByteAt(value, n) == '.' && scan.IsDigit(scan.ByteAt(value, n+1)) {
			n = scan.Span(value, n+1, scan.IsDigit)
		}
		values[side] = value[:n]
		seconds[side], _ = strconv.ParseInt(value[:digits], 10, 64) // ten digits always fit
	}
	inHash := scan.IsHex(r.previous(back)) && scan.IsHex(r.previous(back+1)) && scan.IsHex(r.previous(back+2))
	if inHash || !LikelyTimes(seconds) || r.cuedBy(quantityWords, back, 2) {
		return false
	}
	return r.acceptTime(back, values[leftSide], values[rightSide], stamp)
}

var quantityWords = scan.Words("size length len bytes limit max maximum min count total offset seed crc checksum hash serial id phone mask capacity")

// LikelyTimes reports whether two numbers can be the times of two builds, in seconds since 1970.
func LikelyTimes(seconds [2]int64) bool {
	const earliest, latest = 1_200_000_000, 2_100_000_000
	const maxApart = 3 * 365 * calendar.Day // test rebuilds run with their clock more than a year ahead
	low, high := min(seconds[0], seconds[1]), max(seconds[0], seconds[1])
	return earliest <= low && high <= latest && high-low <= maxApart
}
