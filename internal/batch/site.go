// Package batch builds a dashboard: by comparing a list of pairs, which it resumes where an earlier
// run stopped, or by merging saved reports.
package batch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/atomicfile"
	"bindiff/render"
)

// Options says where a dashboard goes and how its packages are judged.
type Options struct {
	Dir      string
	Previous string // an earlier index.json, or its folder; optional
	Notes    string // a table of notes; optional
	Compare  diff.Options
	Display  render.Options

	Accept     func(*report.Report) // applies the allow file
	AcceptFile string               // its path, so that a change to it is noticed
	ProvenOnly bool                 // whether Accept demands proof, likewise
	Load       func(path string) (*report.Report, error)
	Warn       func(message string)
	Progress   func(diff.Progress) // counts packages; may be nil
}

// An Outcome counts the packages of a dashboard.
type Outcome struct{ Total, Differing, Failed int }

// A site is a dashboard that is being built.
type site struct {
	*render.Dashboard
	Options

	differing, failed atomic.Int64
	comparing         sync.RWMutex // held for writing by a pair that runs alone
}

func newSite(o Options) (*site, error) {
	dashboard, err := render.NewDashboard(o.Dir, o.Display)
	if err != nil {
		return nil, err
	}
	dashboard.SetDate(runDate())
	if isFolder(o.Previous) {
		o.Previous = filepath.Join(o.Previous, indexName)
	}
	if isOwnIndex(o.Previous, o.Dir) && !exists(o.Previous) {
		o.Previous = "" // this is the first run
	}
	if err := errors.Join(readInto(o.Previous, dashboard.ReadPrevious), readInto(o.Notes, dashboard.ReadNotes)); err != nil {
		return nil, err
	}
	// What a killed run left half written.
	_ = filepath.WalkDir(o.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && atomicfile.IsTemporary(entry.Name()) {
			_ = os.Remove(path)
		}
		return nil
	})
	return &site{Dashboard: dashboard, Options: o}, nil
}

const indexName = "index.json"

func isOwnIndex(path, dir string) bool {
	folder, err := os.Stat(filepath.Dir(path))
	own, ownErr := os.Stat(dir)
	return filepath.Base(path) == indexName && err == nil && ownErr == nil && os.SameFile(folder, own)
}

// runDate is now, unless SOURCE_DATE_EPOCH says otherwise.
func runDate() time.Time {
	if seconds, err := strconv.ParseInt(os.Getenv("SOURCE_DATE_EPOCH"), 10, 64); err == nil {
		return time.Unix(seconds, 0)
	}
	return time.Now()
}

// readInto gives the file at path, if there is a path, to read.
func readInto(path string, read func(io.Reader) error) error {
	if path == "" {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := read(file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (s *site) jobs() int { return cmp.Or(s.Compare.Jobs, runtime.GOMAXPROCS(0)) }

// build runs a task for each name on all cores, and writes the dashboard. A task fails only if the
// folder cannot be written, which ends the run.
func (s *site) build(names []string, run func(i int) error) (Outcome, error) {
	for _, name := range names {
		s.ReportPath(name) // in order, so that no path depends on which task is first
	}
	tasks, finished := int64(len(names)), s.newProgress(len(names))
	var next atomic.Int64
	var workers sync.WaitGroup
	errs := make([]error, min(len(names), s.jobs()))
	for worker := range errs {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < tasks; i = next.Add(1) - 1 {
				if errs[worker] = run(int(i)); errs[worker] != nil {
					next.Store(tasks)
				}
				finished(names[i])
			}
		})
	}
	workers.Wait()
	if err := cmp.Or(errs...); err != nil {
		return Outcome{}, err
	}
	for _, warning := range s.NoteWarnings() {
		s.Warn(s.Notes + ": " + warning)
	}
	return Outcome{len(names), int(s.differing.Load()), int(s.failed.Load())}, s.Write()
}

// newProgress returns a function that reports one more of the tasks as finished.
func (s *site) newProgress(tasks int) func(name string) {
	var mutex sync.Mutex
	progress := diff.Progress{Total: int64(tasks)}
	return func(name string) {
		mutex.Lock()
		defer mutex.Unlock()
		progress.Name, progress.Done = name, progress.Done+1
		if s.Progress != nil {
			s.Progress(progress)
		}
	}
}

// save writes a package's report in the format of each extension.
func (s *site) save(name string, r *report.Report, extensions ...string) error {
	for _, extension := range extensions {
		write := func(w io.Writer) error { return s.HTML(w, name, r) }
		if extension == ".json" {
			write = func(w io.Writer) error { return render.JSON(w, r, s.Display) }
		}
		if err := atomicfile.Write(s.ReportPath(name)+extension, write); err != nil {
			return err
		}
	}
	return nil
}

func (s *site) add(name string, r *report.Report) error {
	if r.Verdict == report.Different {
		s.differing.Add(1)
	}
	return s.Add(name, r)
}

// fail adds a package that could not be compared, and removes its page of an earlier run.
func (s *site) fail(name string, failure error) error {
	s.failed.Add(1)
	s.Warn(name + ": " + failure.Error())
	return errors.Join(removeFiles(s.ReportPath(name)+".html"), s.AddError(name, failure))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
