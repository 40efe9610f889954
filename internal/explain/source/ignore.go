package source

import (
	"path"
	"slices"
	"strings"

	"bindiff/internal/glob"
)

// An ignoreRule is a line of a .gitignore file, as gitignore(5) describes it.
type ignoreRule struct {
	folder   string   // that the file is in, with a final "/"; "" at the top
	names    []string // the pattern, split at its slashes
	anchored bool     // it is matched against the path from folder, and not the last name alone
	folders  bool     // it matches only folders
	negated  bool
}

type ignoreRules []ignoreRule

// unescape spells escaped characters as package glob reads them.
var unescape = strings.NewReplacer(`\*`, "[*]", `\?`, "[?]", `\[`, "[[]", `\\`, `\`, `\`, "", "[^", "[!")

func parseIgnore(folder string, text []byte) ignoreRules {
	var rules ignoreRules
	for pattern := range strings.Lines(string(text)) {
		if pattern = strings.TrimRight(pattern, " \r\n"); pattern == "" || pattern[0] == '#' {
			continue
		}
		rule := ignoreRule{folder: strings.TrimPrefix(folder+"/", "./")}
		pattern, rule.negated = strings.CutPrefix(pattern, "!")
		pattern, rule.folders = strings.CutSuffix(pattern, "/")
		rule.anchored = strings.Contains(pattern, "/")
		rule.names = strings.Split(unescape.Replace(strings.TrimPrefix(pattern, "/")), "/")
		rules = append(rules, rule)
	}
	return rules
}

// ignore reports whether the last rule that matches a path ignores it.
func (rules ignoreRules) ignore(name string, isFolder bool) bool {
	for _, rule := range slices.Backward(rules) {
		if (isFolder || !rule.folders) && rule.matches(name) {
			return !rule.negated
		}
	}
	return false
}

func (r ignoreRule) matches(name string) bool {
	if !r.anchored {
		return glob.Match(r.names[0], path.Base(name))
	}
	names := strings.Split(strings.TrimPrefix(name, r.folder), "/")
	// reached[i] says whether the patterns so far match the first i names.
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for at, pattern := range r.names {
		next := make([]bool, len(reached))
		for i := range reached {
			if pattern == "**" {
				mayBeEmpty := at < len(r.names)-1
				next[i] = mayBeEmpty && reached[i] || i > 0 && (reached[i-1] || next[i-1])
			} else {
				next[i] = i > 0 && reached[i-1] && glob.Match(pattern, names[i-1])
			}
		}
		reached = next
	}
	return reached[len(names)]
}
