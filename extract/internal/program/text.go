package program

import "strings"

// TextLines returns the rows for a string. Each newline is written as \n at the end of its row, so
// that a string with one reads differently from the string without, and from two strings.
func TextLines(text []byte) []string {
	lines := strings.Split(string(text), "\n")
	last := len(lines) - 1
	for i := range lines[:last] {
		lines[i] += `\n`
	}
	switch end := lines[last]; {
	case end == "" && last > 0:
		return lines[:last]
	case strings.HasSuffix(end, `\n`) || strings.HasSuffix(end, `\0`): // these are its own characters
		lines[last] += `\0`
	}
	return lines
}
