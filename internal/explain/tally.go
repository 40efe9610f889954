package explain

import (
	"slices"
	"strings"
	"unicode/utf8"

	"bindiff/diff/report"
	"bindiff/internal/explain/rules"
	"bindiff/internal/part"
)

const (
	maxResidue = 64   // unexplained changes kept for each kind of difference in a view
	maxValue   = 200  // bytes of an example's value
	maxMembers = 1000 // names kept for each kind of difference in a listing
)

// A kind is what a difference is blamed on.
type kind struct {
	cause   report.Cause
	variant string
	follows part.Role
	orElse  report.Cause
	address bool
	proven  bool
	// tentative marks a value that an author may as well have changed: see withdrawTentative.
	tentative bool
}

func kindFrom(k rules.Kind) kind {
	if k.Cause == "" {
		return kind{follows: part.Derived}
	}
	return kind{cause: k.Cause, variant: k.Variant, proven: k.Basis == rules.Proven, tentative: k.Basis == rules.Tentative}
}

var content = kind{cause: report.Content}

// A spot is one changed value.
type spot struct {
	item        string
	left, right string
	advice      string
}

// A tally counts a view's differences by kind, and keeps the first few of each.
type tally struct {
	listing     bool
	maxExamples int // kept for each kind
	buckets     []*bucket
	singles     []Observation // digests and build IDs, which are checked one by one
	ids         map[[2]string]int
}

type bucket struct {
	kind
	advice   string
	examples []Observation
	lastItem string
	more     evidence
	lost     bool // some place is not in the residue
}

func (t *tally) bucket(k kind, advice string) *bucket {
	for _, b := range t.buckets {
		if b.kind == k && b.advice == advice {
			return b
		}
	}
	b := &bucket{kind: k, advice: advice}
	t.buckets = append(t.buckets, b)
	return b
}

// add counts n places.
func (t *tally) add(k kind, s spot, n int) {
	b := t.bucket(k, s.advice)
	b.lost = true
	t.count(b, s, n)
}

// addOpen counts a place that is all in the given changes, for which other views may yet have a cause.
func (t *tally) addOpen(k kind, s spot, changes ...excerpt) {
	b := t.bucket(k, s.advice)
	for _, e := range changes {
		same := func(kept excerpt) bool { return kept.Excerpt == e.Excerpt && slices.Equal(kept.readings, e.readings) }
		switch {
		case b.lost, slices.ContainsFunc(b.more.residue, same):
		case len(b.more.residue) == maxResidue, max(len(e.Left), len(e.Right)) > maxValue:
			b.lost = true
		default:
			e.Left, e.Right = strings.Clone(e.Left), strings.Clone(e.Right)
			b.more.residue = append(b.more.residue, e)
		}
	}
	t.count(b, s, 1)
}

// addHit counts an explained value, which lies in a string of the given length.
func (t *tally) addHit(k kind, item string, h rules.Hit, whole length) {
	t.add(k, spot{item: item, left: h.Left, right: h.Right}, 1)
	if len(h.Left) == len(h.Right) {
		return
	}
	more := &t.bucket(k, "").more
	for _, l := range [...]length{{len(h.Left), len(h.Right)}, whole} {
		if l[leftSide] != l[rightSide] && len(more.lengths) < maxResidue && !slices.Contains(more.lengths, l) {
			more.lengths = append(more.lengths, l)
		}
	}
}

// count adds n places to a bucket. Several changed fields of one file's row are one place.
func (t *tally) count(b *bucket, s spot, n int) {
	k := b.kind
	if t.listing && s.item != "" && k.cause != "" {
		if s.item == b.lastItem {
			return
		}
		b.lastItem = s.item
	}
	if t.listing && k.cause != "" {
		b.more.members.add(s.item)
	}
	last := len(b.examples) - 1
	if last >= 0 && (last+1 == t.maxExamples || k.cause == "" || b.examples[last].shows(s)) {
		b.examples[last].Count += n
		return
	}
	b.examples = append(b.examples, Observation{
		Cause: k.cause, Variant: k.variant, Follows: k.follows, OrElse: k.orElse, Address: k.address, Advice: s.advice, Count: n, Proven: k.proven,
		Item: strings.Clone(s.item), Left: clip(s.left), Right: clip(s.right),
	})
}

func (o *Observation) shows(s spot) bool {
	return o.Item == s.item && o.Left == s.left && o.Right == s.right
}

func (t *tally) addDigest(s spot, left, right *part.Claim) {
	t.singles = append(t.singles, Observation{
		Follows: part.Digest, Claims: [2]*part.Claim{left, right}, Count: 1,
		Item: s.item, Left: clip(s.left), Right: clip(s.right), Advice: s.advice,
	})
}

func (t *tally) addBuildID(s spot, n int) {
	values := [2]string{clip(s.left), clip(s.right)}
	if i, seen := t.ids[values]; seen {
		t.singles[i].Count += n
		return
	}
	if t.ids == nil {
		t.ids = map[[2]string]int{}
	}
	t.ids[values] = len(t.singles)
	t.singles = append(t.singles, Observation{
		Follows: part.BuildID, Count: n,
		Item: s.item, Left: values[leftSide], Right: values[rightSide], Advice: s.advice,
	})
}

func (t *tally) observations() []Observation {
	var all []Observation
	for _, b := range t.buckets {
		more := b.more
		more.tentative = b.tentative
		if b.lost {
			more.residue = nil
		}
		for _, o := range b.examples {
			o.more = &more
			all = append(all, o)
		}
	}
	return append(all, t.singles...)
}

// clip returns a copy of s that is short enough to show.
func clip(s string) string {
	if len(s) <= maxValue {
		return strings.Clone(s)
	}
	end := maxValue
	for end > maxValue-utf8.UTFMax && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + "…"
}
