package diff

import (
	"cmp"
	"slices"
	"strings"

	"bindiff/diff/internal/similar"
	"bindiff/diff/report"
	"bindiff/extract"
	"bindiff/internal/part"
)

const absent = -1

// A match is two parts by their indexes, one of which may be absent. It is small, as there is one
// for each member of a container.
type match struct {
	index      [2]int32
	size       int32 // of what the parts read, in KiB
	similarity int8  // percent, if paired by content
}

func (m match) oneSided() bool { return m.index[0] == absent || m.index[1] == absent }

// A pairing is a match whose parts are in hand.
type pairing struct {
	parts      [2]*part.Part
	similarity int
	renamed    map[string]string // the keys of the container's files that were paired across names
	span       int64             // progress that is still to be reported
	crowd      float64           // the share of limits.Crowd
	detail     float64           // the fraction of limits.DetailBytes
	files      report.Tally      // that two members hold, once they have been compared
	encoding   *result           // how two members are stored, once they have been compared
}

func (f *frame) pairing(m match, renamed map[string]string) *pairing {
	pair := &pairing{similarity: int(m.similarity), renamed: renamed}
	for side, i := range m.index {
		if i != absent {
			p := f.sides[side].opened.At(int(i))
			pair.parts[side] = &p
		}
	}
	return pair
}

// either returns a match's left part, or else its right.
func (f *frame) either(m match) part.Part {
	if m.index[0] == absent {
		return f.sides[1].opened.At(int(m.index[1]))
	}
	return f.sides[0].opened.At(int(m.index[0]))
}

func (p *pairing) first() *part.Part { return cmp.Or(p.parts[0], p.parts[1]) }
func (p *pairing) oneSided() bool    { return p.parts[0] == nil || p.parts[1] == nil }

// present is the side that first is on.
func (p *pairing) present() int {
	if p.parts[0] == nil {
		return 1
	}
	return 0
}

func (p *pairing) any(test func(*part.Part) bool) bool {
	return p.parts[0] != nil && test(p.parts[0]) || p.parts[1] != nil && test(p.parts[1])
}

// label names one side. An absent file is /dev/null, and an absent view is named like the other.
func (p *pairing) label(side int) string {
	switch {
	case p.parts[side] != nil:
		return p.parts[side].Name()
	case p.first().File:
		return "/dev/null"
	}
	return p.first().Name()
}

// A partKey is what two parts have to share to be compared.
type partKey struct {
	key  string
	body uint8
}

func keyOf(p part.Part) partKey {
	switch {
	case p.Member != nil:
		return partKey{p.Key, 'm'}
	case p.Hex != nil:
		return partKey{p.Key, 'h'}
	case p.Records != nil:
		return partKey{p.Key, 'r'}
	}
	return partKey{p.Key, 'l'}
}

// A matcher pairs the parts of two opened blobs.
type matcher struct {
	c       *comparison
	f       *frame
	pairs   []match    // one for each left part, then the right parts without one
	left    [2][]int32 // the parts of each side that have no counterpart yet
	renamed map[string]string
}

// pairParts pairs by key; then files by their names without a compression suffix or a version; then
// by content; then by looser forms of their names.
func (c *comparison) pairParts(f *frame) *matcher {
	a, b := f.sides[0].opened, f.sides[1].opened
	m := &matcher{c: c, f: f, pairs: make([]match, a.Len())}
	j := 0
	for i := range m.pairs {
		m.pairs[i].index = [2]int32{int32(i), absent}
		if j == i && j < b.Len() && (a.Wrapper || keyOf(a.At(i)) == keyOf(b.At(j))) {
			m.pairs[i].index[1] = int32(j)
			j++
		} else {
			m.left[0] = append(m.left[0], int32(i))
		}
	}
	for ; j < b.Len(); j++ {
		m.left[1] = append(m.left[1], int32(j))
	}
	m.pairBy(func(_ int, p part.Part) partKey { return keyOf(p) })
	m.pairBy(func(_ int, p part.Part) partKey {
		if !p.File {
			return partKey{}
		}
		return partKey{extract.WithoutCompression(p.Key), 'm'}
	})
	if f.decided == nil {
		m.pairByVersionlessName()
		m.pairByContent()
		m.pairByArchiveName()
		m.pairByNumberlessName()
	}
	for _, j := range m.left[1] {
		m.pairs = append(m.pairs, match{index: [2]int32{absent, j}})
	}
	m.placeAdded(a.Len())
	return m
}

// placeAdded moves each part that only the right has to just after its predecessor there.
func (m *matcher) placeAdded(leftParts int) {
	if leftParts == len(m.pairs) {
		return
	}
	after := make([]int32, m.f.sides[1].opened.Len()) // the left part that each right part is, or follows
	for _, pair := range m.pairs[:leftParts] {
		if pair.index[1] != absent {
			after[pair.index[1]] = pair.index[0]
		}
	}
	for _, j := range m.left[1] {
		if after[j] = absent; j > 0 {
			after[j] = after[j-1]
		}
	}
	place := func(pair match) int32 {
		if pair.index[0] == absent {
			return after[pair.index[1]]
		}
		return pair.index[0]
	}
	slices.SortStableFunc(m.pairs, func(x, y match) int { return cmp.Compare(place(x), place(y)) })
}

func (m *matcher) part(side int, i int32) part.Part { return m.f.sides[side].opened.At(int(i)) }

// pairBy pairs the leftover parts whose keys are equal and not zero, in order.
func (m *matcher) pairBy(key func(side int, p part.Part) partKey) {
	if len(m.left[0]) == 0 || len(m.left[1]) == 0 {
		return
	}
	first := make(map[partKey]int32, len(m.left[1])) // one more than the place in m.left[1]
	next := make([]int32, len(m.left[1]))
	for at, j := range slices.Backward(m.left[1]) {
		k := key(1, m.part(1, j))
		next[at], first[k] = first[k], int32(at+1)
	}
	for at, i := range m.left[0] {
		k := key(0, m.part(0, i))
		if found := first[k]; found > 0 && k != (partKey{}) {
			first[k] = next[found-1]
			m.join(at, int(found-1), 0)
		}
	}
	m.compact()
}

// join pairs the leftover parts at two places in m.left.
func (m *matcher) join(atA, atB, similarity int) {
	i, j := m.left[0][atA], m.left[1][atB]
	m.pairs[i].index[1], m.pairs[i].similarity = j, int8(similarity)
	m.left[0][atA], m.left[1][atB] = absent, absent
	if a, b := m.part(0, i).Key, m.part(1, j).Key; a != b {
		if m.renamed == nil {
			m.renamed = map[string]string{}
		}
		m.renamed[a] = b
	}
}

func (m *matcher) compact() {
	for side := range m.left {
		m.left[side] = slices.DeleteFunc(m.left[side], func(i int32) bool { return i == absent })
	}
}

// pairByContent pairs leftover files, each family among itself. Within a family, and in containers
// that hold one file each, files are paired however little they have in common.
func (m *matcher) pairByContent() {
	families := map[string]*[2][]int{} // places in m.left
	var names []string
	for side := range m.left {
		for at, i := range m.left[side] {
			if p := m.part(side, i); p.File && !m.c.excludesFile(&p) {
				family := m.family(&p)
				if families[family] == nil {
					families[family], names = new([2][]int), append(names, family)
				}
				families[family][side] = append(families[family][side], at)
			}
		}
	}
	for _, family := range names {
		places := families[family]
		forced := family != "" || !m.f.isDirectory() && m.holdsOneFile(0) && m.holdsOneFile(1)
		if len(places[0]) > 0 && len(places[1]) > 0 && (forced || m.c.RenameSimilarity > 0) && m.c.work.Err() == nil {
			m.pairFamily(*places, family != "", forced)
		}
	}
	m.compact()
}

// family is a file's extract.Family within its container.
func (m *matcher) family(p *part.Part) string {
	if !m.f.isDirectory() {
		return extract.Family(p.Key)
	}
	family := extract.Family(p.Name()) // the folders around it tell what its name means
	return family[strings.LastIndexByte(family, '/')+1:]
}

func (m *matcher) holdsOneFile(side int) bool {
	files, opened := 0, m.f.sides[side].opened
	for i := 0; i < opened.Len() && files < 2; i++ {
		if opened.At(i).File {
			files++
		}
	}
	return files == 1
}

func (m *matcher) pairFamily(places [2][]int, textOnly, forced bool) {
	sketches := [2][]similar.Sketch{make([]similar.Sketch, len(places[0])), make([]similar.Sketch, len(places[1]))}
	m.c.pool.Each(len(places[0])+len(places[1]), func(n int) {
		side := 0
		if n >= len(places[0]) {
			side, n = 1, n-len(places[0])
		}
		sketches[side][n] = m.sketch(side, m.left[side][places[side][n]], textOnly)
	})
	threshold := m.c.RenameSimilarity
	if forced {
		threshold = 1
	}
	for _, found := range similar.Pair(sketches[0], sketches[1], threshold) {
		m.join(places[0][found.A], places[1][found.B], found.Percent)
	}
	if !forced {
		return
	}
	for side := range places {
		places[side] = slices.DeleteFunc(places[side], func(at int) bool { return m.left[side][at] == absent })
	}
	for n := range min(len(places[0]), len(places[1])) {
		m.join(places[0][n], places[1][n], 0)
	}
}

// sketch returns the sketch of a file's decoded content. One that cannot be read is like no other.
func (m *matcher) sketch(side int, i int32, textOnly bool) similar.Sketch {
	var sketch similar.Sketch
	m.c.peek(m.f, side, m.part(side, i), func(blob part.Blob, env part.Env) {
		if _, isDirectory := blob.(part.Opener); isDirectory && textOnly {
			blob = firstFile(blob, env)
			defer part.Release(blob)
		}
		sketch, _ = similar.Of(extract.Decompress(blob, env), textOnly)
	})
	return sketch
}

// firstFile is what stands for a directory whose name is derived from its content.
func firstFile(directory part.Blob, env part.Env) part.Blob {
	opened := extract.Unpack(directory, env)
	for i := 0; opened != nil && i < opened.Len(); i++ {
		if p := opened.At(i); p.File {
			if blob, err := p.Member(env); err == nil {
				return blob
			}
		}
	}
	return directory
}

// peek lends use the content of one of a frame's members, outside of any comparison of it.
func (c *comparison) peek(parent *frame, side int, member part.Part, use func(part.Blob, part.Env)) {
	pair := new(pairing)
	pair.parts[side] = &member
	f := c.enter(parent, pair)
	defer c.leave(f)
	if errs := c.load(f, pair); errs[side] == nil {
		use(f.sides[side].blob, detached{f.sides[side]})
	}
}
