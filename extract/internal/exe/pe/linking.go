package pe

import (
	"fmt"

	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/program"
	"bindiff/internal/part"
)

// imports reads the import directory: for each DLL, a lookup table and the slots that the loader fills.
func (w *walker) imports(dir part.Extent) {
	for at := dir.Off; w.ok(); at += 20 {
		entry := w.words(at, 5)
		lookup, stamp, name, slots := entry[0], entry[1], entry[3], entry[4]
		if name == 0 {
			return
		}
		if lookup == 0 {
			lookup = slots
		}
		w.library(name, stamp, lookup, slots)
	}
}

// delayedImports reads the imports that are bound on first use.
func (w *walker) delayedImports(dir part.Extent) {
	const relative = 1 // without this attribute the pointers are absolute, as Visual C++ 6 wrote them
	for at := dir.Off; w.ok(); at += 32 {
		entry := w.words(at, 8)
		if entry[1] == 0 || entry[0]&relative == 0 {
			return
		}
		w.library(entry[1], entry[7], entry[4], entry[3])
	}
}

func (w *walker) library(nameAt, stamp, lookup, slots int64) {
	dll, word := w.text(nameAt), int64(w.f.word)
	w.add(part.Keyed(dll).Mark(part.Linking, dll))
	if stamp != 0 {
		w.add(part.Property(dll+" bound at", part.Timestamp, header.UnixTime(stamp)))
	}
	for off := int64(0); w.ok(); off += word {
		entry := header.Uint(w.peek(lookup+off, word), le)
		if entry == 0 {
			if w.bytes(slots+off, word); lookup != slots {
				w.bytes(lookup, off+word)
			}
			w.f.image.Carve("import address table", program.Slots, w.locate(slots, off))
			return
		}
		name := fmt.Sprintf("ordinal %d", uint16(entry))
		if byOrdinal := entry>>(8*word-1) != 0; !byOrdinal {
			hint := int64(uint32(entry))
			w.bytes(hint, 2)
			name = w.text(hint + 2)
		}
		w.add(part.Keyed(name).Add("  ").Mark(part.Linking, name))
		w.f.image.AddFixup(program.Fixup{Addr: w.f.base + uint64(slots+off), Size: uint8(word)}, name)
	}
}

// exports reads the export directory. Addresses are left to the comparison of the code.
func (w *walker) exports(dir part.Extent) {
	h := w.words(dir.Off, 10)
	firstOrdinal, count, named, addressesAt, namesAt, ordinalsAt := h[4], h[5], h[6], h[7], h[8], h[9]
	w.add(w.f.stampRow("time stamp", h[1]))
	w.add(part.Property("version", part.Content, fmt.Sprintf("%d.%d", uint16(h[2]), h[2]>>16)))
	w.add(part.Property("name", part.Plain, w.text(h[3])))
	if count == 0 {
		return
	}
	names := map[int64][]string{}
	for i := int64(0); i < named && w.ok(); i++ {
		index := int64(header.Uint(w.bytes(ordinalsAt+2*i, 2), le))
		names[index] = append(names[index], w.text(w.words(namesAt+4*i, 1)[0]))
	}
	for i := int64(0); i < count && w.ok(); i++ {
		rva, target := w.words(addressesAt+4*i, 1)[0], ""
		if rva == 0 {
			continue
		}
		if rva >= dir.Off && rva < dir.End() {
			target = " forwarded to " + w.text(rva)
		}
		if names[i] == nil {
			names[i] = []string{fmt.Sprint("ordinal ", firstOrdinal+i)}
		}
		for _, name := range names[i] {
			w.spent += int64(len(target))
			// An ordinal is a place in the sorted list, which moves when another export comes or goes.
			w.add(part.Keyed("export "+name).Mark(part.Exports, name+target).Add(" @").Mark(part.Derived, fmt.Sprint(firstOrdinal+i)))
			if target == "" {
				w.f.image.AddExport(name, w.f.base+uint64(rva))
			}
		}
	}
}
