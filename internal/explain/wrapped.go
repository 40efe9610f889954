package explain

import (
	"cmp"
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/internal/explain/rules"
	"bindiff/internal/explain/scan"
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
			size += len(row.Text)
			if len(row.Fields) > 0 || size > maxJoined {
				return false
			}
			lines[side], first = append(lines[side], row.Text), cmp.Or(first, row)
		}
	}
	if a.view.Role != part.Plain || len(lines[leftSide]) == 0 || len(lines[rightSide]) == 0 || len(matches) < 2 && !scan.IsSpace(scan.ByteAt(first.Text, 0)) ||
		slices.Equal(listItems(lines[leftSide]), listItems(lines[rightSide])) {
		return false
	}
	sameBreaks := slices.EqualFunc(lines[leftSide], lines[rightSide], func(l, r string) bool { return len(l) == len(r) })
	joins := []func([]string) string{unfold, unquote}
	if rewrapped(lines) {
		joins = append(joins, unwrap)
	}
	for i, join := range joins {
		left, right := join(lines[leftSide]), join(lines[rightSide])
		if left == "" || right == "" || len(matches) < 2 && left[0] != ' ' {
			continue
		}
		// A folded value may start on the line above, in the middle of a word.
		if above := strings.TrimSuffix(first.context, "\r"); left[0] == ' ' && right[0] == ' ' {
			left, right = above+left[1:], above+right[1:]
		}
		if e, ok := a.reader.ExplainsAll(left, right, first.context); ok && len(e.Hits) > 0 && (sameBreaks || slices.ContainsFunc(e.Hits, shiftsText)) {
			// Only a cut at a fixed width is sure to mean nothing.
			cutAlike := i == 0 && (len(lines[leftSide][0]) == len(lines[rightSide][0]) || len(matches) < 2)
			for j := 0; !sameBreaks && !cutAlike && j < len(e.Hits); j++ {
				e.Hits[j].Basis = min(e.Hits[j].Basis, rules.Stated)
			}
			a.recordWrapped(matches, first.Key, e)
			return true
		}
	}
	return false
}

func (a *Analyzer) recordWrapped(matches []match, key string, e *rules.Explanation) {
	for _, m := range matches {
		for _, row := range m {
			if row != nil {
				a.noteAlike(&row.Row, nil)
			}
		}
	}
	a.record(part.Plain, spot{item: key}, e)
}

// shiftsText reports whether a value can have moved the breaks of its line.
func shiftsText(h rules.Hit) bool { return len(h.Left) != len(h.Right) || h.Cause == report.ItemOrder }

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
		if quote := scan.ByteAt(line, 0); (quote == '"' || quote == '\'') && scan.ByteAt(text, len(text)-1) == quote {
			text = text[:len(text)-1] + line[1:]
		} else {
			text += "\n" + line
		}
	}
	return text
}

// unwrap joins lines that were broken between words.
func unwrap(lines []string) string { return strings.Join(wordsOf(strings.Join(lines, " ")), " ") }

func wordsOf(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\t' || r == '\r' })
	return slices.DeleteFunc(words, func(word string) bool { return word == `\` })
}

// rewrapped reports whether words moved between lines, and the indentation stayed. Any other change
// of white space is not a consequence of a longer word, and may have a meaning.
func rewrapped(lines [2][]string) bool {
	var counts [2][]int
	var indents [2][]string
	for side := range lines {
		for _, line := range lines[side] {
			counts[side] = append(counts[side], len(wordsOf(line)))
			indents[side] = append(indents[side], line[:scan.Span(line, 0, scan.IsSpace)])
		}
		indents[side] = slices.Compact(indents[side])
	}
	shared := min(len(indents[leftSide]), len(indents[rightSide]))
	return !slices.Equal(counts[leftSide], counts[rightSide]) && !slices.Contains(slices.Concat(counts[:]...), 0) &&
		slices.Equal(indents[leftSide][:shared], indents[rightSide][:shared])
}
