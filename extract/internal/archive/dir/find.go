package dir

import (
	"io/fs"
	"os"
	"path"

	"bindiff/internal/part"
)

// Find returns the regular files at any depth in a directory whose own names match, keyed by their
// paths in it. What cannot be read is left out, for the comparison itself to report.
func Find(blob part.Blob, match func(name string) bool) (files []part.Part) {
	d, ok := blob.(*directory)
	if !ok {
		return nil
	}
	var walk func(folder string)
	walk = func(folder string) {
		entries, _ := os.ReadDir(path.Join(d.path, folder))
		for _, e := range entries {
			name := path.Join(folder, e.Name())
			if e.IsDir() {
				walk(name)
			} else if e.Type()&fs.ModeType == 0 && match(e.Name()) {
				if info, err := e.Info(); err == nil {
					files = append(files, entry(name, path.Join(d.path, name), info, &Options{Trouble: d.options.Trouble}))
				}
			}
		}
	}
	walk("")
	return files
}
