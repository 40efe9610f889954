package diff

import (
	"io"

	"bindiff/internal/explain/facts"
)

// Facts is what is known about one build: its Path, Time and End, Host, User, Home, Zone, Locale,
// Umask, Jobs, Kernel and Revision. What is not known is zero. Its String is a facts file.
type Facts = facts.Facts

// ParseFacts reads a facts file of key=value lines, or a .buildinfo. name is for errors, which
// also give the line.
func ParseFacts(name string, r io.Reader) (Facts, error) { return facts.Parse(name, r) }

// CurrentFacts returns the facts of this folder, user and moment.
func CurrentFacts() Facts { return facts.Current() }
