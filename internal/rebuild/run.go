package rebuild

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const shell = "/bin/sh"

// run runs the command to its end, and leaves none of its children behind.
func (e *environment) run(ctx context.Context, command string, log *os.File) error {
	if e.patience > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, e.patience, fmt.Errorf("it hung under faketime for %s", e.patience.Round(time.Second)))
		defer cancel()
	}
	if e.umask != nil {
		command = fmt.Sprintf("umask %03o; %s", uint32(*e.umask), command)
	}
	words := append(slices.Clone(e.wrappers), shell, "-c", command)
	build := exec.CommandContext(ctx, words[0], words[1:]...)
	build.Dir, build.Stdout, build.Stderr = e.folder, log, log
	for name, value := range e.variables {
		build.Env = append(build.Env, name+"="+value)
	}
	slices.Sort(build.Env)
	err := runAsGroup(build)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// A BuildError is a build that failed, or did not write its output.
type BuildError struct {
	Title string // which build it was
	Cause error
	Tail  []string // the last lines of its log
	Log   string   // the file that holds all of it, which outlasts the session
	Hint  string
}

func (e *BuildError) Error() string { return fmt.Sprintf("the %s failed: %v", e.Title, e.Cause) }

func (s *Session) failure(p plan, cause error, log *os.File) *BuildError {
	failure := &BuildError{Title: p.title, Cause: cause, Tail: lastLines(log), Log: log.Name()}
	if len(p.changed) > 0 {
		failure.Hint = "It differs from the first in: " + describe(p.changed) + ". Name fewer with --vary."
	} else if len(s.checkout.ignored) > 0 {
		failure.Hint = "It ran in a copy without the files that git ignores, so the command has to make those."
	}
	return failure
}

func lastLines(log *os.File) []string {
	const mostLines, mostBytes = 20, 8 << 10
	info, err := log.Stat()
	if err != nil || info.Size() == 0 {
		return nil
	}
	end, _ := io.ReadAll(io.NewSectionReader(log, max(0, info.Size()-mostBytes), mostBytes)) // what could be read will do
	lines := strings.FieldsFunc(string(end), func(r rune) bool { return r == '\n' || r == '\r' })
	return lines[max(0, len(lines)-mostLines):]
}
