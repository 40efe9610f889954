package diff

import (
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"bindiff/diff/report"
	"bindiff/extract"
	"bindiff/internal/glob"
)

// WriteAllowList writes the narrowest allow file that accepts a report: a line for each cause in
// each file. A comment marks the lines that ApplyProven would refuse. What was left unexamined can
// never be accepted, so its line is commented out.
func WriteAllowList(w io.Writer, r *report.Report) error {
	inferred := map[string]bool{} // by line
	for s := range sightings(r) {
		line := fmt.Sprintf("%-15s %s", s.cause, s.glob(r.Root))
		if s.cause == report.Unexamined {
			line = "# " + line
		}
		inferred[line] = inferred[line] || !s.proven && !needsNoProof(s.cause)
	}
	var text strings.Builder
	text.WriteString("# CAUSE         PATH-GLOB\n")
	for _, line := range slices.Sorted(maps.Keys(inferred)) {
		if text.WriteString(line); inferred[line] {
			text.WriteString("  # inferred")
		}
		text.WriteString("\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// glob returns the narrowest glob that covers a sighting: its file, behind those that hold it.
func (s sighting) glob(root *report.Node) string {
	var names []string
	outer := path.Base(root.Source1)
	for i, file := range s.files {
		name, innermost := file[0], i == len(s.files)-1
		if name == absentFile {
			name = file[1]
		}
		isFolder := !innermost && strings.HasPrefix(s.files[i+1][0], name+"/")
		isLayer := name == path.Base(extract.WithoutCompression(outer)) || name == path.Base(outer)+"-content"
		if outer = name; isFolder || isLayer && !innermost {
			continue
		}
		if family := extract.Family(name); family != "" && file[0] != file[1] {
			names = append(names, family) // the name will be another one in the next build
		} else {
			names = append(names, strings.Replace(literalGlob(name), unknownName, "*", 1))
		}
	}
	switch joined := strings.Join(names, "/"); {
	case joined == "":
		return literalGlob(path.Base(root.Source1))
	case strings.Contains(joined, "/"):
		return joined
	default:
		return "./" + joined // a bare name would match at any depth
	}
}

// absentFile is the memberPath of a file that one side lacks.
const absentFile = "dev/null"

// literalGlob also protects what an allow file would take for a comment, or trim.
func literalGlob(name string) string {
	return glob.Quote(name, func(at int, r rune) bool {
		atEdge := at == 0 || at+utf8.RuneLen(r) == len(name)
		return r == '#' || atEdge && unicode.IsSpace(r)
	})
}

// namesFile reports whether a glob that covers a file ends in that file's own name, spelled out.
func namesFile(pattern, file string) bool {
	name := path.Base(file)
	return path.Base(pattern) == literalGlob(name) || path.Base(pattern) == name && !strings.ContainsAny(name, glob.Special)
}
