package main

import (
	"io"
	"os"

	"bindiff/diff"
	"bindiff/diff/report"
)

// readAllowList returns a function that applies --allow to a report.
func (c *config) readAllowList() (func(*report.Report), error) {
	if c.allow == "" {
		return func(*report.Report) {}, nil
	}
	file, err := os.Open(c.allow)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	list, err := diff.ParseAllowList(c.allow, file)
	if err != nil {
		return nil, err
	}
	if c.provenOnly {
		return list.ApplyProven, nil
	}
	return list.Apply, nil
}

// writeAllowList writes the file of --write-allow, even if nothing differs.
func (c *config) writeAllowList(r *report.Report) error {
	if c.writeAllow == "" {
		return nil
	}
	return writeTo(c.writeAllow, func(w io.Writer) error { return diff.WriteAllowList(w, r) })
}
