package rules

import (
	"slices"

	"bindiff/internal/explain/scan"
)

// The sides of a comparison, as indexes.
const (
	leftSide  = 0
	rightSide = 1
)

// ContextBytes is how far before a change a rule looks for the words that introduce it.
const ContextBytes = 120

const (
	patience    = 500 // unexplained texts in a view before the rules hurry
	futileTries = 16  // failures of one form of text before it is no longer read
	maxMisses   = 16  // unexplained changes in a line before the rest of it is given up
)

// A Reader applies the rules to the changed texts of one view. Each Explanation that it returns is
// valid until its next call.
type Reader struct {
	Known *Knowledge
	Head  []byte // the start of the file, if it is text

	rules    []*rule
	lastPath Hit // the last build path, which is likely to be the next one too
	failures int // texts that were not wholly explained
	// futile counts the failures, without any hit, of texts that differ only in their digits from
	// one another. A hit makes the count negative for good.
	futile map[uint64]int8

	text    [2]string
	at      [2]int // where the texts part
	back    int    // how many bytes before that are equal, and not part of an earlier value
	context string // the text before both
	result  Explanation
}

// NewReader returns a Reader for one view.
func NewReader(known *Knowledge, head []byte) *Reader {
	return &Reader{Known: known, Head: head, rules: allRules}
}

// Explain compares two texts. context is the text that comes before both.
func (r *Reader) Explain(left, right, context string) *Explanation {
	if r.failures >= patience {
		return r.explainInHaste(left, right, context)
	}
	r.read(left, right, context, maxMisses)
	if r.result.Unexplained {
		r.failures++
		if Translated(left, right) {
			r.result = Explanation{Hits: append(r.result.Hits, Hit{locale, left, right})}
		}
	}
	return &r.result
}

// explainInHaste serves a view that is mostly content. A form of line that has always been so is no
// longer read.
func (r *Reader) explainInHaste(left, right, context string) *Explanation {
	const maxForms = 1 << 14
	form := formOf(right, formOf(left, 0))
	if r.futile[form] >= futileTries {
		r.result = Explanation{Hits: r.result.Hits[:0], Unexplained: true, Rest: Excerpt{left, right}}
		return &r.result
	}
	r.walk(left, right, context, maxMisses/4)
	if r.futile == nil || len(r.futile) > maxForms {
		r.futile = map[uint64]int8{}
	}
	if len(r.result.Hits) > 0 {
		r.futile[form] = -1
	} else if r.futile[form] >= 0 {
		r.futile[form]++
	}
	return &r.result
}

// formOf hashes a text with all digits alike (FNV-1a).
func formOf(text string, hash uint64) uint64 {
	for i := range len(text) {
		c := text[i]
		if scan.IsDigit(c) {
			c = '0'
		}
		hash = (hash ^ uint64(c)) * 0x100000001b3
	}
	return hash + 1
}

// ExplainsAll is Explain for a caller that has no use for a partial explanation.
func (r *Reader) ExplainsAll(left, right, context string) (*Explanation, bool) {
	if r.failures >= patience && r.futile[formOf(right, formOf(left, 0))] >= futileTries {
		return nil, false
	}
	r.read(left, right, context, 1)
	return &r.result, !r.result.Unexplained
}

// ExplainNext explains only the first change behind the given places. It returns the hits of that
// one value, or none, and where the value ends on each side.
func (r *Reader) ExplainNext(left, right, context string, from [2]int) (hits []Hit, ends [2]int) {
	r.start(left, right, context)
	r.at = from
	r.skipEqual()
	if r.at != [2]int{len(left), len(right)} {
		r.applyRules()
	}
	return r.result.Hits, r.at
}

// OnlyKnown returns a Reader that guesses nothing: it finds only what r knows.
func (r *Reader) OnlyKnown() *Reader {
	return &Reader{Known: r.Known, rules: []*rule{&knownValueRule, &knownTimeRule, &knownRevisionRule, &knownJobsRule}}
}

// read is walk, with a second try where a known value was only a piece of a wider one, as a host's
// name is of uname's output.
func (r *Reader) read(left, right, context string, maxMisses int) {
	r.walk(left, right, context, maxMisses)
	if !r.result.Unexplained || !slices.ContainsFunc(r.result.Hits, Hit.IsKnown) {
		return
	}
	guesser := Reader{Known: &Knowledge{sharedPath: r.Known.sharedPath}, Head: r.Head, rules: r.rules}
	guesser.walk(left, right, context, 1)
	if !guesser.result.Unexplained {
		r.result = guesser.result
	}
}

func (r *Reader) start(left, right, context string) {
	r.text, r.at, r.context = [2]string{left, right}, [2]int{}, context
	r.result = Explanation{Hits: r.result.Hits[:0]}
}

// walk explains the changes between two texts, and gives up at maxMisses unexplained ones.
func (r *Reader) walk(left, right, context string, maxMisses int) {
	r.start(left, right, context)
	ends := [2]int{len(left), len(right)}
	var first, last [2]int
	misses, missedBytes := 0, 0
	for r.skipEqual(); r.at != ends; r.skipEqual() {
		from := r.at
		if r.applyRules() {
			continue
		}
		if misses == 0 {
			first = from
		}
		misses++
		last = ends
		if misses < maxMisses {
			last = r.resume()
		}
		r.at = last
		missedBytes += last[leftSide] - from[leftSide] + last[rightSide] - from[rightSide]
	}
	if misses == 0 {
		return
	}
	r.result.Unexplained = true
	r.result.Rest = Excerpt{around(left, first[leftSide], last[leftSide]), around(right, first[rightSide], last[rightSide])}
	if unrelated := 3*missedBytes > 2*(len(left)+len(right)); unrelated { // whatever was guessed matched by chance
		r.result.Hits = slices.DeleteFunc(r.result.Hits, func(h Hit) bool { return !h.IsKnown() })
	}
}

// skipEqual moves on to the next place where the texts part.
func (r *Reader) skipEqual() {
	r.back = scan.CommonPrefix(r.from(0))
	r.at[leftSide] += r.back
	r.at[rightSide] += r.back
}

func (r *Reader) applyRules() bool {
	for _, rule := range r.rules {
		if rule.apply(r) {
			return true
		}
	}
	return false
}

// around widens a range of text to the spaces around it, within reason.
func around(text string, start, end int) string {
	const margin = 60
	unbroken := func(c byte) bool { return c > ' ' }
	from, to := max(0, start-margin), min(len(text), end+margin)
	from, to = from+scan.SpanBack(text[from:], start-from, unbroken), scan.Span(text[:to], end, unbroken)
	if scan.IsWord(scan.ByteAt(text, from-1)) && scan.IsWord(scan.ByteAt(text, from)) { // leave out the piece of a word
		if next := scan.Span(text, from, scan.IsWord); next < start {
			from = next
		}
	}
	return text[from:to]
}

// resume returns the nearest places after an unexplained change where the texts agree again.
func (r *Reader) resume() [2]int {
	const reach, agreement = 24, 3
	var starts [2][reach]int
	var counts [2]int
	for side, text := range r.text {
		for at := r.at[side]; counts[side] < reach && at < len(text); at = max(at+1, scan.Span(text, at, scan.IsWord)) {
			if !scan.IsWord(text[at]) || !scan.IsWord(scan.ByteAt(text, at-1)) {
				starts[side][counts[side]] = at
				counts[side]++
			}
		}
	}
	for distance := range counts[leftSide] + counts[rightSide] {
		for i := max(0, distance-counts[rightSide]+1); i <= min(distance, counts[leftSide]-1); i++ {
			at := [2]int{starts[leftSide][i], starts[rightSide][distance-i]}
			left, right := r.text[leftSide][at[leftSide]:], r.text[rightSide][at[rightSide]:]
			if left[0] != right[0] {
				continue
			}
			// Texts in step agree again at any separator; otherwise it takes more to be sure.
			if same := scan.CommonPrefix(left, right); same >= agreement || left == right || 2*i == distance && !scan.IsWord(left[0]) {
				return at
			}
		}
	}
	return [2]int{len(r.text[leftSide]), len(r.text[rightSide])}
}
