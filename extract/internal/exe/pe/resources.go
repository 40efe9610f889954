package pe

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

// A resource is a leaf of the resource tree, named TYPE/NAME/LANGUAGE.
type resource struct {
	path string
	data part.Extent
}

func resourceType(id uint64) string {
	return header.Name(map[uint64]string{
		1: "CURSOR", 2: "BITMAP", 3: "ICON", 4: "MENU", 5: "DIALOG", 6: "STRING", 7: "FONTDIR", 8: "FONT", 9: "ACCELERATOR",
		10: "RCDATA", 11: "MESSAGETABLE", 12: "GROUP_CURSOR", 14: "GROUP_ICON", 16: "VERSION", 23: "HTML", 24: "MANIFEST",
	}, id)
}

func (w *walker) resources(dir part.Extent) { w.resourceDirectory(dir.Off, 0, nil) }

// resourceDirectory walks the directory at off from the tree's root.
func (w *walker) resourceDirectory(root, off int64, path []string) {
	const indirect, levels = 1 << 31, 3
	h := w.words(root+off, 4)
	if h[1] != 0 {
		w.add(w.f.stampRow(strings.Join(path, "/")+"/ time stamp", h[1]))
	}
	for i := int64(0); i < h[3]&0xffff+h[3]>>16 && w.ok(); i++ {
		entry := w.words(root+off+16+8*i, 2)
		name := fmt.Sprint(entry[0])
		if entry[0]&indirect != 0 {
			name = w.resourceName(root + entry[0]&^indirect)
		} else if len(path) == 0 {
			name = resourceType(uint64(entry[0]))
		}
		switch child := slices.Concat(path, []string{name}); {
		case entry[1]&indirect == 0:
			w.resourceLeaf(root+entry[1], strings.Join(child, "/"))
		case len(child) < levels:
			w.resourceDirectory(root, entry[1]&^indirect, child)
		case w.ok():
			w.err = fmt.Errorf("the tree at address %#x has more than %d levels", root, levels)
		}
	}
}

func (w *walker) resourceName(rva int64) string {
	data := w.bytes(rva+2, 2*int64(header.Uint(w.bytes(rva, 2), le)))
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = le.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

func (w *walker) resourceLeaf(rva int64, path string) {
	entry := w.words(rva, 4)
	data := w.locate(entry[0], entry[1])
	if w.spent += int64(len(path)); w.ok() {
		w.add(part.Keyed(path).Mark(part.Derived, fmt.Sprintf("%8d", data.Len)).Add("  code page ").
			Mark(part.Content, fmt.Sprintf("%-5d", entry[2])).Add(" ").Mark(part.Name, path))
		w.f.resources = append(w.f.resources, resource{path, data})
	}
}
