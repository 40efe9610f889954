package debian

import (
	"regexp"
	"strings"

	"bindiff/extract/internal/pkg/sums"
	"bindiff/internal/part"
)

// Changelog is a package's changelog. Newer versions of debhelper cut its old entries, and say so.
var Changelog = part.Format{
	Name: "debian-changelog", Summary: "Debian changelogs: their lines, and whether debhelper cut them", Textual: true,
	Sniff: func(head []byte, _ part.Blob) bool { return firstEntry.Match(head[:min(len(head), 200)]) },
	Open: func(blob part.Blob, _ part.Env) (*part.Opened, error) {
		return &part.Opened{Parts: []part.Part{sums.View("", blob, changelogRow)}}, nil
	},
}

var firstEntry = regexp.MustCompile(`^[a-z0-9][a-z0-9.+-]+ \([^ ()]+\) [^;\n]+; urgency=`)

func changelogRow(line string) part.Row {
	if !strings.HasPrefix(line, "# Older entries have been removed from this changelog") {
		return part.Row{Text: line}
	}
	return part.Row{}.Mark(part.Producer, line).Advise("Build with the same version of debhelper: only its newer ones cut old entries from changelogs.")
}
