package diff

import (
	"cmp"
	"maps"
	"slices"

	"bindiff/diff/report"
	"bindiff/internal/part"
)

// privileges holds each side's part.Privileges for the changed rows of a view that have any. Its
// keys have only a cause and a name.
type privileges map[report.Privileged][2]string

// note takes in a changed row. Outside a listing, it is about the file that holds the view.
func (p *privileges) note(side int, row *part.Row, listing bool) {
	for i := range row.Fields {
		rights := part.Privileges(row, &row.Fields[i])
		if rights == "" {
			continue
		}
		file := report.Privileged{Cause: report.FileMode}
		if row.Fields[i].Role == part.Attributes {
			file.Cause = report.FileAttributes
		}
		if listing {
			file.Name = cleanText(row.Key)
		}
		if *p == nil {
			*p = privileges{}
		}
		sides := (*p)[file]
		sides[side] += cleanText(rights) // a name can be listed twice
		(*p)[file] = sides
	}
}

// changed returns the files whose rights differ, by name.
func (p privileges) changed() (files []report.Privileged) {
	byName := func(a, b report.Privileged) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Cause, b.Cause))
	}
	for _, file := range slices.SortedFunc(maps.Keys(p), byName) {
		if file.Left, file.Right = p[file][0], p[file][1]; file.Left != file.Right {
			files = append(files, file)
		}
	}
	return files
}
