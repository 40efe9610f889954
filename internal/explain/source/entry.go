package source

import (
	"regexp"
	"strings"
	"sync"
)

// A matcher is a cue with its patterns compiled. A nil pattern was not given.
type matcher struct {
	*cue
	triggers                     []string
	pattern, unless, only, never *regexp.Regexp
	shellCall, otherCall         *regexp.Regexp
}

var matchers = sync.OnceValue(func() []*matcher {
	compile := func(pattern string) *regexp.Regexp {
		if pattern == "" {
			return nil
		}
		return regexp.MustCompile(pattern)
	}
	var all []*matcher
	for i := range cues {
		c := &cues[i]
		m := &matcher{cue: c, triggers: strings.Fields(c.words), pattern: compile(c.pattern), unless: compile(c.unless), only: compile(c.only), never: compile(c.never)}
		if c.commands != "" {
			m.triggers = strings.Fields(c.commands + " " + strings.ToUpper(c.commands))
			m.shellCall, m.otherCall = compile(shellCall(c.commands)), compile(otherCall(c.commands))
		}
		all = append(all, m)
	}
	return all
})

func either(words string) string { return strings.ReplaceAll(words, " ", "|") }

// beforeProgram is what may stand between the start of a command and its program's name.
const beforeProgram = `\s*(?:env +)?(?:\w+=\S* +)*(?:[\w.$(){}/-]*/)?`

// shellCall matches a program where a shell would run it, and make's variable for it, as $(TAR).
func shellCall(programs string) string {
	const start = `(?:^\s*[@+(-]*|[` + "`" + `;|&{]|[;|&] *\(|\$[({]shell\s|\$\(|!=|\bCOMMAND\s|\bRUN\s|\b(?:then|do|else|exec|xargs)\s|-exec\s|": *"|run:)`
	byName := start + beforeProgram + `"?(?:` + either(programs) + `)(?:$|[` + "`" + `)|;>"}]|\s+(?:$|[^\s=:?+]|\+[^=]))`
	byVariable := `(?:^\t[@-]*|[;|&] *)\$[({](?:` + either(strings.ToUpper(programs)) + `)[)}] `
	return byName + "|" + byVariable
}

// otherCall matches a program that another language runs.
func otherCall(programs string) string {
	const runner = `(?:` + "`" + `|\$\(|\b(?:qx|run_command|find_program|system|[pP]open|check_output|check_call|getoutput|run|call|Command|Command::new|exec\w*|spawn\w*|commandLine|esyscmd\w*)\W{1,5})`
	return runner + beforeProgram + `(?:` + either(programs) + `)(?:$|[\s` + "`" + `'")/}\]])`
}

// variable matches a reading of one of these environment variables, in any language.
func variable(names string) string {
	return `(?:\$[({]?|(?i:env)\w*(?:\.get|::var\w*|!)?\W{1,3})(?:` + names + `)\b`
}

// appliesTo reports whether a cue could explain a clue.
func (m *matcher) appliesTo(c *clue) bool {
	if m.inputs&c.inputs == 0 || m.never != nil && m.never.MatchString(c.setting) {
		return false
	}
	return m.only == nil || m.only.MatchString(c.setting)
}

// matches reports whether a line that holds one of the triggers has the cue.
func (m *matcher) matches(text string, lang language) bool {
	if lang.isComment(text) || conditional.MatchString(text) {
		return false
	}
	if m.pattern != nil && !m.pattern.MatchString(text) {
		return false
	}
	if m.commands == "" {
		return true
	}
	return lang&shellLike != 0 && m.shellCall.MatchString(text) || m.otherCall.MatchString(text)
}

// An entry is a line where the build's surroundings may enter it.
type entry struct {
	line
	*matcher
	trigger string
}

// entriesIn returns the lines of a file that have a cue.
func (s *search) entriesIn(f *file, m *matcher) []entry {
	mayEmbed := f.language&shellLike != 0 && m.in&interpreted != 0
	if m.in&f.language == 0 && !mayEmbed {
		return nil
	}
	key := entry{line: line{file: f}, matcher: m}
	found, known := s.entries[key]
	if known {
		return found
	}
	for _, trigger := range m.triggers {
		for _, l := range s.linesWith(f, trigger) {
			e := entry{l, m, trigger}
			if text := s.text(l); m.in&languagesOf(text, f) != 0 && m.matches(text, f.language) && !s.isHarmless(e) {
				found = append(found, e)
			}
		}
	}
	s.entries[key] = found
	return found
}

var oneLiner = regexp.MustCompile(`(?i)\b(python|perl|ruby|node)[\d.]*[)}]? +(?:-\S+ +)*-\w?[cep] `)

// languagesOf returns a file's language, and that of a program which a line gives to an interpreter.
func languagesOf(text string, f *file) language {
	if f.language&shellLike == 0 {
		return f.language
	}
	if match := oneLiner.FindStringSubmatch(text); match != nil {
		return f.language | interpreters[strings.ToLower(match[1])]
	}
	return f.language
}

func (s *search) isHarmless(e entry) bool {
	return e.unless != nil && e.unless.MatchString(s.join(s.statementAt(e.line)))
}
