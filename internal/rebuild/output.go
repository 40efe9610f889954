package rebuild

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An outputPattern is OUTPUT, split at its slashes. It may start with one "..", for tools such as
// dpkg-buildpackage that write beside the project.
type outputPattern []string

func parseOutput(folder, output string) (outputPattern, error) {
	path := filepath.Clean(output)
	if filepath.IsAbs(path) {
		var err error
		if path, err = filepath.Rel(folder, path); err != nil {
			return nil, err
		}
	}
	inside := strings.TrimPrefix(path, "../")
	if inside == "." || !filepath.IsLocal(inside) || filepath.IsAbs(output) && inside != path {
		return nil, fmt.Errorf("OUTPUT must be a file, folder or glob in the current folder or beside it, not %q", output)
	}
	return strings.Split(path, "/"), nil
}

func (p outputPattern) String() string { return filepath.Join(p...) }

func matchName(pattern, name string) bool {
	matches, _ := filepath.Match(pattern, name) // a malformed pattern is a plain name
	return matches || pattern == name
}

// depthOf compares a path in the project with the pattern. If they agree as far as both go, it
// returns 0 for an output, more for what lies in one, and less for a folder on the way to one.
func (p outputPattern) depthOf(path string) (depth int, agrees bool) {
	names := strings.Split(path, "/")
	for i := range min(len(p), len(names)) {
		if !matchName(p[i], names[i]) {
			return 0, false
		}
	}
	return len(names) - len(p), true
}

// find returns the paths, from folder, that match. Only the pattern is a glob, whatever folder is called.
func (p outputPattern) find(folder string) []string {
	found := []string{"."}
	for _, pattern := range p {
		var next []string
		for _, parent := range found {
			if pattern == ".." {
				next = append(next, pattern)
				continue
			}
			entries, _ := os.ReadDir(filepath.Join(folder, parent)) // what is no folder holds no match
			for _, entry := range entries {
				path := filepath.Join(parent, entry.Name())
				if matchName(pattern, entry.Name()) && filepath.Join(folder, path) != folder {
					next = append(next, path)
				}
			}
		}
		found = next
	}
	return found
}

// fixedPart is the folder that all matches lie in.
func (p outputPattern) fixedPart() string {
	last := slices.IndexFunc(p, func(name string) bool { return strings.ContainsAny(name, "*?[") })
	if last < 0 {
		last = len(p) - 1
	}
	return filepath.Join(".", filepath.Join(p[:last]...))
}

// outputs is what matched the pattern after a build.
type outputs struct {
	names    []string // from the project's folder
	base     string   // the folder that they all lie in
	gathered string   // a folder with a copy of each, and nothing else
	// single is the only match, if there is one. Where it can, it lies among the build's other
	// files, since a .changes file needs those beside it.
	single  string
	inPlace bool
}

// collect copies the outputs to kept. It is an error if the build wrote none.
func (p outputPattern) collect(folder, kept string) (outputs, error) {
	o := outputs{names: p.find(folder), base: p.fixedPart(), gathered: filepath.Join(kept, "outputs")}
	written := false
	for _, name := range o.names {
		path := filepath.Join(folder, name)
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return o, err
		}
		below, err := filepath.Rel(o.base, name)
		if err != nil {
			return o, err
		}
		o.single, o.inPlace = filepath.Join(o.gathered, below), target == path
		fresh, err := copyOutput(target, o.single)
		if err != nil {
			return o, err
		}
		written = written || fresh
	}
	if !written {
		return o, fmt.Errorf("it exited 0, but wrote no %s", p)
	}
	return o, nil
}

// copyOutput copies a file or folder with its modes and times. It reports whether any file in it is
// the build's own, and not one that came with the copy of the project.
func copyOutput(from, to string) (fresh bool, err error) {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return false, err
	}
	var finishFolders []func() error
	err = filepath.Walk(from, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		target := to + strings.TrimPrefix(path, from)
		switch {
		case info.IsDir():
			finishFolders = append(finishFolders, func() error { return setModeAndTime(target, info.Mode(), info.ModTime()) })
			return os.Mkdir(target, 0o700)
		case info.Mode().IsRegular():
			fresh = fresh || !info.ModTime().Equal(longAgo)
			return copyFile(path, target, info.Mode(), info.ModTime())
		case info.Mode()&fs.ModeSymlink != 0:
			link, err := os.Readlink(path)
			if err != nil {
				return err
			}
			return os.Symlink(link, target)
		}
		return fmt.Errorf("%s is no file, folder or link; put such outputs in an archive", path)
	})
	for _, finish := range slices.Backward(finishFolders) {
		err = errors.Join(err, finish())
	}
	return fresh, err
}

// moveTree frees the build's path for the next build. The tree is kept only if it holds the one output.
func (o *outputs) moveTree(e *environment, kept string) error {
	if len(o.names) > 1 || !o.inPlace {
		return removeTree(e.top)
	}
	tree := filepath.Join(kept, "tree")
	o.single = filepath.Join(tree, strings.TrimPrefix(e.folder, e.top), o.names[0])
	return os.Rename(e.top, tree)
}
