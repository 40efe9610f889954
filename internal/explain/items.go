package explain

import (
	"slices"
	"strings"

	"bindiff/diff/report"
)

// itemOrder recognises a stretch of a line that has the same items on both sides, in other orders.
func (r *rules) itemOrder() bool {
	const maxEnds, maxStarts, longestItem = 12, 12, 256
	left, right := r.from(0)
	// Such a stretch has the same bytes on both sides, so it can only end where their sums agree.
	var ends []int
	var sum uint64
	for i := 0; i < min(len(left), len(right)) && len(ends) < maxEnds; i++ {
		sum += scatter(left[i]) - scatter(right[i])
		if next := byteAt(left, i+1); sum == 0 && !isWord(next) && !isWord(byteAt(right, i+1)) {
			ends = append(ends, i+1)
		}
	}
	starts := 0
	for back := 0; len(ends) > 0 && back <= min(r.back, longestItem) && starts < maxStarts; back++ {
		if isWord(byteAt(r.text[leftSide], r.at[leftSide]-back-1)) {
			continue
		}
		starts++
		left, right = r.from(back)
		for _, end := range ends {
			l, m := left[:back+end], right[:back+end]
			if k, ok := reordered(l, m); ok && !orderHasMeaning(r.before(back), l) {
				return r.accept(back, l, m, k)
			}
		}
	}
	return false
}

// orderHasMeaning reports whether the items behind lead are the words of a sentence, or variables
// that are passed to a function or returned from one.
func orderHasMeaning(lead, items string) bool {
	if strings.ContainsAny(items, `"'`) {
		return false
	}
	if !strings.Contains(items, ",") {
		return sentenceWords.hasAny(strings.Fields(items))
	}
	lead = lead[max(0, len(lead)-contextBytes):]
	open := strings.LastIndexAny(lead, "()[]{}")
	return byteAt(lead, open) == '(' && isWord(byteAt(lead, open-1)) || strings.HasPrefix(strings.TrimSpace(lead)+" ", "return ")
}

var sentenceWords = wordList{words: "the is are was were than"}

func scatter(c byte) uint64 {
	x := (uint64(c) + 1) * 0x9e3779b97f4a7c15
	return (x ^ x>>29) * 0xbf58476d1ce4e5b9
}

// reordered reports whether two texts are lists of the same items.
func reordered(left, right string) (kind, bool) {
	for _, separator := range [...]string{",", ";", " ", "|", ":", "\t", "><"} {
		if !strings.Contains(left, separator) {
			continue
		}
		l, r := listOf(left, separator), listOf(right, separator)
		if len(l) < 2 || slices.Equal(l, r) || !slices.Equal(slices.Sorted(slices.Values(l)), slices.Sorted(slices.Values(r))) {
			continue
		}
		// Numbers in another order are other data, and words around an operator another expression.
		if !slices.ContainsFunc(l, func(item string) bool { return some(item, isLetter) }) ||
			slices.ContainsFunc(l, func(item string) bool { return !some(item, isWord) || separator == " " && strings.HasSuffix(item, ":") }) {
			continue
		}
		var order orderEvidence
		for side, items := range [2][]string{l, r} {
			for _, item := range items {
				order[side].add(item)
			}
		}
		if len(l) > 2 && order.twoCollations() {
			return kind{cause: report.ItemOrder, variant: collation}, true
		}
		return kind{cause: report.ItemOrder}, true
	}
	return kind{}, false
}

func listOf(text, separator string) []string {
	items := strings.Split(text, separator)
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}
