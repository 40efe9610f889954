// Package advice says how to fix a finding. It holds every fix but those that formats state for their own fields.
package advice

import (
	"cmp"
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/facts"
	"bindiff/internal/explain/variant"
)

// A Case is all that a fix may depend on.
type Case struct {
	Cause   report.Cause
	Variant string // one of package variant's, or ""
	// Writers are the distinct origins of the finding's places, in the order of the report.
	Writers []Writer
	// Values are the left and the right value at the first place, if it has short ones.
	Values [2]string
	// Facts are what is known about the left and the right build.
	Facts [2]facts.Facts
}

// A Writer is where some of a finding's places come from. Whatever is not known is empty.
type Writer struct {
	Tool   string // as the file names it: "GCC 12.2.0", "javadoc"
	Around string // the tools that wrote or packed the files around it, a line each
	Advice string // the fix that the format states for the field or the view
}

// Fix returns the fix for a finding. It prefers what is particular to its writers, and adds the
// general fix for the places that they leave.
func Fix(c Case) string {
	const maxParticular = 3
	general := generalFix(c.Cause, c.Variant)
	var parts []string
	switch {
	case c.Variant == variant.Native:
		parts, general = []string{fixBaseline}, ""
	case c.Variant == variant.TimeZone && c.Cause == report.FileMTime:
		parts, general = []string{general, "Otherwise:"}, clampTimes
	case c.Variant == variant.TimeZone, c.Variant == variant.Collation:
		return general
	}
	particular, uncovered := 0, len(c.Writers) == 0
	for _, w := range c.Writers {
		switch fix := cmp.Or(w.Advice, toolFix(w.Tool, c.Cause, c.Variant)); {
		case slices.Contains(parts, fix):
		case fix == "", particular == maxParticular:
			uncovered = true
		default:
			parts = append(parts, fix)
			particular++
		}
	}
	if uncovered && general != "" {
		parts = append(parts, general)
	}
	return strings.Join(parts, " ")
}

// generalFix returns the fix of a variant, or else of its cause.
func generalFix(cause report.Cause, kind string) (fix string) {
	for _, row := range generalFixes {
		if row.cause == cause && row.variant == kind {
			return row.fix
		}
		if row.cause == cause && row.variant == "" {
			fix = row.fix
		}
	}
	return fix
}

// toolFix returns the setting that a tool has for a cause, if any.
func toolFix(tool string, cause report.Cause, kind string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(tool), "gnu "), " ")
	if strings.HasPrefix(name, "go1") {
		name = "go"
	}
	for _, row := range generatorFixes {
		if row.cause == cause && row.tool == name && kind == "" {
			return row.fix
		}
	}
	return ""
}
