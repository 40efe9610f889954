// Package lines is a streaming line differ. Its output, applied to the left side, gives the right.
//
// It strips equal runs, and at a difference reads a window of both sides. Runs of lines that are
// unique in both windows anchor them (patience diff), and only the short gaps between anchors go to
// Myers' algorithm, so time is near linear and memory is bounded by the window. A window with too
// few anchors grows. When the largest has too few, one extra pass samples both whole inputs for
// anchors, which tells a long insertion from a long change.
package lines

import (
	"iter"

	"github.com/zeebo/xxh3"

	"bindiff/diff/internal/anchor"
)

// A Sink receives the lines of both sides, in order. The slices are valid only during a call.
type Sink interface {
	// Equal is given equal runs of the same length.
	Equal(left, right []Line)
	// Change is given lines that replace each other, either of which may be none. It returns false
	// to end the comparison.
	Change(left, right []Line) bool
}

const (
	firstWindow = 1 << 12 // lines
	lastWindow  = 1 << 16
	windowBytes = 16 << 20
	// A window is trusted when one in this many of its lines is an anchor.
	anchorShare = 16
	// The extra pass keeps one run of lines in this many.
	scoutSample = 256
)

// Diff compares two sides. A side that fails ends there, and its error is returned.
func Diff(left, right Source, sink Sink) [2]error {
	d := differ{sink: sink, sources: [2]Source{left, right}, window: firstWindow}
	for i, source := range d.sources {
		next, stop := iter.Pull2(source)
		defer stop()
		d.queues[i].next = next
	}
	for d.skipEqual() {
		if !d.resolve() {
			break
		}
	}
	return [2]error{d.queues[0].err, d.queues[1].err}
}

type differ struct {
	sink    Sink
	sources [2]Source
	queues  [2]queue
	window  int
	scouted bool
	distant []anchor.Pair // anchors over the whole inputs, by line number
}

// skipEqual passes on equal lines, and reports whether any lines are left.
func (d *differ) skipEqual() bool {
	for {
		a, b := d.queues[0].peek(1), d.queues[1].peek(1)
		n := 0
		for n < len(a) && n < len(b) && a[n].equal(&b[n]) {
			n++
		}
		if n == 0 {
			return len(a)+len(b) > 0
		}
		d.sink.Equal(d.queues[0].take(n), d.queues[1].take(n))
	}
}

// resolve settles some lines at a difference, and reports whether to go on.
func (d *differ) resolve() bool {
	left, right := &d.queues[0], &d.queues[1]
	al := aligner{a: left.hashes(d.window), b: right.hashes(d.window)}
	n, m := len(al.a), len(al.b)
	if n == 0 || m == 0 || left.endsAt(n) && right.endsAt(m) {
		al.gap(0, n, 0, m, 0)
		return d.emit(al.matches, n, m)
	}
	if chain := anchors(al.a, al.b); len(chain)*anchorShare >= min(n, m) {
		d.window = firstWindow
		n, m = al.around(chain, 0, n, 0, m, 0)
		return d.emit(al.matches, n, m)
	}
	if d.window < lastWindow {
		d.window *= 4
		return true
	}
	switch surplus := d.surplus(); {
	case surplus > int64(n/2):
		return d.emit(nil, (n+1)/2, 0)
	case -surplus > int64(m/2):
		return d.emit(nil, 0, (m+1)/2)
	}
	al.gap(0, n, 0, m, 0)
	return d.emit(beforeCut(al.matches, n, m))
}

// beforeCut returns the matches and lines to settle of two windows that end in the middle of their
// inputs. The last quarter waits for the next window, where it may match better.
func beforeCut(matches []match, n, m int) ([]match, int, int) {
	n, m = n-n/4, m-m/4
	for i, next := range matches {
		if next.a+next.n >= n || next.b+next.n >= m {
			if next.a >= n || next.b >= m {
				return matches[:i], min(n, next.a), min(m, next.b)
			}
			matches[i].n = min(n-next.a, m-next.b)
			return matches[:i+1], next.a + matches[i].n, next.b + matches[i].n
		}
	}
	return matches, n, m
}

// surplus is how many more lines the left has than the right before the next distant anchor.
func (d *differ) surplus() int64 {
	if !d.scouted {
		d.scouted, d.distant = true, anchor.Chain(scout(d.sources[0]), scout(d.sources[1]))
	}
	at := anchor.Pair{A: d.queues[0].taken, B: d.queues[1].taken}
	if d.distant = anchor.Ahead(d.distant, at); len(d.distant) == 0 {
		return 0
	}
	return d.distant[0].A - at.A - (d.distant[0].B - at.B)
}

func scout(source Source) []anchor.Mark {
	var marks []anchor.Mark
	var run rollingRun
	for batch := range source { // the comparing pass meets the same error, if any
		for i := range batch {
			if sum := run.add(hashLine(&batch[i]), runLengths[0]); sum%scoutSample == 0 {
				marks = append(marks, anchor.Mark{Hash: sum, At: int64(run.count)})
			}
		}
	}
	return marks
}

func hashLine(line *Line) uint64 { return xxh3.HashString(line.Text) + uint64(line.Ending) }

// emit passes on the next n and m lines. Matches were made on hashes, so each is checked.
func (d *differ) emit(matches []match, n, m int) bool {
	a, b := d.queues[0].take(n), d.queues[1].take(m)
	i, j := 0, 0
	for _, next := range matches {
		equal := 0
		for equal < next.n && a[next.a+equal].equal(&b[next.b+equal]) {
			equal++
		}
		if !d.change(a[i:next.a], b[j:next.b]) {
			return false
		}
		i, j = next.a+equal, next.b+equal
		d.sink.Equal(a[next.a:i], b[next.b:j])
	}
	return d.change(a[i:], b[j:])
}

func (d *differ) change(left, right []Line) bool {
	return len(left)+len(right) == 0 || d.sink.Change(left, right)
}

// A queue holds the lines of one side that have been read and not yet passed on.
type queue struct {
	next  func() ([]Line, error, bool)
	lines []Line
	head  int
	bytes int // of text in lines[head:]
	taken int64
	ended bool
	err   error
}

// peek returns the waiting lines, having read until there are n or they fill the window.
func (q *queue) peek(n int) []Line {
	for !q.ended && len(q.lines)-q.head < n && q.bytes < windowBytes {
		if q.head > 0 {
			kept := copy(q.lines, q.lines[q.head:])
			clear(q.lines[kept:])
			q.lines, q.head = q.lines[:kept], 0
		}
		batch, err, ok := q.next()
		q.lines, q.err, q.ended = append(q.lines, batch...), err, err != nil || !ok
		for i := range batch {
			q.bytes += len(batch[i].Text)
		}
	}
	return q.lines[q.head:]
}

func (q *queue) hashes(n int) []uint64 {
	lines := q.peek(n + 1)
	hashes := make([]uint64, min(n, len(lines)))
	for i := range hashes {
		hashes[i] = hashLine(&lines[i])
	}
	return hashes
}

func (q *queue) endsAt(n int) bool { return q.ended && len(q.lines)-q.head == n }

// take removes n waiting lines. They are valid until the next peek.
func (q *queue) take(n int) []Line {
	lines := q.lines[q.head : q.head+n]
	for i := range lines {
		q.bytes -= len(lines[i].Text)
	}
	q.head, q.taken = q.head+n, q.taken+int64(n)
	return lines
}
