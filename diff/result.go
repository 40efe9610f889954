package diff

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain"
	"bindiff/internal/hunks"
	"bindiff/internal/limits"
	"bindiff/internal/part"
	"bindiff/internal/store"
)

// A result is a node in the making: it still knows what was observed there.
type result struct {
	node          *report.Node
	children      []*result
	observations  []observation
	hidden        int  // differences here that were excluded or masked
	hiddenInPlace int  // those of them that kept their length, and so moved nothing
	hiddenCode    bool // one of them is in code, or names its compiler

	key         string // of the left part, or else the right
	isFile      bool   // a file, and not a member that is part of one
	id          buildID
	hash        hashPair // in the names of two files
	makers      []string // the blobs' Packer and Generator, where they have one
	target      string   // the GPU that this part holds code for, if its container says so
	builds      *explain.Builds
	resized     bool // a file whose size changed, or a container whose files are not the same
	keptLayout  bool // see keptItsLayout
	timedOut    bool
	onlyNumbers bool // a function whose instructions differ in nothing else
	isVisible   bool // known to be: see visible
	isProgram   bool
	releases    *releases // if the blobs are two releases
	files       []string  // that the node stands for, in place of a node each
	settled     bool      // no consequence waits in or below it, so the containers around it need not look
	notable     []notable
}

// An observation is a cause, or a consequence that waits for its cause to be found.
type observation struct {
	explain.Observation
	folded   bool
	indirect bool // a change in code that only debug information tells of
	likely   bool // it likely follows from a finding
}

func (o *observation) waitsAs(role part.Role) bool {
	return o.Cause == "" && !o.folded && o.Follows == role
}

func newResult(name1, name2 string) *result {
	return &result{node: &report.Node{Source1: cleanText(name1), Source2: cleanText(name2)}}
}

// cleanText makes a name or comment one line of valid UTF-8.
func cleanText(text string) string { return hunks.Escape(text) }

func (r *result) comment(format string, args ...any) {
	if text := cleanText(fmt.Sprintf(format, args...)); !slices.Contains(r.node.Comments, text) {
		r.node.Comments = append(r.node.Comments, text)
	}
}

func (r *result) observe(observations ...explain.Observation) {
	for _, o := range observations {
		o.Count = max(o.Count, 1)
		r.observations = append(r.observations, observation{Observation: o})
	}
}

// adopt appends the children that found something.
func (r *result) adopt(children ...*result) {
	for _, child := range children {
		if child != nil && !child.empty() {
			r.children = append(r.children, child)
		}
	}
}

// empty reports whether no difference was found. Comments alone are not one.
func (r *result) empty() bool {
	return len(r.children)+len(r.observations)+r.hidden == 0
}

// all yields r and every result below it, parents first.
func (r *result) all() iter.Seq[*result] {
	return func(yield func(*result) bool) { r.visit(yield) }
}

func (r *result) visit(yield func(*result) bool) bool {
	return yield(r) && !slices.ContainsFunc(r.children, func(child *result) bool { return !child.visit(yield) })
}

// observed yields the observations in and below r, each with the results that lead from r to it.
// The path is valid until the next step.
func (r *result) observed() iter.Seq2[[]*result, *observation] {
	return func(yield func([]*result, *observation) bool) { r.visitObserved(make([]*result, 0, 8), yield) }
}

func (r *result) visitObserved(path []*result, yield func([]*result, *observation) bool) bool {
	path = append(path, r)
	for i := range r.observations {
		if !yield(path, &r.observations[i]) {
			return false
		}
	}
	return !slices.ContainsFunc(r.children, func(child *result) bool { return !child.visitObserved(path, yield) })
}

// waiting is observed for the unsettled consequences of one role.
func (r *result) waiting(role part.Role) iter.Seq2[[]*result, *observation] {
	return func(yield func([]*result, *observation) bool) {
		r.visitWaiting(role, make([]*result, 0, 8), yield)
	}
}

func (r *result) visitWaiting(role part.Role, path []*result, yield func([]*result, *observation) bool) bool {
	if r.settled {
		return true
	}
	path = append(path, r)
	for i := range r.observations {
		if o := &r.observations[i]; o.waitsAs(role) && !yield(path, o) {
			return false
		}
	}
	return !slices.ContainsFunc(r.children, func(child *result) bool { return !child.visitWaiting(role, path, yield) })
}

// holds reports whether r or a result below it passes the test.
func (r *result) holds(test func(*result) bool) bool {
	return !r.visit(func(below *result) bool { return !test(below) })
}

// has reports whether any observation in or below r passes the test.
func (r *result) has(test func(*observation) bool) bool {
	return r.holds(func(below *result) bool {
		for i := range below.observations {
			if test(&below.observations[i]) {
				return true
			}
		}
		return false
	})
}

func (r *result) hasResized() bool { return r.holds(func(below *result) bool { return below.resized }) }

func (r *result) hasHidden() bool {
	return r.holds(func(below *result) bool { return below.hidden > 0 })
}

// hasCause counts a hidden difference as a cause, so that what follows from it is hidden with it.
func (r *result) hasCause() bool {
	return r.hasHidden() || r.has(func(o *observation) bool { return o.Cause != "" })
}

var sideNames = [2]string{"left", "right"}

// fail notes what went wrong on each side, and reports whether that leaves input unexamined. If not,
// the input is damaged, and the caller compares it as bytes.
func (c *comparison) fail(r *result, errs [2]error) (unexamined bool) {
	alike := errs[0] != nil && errs[1] != nil && errs[0].Error() == errs[1].Error()
	for side, err := range errs {
		if err == nil || alike && side == 1 {
			continue
		}
		where := "the " + sideNames[side] + " side"
		if alike {
			where = "both sides"
		}
		var storage *store.Error
		var exceeded *limits.Exceeded
		var unreadable *fs.PathError
		switch {
		case errors.As(err, &storage):
			c.abort(storage)
			return true
		case c.work.Err() != nil:
			r.timeOut()
			return true
		case errors.As(err, &exceeded):
			r.leaveUnexamined("Not examined on %s: %v", where, exceeded)
		case errors.As(err, &unreadable):
			c.trouble(unreadable)
			r.leaveUnexamined("Cannot read %s: %v", unreadable.Path, unreadable.Err)
		default:
			faults := strings.Split(err.Error(), "\n") // as errors.Join lays them out
			r.comment("Damaged on %s: %s", where, strings.Join(faults, "; "))
			if !alike {
				r.observe(explain.Observation{Cause: report.Content, Variant: explain.Damaged, Detail: cleanText(faults[0])})
			}
			continue
		}
		unexamined = true
	}
	return unexamined
}

func (r *result) leaveUnexamined(format string, args ...any) {
	r.comment(format, args...)
	r.observe(explain.Observation{Cause: report.Unexamined, Detail: cleanText(fmt.Sprintf(format, args...))})
}

func (r *result) timeOut() {
	if !r.timedOut {
		r.timedOut = true
		r.leaveUnexamined("Timeout exceeded; details may be incomplete.")
	}
}
