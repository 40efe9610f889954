package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"bindiff/diff"
	"bindiff/diff/report"
)

// comparePaths compares the two arguments and writes the reports.
func (c *config) comparePaths(ctx context.Context) (status int, err error) {
	if len(c.paths) != 2 {
		return exitTrouble, usagef("two files or directories are needed, not %d", len(c.paths))
	}
	accept, err := c.readAllowList()
	if err != nil {
		return exitTrouble, err
	}
	steps := c.newTimer()
	r, err := c.compareShowingProgress(ctx, [2]string(c.paths))
	if err != nil {
		return exitTrouble, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	steps.done("compare")
	accept(r)
	return c.finish(ctx, r, steps)
}

func (c *config) compareShowingProgress(ctx context.Context, paths [2]string) (*report.Report, error) {
	options := c.compare
	if c.view != "" {
		options.View = diff.View{Name: c.view, Demangle: c.demangle}
	}
	if c.difftool != "" {
		options.Files, options.Jobs = c.runDifftool, 1 // one at a time, and in order
		defer removeToolFolder()
	}
	options.Progress = c.newProgress()
	defer clearBar()
	return diff.Compare(ctx, paths[0], paths[1], options)
}

// renderSaved writes the reports for a saved comparison.
func (c *config) renderSaved(ctx context.Context) (int, error) {
	accept, err := c.readAllowList()
	if err != nil {
		return exitTrouble, err
	}
	steps := c.newTimer()
	r, err := readReport(c.loadExisting)
	if err != nil {
		return exitTrouble, err
	}
	steps.done("load")
	accept(r)
	c.outputEmpty = true
	return c.finish(ctx, r, steps)
}

// readReport loads a JSON report from a file, or from standard input for "-".
func readReport(path string) (*report.Report, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	r, err := report.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if r.Imported {
		diff.Explain(r)
	}
	return r, nil
}

// finish writes the reports and the notices, and returns the exit status.
func (c *config) finish(ctx context.Context, r *report.Report, steps *timer) (int, error) {
	if err := c.findSources(ctx, r, steps); err != nil {
		return exitTrouble, err
	}
	err := errors.Join(c.writeReports(r, steps), c.writeAllowList(r), steps.write(c.profile))
	if r.HiddenCount > 0 && !c.quiet {
		noun := "differences were"
		if r.HiddenCount == 1 {
			noun = "difference was"
		}
		warn("%d %s hidden (excluded, masked or ignored)", r.HiddenCount, noun)
	}
	if len(r.Findings) == 0 && !c.quiet {
		for _, entry := range r.Stale {
			warn("%s: stale entry, which matches nothing: %s", c.allow, entry)
		}
	}
	if r.Verdict == report.Different {
		return exitDifferent, err
	}
	return exitSame, err
}
