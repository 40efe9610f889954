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
	d.notes = map[string]note{}
	columns := noteColumns(header)
	for _, row := range rows {
		if err := checkNote(row, len(header.Cells)); err != nil {
			return fmt.Errorf("line %d: %w", row.Line, err)
		}
		d.addNote(row, columns)
	}
	return nil
}

func (d *Dashboard) noteFor(name string) note { return d.notes[norm.NFC.String(name)] }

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

func (d *Dashboard) addNote(row usertext.Row, columns []int) {
	cell := func(heading int) string { return strings.Join(strings.Fields(row.Cell(columns[heading])), " ") }
	name := norm.NFC.String(cell(0))
	n := d.notes[name]
	for i, field := range []*string{&n.Group, &n.Maintainer, &n.Remark, &n.Bug} {
		if value := cell(i + 1); value != "" && !strings.Contains("; "+*field+"; ", "; "+value+"; ") {
			*field += when(*field != "", "; ") + value
		}
	}
	if name != "" {
		d.notes[name] = n
	}
}
