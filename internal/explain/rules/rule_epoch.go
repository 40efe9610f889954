package rules

import (
	"strconv"
	"strings"

	"bindiff/internal/explain/scan"
)

// Seconds since 1970, or their thousandths, millionths or billionths. Both lie between 2008 and
// 2036, at most three years apart. A setting counts only if its name tells of a time or of the build,
// since an account or a serial number has as many digits.
var epochRule = rule{
	name: "epoch", apply: (*Reader).epoch,
	matches: []string{"BUILD_TIMESTAMP ⟦1700000000¦1734410181⟧", `"createdAt": ⟦1700000000123¦1734410181456⟧,`, "app.js?v=⟦1700000000¦1734410181⟧"},
	rejects: []string{"account=⟦1712345678¦1719999123⟧", "max_size = ⟦1500000000¦1510000000⟧", "⟦1234567890¦1234567891⟧"},
}

var (
	quantityWords = scan.Words("size length len bytes limit max maximum min count total offset seed crc checksum hash serial id phone " +
		"mask capacity account number")
	epochWords = scan.Words("date time timestamp datestamp stamp epoch mtime ctime ts modified lastmodified updated changed now when " +
		"clock datetime builddate buildtime installed started finished")
)

func (r *Reader) epoch() bool {
	back, values, seconds, ok := r.readEpochs()
	inHash := scan.IsHex(r.previous(back)) && scan.IsHex(r.previous(back+1)) && scan.IsHex(r.previous(back+2))
	if !ok || inHash || !LikelyTimes(seconds) || r.cuedBy(quantityWords, back, 2) {
		return false
	}
	words := scan.LastWords(r.cues(back), 4)
	cued := epochWords.HasAny(words) || tellsOfMaking(words)
	if !cued && (isSettingName(r.before(back)) || !PlainlyTimes(seconds)) {
		return false
	}
	return r.acceptTime(back, values[leftSide], values[rightSide], stamp)
}

// isSettingName reports whether lead ends in a name and "=" or ":", other than in a web address's query.
func isSettingName(lead string) bool {
	name, assigned := strings.CutSuffix(strings.TrimRight(lead, `"' `), "=")
	if !assigned {
		name, assigned = strings.CutSuffix(name, ":")
	}
	name = strings.TrimRight(name, `"' `)
	start := scan.SpanBack(name, len(name), scan.IsName)
	return assigned && scan.Some(name[start:], scan.IsLetter) && scan.ByteAt(name, start-1) != '?'
}

// readEpochs reads the numbers that cover the change as times, and says how far back they start.
func (r *Reader) readEpochs() (back int, values [2]string, seconds [2]int64, ok bool) {
	const digits, finest = 10, 9
	back, left, right := r.token(func(c byte) bool { return scan.IsDigit(c) || c == '.' })
	if dot := strings.LastIndexByte(left[:back], '.'); dot >= 0 && dot != digits { // the last part of a version
		back, left, right = back-dot-1, left[dot+1:], right[dot+1:]
	}
	for side, value := range [2]string{left, right} {
		n := scan.Span(value, 0, scan.IsDigit)
		if n < digits || n > digits+finest || (n-digits)%3 != 0 {
			return back, values, seconds, false
		}
		if n == digits && scan.ByteAt(value, n) == '.' && scan.IsDigit(scan.ByteAt(value, n+1)) {
			n = scan.Span(value, n+1, scan.IsDigit)
		}
		values[side] = value[:n]
		seconds[side], _ = strconv.ParseInt(value[:digits], 10, 64) // ten digits always fit
	}
	return back, values, seconds, true
}
