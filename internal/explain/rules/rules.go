// Package rules names the cause of a changed piece of text.
//
// A Reader walks two texts in step. Where they part, each rule in turn may recognise a value that
// covers the spot on both sides, and the walk goes on behind that value. Whatever no rule covers is
// unexplained, so no change can hide behind another. Each rule has a file, rule_NAME.go.
package rules

import "bindiff/diff/report"

// A rule recognises one kind of changed value.
type rule struct {
	name string
	// apply looks at the place where the Reader's texts part, and reports whether it accepted a value there.
	apply func(*Reader) bool
	// The rule alone explains each line of matches, and nothing in rejects. ⟦left¦right⟧ marks what differs.
	matches, rejects []string
}

// allRules is ordered from certain to likely, and from narrow to wide. The first to accept wins.
var allRules = []*rule{
	&lineEndingRule, &knownValueRule, &knownTimeRule, &knownRevisionRule,
	&uuidRule, &unitIDRule, &seedRule, &pointerRule, &unameRule, &kernelReleaseRule, &kernelVersionRule,
	&dateRule, &itemOrderRule, &epochRule, &emacsTimeRule, &labelledTimeRule, &copyrightYearRule,
	&tempNameRule, &toolPathRule, &buildPathRule, &mappedPathRule,
	&revisionRule, &neededVersionRule, &toolVersionRule, &buildHostRule, &flagRule,
	&localeNameRule, &numberRule, &characterRule, &knownJobsRule, &lengthRule,
}

// A Kind is what a rule blames a value on.
type Kind struct {
	Cause   report.Cause // empty for a length, which follows from the value that it measures
	Variant string
	Basis   Basis
}

// A Basis says how sure a rule is.
type Basis int8

// The bases, from the weakest.
const (
	Tentative Basis = iota - 1 // an author may as well have changed the value
	Guessed                    // the value looks like its cause
	Stated                     // the inputs state it, or show it elsewhere
	Proven                     // each side's value is one of the facts that the user gave
)

var (
	stamp      = Kind{Cause: report.Timestamp}
	host       = Kind{Cause: report.BuildHost}
	toolchain  = Kind{Cause: report.Toolchain}
	randomID   = Kind{Cause: report.RandomID}
	locale     = Kind{Cause: report.Locale}
	respelling = Kind{Cause: report.Locale, Basis: Tentative}
)

// A Hit is a changed value that a rule explains.
type Hit struct {
	Kind
	Left, Right string
}

// IsKnown reports whether the hit rests on more than how the value looks.
func (h Hit) IsKnown() bool { return h.Basis >= Stated }

// An Excerpt is a changed piece of text with the words around it.
type Excerpt struct{ Left, Right string }

// An Explanation accounts for all that differs between two texts.
type Explanation struct {
	Hits        []Hit
	Unexplained bool
	Rest        Excerpt // from the first unexplained change to the last
}
