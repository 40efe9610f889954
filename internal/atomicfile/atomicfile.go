// Package atomicfile writes files that appear whole or not at all, even if the process is killed.
// It does not sync, so it promises nothing across a power failure.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

const tempPrefix, tempSuffix = ".bindiff-", ".tmp"

// errStopped is the result of a Write that RemovePending overtook.
var errStopped = errors.New("interrupted")

var pending struct {
	sync.Mutex
	files   map[*os.File]bool
	stopped bool
}

// Write gives fill a temporary file beside path, and renames it to path if fill succeeds. The
// writer is not buffered. A device, FIFO or symlink, such as /dev/stdout, is written through.
func Write(path string, fill func(io.Writer) error) error {
	old, err := os.Lstat(path)
	if err == nil && !old.Mode().IsRegular() {
		return writeThrough(path, fill)
	}
	temp, err := create(filepath.Dir(path))
	if err != nil {
		return renamed(err, path)
	}
	defer forget(temp)
	if old != nil {
		_ = temp.Chmod(old.Mode().Perm()) // not every file system has modes
	}
	err = fill(target{temp, path})
	if closeErr := temp.Close(); err == nil {
		err = renamed(closeErr, path)
	}
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// RemovePending removes the temporary file of every Write under way and makes later ones fail. A
// signal handler calls it before it ends the process.
func RemovePending() {
	pending.Lock()
	defer pending.Unlock()
	pending.stopped = true
	for file := range pending.files {
		_ = file.Close() // Windows does not remove an open file
		_ = os.Remove(file.Name())
	}
}

// IsTemporary reports whether a file's name is one that Write uses, and a killed process leaves.
func IsTemporary(name string) bool {
	matched, _ := filepath.Match(tempPrefix+"*"+tempSuffix, name)
	return matched
}

// create differs from os.CreateTemp in leaving the file's mode to the umask.
func create(dir string) (*os.File, error) {
	pending.Lock()
	defer pending.Unlock()
	if pending.stopped {
		return nil, errStopped
	}
	name := filepath.Join(dir, tempPrefix+rand.Text()+tempSuffix)
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	if pending.files == nil {
		pending.files = map[*os.File]bool{}
	}
	pending.files[file] = true
	return file, nil
}

func forget(file *os.File) {
	pending.Lock()
	defer pending.Unlock()
	delete(pending.files, file)
}

func writeThrough(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}

// A target is a temporary file whose errors name the file that it will become.
type target struct {
	file *os.File
	path string
}

func (t target) Write(p []byte) (int, error) {
	n, err := t.file.Write(p)
	return n, renamed(err, t.path)
}

func renamed(err error, path string) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: pathErr.Op, Path: path, Err: pathErr.Err}
	}
	return err
}
