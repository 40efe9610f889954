package explain

import (
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/diff/report"
	"bindiff/internal/explain/scan"
	"bindiff/internal/part"
)

// This file checks that lines which moved stayed under their headings. Two sections that swapped a
// setting have the same lines, but not the same content.

// An outline knows which changed rows were accounted for, so that they do not look like moves.
type outline struct {
	alike map[uint64]uint64 // the hash of a row to that of its counterpart, or to 0 if it is to be left out
	full  bool              // there were too many to keep
}

func lineHash(line string) uint64 { return xxh3.HashString(listItem(strings.TrimLeft(line, " \t"))) }

// noteAlike says that two rows were compared, or with nil that one was accounted for by itself.
func (a *Analyzer) noteAlike(row, counterpart *part.Row) {
	const maxAlike = 1 << 17
	o := &a.pairing.outline
	switch {
	case a.view.Lines == nil, a.view.Listing, o.full, counterpart != nil && row.Text == counterpart.Text:
		return
	case len(o.alike) == maxAlike:
		*o = outline{full: true}
		return
	case o.alike == nil:
		o.alike = map[uint64]uint64{}
	}
	if counterpart == nil {
		o.alike[lineHash(row.Text)] = 0
	} else {
		o.alike[lineHash(row.Text)] = o.canonical(counterpart.Text)
	}
}

func (o *outline) canonical(line string) uint64 {
	hash := lineHash(line)
	if other, ok := o.alike[hash]; ok {
		return other
	}
	return hash
}

// checkOrder takes back a finding of order if rows moved to other parents, and proves it if only
// the members of objects moved. Beside content there is nothing to check.
func (a *Analyzer) checkOrder() {
	p := &a.pairing
	isOrder := func(b *bucket) bool {
		return b.cause == report.LineOrder || a.unordered && b.kind == a.kindOf(part.ItemOrder)
	}
	if a.view.Lines == nil || p.unexplained > 0 || p.outline.full || !slices.ContainsFunc(a.tally.buckets, isOrder) {
		return
	}
	left, right := p.outline.hash(a.view.Lines(leftSide)), p.outline.hash(a.view.Lines(rightSide))
	for _, b := range a.tally.buckets {
		for i := 0; isOrder(b) && i < len(b.examples); i++ {
			switch o := &b.examples[i]; {
			case left.anyOrder != right.anyOrder:
				o.Cause, o.Proven, o.Detail = report.Content, false, "moved to another parent"
			case a.view.Objects && left.memberOrder == right.memberOrder:
				o.Proven = true
			}
		}
	}
}

// A branch is a line with all that stands under it.
type branch struct {
	depth    int
	line     uint64
	isObject bool
	name     uint64 // of the line, as a member of an object
	// The hashes of what stands under it: one ignores all order, the other only that of members with different names.
	anyOrder, memberOrder uint64
	members               map[uint64]uint64
}

// sectionDepth is that of a heading such as "[section]", under which all lines up to the next one stand.
const sectionDepth = -1

// hash reads lines as a tree, by their indentation and their sections, and returns its root.
func (o *outline) hash(lines iter.Seq[string]) branch {
	open := []branch{{depth: sectionDepth - 1}}
	closeTo := func(depth int) {
		for last := len(open) - 1; open[last].depth >= depth; last-- {
			open[last-1].adopt(&open[last])
			open = open[:last]
		}
	}
	for line := range lines {
		text := strings.TrimSpace(line)
		b := branch{depth: scan.Span(line, 0, scan.IsSpace), line: o.canonical(line), isObject: strings.HasSuffix(text, "{")}
		if text == "" || b.line == 0 {
			continue
		}
		if b.depth == 0 && text[0] == '[' && strings.HasSuffix(text, "]") {
			b.depth = sectionDepth
		}
		name, _, _ := strings.Cut(text, `": `)
		b.name = xxh3.HashString(name)
		closeTo(b.depth)
		open = append(open, b)
	}
	closeTo(sectionDepth)
	return open[0]
}

func (b *branch) adopt(child *branch) {
	b.anyOrder += mix(child.line, child.anyOrder)
	whole := mix(child.line, child.memberOrder)
	if !b.isObject {
		b.memberOrder = mix(b.memberOrder, whole)
		return
	}
	if b.members == nil {
		b.members = map[uint64]uint64{}
	}
	earlier := b.members[child.name] // of two members with one name, the last wins
	b.members[child.name] = mix(earlier, whole)
	b.memberOrder += b.members[child.name] - earlier
}

func mix(first, second uint64) uint64 {
	var data [8]byte
	binary.LittleEndian.PutUint64(data[:], second)
	return xxh3.HashSeed(data[:], first)
}
