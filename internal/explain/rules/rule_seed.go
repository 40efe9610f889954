package rules

import (
	"strings"

	"bindiff/internal/explain/scan"
)

// A value that its label calls random. It has digits, and six characters or more.
var seedRule = rule{
	name: "seed", apply: (*Reader).seed,
	matches: []string{"#define HASH_SEED ⟦2837461928¦918273645⟧", "-frandom-seed=⟦1¦2⟧", "session id: ⟦a81f22c0¦77b0e913⟧"},
	rejects: []string{"#define FEATURE_SEED ⟦0¦1⟧", "random seed is ⟦enabled¦disabled⟧", "id = ⟦1234567¦7654321⟧"},
}

func (r *Reader) seed() bool {
	back, left, right := r.token(func(c byte) bool { return scan.IsAlnum(c) || c == '_' })
	if min(len(left), len(right)) < 6 && !strings.HasSuffix(r.before(back), "random-seed=") {
		return false
	}
	if !scan.Some(left, scan.IsDigit) || !scan.Some(right, scan.IsDigit) {
		return false
	}
	words := r.cues(back)
	labelled := randomLabels.HasAny(scan.LastWords(words, 1)) ||
		len(words) > 1 && words[len(words)-1] == "id" && runWords.Has(words[len(words)-2]) && len(left) >= 8
	return labelled && r.accept(back, left, right, randomID)
}

var randomLabels = scan.Words("seed uuid guid nonce salt cuid boundary")

var runWords = scan.Words("random unique session invocation run unit module instance")
