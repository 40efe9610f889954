package batch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bindiff/diff/report"
	"bindiff/render"
)

// A savedReport is a JSON report, or the receipt of a pair that failed.
type savedReport struct {
	path    string
	name    string
	failure string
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
	names := make([]string, len(reports))
	for i, saved := range reports {
		names[i] = saved.name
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
