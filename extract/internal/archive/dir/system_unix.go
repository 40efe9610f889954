//go:build linux || darwin

package dir

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// readFlags does not block, in case a file has become a FIFO since it was listed.
const readFlags = os.O_RDONLY | unix.O_NONBLOCK

func systemOf(info fs.FileInfo) system {
	stat, _ := info.Sys().(*syscall.Stat_t)
	device := uint64(stat.Rdev) //nolint:unconvert // the type varies by system
	return system{
		mode: listing.Mode(stat.Mode), uid: stat.Uid, gid: stat.Gid,
		links: uint64(stat.Nlink), //nolint:unconvert // the type varies by system
		major: unix.Major(device), minor: unix.Minor(device),
		sparse: stat.Blocks*512+1<<20 < stat.Size, unallocated: stat.Blocks == 0,
	}
}

// runAt returns where the hole or the data at off ends.
func runAt(f *os.File, off, size int64) (end int64, hole bool) {
	data, err := f.Seek(off, unix.SEEK_DATA)
	switch {
	case errors.Is(err, unix.ENXIO):
		return size, true
	case err != nil:
		return size, false
	case data > off:
		return min(data, size), true
	}
	if end, err = f.Seek(off, unix.SEEK_HOLE); err != nil || end <= off {
		return size, false
	}
	return min(end, size), false
}

func attributeRows(path string) ([]part.Row, error) {
	list, err := sized(func(buf []byte) (int, error) { return unix.Llistxattr(path, buf) })
	if errors.Is(err, unix.ENOTSUP) {
		return nil, nil
	}
	var rows []part.Row
	for _, name := range slices.Sorted(strings.FieldsFuncSeq(list, func(r rune) bool { return r == 0 })) {
		value, err := sized(func(buf []byte) (int, error) { return unix.Lgetxattr(path, name, buf) })
		if err != nil {
			return rows, &fs.PathError{Op: "getxattr " + name, Path: path, Err: err}
		}
		rows = append(rows, part.Property(name, part.Attributes, strconv.Quote(value)))
	}
	return rows, err
}

// sized calls get twice: for the size, then for the bytes.
func sized(get func([]byte) (int, error)) (string, error) {
	n, err := get(nil)
	if err != nil || n == 0 {
		return "", err
	}
	buf := make([]byte, n)
	if n, err = get(buf); err != nil {
		return "", err
	}
	return string(buf[:n]), nil
}

// openBelow opens a path from an open folder, under the given name, or returns nil.
func openBelow(folder *os.File, path, name string) *os.File {
	defer runtime.KeepAlive(folder)
	fd, err := unix.Openat(int(folder.Fd()), path, readFlags|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), name)
}
