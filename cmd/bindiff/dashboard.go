package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/atomicfile"
	"bindiff/render"
)

// A site is a dashboard that is being built.
type site struct {
	*render.Dashboard
	config *config
	dir    string
	accept func(*report.Report)

	differing, failed atomic.Int64
}

func (c *config) newSite(dir string) (*site, error) {
	accept, err := c.readAllowList()
	if err != nil {
		return nil, err
	}
	dashboard, err := render.NewDashboard(dir, c.display)
	if err != nil {
		return nil, err
	}
	previous := c.previous
	if isFolder(previous) {
		previous = filepath.Join(previous, "index.json")
	}
	if err := errors.Join(readInto(previous, dashboard.ReadPrevious), readInto(c.notes, dashboard.ReadNotes)); err != nil {
		return nil, err
	}
	// What a killed run left half written.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && atomicfile.IsTemporary(entry.Name()) {
			_ = os.Remove(path)
		}
		return nil
	})
	return &site{Dashboard: dashboard, config: c, dir: dir, accept: accept}, nil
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

// build runs a task for each name on all cores, writes the dashboard, and returns the worst
// status. A task fails only if the folder cannot be written, which ends the run.
func (s *site) build(names []string, run func(i int) error) (int, error) {
	for _, name := range names {
		s.ReportPath(name) // in order, so that no path depends on which task is first
	}
	tasks, finished := len(names), s.config.newTaskProgress(len(names))
	var next atomic.Int64
	var workers sync.WaitGroup
	errs := make([]error, min(tasks, cmp.Or(s.config.compare.Jobs, runtime.GOMAXPROCS(0))))
	for worker := range errs {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(tasks); i = next.Add(1) - 1 {
				if errs[worker] = run(int(i)); errs[worker] != nil {
					next.Store(int64(tasks))
				}
				finished(names[i])
			}
		})
	}
	workers.Wait()
	clearBar()
	if err := cmp.Or(errs...); err != nil {
		return exitTrouble, err
	}
	if err := s.Write(); err != nil {
		return exitTrouble, err
	}
	differing, failed := s.differing.Load(), s.failed.Load()
	if !s.config.quiet {
		fmt.Printf("%s: %d of %d differ, %d could not be compared\n", printable(filepath.Join(s.dir, "index.html")), differing, tasks, failed)
	}
	switch {
	case failed > 0:
		return exitTrouble, nil
	case differing > 0:
		return exitDifferent, nil
	}
	return exitSame, nil
}

// newTaskProgress returns a function that reports one more of the tasks as finished.
func (c *config) newTaskProgress(tasks int) func(name string) {
	var mutex sync.Mutex
	show, progress := c.newProgress(), diff.Progress{Total: int64(tasks)}
	return func(name string) {
		mutex.Lock()
		defer mutex.Unlock()
		if progress.Name, progress.Done = name, progress.Done+1; show != nil {
			show(progress)
		}
	}
}

// save writes a package's report in the format of each extension.
func (s *site) save(name string, r *report.Report, extensions ...string) error {
	for _, extension := range extensions {
		write := func(w io.Writer) error { return s.HTML(w, name, r) }
		if extension == ".json" {
			write = func(w io.Writer) error { return render.JSON(w, r, s.config.display) }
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

func (s *site) fail(name string, failure error) error {
	s.failed.Add(1)
	overBar(func() { warn("%s: %v", name, failure) })
	return s.AddError(name, failure)
}

// A savedReport is a JSON report, or the receipt of a pair that failed.
type savedReport struct {
	path    string
	name    string
	failure string
}

// runDashboard builds a dashboard from saved reports.
func (c *config) runDashboard() (int, error) {
	if len(c.paths) == 0 || c.htmlDir != "" {
		return exitTrouble, usagef("--dashboard DIR needs JSON reports or folders of them, and no --html-dir")
	}
	reports, err := findReports(c.paths)
	if err != nil {
		return exitTrouble, err
	}
	s, err := c.newSite(c.dashboard)
	if err != nil {
		return exitTrouble, err
	}
	names := make([]string, len(reports))
	for i, saved := range reports {
		names[i] = saved.name
	}
	return s.build(names, func(i int) error {
		saved := reports[i]
		if saved.failure != "" {
			return s.fail(saved.name, errors.New(saved.failure))
		}
		r, err := readReport(saved.path)
		if err != nil {
			return s.fail(saved.name, err)
		}
		s.accept(r)
		// Most packages are identical, and get a page only to replace an earlier one.
		if r.Verdict != report.Identical || exists(s.ReportPath(saved.name)+".html") {
			err = s.save(saved.name, r, ".html")
		}
		if err == nil {
			err = s.add(saved.name, r)
		}
		return errors.Join(err, r.Close())
	})
}

// findReports returns the files among paths and the reports in the folders, each once and named.
func findReports(paths []string) ([]savedReport, error) {
	var reports []savedReport
	seen := map[string]bool{}
	add := func(path string, given bool) {
		extension := filepath.Ext(path)
		absolute, _ := filepath.Abs(path)
		if seen[absolute] || !given && extension != ".json" && extension != receiptExtension || isIndex(path) {
			return
		}
		seen[absolute] = true
		done, _ := readReceipt(strings.TrimSuffix(path, extension) + receiptExtension)
		if extension != receiptExtension || done.Error != "" {
			name := cmp.Or(done.Name, strings.TrimSuffix(filepath.Base(path), ".json"))
			reports = append(reports, savedReport{path, name, done.Error})
		}
	}
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil {
			return nil, err
		} else if !info.IsDir() {
			add(root, true)
			continue
		}
		err := filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				add(path, false)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if len(reports) == 0 {
		return nil, fmt.Errorf("no .json reports in %s", strings.Join(paths, ", "))
	}
	tellApart(reports)
	return reports, nil
}

// isIndex reports whether the file is a dashboard's own index.
func isIndex(path string) bool {
	return filepath.Base(path) == "index.json" && readInto(path, new(render.Dashboard).ReadPrevious) == nil
}

// tellApart renames reports that share a name by the folders in which their paths differ:
// amd64/x and arm64/x. Where all have one name, such as report.json, the folders are the name.
func tellApart(reports []savedReport) {
	namesakes := map[string][]*savedReport{}
	for i := range reports {
		namesakes[reports[i].name] = append(namesakes[reports[i].name], &reports[i])
	}
	for _, group := range namesakes {
		if len(group) == 1 {
			continue
		}
		folders := make([][]string, len(group))
		for i, saved := range group {
			absolute, _ := filepath.Abs(saved.path)
			folders[i] = strings.Split(filepath.ToSlash(filepath.Dir(absolute)), "/")
		}
		shared := 0
		for !slices.ContainsFunc(folders, func(names []string) bool { return len(names) <= shared || names[shared] != folders[0][shared] }) {
			shared++
		}
		for i, saved := range group {
			names := folders[i][shared:]
			if len(namesakes) > 1 || len(names) == 0 {
				names = append(names, saved.name)
			}
			saved.name = strings.Join(names, "/")
		}
	}
	uses := map[string]int{}
	for i := range reports {
		key := reports[i].name
		if uses[key]++; uses[key] > 1 {
			reports[i].name += fmt.Sprintf(" (%d)", uses[key])
		}
	}
}
