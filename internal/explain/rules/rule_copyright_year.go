package rules

import (
	"strconv"
	"strings"

	"bindiff/internal/explain/scan"
)

// The current year in a copyright notice: two years of this century, at most ten apart.
var copyrightYearRule = rule{
	name: "copyright-year", apply: (*Reader).copyrightYear,
	matches: []string{"Copyright (C) 1999-⟦2023¦2024⟧ Example"},
	rejects: []string{"Copyright (C) ⟦1999¦2024⟧ Example", "see RFC ⟦2045¦2046⟧"},
}

func (r *Reader) copyrightYear() bool {
	const maxApart = 10
	back, left, right := r.token(scan.IsDigit)
	if len(left) != 4 || len(right) != 4 || left[:2] != "20" || right[:2] != "20" {
		return false
	}
	l, _ := strconv.Atoi(left) // four digits always fit
	m, _ := strconv.Atoi(right)
	lead := strings.ToLower(scan.Tail(r.before(back), ContextBytes/2))
	inNotice := scan.ContainsAny(lead, "copyright", "©", "(c)", "&copy;", "&#169;", `\(co`)
	return inNotice && max(l-m, m-l) <= maxApart && r.accept(back, left, right, stamp)
}
