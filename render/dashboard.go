package render

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"bindiff/diff/report"
	"bindiff/internal/atomicfile"
)

// The folders of a dashboard.
const reportsFolder, badgesFolder = "reports", "badges"

// The statuses of a package beyond its report's verdict.
const statusTimeout, statusError = "timeout", "error"

// A Dashboard sums up the reports of many packages in a folder: index.html, index.json and a badge
// for each. It keeps a row of each report, not the report. Add and AddError are safe for concurrent use.
type Dashboard struct {
	dir      string
	options  Options
	previous map[string]string // status by name; nil without a previous index
	notes    map[string]note

	mutex     sync.Mutex
	rows      []packageRow
	spellings map[string]string // the first name seen, by its lower case
}

// index is the form of index.json.
type index struct {
	Version    int            `json:"bindiff-dashboard-version"`
	Total      int            `json:"total"`
	Statuses   map[string]int `json:"statuses"`
	Causes     []blocker      `json:"causes"`
	Generators []blocker      `json:"generators"`
	Packages   []packageRow   `json:"packages"`
}

type packageRow struct {
	Name       string   `json:"name"`
	Status     string   `json:"status"`
	Causes     []string `json:"causes,omitempty"` // without the allowed ones
	Generators []string `json:"generators,omitempty"`
	Summary    string   `json:"summary,omitempty"` // the first finding, or the error
	Previous   string   `json:"previous,omitempty"`
	Change     string   `json:"change,omitempty"` // "regressed", "fixed" or "new"
	HTML       string   `json:"html,omitempty"`
	JSON       string   `json:"json,omitempty"`
	Badge      string   `json:"badge"`
	note

	unattributed bool // a finding names no generator
}

// A blocker is a cause or a generator, with the packages that it keeps from being reproducible.
type blocker struct {
	Name     string `json:"name"`
	Alone    int    `json:"alone"` // packages that have nothing else
	Packages int    `json:"packages"`
}

// NewDashboard creates the folders of a dashboard in dir. Other files there stay.
func NewDashboard(dir string, o Options) (*Dashboard, error) {
	for _, folder := range []string{reportsFolder, badgesFolder} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o777); err != nil {
			return nil, err
		}
	}
	return &Dashboard{dir: dir, options: o, spellings: map[string]string{}}, nil
}

// ReportPath returns where a package's report belongs, without the extension. Whatever the name,
// that is inside the dashboard's folder. A row links to the .html and .json that are there.
// Of names that differ only in case, the first one seen gets the plain path.
func (d *Dashboard) ReportPath(name string) string {
	return filepath.Join(d.dir, reportsFolder, d.fileName(name))
}

// HTML writes a package's page for its ReportPath: with its name, and a link to the dashboard.
func (d *Dashboard) HTML(w io.Writer, name string, r *report.Report) error {
	h := newHTMLReport(r, d.options)
	h.name, h.options.CSS = name, cssFromBelow(d.options.CSS)
	return h.writePage(w)
}

// fileName returns a plain name as it is. Any other is reduced to one, with a hash to keep it apart.
func (d *Dashboard) fileName(name string) string {
	plain := strings.Map(func(r rune) rune {
		if r < 0x7f && isAlphanumeric(byte(r)) || strings.ContainsRune("._+-~", r) {
			return r
		}
		return '_'
	}, name)
	plain = strings.TrimLeft(plain[:min(len(plain), 150)], ".-")
	if plain == name && filepath.IsLocal(plain) && d.isFirstSpelling(name) {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s=%x", plain, sum[:6])
}

// isFirstSpelling keeps names apart on file systems that ignore case.
func (d *Dashboard) isFirstSpelling(name string) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	key := strings.ToLower(name)
	d.spellings[key] = cmp.Or(d.spellings[key], name)
	return d.spellings[key] == name
}

// ReadPrevious reads an earlier dashboard's index.json, to show what regressed and what was fixed.
func (d *Dashboard) ReadPrevious(r io.Reader) error {
	var previous index
	if err := json.NewDecoder(r).Decode(&previous); err != nil {
		return fmt.Errorf("not a dashboard's index.json: %w", err)
	}
	if previous.Version != 1 {
		return errors.New(`not a dashboard's index.json: "bindiff-dashboard-version" is not 1`)
	}
	d.previous = make(map[string]string, len(previous.Packages))
	for _, row := range previous.Packages {
		d.previous[row.Name] = row.Status
	}
	return nil
}

// Add adds a package's row and writes its badge. Each name is added once.
func (d *Dashboard) Add(name string, r *report.Report) error {
	row := packageRow{Name: name, Status: string(r.Verdict)}
	if r.TimedOut {
		row.Status = statusTimeout
	}
	for _, f := range r.Findings {
		if f.Allowed {
			continue
		}
		row.Summary = cmp.Or(row.Summary, clip(f.Title, 0, 2*summaryValue))
		row.Causes = appendNew(row.Causes, string(f.Cause))
		row.Generators = appendNew(row.Generators, generatorName(f.Generator))
		row.unattributed = row.unattributed || f.Generator == ""
	}
	link := func(extension string) string {
		_, err := os.Stat(d.ReportPath(name) + extension)
		return when(err == nil, reportsFolder+"/"+d.fileName(name)+extension)
	}
	row.HTML, row.JSON = link(".html"), link(".json")
	return d.add(row)
}

// AddError is Add for a package that could not be compared.
func (d *Dashboard) AddError(name string, failure error) error {
	return d.add(packageRow{Name: name, Status: statusError, Summary: failure.Error()})
}

func (d *Dashboard) add(row packageRow) error {
	row.Badge = badgesFolder + "/" + d.fileName(row.Name) + ".svg"
	d.mutex.Lock()
	d.rows = append(d.rows, row)
	d.mutex.Unlock()
	path, picture := filepath.Join(d.dir, row.Badge), badge(row.Status)
	if old, err := os.ReadFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) || bytes.Equal(old, picture) {
		return err
	}
	return atomicfile.Write(path, writing(picture))
}

func appendNew(list []string, item string) []string {
	if item == "" || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// generatorName drops the version, so that all releases of a tool are counted together.
func generatorName(generator string) string {
	words := strings.Fields(generator)
	for i, word := range words {
		if number := strings.TrimPrefix(word, "v"); i > 0 && (word[0] == '(' || word == "version" || number != "" && number[0]-'0' < 10) {
			words = words[:i]
			break
		}
	}
	return strings.Join(words, " ")
}

// Write writes index.json and index.html for the packages that have been added.
func (d *Dashboard) Write() error {
	all := index{Version: 1, Total: len(d.rows), Statuses: map[string]int{}, Packages: append([]packageRow{}, d.rows...)}
	slices.SortFunc(all.Packages, func(a, b packageRow) int { return strings.Compare(a.Name, b.Name) })
	for i := range all.Packages {
		row := &all.Packages[i]
		all.Statuses[row.Status]++
		row.note = d.noteFor(row.Name)
		if d.previous != nil {
			row.Previous = d.previous[row.Name]
			row.Change = change(row.Previous, row.Status)
		}
	}
	all.Causes = rank(all.Packages, func(row *packageRow) ([]string, bool) { return row.Causes, true })
	all.Generators = rank(all.Packages, func(row *packageRow) ([]string, bool) { return row.Generators, !row.unattributed })
	err := atomicfile.Write(filepath.Join(d.dir, "index.json"), func(w io.Writer) error { return json.NewEncoder(w).Encode(all) })
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(d.dir, "index.html"), func(w io.Writer) error {
		out := newOutput(w)
		dashboardPage{out: out, index: all, css: d.options.CSS, hasPrevious: d.previous != nil, hasNotes: len(d.notes) > 0}.write()
		return out.finish()
	})
}

// change compares two statuses. A timeout or an error says nothing about the package.
func change(before, now string) string {
	passes := func(status string) bool {
		return slices.Contains([]report.Verdict{report.Identical, report.Hidden, report.Allowed}, report.Verdict(status))
	}
	switch {
	case before == "":
		return "new"
	case passes(before) && now == string(report.Different):
		return "regressed"
	case before == string(report.Different) && passes(now):
		return "fixed"
	}
	return ""
}

// rank counts the packages that each name blocks. namesOf also says whether the names are all that
// is wrong with a package.
func rank(rows []packageRow, namesOf func(*packageRow) (names []string, complete bool)) []blocker {
	positions := map[string]int{}
	blockers := []blocker{}
	for i := range rows {
		names, complete := namesOf(&rows[i])
		for _, name := range names {
			if _, known := positions[name]; !known {
				positions[name] = len(blockers)
				blockers = append(blockers, blocker{Name: name})
			}
			b := &blockers[positions[name]]
			b.Packages++
			if complete && len(names) == 1 && rows[i].Status != statusTimeout {
				b.Alone++
			}
		}
	}
	slices.SortFunc(blockers, func(a, b blocker) int {
		return cmp.Or(b.Alone-a.Alone, b.Packages-a.Packages, strings.Compare(a.Name, b.Name))
	})
	return blockers
}
