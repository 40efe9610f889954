package source

import (
	"regexp"
	"strings"
)

// A fit is how well the date that a statement writes agrees with the one in the output.
type fit int

const (
	unknownFit fit = iota // the statement gives no layout
	misfit
	partFit // it writes a part of the value
	wholeFit
)

// Fields as a pattern. Names of months and days may be in any language.
const (
	twoDigits = `\d\d`
	dayNumber = ` ?\d\d?`
	shortName = `\pL{2,5}\.?`
	longName  = `\pL{3,}`
	zoneName  = `(?:[A-Z]{1,5}|[+-]\d{2,4})`
	offset    = `(?:Z|[+-]\d\d:?\d\d)`
	dayTime   = `\d\d:\d\d:\d\d`
	isoDate   = `\d{4}-\d\d-\d\d`
	isoTime   = isoDate + `[T ]` + dayTime + `(?:\.\d+)?(?: ?` + offset + `)?`
	// wordyTime is what date, ctime and their like print by default: the weekday, the month and day in either order, and the time.
	wordyTime = `\b\pL{3,4}[.,]? +(?:\d+\.? +)?\pL[\pL\d ,.]{2,16}` + dayTime + `[\pL\d +-]*`
	epochTime = `\d{10}(?:\d{3}|\d{9}|\.\d+)?`
)

var strftimeFields = map[byte]string{
	'Y': `\d{4}`, 'G': `\d{4}`, 'y': twoDigits, 'C': twoDigits, 'm': twoDigits, 'd': twoDigits, 'e': dayNumber, 'j': `\d{3}`,
	'H': twoDigits, 'I': twoDigits, 'k': dayNumber, 'l': dayNumber, 'M': twoDigits, 'S': twoDigits, 'N': `\d{9}`, 'f': `\d{6}`,
	'U': twoDigits, 'V': twoDigits, 'W': twoDigits, 'u': `\d`, 'w': `\d`, 's': `\d{10}`,
	'a': shortName, 'b': shortName, 'h': shortName, 'A': longName, 'B': longName, 'p': `(?:[AP]M)?`, 'P': `(?:[ap]m)?`,
	'Z': zoneName, 'z': offset, 'F': isoDate, 'T': dayTime, 'R': `\d\d:\d\d`, 'D': `\d\d/\d\d/\d\d`,
	'r': dayTime + `(?: [AP]M)?`, 'X': dayTime + `(?: [AP]M)?`, 'x': `\d+[./-]\d+[./-]\d+`, 'c': wordyTime,
}

// The layouts of Go and Java, turned into strftime's.
var (
	goLayout = strings.NewReplacer("2006", "%Y", "January", "%B", "Jan", "%b", "Monday", "%A", "Mon", "%a", "Z07:00", "%z", "-07:00", "%z",
		"-0700", "%z", "MST", "%Z", "01", "%m", "02", "%d", "_2", "%e", "15", "%H", "03", "%I", "04", "%M", "05", "%S", "PM", "%p", "2", "%e")
	javaLayout = strings.NewReplacer("yyyy", "%Y", "YYYY", "%Y", "yy", "%y", "MMMM", "%B", "MMM", "%b", "MM", "%m", "dd", "%d", "DD", "%d", "d", "%e",
		"EEEE", "%A", "EEE", "%a", "HH", "%H", "hh", "%I", "mm", "%M", "ss", "%S", "'T'", "T", "'Z'", "Z", "XXX", "%z", "Z", "%z", "z", "%Z")
)

var (
	strftimeFormat = regexp.MustCompile(`%[-_0^:]?[a-zA-Z](?:[^%"'` + "`" + `()|;]{0,6}%[-_0^:]?[a-zA-Z])*`)
	goFormat       = regexp.MustCompile(`Format\("([^"]*2006[^"]*)"`)
	javaFormat     = regexp.MustCompile(`["']([yYMdDEHhms][yYMdDEHhmsSTXZz ':,./_-]*(?:yy|YY|HH|mm|MM|dd)[yYMdDEHhmsSTXZz ':,./_-]*?)["'](?:[^TZ]|$)`)
	takesStrftime  = regexp.MustCompile(`(?i)(?:\bdate\b.*?\+|strftime|TIMESTAMP|\.format\(|now\(\):)`)
)

// namedLayouts are calls and flags that stand for a layout. The first that is in a statement counts.
var namedLayouts = []struct {
	call   *regexp.Regexp
	layout string
}{
	{regexp.MustCompile(`__DATE__.*__TIME__`), `[A-Z][a-z]{2} [ \d]?\d \d{4}(?:.{1,6}` + dayTime + `)?|` + dayTime},
	{regexp.MustCompile(`__TIME__.*__DATE__`), `(?:` + dayTime + `.{1,6})?[A-Z][a-z]{2} [ \d]?\d \d{4}|` + dayTime},
	{regexp.MustCompile(`__DATE__`), `[A-Z][a-z]{2} [ \d]?\d \d{4}`},
	{regexp.MustCompile(`__TIME__`), dayTime},
	{regexp.MustCompile(`getFullYear|\.year\b|\.Year\(\)`), `\d{4}`},
	{regexp.MustCompile(`toISOString|isoformat|RFC3339|rfc3339|rfc-3339|iso-8601|\bdate\b.* -u?I|Instant\.now`), isoTime + `|` + isoDate},
	{regexp.MustCompile(`Date\.now\(|\.Unix\(\)|as_secs|currentTimeMillis`), epochTime},
	{regexp.MustCompile(`__TIMESTAMP__|\b(?:asc|c)time\b|scalar\W+(?:local|gm)time|toUTCString|\bdate(?: +-[uR]| +--utc| +--rfc-\w+)* *(?:$|[` + "`" + `)|>;])`), wordyTime},
}

// layoutsIn returns a pattern for each layout of a date that a statement gives.
func layoutsIn(statement string) []string {
	var formats, layouts []string
	if at := takesStrftime.FindStringIndex(statement); at != nil {
		formats = strftimeFormat.FindAllString(strings.ReplaceAll(statement[at[1]:], `\ `, " "), -1)
	}
	if match := goFormat.FindStringSubmatch(statement); match != nil {
		formats = append(formats, goLayout.Replace(match[1]))
	}
	if match := javaFormat.FindStringSubmatch(statement); match != nil {
		formats = append(formats, javaLayout.Replace(match[1]))
	}
	for _, format := range formats {
		layouts = append(layouts, strftimePattern(format))
	}
	for _, named := range namedLayouts {
		if layouts == nil && named.call.MatchString(statement) {
			return []string{named.layout}
		}
	}
	return layouts
}

func strftimePattern(format string) string {
	var pattern strings.Builder
	for format != "" {
		literal, rest, _ := strings.Cut(format, "%")
		// Roff and the like put backslashes into a date, and a shell's echo squeezes its spaces.
		pattern.WriteString(strings.NewReplacer(" ", " +", "-", `\\?-`).Replace(regexp.QuoteMeta(strings.ReplaceAll(literal, `\`, ""))))
		field := strings.TrimLeft(rest, "-_0^:")
		if field == "" {
			break
		}
		digits := strftimeFields[field[0]]
		if digits == twoDigits && field != rest {
			digits = dayNumber
		}
		pattern.WriteString(digits)
		format = field[1:]
	}
	return pattern.String()
}

// fitOf compares the layouts in a statement with the clue's value, where it stands in its line.
func fitOf(statement string, c *clue) fit {
	layouts := layoutsIn(statement)
	if len(layouts) == 0 || !strings.ContainsAny(c.value, "0123456789") {
		return unknownFit
	}
	best := misfit
	start, end := len(c.before), len(c.before)+len(strings.TrimSuffix(c.value, "Z")) // which a format has as plain text
	for _, layout := range layouts {
		pattern, err := regexp.Compile(layout)
		if err != nil {
			return unknownFit // the format is not valid UTF-8
		}
		for _, at := range pattern.FindAllStringIndex(c.line(), -1) {
			if at[0] <= start && end <= at[1] {
				return wholeFit
			}
			if at[0] < end && start < at[1] && !splitsNumber(c.line(), at[0]) && !splitsNumber(c.line(), at[1]) {
				best = partFit
			}
		}
	}
	return best
}

func splitsNumber(text string, at int) bool {
	return 0 < at && at < len(text) && isNumber(text[at-1:]) && isNumber(text[at:])
}
