package explain

import (
	"strings"
	"time"
)

// A moment is a date, a time of day or both, as a text spells it. Absent parts are zero.
type moment struct {
	year, month, day     int
	hour, minute, second int
	fraction             string
	clock, seconds       bool // it has a time of day, and that has seconds
	zone                 string
	offset               int // minutes east of UTC
	hasOffset            bool

	languages uint32 // those that have all its names; 0 if it has none
	lowerCase bool   // the month's name starts with a small letter
	weak      bool   // an abbreviation that may be an ordinary word
	layout    string
}

// Layouts of dates: Y is a year, y one of two digits, m a month's number, M its name, d a day, h a
// time of day. N and D are a month and a day of two digits. A space is any of the separators
// between words. A layout that starts with "!" counts only next to a time of day.
var (
	yearFirst = []string{"Y-m-d", "Y/m/d", "Y.N.D", "Y_N_D", "!Y:N:D", "YND", "Y-M-d", "Y/M/d", "Y M d", "Y M", "Y年m月d日", "Y년m월d일", "!Y. m. d."}
	dayFirst  = []string{
		"d M h Y", "d M Y", "d-M-Y", "d/M/Y", "d-M-y", "dMY", "!d M y", "!d M", "d.m.Y", "m/d/Y", "d/m/Y", "D-N-Y", "N-D-Y",
		"N/D/y", "D/N/y", "!m/d/y", "!d/m/y", "!d.m.y", "!D-N-y", "!y-N-D",
	}
	nameFirst = []string{"M d h Y", "M d Y", "M-d-Y", "!M d", "M Y"}
)

// A dateReader reads a moment from the start of a text. A failed step leaves it in any state, so
// callers try steps on a copy.
type dateReader struct {
	moment
	text string
	at   int
}

// readMoment returns the longest moment that text starts with, and its length, or 0.
func readMoment(text string) (moment, int) {
	const longest = 96
	start := dateReader{text: text[:min(len(text), longest)]}
	best := start.dateAndTime()
	if d := start; d.weekday() && d.gap() {
		short := d.at <= len("on ") // too like an ordinary word, unless all of date's output follows
		if d = d.dateAndTime(); d.at > best.at && (d.clock || !short) {
			best = d
		}
	}
	if d := start; best.at == 0 && d.timeOfDay() {
		if next := d; next.gap() {
			if day := next; day.weekday() && day.gap() && day.date().at > 0 {
				next = day
			}
			best = next.date()
		}
		if best.at == 0 && (d.seconds && (text[1] != ':' || d.at > len("1:02:03")) || d.zone != "") {
			best = d
		}
	}
	return best.moment, best.at
}

func (d dateReader) layouts() []string {
	switch digits := span(d.text, d.at, isDigit) - d.at; {
	case digits == 4 && d.peek(4) == '-' && isDigit(d.peek(5)):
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
		if !next.clock {
			next.trailingTime()
		}
		glued := strings.HasSuffix(pattern, "y") && isLetter(next.peek(0))
		standsAlone := !needsClock && !glued && (!next.weak || next.day > 0)
		if next.ends() && (next.clock || standsAlone) && next.at > best.at {
			best = next
		}
	}
	return best
}

// ends reports whether no number goes on behind the moment.
func (d *dateReader) ends() bool { return !isDigit(d.peek(0)) }

func (d *dateReader) peek(ahead int) byte { return byteAt(d.text, d.at+ahead) }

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
	for ; n < maxDigits && isDigit(d.peek(n)); n++ {
		value = 10*value + int(d.peek(n)-'0')
	}
	*to, d.at = value, d.at+n
	return n >= minDigits && low <= value && value <= high
}

func (d *dateReader) read(layout string) bool {
	d.layout = layout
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
		return d.number(&d.year, 4, 4, 1969, 2199)
	case 'y':
		ok := d.number(&d.year, 2, 2, 0, 99)
		d.year += 2000
		return ok && d.peek(0) != ':'
	case 'm':
		return d.number(&d.month, 1, 2, 1, 12)
	case 'N':
		return d.number(&d.month, 2, 2, 1, 12)
	case 'D':
		return d.number(&d.day, 2, 2, 1, 31)
	case 'd':
		ok := d.number(&d.day, 1, 2, 1, 31)
		d.skipAny("st", "nd", "rd", "th", "er")
		return ok
	case 'M':
		return d.monthName()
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
	d.month, d.lowerCase = word.month, isLower(d.peek(0))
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
	} else if (joined || d.layout == "YND") && next.packedTime() || d.day > 0 && next.dottedTime() || d.layout == "Y M d" && next.spacedTime() {
		*d = next
	}
}

// spacedTime reads the end of Bazel's "2023 Nov 14 22 13 20 Tue".
func (d *dateReader) spacedTime() bool {
	d.clock, d.seconds = true, true
	return d.number(&d.hour, 2, 2, 0, 23) && d.skip(" ") && d.number(&d.minute, 2, 2, 0, 59) && d.skip(" ") &&
		d.number(&d.second, 2, 2, 0, 60) && d.skip(" ") && d.weekday()
}

// packedTime reads HHMM or HHMMSS, which may have milliseconds attached.
func (d *dateReader) packedTime() bool {
	next := *d
	digits := span(d.text, d.at, isDigit) - d.at
	if digits != 4 && digits != 6 && digits != 9 || !next.number(&next.hour, 2, 2, 0, 23) || !next.number(&next.minute, 2, 2, 0, 59) {
		return false
	}
	if next.seconds = digits > 4; next.seconds && !next.number(&next.second, 2, 2, 0, 60) {
		return false
	}
	next.fraction, next.at = d.text[next.at:d.at+digits], d.at+digits
	next.clock = true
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
			next.clock, next.seconds = true, true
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
	if before := d.at; colon() && isDigit(d.peek(0)) {
		if d.seconds = true; !d.number(&d.second, 2, 2, 0, 60) {
			return false
		}
		if (d.peek(0) == '.' || d.peek(0) == ',' && span(d.text, d.at+1, isDigit) == d.at+4) && isDigit(d.peek(1)) {
			end := span(d.text, d.at+1, isDigit)
			d.fraction, d.at = d.text[d.at+1:end], end
		}
	} else {
		d.at = before
	}
	if !d.ends() || d.peek(0) == ':' && isHex(d.peek(1)) && isHex(d.peek(2)) { // a hardware address
		return false
	}
	d.clock = true
	d.halfOfDay()
	d.readZone()
	return true
}

func (d *dateReader) halfOfDay() {
	next := *d
	next.gap()
	afternoon := next.skipAny("PM", "pm", "p.m.")
	if (afternoon || next.skipAny("AM", "am", "a.m.")) && !isWord(next.peek(0)) {
		if next.hour %= 12; afternoon {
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
	if inner, _, closed := strings.Cut(rest, ")"); closed && d.hasOffset && byteAt(rest, 0) == '(' &&
		(strings.HasSuffix(inner, " Time") || all(inner[1:], isUpper)) {
		d.at += len(inner) + 1
		return true
	}
	name := rest[:span(rest, 0, isUpper)]
	offset, known := zoneOffset(name)
	if isWord(byteAt(rest, len(name))) || !known && !otherZones.has(name) {
		return false
	}
	if d.at += len(name); !d.hasOffset {
		d.offset, d.hasOffset = offset, known
	}
	return true
}

var otherZones = wordList{words: "CST IST AST ADT HST AKST AKDT NST NDT AEST AEDT ACST ACDT AWST NZST NZDT HKT SGT PKT WIB WITA WIT " +
	"SAST WAT CAT EAT IDT BRT ART MET MEST MEZ MESZ LINT SST"}

// local is the moment in seconds, as if its zone were UTC.
func (m *moment) local() int64 {
	return time.Date(max(m.year, 1970), time.Month(max(m.month, 1)), max(m.day, 1), m.hour, m.minute, m.second, 0, time.UTC).Unix()
}
