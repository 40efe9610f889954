package diff

import (
	"cmp"
	"crypto"
	"slices"
	"strings"
	"sync/atomic"

	"bindiff/diff/report"
	"bindiff/extract"
	"bindiff/internal/explain"
	"bindiff/internal/glob"
	"bindiff/internal/part"
	"bindiff/internal/pool"
)

// compareOpened compares the parts of a frame's two opened blobs into r.
func (c *comparison) compareOpened(f *frame, r *result, damaged bool) {
	a, b := f.sides[0].opened, f.sides[1].opened
	f.learn(r, a, b)
	c.learnReleases(f, r)
	f.pairPayloads()
	matching := c.pairParts(f)
	matching.learnFromNames(r)
	c.watchHashedNames(f, matching.renamed)
	pairs := c.dropEqual(f, matching.pairs)
	isBrief := c.isBrief(f)
	if isBrief {
		pairs = keepCode(f, r, pairs)
	}
	shares, err := c.divide(f, pairs)
	if c.fail(r, [2]error{err, err}) {
		return
	}
	results := make([][]*result, len(pairs))
	count, overflow := newCensus(f, matching.pairs), c.newOverflow(f, len(pairs))
	c.pool.Each(len(pairs), func(i int) {
		if f.decided == nil || !f.decided.Load() {
			pair := f.pairing(pairs[i], matching.renamed)
			shares.give(pair, i)
			results[i] = c.comparePart(f, pair, r)
			count.add(pair, results[i])
			results[i] = overflow.take(i, results[i])
		}
	})
	for _, found := range results {
		r.adopt(found...)
	}
	r.adopt(overflow.results()...)
	switch {
	case isBrief:
	case f.searched:
		r.adopt(c.compareAroundPayloads(f)...)
	case kindOf(f.sides[0]) == fileKind || kindOf(f.sides[1]) == fileKind:
		r.adopt(c.compareGaps(f, damaged)...)
	}
	if f.files = count.files; f.isRoot() {
		c.report.Files, c.report.Packages = count.files, count.packages
	}
	if r.empty() {
		return
	}
	r.resized = r.resized || slices.ContainsFunc(pairs, match.oneSided)
	r.node.Comments = append(notes(a, b), r.node.Comments...)
	if !isBrief {
		c.illustrate(f, r)
	}
	c.noteOpened(f, r, pairs)
	c.checkClaims(f, r, pairs)
	r.keptLayout = keptItsLayout(f)
	settle(r, containerDone)
}

// learn takes from the opened blobs what their parts inherit.
func (f *frame) learn(r *result, a, b *part.Opened) {
	r.id, r.isProgram = buildID{a.ID, b.ID}, f.machine() != part.NoCode
	r.makers = slices.DeleteFunc([]string{cmp.Or(b.Packer, a.Packer), cmp.Or(b.Generator, a.Generator)}, func(tool string) bool { return tool == "" })
	f.generator = cmp.Or(b.Generator, a.Generator, f.generator)
	if a.Environment != nil && b.Environment != nil {
		f.builds = &explain.Builds{a.Environment, b.Environment}
		r.builds = f.builds
	}
	union := func(x, y []crypto.Hash) []crypto.Hash {
		return slices.Compact(slices.Sorted(slices.Values(slices.Concat(x, y))))
	}
	if hashes, decoded := union(a.Digests, b.Digests), union(a.DecodedDigests, b.DecodedDigests); len(hashes)+len(decoded) > 0 {
		f.ledger = &ledger{owner: f, hashes: hashes, decoded: decoded}
	}
}

// notes returns the comments of both sides, saying which side makes one that the other does not.
func notes(a, b *part.Opened) []string {
	var comments []string
	for side, opened := range [2][2]*part.Opened{{a, b}, {b, a}} {
		for _, note := range opened[0].Notes {
			if !slices.Contains(opened[1].Notes, note) {
				comments = append(comments, "On the "+sideNames[side]+" side: "+cleanText(note))
			} else if side == 0 {
				comments = append(comments, cleanText(note))
			}
		}
	}
	return comments
}

// comparePart returns the nodes for one pair of a container's parts. A view without a name goes
// into own, the container's result.
func (c *comparison) comparePart(f *frame, pair *pairing, own *result) []*result {
	if first := pair.first(); first.Name() == "" && first.Member == nil {
		c.compareViews(f, pair, own)
		return nil
	}
	r := c.comparePair(f, pair)
	if r != nil {
		r.target = f.sides[pair.present()].opened.Targets[r.key]
	}
	if f.decided != nil && r != nil && r.has(isUnexamined) {
		f.decided.Store(true)
	}
	if pair.first().Records != nil && r != nil && len(r.observations) == 0 && r.hidden == 0 {
		return r.children // the tables stand for themselves
	}
	return []*result{pair.encoding, r}
}

// comparePair compares two parts, of which one may be absent. It returns nil if they are equal.
func (c *comparison) comparePair(f *frame, pair *pairing) (r *result) {
	first := pair.first()
	r = newResult(pair.label(0), pair.label(1))
	r.key, r.isFile, r.node.File = first.Key, first.File, first.Member != nil
	if first.File && !pair.oneSided() && pair.parts[0].Key != pair.parts[1].Key {
		r.hash = hashPair{extract.ContentHash(pair.parts[0].Key), extract.ContentHash(pair.parts[1].Key)}
	}
	defer func() {
		if value := recover(); value != nil {
			c.notePanic(r, pool.Recovered(value))
		}
		if c.advance(first.Name(), pair.span); r.empty() {
			r = nil
		}
	}()
	switch {
	case first.Member == nil:
		c.compareViews(f, pair, r)
	case first.File && f.parent != nil && pair.any(c.excludesFile):
		c.hideIfDifferent(f, pair, r)
	case first.File && pair.oneSided() && !c.NewFile:
		c.noteOneSided(f, pair, r)
	default:
		c.compareMembers(f, pair, r)
		c.finishMember(f, pair, r)
	}
	return r
}

// internalError starts the comment for a panic. Tests look for it.
const internalError = "Internal error"

func (c *comparison) notePanic(r *result, p *pool.Panic) {
	r.leaveUnexamined("%s, please report it: %v (%s)", internalError, p.Value, p.Origin())
}

func (c *comparison) finishMember(f *frame, pair *pairing, r *result) {
	if pair.encoding != nil && (f.parent == nil || !f.sides[0].opened.Wrapper) {
		if !pair.encoding.empty() {
			r.children = slices.Insert(r.children, 0, pair.encoding)
		}
		pair.encoding = nil
	}
	switch {
	case pair.similarity == 0:
	case r.empty():
		r.comment("Files identical despite different names")
		r.observe(explain.Observation{Follows: part.Derived})
		return // this follows from the file list, outside the file
	default:
		r.comment("Files %d%% similar despite different names", min(pair.similarity, 99))
	}
	if pair.oneSided() && r.empty() && pair.first().File {
		r.comment("Only on the %s side, and empty", sideNames[pair.present()])
		r.observe(explain.Observation{Cause: report.FileSet, Item: cleanText(pair.first().Name())})
	}
	if pair.first().File {
		settle(r, fileDone)
	}
}

// noteOneSided covers a file that only one side has. The container's file list shows it, if there
// is one; in a raw report, so does its hash.
func (c *comparison) noteOneSided(parent *frame, pair *pairing, r *result) {
	side, member := pair.present(), pair.first()
	listed := !member.External || parent.isDirectory()
	if listed && !c.Raw && parent.ledger == nil {
		return
	}
	f := c.enter(parent, pair)
	defer c.leave(f)
	errs := c.load(f, pair)
	parent.recordDigests(f, pair, func() {})
	if listed && (!c.Raw || kindOf(f.sides[side]) != fileKind) || c.fail(r, errs) {
		return
	}
	r.comment("Only on the %s side: %d bytes, SHA-256 %s", sideNames[side], f.sides[side].blob.Size(), sha256Of(f.sides[side].blob))
	if member.Encoding != nil && member.Reads != nil {
		r.comment("Stored with SHA-256 %s", sha256Of(part.Join(parent.sides[side].blob, member.Reads)))
	}
	if listed {
		r.observe(explain.Observation{Follows: part.Derived})
	} else {
		r.observe(explain.Observation{Cause: report.FileSet, Item: cleanText(member.Name())})
	}
}

func (c *comparison) excludesFile(p *part.Part) bool {
	return slices.ContainsFunc(c.Exclude, func(pattern string) bool {
		return glob.Match(pattern, p.Key) || glob.Match(pattern, p.Name()) || glob.Match(pattern, strings.TrimPrefix(p.Name(), "./"))
	})
}

// hideIfDifferent counts an excluded file as a hidden difference, without opening it.
func (c *comparison) hideIfDifferent(f *frame, pair *pairing, r *result) {
	first := pair.first()
	switch {
	case pair.oneSided():
		if first.External && !f.isDirectory() {
			r.hidden++
		}
	case first.Reads != nil && !first.External:
		r.hidden++
	default:
		quick := *f
		quick.decided = new(atomic.Bool)
		scratch := newResult("", "")
		if c.compareMembers(&quick, pair, scratch); !scratch.empty() || pair.encoding != nil && !pair.encoding.empty() {
			r.hidden++
		}
		pair.encoding = nil
	}
	r.resized = r.hidden > 0
}
