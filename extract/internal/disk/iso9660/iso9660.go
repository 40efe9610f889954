// Package iso9660 opens ISO 9660 images (ECMA-119) with the Rock Ridge and Joliet extensions.
package iso9660

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"bindiff/extract/internal/kit/filesys"
	h "bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// Format is the ISO 9660 image.
var Format = part.Format{
	Name:    "iso9660",
	Summary: "ISO 9660 images with Rock Ridge and Joliet: volume descriptors, file lists, files",
	Sniff: func(_ []byte, blob part.Blob) bool {
		if blob.Size() < (firstDescriptor+1)*sector {
			return false
		}
		start, err := part.Read(blob, firstDescriptor*sector, 6)
		return err == nil && string(start[1:]) == magic
	},
	Open: open,
}

var le = binary.LittleEndian

const (
	sector          = 2048
	firstDescriptor = 16
	maxDescriptors  = 64
	magic           = "CD001"

	typePrimary       = 1
	typeSupplementary = 2
	typeEnd           = 255

	timeAdvice = "Set SOURCE_DATE_EPOCH for xorriso, and clamp the files' times or pass --set_all_file_dates."
)

var advice = listing.Advice{Time: timeAdvice, Owner: "Pass -r, or -uid 0 -gid 0.", Mode: "Pass -r, which sets uniform permissions."}

// bothOrders is a number that is stored little-endian and then big-endian (7.2.3, 7.3.3).
func bothOrders(name string, size int) h.Field {
	return h.Field{Name: name, Size: 2 * size, Role: part.Derived, Form: func(data []byte, _ binary.ByteOrder) string {
		little, big := h.Uint(data[:size], le), h.Uint(data[size:], binary.BigEndian)
		if little != big {
			return fmt.Sprintf("%d, but big-endian %d", little, big)
		}
		return fmt.Sprint(little)
	}}
}

// text is a descriptor's string, which Joliet writes in UCS-2.
func text(name string, size int, joliet bool) h.Field {
	field := h.Padded(name, size, ' ')
	if plain := field.Form; joliet {
		field.Form = func(data []byte, order binary.ByteOrder) string {
			narrow := make([]byte, 0, len(data))
			for pair := range slices.Chunk(data, 2) {
				if len(pair) == 2 && pair[0] != 0 {
					return plain(data, order)
				}
				narrow = append(narrow, pair[len(pair)-1])
			}
			return plain(narrow, order)
		}
	}
	return field
}

func date(name string) h.Field { return h.Text(name, 17).As(part.Timestamp).Advise(timeAdvice) }

// volumeLayout is that of a primary or supplementary volume descriptor (8.4, 8.5).
func volumeLayout(joliet bool) h.Layout {
	return h.Little(
		h.Number("type", 1), h.Text("magic", 5), h.Number("version", 1), h.Bits("flags", 1),
		text("system", 32, joliet), text("volume", 32, joliet), h.Unused("unused", 8), bothOrders("blocks", 4), h.Text("character set", 32),
		bothOrders("volumes in set", 2).As(part.Content), bothOrders("number in set", 2).As(part.Content),
		bothOrders("block size", 2).As(part.Content), bothOrders("path table size", 4),
		h.Derived("path table", 4), h.Derived("second path table", 4),
		h.Bytes("big-endian path table", 4).As(part.Derived), h.Bytes("second big-endian path table", 4).As(part.Derived),
		h.Bytes("root record", 2), bothOrders("root block", 4), bothOrders("root size", 4),
		h.Field{Name: "root time", Size: 7, Role: part.MTime, Advice: timeAdvice, Form: func(data []byte, _ binary.ByteOrder) string { return stampText(data) }},
		h.Bytes("root flags", 9),
		text("volume set", 128, joliet), text("publisher", 128, joliet),
		text("preparer", 128, joliet).As(part.Producer), text("application", 128, joliet).As(part.Producer),
		text("copyright file", 37, joliet), text("abstract file", 37, joliet), text("bibliography file", 37, joliet),
		date("created"), date("modified"), date("expires"), date("effective"),
		h.Number("structure version", 1), h.Unused("reserved", 1), h.Padded("application use", 512, ' '), h.Unused("end", 653),
	)
}

var bootLayout = h.Little(
	h.Number("type", 1), h.Text("magic", 5), h.Number("version", 1), h.Text("boot system", 32), h.Text("boot ID", 32),
	h.Derived("catalog block", 4), h.Unused("unused", 1973))

// An image is the trees of a volume being walked. They share the files' data.
type image struct {
	*filesys.Tree
	blob        part.Blob
	catalog     int64                  // the offset of El Torito's boot catalog, or 0
	directories map[int64]bool         // by offset, so that none is walked twice
	files       map[part.Extent]string // the first name of each file's data
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	m := &image{Tree: filesys.NewTree(blob, env.Limits()), blob: blob, directories: map[int64]bool{}, files: map[part.Extent]string{}}
	views, trees, err := m.readDescriptors()
	if len(trees) == 0 {
		return &part.Opened{Parts: views}, errors.Join(err, errors.New("no primary volume descriptor"))
	}
	m.Fail("volume descriptors", err)
	// The tree with the best names gives the files theirs.
	slices.SortStableFunc(trees, func(a, b *tree) int { return b.rank() - a.rank() })
	for i, t := range trees {
		views = append(views, t.pathTables())
		if i == 0 {
			t.list = m.List
			t.walkRoot()
			continue
		}
		var entries []*filesys.Entry
		t.list, t.secondary = func(e *filesys.Entry) {
			entries = append(entries, e)
			m.Fail(e.Name, limits.Check(limits.Members, "members", int64(len(entries)), env.Limits().Members))
		}, true
		t.walkRoot()
		list := listing.View(len(entries), func(i int) (listing.Entry, error) { return entries[i].Entry, nil }, advice)
		list.Key = t.name + " " + list.Key
		views = append(views, list)
	}
	end := int64(le.Uint32(trees[0].volume.Bytes("blocks"))) * sector
	return m.Opened(advice, sector, slices.Concat(views,
		filesys.Unnamed("system area", blob, part.Extent{Len: firstDescriptor * sector}),
		m.bootImages(),
		filesys.Unnamed("data after the volume", blob, part.Extent{Off: end, Len: blob.Size()}))...)
}

func (m *image) readDescriptors() (views []part.Part, trees []*tree, err error) {
	for off := int64(firstDescriptor * sector); off < (firstDescriptor+maxDescriptors)*sector; off += sector {
		descriptor, err := bootLayout.Read(m.blob, off)
		if err != nil {
			return views, trees, err
		}
		if string(descriptor.Bytes("magic")) != magic {
			return views, trees, fmt.Errorf("no volume descriptor at offset %d", off)
		}
		switch kind := descriptor.Int("type"); kind {
		case typeEnd:
			return views, trees, nil
		case typePrimary, typeSupplementary:
			t := &tree{image: m, name: "primary", joliet: kind == typeSupplementary && string(descriptor.Data[88:90]) == "%/"}
			if t.joliet {
				t.name = "Joliet"
			} else if kind == typeSupplementary {
				t.name = "supplementary"
			}
			if t.volume, err = volumeLayout(t.joliet).Read(m.blob, off); err != nil {
				return views, trees, err
			}
			t.detectRockRidge()
			views, trees = append(views, t.volume.Part(t.name+" volume descriptor")), append(trees, t)
		default:
			views, m.catalog = append(views, descriptor.Part("boot record")), descriptor.Int("catalog block")*sector
		}
	}
	return views, trees, nil
}

// bootImages returns El Torito's catalog and the images that it lists, where no directory names them.
func (m *image) bootImages() []part.Part {
	const entrySize, bootable, virtualSector = 32, 0x88, 512
	catalog, err := part.Read(m.blob, m.catalog, sector)
	if err != nil || m.catalog == 0 {
		return nil
	}
	named := map[int64]bool{}
	for at := range m.files {
		named[at.Off] = true
	}
	var images []part.Part
	add := func(key string, at part.Extent) {
		if !named[at.Off] {
			images, named[at.Off] = append(images, filesys.Unnamed(key, m.blob, at)...), true
		}
	}
	add("boot catalog", part.Extent{Off: m.catalog, Len: sector})
	for off := entrySize; off < sector; off += entrySize {
		if entry := catalog[off:]; entry[0] == bootable {
			at := part.Extent{Off: int64(le.Uint32(entry[8:])) * sector, Len: int64(le.Uint16(entry[6:])) * virtualSector}
			add(fmt.Sprint("boot image of entry ", off/entrySize), at)
		}
	}
	return images
}

// pathTables sums up the tables that repeat the directories' places.
func (t *tree) pathTables() part.Part {
	size := int64(le.Uint32(t.volume.Bytes("path table size")))
	view := part.Part{Key: t.name + " path tables"}
	for _, block := range []int64{t.volume.Int("path table"), int64(binary.BigEndian.Uint32(t.volume.Bytes("big-endian path table")))} {
		at := part.Clip(part.Extent{Off: block * sector, Len: size}, t.blob.Size())
		t.Place(view.Key, at)
		view.Shows = append(view.Shows, at)
	}
	view.Rows = part.Lazy(func() ([]part.Row, error) {
		summary, err := h.Summary(part.Join(t.blob, view.Shows))
		return []part.Row{part.Property("tables", part.Derived, summary)}, err
	})
	return view
}
