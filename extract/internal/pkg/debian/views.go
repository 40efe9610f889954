package debian

import (
	"strconv"
	"strings"

	"bindiff/extract/internal/pkg/sums"
	"bindiff/internal/part"
)

// fieldView shows a field's value, labelled by the field's name.
func fieldView(f field, kind string) part.Part {
	view := part.Part{Key: "field " + f.name, Label: f.name}
	switch {
	case f.listsFiles():
	case kind == kindBuildinfo:
		view.Role = part.BuildRecord
	case strings.EqualFold(f.name, "Date"):
		view.Role = part.Timestamp
	}
	view.Rows = part.Lazy(func() (rows []part.Row, _ error) {
		for i, line := range f.lines {
			switch {
			case i == 0 && line == "":
			case f.listsFiles():
				rows = append(rows, fileRow(line))
			case i == 0:
				rows = append(rows, part.Keyed(f.name).Add(strings.TrimPrefix(line, " ")))
			case kind == kindBuildinfo:
				key := line[:strings.IndexAny(line+"=", "=(")] // a variable or a dependency
				rows = append(rows, part.Keyed(key).Add(line))
			default:
				rows = append(rows, part.Row{Text: line})
			}
		}
		return rows, nil
	})
	return view
}

// fileRow marks " DIGEST SIZE [SECTION PRIORITY] NAME".
func fileRow(line string) part.Row {
	words := strings.Fields(line)
	if len(words) < 3 {
		return part.Row{Text: line}
	}
	name := words[len(words)-1]
	digest := sums.Digest(name, words[0])
	if digest.Claim != nil {
		// Rebuilders often keep no .buildinfo, and it differs in every build.
		digest.Claim.Optional = strings.HasSuffix(name, buildinfoSuffix)
	}
	indent, rest, _ := strings.Cut(line, words[0])
	space, rest, _ := strings.Cut(rest, words[1])
	return sums.About(name).Add(indent).MarkField(digest, words[0]).Add(space).Mark(part.Derived, words[1]).Add(rest)
}

func signatureView(d *document) part.Part {
	rows := make([]part.Row, len(d.signature))
	for i, line := range d.signature {
		rows[i] = part.Row{}.Mark(part.Signature, line)
	}
	return part.Part{Key: "signature", Role: part.Signature, Rows: part.RowsOf(rows...)}
}

// layoutView shows all that the fields' and the signature's views leave out.
func layoutView(d *document) part.Part {
	names := make([]string, len(d.fields))
	for i, f := range d.fields {
		names[i] = f.name
		if first := f.lines[0]; first != "" && first[0] != ' ' {
			names[i] += "(no space)"
		} else if first != "" && f.listsFiles() {
			names[i] += "(a file on its line)"
		}
	}
	// The carriage return is shown as it is, so that it reads as a line ending that differs.
	ending := part.Keyed("line ending").Add("lines end like this one")
	if d.crlf {
		ending = ending.Add("\r")
	}
	rows := []part.Row{part.Property("fields", part.Derived, strings.Join(names, " ")), ending}
	if d.byteOrderMark {
		rows = append(rows, part.Property("byte order mark", part.Content, "present"))
	}
	if len(d.oddEndings) > 0 {
		rows = append(rows, part.Property("lines with another ending", part.Content, d.oddEndings))
	}
	for _, other := range d.others {
		after, line, _ := strings.Cut(other, ":")
		role := part.Derived // a signature brings a blank line with it
		if line != "" {
			role = part.Plain
		}
		rows = append(rows, part.Property("line after "+after, role, strconv.Quote(line)))
	}
	return part.Part{Key: "layout", Rows: part.RowsOf(rows...)}
}
