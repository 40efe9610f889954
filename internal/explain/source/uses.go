package source

import (
	"regexp"
	"slices"
	"strings"
)

// A use is a line that takes in a value, and the word by which it does.
type use struct {
	line
	name string
}

// usesOf follows the value of an entry forwards, from one variable or macro to the next, to the
// programs and templates that put it out. It is the
// only link to the output where a value stands alone, as a string or a number in a program does.
func (s *search) usesOf(start use) []use {
	const mostSteps, mostLines = 4, 30
	var uses []use
	seen := map[line]bool{start.line: true}
	carriers := []use{start}
	for range mostSteps {
		var next []use
		for _, carrier := range carriers {
			for _, u := range s.readersOf(carrier) {
				if seen[u.line] || len(seen) > mostLines {
					continue
				}
				seen[u.line] = true
				if u.file.isPartOfBuild() {
					next = append(next, u)
				} else {
					uses = append(uses, u)
				}
			}
		}
		carriers = next
	}
	return uses
}

// readersOf returns the lines that read the name which a value is given to.
func (s *search) readersOf(setter use) []use {
	const mostReaders = 20
	// A line may set several names, as with -DA=... -DB=...: the value goes to the last before it.
	text := s.text(setter.line)
	names := namesSetIn(text[:max(0, strings.LastIndex(text, setter.name))])
	if names = names[max(0, len(names)-1):]; len(names) == 0 {
		names = namesSetIn(s.join(s.statementAt(setter.line)))
	}
	var readers []use
	for _, name := range names {
		files := []*file{setter.file}
		if len(name) >= shortestShared {
			files = s.likelyHolders(name)
		}
		var found []use
		for _, f := range files {
			if f.role == generated || f.role == aside || f.role == document && !f.isTemplate() {
				continue
			}
			for _, l := range s.linesWith(f, name) {
				if reads(s.text(l), f, name) && isVisible(name, setter.file, f) {
					found = append(found, use{l, name})
				}
			}
		}
		if len(found) <= mostReaders {
			readers = append(readers, found...)
		}
	}
	return readers
}

func namesSetIn(text string) []string {
	return slices.DeleteFunc(slices.Collect(wordsIn(text)), func(name string) bool {
		return isNumber(name) || slices.Contains(keywords, name) || !assigns(text, name)
	})
}

// conditional matches a line that only asks the preprocessor whether a macro is set.
var conditional = regexp.MustCompile(`^\s*#\s*(?:if|undef|endif|else)`)

func reads(text string, f *file, name string) bool {
	if f.isTemplate() && strings.Contains(text, "@"+name+"@") {
		return true
	}
	if f.language.isComment(text) || conditional.MatchString(text) {
		return false
	}
	return hasWord(namesOnly(text, f), name) && (!assigns(text, name) || strings.Count(text, name) > 1)
}

// isVisible reports whether a name that one file sets is likely the one that another reads. BUILD_DATE
// is. So is buildDate if the languages differ, since a build file has set it for a program.
func isVisible(name string, setter, reader *file) bool {
	isPlain := strings.ToLower(name) == name && !strings.Contains(name, "_")
	return setter == reader || strings.ToUpper(name) == name || !isPlain && setter.language != reader.language
}
