package rules

import (
	"strconv"

	"bindiff/diff/report"
	"bindiff/internal/explain/calendar"
	"bindiff/internal/explain/scan"
)

// A time that lies within each side's build needs no cue, and may be in a form that says too little
// by itself: a bare year, packed digits, a month's name. It is read in the build's zone and in UTC.
var knownTimeRule = rule{
	name: "known-time", apply: (*Reader).knownTime,
	matches: []string{
		"Version: 1.0+⟦20231114¦20241219⟧", "⟦2023111422¦2024121914⟧", "(c) 1999-⟦2023¦2024⟧", "⟦14/11/23¦19/12/24⟧", "in ⟦November¦December⟧",
		"at ⟦22:15¦14:30⟧", "⟦Nov 14 2023 22:13:20¦Dec 19 2024 00:24:51⟧", "id=⟦1700000000123¦1734567891456⟧", "⟦0x6553f100¦0x676367d3⟧",
	},
	rejects: []string{"⟦2020-01-01¦2024-01-01⟧", "⟦2023-01-01¦2024-01-01⟧", "⟦20241219¦20231114⟧", "at ⟦23:15¦14:30⟧", "⟦1700000000¦1734667891⟧"},
}

func (r *Reader) knownTime() bool {
	for i := range r.Known.times {
		if built := &r.Known.times[i]; r.knownEpoch(built) || built.basis >= Stated && r.knownDate(built) {
			return true
		}
	}
	return false
}

func (b *buildTimes) kind() Kind { return Kind{Cause: report.Timestamp, Basis: b.basis} }

func (b *buildTimes) hold(seconds [2]int64) bool {
	return b.windows[leftSide].HoldsUnix(seconds[leftSide]) && b.windows[rightSide].HoldsUnix(seconds[rightSide])
}

func (r *Reader) knownEpoch(built *buildTimes) bool {
	if back, values, seconds, ok := r.readEpochs(); ok && built.hold(seconds) {
		return r.accept(back, values[leftSide], values[rightSide], built.kind())
	}
	back, left, right := r.token(scan.IsHex)
	if min(len(left), len(right)) < len("6553f100") {
		return false
	}
	l, _ := strconv.ParseInt(left, 16, 64) // too long a number is in no window
	m, _ := strconv.ParseInt(right, 16, 64)
	return built.hold([2]int64{l, m}) && r.accept(back, left, right, built.kind())
}

func (r *Reader) knownDate(built *buildTimes) bool {
	for back := range r.dateStarts() {
		if dates, ok := r.readDates(back); ok {
			// A whole date decides. That its year alone is the build's says nothing.
			held := built.windows[leftSide].HoldsAnyOrder(&dates.left) && built.windows[rightSide].HoldsAnyOrder(&dates.right)
			return held && r.accept(back, dates.leftText, dates.rightText, dates.builtKinds(built.basis)...)
		}
		left, right := r.from(back)
		if l, m := built.looseDates(left, right, back); l > 0 && r.accept(back, left[:l], right[:m], built.kind()) {
			return true
		}
	}
	return false
}

// looseDates measures the builds' times at the start of two texts, if both have one loose layout.
func (b *buildTimes) looseDates(left, right string, shortest int) (int, int) {
	if !scan.IsDigit(scan.ByteAt(left, 0)) && !calendar.StartsWithMonth(left) {
		return 0, 0
	}
	for _, layout := range calendar.LooseLayouts {
		l, n := calendar.ReadLayout(left, layout)
		if n == 0 || !b.windows[leftSide].Holds(&l) {
			continue
		}
		if m, k := calendar.ReadLayout(right, layout); k > 0 && max(n, k) >= shortest && b.windows[rightSide].Holds(&m) {
			return n, k
		}
	}
	return 0, 0
}

// builtKinds tells why two dates differ that are each their build's. The clock is to blame, even
// if the zones differ too.
func (d *datePair) builtKinds(basis Basis) []Kind {
	kinds := []Kind{{Cause: report.Timestamp, Basis: basis}}
	if d.left.OtherLanguage(&d.right) {
		kinds = append(kinds, Kind{Cause: report.Locale, Basis: basis})
	}
	return kinds
}
