package calendar

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A Window is the time in which one build ran.
type Window struct {
	dates   [2]int64 // the first and the last second since 1970 that a date may stand for
	clock   [2]int64 // likewise for a time of day without a date
	offsets []int64  // of the zones in which the build may have written times, in seconds east of UTC
}

// NewWindow returns the window of a build in a zone. If its start or its end is zero, it may have
// lasted a day, though a bare time of day counts only for an hour.
func NewWindow(start, end time.Time, zone *time.Location) Window {
	from, to := start.Unix(), end.Unix()
	w := Window{dates: [2]int64{from, to}, clock: [2]int64{from, to}, offsets: []int64{0}}
	switch {
	case end.IsZero():
		w.dates[1], w.clock[1] = from+Day, from+Hour
	case start.IsZero():
		w.dates[0], w.clock[0] = to-Day, to-Hour
	}
	for _, t := range [...]time.Time{start, end, time.Unix(w.dates[0], 0).In(zone), time.Unix(w.dates[1], 0).In(zone)} {
		if _, offset := t.Zone(); !slices.Contains(w.offsets, int64(offset)) {
			w.offsets = append(w.offsets, int64(offset))
		}
	}
	return w
}

// HoldsUnix reports whether so many seconds since 1970 lie in the window.
func (w *Window) HoldsUnix(seconds int64) bool { return w.dates[0] <= seconds && seconds <= w.dates[1] }

// Holds reports whether the build's clock can have shown a moment, as far as that is spelled out.
func (w *Window) Holds(m *Moment) bool {
	if m.hasOffset {
		return w.holdsIn(m, 60*int64(m.offset))
	}
	return slices.ContainsFunc(w.offsets, func(offset int64) bool { return w.holdsIn(m, offset) })
}

func (w *Window) holdsIn(m *Moment, offset int64) bool {
	bounds := w.dates
	if m.Year == 0 && m.Month == 0 {
		bounds = w.clock
	}
	first, last := time.Unix(bounds[0]+offset, 0).UTC(), time.Unix(bounds[1]+offset, 0).UTC()
	// The larger parts that the moment lacks are those of either end, or of the second day.
	return slices.ContainsFunc([]time.Time{first, last, first.AddDate(0, 0, 1)}, func(near time.Time) bool {
		start, end := m.period(near)
		return !start.After(last) && end.After(first)
	})
}

// period returns the stretch of local time that a moment names, taking the year or the date from
// near if it has none.
func (m *Moment) period(near time.Time) (start, end time.Time) {
	year, month, day := cmp.Or(m.Year, near.Year()), time.Month(max(m.Month, 1)), max(m.Day, 1)
	if m.Year == 0 && m.Month == 0 {
		year, month, day = near.Date()
	}
	start = time.Date(year, month, day, m.hour, m.minute, m.second, 0, time.UTC)
	switch {
	case m.seconds:
		return start, start.Add(time.Second)
	case m.wholeHour:
		return start, start.Add(time.Hour)
	case m.Clock:
		return start, start.Add(time.Minute)
	case m.Day > 0:
		return start, start.AddDate(0, 0, 1)
	case m.Month > 0:
		return start, start.AddDate(0, 1, 0)
	}
	return start, start.AddDate(1, 0, 0)
}

// HoldsAnyOrder is Holds for a date in digits, whose day may also be its month, or its year if that
// is short, and for a time in either half of the day.
func (w *Window) HoldsAnyOrder(m *Moment) bool {
	const century = 2000
	afternoon := *m
	afternoon.hour = m.hour%12 + 12
	if w.Holds(m) || m.EitherHalf && w.Holds(&afternoon) {
		return true
	}
	if strings.ContainsAny(m.Layout, "M年년") || strings.HasPrefix(m.Layout, "Y") || m.Day == 0 {
		return false
	}
	swapped, reversed := *m, *m
	swapped.Month, swapped.Day = m.Day, m.Month
	reversed.Year, reversed.Day = century+m.Day, m.Year-century
	return m.Day <= 12 && w.Holds(&swapped) || strings.Contains(m.Layout, "y") && w.Holds(&reversed)
}

// LooseLayouts are spellings that say too little to be told from other text, unless a window holds
// them. Longer ones come first.
var LooseLayouts = []string{
	"YNDHIS", "YNDHI", "YNDH", "YND", "yNDHIS", "yNDHI", "yNDH", "yND", "DNY", "NDY", "DNy", "NDy", "YN",
	"Y-N-D H", "Y N D", "Y.m.d", "y.N.D", "y-N-D", "y/N/D", "d.m.y", "m/d/y", "d/m/y", "d M y", "Y-N", "Y.N", "Y/N", "N/Y", "Y",
	"M d", "d M", "M", "h",
}

// ReadLayout returns the moment in one layout that text starts with, and its length, or 0.
func ReadLayout(text, layout string) (Moment, int) {
	d := dateReader{text: text}
	if !d.read(layout) || !d.ends() || d.weak && d.Day == 0 {
		return Moment{}, 0
	}
	return d.Moment, d.at
}
