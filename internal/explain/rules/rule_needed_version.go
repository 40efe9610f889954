package rules

import (
	"regexp"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/scan"
	"bindiff/internal/explain/variant"
)

// The version that a package or a program needs of a library. Nobody writes it: the linker and the
// packaging tools take it from what was installed for the build.
var neededVersionRule = rule{
	name: "needed-version", apply: (*Reader).neededVersion,
	matches: []string{"Depends: libc6 (>= ⟦2.33¦2.34⟧), zlib1g", "Depends: a, perl (>= ⟦5.36.0-7+deb12u3¦5.36.0-7+deb12u4⟧)", "UND __libc_start_main@GLIBC_⟦2.2.5¦2.34⟧"},
	rejects: []string{"Depends: ⟦libfoo1¦libfoo2⟧", "Breaks: old (<< ⟦1.2¦1.3⟧)", "Build-Depends: gcc (>= ⟦12.1¦12.2⟧)", "open@@GLIBC_⟦2.2.5¦2.34⟧"},
}

// boundOfOnePackage matches a package's whole name, and what both sides share of its lowest version.
var boundOfOnePackage = regexp.MustCompile(` \S+ \(>= [^\s_)]*$`)

func (r *Reader) neededVersion() bool {
	line := r.text[leftSide]
	isDependency := strings.HasPrefix(line, "Depends: ") || strings.HasPrefix(line, "Pre-Depends: ")
	if !isDependency && !strings.Contains(line, "@GLIBC") {
		return false
	}
	back, left, right := r.token(func(c byte) bool { return c > ' ' && !strings.ContainsRune("_)", rune(c)) })
	lead := r.before(back)
	isImport := scan.HasAnySuffix(lead, "@GLIBC_", "@GLIBCXX_") && !strings.Contains(lead, "@@")
	isBound := isDependency && boundOfOnePackage.MatchString(r.equalBefore(ContextBytes))
	return left != "" && right != "" && (isImport || isBound) && r.accept(back, left, right, Kind{Cause: report.DynamicLinking, Variant: variant.BuiltAgainst})
}
