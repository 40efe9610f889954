package gpu

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bindiff/internal/part"
)

// BundleMagic starts a plain offload bundle. It also starts the name of each section of an
// -fgpu-rdc object that holds one entry, where the entry's ID follows it.
const BundleMagic = "__CLANG_OFFLOAD_BUNDLE__"

const (
	bundleHeaderSize = int64(len(BundleMagic) + 8)
	bundleRecordSize = 24
	maxBundleEntries = 1 << 12 // there are fewer than a hundred targets
	maxEntryID       = 1 << 10
)

// Bundle is the format of clang-offload-bundler, as in a .hip_fatbin section.
var Bundle = part.Format{
	Name:    "offload-bundle",
	Summary: "HIP and OpenMP offload bundles, plain or compressed: a code object for each target",
	Sniff: func(head []byte, _ part.Blob) bool {
		return bytes.HasPrefix(head, []byte(BundleMagic)) || isCompressedBundle(head)
	},
	Open: func(blob part.Blob, env part.Env) (*part.Opened, error) {
		measure := func(rest part.Blob) (int64, error) {
			if startsCompressed(rest) {
				c, err := readCompressedBundle(rest, env)
				return c.size(), err
			}
			b, err := readBundle(rest)
			return b.size(), err
		}
		return openSection(blob, env, "bundle", measure, func(one part.Blob) (*part.Opened, error) {
			if startsCompressed(one) {
				return openCompressedBundle(one, env)
			}
			return openBundle(one)
		})
	},
}

type bundle struct {
	headerSize int64 // up to the end of the last whole record
	entries    []bundleEntry
}

type bundleEntry struct {
	id      string
	payload part.Extent
}

// size is where the bundle ends; it records no size of its own.
func (b *bundle) size() int64 {
	size := b.headerSize
	for _, entry := range b.entries {
		size = max(size, entry.payload.End())
	}
	return size
}

// readBundle reads the header of the plain bundle that blob starts with, as far as it is sound.
func readBundle(blob part.Blob) (bundle, error) {
	header, err := part.Read(blob, 0, bundleHeaderSize)
	if err != nil {
		return bundle{}, err
	}
	if !bytes.HasPrefix(header, []byte(BundleMagic)) {
		return bundle{}, errors.New("the magic is missing")
	}
	count := binary.LittleEndian.Uint64(header[len(BundleMagic):])
	if count > maxBundleEntries {
		return bundle{}, fmt.Errorf("the header claims %d entries", count)
	}
	b := bundle{headerSize: bundleHeaderSize}
	for range count {
		entry, err := readBundleEntry(blob, b.headerSize)
		if err != nil {
			return b, err
		}
		b.entries = append(b.entries, entry)
		b.headerSize += bundleRecordSize + int64(len(entry.id))
	}
	return b, nil
}

func readBundleEntry(blob part.Blob, off int64) (bundleEntry, error) {
	record, err := part.Read(blob, off, bundleRecordSize)
	if err != nil {
		return bundleEntry{}, err
	}
	le := binary.LittleEndian
	idSize := le.Uint64(record[16:])
	if idSize > maxEntryID {
		return bundleEntry{}, fmt.Errorf("the entry at offset %d claims an ID of %d bytes", off, idSize)
	}
	id, err := part.Read(blob, off+bundleRecordSize, int64(idSize))
	if err != nil {
		return bundleEntry{}, err
	}
	payload, err := within("the code for "+Target(string(id)), le.Uint64(record), le.Uint64(record[8:]), blob.Size())
	return bundleEntry{string(id), payload}, err
}

func openBundle(blob part.Blob) (*part.Opened, error) {
	b, err := readBundle(blob)
	var ids, layout []part.Row
	header := part.Span(0, b.headerSize)
	taken := slices.Clone(header)
	var members []part.Part
	for i, entry := range b.entries {
		ids = append(ids, part.Keyed(Target(entry.id)).Add(entry.id))
		layout = append(layout, placement(fmt.Sprint("entry ", i+1), entry.payload))
		taken = append(taken, entry.payload)
		if entry.payload.Len > 0 {
			members = append(members, stored(Target(entry.id), blob, entry.payload))
		}
	}
	targets := view("targets", header, ids...)
	targets.Role = part.Producer // the targets are the compiler's flags, spelled its way
	opened := &part.Opened{Parts: []part.Part{targets}}
	if overlapping := overlap(taken); overlapping != nil {
		members, err = nil, errors.Join(err, overlapping)
	}
	opened.Parts = append(append(opened.Parts, members...), view("layout", header, layout...))
	declareTargets(opened)
	return opened, err
}

// Target returns what an entry ID of the form KIND-TRIPLE[-TARGET] is code for: "gfx90a:xnack+",
// "host", or the whole ID if it names no processor.
func Target(id string) string {
	if strings.HasPrefix(id, "host-") {
		return "host"
	}
	// The triple has three or four fields, and a processor's name may hold dashes itself.
	for _, prefix := range []string{"-gfx", "-sm_"} {
		if at := strings.Index(id, prefix); at >= 0 {
			return id[at+1:]
		}
	}
	return id
}
