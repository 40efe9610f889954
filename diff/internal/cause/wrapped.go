package cause

import (
	"cmp"
	"slices"
	"strings"

	"bindiff/internal/part"
)

// explainsWrapped accounts for rows that are one long line, broken in other places on each side.
func (a *Analyzer) explainsWrapped(matches []match) bool {
	var lines [2][]string
	var first *held
	size := 0
	for _, m := range matches {
		for side, row := range m {
			if row == nil {
				continue
			}
			if size += len(row.Text); len(row.Fields) > 0 || size > maxJoined {
				return false
			}
			lines[side], first = append(lines[side], row.Text), cmp.Or(first, row)
		}
	}
	if a.view.Role != part.Plain || len(lines[leftSide]) == 0 || len(lines[rightSide]) == 0 || len(matches) < 2 && !isSpace(byteAt(first.Text, 0)) ||
		slices.Equal(listItems(lines[leftSide]), listItems(lines[rightSide])) {
		return false
	}
	for _, join := range [...]func([]string) string{unfold, unquote, unwrap} {
		left, right := join(lines[leftSide]), join(lines[rightSide])
		if left == "" || right == "" || len(matches) < 2 && left[0] != ' ' {
			continue
		}
		// A folded value may start on the line above, in the middle of a word.
		if above := strings.TrimSuffix(first.context, "\r"); left[0] == ' ' && right[0] == ' ' {
			left, right = above+left[1:], above+right[1:]
		}
		if e, ok := a.rules.explainsAll(left, right, first.context); ok && len(e.hits) > 0 {
			a.record(part.Plain, spot{item: first.Key}, e)
			return true
		}
	}
	return false
}

// unfold joins lines that were cut at a fixed width and continue after one space, as in a manifest.
func unfold(lines []string) string {
	text := strings.ReplaceAll(strings.Join(lines, "\n"), "\r\n", "\n")
	return strings.ReplaceAll(text, "\n ", "")
}

// unquote joins a string literal that was cut into adjacent ones.
func unquote(lines []string) string {
	text := lines[0]
	for _, line := range lines[1:] {
		line = strings.TrimSpace(line)
		if quote := byteAt(line, 0); (quote == '"' || quote == '\'') && byteAt(text, len(text)-1) == quote {
			text = text[:len(text)-1] + line[1:]
		} else {
			text += "\n" + line
		}
	}
	return text
}

// unwrap joins lines that were broken between words.
func unwrap(lines []string) string {
	words := slices.DeleteFunc(strings.Fields(strings.Join(lines, " ")), func(word string) bool { return word == `\` })
	return strings.Join(words, " ")
}
