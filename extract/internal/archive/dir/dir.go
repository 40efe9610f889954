// Package dir opens what lies on disk: directories, files, links and devices. It never follows a
// link inside a directory, and never opens a device, FIFO or socket there.
package dir

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// Options says what is compared beside names and content.
type Options struct {
	Metadata   bool // mode, owner, time and link count
	Attributes bool // extended attributes, which include ACLs and capabilities
	// Trouble is told of each file that cannot be read or that changes, even if the reader goes on.
	Trouble func(*fs.PathError)
	// Inspect may add to, or rearrange, the parts of each directory.
	Inspect func(opened *part.Opened, env part.Env)

	anchors atomic.Int32 // how many have been opened
}

// Argument returns the member for a path that the user named. A link is followed, and a pipe or
// device is read to its end.
func Argument(path string, options *Options) (part.Part, error) {
	info, err := os.Stat(path)
	if err != nil {
		return part.Part{}, err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return part.Part{Key: path, External: true, Member: func(d part.Decoder) (part.Blob, error) { return drain(path, d) }}, nil
	}
	probe, err := os.Open(path)
	if err != nil {
		return part.Part{}, err
	}
	return entry(path, place{path: path}, info, options), probe.Close()
}

// sizeMayBeWrong reports whether a file has a size that the kernel gives to files which it makes up
// as they are read: 0 in /proc, and a page that takes no room in /sys.
func sizeMayBeWrong(info fs.FileInfo) bool {
	return info.Size() == 0 || info.Size() == int64(os.Getpagesize()) && systemOf(info).unallocated
}

func drain(path string, d part.Decoder) (part.Blob, error) {
	stream, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	return d.Decode(-1, func(w io.Writer) error {
		_, err := io.Copy(w, stream)
		return err
	})
}

func entry(name string, at place, info fs.FileInfo, options *Options) part.Part {
	return part.Part{
		Key: name, Label: at.path, File: true, External: true,
		Meta:   metadata(at.path, info, options),
		Member: func(d part.Decoder) (part.Blob, error) { return content(at, info, options, d) },
	}
}

func content(at place, info fs.FileInfo, options *Options, d part.Decoder) (part.Blob, error) {
	switch mode := info.Mode(); {
	case mode.IsRegular() && sizeMayBeWrong(info):
		return drain(at.path, d)
	case mode.IsRegular():
		return newFile(at, info, options.Trouble), nil
	case mode.IsDir():
		return &directory{place: at, options: options}, nil
	case mode&fs.ModeSymlink != 0:
		target, err := os.Readlink(at.path)
		return &special{kind: "symlink", text: "destination: " + target}, err
	case mode&fs.ModeDevice != 0:
		kind := "block device"
		if mode&fs.ModeCharDevice != 0 {
			kind = "character device"
		}
		system := systemOf(info)
		return &special{kind: kind, text: fmt.Sprintf("device: %d, %d", system.major, system.minor)}, nil
	case mode&fs.ModeNamedPipe != 0:
		return &special{kind: "FIFO"}, nil
	case mode&fs.ModeSocket != 0:
		return &special{kind: "socket"}, nil
	}
	return &special{kind: "irregular file"}, nil
}

// A special is a link, device, FIFO or socket: all there is to it is one line.
type special struct {
	part.Zeros
	kind, text string
}

func (s *special) Kind() string { return s.kind }

func (s *special) Open(part.Env) (*part.Opened, error) {
	opened := &part.Opened{Notes: []string{s.kind}}
	if s.text != "" {
		opened.Parts = []part.Part{{Rows: part.RowsOf(part.Row{Text: s.text})}}
	}
	return opened, nil
}

type directory struct {
	part.Zeros
	place
	options *Options
}

func (d *directory) Kind() string { return part.Directory }

func (d *directory) Open(env part.Env) (*part.Opened, error) {
	entries, parent, err := d.list(d.options)
	if err != nil {
		return nil, err
	}
	names := func(yield func(part.Row, error) bool) {
		for _, e := range entries {
			if !yield(nameRow(d.path, e.Name()), nil) {
				return
			}
		}
	}
	opened := &part.Opened{Archive: true, Parts: make([]part.Part, 1, 1+len(entries))}
	opened.Parts[0] = part.Part{Key: listing.Label, Shape: part.Listing, Rows: names}
	for _, e := range entries {
		opened.Parts = append(opened.Parts, d.member(parent.child(e.Name()), e))
	}
	if d.options.Inspect != nil {
		d.options.Inspect(opened, env)
	}
	return opened, nil
}

func (d *directory) member(at place, e fs.DirEntry) part.Part {
	info, err := e.Info()
	if err != nil {
		fail := func(part.Decoder) (part.Blob, error) { return nil, err }
		return part.Part{Key: e.Name(), Label: at.path, File: true, External: true, Member: fail}
	}
	return entry(e.Name(), at, info, d.options)
}

// nameRow is a name in a directory's file list. Names made from a build ID are keyed alike.
func nameRow(folder, name string) part.Row {
	if strings.Contains(folder, ".build-id") && listing.Family(folder+"/"+name) != "" {
		return part.Keyed("*").Mark(part.BuildID, name)
	}
	return part.Keyed(name).Mark(part.Name, name)
}

// Beside returns the names in the folder that holds a file, sorted.
func Beside(blob part.Blob) []string {
	f, ok := blob.(interface{ folder() string })
	if !ok {
		return nil
	}
	folder, err := os.Open(f.folder())
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0) // what could be read is still of use
	slices.Sort(names)
	return names
}
