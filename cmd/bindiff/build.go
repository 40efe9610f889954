package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/spf13/pflag"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/rebuild"
)

func (c *config) sourceFlags(f *pflag.FlagSet) {
	f.StringVar(&c.source, "source", "", "Name the lines of the source tree in `DIR` that wrote each finding.")
	f.StringVar(&c.build, "build", "", "Run the shell `COMMAND` in two copies of this folder, in two environments, and compare the file, folder or glob that is the argument.")
	f.StringVar(&c.vary, "vary", "", "With --build, vary only `LIST`, from path, time, zone, locale, umask, user, home, host and jobs.")
	f.BoolVar(&c.bisect, "bisect", false, "With --build, build again until each finding has the variation that causes it.")
}

// checkSourceFlags refuses what cannot work before any time is spent on a comparison or a build.
func (c *config) checkSourceFlags() error {
	given := c.flags.Changed
	if !given("build") && (given("vary") || c.bisect) {
		return usagef("--vary and --bisect go with --build")
	}
	if given("build") && c.build == "" {
		return usagef("--build needs a command")
	}
	for flag, others := range map[string][]string{
		"build":  {"batch", "dashboard", "previous", "notes", "load-existing-diff", "left-facts", "right-facts"},
		"source": {"batch", "dashboard"},
	} {
		for _, other := range others {
			if given(flag) && given(other) {
				return usagef("--%s does not go with --%s", flag, other)
			}
		}
	}
	if !given("source") {
		return nil
	}
	info, err := os.Stat(c.source)
	if err == nil && !info.IsDir() {
		return fmt.Errorf("%s: --source needs a folder", c.source)
	}
	return err
}

// findSources does what --source asks for.
func (c *config) findSources(ctx context.Context, r *report.Report, steps *timer) error {
	if c.source == "" || len(c.outputs()) == 0 {
		return nil
	}
	defer steps.done("sources")
	return diff.FindSources(ctx, r, c.source, c.compare.Facts)
}

// session is the builds that an interrupt has to stop.
var session atomic.Pointer[rebuild.Session]

func stopBuilds() {
	if s := session.Load(); s != nil {
		if err := s.Close(); err != nil {
			warn("%v", err)
		}
	}
}

// runBuild builds the current folder twice, compares the outputs and writes the reports.
func (c *config) runBuild(ctx context.Context) (status int, err error) {
	project, err := c.project()
	if err != nil {
		return exitTrouble, err
	}
	accept, err := c.readAllowList()
	if err != nil {
		return exitTrouble, err
	}
	builds, err := rebuild.Start(ctx, project)
	if err != nil {
		return exitTrouble, err
	}
	session.Store(builds)
	defer stopBuilds()

	steps := c.newTimer()
	pair, err := builds.BuildTwice(ctx)
	if err != nil {
		return exitTrouble, explainBuildError(err)
	}
	steps.done("build")
	c.source, c.compare.Facts = cmp.Or(c.source, "."), pair.Facts
	if c.compare.Metadata == diff.MetadataAuto {
		c.compare.Metadata = diff.MetadataIgnored // loose files always have the time and the umask of their build
	}
	r, err := pair.Compare(ctx, func(ctx context.Context, p rebuild.Pair) (*report.Report, error) {
		return c.compareShowingProgress(ctx, p.Paths)
	})
	if err != nil {
		return exitTrouble, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	steps.done("compare")
	r.NotVaried = builds.NotVaried()
	var bisectErr error // which costs the report only its variations
	if c.bisect && !c.compare.VerdictOnly {
		bisectErr = explainBuildError(builds.Bisect(ctx, r, c.compareAgain))
		steps.done("bisect")
	}
	accept(r)
	if r.Verdict == report.Identical { // of which no report is printed
		project.Progress("the two builds of " + project.Output + " are identical")
		for _, note := range r.NotVaried {
			project.Progress("not varied in full: " + note)
		}
	}
	status, err = c.finish(ctx, r, steps)
	return status, errors.Join(err, bisectErr)
}

// compareAgain compares two of a bisection's builds.
func (c *config) compareAgain(ctx context.Context, pair rebuild.Pair) (*report.Report, error) {
	options := c.compare
	options.Facts, options.View = pair.Facts, diff.View{Name: c.view, Demangle: c.demangle}
	return diff.Compare(ctx, pair.Paths[0], pair.Paths[1], options)
}

func (c *config) project() (rebuild.Project, error) {
	project := rebuild.Project{Folder: ".", Command: c.build, Vary: rebuild.Variations(), Progress: func(string) {}}
	if len(c.paths) != 1 {
		return project, usagef("--build needs a COMMAND and one OUTPUT, not %d; put a command or a glob in quotes", len(c.paths))
	}
	project.Output = c.paths[0]
	// A build's steps are few and slow, so they are worth their lines in a log too.
	if c.progress || !c.quiet && !c.flags.Changed("no-progress") {
		project.Progress = func(step string) { warn("%s", step) }
	}
	if c.flags.Changed("vary") {
		var err error
		if project.Vary, err = rebuild.ParseVariations(c.vary); err != nil {
			return project, usagef("--vary: %v", err)
		}
	}
	return project, nil
}

// explainBuildError adds to a failed build the end of its log, as errors that each get a line.
func explainBuildError(err error) error {
	if errors.Is(err, context.Canceled) {
		select {} // the signal's handler is about to say so, and to exit
	}
	failure, ok := errors.AsType[*rebuild.BuildError](err)
	if !ok {
		return err
	}
	lines := []error{err}
	for _, line := range failure.Tail {
		lines = append(lines, errors.New("| "+line))
	}
	lines = append(lines, fmt.Errorf("its whole log is in %s", failure.Log))
	if failure.Hint != "" {
		lines = append(lines, errors.New(failure.Hint))
	}
	return errors.Join(lines...)
}
