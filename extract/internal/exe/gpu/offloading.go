package gpu

import (
	"bytes"
	"errors"
	"fmt"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/part"
)

const (
	offloadMagic      = "\x10\xff\x10\xad"
	offloadHeaderSize = 32
	offloadEntrySize  = 40
	maxOffloadStrings = 64
	maxOffloadString  = 4 << 10
)

// OffloadBinary is the format of LLVM's OffloadBinary class, as in a .llvm.offloading section.
var OffloadBinary = part.Format{
	Name:    "offload-binary",
	Summary: "LLVM offload binaries: an image and its properties for each target",
	Sniff:   func(head []byte, _ part.Blob) bool { return bytes.HasPrefix(head, []byte(offloadMagic)) },
	Open: func(blob part.Blob, env part.Env) (*part.Opened, error) {
		opened := &part.Opened{}
		defer declareTargets(opened)
		return opened, eachContainer(blob, env, "offload binary", func(_ part.Blob, off int64) (int64, error) {
			b := offloadBinary{section: blob, start: off}
			err := b.read()
			opened.Parts = append(opened.Parts, b.parts...)
			return b.size, err
		})
	},
}

// An offloadBinary is one container of a section. Its offsets count from its own start.
type offloadBinary struct {
	section     part.Blob
	start, size int64
	version     int
	parts       []part.Part

	// rows show the structures that have been read since the last part was made.
	rows  []part.Row
	shows []part.Extent
}

// take returns a cursor on the n bytes at off, which the caller shows.
func (b *offloadBinary) take(what string, off, n uint64) (*cursor.Cursor, error) {
	at, err := within(what, off, n, b.size)
	if err != nil {
		return nil, err
	}
	at.Off += b.start
	b.shows = append(b.shows, at)
	data, err := part.Read(b.section, at.Off, at.Len)
	return cursor.Little(data), err
}

func (b *offloadBinary) read() error {
	b.size = b.section.Size() - b.start
	header, err := b.take("the header", 0, offloadHeaderSize)
	if err != nil {
		return err
	}
	if string(header.Bytes(len(offloadMagic))) != offloadMagic {
		return errors.New("the magic is missing")
	}
	b.version = header.U32()
	size, entries, countOrSize := header.Uint(8), header.Uint(8), header.Uint(8)
	count := countOrSize
	switch {
	case size < offloadHeaderSize || size > uint64(b.size):
		return fmt.Errorf("it claims %d bytes and %d are left", size, b.size)
	case b.version == 1 && countOrSize == offloadEntrySize:
		count = 1
	case b.version != 2 || count == 0 || count > maxBundleEntries:
		return fmt.Errorf("version %d with an entry field of %d is not supported", b.version, countOrSize)
	}
	b.size = int64(size)
	b.rows = []part.Row{
		part.Property("version", part.Producer, b.version),
		part.Property("size", part.Derived, size),
		part.Property("entry offset", part.Derived, entries),
	}
	images := part.Span(b.start, offloadHeaderSize)
	for i := range count {
		image, err := b.readEntry(entries + i*offloadEntrySize)
		if err != nil {
			return err
		}
		images = append(images, image)
	}
	if err := overlap(images); err != nil {
		b.parts = nil
		return err
	}
	return nil
}

// readEntry adds the parts of the entry at off, and returns where its image lies.
func (b *offloadBinary) readEntry(off uint64) (part.Extent, error) {
	entry, err := b.take("an entry", off, offloadEntrySize)
	if err != nil {
		return part.Extent{}, err
	}
	b.rows = append(b.rows,
		part.Property("image kind", part.Producer, named(entry.U16(), "none", "object", "bitcode", "cubin", "fat binary", "PTX", "SPIR-V")),
		part.Property("offload kind", part.Producer, entry.U16()),
		part.Property("flags", part.Producer, fmt.Sprintf("%#x", entry.Uint(4))))
	values, err := b.readStrings(entry.Uint(8), entry.Uint(8))
	if err != nil {
		return part.Extent{}, err
	}
	image, err := within("the image", entry.Uint(8), entry.Uint(8), b.size)
	if err != nil {
		return part.Extent{}, err
	}
	b.rows = append(b.rows, placement("image", image))
	image.Off += b.start
	target := "image"
	for _, key := range []string{"triple", "arch"} {
		if values[key] != "" {
			target = values[key]
		}
	}
	b.parts = append(b.parts, stored(target, b.section, image), view(target+" header", b.shows, b.rows...))
	b.rows, b.shows = nil, nil
	return image, nil
}

func (b *offloadBinary) readStrings(off, count uint64) (map[string]string, error) {
	if count > maxOffloadStrings {
		return nil, fmt.Errorf("an entry claims %d strings", count)
	}
	fields := uint64(b.version) + 1 // version 2 adds the value's length
	records, err := b.take("the string table", off, count*fields*8)
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	layout := []uint64{off}
	for records.More() {
		for range fields {
			layout = append(layout, records.Uint(8))
		}
		record := layout[len(layout)-int(fields):]
		key, keyErr := b.readString(record[0])
		value, valueErr := b.readString(record[1])
		if err := errors.Join(keyErr, valueErr); err != nil {
			return nil, err
		}
		values[key] = value
		b.rows = append(b.rows, part.Property(key, part.Producer, value))
	}
	b.rows = append(b.rows, part.Property("string offsets", part.Derived, layout))
	return values, nil
}

func (b *offloadBinary) readString(off uint64) (string, error) {
	at, err := within("a string", off, 1, b.size)
	if err != nil {
		return "", err
	}
	data, err := part.Read(b.section, b.start+at.Off, min(b.size-at.Off, maxOffloadString))
	if err != nil {
		return "", err
	}
	text, _, ended := bytes.Cut(data, []byte{0})
	if !ended {
		return "", fmt.Errorf("the string at offset %d has no end", off)
	}
	b.shows = append(b.shows, part.Extent{Off: b.start + at.Off, Len: int64(len(text)) + 1})
	return string(text), nil
}

// named returns the name of an enumeration's value, or its number.
func named(value int, names ...string) string {
	if value < len(names) {
		return names[value]
	}
	return fmt.Sprint(value)
}
