package lines

import (
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"bindiff/diff/internal/anchor"
)

// A match is n lines with equal hashes, from a on the left and b on the right.
type match struct{ a, b, n int }

const (
	// exactLines is the most lines, of both sides together, that go to Myers' algorithm at once.
	// Its cost grows with their square where little is equal.
	exactLines = 1024
	// maxNesting bounds how often a gap is searched again for anchors of its own.
	maxNesting = 8
)

// runLengths are the lengths of the runs of lines that anchor, in the order tried. Runs come before
// single lines because in repetitive text a line is often unique on both sides by chance.
var runLengths = [...]int{4, 1, 24}

// anchors returns a chain of places where a run of lines starts that is unique on both sides.
func anchors(a, b []uint64) []anchor.Pair {
	for _, length := range runLengths {
		if chain := anchor.Chain(runMarks(a, length), runMarks(b, length)); len(chain) > 0 {
			return chain
		}
	}
	return nil
}

func runMarks(hashes []uint64, length int) []anchor.Mark {
	marks := make([]anchor.Mark, 0, len(hashes))
	var run rollingRun
	for i, hash := range hashes {
		if sum := run.add(hash, length); i+1 >= length {
			marks = append(marks, anchor.Mark{Hash: sum, At: int64(i + 1 - length)})
		}
	}
	return marks
}

// rollingRun hashes the last few line hashes, in order.
type rollingRun struct {
	recent [32]uint64
	count  int
	sum    uint64
}

func (r *rollingRun) add(hash uint64, length int) uint64 {
	leaving := r.recent[(r.count-length)&31]
	r.sum = (r.sum<<1 | r.sum>>63) ^ hash ^ (leaving<<length | leaving>>(64-length))
	r.recent[r.count&31] = hash
	r.count++
	return r.sum
}

// An aligner collects the matches between two windows of line hashes, in order.
type aligner struct {
	a, b    []uint64
	matches []match
}

func (al *aligner) add(a, b, n int) {
	if n > 0 {
		al.matches = append(al.matches, match{a, b, n})
	}
}

// around matches the chain's anchors, which count from a0 and b0, and the gaps before them. It
// returns where the last one ends.
func (al *aligner) around(chain []anchor.Pair, a0, a1, b0, b1, nesting int) (a, b int) {
	a, b = a0, b0
	for _, pin := range chain {
		i, j := a0+int(pin.A), b0+int(pin.B)
		if i < a || j < b {
			continue
		}
		al.gap(a, i, b, j, nesting+1)
		n := al.commonRun(i, a1, j, b1)
		al.add(i, j, n)
		a, b = i+n, j+n
	}
	return a, b
}

func (al *aligner) commonRun(a0, a1, b0, b1 int) int {
	n := 0
	for a0+n < a1 && b0+n < b1 && al.a[a0+n] == al.b[b0+n] {
		n++
	}
	return n
}

// gap matches a[a0:a1] with b[b0:b1].
func (al *aligner) gap(a0, a1, b0, b1, nesting int) {
	head := al.commonRun(a0, a1, b0, b1)
	al.add(a0, b0, head)
	a0, b0 = a0+head, b0+head
	tail := 0
	for a1 > a0 && b1 > b0 && al.a[a1-1] == al.b[b1-1] {
		a1, b1, tail = a1-1, b1-1, tail+1
	}
	defer al.add(a1, b1, tail)
	if a0 == a1 || b0 == b1 {
		return
	}
	if a1-a0+b1-b0 > exactLines && nesting < maxNesting {
		if chain := anchors(al.a[a0:a1], al.b[b0:b1]); chain != nil {
			a, b := al.around(chain, a0, a1, b0, b1, nesting)
			al.gap(a, a1, b, b1, nesting+1)
			return
		}
	}
	al.exact(a0, a1, b0, b1)
}

// exact runs Myers' algorithm on the lines that occur on both sides. A gap that is still too long
// is done in overlapping steps.
func (al *aligner) exact(a0, a1, b0, b1 int) {
	left, right := shared(al.a, a0, a1, al.b[b0:b1]), shared(al.b, b0, b1, al.a[a0:a1])
	for len(left) > 0 && len(right) > 0 {
		n, m := len(left), len(right)
		whole := n+m <= exactLines
		if !whole {
			n, m = min(n, exactLines/2), min(m, exactLines/2)
		}
		i, j := al.step(left[:n], right[:m], whole)
		left, right = left[i:], right[j:]
	}
}

// step matches the listed lines and returns how many of each it settled. Unless they are the whole
// gap, it leaves the second half, where the cut would mislead it.
func (al *aligner) step(left, right []int, whole bool) (i, j int) {
	// Lines become runes, which stay below the surrogates because a step is short.
	runes := make(map[uint64]rune, len(left))
	spell := func(hashes []uint64, lines []int) []rune {
		text := make([]rune, len(lines))
		for k, line := range lines {
			if text[k] = runes[hashes[line]]; text[k] == 0 {
				text[k] = rune(len(runes) + 1)
				runes[hashes[line]] = text[k]
			}
		}
		return text
	}
	myers := diffmatchpatch.DiffMatchPatch{} // no timeout, which would make the result vary
	edits := myers.DiffMainRunes(spell(al.a, left), spell(al.b, right), false)
	matched := false
	for _, edit := range edits {
		n := utf8.RuneCountInString(edit.Text)
		switch edit.Type {
		case diffmatchpatch.DiffDelete:
			i += n
		case diffmatchpatch.DiffInsert:
			j += n
		case diffmatchpatch.DiffEqual:
			for range n {
				al.add(left[i], right[j], 1)
				i, j = i+1, j+1
			}
			matched = true
		}
		if !whole && matched && edit.Type == diffmatchpatch.DiffEqual && 2*(i+j) >= len(left)+len(right) {
			break
		}
	}
	return i, j
}

// shared lists the lines in hashes[from:to] that also occur in other.
func shared(hashes []uint64, from, to int, other []uint64) []int {
	occurs := make(map[uint64]struct{}, len(other))
	for _, hash := range other {
		occurs[hash] = struct{}{}
	}
	var lines []int
	for i := from; i < to; i++ {
		if _, ok := occurs[hashes[i]]; ok {
			lines = append(lines, i)
		}
	}
	return lines
}
