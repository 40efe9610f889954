package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"bindiff/diff"
	"bindiff/diff/report"
)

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
	settings := fmt.Sprintf("%v %v %t %s", options, o.Display, o.ProvenOnly, stamp(program, o.AcceptFile))
	options.Jobs = min(s.jobs(), max(2, s.jobs()/len(pairs))) // two, for the two sides of the last pair
	names := make([]string, len(pairs))
	for i, pair := range pairs {
		names[i] = pair.name
	}
	if err := s.markListed(names); err != nil {
		return Outcome{}, err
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

// finished returns the report that an earlier run left for the same inputs and options, or nil.
func (s *site) finished(want receipt) *report.Report {
	base := s.ReportPath(want.Name)
	got, err := readReceipt(base)
	if err != nil || got.Name != want.Name || got.Stamp != want.Stamp || got.Reports != reportsDigest(base) {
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
	limit := 2*options.Timeout + timeoutGrace
	r, err := s.retrying(func() (*report.Report, error) { return compareWithin(ctx, limit, pair, options) })
	if err != nil {
		done.Stamp, done.Error = "", strings.ReplaceAll(err.Error(), "\n", "; ")
		return cmp.Or(s.fail(pair.name, errors.New(done.Error)), done.write(base))
	}
	s.Accept(r)
	if err = s.save(pair.name, r, ".json", ".html"); err == nil {
		err = s.add(pair.name, r)
	}
	if err = errors.Join(err, r.Close()); err != nil {
		return err
	}
	done.Reports = reportsDigest(base)
	return done.write(base)
}

// retrying tries a comparison that failed once more, while no other runs: the others may have used up
// the descriptors or the temporary space, or a file may have been changing.
func (s *site) retrying(compare func() (*report.Report, error)) (*report.Report, error) {
	s.comparing.RLock()
	r, err := compare()
	s.comparing.RUnlock()
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, errAbandoned) {
		return r, err
	}
	s.comparing.Lock()
	defer s.comparing.Unlock()
	return compare()
}

var errAbandoned = errors.New("abandoned")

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
		return nil, fmt.Errorf("%w after %v, well past --timeout", errAbandoned, limit)
	}
}

func removeFiles(paths ...string) error {
	for _, path := range paths {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
