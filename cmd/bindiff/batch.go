package main

import (
	"context"
	"fmt"
	"path/filepath"

	"bindiff/internal/batch"
)

// runBatch compares the pairs of a list into a dashboard.
func (c *config) runBatch(ctx context.Context) (int, error) {
	if len(c.paths) > 0 || len(c.outputs()) != 1 || c.htmlDir == "" || c.dashboard != "" || c.difftool != "" || c.view != "" {
		return exitTrouble, usagef("--batch needs --html-dir DIR, and takes no paths, other reports or other modes")
	}
	return c.buildSite(c.htmlDir, func(o batch.Options) (batch.Outcome, error) { return batch.Compare(ctx, c.batch, o) })
}

// runDashboard builds a dashboard from saved reports.
func (c *config) runDashboard() (int, error) {
	if len(c.paths) == 0 || c.htmlDir != "" {
		return exitTrouble, usagef("--dashboard DIR needs JSON reports or folders of them, and no --html-dir")
	}
	return c.buildSite(c.dashboard, func(o batch.Options) (batch.Outcome, error) { return batch.Merge(c.paths, o) })
}

// buildSite returns the worst status of the packages.
func (c *config) buildSite(dir string, build func(batch.Options) (batch.Outcome, error)) (int, error) {
	accept, err := c.readAllowList()
	if err != nil {
		return exitTrouble, err
	}
	outcome, err := build(batch.Options{
		Dir: dir, Previous: c.previous, Notes: c.notes, Compare: c.compare, Display: c.display,
		Accept: accept, AcceptFile: c.allow, ProvenOnly: c.provenOnly, Load: readReport, Progress: c.newProgress(),
		Warn: func(message string) { overBar(func() { warn("%s", message) }) },
	})
	clearBar()
	if err != nil {
		return exitTrouble, err
	}
	if !c.quiet {
		fmt.Printf("%s: %d of %d differ, %d could not be compared\n", printable(filepath.Join(dir, "index.html")), outcome.Differing, outcome.Total, outcome.Failed)
	}
	switch {
	case outcome.Failed > 0:
		return exitTrouble, nil
	case outcome.Differing > 0:
		return exitDifferent, nil
	}
	return exitSame, nil
}
