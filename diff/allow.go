package diff

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode"

	"bindiff/diff/report"
	"bindiff/internal/glob"
	"bindiff/internal/usertext"
)

// An AllowList holds known differences, each a cause and the files in which it may show. It is safe
// for concurrent use.
type AllowList struct{ entries []allowEntry }

type allowEntry struct {
	text    string // as written, without its comment
	cause   report.Cause
	pattern string
}

// ParseAllowList reads lines of the form "CAUSE PATH-GLOB". A "#" at the start of a line or after a
// space starts a comment. An error gives name and the number of the line.
//
// In a glob, * matches any text, "/" included. It is matched against the name of an input and the
// path of each file in its own container, and covers all that lies in what it matches. A glob
// without a "/" also matches the last part of a path. "OUTER/INNER" names a file in a container.
func ParseAllowList(name string, r io.Reader) (*AllowList, error) {
	lines, err := usertext.Lines(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	list := &AllowList{}
	for i, line := range lines {
		if line = withoutComment(line); line == "" {
			continue
		}
		entry, err := parseAllowEntry(line)
		if err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", name, i+1, err)
		}
		list.entries = append(list.entries, entry)
	}
	return list, nil
}

func withoutComment(line string) string {
	previous := ' '
	for i, c := range line {
		if c == '#' && unicode.IsSpace(previous) {
			return strings.TrimSpace(line[:i])
		}
		previous = c
	}
	return strings.TrimSpace(line)
}

func parseAllowEntry(line string) (allowEntry, error) {
	word := strings.Fields(line)[0]
	entry := allowEntry{text: strings.ToValidUTF8(line, "\uFFFD"), cause: report.Cause(word), pattern: strings.TrimSpace(line[len(word):])}
	if !slices.Contains(report.Causes(), entry.cause) {
		var valid []string
		for _, c := range report.Causes() {
			if c != report.Unexamined {
				valid = append(valid, string(c))
			}
		}
		return entry, fmt.Errorf("unknown cause %.60q; the causes are %s", word, strings.Join(valid, ", "))
	}
	if entry.pattern == "" {
		return entry, fmt.Errorf(`want CAUSE PATH-GLOB, but no glob follows %s; "%s *" allows it everywhere`, word, word)
	}
	return entry, nil
}

// covers reports whether a glob matches an input or one of the files.
func covers(pattern string, root *report.Node, files []fileName) bool {
	for side, input := range [2]string{root.Source1, root.Source2} {
		if matchesInput(pattern, input) {
			return true
		}
		inside := report.NameWithin(input, pattern)
		anywhere := !strings.Contains(strings.TrimSuffix(inside, "/"), "/") && inside == pattern
		inside = strings.Trim(strings.TrimPrefix(strings.ReplaceAll(inside, "/./", "/"), "./"), "/")
		names := []string{path.Base(input)}
		for _, file := range files {
			names = append(names, file[side])
		}
		if matchesInside(inside, names, anywhere) {
			return true
		}
	}
	return false
}

// matchesInside matches a glob against the files that lie, one in the other, in names[0]. The glob
// may start with the names of any of the containers on the way.
func matchesInside(pattern string, names []string, anywhere bool) bool {
	if slices.ContainsFunc(names[1:], func(name string) bool { return matchesPath(pattern, name, anywhere) }) {
		return true
	}
	for cut, c := range pattern {
		for i := 0; c == '/' && i+1 < len(names); i++ {
			folder := strings.HasPrefix(names[i+1], names[i]+"/")
			if !folder && (glob.Match(pattern[:cut], names[i]) || glob.Match(pattern[:cut], path.Base(names[i]))) {
				if matchesInside(pattern[cut+1:], names[i:], false) {
					return true
				}
				break
			}
		}
	}
	return false
}

// matchesInput matches a glob against the end of an input's path, part for part, so that a * does
// not reach into the folders that happen to hold the input.
func matchesInput(pattern, input string) bool {
	patterns, parts := strings.Split(path.Clean(pattern), "/"), strings.Split(path.Clean(input), "/")
	if len(patterns) > len(parts) || len(patterns) > 1 && strings.Trim(patterns[len(patterns)-1], "*") == "" {
		return false
	}
	return slices.EqualFunc(patterns, parts[len(parts)-len(patterns):], glob.Match)
}

// matchesPath matches a glob against a path and its folders, or else their last parts.
func matchesPath(pattern, name string, anywhere bool) bool {
	if glob.Match(pattern, name+"/") && strings.HasSuffix(pattern, "/*") { // the folder itself
		return true
	}
	for name != "" {
		folder, last := path.Split(name)
		if glob.Match(pattern, name) || anywhere && glob.Match(pattern, last) {
			return true
		}
		name = strings.TrimSuffix(folder, "/")
	}
	return false
}
