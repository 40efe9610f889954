package render

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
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
	text, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return err
	}
	table, columns, err := openNotes(string(text))
	if err != nil {
		return err
	}
	d.notes = map[string]note{}
	for {
		record, err := table.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%w; put a field that holds a quote in quotes, and double the quote", err)
		}
		if err := d.addNote(record, columns); err != nil {
			line, _ := table.FieldPos(0)
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
}

func (d *Dashboard) noteFor(name string) note { return d.notes[norm.NFC.String(name)] }

// noteColumns says where each of noteHeadings is, or -1, and how many columns the header has.
type noteColumns struct {
	at    [len(noteHeadings)]int
	count int
}

// openNotes finds the header, which may follow a title, and returns a reader of the rows below it.
func openNotes(text string) (*csv.Reader, noteColumns, error) {
	reader := func(text string, separator rune) *csv.Reader {
		r := csv.NewReader(strings.NewReader(text))
		r.Comma, r.Comment, r.FieldsPerRecord = separator, '#', -1
		r.LazyQuotes, r.TrimLeadingSpace = separator == '\t', separator != '\t'
		return r
	}
	lines := strings.SplitAfter(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	for i, line := range lines {
		for _, separator := range "\t,;" {
			header, _ := reader(strings.TrimPrefix(line, "#"), separator).Read()
			if columns := findColumns(header); columns.at[0] >= 0 && slices.Max(columns.at[1:]) >= 0 {
				return reader(strings.Repeat("\n", i+1)+strings.Join(lines[i+1:], ""), separator), columns, nil
			}
		}
	}
	return nil, noteColumns{}, errors.New(`no header: a row must name the columns, "package" and any of "group", ` +
		`"maintainer", "remark" and "bug", separated by tabs, commas or semicolons`)
}

func findColumns(header []string) noteColumns {
	columns := noteColumns{count: len(header)}
	for i, headings := range noteHeadings {
		columns.at[i] = -1
		for _, heading := range slices.Backward(headings) { // the first has the last word
			at := slices.IndexFunc(header, func(cell string) bool {
				cell = strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(cell, "_", " ")), " "))
				return strings.TrimSuffix(cell, "s") == heading
			})
			if at >= 0 {
				columns.at[i] = at
			}
		}
	}
	return columns
}

func (d *Dashboard) addNote(record []string, columns noteColumns) error {
	if !utf8.ValidString(strings.Join(record, " ")) {
		return errors.New("not UTF-8; save the table as UTF-8")
	}
	if len(record) > columns.count && strings.TrimSpace(strings.Join(record[columns.count:], "")) != "" {
		return fmt.Errorf("%d fields under %d headings; put a field that holds the separator in quotes", len(record), columns.count)
	}
	cell := func(heading int) string {
		if at := columns.at[heading]; at >= 0 && at < len(record) {
			return strings.Join(strings.Fields(record[at]), " ")
		}
		return ""
	}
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
	return nil
}
