package rules

import (
	"strings"

	"bindiff/internal/explain/scan"
)

// A compiler's option among others that were recorded, changed or on one side only. An option that
// holds the project's own version is content.
var flagRule = rule{
	name: "flag", apply: (*Reader).flag,
	matches: []string{"CFLAGS = -g ⟦-O2¦-O3⟧ -Wall", `CFLAGS="-g -O2⟦¦ -march=native⟧"`},
	rejects: []string{"CFLAGS = -O2 -DVERSION=⟦1.2¦1.3⟧", "-D⟦FOO¦BAR⟧ enables it"},
}

func (r *Reader) flag() bool {
	inFlag := func(c byte) bool { return c > ' ' && !strings.ContainsRune(`"'<>;`, rune(c)) }
	back, left, right := r.token(inFlag)
	if key := strings.Index(left[:back], "=-") + 1; key > 0 && left[0] != '-' {
		back, left, right = back-key, left[key:], right[key:]
	}
	l, m := r.from(back)
	if left == right { // one side has more behind it
		back, l, m = 0, l[back:], m[back:]
		left, right = l[:scan.Span(l, scan.Span(l, 0, scan.IsSpace), inFlag)], m[:scan.Span(m, scan.Span(m, 0, scan.IsSpace), inFlag)]
	}
	leftFlag, rightFlag := isFlag(strings.TrimSpace(left)), isFlag(strings.TrimSpace(right))
	if !leftFlag && !rightFlag || !flagLabels.HasAny(scan.LowerWords(scan.Tail(r.before(back), 8*ContextBytes))) {
		return false
	}
	switch {
	case onlyVersionsDiffer(left, right) && (strings.Contains(left, "/") || strings.HasPrefix(left, "-D")): // the project's own
		return false
	case leftFlag && right != "" && strings.HasPrefix(l[len(left):], " "+right):
		return r.accept(back, left+" "+right, right, toolchain)
	case rightFlag && left != "" && strings.HasPrefix(m[len(right):], " "+left):
		return r.accept(back, left, right+" "+left, toolchain)
	case leftFlag && rightFlag, left == "", right == "":
		return r.accept(back, left, right, toolchain)
	}
	return false
}

var flagLabels = scan.Words("cflags cxxflags cppflags ldflags fflags rustflags makeflags flags gcc clang cc compiler")

func isFlag(word string) bool {
	return len(word) > 1 && word[0] == '-' && (strings.ContainsAny(word[1:2], "OgfmWDj") ||
		word == "-pipe" || word == "-pthread" || word == "-pie" || strings.HasPrefix(word, "-std="))
}
