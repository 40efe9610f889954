// Package advice says how to fix a finding. It chooses by the cause, by the tool that wrote or packed
// the file, and by what the facts show to be set already. With no row for the tool, it says what has
// to become constant, and names no other tool's flags. A fix that belongs to one field of one format,
// such as gzip -n, comes with that field.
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
	// EpochSet says that both builds had the same SOURCE_DATE_EPOCH.
	EpochSet bool
}

// A Writer is where some of a finding's places come from. Whatever is not known is empty.
type Writer struct {
	Tool   string // as the file names it: "GCC 12.2.0", "javadoc"
	Around string // the tools that wrote or packed the files around it, a line each, the outermost first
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
		return fixBaseline
	case c.Variant == variant.TimeZone && c.Cause == report.FileMTime:
		if !sameFact(c, func(f facts.Facts) string { return f.Zone }) {
			parts = []string{general, "Otherwise:"}
		}
		general = generalFix(c.Cause, "")
	case c.Variant == variant.TimeZone, c.Variant == variant.NextDay, c.Variant == variant.Collation:
		return general
	}
	particular, uncovered := 0, len(c.Writers) == 0
	for _, w := range c.Writers {
		switch fix := c.fixFor(w); {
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
	return strings.Join(append(c.alreadySet(), parts...), " ")
}

// fixFor returns what is particular to one writer, or "".
func (c Case) fixFor(w Writer) string {
	around := strings.Split(w.Around, "\n")
	packer := around[len(around)-1]
	if fix := c.find(packerFixes, packer); fix != "" {
		return c.withDebian(fix, packer, around)
	}
	if fix := c.find(linkerlessFixes, w.Tool); fix != "" && w.Advice != "" {
		return fix
	}
	if w.Advice == "" && c.Cause == report.FileOrder && len(around) > 1 { // an archive that a packer made for itself
		w.Advice = c.find(packerFixes, around[len(around)-2])
	}
	if fix := cmp.Or(w.Advice, c.find(compilerFixes, w.Tool)); fix != "" {
		return c.withDebian(fix, w.Tool, around)
	}
	return ""
}

func (c Case) withDebian(fix, tool string, around []string) string {
	if debian := c.find(debianFixes, tool); debian != "" && slices.Contains(around, "dpkg-deb") {
		return fix + " " + debian
	}
	return fix
}

// find returns a table's fix for the case and a tool, or "".
func (c Case) find(table []toolFix, tool string) string {
	name := toolName(tool)
	for _, row := range table {
		cued := row.cue != "" && strings.Contains(c.Values[0]+c.Values[1], row.cue)
		if row.cause == c.Cause && (cued || slices.Contains(strings.Fields(row.tools), name)) {
			return row.fix
		}
	}
	return ""
}

// toolName reduces "GNU Bison 3.8", "Debian clang 14", "go1.22.1" or "pdfTeX-1.40.24" to one word in lower case.
func toolName(tool string) string {
	tool = strings.ToLower(tool)
	for _, maker := range []string{"gnu ", "debian ", "ubuntu ", "apple ", "android ", "perl ", "python ", "mono "} {
		tool = strings.TrimPrefix(tool, maker)
	}
	name, _, _ := strings.Cut(tool, " ")
	if strings.Contains(name, ".") {
		return strings.TrimRight(name, "0123456789.-")
	}
	return name
}

// alreadySet says which usual remedy the two builds had, so that nobody tries it again.
func (c Case) alreadySet() []string {
	switch {
	case c.Cause == report.Timestamp && c.EpochSet:
		return []string{"Both builds had the same SOURCE_DATE_EPOCH, so this step does not use it."}
	case c.Cause == report.FileMode && sameFact(c, func(f facts.Facts) string { return f.Umask }):
		return []string{"Both builds had the same umask, so look at the checkout and at the step that sets these modes."}
	case c.Cause == report.Locale && sameFact(c, func(f facts.Facts) string { return f.Locale }):
		return []string{"Both builds had the same locale, so look at LANGUAGE."}
	}
	return nil
}

func sameFact(c Case, fact func(facts.Facts) string) bool {
	return fact(c.Facts[0]) != "" && fact(c.Facts[0]) == fact(c.Facts[1])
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
