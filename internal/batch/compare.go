package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/atomicfile"
)

// A receipt lies beside a pair's reports and is written after them, so it marks them as complete.
type receipt struct {
	Name  string `json:"name"`
	Stamp string `json:"stamp,omitempty"` // of the inputs and options
	Error string `json:"error,omitempty"` // why there is no report
}

const receiptExtension = ".done"

// Compare builds a dashboard from the pairs in a list, which is a file or "-". It compares only those
// that have changed since the last run, or that failed in it.
func Compare(ctx context.Context, list string, o Options) (Outcome, error) {
	pairs, err := readPairs(list)
	if err != nil {
		return Outcome{}, err
	}
	s, err := newSite(o)
	if err != nil {
		return Outcome{}, err
	}
	options := o.Compare
	options.KeepLines, options.Jobs = 0, 0
	program, _ := os.Executable()
	settings := fmt.Sprintf("%v %v %s", options, o.Display, stamp(program, o.AcceptFile))
	options.Jobs = min(s.jobs(), max(2, s.jobs()/len(pairs))) // two, for the two sides of the last pair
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
	r, _ := s.Load(base + ".json")
	return r
}

// compare writes a pair's reports and its receipt. Only a failure to write is an error.
func (s *site) compare(ctx context.Context, pair listedPair, done receipt, options diff.Options) error {
	base := s.ReportPath(pair.name)
	if err := removeFiles(base+receiptExtension, base+".json", base+".html"); err != nil {
		return err
	}
	r, err := compareWithin(ctx, 2*options.Timeout+timeoutGrace, pair, options)
	if err != nil {
		done.Stamp, done.Error = "", strings.ReplaceAll(err.Error(), "\n", "; ")
		err = s.fail(pair.name, errors.New(done.Error))
	} else {
		s.Accept(r)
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

// timeoutGrace is what a pair gets beyond twice its --timeout, to compare the rest as bytes.
const timeoutGrace = 30 * time.Second

// compareWithin abandons a pair that has a timeout and is still running at the limit, as one is
// whose input is on a stalled mount. Such a read cannot be interrupted, so it is not waited for.
func compareWithin(ctx context.Context, limit time.Duration, pair listedPair, options diff.Options) (*report.Report, error) {
	if options.Timeout == 0 {
		return diff.Compare(ctx, pair.paths[0], pair.paths[1], options)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type result struct {
		report *report.Report
		err    error
	}
	results := make(chan result)
	go func() {
		r, err := diff.Compare(ctx, pair.paths[0], pair.paths[1], options)
		select {
		case results <- result{r, err}:
		case <-ctx.Done():
			if err == nil {
				_ = r.Close() // nobody is left to tell
			}
		}
	}()
	select {
	case done := <-results:
		return done.report, done.err
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(limit):
		return nil, fmt.Errorf("abandoned after %v, well past --timeout", limit)
	}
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
