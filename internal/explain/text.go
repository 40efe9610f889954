package explain

import (
	"strings"

	"bindiff/diff/report"
)

const (
	contextBytes = 120 // how far before a change a rule looks for the words that introduce it
	patience     = 500 // unexplained texts in a view before the rules hurry
	futileTries  = 16  // failures of one form of text before it is no longer read
	maxMisses    = 16  // unexplained changes in a line before the rest of it is given up
)

// A hit is a changed value that a rule explains.
type hit struct {
	kind
	left, right string
}

// An excerpt is a changed piece of text with the words around it.
type excerpt struct {
	left, right string
	growth      int // in place of the texts, if they are one number in hex: the right one less the left
}

// An explanation accounts for all that differs between two texts.
type explanation struct {
	hits        []hit
	unexplained bool
	rest        excerpt // from the first unexplained change to the last
}

// growth is by how many bytes the explained values are longer on the right.
func (e *explanation) growth() (bytes int) {
	for i, h := range e.hits {
		if i == 0 || h.kind == e.hits[i-1].kind || h.left != e.hits[i-1].left { // one value may have two causes
			bytes += len(h.right) - len(h.left)
		}
	}
	return bytes
}

// rules applies the text rules. It walks two texts in step; where they part, each rule in turn may
// recognise a value that covers the spot on both sides, and the walk goes on behind that value.
// Whatever no rule covers is unexplained, so no change can hide behind another.
type rules struct {
	known    *knowledge // may be nil
	head     []byte     // the start of the file
	lastPath hit        // the last build path, which is likely to be the next one too
	failures int        // texts that were not wholly explained
	// futile counts the failures, without any hit, of texts that differ only in their digits from
	// one another. A hit makes the count negative for good.
	futile map[uint64]int8

	text    [2]string
	at      [2]int // where the texts part
	back    int    // how many bytes before that are equal, and not part of an earlier value
	context string // the text before both
	result  explanation
}

// A rule recognises a value at r.at, and reports whether it has accepted one.
type rule func(r *rules) bool

// textRules is ordered from certain to likely, and from narrow to wide.
var textRules = [...]rule{
	(*rules).lineEnding, (*rules).knownValue,
	(*rules).uuid, (*rules).unitID, (*rules).seed, (*rules).pointer, (*rules).kernel, (*rules).kernelRelease, (*rules).kernelVersion,
	(*rules).date, (*rules).itemOrder, (*rules).epoch, (*rules).labelledTime, (*rules).copyrightYear,
	(*rules).tempName, (*rules).toolPath, (*rules).buildPath, (*rules).mappedPath,
	(*rules).revision, (*rules).toolVersion, (*rules).buildHost, (*rules).flag,
	(*rules).localeName, (*rules).number, (*rules).character,
}

// explain compares two texts. The result is valid until the next call.
func (r *rules) explain(left, right, context string) *explanation {
	const maxForms = 1 << 14
	if r.failures < patience {
		if r.walk(left, right, context, maxMisses, [2]int{0, len(left)}); r.result.unexplained {
			if r.failures++; translated(left, right) {
				r.result = explanation{hits: append(r.result.hits, hit{locale, left, right})}
			}
		}
		return &r.result
	}
	// The view is mostly content. A form of line that has always been so is no longer read.
	form := formOf(right, formOf(left, 0))
	if r.futile[form] >= futileTries {
		r.result = explanation{hits: r.result.hits[:0], unexplained: true, rest: excerpt{left: left, right: right}}
		return &r.result
	}
	r.walk(left, right, context, maxMisses/4, [2]int{0, len(left)})
	if r.futile == nil || len(r.futile) > maxForms {
		r.futile = map[uint64]int8{}
	}
	if len(r.result.hits) > 0 {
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
		if isDigit(c) {
			c = '0'
		}
		hash = (hash ^ uint64(c)) * 0x100000001b3
	}
	return hash + 1
}

// explainsAll is explain for a caller that has no use for a partial explanation.
func (r *rules) explainsAll(left, right, context string) (*explanation, bool) {
	if r.failures >= patience && r.futile[formOf(right, formOf(left, 0))] >= futileTries {
		return nil, false
	}
	r.walk(left, right, context, 1, [2]int{0, len(left)})
	return &r.result, !r.result.unexplained
}

// walk explains the changes that touch a range of the left text, and gives up at maxMisses unexplained ones.
func (r *rules) walk(left, right, context string, maxMisses int, focus [2]int) {
	r.text, r.at, r.context = [2]string{left, right}, [2]int{}, context
	r.result = explanation{hits: r.result.hits[:0]}
	ends := [2]int{len(left), len(right)}
	var first, last [2]int
	missed := 0 // bytes
	for misses := 0; ; {
		r.back = commonPrefix(left[r.at[leftSide]:], right[r.at[rightSide]:])
		if r.at = [2]int{r.at[leftSide] + r.back, r.at[rightSide] + r.back}; r.at == ends || r.at[leftSide] > focus[1] {
			break
		}
		from, hits := r.at, len(r.result.hits)
		explained := r.applyRules()
		if !explained && misses+1 < maxMisses {
			r.at = r.resume()
		} else if !explained {
			r.at = ends
		}
		if r.at[leftSide] < focus[0] {
			r.result.hits = r.result.hits[:hits]
		} else if !explained {
			if misses++; misses == 1 {
				first = from
			}
			last, r.result.unexplained = r.at, true
			missed += r.at[leftSide] - from[leftSide] + r.at[rightSide] - from[rightSide]
		}
	}
	if r.result.unexplained {
		r.result.rest = excerpt{left: around(left, first[leftSide], last[leftSide]), right: around(right, first[rightSide], last[rightSide])}
		if 3*missed > 2*(len(left)+len(right)) { // unrelated texts: whatever matched did so by chance
			r.result.hits = r.result.hits[:0]
		}
	}
}

func (r *rules) applyRules() bool {
	for _, apply := range &textRules {
		if apply(r) {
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
	return text[from+spanBack(text[from:], start-from, unbroken) : span(text[:to], end, unbroken)]
}

// resume returns the nearest places after an unexplained change where the texts agree again.
func (r *rules) resume() [2]int {
	const reach, agreement = 24, 3
	var starts [2][reach]int
	var counts [2]int
	for side, text := range r.text {
		for at := r.at[side]; counts[side] < reach && at < len(text); at = max(at+1, span(text, at, isWord)) {
			if !isWord(text[at]) || !isWord(byteAt(text, at-1)) {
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
			if same := commonPrefix(left, right); same >= agreement || left == right || 2*i == distance && !isWord(left[0]) {
				return at
			}
		}
	}
	return [2]int{len(r.text[leftSide]), len(r.text[rightSide])}
}

// from returns both texts from back bytes before the change.
func (r *rules) from(back int) (left, right string) {
	return r.text[leftSide][r.at[leftSide]-back:], r.text[rightSide][r.at[rightSide]-back:]
}

// before returns the left text up to back bytes before the change.
func (r *rules) before(back int) string { return r.text[leftSide][:r.at[leftSide]-back] }

// backOver returns how many of the equal bytes before the change are in the class.
func (r *rules) backOver(in func(byte) bool) int {
	const longest = 1024
	equal := r.before(0)[r.at[leftSide]-min(r.back, longest):]
	return len(equal) - spanBack(equal, len(equal), in)
}

// token returns the runs of bytes in the class that cover the change, and how far back they start.
func (r *rules) token(in func(byte) bool) (back int, left, right string) {
	back = r.backOver(in)
	left, right = r.from(back)
	return back, left[:span(left, back, in)], right[:span(right, back, in)]
}

// accept explains the values that start back bytes before the change, if they cover it.
func (r *rules) accept(back int, left, right string, kinds ...kind) bool {
	if max(len(left), len(right)) < back || left == right {
		return false
	}
	r.at[leftSide] += len(left) - back
	r.at[rightSide] += len(right) - back
	for _, k := range kinds {
		r.result.hits = append(r.result.hits, hit{k, left, right})
	}
	return true
}

// cues returns the words that lead up to the change: those of its line, and those of the line above
// if the line has none, as when a key stands over its value.
func (r *rules) cues(back int) []string {
	lead := r.before(back)
	lead = lead[strings.LastIndexByte(lead, '\n')+1:]
	words := lowerWords(lead[max(0, len(lead)-contextBytes):])
	if len(words) == 0 || len(words) == 1 && valueTags.has(words[0]) {
		above := lowerWords(r.context[max(0, len(r.context)-contextBytes):])
		if strings.HasSuffix(r.context, ">") && len(above) > 0 { // a closing tag
			above = above[:len(above)-1]
		}
		return above
	}
	return words
}

var valueTags = wordList{words: "string value td dd"}

// lastWords returns the last n words.
func lastWords(words []string, n int) []string { return words[max(0, len(words)-n):] }

func (r *rules) lineEnding() bool {
	left, right := r.from(0)
	ends := func(s string) bool { return s == "" || s[0] == '\n' }
	switch {
	case strings.HasPrefix(left, "\r") && ends(left[1:]) && ends(right):
		r.at[leftSide]++
		r.result.hits = append(r.result.hits, hit{kind{cause: report.LineEndings}, "CRLF", "LF"})
	case strings.HasPrefix(right, "\r") && ends(right[1:]) && ends(left):
		r.at[rightSide]++
		r.result.hits = append(r.result.hits, hit{kind{cause: report.LineEndings}, "LF", "CRLF"})
	default:
		return false
	}
	return true
}
