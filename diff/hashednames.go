package diff

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bindiff/diff/internal/lines"
	"bindiff/diff/report"
	"bindiff/extract"
	"bindiff/internal/explain"
	"bindiff/internal/part"
)

// A bundler names each output after a hash of its content, so one change renames a file, then those
// that refer to it, and so on. This file pairs the hashes, and compares text with one name for each pair.

// A hashPair is the content hash in a file's name, on each side.
type hashPair [2]string

// hashedNames is the content hashes that changed among the files of one archive or folder.
type hashedNames struct {
	pairs   []hashPair
	index   [2]map[string]int // into pairs
	lengths []int             // of the hashes
}

// newHashedNames reads the hashes from renamed files' keys. It returns nil if there are none.
func newHashedNames(renamed map[string]string) *hashedNames {
	names := &hashedNames{index: [2]map[string]int{{}, {}}}
	for _, from := range slices.Sorted(maps.Keys(renamed)) {
		pair := hashPair{extract.ContentHash(from), extract.ContentHash(renamed[from])}
		_, leftTaken := names.index[0][pair[0]]
		_, rightTaken := names.index[1][pair[1]]
		if pair[0] == "" || len(pair[0]) != len(pair[1]) || pair[0] == pair[1] || leftTaken || rightTaken {
			continue
		}
		names.index[0][pair[0]], names.index[1][pair[1]] = len(names.pairs), len(names.pairs)
		names.pairs = append(names.pairs, pair)
		if !slices.Contains(names.lengths, len(pair[0])) {
			names.lengths = append(names.lengths, len(pair[0]))
		}
	}
	if names.pairs == nil {
		return nil
	}
	return names
}

// hashedNames returns the changed hashes that hold in a frame, or nil.
func (f *frame) hashedNames() *hashedNames {
	for ; f != nil; f = f.parent {
		if f.findHashedNames != nil {
			if names := f.findHashedNames(); names != nil {
				return names
			}
		}
	}
	return nil
}

// watchHashedNames gives a frame the hashes that its own pairing shows. The files of a tree on disk
// lie in many frames, so its top one searches for them all, once a text differs.
func (c *comparison) watchHashedNames(f *frame, renamed map[string]string) {
	switch {
	case c.Raw || f.decided != nil:
	case f.isDirectory() && f.isRoot():
		f.findHashedNames = sync.OnceValue(func() *hashedNames { return newHashedNames(c.pairHashedFiles(f)) })
	case !f.isDirectory() && renamed != nil:
		f.findHashedNames = sync.OnceValue(func() *hashedNames { return newHashedNames(renamed) })
	}
}

// pairHashedFiles pairs the files with hashed names in two trees, as if each were one archive.
func (c *comparison) pairHashedFiles(tree *frame) map[string]string {
	flat := c.enter(tree, &pairing{parts: [2]*part.Part{{}, {}}})
	defer c.leave(flat)
	c.pool.Each(2, func(i int) { flat.sides[i].opened = &part.Opened{Parts: extract.HashedFiles(tree.sides[i].blob)} })
	return c.pairParts(flat).renamed
}

// unify returns text with a placeholder for each of a side's changed hashes, which it tells to found.
func (n *hashedNames) unify(side int, text string, found func(hashPair)) string {
	for at := 0; at < len(text); at++ {
		if at > 0 && isAlphanumeric(text[at-1]) {
			continue
		}
		for _, length := range n.lengths {
			end := at + length
			if end > len(text) || end < len(text) && isAlphanumeric(text[end]) {
				continue
			}
			if i, ok := n.index[side][text[at:end]]; ok {
				found(n.pairs[i])
				// As long as the hash, so that the row's fields stay where they are.
				text = text[:at] + fmt.Sprintf("[#%0*d]", length-len("[#]"), i+1) + text[end:]
			}
		}
	}
	return text
}

func isAlphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// references is the changed hashes that a view mentions, on each side.
type references [2]map[hashPair]bool

// unified returns a side's lines with placeholders for its changed hashes, which it notes in refs.
func (n *hashedNames) unified(side int, source lines.Source, refs *references) lines.Source {
	refs[side] = map[hashPair]bool{}
	found := func(pair hashPair) { refs[side][pair] = true }
	return func(yield func([]lines.Line, error) bool) {
		source(func(batch []lines.Line, err error) bool {
			for i := range batch {
				batch[i].Text, batch[i].Key = n.unify(side, batch[i].Text, found), n.unify(side, batch[i].Key, found)
			}
			return yield(batch, err)
		})
	}
}

// observe makes each mentioned hash a consequence. If the lines did not differ, both sides have to
// mention it: else one holds the placeholder's own text.
func (refs references) observe(r *result, differ bool) {
	if !differ && !maps.Equal(refs[0], refs[1]) {
		r.observe(explain.Observation{Cause: report.Content, Detail: "a hashed name on one side only"})
	}
	pairs := slices.SortedFunc(maps.Keys(refs[0]), func(a, b hashPair) int { return strings.Compare(a[0], b[0]) })
	for _, pair := range pairs {
		r.observe(explain.Observation{Follows: part.ContentName, Left: pair[0], Right: pair[1]})
	}
	if len(pairs) > 0 {
		r.comment("Names %s whose content hash changed, such as %s -> %s", counted(len(pairs), "file"), pairs[0][0], pairs[0][1])
	}
}

// changedContent folds a hashed name, and each mention of it, if the file has a finding or mentions
// a name that folds.
func changedContent(root *result) test {
	var explained []hashPair
	mentionedBy := map[hashPair][]hashPair{}
	for r := range root.all() {
		if r.hash == (hashPair{}) {
			continue
		}
		if r.hasCause() {
			explained = append(explained, r.hash)
		}
		for _, o := range r.waiting(part.ContentName) {
			mentioned := hashPair{o.Left, o.Right}
			mentionedBy[mentioned] = append(mentionedBy[mentioned], r.hash)
		}
	}
	follows := map[hashPair]bool{}
	for i := 0; i < len(explained); i++ {
		if hash := explained[i]; !follows[hash] {
			follows[hash] = true
			explained = append(explained, mentionedBy[hash]...)
		}
	}
	return func(_ []*result, o *observation) outcome { return foldsIf(follows[hashPair{o.Left, o.Right}]) }
}

// foldOrderOfMadeNames takes back a list's change of order if only names that are made from content
// moved, as they do in a sorted list. Some of them must have changed, and those are judged themselves.
func foldOrderOfMadeNames(r *result, sources [2]lines.Source) {
	isOrder := func(o observation) bool { return o.Cause == report.FileOrder || o.Cause == report.LineOrder }
	isMadeName := func(o observation) bool { return o.Follows == part.BuildID || o.Follows == part.ContentName }
	if !slices.ContainsFunc(r.observations, isOrder) || !slices.ContainsFunc(r.observations, isMadeName) {
		return
	}
	var others [2][]string
	for side, source := range sources {
		for batch := range source { // the diff of these lines has reported any error
			for _, line := range batch {
				if !hasMadeName(&line.Row) {
					others[side] = append(others[side], strings.Clone(cmp.Or(line.Key, line.Text)))
				}
			}
		}
	}
	if slices.Equal(others[0], others[1]) {
		r.observations = slices.DeleteFunc(r.observations, isOrder)
	}
}

var placeholder = regexp.MustCompile(`\[#[0-9]{5,}\]`)

func hasMadeName(row *part.Row) bool {
	return slices.ContainsFunc(row.Fields, func(f part.Field) bool { return f.Role == part.BuildID }) || placeholder.MatchString(row.Key)
}
