package rebuild

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// longAgo is the time of copied files that an earlier build may have made. Make remakes them if it
// has a rule, and uses them if it has none.
var longAgo = time.Date(1990, time.January, 1, 0, 0, 0, 0, time.UTC)

// A treatment is what becomes of a file or folder when the project is copied.
type treatment int

const (
	copied   treatment = iota
	verbatim           // and so is all below it: history and installed dependencies
	aged               // dated longAgo
	omitted
)

// A copier makes the project's folder look as a fresh checkout does.
type copier struct {
	*checkout
	to        *environment
	output    outputPattern
	workspace string
}

func (c *checkout) copyTo(ctx context.Context, e *environment, output outputPattern, workspace string) error {
	if err := os.MkdirAll(e.folder, 0o700); err != nil {
		return err
	}
	if err := c.cloneHistory(ctx, e.folder); err != nil {
		return err
	}
	return (&copier{c, e, output, workspace}).copyFolder(ctx, ".", copied)
}

func (c *copier) copyFolder(ctx context.Context, folder string, inherited treatment) error {
	from, to := filepath.Join(c.folder, folder), filepath.Join(c.to.folder, folder)
	entries, err := os.ReadDir(from)
	if err := errors.Join(err, ctx.Err(), os.MkdirAll(to, 0o700)); err != nil {
		return err
	}
	for _, entry := range entries {
		path, how := filepath.Join(folder, entry.Name()), inherited
		if inherited != verbatim {
			how = c.treatmentOf(path, entry)
		}
		if err := c.copyEntry(ctx, path, entry, how); err != nil {
			return err
		}
	}
	// A folder that held only an earlier build's files goes too, or `make dist` would take dist/ as done.
	if left, _ := os.ReadDir(to); len(entries) > 0 && len(left) == 0 && folder != "." {
		return os.Remove(to)
	}
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	return setModeAndTime(to, c.modeOf(info)|0o700, c.to.checkedOut)
}

func (c *copier) copyEntry(ctx context.Context, path string, entry fs.DirEntry, how treatment) error {
	from, to := filepath.Join(c.folder, path), filepath.Join(c.to.folder, path)
	switch {
	case how == omitted || from == c.workspace:
		return nil
	case entry.IsDir():
		return c.copyFolder(ctx, path, how)
	case entry.Type()&fs.ModeSymlink != 0:
		return c.copyLink(from, to)
	case !entry.Type().IsRegular():
		return nil // a socket or a pipe belongs to a running program
	}
	info, err := entry.Info()
	if err != nil {
		return err
	}
	if how == aged {
		return copyFile(from, to, c.modeOf(info), longAgo)
	}
	return copyFile(from, to, c.modeOf(info), c.to.checkedOut)
}

// modeOf is the mode that git would give a file under the build's umask.
func (c *copier) modeOf(info fs.FileInfo) fs.FileMode {
	if c.to.umask == nil {
		return info.Mode().Perm()
	}
	if info.Mode()&0o100 != 0 {
		return 0o777 &^ *c.to.umask
	}
	return 0o666 &^ *c.to.umask
}

// copyLink keeps a link into the project within the copy, and one out of it at its old target.
func (c *copier) copyLink(from, to string) error {
	link, err := os.Readlink(from)
	if err != nil {
		return err
	}
	target := link
	if !filepath.IsAbs(link) {
		target = filepath.Join(filepath.Dir(from), link)
	}
	inside, err := filepath.Rel(c.folder, target)
	if err != nil || !filepath.IsLocal(inside) {
		link = target
	} else if filepath.IsAbs(link) {
		link = filepath.Join(c.to.folder, inside)
	}
	return os.Symlink(link, to)
}

func (c *copier) treatmentOf(path string, entry fs.DirEntry) treatment {
	depth, nearOutput := c.output.depthOf(path)
	switch {
	case path == ".git" && !entry.IsDir():
		return omitted // see cloneHistory
	case entry.Name() == ".git":
		return verbatim
	case nearOutput && depth >= 0:
		return c.treatmentOfOutput(path, entry, depth)
	case nearOutput && entry.Type()&fs.ModeSymlink != 0:
		return omitted // it leads to an earlier output
	case c.tracked[path]:
		return copied
	case entry.IsDir() && !nearOutput && slices.Contains(dependencyFolders, entry.Name()):
		return verbatim
	case c.ignored[path] || c.isBuildState(path, entry):
		return omitted
	case !entry.IsDir() && (len(c.tracked) > 0 || c.looksCompiled(path, entry)):
		return aged
	}
	return copied
}

// treatmentOfOutput leaves earlier outputs behind, but for files that git tracks in an output folder.
func (c *copier) treatmentOfOutput(path string, entry fs.DirEntry, depth int) treatment {
	if c.tracked[path] && (entry.IsDir() || depth > 0) {
		return aged
	}
	return omitted
}

// dependencyFolders are copied although git ignores them, since a build command seldom fetches them.
var dependencyFolders = []string{"node_modules", "vendor"}

// buildFolderMarks are files that only a build tool's own folder holds.
var buildFolderMarks = []string{"CMakeCache.txt", "meson-private", "CACHEDIR.TAG", ".rustc_info.json"}

// configuredFiles are written by a configure step, with the path of the tree that they then build in.
var configuredFiles = []string{"Makefile", "build.ninja", "CMakeCache.txt", "config.status", "cmake_install.cmake"}

// isBuildState reports whether an untracked file or folder would send a build back to the user's
// tree, or let it skip work.
func (c *copier) isBuildState(path string, entry fs.DirEntry) bool {
	full := filepath.Join(c.folder, path)
	if !entry.IsDir() {
		return entry.Type().IsRegular() && slices.Contains(configuredFiles, entry.Name()) && c.isConfigured(full)
	}
	return entry.Name() == "__pycache__" || entry.Name() == "CMakeFiles" || slices.ContainsFunc(buildFolderMarks, func(mark string) bool {
		_, err := os.Lstat(filepath.Join(full, mark))
		return err == nil
	})
}

func (c *copier) isConfigured(file string) bool {
	text := head(file, 256<<10)
	return bytes.Contains(bytes.ToLower(text[:min(len(text), 1<<10)]), []byte("generated")) && bytes.Contains(text, []byte(c.folder))
}

// compiledMagics start ELF, Mach-O, ar, class, WebAssembly and LLVM bitcode files.
var compiledMagics = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "!<arch>\n", "\xca\xfe\xba\xbe", "\x00asm", "BC\xc0\xde"}

// looksCompiled is the guess at what a build made, for a folder that git does not describe.
func (c *copier) looksCompiled(path string, entry fs.DirEntry) bool {
	if !entry.Type().IsRegular() {
		return false
	}
	start := string(head(filepath.Join(c.folder, path), 8))
	return slices.ContainsFunc(compiledMagics, func(magic string) bool { return strings.HasPrefix(start, magic) })
}

// head returns the start of a file. If that cannot be read, copying it will say so.
func head(path string, size int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, size))
	return start
}
