package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/atomicfile"
)

// A listedPair is a line of the list for --batch.
type listedPair struct {
	name  string
	paths [2]string
}

// A receipt lies beside a pair's reports and is written after them, so it marks them as complete.
type receipt struct {
	Name  string `json:"name"`
	Stamp string `json:"stamp,omitempty"` // of the inputs and options
	Error string `json:"error,omitempty"` // why there is no report
}

const receiptExtension = ".done"

// runBatch compares each pair in the list that has changed since the last run, and builds the dashboard.
func (c *config) runBatch(ctx context.Context) (int, error) {
	if len(c.paths) > 0 || len(c.outputs()) != 1 || c.htmlDir == "" || c.dashboard != "" || c.difftool != "" || c.view != "" {
		return exitTrouble, usagef("--batch needs --html-dir DIR, and takes no paths, other reports or other modes")
	}
	pairs, err := readPairs(c.batch)
	if err != nil {
		return exitTrouble, err
	}
	s, err := c.newSite(c.htmlDir)
	if err != nil {
		return exitTrouble, err
	}
	options := c.compare
	options.KeepLines, options.Jobs = 0, 0
	program, _ := os.Executable()
	settings := fmt.Sprintf("%v %v %s", options, c.display, stamp(program, c.allow))
	jobs := cmp.Or(c.compare.Jobs, runtime.GOMAXPROCS(0))
	options.Jobs = min(jobs, max(2, jobs/max(len(pairs), 1))) // two, for the two sides of the last pair
	names := make([]string, len(pairs))
	for i, pair := range pairs {
		names[i] = pair.name
	}
	return s.build(names, func(i int) error {
		pair := pairs[i]
		done := receipt{Name: pair.name, Stamp: digest(settings + stamp(pair.paths[:]...))}
		if r := s.finished(done); r != nil {
			return errors.Join(s.add(pair.name, r), r.Close())
		}
		return s.compare(ctx, pair, done, options)
	})
}

// finished returns the report that an earlier run left with the same receipt, or nil.
func (s *site) finished(want receipt) *report.Report {
	base := s.ReportPath(want.Name)
	if got, err := readReceipt(base + receiptExtension); err != nil || got != want || !exists(base+".html") {
		return nil
	}
	r, _ := readReport(base + ".json")
	return r
}

// compare writes a pair's reports and its receipt. Only a failure to write is an error.
func (s *site) compare(ctx context.Context, pair listedPair, done receipt, options diff.Options) error {
	base := s.ReportPath(pair.name)
	if err := removeFiles(base+receiptExtension, base+".json", base+".html"); err != nil {
		return err
	}
	r, err := diff.Compare(ctx, pair.paths[0], pair.paths[1], options)
	if err != nil {
		done.Stamp, done.Error = "", strings.ReplaceAll(err.Error(), "\n", "; ")
		err = s.fail(pair.name, errors.New(done.Error))
	} else {
		s.accept(r)
		if err = s.save(pair.name, r, ".json", ".html"); err == nil {
			err = s.add(pair.name, r)
		}
		err = errors.Join(err, r.Close())
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(base+receiptExtension, func(w io.Writer) error { return json.NewEncoder(w).Encode(done) })
}

func readReceipt(path string) (r receipt, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	return r, err
}

func removeFiles(paths ...string) error {
	for _, path := range paths {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// readPairs reads lines of NAME, A and B, separated by tabs, from a file or for "-" standard input.
func readPairs(list string) ([]listedPair, error) {
	file := os.Stdin
	if list != "-" {
		var err error
		if file, err = os.Open(list); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	folder := "."
	if info, err := os.Lstat(list); err == nil && !strings.HasPrefix(list, "/dev/") && info.Mode()&fs.ModeNamedPipe == 0 {
		folder = filepath.Dir(list)
	}
	var pairs []listedPair
	lineOf := map[string]int{} // by name
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		fields := splitFields(line)
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") || len(pairs) == 0 && isListHeader(fields, folder) {
			continue
		}
		if len(fields) != 3 {
			return nil, fmt.Errorf("%s: line %d: NAME, A and B must be separated by tabs; found %d fields, not 3", list, i+1, len(fields))
		}
		if first := lineOf[fields[0]]; first > 0 {
			return nil, fmt.Errorf("%s: line %d: the name %q is also on line %d", list, i+1, fields[0], first)
		}
		lineOf[fields[0]] = i + 1
		pairs = append(pairs, listedPair{fields[0], [2]string{below(folder, fields[1]), below(folder, fields[2])}})
	}
	if len(pairs) == 0 {
		return nil, fmt.Errorf("%s: no pairs are listed", list)
	}
	return pairs, nil
}

// splitFields returns the fields of a line that are not blank, without a spreadsheet's quotes.
func splitFields(line string) []string {
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma, reader.LazyQuotes = '\t', true
	fields, _ := reader.Read() // which fails only on an empty line
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	return slices.DeleteFunc(fields, func(field string) bool { return field == "" })
}

func isListHeader(fields []string, folder string) bool {
	return len(fields) == 3 && (strings.EqualFold(fields[0], "name") || strings.EqualFold(fields[0], "package")) &&
		!strings.ContainsAny(fields[1]+fields[2], "./") && !exists(below(folder, fields[1]))
}

// below does not clean the path: ".." after a link to a folder is for the system to resolve.
func below(folder, path string) string {
	if folder == "." || filepath.IsAbs(path) {
		return path
	}
	return folder + string(filepath.Separator) + path
}
