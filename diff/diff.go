// Package diff compares two build outputs: whether they are identical, where they differ, and why.
//
// The verdict comes from the bytes: no limit, timeout or damage turns "differ" into "identical".
// The same inputs give the same report on any number of cores.
package diff

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"sync"
	"sync/atomic"

	"bindiff/diff/report"
	"bindiff/extract"
	"bindiff/internal/explain"
	"bindiff/internal/limits"
	"bindiff/internal/part"
	"bindiff/internal/pool"
	"bindiff/internal/store"
)

// Compare compares the files or directories at two paths. A path may also be a pipe. The caller
// closes the report. An error means that there is no verdict: a file cannot be read or changed
// meanwhile, temporary storage failed, or ctx ended.
func Compare(ctx context.Context, pathA, pathB string, options Options) (*report.Report, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	work := ctx
	if options.Timeout > 0 {
		var stop context.CancelFunc
		work, stop = context.WithTimeoutCause(ctx, options.Timeout, errTimeout)
		defer stop()
	}
	c := newComparison(work, abort, options)
	c.paths = [2]string{pathA, pathB}
	arguments, err := c.arguments()
	if err != nil {
		return nil, errors.Join(err, c.diffs.Close())
	}
	top := &frame{}
	if options.VerdictOnly && len(options.Exclude)+len(options.ExcludeCommands)+len(options.Masks) == 0 && options.Metadata != MetadataRecursive {
		top.decided = new(atomic.Bool)
	}
	root := c.comparePair(top, &pairing{parts: arguments, span: progressTotal})
	if err := context.Cause(ctx); err != nil {
		return nil, errors.Join(err, c.diffs.Close())
	}
	if root == nil {
		root = newResult("", "")
	}
	root.node.Source1, root.node.Source2 = cleanText(pathA), cleanText(pathB)
	c.report.Storage = c.diffs
	c.conclude(root)
	return &c.report, nil
}

var errTimeout = errors.New("the timeout was reached")

// A comparison is the state that all of one run shares.
type comparison struct {
	Options
	paths    [2]string
	limits   limits.Limits
	settings *explain.Settings
	work     context.Context // ends at the timeout, after which only bytes are compared
	abort    context.CancelCauseFunc
	pool     *pool.Pool
	store    *store.Store
	diffs    *store.Scope // holds the hunks for as long as the report is open
	report   report.Report

	largeRecords sync.Mutex // held while tables that fill much of the memory budget are compared

	progress sync.Mutex
	done     int64
}

func newComparison(work context.Context, abort context.CancelCauseFunc, options Options) *comparison {
	c := &comparison{Options: options, work: work, abort: abort, limits: options.limits()}
	c.settings = explain.NewSettings(options.Facts, options.MaxPlaces)
	c.pool = pool.New(cmp.Or(max(options.Jobs, 0), runtime.GOMAXPROCS(0)))
	c.store = store.New(work, c.limits, c.pool)
	c.diffs = c.store.NewLastingScope()
	return c
}

// arguments returns the two members to compare.
func (c *comparison) arguments() (members [2]*part.Part, err error) {
	metadata := c.Metadata == MetadataCompared || c.Metadata == MetadataAuto && isDirectory(c.paths[0]) && isDirectory(c.paths[1])
	var problems [2]error
	for side, path := range c.paths {
		var member part.Part
		if member, problems[side] = extract.WatchedInput(path, metadata, c.ExtendedAttributes, c.trouble); problems[side] == nil {
			members[side] = &member
		}
	}
	for side, problem := range problems {
		if c.NewFile && errors.Is(problem, fs.ErrNotExist) && members[1-side] != nil {
			return members, nil
		}
	}
	return members, errors.Join(problems[:]...)
}

// trouble ends the comparison without a verdict, unless the user excluded the file or a folder
// between it and the argument.
func (c *comparison) trouble(err *fs.PathError) {
	isArgument := func(name string) bool {
		return path.Clean(name) == path.Clean(c.paths[0]) || path.Clean(name) == path.Clean(c.paths[1])
	}
	for name := err.Path; !isArgument(name) && name != path.Dir(name); name = path.Dir(name) {
		if c.excludesFile(&part.Part{Key: path.Base(name), Label: name}) {
			return
		}
	}
	c.abort(err)
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// progressTotal is the whole of a comparison, which each container divides among its members.
const progressTotal = 1_000_000_000

func (c *comparison) advance(name string, span int64) {
	if c.Progress == nil {
		return
	}
	c.progress.Lock()
	defer c.progress.Unlock()
	c.done += span
	c.Progress(Progress{Name: cleanText(name), Done: c.done, Total: progressTotal})
}
