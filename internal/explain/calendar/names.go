package calendar

import (
	"strings"
	"sync"

	"bindiff/internal/explain/scan"
)

// languages holds the months, from January, and the weekdays of the locales that builds run in.
// Other spellings of a name follow a "/"; its first three or four letters also stand for it.
var languages = [...]struct{ months, weekdays string }{
	{"january february march april may june july august september october november december",
		"monday tuesday wednesday thursday friday saturday sunday"},
	{"janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
		"lundi mardi mercredi jeudi vendredi samedi dimanche"},
	{"januar/jänner februar märz/mrz april mai juni juli august september oktober november dezember",
		"montag/mo dienstag/di mittwoch/mi donnerstag/do freitag/fr samstag/sa sonntag/so"},
	{"enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
		"lunes martes miércoles jueves viernes sábado domingo"},
	{"gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
		"lunedì martedì mercoledì giovedì venerdì sabato domenica"},
	{"janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
		"segunda terça quarta quinta sexta sábado domingo"},
	{"januari februari maart/mrt april mei juni juli augustus september oktober november december",
		"maandag/ma dinsdag/di woensdag/wo donderdag/do vrijdag/vr zaterdag/za zondag/zo"},
	{"januari/januar februari/februar mars/marts april maj/mai juni juli augusti/august september oktober november december/desember",
		"måndag/mandag/ma tisdag/tirsdag/ti onsdag/on torsdag/to fredag/fr lördag/lørdag/lø söndag/søndag/sø"},
	{"jaanuar veebruar märts aprill mai juuni juuli august september oktoober november detsember",
		"esmaspäev/e teisipäev/t kolmapäev/k neljapäev/n reede/r laupäev/l pühapäev/p"},
	{"tammikuu/tammikuuta/tammi helmikuu/helmikuuta/helmi maaliskuu/maaliskuuta/maalis huhtikuu/huhtikuuta/huhti " +
		"toukokuu/toukokuuta/touko kesäkuu/kesäkuuta heinäkuu/heinäkuuta/heinä elokuu/elokuuta syyskuu/syyskuuta " +
		"lokakuu/lokakuuta marraskuu/marraskuuta/marras joulukuu/joulukuuta/joulu",
		"maanantai/ma tiistai/ti keskiviikko/ke torstai/to perjantai/pe lauantai/la sunnuntai/su"},
	{"styczeń/stycznia luty/lutego marzec/marca kwiecień/kwietnia maj/maja czerwiec/czerwca lipiec/lipca sierpień/sierpnia " +
		"wrzesień/września październik/października listopad/listopada grudzień/grudnia",
		"poniedziałek wtorek środa czwartek piątek sobota niedziela"},
	{"leden/ledna únor/února březen/března duben/dubna květen/května červen/června/čen červenec/července/čec srpen/srpna " +
		"září říjen/října listopad/listopadu prosinec/prosince",
		"pondělí/po úterý/út středa/st čtvrtek/čt pátek/pá sobota/so neděle/ne"},
	{"январь/января февраль/февраля март/марта апрель/апреля май/мая июнь/июня июль/июля август/августа " +
		"сентябрь/сентября октябрь/октября ноябрь/ноября декабрь/декабря",
		"понедельник/пн вторник/вт среда/ср четверг/чт пятница/пт суббота/сб воскресенье/вс"},
	{"ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık",
		"pazartesi/pzt salı çarşamba/çrş perşembe/prş cuma cumartesi/cts pazar"},
	{"", "月曜日/月 火曜日/火 水曜日/水 木曜日/木 金曜日/金 土曜日/土 日曜日/日"},
	{"", "星期一 星期二 星期三 星期四 星期五 星期六 星期日 週一 週二 週三 週四 週五 週六 週日"},
	{"", "월요일/월 화요일/화 수요일/수 목요일/목 금요일/금 토요일/토 일요일/일"},
}

const english = 1 // the first bit of a set of languages

// A calendarWord is what a word means in a date.
type calendarWord struct {
	month     int
	full      bool   // the month is spelled out
	monthIn   uint32 // the languages in which it is that month
	weekdayIn uint32 // the languages in which it is a weekday
}

var calendarWords = sync.OnceValue(func() map[string]calendarWord {
	words := map[string]calendarWord{}
	for language, names := range languages {
		for i, month := range strings.Fields(names.months) {
			eachSpelling(month, func(spelling string, full bool) {
				if w := words[spelling]; w.month == 0 || w.month == i+1 {
					w.month, w.full, w.monthIn = i+1, w.full || full, w.monthIn|1<<language
					words[spelling] = w
				}
			})
		}
		for weekday := range strings.FieldsSeq(names.weekdays) {
			eachSpelling(weekday, func(spelling string, _ bool) {
				w := words[spelling]
				w.weekdayIn |= 1 << language
				words[spelling] = w
			})
		}
	}
	return words
})

func eachSpelling(name string, visit func(spelling string, full bool)) {
	for spelling := range strings.SplitSeq(name, "/") {
		visit(spelling, true)
		letters := []rune(spelling)
		for n := 3; n <= 5 && n < len(letters); n++ {
			visit(string(letters[:n]), false)
		}
	}
}

// readCalendarWord looks up the word that text starts with, and returns its length.
func readCalendarWord(text string) (calendarWord, int) {
	const longest = 24
	n := scan.Span(text[:min(len(text), longest)], 0, func(c byte) bool { return scan.IsLetter(c) || c >= 0x80 })
	if n == 0 {
		return calendarWord{}, 0
	}
	word := text[:n]
	if strings.ToValidUTF8(word, "") != word {
		word = scan.FromLatin1(word)
	}
	return calendarWords()[strings.ToLower(word)], n
}

// zoneOffset returns the minutes east of UTC for the zones whose abbreviations are unambiguous enough.
func zoneOffset(name string) (minutes int, known bool) {
	switch name {
	case "Z", "UTC", "GMT", "UT", "WET":
		return 0, true
	case "CET", "BST", "WEST":
		return 60, true
	case "CEST", "EET":
		return 120, true
	case "EEST", "MSK":
		return 180, true
	case "JST", "KST":
		return 540, true
	case "EDT":
		return -240, true
	case "EST", "CDT":
		return -300, true
	case "MDT":
		return -360, true
	case "MST", "PDT":
		return -420, true
	case "PST":
		return -480, true
	}
	return 0, false
}

// StartsWithMonth reports whether the first word of text is a month's name.
func StartsWithMonth(text string) bool {
	word, _ := readCalendarWord(text)
	return word.month > 0
}
