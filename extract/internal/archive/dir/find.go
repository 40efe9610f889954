package dir

import (
	"io/fs"
	"strings"

	"bindiff/internal/part"
)

// Find returns the regular files at any depth in a directory whose own names match, keyed by their
// paths in it. What cannot be read is left out, for the comparison itself to report.
func Find(blob part.Blob, match func(name string) bool) (files []part.Part) {
	d, ok := blob.(*directory)
	if !ok {
		return nil
	}
	top := strings.TrimSuffix(d.path, "/") + "/"
	var walk func(folder place)
	walk = func(folder place) {
		entries, parent, _ := folder.list(d.options)
		for _, e := range entries {
			at := parent.child(e.Name())
			if e.IsDir() {
				walk(at)
			} else if e.Type()&fs.ModeType == 0 && match(e.Name()) {
				if info, err := e.Info(); err == nil {
					files = append(files, entry(strings.TrimPrefix(at.path, top), at, info, &Options{Trouble: d.options.Trouble}))
				}
			}
		}
	}
	walk(d.place)
	return files
}
