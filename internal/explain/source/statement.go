package source

import (
	"iter"
	"strings"
)

// A span is some lines of a file, from first to last.
type span struct {
	file        *file
	first, last int
}

func (s span) lines() iter.Seq[line] {
	return func(yield func(line) bool) {
		for i := s.first; i <= s.last; i++ {
			if !yield(line{s.file, i}) {
				return
			}
		}
	}
}

func (t *tree) join(s span) string {
	var texts []string
	for l := range s.lines() {
		texts = append(texts, t.text(l))
	}
	return strings.Join(texts, " ")
}

func openBrackets(text string) int { return strings.Count(text, "(") - strings.Count(text, ")") }

// statementAt returns the lines that brackets or backslashes join to a line. It parses no language,
// so it looks only a few lines each way.
func (t *tree) statementAt(l line) span {
	const reach = 5
	at := func(i int) string { return t.text(line{l.file, i}) }
	s := span{l.file, l.index, l.index}
	open := 0
	for i := l.index - 1; i >= l.index-reach && strings.TrimSpace(at(i)) != "" && !opensBlock(at(i)); i-- {
		open += openBrackets(at(i))
		if open > 0 || i == s.first-1 && strings.HasSuffix(at(i), `\`) {
			s.first = i
		}
		if open > 0 {
			break
		}
	}
	open = openBrackets(t.join(s))
	for s.last < l.index+reach && !opensBlock(at(s.last)) && (open > 0 || strings.HasSuffix(at(s.last), `\`)) {
		s.last++
		open += openBrackets(at(s.last))
	}
	return s
}

// opensBlock reports whether what follows a line is statements of their own, though a bracket is open.
func opensBlock(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasSuffix(text, "{") || strings.HasPrefix(text, "AC_DEFUN")
}

// bodyAt returns a function's first line with those that are indented under it.
func (t *tree) bodyAt(l line) span {
	const longest = 120
	indent := func(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }
	s, lines := span{l.file, l.index, l.index}, t.lines(l.file)
	for i := l.index + 1; i < min(len(lines), l.index+longest); i++ {
		trimmed := strings.TrimSpace(lines[i])
		if trimmed == "" || trimmed == "{" || trimmed[0] == '#' {
			continue
		}
		if indent(lines[i]) <= indent(t.text(l)) {
			break
		}
		s.last = i
	}
	return s
}
