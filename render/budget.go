package render

import (
	"io"
	"math"
	"slices"

	"bindiff/diff/report"
)

// A budget shares a size limit between the diffs of a report. Each gets the same number of bytes,
// and what a small one does not use goes to the others.
type budget struct {
	share     int64   // bytes of output for one diff
	cut       bool    // the report does not fit whole
	filesOnly bool    // not even the tree fits, so only the names of files are written
	costs     []int64 // what each diff took
}

// A layout writes a whole report within a budget. It may be run more than once.
type layout func(*output, *budget)

// noteRoom is what a diff may need beyond its share, to say what was cut and to close its markup.
const noteRoom = 200

// fit writes the report in at most limit bytes, unless its list of files alone takes more.
func fit(w io.Writer, limit int64, write layout) error {
	b := &budget{share: math.MaxInt64}
	if limit > 0 {
		trial := &trialBuffer{}
		size, err := b.plan(trial, limit, write)
		if err != nil {
			return err
		}
		if !b.cut && size == int64(len(trial.kept)) {
			_, err := w.Write(trial.kept)
			return err
		}
	}
	out := newOutput(w)
	write(out, b)
	return out.finish()
}

// plan writes the whole report to trial, sets the budget from what that took, and returns its size.
func (b *budget) plan(trial io.Writer, limit int64, write layout) (int64, error) {
	b.share = limit
	out := newOutput(trial)
	write(out, b)
	if out.size > limit || b.cut {
		b.divide(limit-noteRoom, out.size)
	}
	return out.size, out.finish()
}

// divide sets the largest share with which a report that took size bytes fits in limit.
func (b *budget) divide(limit, size int64) {
	b.cut = true
	slices.Sort(b.costs)
	left := limit - size
	for _, cost := range b.costs {
		left += cost
	}
	b.share = -1
	for i, cost := range b.costs {
		share := left/int64(len(b.costs)-i) - noteRoom
		b.share = max(b.share, share)
		if share+noteRoom < cost {
			break
		}
		b.share = max(b.share, cost)
		left -= cost
	}
	b.filesOnly = b.share < 0 || left < 0
}

// allows reports whether a diff may take size bytes.
func (b *budget) allows(size int64) bool {
	b.cut = b.cut || size > b.share
	return size <= b.share
}

// allowsWhole is allows and charge for something that is written whole or not at all.
func (b *budget) allowsWhole(size int64) bool {
	if !b.allows(size) {
		return false
	}
	b.charge(size)
	return true
}

func (b *budget) charge(size int64) { b.costs = append(b.costs, size) }

// lists reports whether n gets a heading.
func (b *budget) lists(n *report.Node) bool {
	return !b.filesOnly || n.File || slices.ContainsFunc(n.Details, b.lists)
}

// A trialBuffer keeps the first few megabytes written to it, so that most reports are made once.
type trialBuffer struct{ kept []byte }

func (t *trialBuffer) Write(p []byte) (int, error) {
	if len(t.kept) < 8<<20 {
		t.kept = append(t.kept, p...)
	}
	return len(p), nil
}
