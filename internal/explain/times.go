package explain

import (
	"strconv"
	"strings"

	"bindiff/diff/report"
)

const (
	hour = 3600
	day  = 24 * hour
	// A number is taken for a time if it lies between 2008 and 2036, and within maxApart of the
	// other side's. Test rebuilds run with their clock more than a year ahead.
	earliestEpoch, latestEpoch = 1_200_000_000, 2_100_000_000
	maxApart                   = 3 * 365 * day
)

var stamp = kind{cause: report.Timestamp}

// date recognises a date or a time of day.
func (r *rules) date() bool {
	const longest = 64
	for side, text := range r.text {
		if !some(text[max(0, r.at[side]-longest/2):min(len(text), r.at[side]+longest/2)], isDigit) {
			return false
		}
	}
	for back := min(r.back, longest); back >= 0; back-- {
		left, right := r.from(back)
		previous := byteAt(r.text[leftSide], r.at[leftSide]-back-1)
		if !startsDate(previous, left) || !startsDate(previous, right) {
			continue
		}
		l, n := readMoment(left)
		if n == 0 || n < back {
			continue
		}
		if onlyClock := l.year == 0 && l.month == 0; onlyClock && r.isSetting(back) || r.isRelease(back, &l) {
			continue
		}
		if m, k := readMoment(right); k > 0 && r.acceptTime(back, left[:n], right[:k], momentKinds(&l, &m)...) {
			return true
		}
	}
	return false
}

// acceptTime is accept for a time, by the words before it. An expiry date is a setting. In a text
// file, a time that nothing ties to the build is tentative.
func (r *rules) acceptTime(back int, left, right string, kinds ...kind) bool {
	words := r.cues(back)
	if kinds[0] == stamp && expiryWords.hasAny(lastWords(words, 3)) {
		return false
	}
	if len(r.head) > 0 && !buildVerbs.hasAny(words) && !makeVerbs.hasAny(words) && !stampWords.hasAny(words) && !timeWords.hasAny(lastWords(words, 1)) {
		for i := range kinds {
			kinds[i].tentative = kinds[i] == stamp
		}
	}
	return r.accept(back, left, right, kinds...)
}

var expiryWords = wordList{words: "expires expire expiry expiration deadline sunset eol"}

func startsDate(previous byte, text string) bool {
	if c := byteAt(text, 0); !isDigit(c) {
		return isWord(c) && !isWord(previous) && c&0xc0 != 0x80
	}
	return !isDigit(previous)
}

// isSetting reports whether what reads as a time of day is a duration, a schedule or the end of a
// hardware address.
func (r *rules) isSetting(back int) bool {
	lead := r.before(back)
	rest, _ := r.from(back)
	return strings.HasSuffix(lead, ":") && isHex(byteAt(lead, len(lead)-2)) && byteAt(lead, len(lead)-4) == ':' ||
		periodWords.hasAny(lastWords(r.cues(back), 2)) || scheduleWords.hasAny(lowerWords(rest[:min(len(rest), len("02:00:00 UTC every "))]))
}

// isRelease reports whether a date is a version number, or part of a web address.
func (r *rules) isRelease(back int, m *moment) bool {
	if m.clock {
		return false
	}
	lead := r.before(back)
	lead = lead[max(0, len(lead)-contextBytes):]
	if url := spanBack(lead, len(lead), isPath); hasAnySuffix(lead[:url], "http:", "https:") {
		return true
	}
	label := strings.ToLower(strings.TrimRight(lead, `"' =:`))
	if hasAnySuffix(label, "version", "version_number") || strings.HasSuffix(lead, "==") {
		return true
	}
	if m.layout != "YND" && m.layout != "Y.N.D" {
		return false
	}
	last := lastWords(r.cues(back), 1)
	if isName(byteAt(lead, len(lead)-1)) {
		return snapshotWords.hasAny(last) && isLetter(lead[len(lead)-1])
	}
	return versionWords.hasAny(last) || strings.HasSuffix(lead, "= ") && strings.Contains(lead, "(")
}

var (
	periodWords   = wordList{words: "timeout duration interval delay period ttl lifetime schedule"}
	scheduleWords = wordList{words: "every daily"}
	snapshotWords = wordList{words: "git svn hg bzr cvs v"}
	versionWords  = wordList{words: "version release"}
)

// momentKinds tells why two spellings of a moment differ.
func momentKinds(left, right *moment) []kind {
	var kinds []kind
	apart := right.local() - left.local()
	sameFields := apart == 0 && left.fraction == right.fraction
	relaid := left.layout != right.layout
	swapped := left.month == right.day && left.day == right.month && left.year == right.year && apart%day == 0
	switch {
	case sameFields && (left.zone == right.zone || relaid && (left.zone == "" || right.zone == "")), relaid && swapped:
		return []kind{{cause: report.Locale}}
	case zonesApart(left, right, apart):
		kinds = append(kinds, kind{cause: report.Timestamp, variant: timeZone})
	default:
		kinds = append(kinds, stamp)
	}
	if left.languages != 0 && right.languages != 0 && (left.languages&right.languages == 0 || left.lowerCase != right.lowerCase) {
		kinds = append(kinds, kind{cause: report.Locale})
	}
	return kinds
}

// zonesApart reports whether two moments can be one instant in two zones.
func zonesApart(left, right *moment, apart int64) bool {
	if !left.clock || !right.clock || left.fraction != right.fraction {
		return false
	}
	if left.hasOffset && right.hasOffset {
		shift := 60 * int64(right.offset-left.offset)
		return apart == shift || left.day == 0 && (apart-shift)%day == 0
	}
	if left.zone == right.zone && left.zone != "" {
		return false
	}
	step := int64(hour)
	if left.seconds || left.zone != right.zone {
		step = hour / 4
	}
	apart = max(apart, -apart)
	// Zones reach from UTC-12 to UTC+14, and none that is off the hour is less than 3 hours from UTC.
	return apart%step == 0 && apart <= 26*hour && apart != day && (apart%hour == 0 || apart > 3*hour) && (apart > 0 || left.zone != right.zone)
}

// timeKinds tells why two texts that are known to be times differ.
func timeKinds(left, right string) []kind {
	l, n := readMoment(left)
	r, k := readMoment(right)
	if n == 0 || k == 0 || left[:n] == right[:k] {
		return []kind{stamp}
	}
	return momentKinds(&l, &r)
}

// epoch recognises seconds since 1970, or their thousandths, millionths or billionths.
func (r *rules) epoch() bool {
	const digits = 10
	back, left, right := r.token(func(c byte) bool { return isDigit(c) || c == '.' })
	if dot := strings.LastIndexByte(left[:back], '.'); dot >= 0 && dot != digits { // the last part of a version
		back, left, right = back-dot-1, left[dot+1:], right[dot+1:]
	}
	var seconds [2]int64
	values := [2]string{left, right}
	for side, value := range values {
		n := span(value, 0, isDigit)
		if n < digits || n > digits+9 || (n-digits)%3 != 0 {
			return false
		}
		if n == digits && byteAt(value, n) == '.' && isDigit(byteAt(value, n+1)) {
			n = span(value, n+1, isDigit)
		}
		values[side] = value[:n]
		seconds[side], _ = strconv.ParseInt(value[:digits], 10, 64) // ten digits always fit
	}
	lead := r.before(back)
	inHash := isHex(byteAt(lead, len(lead)-1)) && isHex(byteAt(lead, len(lead)-2)) && isHex(byteAt(lead, len(lead)-3))
	if inHash || !likelyTimes(seconds) || quantityWords.hasAny(lastWords(r.cues(back), 2)) {
		return false
	}
	return r.acceptTime(back, values[leftSide], values[rightSide], stamp)
}

var quantityWords = wordList{words: "size length len bytes limit max maximum min count total offset seed crc checksum hash serial id phone mask capacity"}

func likelyTimes(seconds [2]int64) bool {
	low, high := min(seconds[0], seconds[1]), max(seconds[0], seconds[1])
	return earliestEpoch <= low && high <= latestEpoch && high-low <= maxApart
}

// labelledTime recognises a number in any form that its label calls the time of the build.
func (r *rules) labelledTime() bool {
	back, left, right := r.token(func(c byte) bool { return isHex(c) || c == 'x' || c == ':' || c == '-' })
	if len(left) < 4 || len(left) != len(right) || !isDigit(left[0]) || !isDigit(right[0]) {
		return false
	}
	words := lastWords(r.cues(back), 2)
	labelled := stampWords.hasAny(lastWords(words, 1)) && len(left) >= 8 || len(words) == 2 && timeWords.has(words[1]) && (buildVerbs.has(words[0]) || makeVerbs.has(words[0]))
	return labelled && r.accept(back, left, right, stamp)
}

var (
	stampWords = wordList{words: "timestamp datestamp epoch mtime builddate buildtime"}
	timeWords  = wordList{words: "date time year stamp"}
)

// copyrightYear recognises the current year in a copyright notice.
func (r *rules) copyrightYear() bool {
	back, left, right := r.token(isDigit)
	if len(left) != 4 || len(right) != 4 || left[:2] != "20" || right[:2] != "20" {
		return false
	}
	l, _ := strconv.Atoi(left)
	m, _ := strconv.Atoi(right)
	lead := r.before(back)
	lead = strings.ToLower(lead[max(0, len(lead)-contextBytes/2):])
	if max(l-m, m-l) > 10 || !containsAny(lead, "copyright", "©", "(c)", "&copy;", "&#169;", `\(co`) {
		return false
	}
	return r.accept(back, left, right, stamp)
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
