package rules

import (
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/scan"
)

// One tool found in two of the system's folders, or under two of its names.
var toolPathRule = rule{
	name: "tool-path", apply: (*Reader).toolPath,
	matches: []string{"SED=⟦/bin¦/usr/bin⟧/sed", "#!/bin/⟦sh¦bash⟧"},
	rejects: []string{"#!/usr/bin/⟦python3¦perl⟧"},
}

func (r *Reader) toolPath() bool {
	back, left, right := r.token(isPath)
	if flag := strings.IndexByte(left[:back], '/'); flag > 0 && left[0] == '-' {
		back, left, right = back-flag, left[flag:], right[flag:]
	}
	leftFolder, leftTool := cutSystemFolder(left)
	rightFolder, rightTool := cutSystemFolder(right)
	if leftFolder == "" || rightFolder == "" || leftTool == "" || (leftFolder == "lib") != (rightFolder == "lib") {
		return false
	}
	same := leftTool == rightTool
	for i := range toolNames {
		same = same || toolNames[i].Has(leftTool) && toolNames[i].Has(rightTool)
	}
	return same && r.accept(back, left, right, Kind{Cause: report.ToolPath})
}

// toolNames are the names under which configure may find one tool.
var toolNames = [...]*scan.WordSet{
	scan.Words("sh bash dash ash ksh"), scan.Words("awk gawk mawk nawk"), scan.Words("cc gcc"),
	scan.Words("c++ g++"), scan.Words("make gmake"), scan.Words("yacc bison byacc"),
}

// cutSystemFolder splits a path into "bin" or "lib" and the rest, if it starts with such a folder.
func cutSystemFolder(path string) (folder, rest string) {
	if after, ok := strings.CutPrefix(path, "/usr"); ok {
		path = after
		if after, ok := strings.CutPrefix(path, "/local"); ok && strings.Contains(after, "bin/") {
			path = after
		}
	}
	for _, folder := range [...]string{"/bin/", "/sbin/", "/lib/", "/lib64/"} {
		if rest, ok := strings.CutPrefix(path, folder); ok {
			if strings.Contains(folder, "lib") {
				return "lib", folder + rest
			}
			return "bin", rest
		}
	}
	return "", ""
}
