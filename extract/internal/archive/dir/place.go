package dir

import (
	"io/fs"
	"os"
	"slices"
	"strings"
)

const (
	// anchorSpacing is how many folders down from an anchor the next one is.
	anchorSpacing = 32
	// mostAnchors bounds the descriptors that an input's anchors hold until they are collected.
	mostAnchors = 128
)

// A place is where something lies on disk. The system looks up a path folder by folder, so walking a
// very deep tree by whole paths takes quadratic time. There, a place is opened from an anchor: a
// folder above it that is kept open.
type place struct {
	path   string
	anchor *os.File // nil near the top
	rest   string   // the path from the anchor
	depth  int      // below the input
}

func (p place) child(name string) place {
	child := place{path: strings.TrimSuffix(p.path, "/") + "/" + name, anchor: p.anchor, depth: p.depth + 1}
	child.rest = child.path[len(child.path)-len(p.rest)-len(name)-len("/"):]
	return child
}

// open opens the place for reading. Errors come from the whole path, so that they name it.
func (p place) open() (*os.File, error) {
	if p.anchor != nil {
		if file := openBelow(p.anchor, "."+p.rest, p.path); file != nil {
			return file, nil
		}
	}
	return os.OpenFile(p.path, readFlags, 0)
}

// list returns the entries of a folder by name, and the place to take their own places from.
func (p place) list(options *Options) ([]fs.DirEntry, place, error) {
	if p.depth >= anchorSpacing {
		if entries, parent, ok := p.listDeep(options); ok {
			return entries, parent, nil
		}
	}
	entries, err := os.ReadDir(p.path)
	return entries, p, err
}

func (p place) listDeep(options *Options) (entries []fs.DirEntry, parent place, ok bool) {
	folder, err := p.open()
	if err != nil {
		return nil, p, false
	}
	infos, err := folder.Readdir(0) // which looks at each entry from the open folder
	if p.depth%anchorSpacing == 0 && options.anchors.Add(1) <= mostAnchors {
		p.anchor, p.rest = folder, ""
	} else {
		_ = folder.Close() // it was only read
	}
	for _, info := range infos {
		entries = append(entries, fs.FileInfoToDirEntry(info))
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, p, err == nil
}
