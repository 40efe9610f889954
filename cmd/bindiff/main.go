// Command bindiff compares two build outputs: whether they are identical, where they differ, and
// why. Run it with --help for its options.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"bindiff/diff"
	"bindiff/internal/atomicfile"
)

// The exit statuses.
const (
	exitSame      = 0
	exitDifferent = 1
	exitTrouble   = 2
)

func main() {
	tuneCollector()
	handleSignals()
	status, err := run(context.Background(), os.Args[1:])
	if err != nil {
		complain(err)
		status = exitTrouble
	}
	os.Exit(status)
}

// run does what the arguments ask for, and returns the exit status unless there is an error.
func run(ctx context.Context, args []string) (int, error) {
	c, err := parseArguments(args)
	if err != nil {
		return exitTrouble, err
	}
	if printed, err := c.printInformation(os.Stdout); printed {
		return exitSame, err
	}
	if err := cmp.Or(c.checkSourceFlags(), c.checkOutputs()); err != nil {
		return exitTrouble, err
	}
	switch {
	case c.build != "":
		return c.runBuild(ctx)
	case c.batch != "":
		return c.runBatch(ctx)
	case c.dashboard != "":
		return c.runDashboard()
	case c.previous != "" || c.notes != "":
		return exitTrouble, usagef("--previous and --notes go with --batch or --dashboard")
	case c.loadExisting != "":
		return c.renderSaved(ctx)
	case c.view != "" && len(c.paths) == 1:
		return exitSame, diff.Show(ctx, os.Stdout, c.paths[0], diff.View{Name: c.view, Demangle: c.demangle}, c.compare)
	}
	return c.comparePaths(ctx)
}

// programName is the name that the program was called by, which need not be bindiff.
func programName() string { return strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") }

// warn prints a line on standard error.
func warn(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "%s: %s\n", programName(), printable(fmt.Sprintf(format, args...)))
}

// complain prints each of the errors that err joins.
func complain(err error) {
	var joined interface{ Unwrap() []error }
	var usage usageError
	switch pathError, isPathError := err.(*fs.PathError); { //nolint:errorlint // only a bare one is reworded
	case errors.As(err, &joined):
		for _, each := range joined.Unwrap() {
			complain(each)
		}
	case errors.Is(err, syscall.EPIPE): // the reader has seen all that it wants
	case isPathError:
		reason := pathError.Err.Error()
		warn("%s: %s%s", pathError.Path, strings.ToUpper(reason[:1]), reason[1:])
	case errors.As(err, &usage):
		warn("%v", err)
		fmt.Fprintf(os.Stderr, "Try '%s --help'.\n", programName())
	default:
		warn("%v", err)
	}
}

// handleSignals ends the process cleanly on an interrupt, and makes a closed pipe an error. The
// store's temporary files have no names, so only unfinished reports and builds need removing.
func handleSignals() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		received := <-interrupts
		atomicfile.RemovePending()
		removeToolFolder()
		clearBar()
		stopBuilds()
		warn("stopped by a signal (%v)", received)
		os.Exit(exitTrouble)
	}()
}
