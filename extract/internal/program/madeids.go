package program

import (
	"regexp"
	"strings"

	"bindiff/internal/part"
)

// madeIDs are the numbers that compilers put in a local name to tell it from those of other source
// files. They are hashes of the file, its path or the moment.
var madeIDs = []struct {
	mark    string
	pattern *regexp.Regexp
	role    part.Role
}{
	{"_GLOBAL__N__", regexp.MustCompile(`^[0-9a-f]{8}`), part.RandomID}, // nvcc
	{"_INTERNAL_", regexp.MustCompile(`^[0-9a-f]{8}`), part.RandomID},
	{".llvm.", regexp.MustCompile(`^[0-9]{8,}`), part.Derived},   // ThinLTO: a hash of the module
	{".__uniq.", regexp.MustCompile(`^[0-9]{8,}`), part.Derived}, // -funique-internal-linkage-names
}

// MadeID returns where such a number lies in a name, and its role. The field is empty if there is none.
func MadeID(name string) part.Field {
	for _, id := range madeIDs {
		if at := strings.Index(name, id.mark); at >= 0 {
			start := at + len(id.mark)
			return part.Field{Start: start, End: start + len(id.pattern.FindString(name[start:])), Role: id.role}
		}
	}
	return part.Field{}
}

// StableName returns a name by which the two sides pair: with zeros for its MadeID, so that it still
// demangles.
func StableName(name string) string {
	id := MadeID(name)
	if id.Start == id.End {
		return name
	}
	return name[:id.Start] + "00000000" + name[id.End:]
}

// MarkName appends a name to a row, with its MadeID as a field.
func MarkName(row part.Row, name string) part.Row {
	id := MadeID(name)
	if id.Start == id.End {
		return row.Add(name)
	}
	return row.Add(name[:id.Start]).Mark(id.Role, name[id.Start:id.End]).Add(name[id.End:])
}
