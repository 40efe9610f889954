// Package gpu opens the containers in which compilers embed GPU code: clang's offload bundles,
// LLVM's offload binaries and NVIDIA's fat binaries. Each is a format, whether it is a section of
// an ELF file or a file of its own, and its members are the code objects, named by their target.
//
// No view names two targets, so a report names only the targets whose code differs.
package gpu

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// eachContainer calls read at the start of each container in a section. Containers follow one
// another with zeros between them; read returns the size of the one that rest starts with.
func eachContainer(blob part.Blob, env part.Env, noun string, read func(rest part.Blob, off int64) (int64, error)) error {
	var buf [4096]byte // the widest alignment that compilers use
	for off, count := int64(0), int64(1); off < blob.Size(); {
		data, err := part.View(blob, off, min(blob.Size()-off, int64(len(buf))), buf[:])
		if err != nil {
			return err
		}
		rest := bytes.TrimLeft(data, "\x00")
		if off += int64(len(data) - len(rest)); len(rest) == 0 {
			continue
		}
		if err := limits.Check(limits.Members, "members", count, env.Limits().Members); err != nil {
			return err
		}
		size, err := read(part.Window(blob, off, blob.Size()-off), off)
		if err != nil {
			return fmt.Errorf("%s at offset %d: %w", noun, off, err)
		}
		off, count = off+size, count+1
	}
	return nil
}

// openSection opens a blob of containers. With only one, its parts are those that open gives;
// otherwise each container is a member, numbered since it has no name.
func openSection(blob part.Blob, env part.Env, noun string, measure func(part.Blob) (int64, error),
	open func(part.Blob) (*part.Opened, error),
) (*part.Opened, error) {
	var places []part.Extent
	err := eachContainer(blob, env, noun, func(rest part.Blob, off int64) (int64, error) {
		size, err := measure(rest)
		places = append(places, part.Extent{Off: off, Len: size})
		return size, err
	})
	if len(places) == 1 {
		return open(blob) // which meets the same damage, and keeps what precedes it
	}
	opened := &part.Opened{}
	for i, at := range places {
		if at.Len > 0 {
			opened.Parts = append(opened.Parts, stored(fmt.Sprintf("%s %d", noun, i+1), blob, at))
		}
	}
	return opened, err
}

var processorName = regexp.MustCompile(`\b(gfx|sm_|compute_)[0-9][0-9a-z]*`)

// declareTargets says which GPU each part is for. Every container here keys its parts by that.
func declareTargets(opened *part.Opened) {
	opened.Targets = map[string]string{}
	for _, p := range opened.Parts {
		opened.Targets[p.Key] = processorName.FindString(p.Key)
	}
}

// stored is the member that lies verbatim at the given place.
func stored(key string, blob part.Blob, at part.Extent) part.Part {
	extents := []part.Extent{at}
	return part.Part{Key: key, Reads: extents, Shows: extents, Member: part.Stored(part.Window(blob, at.Off, at.Len))}
}

// view is the part whose rows show the given bytes.
func view(key string, shows []part.Extent, rows ...part.Row) part.Part {
	return part.Part{Key: key, Reads: shows, Shows: shows, Rows: part.RowsOf(rows...)}
}

// within returns the extent of size bytes at off, or an error if they do not fit in limit bytes.
func within(what string, off, size uint64, limit int64) (part.Extent, error) {
	if off > uint64(limit) || size > uint64(limit)-off {
		return part.Extent{}, fmt.Errorf("%s, %d bytes at offset %d, runs past the end at %d", what, size, off, limit)
	}
	return part.Extent{Off: int64(off), Len: int64(size)}, nil
}

// overlap returns an error if two of the extents share a byte.
func overlap(extents []part.Extent) error {
	extents = slices.DeleteFunc(slices.Clone(extents), func(e part.Extent) bool { return e.Len == 0 })
	slices.SortFunc(extents, func(a, b part.Extent) int { return int(a.Off - b.Off) })
	for i := 1; i < len(extents); i++ {
		if extents[i].Off < extents[i-1].End() {
			return fmt.Errorf("an entry overlaps what precedes it at offset %d", extents[i].Off)
		}
	}
	return nil
}

// placement is the row that says where something lies.
func placement(name string, at part.Extent) part.Row {
	return part.Property(name, part.Derived, fmt.Sprintf("%d bytes at offset %d", at.Len, at.Off))
}
