package explain

import (
	"strings"
	"unicode/utf8"

	"bindiff/diff/report"
	"bindiff/internal/explain/rules"
	"bindiff/internal/explain/scan"
	"bindiff/internal/part"
)

const (
	maxExamples = 5    // kept for each kind of difference in a view, and shown for each finding
	maxValue    = 200  // bytes of an example's value
	maxMembers  = 1000 // names kept for each kind of difference in a listing
)

// A kind is what a difference is blamed on.
type kind struct {
	cause   report.Cause
	variant string
	follows part.Role
	orElse  report.Cause
	address bool
	// tentative marks a value that an author may as well have changed: see withdrawTentative.
	tentative bool
}

func kindFrom(k rules.Kind) kind {
	return kind{cause: k.Cause, variant: k.Variant, tentative: k.Tentative}
}

// A spot is one changed value.
type spot struct {
	item        string
	left, right string
	advice      string
}

// A tally counts a view's differences by kind, and keeps the first few of each.
type tally struct {
	listing bool
	buckets []*bucket
	singles []Observation // digests and build IDs, which are checked one by one
	ids     map[[2]string]int
}

type bucket struct {
	kind
	advice   string
	examples []Observation
	lastItem string
	more     evidence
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

// add counts n places. Several changed fields of one file's row are one place.
func (t *tally) add(k kind, s spot, n int) {
	b := t.bucket(k, s.advice)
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
	if last >= 0 && (last+1 == maxExamples || k.cause == "" || b.examples[last].shows(s)) {
		b.examples[last].Count += n
		return
	}
	b.examples = append(b.examples, Observation{
		Cause: k.cause, Variant: k.variant, Follows: k.follows, OrElse: k.orElse, Address: k.address, Advice: s.advice, Count: n,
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

// A memberSet names files of a listing: the first ones, and the folder that holds all the others.
type memberSet struct {
	names    []string
	overflow bool
	folder   string // empty, or ends in "/"
}

func (m *memberSet) add(name string) {
	switch {
	case len(m.names) < maxMembers && name != "":
		m.names = append(m.names, strings.Clone(name))
	case !m.overflow:
		m.overflow, m.folder = true, strings.Clone(name[:strings.LastIndexByte(name, '/')+1])
	case !strings.HasPrefix(name, m.folder):
		shared := m.folder[:scan.CommonPrefix(name, m.folder)]
		m.folder = shared[:strings.LastIndexByte(shared, '/')+1]
	}
}
