package rules

import (
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/scan"
	"bindiff/internal/explain/variant"
)

// A stretch of a line that has the same items on both sides, in other orders. Numbers, parameters,
// arguments, statements, search paths, the terms of an expression and the words of a sentence mean
// something else in another order, so they are content.
var itemOrderRule = rule{
	name: "item-order", apply: (*Reader).itemOrder,
	matches: []string{"OBJS = ⟦main.o scale.o shift.o¦shift.o main.o scale.o⟧", "{⟦'b', 'c', 'a'¦'c', 'a', 'b'⟧}"},
	rejects: []string{
		"const sub=(⟦e,t¦t,e⟧)=>e-t;", `copy(⟦"a", "b"¦"b", "a"⟧)`, "f = lambda ⟦a, b¦b, a⟧: a - b", "cp ⟦old new¦new old⟧", "⟦lock();write()¦write();lock()⟧;",
		"PATH=⟦/usr/bin:/tmp¦/tmp:/usr/bin⟧", "int t[] = {⟦RED, GREEN¦GREEN, RED⟧};",
		"memcpy(⟦dst, src¦src, dst⟧, n);", "size ⟦640, 480¦480, 640⟧", "x = ⟦a - b¦b - a⟧;", "The ⟦dog bites the man¦man bites the dog⟧.",
	},
}

func (r *Reader) itemOrder() bool {
	const maxEnds, maxStarts, longestItem = 12, 12, 256
	left, right := r.from(0)
	// Such a stretch has the same bytes on both sides, so it can only end where their sums agree.
	var ends []int
	var sum uint64
	for i := 0; i < min(len(left), len(right)) && len(ends) < maxEnds; i++ {
		sum += scatter(left[i]) - scatter(right[i])
		if next := scan.ByteAt(left, i+1); sum == 0 && !scan.IsWord(next) && !scan.IsWord(scan.ByteAt(right, i+1)) {
			ends = append(ends, i+1)
		}
	}
	starts := 0
	for back := 0; len(ends) > 0 && back <= min(r.back, longestItem) && starts < maxStarts; back++ {
		if scan.IsWord(scan.ByteAt(r.text[leftSide], r.at[leftSide]-back-1)) {
			continue
		}
		starts++
		left, right = r.from(back)
		for _, end := range ends {
			l, m := left[:back+end], right[:back+end]
			if k, ok := reordered(l, m); ok {
				return !orderHasMeaning(r.before(back), l) && r.accept(back, l, m, k)
			}
		}
	}
	return false
}

// orderHasMeaning reports whether the items behind lead mean something else in another order.
func orderHasMeaning(lead, items string) bool {
	lead = scan.Tail(lead, ContextBytes)
	open := strings.LastIndexAny(lead, "()[]{}")
	inParentheses := scan.ByteAt(lead, open) == '('
	quoted := strings.ContainsAny(items, `"'`)
	switch {
	case strings.Contains(items, ";"): // statements
		return strings.ContainsAny(items, "(=")
	case strings.Contains(items, ":/"): // a search path
		return strings.HasPrefix(items, "/") && !strings.ContainsAny(items, " ,")
	case strings.Contains(items, ",") && quoted: // arguments
		return inParentheses && scan.IsWord(scan.ByteAt(lead, open-1))
	case strings.Contains(items, ","): // parameters, or the values of a compiled table
		return inParentheses || !introducesList(lead) || strings.HasSuffix(strings.TrimRight(lead[:max(open, 0)], "= "), "]")
	case quoted || !strings.Contains(items, " "):
		return false
	}
	words := strings.Fields(items)
	operands := len(words) == 2 && lead != "" && !introducesList(lead) && !sourceTypes.Has(scan.Extension(words[0]))
	return operands || sentenceWords.HasAny(words)
}

// introducesList reports whether lead is only earlier items, or has a label or a bracket before them.
func introducesList(lead string) bool {
	lastItem := strings.TrimSpace(lead[strings.LastIndexByte(lead, ',')+1:])
	code := scan.HasAnySuffix(lastItem, "return", "lambda", "for", "|", "<")
	return !code && (lastItem == "" || strings.ContainsAny(lead, "=:[{(<>"))
}

var sentenceWords = scan.Words("the is are was were than")

func scatter(c byte) uint64 {
	x := (uint64(c) + 1) * 0x9e3779b97f4a7c15
	return (x ^ x>>29) * 0xbf58476d1ce4e5b9
}

// reordered reports whether two texts are lists of the same items.
func reordered(left, right string) (Kind, bool) {
	for _, separator := range [...]string{",", ";", " ", "|", ":", "\t", "><"} {
		if !strings.Contains(left, separator) {
			continue
		}
		l, r := listOf(left, separator), listOf(right, separator)
		permuted := !slices.Equal(l, r) && slices.Equal(slices.Sorted(slices.Values(l)), slices.Sorted(slices.Values(r)))
		if !permuted || !areNames(l, separator) {
			continue
		}
		var order Collations
		for side, items := range [2][]string{l, r} {
			for _, item := range items {
				order.Add(side, item)
			}
		}
		if len(l) > 2 && order.Differ() {
			return Kind{Cause: report.ItemOrder, Variant: variant.Collation}, true
		}
		return Kind{Cause: report.ItemOrder}, true
	}
	return Kind{}, false
}

// areNames reports whether items are more than numbers, and have no operator or label among them.
func areNames(items []string, separator string) bool {
	hasLetter := func(item string) bool { return scan.Some(item, scan.IsLetter) }
	isOperator := func(item string) bool {
		return !scan.Some(item, scan.IsWord) || separator == " " && strings.HasSuffix(item, ":")
	}
	return slices.ContainsFunc(items, hasLetter) && !slices.ContainsFunc(items, isOperator)
}

func listOf(text, separator string) []string {
	items := strings.Split(text, separator)
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}
