package calendar

import "time"

// Lengths of time, in seconds.
const (
	Hour = 3600
	Day  = 24 * Hour
)

// Respells reports whether two moments have the same fields, in other words or another layout.
func (m *Moment) Respells(other *Moment) bool {
	apart := other.Local() - m.Local()
	relaid := m.Layout != other.Layout
	sameFields := apart == 0 && m.fraction == other.fraction
	sameZone := m.zone == other.zone || relaid && (m.zone == "" || other.zone == "")
	swapped := m.Month == other.Day && m.Day == other.Month && m.Year == other.Year && apart%Day == 0
	return sameFields && sameZone || relaid && swapped
}

// OtherLanguage reports whether two moments name their months or weekdays in different languages.
func (m *Moment) OtherLanguage(other *Moment) bool {
	named := m.languages != 0 && other.languages != 0
	return named && (m.languages&other.languages == 0 || m.lowerCase != other.lowerCase)
}

// ZonesApart reports whether two moments can be one instant in two zones.
func (m *Moment) ZonesApart(other *Moment) bool {
	if !m.Clock || !other.Clock || m.fraction != other.fraction {
		return false
	}
	apart := other.Local() - m.Local()
	if m.hasOffset && other.hasOffset {
		shift := 60 * int64(other.offset-m.offset)
		return apart == shift || m.Day == 0 && (apart-shift)%Day == 0
	}
	otherZone := m.zone != other.zone
	apart = max(apart, -apart)
	// Zones reach from UTC-12 to UTC+14, and none that is off the hour is less than 3 hours from UTC.
	switch {
	case !otherZone && (m.zone != "" || apart == 0), apart > 26*Hour, apart == Day:
		return false
	case apart%Hour == 0:
		return true
	}
	return (m.seconds || otherZone) && apart%(Hour/4) == 0 && apart > 3*Hour
}

// SameInstant reports whether two dates with times of day are one instant, as two zones show it.
func (m *Moment) SameInstant(other *Moment, zones [2]*time.Location) bool {
	instant := func(m *Moment, zone *time.Location) (int64, bool) {
		t := time.Date(m.Year, time.Month(m.Month), m.Day, m.hour, m.minute, m.second, 0, zone)
		return t.Unix(), m.Year > 0 && m.Clock && (!m.hasOffset || m.Unix() == t.Unix())
	}
	left, leftOK := instant(m, zones[0])
	right, rightOK := instant(other, zones[1])
	return leftOK && rightOK && left == right && m.fraction == other.fraction
}

// DaysApart returns by how many days two dates without times of day differ, and otherwise 0.
func (m *Moment) DaysApart(other *Moment) int64 {
	if m.Clock || other.Clock || m.Day == 0 || other.Day == 0 {
		return 0
	}
	apart := other.Local() - m.Local()
	return max(apart, -apart) / Day
}
