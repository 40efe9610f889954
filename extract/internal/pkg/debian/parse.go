package debian

import (
	"bytes"
	"slices"
	"strings"

	"bindiff/internal/part"
)

// A document is a control file of one paragraph, as deb822(5) describes it, perhaps clear-signed.
type document struct {
	fields    []field
	signature []string // the lines of the OpenPGP armour around the paragraph
	// The rest is what a reader of the fields does not see.
	byteOrderMark bool
	crlf          bool
	oddEndings    []int    // the lines that do not end like the first
	others        []string // blank lines and comments, each after the name of the field before it
}

type field struct {
	name  string
	lines []string // the first without "Name:", the others with their indent
}

const (
	byteOrderMark  = "\ufeff"
	beginMessage   = "-----BEGIN PGP SIGNED MESSAGE-----"
	beginSignature = "-----BEGIN PGP SIGNATURE-----"
	// largestDocument is a hundred times the .changes file of Debian's kernel.
	largestDocument = 32 << 20
)

// firstFields are the fields that tools start these files with.
var firstFields = []string{"Format:", "Source:", "Package:", "Origin:", beginMessage}

// load parses blob, which starts with head, or returns nil if it is not such a document.
func load(head []byte, blob part.Blob) *document {
	head = bytes.TrimLeft(bytes.TrimPrefix(head, []byte(byteOrderMark)), "\r\n")
	starts := func(name string) bool { return bytes.HasPrefix(head, []byte(name)) }
	if !slices.ContainsFunc(firstFields, starts) || blob.Size() > largestDocument {
		return nil
	}
	data, err := part.Read(blob, 0, blob.Size())
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return nil
	}
	return parse(string(data))
}

func loadWhole(blob part.Blob) *document {
	head, _ := part.Read(blob, 0, min(blob.Size(), part.HeadSize)) // no head is no document
	return load(head, blob)
}

func parse(text string) *document {
	d := new(document)
	lines := d.split(text)
	ended, last := false, ""
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		switch name, value, isField := strings.Cut(line, ":"); {
		case line == beginMessage && len(d.fields) == 0:
			n := max(1, slices.Index(lines[i:], "")+1)
			d.signature = append(d.signature, lines[i:i+n]...)
			i += n - 1
		case line == beginSignature:
			d.signature = append(d.signature, lines[i:]...)
			return d
		case strings.TrimSpace(line) == "" || line[0] == '#':
			ended = ended || len(d.fields) > 0 && !strings.HasPrefix(line, "#")
			d.others = append(d.others, last+":"+line)
		case ended:
			return nil
		case (line[0] == ' ' || line[0] == '\t') && len(d.fields) > 0:
			f := &d.fields[len(d.fields)-1]
			f.lines = append(f.lines, line)
		case isField && name != "" && !strings.ContainsAny(name, " \t"):
			d.fields, last = append(d.fields, field{name, []string{value}}), name
		default:
			return nil
		}
	}
	return d
}

// split returns the lines without their endings, and notes those.
func (d *document) split(text string) (lines []string) {
	text, d.byteOrderMark = strings.CutPrefix(text, byteOrderMark)
	usual := ""
	for line := range strings.Lines(text) {
		body := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		if lines = append(lines, body); len(lines) == 1 {
			usual = line[len(body):]
		} else if line[len(body):] != usual {
			d.oddEndings = append(d.oddEndings, len(lines))
		}
	}
	d.crlf = usual == "\r\n"
	return lines
}

// find returns the named field, or an empty one. Names are not case-sensitive.
func (d *document) find(name string) field {
	for _, f := range d.fields {
		if strings.EqualFold(f.name, name) {
			return f
		}
	}
	return field{}
}

func (d *document) has(name string) bool { return d.find(name).name != "" }

// value is the field's lines, joined.
func (f field) value() string { return strings.TrimSpace(strings.Join(f.lines, "")) }

// The kinds of document, which are also the names of their formats.
const (
	kindChanges   = "changes"
	kindSource    = "dsc"
	kindBuildinfo = "buildinfo"
	kindControl   = "control"
)

// kind tells the document by its fields. It is "" for any other, and for nil.
func (d *document) kind() string {
	switch {
	case d == nil:
		return ""
	case !d.has("Format"):
		if d.has("Package") && d.has("Version") && d.has("Architecture") {
			return kindControl
		}
		return ""
	case d.has("Installed-Build-Depends") || d.has("Build-Architecture") || d.has("Build-Path"):
		return kindBuildinfo
	case !slices.ContainsFunc(d.fields, field.listsFiles):
		return ""
	case d.has("Changes") || d.has("Distribution") || d.find("Format").value() == "1.8":
		return kindChanges
	}
	return kindSource
}

func (f field) listsFiles() bool {
	name := strings.ToLower(f.name)
	return name == "files" || strings.HasPrefix(name, "checksums-")
}

// files returns the names that the document lists, each once.
func (d *document) files() []string {
	var names []string
	seen := map[string]bool{}
	for _, f := range d.fields {
		if !f.listsFiles() {
			continue
		}
		for _, line := range f.lines {
			if words := strings.Fields(line); len(words) >= 3 && !seen[words[len(words)-1]] {
				names = append(names, words[len(words)-1])
				seen[words[len(words)-1]] = true
			}
		}
	}
	return names
}
