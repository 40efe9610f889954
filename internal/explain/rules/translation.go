package rules

import (
	"slices"
	"strings"

	"bindiff/internal/explain/scan"
)

// commonWords are frequent in a program's messages, and peculiar to one language.
var commonWords = [...]*scan.WordSet{
	scan.Words("the and of to with this for not is are from usage display print exit show help output instead when"),
	scan.Words("le les des du et est pour pas une avec dans sur afficher quitter utilisation aide fichier cette ne aux"),
	scan.Words("der die das und nicht ist mit von für eine ein werden wird anzeigen beenden aufruf hilfe datei diese oder ausgeben"),
	scan.Words("el los las y para muestra ayuda fichero archivo modo empleo esta finaliza sale"),
	scan.Words("il gli di che non questo mostra esce aiuto della delle sono viene"),
	scan.Words("het een van niet voor deze tonen stoppen gebruik bestand wordt hulptekst"),
}

// languageOf returns the index of the one language whose common words a text clearly has, or -1.
func languageOf(text string) int {
	var counts [len(commonWords)]int
	total := 0
	for word := range strings.FieldsSeq(text) {
		word = strings.ToLower(strings.TrimRight(word, ".,:;"))
		for language, words := range commonWords {
			if words.Has(word) {
				total++
				counts[language]++
			}
		}
	}
	most := slices.Max(counts[:])
	if most < 2 || 4*most < 3*total {
		return -1
	}
	return slices.Index(counts[:], most)
}

// Translated reports whether two lines are in two languages, yet have the same numbers. It judges
// whole lines, so it is asked only when the rules leave something unexplained.
func Translated(left, right string) bool {
	const longest, fewestSpaces = 200, 2
	if max(len(left), len(right)) > longest || min(strings.Count(left, " "), strings.Count(right, " ")) < fewestSpaces {
		return false
	}
	l := languageOf(left)
	if l < 0 {
		return false
	}
	digits := func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}
	r := languageOf(right)
	return r >= 0 && l != r && strings.Map(digits, left) == strings.Map(digits, right)
}
