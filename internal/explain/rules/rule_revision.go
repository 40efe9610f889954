package rules

import (
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/scan"
	"bindiff/internal/explain/variant"
)

// A commit's hash behind "commit" or the like, what git describe prints, one hash in two lengths, or
// the mark of a changed working tree.
var revisionRule = rule{
	name: "revision", apply: (*Reader).revision,
	matches: []string{`#define GIT_HASH "⟦9be41c0¦0a1b2c3⟧"`, "v1.2-3-g⟦9be41c0¦0a1b2c3⟧", "demo (⟦9be41c0¦9be41c07d1⟧)", "1.2⟦¦-dirty⟧"},
	rejects: []string{"rev = ⟦5¦6⟧", "key = ⟦9be41c0¦0a1b2c3⟧"},
}

func (r *Reader) revision() bool {
	const shortest, sha1Digits, sha256Digits = 7, 40, 64
	commit := Kind{Cause: report.VCSRevision}
	if left, right := r.from(0); dirtyMark(left) != dirtyMark(right) && scan.IsAlnum(r.previous(0)) {
		return r.accept(0, dirtyMark(left), dirtyMark(right), commit)
	}
	back, left, right := r.token(scan.IsHex)
	short, long := min(len(left), len(right)), max(len(left), len(right))
	if short < shortest || long > sha1Digits && long != sha256Digits {
		return false
	}
	described := scan.HasAnySuffix(r.before(back), "-g", "+g", ".g")
	if !described && scan.IsAlnum(r.previous(back)) && !strings.HasSuffix(r.before(back), "git") {
		return false
	}
	lettered := !scan.All(left, scan.IsDigit) || !scan.All(right, scan.IsDigit)
	abbreviated := left[:short] == right[:short]
	if abbreviated {
		commit.Variant = variant.Abbreviation
	}
	labelled := (lettered || abbreviated) && r.cuedBy(revisionLabels, back, 3)
	return (described || labelled || abbreviated && lettered) && r.accept(back, left, right, commit)
}

// dirtyMark returns "-dirty" if text starts with it.
func dirtyMark(text string) string {
	if strings.HasPrefix(text, "-dirty") {
		return "-dirty"
	}
	return ""
}

var revisionLabels = scan.Words("git commit revision rev vcs scm hg changeset gitrev githash gitsha")
