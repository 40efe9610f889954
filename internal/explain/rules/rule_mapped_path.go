package rules

import (
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/scan"
)

// A path that is relative to the build directory on one side only.
var mappedPathRule = rule{
	name: "mapped-path", apply: (*Reader).mappedPath,
	matches: []string{"⟦.¦/build/foo⟧/src/x.c"},
	rejects: []string{"⟦.¦/usr/share⟧/src/x.c"},
}

func (r *Reader) mappedPath() bool {
	back, left, right := r.token(isPath)
	if back > 0 || left == "" || right == "" || scan.IsName(r.previous(0)) {
		return false
	}
	absolute, relative := left, right
	if isSlash(right[0]) {
		absolute, relative = right, left
	}
	if !isSlash(absolute[0]) || isSlash(relative[0]) {
		return false
	}
	folder, ok := strings.CutSuffix(absolute, "/"+strings.TrimPrefix(relative, "./"))
	return ok && placeOf(folder) == buildPlace && r.accept(0, left, right, Kind{Cause: report.BuildPath})
}
