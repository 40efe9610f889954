package render

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"bindiff/internal/usertext"
)

// A note is what people know about a package. Values from several rows are joined by "; ".
type note struct {
	Group      string `json:"group,omitempty"`
	Maintainer string `json:"maintainer,omitempty"`
	Remark     string `json:"remark,omitempty"`
	Bug        string `json:"bug,omitempty"`
}

// noteHeadings holds the headings for the package's name, and then for each field of a note.
var noteHeadings = [5][]string{
	{"package", "name", "package name"},
	{"group", "team", "section"},
	{"maintainer", "owner"},
	{"remark", "note", "comment"},
	{"bug", "bug link", "bug url", "link", "url"},
}

// ReadNotes reads a table that gives packages a group, maintainer, remark and bug link. Its columns
// are found by their headings, and separated by tabs, commas or semicolons.
func (d *Dashboard) ReadNotes(r io.Reader) error {
	text, err := usertext.Read(r)
	if err != nil {
		return err
	}
	header, separator, found := usertext.Find(text, func(row usertext.Row) bool {
		columns := noteColumns(row)
		return columns[0] >= 0 && slices.Max(columns[1:]) >= 0
	})
	if !found {
		return errors.New(`no header: a row must name the columns, "package" and any of "group", ` +
			`"maintainer", "remark" and "bug", separated by tabs, commas or semicolons`)
	}
	rows, err := usertext.Rows(text, separator, header.Line)
	if err != nil {
		return err
	}
	columns := noteColumns(header)
	d.notes = noteTable{notes: map[string]note{}, ignored: ignoredColumns(header, columns, rows)}
	for _, row := range rows {
		if err := checkNote(row, len(header.Cells)); err != nil {
			return fmt.Errorf("line %d: %w", row.Line, err)
		}
		d.notes.add(row, columns)
	}
	return nil
}

// A noteTable is the notes of all packages.
type noteTable struct {
	notes   map[string]note // by name, in NFC
	rows    []noteRow
	ignored []string // a warning for each column that is not read
}

type noteRow struct {
	line int
	name string
}

// of returns a package's own note, with that on the name which it shares with others.
func (t noteTable) of(row *packageRow) note {
	n := t.notes[norm.NFC.String(row.Name)]
	shared := t.notes[norm.NFC.String(row.sharedName)]
	n.add([]string{shared.Group, shared.Maintainer, shared.Remark, shared.Bug})
	return n
}

// NoteWarnings says what of the table of notes is not shown, given the packages that have been added.
func (d *Dashboard) NoteWarnings() []string {
	const mostNamed = 10
	known := map[string]bool{}
	for _, row := range d.rows {
		known[norm.NFC.String(row.Name)], known[norm.NFC.String(row.sharedName)] = true, true
	}
	var unmatched []string
	for _, row := range d.notes.rows {
		if row.name == "" || !known[row.name] {
			unmatched = append(unmatched, fmt.Sprintf("%q on line %d", row.name, row.line))
		}
	}
	if len(unmatched) == 0 {
		return d.notes.ignored
	}
	named := firstOf(unmatched[:min(len(unmatched), mostNamed)], len(unmatched))
	return append(slices.Clip(d.notes.ignored), "no package matches "+count(len(unmatched), "row")+": "+named)
}

// ignoredColumns words each column that holds something, under a heading that is not known.
func ignoredColumns(header usertext.Row, columns []int, rows []usertext.Row) (warnings []string) {
	for column, heading := range header.Cells {
		filled := slices.ContainsFunc(rows, func(row usertext.Row) bool { return row.Cell(column) != "" })
		if filled && !slices.Contains(columns, column) {
			warnings = append(warnings, fmt.Sprintf("column %d, %q, is ignored: the headings are package, group, maintainer, remark and bug, once each", column+1, heading))
		}
	}
	return warnings
}

// noteColumns says where each of noteHeadings is, or -1.
func noteColumns(header usertext.Row) (columns []int) {
	for _, headings := range noteHeadings {
		columns = append(columns, header.Column(headings...))
	}
	return columns
}

func checkNote(row usertext.Row, headings int) error {
	if !utf8.ValidString(strings.Join(row.Cells, " ")) {
		return errors.New("not UTF-8; save the table as UTF-8")
	}
	if len(row.Cells) > headings && strings.Join(row.Cells[headings:], "") != "" {
		return fmt.Errorf("%d fields under %d headings; put a field that holds the separator in quotes", len(row.Cells), headings)
	}
	return nil
}

func (t *noteTable) add(row usertext.Row, columns []int) {
	var cells []string
	for _, column := range columns {
		cells = append(cells, squeezed(row.Cell(column)))
	}
	name := norm.NFC.String(cells[0])
	t.rows = append(t.rows, noteRow{row.Line, name})
	if name != "" {
		n := t.notes[name]
		n.add(cells[1:])
		t.notes[name] = n
	}
}

// add joins a value to each field, unless the field has it.
func (n *note) add(values []string) {
	for i, field := range []*string{&n.Group, &n.Maintainer, &n.Remark, &n.Bug} {
		if value := values[i]; value != "" && !strings.Contains("; "+*field+"; ", "; "+value+"; ") {
			*field += when(*field != "", "; ") + value
		}
	}
}
