// Package rebuild builds copies of a folder in different environments, for --build. It is the one
// library package that runs other programs. It compares nothing: its caller does.
package rebuild

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"bindiff/internal/explain/facts"
)

// A Project says what to build.
type Project struct {
	Folder  string // is copied for each build, and never changed
	Command string // for /bin/sh
	Output  string // a file, folder or glob, from Folder
	Vary    []Variation
	// Progress is told of each step, in a line for the user.
	Progress func(string)
}

// A Session holds the copies and the outputs of a project's builds, until it is closed.
type Session struct {
	project   Project
	output    outputPattern
	checkout  *checkout
	system    system
	usual     facts.Facts // of a build in which nothing is set
	workspace string
	began     time.Time
	builds    int
	lastEnd   time.Time
	first     *result

	closing context.Context
	stop    context.CancelFunc
	busy    sync.Mutex // held while the workspace is written
}

// Start checks the project, and finds out what this system can vary. It builds nothing yet.
func Start(ctx context.Context, project Project) (*Session, error) {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		return nil, fmt.Errorf("--build works on Linux and macOS, not on %s; build twice yourself, and compare the outputs", runtime.GOOS)
	}
	s := &Session{project: project, began: time.Now(), usual: facts.Current()}
	folder, err := realPath(project.Folder)
	if err != nil {
		return nil, err
	}
	if s.output, err = parseOutput(folder, project.Output); err != nil {
		return nil, err
	}
	if s.checkout, err = readCheckout(ctx, folder); err != nil {
		return nil, err
	}
	s.system = probeSystem(ctx, project.Vary)
	temporary, err := realPath(os.TempDir())
	if err != nil {
		return nil, err
	}
	if s.workspace, err = os.MkdirTemp(temporary, "bindiff-"); err != nil {
		return nil, err
	}
	s.closing, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	return s, nil
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// Close stops a running build with all its children, and removes every copy. It may be called
// more than once, and from any goroutine.
func (s *Session) Close() error {
	s.stop()
	s.busy.Lock()
	defer s.busy.Unlock()
	return removeTree(s.workspace)
}

// NotVaried says, in a sentence each, what was to be varied but could not be, or only in part.
func (s *Session) NotVaried() []string { return s.system.shortcomings(s.project.Vary) }

// BuildTwice builds the project in the first environment, and then with every variation.
func (s *Session) BuildTwice(ctx context.Context) (Pair, error) {
	first, err := s.build(ctx, plan{title: "first build"})
	if err != nil {
		return Pair{}, err
	}
	s.first = first
	varied := plan{title: "second build", changed: s.project.Vary, patience: first.patience()}
	second, err := s.build(ctx, varied)
	if failure, failed := errors.AsType[*BuildError](err); failed && s.system.hasTools() {
		// The tools alone can fail a build: a certificate has expired by the faked date, or sudo is needed.
		s.project.Progress("the second build failed; trying it without " + s.system.toolNames())
		s.system.giveUpTools()
		if err := os.Remove(failure.Log); err != nil {
			return Pair{}, err
		}
		second, err = s.build(ctx, varied)
	}
	if err != nil {
		return Pair{}, err
	}
	return pairOf(first, second), nil
}

// A plan is how one build differs from the first.
type plan struct {
	title     string
	changed   []Variation
	later     bool          // the real clock has to have moved on, though time is not varied
	holdClock bool          // every program starts at the same faked moment
	patience  time.Duration // after which a build under faketime is taken to hang; zero is never
}

// A result is what one build left.
type result struct {
	outputs
	kept  string // the folder with all of it
	facts facts.Facts
	took  time.Duration
}

// patience is how long a later build of the same project may take, with cold caches too.
func (r *result) patience() time.Duration { return 10*r.took + 5*time.Minute }

// build copies the project, runs its command, and moves what it made out of the next build's way.
func (s *Session) build(ctx context.Context, p plan) (*result, error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	if err := s.closing.Err(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.closing, cancel)()

	s.builds++
	if err := s.letTimePass(ctx, p); err != nil {
		return nil, err
	}
	kept := filepath.Join(s.workspace, "kept", strconv.Itoa(s.builds))
	if err := os.MkdirAll(kept, 0o700); err != nil {
		return nil, err
	}
	prepared := time.Now()
	e, err := s.newEnvironment(p, kept)
	if err != nil {
		return nil, err
	}
	s.project.Progress(fmt.Sprintf("%s, in %s", p.title, e.folder))
	if err := s.checkout.copyTo(ctx, e, s.output, s.workspace); err != nil {
		return nil, fmt.Errorf("copying %s: %w", s.checkout.folder, err)
	}
	// The log is outside the workspace, since that of a failed build is kept.
	log, err := os.CreateTemp("", "bindiff-build-*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	started := time.Now()
	err = e.run(ctx, s.project.Command, log)
	s.lastEnd = time.Now()
	r := &result{kept: kept, took: s.lastEnd.Sub(started), facts: e.facts(s.lastEnd.Sub(prepared)).Or(s.usual)}
	if err == nil {
		r.outputs, err = s.output.collect(e.folder, kept)
	}
	if ctx.Err() != nil {
		return nil, errors.Join(ctx.Err(), os.Remove(log.Name()))
	}
	if err != nil {
		return nil, errors.Join(s.failure(p, err, log), removeTree(e.top))
	}
	if r.took >= time.Second {
		s.project.Progress(fmt.Sprintf("done in %s", r.took.Round(time.Second)))
	}
	return r, errors.Join(os.Remove(log.Name()), r.moveTree(e, kept))
}

// letTimePass waits until the real clock, which dates files and is all that some programs see, has
// moved on by as much as the coarsest common format needs: zip counts in steps of two seconds.
func (s *Session) letTimePass(ctx context.Context, p plan) error {
	if !p.later && !slices.Contains(p.changed, Time) {
		return nil
	}
	const step = 2 * time.Second
	const kernelLag = 20 * time.Millisecond // files are dated by a clock that ticks this coarsely
	select {
	case <-time.After(time.Until(s.lastEnd.Truncate(step).Add(step + kernelLag))):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
