package main

import (
	"os"

	"bindiff/diff"
)

// A factsValue is a flag that names a facts file, and reads it at once.
type factsValue struct {
	facts *diff.Facts
	path  string
}

func (v *factsValue) Type() string   { return "file" }
func (v *factsValue) String() string { return v.path }

func (v *factsValue) Set(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	v.path = path
	*v.facts, err = diff.ParseFacts(path, file)
	return err
}
