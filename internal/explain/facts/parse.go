package facts

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"bindiff/internal/usertext"
)

// maxFileSize is far above any .buildinfo. It stops an artifact that was passed by mistake.
const maxFileSize = 16 << 20

// Parse reads key=value lines, or a .buildinfo. Blank lines and lines that start with "#" are
// skipped. An error starts with name and the number of the line.
func Parse(name string, r io.Reader) (Facts, error) {
	limited := &io.LimitedReader{R: r, N: maxFileSize}
	lines, err := usertext.Lines(limited)
	if err != nil {
		return Facts{}, fmt.Errorf("%s: %w", name, err)
	}
	if limited.N == 0 {
		return Facts{}, fmt.Errorf("%s: too large for a facts file", name)
	}
	read := (*parser).keyLine
	if isBuildinfo(lines) {
		read = (*parser).buildinfoLine
	}
	var p parser
	for i, line := range lines {
		if err := read(&p, line); err != nil {
			return Facts{}, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
	}
	return p.facts, nil
}

// A parser gathers facts line by line.
type parser struct {
	facts Facts
	field string // of a .buildinfo: the one that an indented line continues
}

func (p *parser) keyLine(line string) error {
	const shown = 60 // characters of bad input in a message
	line = strings.TrimSpace(line)
	if line == "" || line[0] == '#' {
		return nil
	}
	name, value, found := strings.Cut(line, "=")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if !found {
		return fmt.Errorf("expected KEY=VALUE, not %.*q", shown, line)
	}
	i := slices.IndexFunc(keys, func(k key) bool { return k.name == name })
	if i < 0 {
		return fmt.Errorf("unknown key %.*q; the keys are %s", shown, name, keyNames())
	}
	if value == "" {
		return nil
	}
	earlier := keys[i].get(&p.facts)
	if err := keys[i].set(&p.facts, value); err != nil {
		return fmt.Errorf("%s must be %w, not %.*q", name, err, shown, value)
	}
	if earlier != "" && earlier != keys[i].get(&p.facts) {
		return fmt.Errorf("%s is given twice, with different values", name)
	}
	if !p.facts.End.IsZero() && p.facts.End.Before(p.facts.Time) {
		return errors.New("end is before time")
	}
	return nil
}

func keyNames() string {
	var names []string
	for _, k := range keys {
		names = append(names, k.name)
	}
	return strings.Join(names, ", ")
}
