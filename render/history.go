package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"bindiff/diff/report"
)

// How a package has changed since the previous run.
const (
	changeRegressed = "regressed"
	changeFixed     = "fixed"
	changeAllowed   = "allowed" // it differs, in ways that are newly allowed or excluded
	changeNew       = "new"
)

// A history is an earlier run of a dashboard.
type history struct {
	index
	rows map[string]packageRow
	own  bool // it is the run that this one replaces
}

// ReadPrevious reads an earlier dashboard's index.json, to show what regressed and what was fixed.
func (d *Dashboard) ReadPrevious(r io.Reader) error {
	text, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	previous := &history{rows: map[string]packageRow{}}
	if err := json.Unmarshal(text, &previous.index); err != nil {
		return fmt.Errorf("not a dashboard's index.json: %w", err)
	}
	if previous.Version != 1 {
		return errors.New(`not a dashboard's index.json: "bindiff-dashboard-version" is not 1`)
	}
	for _, row := range previous.Packages {
		previous.rows[row.Name] = row
	}
	previous.Packages = nil
	own, _ := os.ReadFile(filepath.Join(d.dir, "index.json")) // absent in a new folder
	previous.own = bytes.Equal(own, text)
	d.previous = previous
	return nil
}

// hasVerdict is false for an error or a timeout, which says nothing about the package.
func hasVerdict(status string) bool {
	return status != "" && status != statusError && status != statusTimeout
}

// verdict returns the last status of a package that was not an error or a timeout, if it had one.
func (r packageRow) verdict() string {
	for _, status := range []string{r.Status, r.LastVerdict, r.Previous} {
		if hasVerdict(status) {
			return status
		}
	}
	return ""
}

// compare fills in what has changed in a run.
//
// A run that only repeats the one it replaces keeps that one's changes and the date they count from.
// Otherwise running a command twice, or retrying its failures, would erase every regression.
func (h *history) compare(now *index) {
	earlier, removed := h.match(now.Packages)
	repeats := h.own && h.hasChanges() && len(removed) == 0
	for i, row := range now.Packages {
		before := earlier[i].Status
		repeats = repeats && before != "" && (before == row.Status || !hasVerdict(before) || !hasVerdict(row.Status))
	}
	now.PreviousDate, now.Removed = h.Date, removed
	if repeats {
		now.PreviousDate, now.Removed = h.PreviousDate, h.Removed
	}
	now.Changes = map[string]int{"removed": len(now.Removed)}
	for i := range now.Packages {
		row, before := &now.Packages[i], earlier[i]
		row.Previous, row.Change = before.Status, change(before, row.Status)
		if repeats && before.Status == row.Status {
			row.Previous, row.Change = before.Previous, before.Change
		}
		if !hasVerdict(row.Status) {
			row.LastVerdict = before.verdict()
		}
		if row.Change != "" {
			now.Changes[row.Change]++
		}
	}
}

// hasChanges reports whether the run was itself compared with an earlier one.
func (h *history) hasChanges() bool {
	for _, row := range h.rows {
		if row.Previous != "" {
			return true
		}
	}
	return h.Changes != nil
}

// match returns each package's earlier row, which is zero for a new one, and the names that are gone.
// Packages that now share a name take over the row of that name.
func (h *history) match(rows []packageRow) (earlier []packageRow, removed []string) {
	named := map[string]bool{}
	for _, row := range rows {
		named[row.Name] = true
	}
	matched := map[string]bool{}
	for _, row := range rows {
		name := row.Name
		if _, known := h.rows[name]; !known && !named[row.sharedName] {
			name = cmp.Or(row.sharedName, name)
		}
		earlier, matched[name] = append(earlier, h.rows[name]), true
	}
	for name := range h.rows {
		if !matched[name] {
			removed = append(removed, name)
		}
	}
	slices.Sort(removed)
	return earlier, removed
}

func change(earlier packageRow, now string) string {
	accepted := func(v report.Verdict) bool { return v == report.Allowed || v == report.Hidden }
	switch before, now := report.Verdict(earlier.verdict()), report.Verdict(now); {
	case earlier.Status == "":
		return changeNew
	case before == "" || before == now:
		return ""
	case now == report.Different:
		return changeRegressed
	case now == report.Identical:
		return changeFixed
	case accepted(now) && !accepted(before):
		return changeAllowed
	}
	return ""
}
