package batch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"bindiff/diff/report"
	"bindiff/render"
)

// A savedReport is a JSON report, or the receipt of a pair that failed.
type savedReport struct {
	path    string
	origin  string // its path from the folder that was given, with that folder's name
	listed  string // the name that a batch gave it, if any
	failure string

	name       string
	sharedName string // if name has folders only to tell it from namesakes
}

// Merge builds a dashboard from JSON reports, and from folders that it searches for them.
func Merge(paths []string, o Options) (Outcome, error) {
	reports, err := findReports(paths)
	if err != nil {
		return Outcome{}, err
	}
	s, err := newSite(o)
	if err != nil {
		return Outcome{}, err
	}
	nameReports(reports, knownNames(filepath.Join(o.Dir, indexName), s.Previous))
	names := make([]string, len(reports))
	for i, saved := range reports {
		names[i] = saved.name
		s.SetOrigin(saved.name, saved.origin, saved.sharedName)
	}
	return s.build(names, func(i int) error {
		saved := reports[i]
		if saved.failure != "" {
			return s.fail(saved.name, errors.New(saved.failure))
		}
		r, err := s.Load(saved.path)
		if err != nil {
			return s.fail(saved.name, err)
		}
		s.Accept(r)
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

// findReports returns the files among paths and the reports in the folders, each once.
func findReports(paths []string) ([]savedReport, error) {
	var reports []savedReport
	seen := map[string]bool{}
	add := func(path, folder string) {
		absolute, _ := filepath.Abs(path)
		if saved, ok := savedAt(path); ok && !seen[absolute] {
			folder, _ = filepath.Abs(folder)
			origin, _ := filepath.Rel(filepath.Dir(folder), absolute)
			saved.origin = filepath.ToSlash(strings.TrimSuffix(origin, filepath.Ext(origin)))
			reports, seen[absolute] = append(reports, saved), true
		}
	}
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil {
			return nil, err
		} else if !info.IsDir() {
			add(root, filepath.Dir(root))
			continue
		}
		err := filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			extension := filepath.Ext(path)
			if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && (extension == ".json" || extension == receiptExtension) {
				add(path, root)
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
	return reports, nil
}

// savedAt returns the package that a file stands for, if any. A receipt stands for one only if it
// tells of a failure, and no report has come since.
func savedAt(path string) (savedReport, bool) {
	base := strings.TrimSuffix(path, filepath.Ext(path))
	done, _ := readReceipt(base)
	saved := savedReport{path: path, listed: done.Name}
	if filepath.Ext(path) != receiptExtension {
		return saved, !done.Dropped && !isIndex(path)
	}
	saved.failure = done.Error
	return saved, !done.Dropped && done.Error != "" && !exists(base+".json")
}

// isIndex reports whether the file is a dashboard's own index.
func isIndex(path string) bool {
	return filepath.Base(path) == indexName && readInto(path, new(render.Dashboard).ReadPrevious) == nil
}
