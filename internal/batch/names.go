package batch

import (
	"encoding/json"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// genericNames are files that are named after what they are, in a folder named after their package.
var genericNames = []string{"report", "bindiff", "diffoscope", "diff", "result", "output", "out"}

// knownNames returns the names in earlier dashboards, by origin. One that cannot be read has none.
func knownNames(indexes ...string) map[string]string {
	names := map[string]string{}
	for _, path := range indexes {
		var index struct {
			Packages []struct{ Name, Origin string }
		}
		_ = readInto(path, func(r io.Reader) error { return json.NewDecoder(r).Decode(&index) })
		for _, row := range index.Packages {
			names[row.Origin] = row.Name
		}
	}
	return names
}

// nameReports gives each report a name of its own. Notes, badges and history hang on the name, so a
// report keeps the one that it is known by, whatever reports come and go beside it. Among the rest,
// namesakes are told apart by their folders: amd64/zlib and arm64/zlib.
func nameReports(reports []savedReport, known map[string]string) {
	plain, folders := plainNames(reports)
	namesakes, origins := map[string][]int{}, map[string]int{}
	for i, saved := range reports {
		namesakes[plain[i]] = append(namesakes[plain[i]], i)
		origins[saved.origin]++
	}
	taken := map[string]bool{}
	for i := range reports {
		saved := &reports[i]
		name := known[saved.origin]
		isCurrent := saved.listed == "" || strings.HasSuffix("/"+name, "/"+saved.listed)
		if name != "" && isCurrent && origins[saved.origin] == 1 && !taken[name] {
			saved.name, taken[name] = name, true
		}
	}
	for i := range reports {
		saved := &reports[i]
		if saved.name == "" {
			saved.name = unusedName(qualified(plain[i], i, namesakes[plain[i]], folders), taken)
		}
		if strings.HasSuffix(saved.name, "/"+plain[i]) {
			saved.sharedName = plain[i]
		}
	}
}

// plainNames returns what each report would be called if it had no namesake, and the folders above
// the file or folder that gives that name.
func plainNames(reports []savedReport) (names []string, folders [][]string) {
	inFolder, uses, usesAlone := map[string]int{}, map[string]int{}, map[string]int{}
	for _, saved := range reports {
		inFolder[filepath.Dir(saved.path)]++
		uses[fileStem(saved.path)]++
	}
	for _, saved := range reports {
		if inFolder[filepath.Dir(saved.path)] == 1 {
			usesAlone[fileStem(saved.path)]++
		}
	}
	for _, saved := range reports {
		absolute, _ := filepath.Abs(saved.path)
		above := strings.Split(filepath.ToSlash(filepath.Dir(absolute)), "/")
		name, last := fileStem(saved.path), len(above)-1
		// A name is also generic if most reports have it, each alone in its folder.
		// Two may be one package, built twice.
		isGeneric := slices.Contains(genericNames, name) || usesAlone[name] > max(2, len(reports)/2)
		hasOwnFolder := uses[name] > 1 || strings.Count(saved.origin, "/") > 1
		switch {
		case saved.listed != "":
			name = saved.listed
			above = above[:last] // the batch's folder of reports
		case isGeneric && hasOwnFolder && above[last] != "":
			name, above = above[last], above[:last]
		}
		names, folders = append(names, name), append(folders, above)
	}
	return names, folders
}

func fileStem(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(file), ".json"), receiptExtension)
}

// qualified puts before the name of report i its folders, from where they part from its namesakes'.
func qualified(name string, i int, namesakes []int, folders [][]string) string {
	shared := 0
	differsHere := func(other int) bool {
		return len(folders[other]) <= shared || folders[other][shared] != folders[i][shared]
	}
	for shared < len(folders[i]) && !slices.ContainsFunc(namesakes, differsHere) {
		shared++
	}
	if shared == len(folders[i]) {
		return name
	}
	return path.Join(folders[i][shared:]...) + "/" + name
}

// unusedName numbers a name if it is taken, and takes the result.
func unusedName(name string, taken map[string]bool) string {
	unused := name
	for n := 2; taken[unused]; n++ {
		unused = fmt.Sprintf("%s (%d)", name, n)
	}
	taken[unused] = true
	return unused
}
