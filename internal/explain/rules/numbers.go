package rules

import (
	"math"
	"math/bits"
	"strconv"
	"time"

	"bindiff/diff/report"
	"bindiff/internal/explain/calendar"
)

// Number explains two integers, from data or from an instruction, as facts of the builds: seconds
// since 1970, finer or as a float, a date in packed digits such as 2026122522, a year, or the number of jobs.
func (k *Knowledge) Number(left, right uint64) (Hit, bool) {
	if len(k.times)+len(k.jobs) == 0 {
		return Hit{}, false
	}
	l, r := strconv.FormatUint(left, 10), strconv.FormatUint(right, 10)
	for i := range k.times {
		built := &k.times[i]
		for _, unit := range [...]uint64{1, 1e3, 1e6, 1e9} {
			if seconds := [2]int64{int64(left / unit), int64(right / unit)}; built.hold(seconds) {
				return EpochHit(seconds, built.basis), true
			}
		}
		if seconds := [2]int64{floatSeconds(left), floatSeconds(right)}; built.hold(seconds) {
			return EpochHit(seconds, built.basis), true
		}
		if n, m := built.looseDates(l, r, len(l)); n == len(l) && m == len(r) {
			return Hit{built.kind(), l, r}, true
		}
	}
	for _, known := range k.jobs {
		if known.Left == l && known.Right == r {
			return Hit{uncuedJobs(known), l, r}, true
		}
	}
	return Hit{}, false
}

// floatSeconds reads 64 bits as a float, or returns 0 if that is no time.
func floatSeconds(bits uint64) int64 {
	if seconds := math.Float64frombits(bits); seconds > 0 && seconds < math.MaxUint32 {
		return int64(seconds)
	}
	return 0
}

// EpochHit is the hit for two times in seconds since 1970.
func EpochHit(seconds [2]int64, basis Basis) Hit {
	format := func(s int64) string { return time.Unix(s, 0).UTC().Format("2006-01-02 15:04:05 UTC") }
	return Hit{Kind{Cause: report.Timestamp, Basis: basis}, format(seconds[leftSide]), format(seconds[rightSide])}
}

// LikelyTimes reports whether two numbers can be the times of two builds, in seconds since 1970.
func LikelyTimes(seconds [2]int64) bool {
	const earliest, latest = 1_200_000_000, 2_100_000_000
	const maxApart = 3 * 365 * calendar.Day // test rebuilds run with their clock more than a year ahead
	low, high := min(seconds[0], seconds[1]), max(seconds[0], seconds[1])
	return earliest <= low && high <= latest && high-low <= maxApart
}

// PlainlyTimes is LikelyTimes for numbers that nothing marks as times. They must be from 2020 or
// later, and not be what an edit leaves: two round numbers, or neighbours.
func PlainlyTimes(seconds [2]int64) bool {
	const earliest, roundDecimal, roundBinary = 1_577_836_800, 10_000, 0x10000
	left, right := seconds[leftSide], seconds[rightSide]
	round := left%roundDecimal == 0 && right%roundDecimal == 0 || left%roundBinary == 0 || right%roundBinary == 0
	neighbours := max(left-right, right-left) == 1 || bits.OnesCount64(uint64(left^right)) == 1
	return LikelyTimes(seconds) && min(left, right) >= earliest && !round && !neighbours
}
