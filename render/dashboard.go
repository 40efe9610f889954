package render

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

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
	date     string
	previous *history // nil without a previous index
	notes    noteTable
	origins  map[string]origin

	mutex     sync.Mutex
	rows      []packageRow
	spellings map[string]string // the first name seen, by its lower case
}

// index is the form of index.json.
type index struct {
	Version    int            `json:"bindiff-dashboard-version"`
	Date       string         `json:"date,omitempty"`
	Total      int            `json:"total"`
	Statuses   map[string]int `json:"statuses"`
	Causes     []blocker      `json:"causes"`
	Generators []blocker      `json:"generators"`
	Packages   []packageRow   `json:"packages"`

	// Since the previous run, if one was given.
	PreviousDate string         `json:"previous_date,omitempty"`
	Changes      map[string]int `json:"changes,omitempty"`
	Removed      []string       `json:"removed,omitempty"`
}

type packageRow struct {
	Name       string   `json:"name"`
	Status     string   `json:"status"`
	Causes     []string `json:"causes,omitempty"` // without the allowed ones
	Generators []string `json:"generators,omitempty"`
	Summary    string   `json:"summary,omitempty"` // the first finding, or the error
	Previous   string   `json:"previous,omitempty"`
	Change     string   `json:"change,omitempty"` // one of the change constants
	HTML       string   `json:"html,omitempty"`
	JSON       string   `json:"json,omitempty"`
	Badge      string   `json:"badge"`
	note

	SoleCause     string           `json:"sole_cause,omitempty"`     // if mending it is all that the package needs
	SoleGenerator string           `json:"sole_generator,omitempty"` // likewise
	Evidence      report.Evidence  `json:"evidence,omitempty"`       // proven if all its findings are
	Sources       []string         `json:"sources,omitempty"`        // the likeliest "file:line" of each finding
	Variations    []string         `json:"variations,omitempty"`
	Versions      *report.Versions `json:"versions,omitempty"`
	Notable       []string         `json:"notable,omitempty"`      // the kinds
	LastVerdict   string           `json:"last_verdict,omitempty"` // before an error or a timeout
	Origin        string           `json:"origin,omitempty"`

	sharedName string
}

// addFindings sums up the findings that are not allowed.
func (r *packageRow) addFindings(findings []report.Finding) {
	findings = slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool { return f.Allowed })
	// Two records of a build always differ. Counting that would leave no cause alone in any upload.
	isRecord := func(f report.Finding) bool { return f.Cause == report.BuildRecord }
	if others := slices.DeleteFunc(slices.Clone(findings), isRecord); len(others) > 0 {
		findings = others
	}
	for _, f := range findings {
		r.Summary = cmp.Or(r.Summary, clip(f.Title, 0, 2*summaryValue))
		r.Causes = appendNew(r.Causes, string(f.Cause))
		r.Generators = appendNew(r.Generators, generatorName(f.Generator))
		if r.Evidence != report.Inferred {
			r.Evidence = f.Evidence
		}
		if len(f.Sources) > 0 {
			r.Sources = appendNew(r.Sources, sourcePosition(f.Sources[0]))
		}
		for _, variation := range f.Variations {
			r.Variations = appendNew(r.Variations, variation)
		}
	}
	if r.Status == statusTimeout {
		return // there may be more
	}
	if len(r.Causes) == 1 {
		r.SoleCause = r.Causes[0]
	}
	if len(r.Generators) == 1 && !slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Generator == "" }) {
		r.SoleGenerator = r.Generators[0]
	}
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
	return &Dashboard{dir: dir, options: o, origins: map[string]origin{}, spellings: map[string]string{}}, nil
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

// SetDate says when the run took place. Without it the dashboard has no date.
func (d *Dashboard) SetDate(date time.Time) { d.date = date.UTC().Format(time.RFC3339) }

// SetOrigin records where a package's report was found, as "origin" in index.json. If its name tells
// it from namesakes, as "arm64/zlib" does, sharedName is what they share: notes on that name apply
// to it. Otherwise sharedName is empty.
func (d *Dashboard) SetOrigin(name, path, sharedName string) {
	d.origins[name] = origin{path, sharedName}
}

type origin struct{ path, sharedName string }

// Add adds a package's row and writes its badge. Each name is added once.
func (d *Dashboard) Add(name string, r *report.Report) error {
	row := packageRow{Name: name, Status: string(r.Verdict), Versions: r.Versions}
	if r.TimedOut {
		row.Status = statusTimeout
	}
	row.addFindings(r.Findings)
	for _, change := range r.Notable {
		row.Notable = appendNew(row.Notable, change.Kind)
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
	row.Badge = d.badgePath(row.Name)
	row.Origin, row.sharedName = d.origins[row.Name].path, d.origins[row.Name].sharedName
	d.mutex.Lock()
	d.rows = append(d.rows, row)
	d.mutex.Unlock()
	return d.writeBadge(row.Name, row.look())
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
	return joinedVersion.ReplaceAllString(strings.Join(words, " "), "")
}

// joinedVersion matches the end of "pdfTeX-1.40.24".
var joinedVersion = regexp.MustCompile(`[-/]v?\d+\.\S*$`)

// Write writes index.json and index.html for the packages that have been added.
func (d *Dashboard) Write() error {
	all := index{Version: 1, Date: d.date, Total: len(d.rows), Statuses: map[string]int{}, Packages: append([]packageRow{}, d.rows...)}
	slices.SortFunc(all.Packages, func(a, b packageRow) int { return strings.Compare(a.Name, b.Name) })
	for i := range all.Packages {
		row := &all.Packages[i]
		all.Statuses[row.Status]++
		row.note = d.notes.of(row)
	}
	if d.previous != nil {
		d.previous.compare(&all)
	}
	all.Causes = rank(all.Packages, func(row *packageRow) ([]string, string) { return row.Causes, row.SoleCause })
	all.Generators = rank(all.Packages, func(row *packageRow) ([]string, string) { return row.Generators, row.SoleGenerator })
	if err := d.writeSharedBadges(all.Packages); err != nil {
		return err
	}
	err := atomicfile.Write(filepath.Join(d.dir, "index.json"), func(w io.Writer) error { return json.NewEncoder(w).Encode(all) })
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(d.dir, "index.html"), func(w io.Writer) error {
		out := newOutput(w)
		dashboardPage{out: out, index: all, css: d.options.CSS, warnings: d.NoteWarnings()}.write()
		return out.finish()
	})
}

// rank counts the packages that each name blocks. namesOf also returns the name, if any, that alone
// blocks a package.
func rank(rows []packageRow, namesOf func(*packageRow) (names []string, sole string)) []blocker {
	positions := map[string]int{}
	blockers := []blocker{}
	for i := range rows {
		names, sole := namesOf(&rows[i])
		for _, name := range names {
			if _, known := positions[name]; !known {
				positions[name] = len(blockers)
				blockers = append(blockers, blocker{Name: name})
			}
			b := &blockers[positions[name]]
			b.Packages++
			if name == sole {
				b.Alone++
			}
		}
	}
	slices.SortFunc(blockers, func(a, b blocker) int {
		return cmp.Or(b.Alone-a.Alone, b.Packages-a.Packages, strings.Compare(a.Name, b.Name))
	})
	return blockers
}
