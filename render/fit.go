package render

import (
	"errors"
	"io"
	"math"
	"slices"

	"bindiff/diff/report"
)

// A layout writes a whole report within a budget. It may be run more than once.
type layout func(*output, *budget)

const (
	noLimit       = math.MaxInt64
	noteRoom      = 150 // bytes that a cut diff is expected to need beyond its share, to say so
	readableShare = 800 // bytes, below which it is better to show fewer diffs
)

// fit writes r in at most limit bytes, in the first layout that has room for its list of files. If
// none has, it writes the last with only that list.
func fit(w io.Writer, r *report.Report, limit int64, layouts ...layout) error {
	if limit <= 0 {
		return layouts[0].to(w, &budget{share: noLimit})
	}
	least := min(readableShare, limit/8)
	var ranks map[*report.Node]int
	for _, write := range layouts {
		trial := &trialBuffer{}
		b, err := write.shareOut(trial, limit, least)
		switch {
		case err != nil:
			return err
		case b != nil && !b.cut && !trial.overflowed:
			_, err := w.Write(trial.kept)
			return err
		case b != nil:
			return write.to(w, b)
		case ranks == nil:
			ranks = rankNodes(r)
		}
		if b := write.ration(ranks, limit, least); b != nil {
			return write.to(w, b)
		}
	}
	return layouts[len(layouts)-1].to(w, &budget{ranks: ranks, cut: true})
}

func (write layout) to(w io.Writer, b *budget) error {
	out := newOutput(w)
	write(out, b)
	return out.finish()
}

// shareOut returns a budget with which every diff fits in limit, or nil if that leaves each less
// than least. It first writes the report to trial, to learn what each diff takes.
func (write layout) shareOut(trial io.Writer, limit, least int64) (*budget, error) {
	whole, out := &budget{share: limit}, newOutput(trial)
	write(out, whole)
	if err := out.finish(); err != nil || out.size <= limit && !whole.cut {
		return whole, err
	}
	room := limit - out.size
	for _, cost := range whole.costs {
		room += cost
	}
	slices.Sort(whole.costs)
	// Notes vary in length, so a share is tried before it is trusted.
	for margin := limit/64 + noteRoom; ; margin *= 2 {
		b := &budget{share: equalShare(whole.costs, room-margin), cut: true}
		if b.share < least {
			return nil, nil //nolint:nilnil // no budget is an answer
		}
		if write.fits(b, limit) {
			return b, nil
		}
	}
}

// equalShare returns the most that each of the sorted costs may take of room, if what a small one
// does not use goes to the others. It is negative if there is no room.
func equalShare(costs []int64, room int64) int64 {
	share := int64(-1)
	for i, cost := range costs {
		each := room / int64(len(costs)-i)
		if each < cost {
			return max(share, each-noteRoom)
		}
		share, room = cost, room-cost
	}
	if room < 0 {
		return -1
	}
	return share + room
}

// ration returns a budget that shows nearly as many nodes as fit in limit with that share, or nil
// if even the list of files does not.
func (write layout) ration(ranks map[*report.Node]int, limit, share int64) *budget {
	showing := func(nodes int) *budget { return &budget{share: share, ranks: ranks, shown: nodes, cut: true} }
	if !write.fits(showing(0), limit) {
		return nil
	}
	fitting, tooMany := 0, len(ranks)+1
	for tooMany-fitting > 1+fitting/32 {
		if middle := (fitting + tooMany) / 2; write.fits(showing(middle), limit) {
			fitting = middle
		} else {
			tooMany = middle
		}
	}
	return showing(fitting)
}

func (write layout) fits(b *budget, limit int64) bool { return write.to(&meter{limit}, b) == nil }

// A meter discards what is written to it, and fails once that is too much.
type meter struct{ room int64 }

var errNoRoom = errors.New("over the size limit")

func (m *meter) Write(p []byte) (int, error) {
	if m.room -= int64(len(p)); m.room < 0 {
		return 0, errNoRoom
	}
	return len(p), nil
}

// A trialBuffer keeps the first few megabytes written to it, so that most reports are made once.
type trialBuffer struct {
	kept       []byte
	overflowed bool
}

func (t *trialBuffer) Write(p []byte) (int, error) {
	if t.overflowed = t.overflowed || len(t.kept) >= 8<<20; !t.overflowed {
		t.kept = append(t.kept, p...)
	}
	return len(p), nil
}
