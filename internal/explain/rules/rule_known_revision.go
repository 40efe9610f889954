package rules

import (
	"strings"

	"bindiff/internal/explain/scan"
	"bindiff/internal/explain/variant"
)

// The commit that each side is known to have built, whole or abbreviated.
var knownRevisionRule = rule{
	name: "known-revision", apply: (*Reader).knownRevision,
	matches: []string{"demo 1.0 (⟦9be41c0¦0a1b2c3d⟧)", "1.0-3-g⟦9be41c0¦0a1b2c3⟧"},
	rejects: []string{"⟦9be4¦0a1b⟧", "⟦9be41c0¦0a1b2c4⟧"},
}

func (r *Reader) knownRevision() bool {
	const shortest = 7
	for _, known := range r.Known.revisions {
		back, left, right := r.token(scan.IsHex)
		if min(len(left), len(right)) < shortest || !strings.HasPrefix(known.Left, left) || !strings.HasPrefix(known.Right, right) {
			continue
		}
		if known.Left == known.Right {
			known.Variant = variant.Abbreviation
		}
		return r.accept(back, left, right, known.Kind)
	}
	return false
}
