package rules

import (
	"strings"

	"bindiff/internal/explain/scan"
)

// The recorded name of the build's locale: behind LANG or LC_, or with an encoding.
var localeNameRule = rule{
	name: "locale-name", apply: (*Reader).localeName,
	matches: []string{"LANG=⟦C¦fr_CH⟧", "⟦C.UTF-8¦de_DE.UTF-8⟧"},
	rejects: []string{"language = ⟦en_US¦de_DE⟧"},
}

func (r *Reader) localeName() bool {
	back, left, right := r.token(scan.IsName)
	if !isLocale(left) || !isLocale(right) {
		return false
	}
	variable := scan.ContainsAny(scan.Tail(r.before(back), len(`LC_IDENTIFICATION = `)), "LANG", "LC_")
	return (variable || strings.Contains(left+right, ".")) && r.accept(back, left, right, locale)
}

func isLocale(name string) bool {
	name, _, _ = strings.Cut(name, ".")
	language, country, _ := strings.Cut(name, "_")
	regional := len(language) == 2 && len(country) == 2 && scan.All(language, scan.IsLower) && scan.All(country, scan.IsUpper)
	return regional || name == "C" || name == "POSIX"
}
