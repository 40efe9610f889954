package dir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"bindiff/internal/part"
)

// A file is a regular file, which holds a descriptor from its first read until Close.
type file struct {
	place
	size    int64
	listed  fs.FileInfo
	trouble func(*fs.PathError)

	mu     sync.Mutex
	handle *os.File
}

func newFile(at place, info fs.FileInfo, trouble func(*fs.PathError)) part.Blob {
	f := &file{place: at, size: info.Size(), listed: info, trouble: trouble}
	if systemOf(info).sparse {
		return &sparseFile{f}
	}
	return f
}

func (f *file) Size() int64 { return f.size }

func (f *file) open() (*os.File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var err error
	if f.handle == nil {
		f.handle, err = f.place.open()
	}
	return f.handle, err
}

func (f *file) ReadAt(p []byte, off int64) (int, error) {
	handle, err := f.open()
	if err != nil {
		return 0, f.report(err)
	}
	n, err := handle.ReadAt(p, off)
	if errors.Is(err, io.EOF) && off+int64(n) < f.size {
		err = f.changed()
	}
	return n, f.report(err)
}

func (f *file) changed() error {
	return &fs.PathError{Op: "read", Path: f.path, Err: errors.New("changed while it was read")}
}

// report passes on a failure of the disk, and returns it.
func (f *file) report(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		f.trouble(failure)
	}
	return err
}

// Close checks that the file is still the one that was listed, and releases the descriptor. A later
// read opens the file again.
func (f *file) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	handle := f.handle
	if f.handle = nil; handle == nil {
		return nil
	}
	now, err := handle.Stat()
	if err == nil && (now.Size() != f.size || !now.ModTime().Equal(f.listed.ModTime()) || !os.SameFile(now, f.listed)) {
		err = f.changed()
	}
	return errors.Join(f.report(err), handle.Close())
}

func (f *file) folder() string { return filepath.Dir(f.path) }

// Sibling implements part.OnDisk.
func (f *file) Sibling(name string) (part.Blob, error) {
	if !filepath.IsLocal(name) || filepath.Base(name) != name {
		return nil, fmt.Errorf("%q is not a plain file name: %w", name, fs.ErrNotExist)
	}
	path := filepath.Join(f.folder(), name)
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file: %w", name, fs.ErrNotExist)
	}
	return newFile(place{path: path}, info, f.trouble), nil
}

// A sparseFile tells its holes from its data, so that holes are never read.
type sparseFile struct{ *file }

func (s *sparseFile) Piece(off int64) (part.Blob, part.Extent) {
	end, hole := s.size, false
	if handle, err := s.open(); err == nil {
		end, hole = runAt(handle, off, s.size)
	}
	if hole {
		return part.Zeros(end - off), part.Extent{Len: end - off}
	}
	return s.file, part.Extent{Off: off, Len: end - off}
}
