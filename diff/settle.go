package diff

import (
	"cmp"
	"slices"

	"bindiff/diff/report"
	"bindiff/internal/explain"
	"bindiff/internal/part"
)

// This file decides which consequences fold. One that has no cause in sight becomes a finding.

// A stage is a moment at which rules run, and so how much they can see.
type stage int

const (
	containerDone stage = iota // the parts of one opened blob have been compared
	fileDone                   // one file has been compared, with all that it holds
	allDone
)

// An outcome is what a rule makes of one consequence.
type outcome int

const (
	waits  outcome = iota // a later rule decides
	folds                 // it follows from a change that is in sight
	stands                // it is a finding
)

func foldsIf(explained bool) outcome {
	if explained {
		return folds
	}
	return stands
}

// A test judges a consequence. path leads from the rule's scope to the result that observed it.
type test func(path []*result, o *observation) outcome

// A rule settles the consequences of one role.
type rule struct {
	role    part.Role
	stage   stage
	prepare func(scope *result) test // runs only if the scope has such a consequence
	// What a consequence that stands is blamed on. Without a cause, it is its own OrElse, or content.
	cause   report.Cause
	variant string
}

// rules run in this order within a stage. Checksums that name their file are not here, since
// checking them takes the file's bytes: see checkClaims.
var rules = []rule{
	{role: part.Total, stage: containerDone, prepare: resizedNeighbour},
	{role: part.Derived, stage: containerDone, prepare: addressThatCannotMove, cause: report.Content},
	{role: part.Derived, stage: fileDone, prepare: otherChangeOrOwnCause},
	{role: part.Derived, stage: fileDone, prepare: otherChange},
	{role: part.Digest, stage: allDone, prepare: optionalFile, cause: report.Content, variant: explain.UncheckedChecksum},
	{role: part.Total, stage: allDone, prepare: nothing, cause: report.Content},
	{role: part.DebugInfo, stage: allDone, prepare: recompiledCode},
	{role: part.ContentName, stage: allDone, prepare: changedContent, cause: report.FileSet},
	{role: part.BuildID, stage: allDone, prepare: findingWithSameID, cause: report.BuildID},
}

// settle runs a stage's rules on the consequences that wait in and below scope.
func settle(scope *result, now stage) {
	for _, rule := range rules {
		if rule.stage == now {
			rule.apply(scope)
		}
	}
	if now == fileDone {
		scope.markSettled()
	}
}

// markSettled marks the results in and below r in which nothing waits, and reports whether r is one.
func (r *result) markSettled() bool {
	if !r.settled {
		r.settled = !slices.ContainsFunc(r.observations, func(o observation) bool { return o.Cause == "" && !o.folded })
		for _, child := range r.children {
			r.settled = child.markSettled() && r.settled
		}
	}
	return r.settled
}

func (rule rule) apply(scope *result) {
	var judge test
	for path, o := range scope.waiting(rule.role) {
		if judge == nil {
			judge = rule.prepare(scope)
		}
		switch judge(path, o) {
		case folds:
			o.folded = true
		case stands:
			o.Cause, o.Variant = cmp.Or(rule.cause, o.OrElse, report.Content), cmp.Or(rule.variant, o.Variant)
		}
	}
}

// otherChange folds a file's sizes, offsets and indexes if anything else in it changed.
func otherChange(file *result) test {
	changed := file.hasHidden() || file.has(func(o *observation) bool { return !o.waitsAs(part.Derived) })
	return func([]*result, *observation) outcome { return foldsIf(changed) }
}

// otherChangeOrOwnCause is otherChange for those that know what to blame, such as padding. It runs
// first, so that the rest can follow from them.
func otherChangeOrOwnCause(file *result) test {
	judge := otherChange(file)
	return func(path []*result, o *observation) outcome {
		if o.OrElse == "" {
			return waits
		}
		return judge(path, o)
	}
}

// resizedNeighbour folds a total of sizes, such as Installed-Size, once a file beside it changed size.
func resizedNeighbour(container *result) test {
	return func(path []*result, _ *observation) outcome {
		explains := func(other *result) bool { return other != path[1] && other.hasCause() && other.hasResized() }
		if len(path) > 1 && slices.ContainsFunc(container.children, explains) {
			return folds
		}
		return waits
	}
}

// optionalFile hides the checksum of a file that need not be there, such as a build record. Any
// other checksum that is left covers a file that nobody found.
func optionalFile(*result) test {
	return func(path []*result, o *observation) outcome {
		stated := cmp.Or(o.Claims[0], o.Claims[1])
		if stated == nil || !stated.Optional {
			return stands
		}
		path[len(path)-1].hidden = 1
		return folds
	}
}

func nothing(*result) test { return func([]*result, *observation) outcome { return stands } }

// inFile cuts a path to the part that lies in its innermost file.
func inFile(path []*result) []*result {
	for i, r := range slices.Backward(path) {
		if r.isFile {
			return path[i:]
		}
	}
	return path
}
