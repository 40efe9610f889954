// Package calendar reads dates and times of day, as programs and locales spell them.
package calendar

import (
	"strings"
	"time"

	"bindiff/internal/explain/scan"
)

// A Moment is a date, a time of day or both, as a text spells it. Absent parts are zero.
type Moment struct {
	Year, Month, Day     int
	hour, minute, second int
	fraction             string
	Clock, seconds       bool // it has a time of day, and that has seconds
	wholeHour            bool // its time of day has no minutes
	// EitherHalf says that the hour may be of the afternoon, in a locale that has no word for that.
	EitherHalf bool
	zone       string
	offset     int // minutes east of UTC
	hasOffset  bool

	languages uint32 // those that have all its names; 0 if it has none
	lowerCase bool   // the month's name starts with a small letter
	weak      bool   // an abbreviation that may be an ordinary word
	Layout    string // of the date, in the letters that are described below
}

// Layouts of dates: Y is a year, y one of two digits, m a month's number, M its name, d a day, h a
// time of day. N, D, H, I and S are a month, a day, an hour, a minute and a second of two digits.
// A space is any of the separators
// between words. A layout that starts with "!" counts only next to a time of day.
var (
	yearFirst = []string{"Y-m-d", "Y/m/d", "Y.N.D", "Y_N_D", "!Y:N:D", "YND", "Y-M-d", "Y/M/d", "Y M d", "Y M", "Y年m月d日", "Y년m월d일", "!Y. m. d."}
	dayFirst  = []string{
		"d M h Y", "d M Y", "d-M-Y", "d/M/Y", "d-M-y", "dMY", "!d M y", "!d M", "d.m.Y", "m/d/Y", "d/m/Y", "D-N-Y", "N-D-Y",
		"N/D/y", "D/N/y", "D. N. y", "!m/d/y", "!d/m/y", "!d.m.y", "!D-N-y", "!y-N-D",
	}
	nameFirst = []string{"M d h Y", "M d Y", "M-d-Y", "!M d", "M Y"}
)

// A dateReader reads a moment from the start of a text. A failed step leaves it in any state, so
// callers try steps on a copy.
type dateReader struct {
	Moment
	text string
	at   int
}

// Read returns the longest moment that text starts with, and its length, or 0.
func Read(text string) (Moment, int) {
	const longest = 96
	start := dateReader{text: text[:min(len(text), longest)]}
	best := start.dateAndTime()
	if d := start; d.weekday() && d.gap() {
		short := d.at <= len("on ") // too like an ordinary word, unless all of date's output follows
		if dated := d.dateAndTime(); dated.at > best.at && (dated.Clock || !short) {
			best = dated
		}
	}
	if d := start; best.at == 0 && d.timeOfDay() {
		if next := d; next.gap() {
			if day := next; day.weekday() && day.gap() && day.date().at > 0 {
				next = day
			}
			best = next.date()
		}
		duration := text[1] == ':' && d.at <= len("1:02:03")
		if best.at == 0 && (d.seconds && !duration || d.zone != "") {
			best = d
		}
	}
	return best.Moment, best.at
}

func (d dateReader) layouts() []string {
	switch digits := scan.Span(d.text, d.at, scan.IsDigit) - d.at; {
	case digits == 4 && d.peek(4) == '-' && scan.IsDigit(d.peek(5)):
		return yearFirst[:1]
	case digits >= 4:
		return yearFirst
	case digits > 0:
		return dayFirst
	}
	if word, _ := readCalendarWord(d.text[d.at:]); word.month > 0 {
		return nameFirst
	}
	return nil
}

// date reads the first layout that fits. The result is at 0 if none does.
func (d dateReader) date() dateReader {
	for _, layout := range d.layouts() {
		if next := d; next.read(strings.TrimPrefix(layout, "!")) && next.ends() {
			return next
		}
	}
	return dateReader{}
}

// dateAndTime reads a date with any time of day after it. The result is at 0 if there is none.
func (d dateReader) dateAndTime() (best dateReader) {
	for _, layout := range d.layouts() {
		next := d
		pattern, needsClock := strings.CutPrefix(layout, "!")
		if !next.read(pattern) {
			continue
		}
		if !next.Clock {
			next.trailingTime()
		}
		glued := strings.HasSuffix(pattern, "y") && scan.IsLetter(next.peek(0))
		standsAlone := !needsClock && !glued && (!next.weak || next.Day > 0)
		if next.ends() && (next.Clock || standsAlone) && next.at > best.at {
			best = next
		}
	}
	return best
}

// ends reports whether no number goes on behind the moment.
func (d *dateReader) ends() bool { return !scan.IsDigit(d.peek(0)) }

func (d *dateReader) peek(ahead int) byte { return scan.ByteAt(d.text, d.at+ahead) }

func (d *dateReader) skip(text string) bool {
	if !strings.HasPrefix(d.text[d.at:], text) {
		return false
	}
	d.at += len(text)
	return true
}

func (d *dateReader) skipAny(texts ...string) bool {
	next := d.peek(0)
	for _, text := range texts {
		if text[0] == next && d.skip(text) {
			return true
		}
	}
	return false
}

// gap skips what stands between the words of a date.
func (d *dateReader) gap() bool {
	start := d.at
	d.skipAny(".", ")")
	for d.skipAny(" ", ",", "\u00a0", "\u202f", `\ `, "&nbsp;", "&#160;", "\t") {
		d.skipAny("de ", "of ", "at ", "um ", "à ", "on ", "kl. ", "г.", "- ", "@ ")
	}
	return d.at > start
}

func (d *dateReader) number(to *int, minDigits, maxDigits, low, high int) bool {
	value, n := 0, 0
	for ; n < maxDigits && scan.IsDigit(d.peek(n)); n++ {
		value = 10*value + int(d.peek(n)-'0')
	}
	*to, d.at = value, d.at+n
	return n >= minDigits && low <= value && value <= high
}

func (d *dateReader) read(layout string) bool {
	d.Layout = layout
	for _, item := range layout {
		if !d.item(item) {
			return false
		}
	}
	return true
}

func (d *dateReader) item(item rune) bool {
	switch item {
	case 'Y':
		return d.number(&d.Year, 4, 4, 1969, 2199)
	case 'y':
		ok := d.number(&d.Year, 2, 2, 0, 99)
		d.Year += 2000
		return ok && d.peek(0) != ':'
	case 'm':
		return d.number(&d.Month, 1, 2, 1, 12)
	case 'N':
		return d.number(&d.Month, 2, 2, 1, 12)
	case 'D':
		return d.number(&d.Day, 2, 2, 1, 31)
	case 'd':
		ok := d.number(&d.Day, 1, 2, 1, 31)
		d.skipAny("st", "nd", "rd", "th", "er")
		return ok
	case 'M':
		return d.monthName()
	case 'H':
		d.Clock, d.wholeHour = true, true
		return d.number(&d.hour, 2, 2, 0, 23)
	case 'I':
		d.wholeHour = false
		return d.number(&d.minute, 2, 2, 0, 59)
	case 'S':
		d.seconds = true
		return d.number(&d.second, 2, 2, 0, 60)
	case 'h':
		return d.timeOfDay()
	case ' ':
		return d.gap()
	case '-':
		return d.skipAny("-", `\-`)
	case '/':
		return d.skipAny("/", `\/`)
	case '年', '月', '년', '월':
		ok := d.skip(string(item))
		d.gap()
		return ok
	}
	return d.skip(string(item))
}

func (d *dateReader) speaks(languages uint32) {
	if d.languages&languages != 0 {
		languages &= d.languages
	}
	d.languages = languages
}

func (d *dateReader) monthName() bool {
	word, n := readCalendarWord(d.text[d.at:])
	d.Month, d.lowerCase = word.month, scan.IsLower(d.peek(0))
	d.weak = !word.full && d.peek(n) != '.' && (word.monthIn&english == 0 || d.lowerCase)
	d.speaks(word.monthIn)
	d.at += n
	return word.month > 0
}

func (d *dateReader) weekday() bool {
	d.skip("(")
	word, n := readCalendarWord(d.text[d.at:])
	d.speaks(word.weekdayIn)
	d.at += n
	d.skip("-feira")
	return word.weekdayIn != 0
}

// trailingTime reads a time of day behind a date, if there is one.
func (d *dateReader) trailingTime() {
	next := *d
	next.gap()
	if day := next; day.weekday() && day.gap() && day.timeOfDay() {
		*d = day
		return
	}
	if next.at == d.at {
		next.skipAny("T", "_", "-", ":", "t")
	}
	joined := next.at == d.at || d.text[d.at] != ' '
	if clock := next; clock.timeOfDay() {
		*d = clock
		return
	}
	switch {
	case (joined || d.Layout == "YND") && next.packedTime(), d.Day > 0 && next.dottedTime(), d.Layout == "Y M d" && next.spacedTime():
		*d = next
	}
}

// spacedTime reads the end of Bazel's "2023 Nov 14 22 13 20 Tue".
func (d *dateReader) spacedTime() bool {
	d.Clock, d.seconds = true, true
	return d.number(&d.hour, 2, 2, 0, 23) && d.skip(" ") && d.number(&d.minute, 2, 2, 0, 59) && d.skip(" ") &&
		d.number(&d.second, 2, 2, 0, 60) && d.skip(" ") && d.weekday()
}

// packedTime reads HHMM or HHMMSS, which may have milliseconds attached.
func (d *dateReader) packedTime() bool {
	next := *d
	digits := scan.Span(d.text, d.at, scan.IsDigit) - d.at
	if digits != 4 && digits != 6 && digits != 9 || !next.number(&next.hour, 2, 2, 0, 23) || !next.number(&next.minute, 2, 2, 0, 59) {
		return false
	}
	next.seconds = digits > len("HHMM")
	if next.seconds && !next.number(&next.second, 2, 2, 0, 60) {
		return false
	}
	next.fraction, next.at = d.text[next.at:d.at+digits], d.at+digits
	next.Clock = true
	next.readZone()
	*d = next
	return true
}

// dottedTime reads the spellings that count as a time of day only behind a date.
func (d *dateReader) dottedTime() bool {
	for _, marks := range [...][3]string{{".", ".", ""}, {"-", "-", ""}, {"_", "_", ""}, {"時", "分", "秒"}, {"时", "分", "秒"}, {"시 ", "분 ", "초"}} {
		next := *d
		if next.number(&next.hour, 1, 2, 0, 23) && next.skip(marks[0]) && next.number(&next.minute, 2, 2, 0, 59) &&
			next.skip(marks[1]) && next.number(&next.second, 2, 2, 0, 60) && next.skip(marks[2]) {
			next.Clock, next.seconds = true, true
			next.readZone()
			*d = next
			return true
		}
	}
	return false
}

func (d *dateReader) timeOfDay() bool {
	colon := func() bool { return d.skipAny(":", `\:`) }
	if !d.number(&d.hour, 1, 2, 0, 23) || !colon() || !d.number(&d.minute, 2, 2, 0, 59) {
		return false
	}
	if before := d.at; colon() && scan.IsDigit(d.peek(0)) {
		d.seconds = true
		if !d.number(&d.second, 2, 2, 0, 60) {
			return false
		}
		if (d.peek(0) == '.' || d.peek(0) == ',' && scan.Span(d.text, d.at+1, scan.IsDigit) == d.at+4) && scan.IsDigit(d.peek(1)) {
			end := scan.Span(d.text, d.at+1, scan.IsDigit)
			d.fraction, d.at = d.text[d.at+1:end], end
		}
	} else {
		d.at = before
	}
	if !d.ends() || d.peek(0) == ':' && scan.IsHex(d.peek(1)) && scan.IsHex(d.peek(2)) { // a hardware address
		return false
	}
	d.Clock = true
	d.halfOfDay()
	d.readZone()
	return true
}

func (d *dateReader) halfOfDay() {
	next := *d
	next.gap()
	afternoon := next.skipAny("PM", "pm", "p.m.")
	if (afternoon || next.skipAny("AM", "am", "a.m.")) && !scan.IsWord(next.peek(0)) {
		next.hour %= 12
		if afternoon {
			next.hour += 12
		}
		*d = next
	}
}

// readZone reads a zone's offset, its name, or both in either order.
func (d *dateReader) readZone() {
	start := d.at
	for range 3 {
		next := *d
		next.skipAny(", ", " ", ". ")
		if !next.zoneNumber(d.at > start) && !next.zoneName() {
			break
		}
		*d = next
	}
	d.zone = strings.TrimLeft(d.text[start:d.at], ", ")
}

func (d *dateReader) zoneNumber(named bool) bool {
	next, sign := *d, 1
	if next.skipAny("-", `\-`) {
		sign = -1
	} else if !next.skip("+") {
		return false
	}
	hours, minutes, digits := 0, 0, 2
	if named {
		digits = 1
	}
	if !next.number(&hours, digits, 2, 0, 14) {
		return false
	}
	rest := next
	rest.skipAny(":", "'")
	if rest.number(&minutes, 2, 2, 0, 45) {
		rest.skip("'")
		next = rest
	} else {
		minutes = 0
	}
	if !next.ends() || minutes%15 != 0 {
		return false
	}
	next.offset, next.hasOffset = sign*(60*hours+minutes), true
	*d = next
	return true
}

func (d *dateReader) zoneName() bool {
	rest := d.text[d.at:]
	if inner, _, closed := strings.Cut(rest, ")"); closed && d.hasOffset && scan.ByteAt(rest, 0) == '(' &&
		(strings.HasSuffix(inner, " Time") || scan.All(inner[1:], scan.IsUpper)) {
		d.at += len(inner) + 1
		return true
	}
	name := rest[:scan.Span(rest, 0, scan.IsUpper)]
	offset, known := zoneOffset(name)
	if scan.IsWord(scan.ByteAt(rest, len(name))) || !known && !otherZones.Has(name) {
		return false
	}
	d.at += len(name)
	if !d.hasOffset {
		d.offset, d.hasOffset = offset, known
	}
	return true
}

var otherZones = scan.Words("CST IST AST ADT HST AKST AKDT NST NDT AEST AEDT ACST ACDT AWST NZST NZDT HKT SGT PKT WIB WITA WIT " +
	"SAST WAT CAT EAT IDT BRT ART MET MEST MEZ MESZ LINT SST")

// Local is the moment in seconds, as if its zone were UTC.
func (m *Moment) Local() int64 {
	return time.Date(max(m.Year, 1970), time.Month(max(m.Month, 1)), max(m.Day, 1), m.hour, m.minute, m.second, 0, time.UTC).Unix()
}

// Unix is the moment in seconds since 1970. Without a zone it is taken to be in UTC.
func (m *Moment) Unix() int64 { return m.Local() - 60*int64(m.offset) }
