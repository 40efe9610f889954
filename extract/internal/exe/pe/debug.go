package pe

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"

	"bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

// Types of entries in the debug directory.
const (
	debugCodeView    = 2
	debugFeatures    = 12
	debugLayout      = 13 // POGO: where the linker put each group of sections
	debugRepro       = 16
	debugEmbeddedPDB = 17
	debugPDBChecksum = 19
	debugEntrySize   = 28
)

const (
	pathAdvice = "Link with /PDBALTPATH:%_PDB% to record only the PDB's name."
	guidAdvice = "Link with /Brepro, which derives the PDB's GUID from the content."
)

func debugTypeName(typ int64) string {
	return header.Name(map[uint64]string{
		1: "COFF", debugCodeView: "CodeView", 3: "frame pointer omission", 4: "miscellaneous", debugFeatures: "compiler features",
		debugLayout: "section groups", 14: "incremental code generation", debugRepro: "reproducible build",
		debugEmbeddedPDB: "embedded PDB", debugPDBChecksum: "PDB checksum", 20: "extended DLL characteristics",
	}, uint64(typ))
}

// isReproducible reports whether the debug directory declares the time stamps to be a hash.
func (f *file) isReproducible(dir part.Extent) bool {
	w := &walker{f: f}
	for at := dir.Off; at+debugEntrySize <= dir.End() && w.ok(); at += debugEntrySize {
		if w.words(at, 7)[3] == debugRepro {
			return true
		}
	}
	return false
}

// stampRow shows a time stamp, which in a reproducible build is a hash of the content.
func (f *file) stampRow(name string, stamp int64) part.Row {
	if f.reproducible {
		return part.Property(name, part.BuildID, fmt.Sprintf("%#x", stamp))
	}
	return part.Property(name, part.Timestamp, header.UnixTime(stamp)).Advise(timeAdvice)
}

func (w *walker) debugDirectory(dir part.Extent) {
	for at := dir.Off; at+debugEntrySize <= dir.End() && w.ok(); at += debugEntrySize {
		entry := w.words(at, 7)
		typ, size, rva, offset := entry[3], entry[4], entry[5], entry[6]
		name := debugTypeName(typ)
		w.add(w.f.stampRow(name+" time stamp", entry[1]))
		w.add(part.Property(name+" version", part.Content, fmt.Sprintf("%d.%d", uint16(entry[2]), entry[2]>>16)))
		if size == 0 {
			continue
		}
		if rva == 0 { // not loaded: it lies after the sections
			w.f.unloaded = append(w.f.unloaded, part.Region{Name: name, Extent: part.Clip(part.Extent{Off: offset, Len: size}, w.f.blob.Size())})
			continue
		}
		if typ == debugEmbeddedPDB {
			w.embeddedPDB(rva, size)
			continue
		}
		w.debugData(name, typ, w.bytes(rva, size))
	}
}

func (w *walker) debugData(name string, typ int64, data []byte) {
	role := part.Content
	switch {
	case typ == debugCodeView && len(data) >= 24 && bytes.HasPrefix(data, []byte("RSDS")):
		w.codeView(data)
		return
	case typ == debugRepro || typ == debugPDBChecksum:
		role = part.BuildID
	case typ == debugLayout || typ == debugFeatures:
		role = part.Derived
	}
	w.add(part.Property(name, role, header.SummaryOf(data)))
}

// codeView shows the GUID, age and path that lead to the PDB.
func (w *walker) codeView(data []byte) {
	guid := data[4:20]
	w.f.id = hex.EncodeToString(guid)
	text := fmt.Sprintf("%08X-%04X-%04X-%X-%X", le.Uint32(guid), le.Uint16(guid[4:]), le.Uint16(guid[6:]), guid[8:10], guid[10:])
	// Microsoft's linker makes a random GUID, of version 4; others make a hash.
	random := !w.f.reproducible && guid[7]>>4 == 4 && binary.BigEndian.Uint16(guid[8:])>>14 == 2 && w.f.fromMicrosoft()
	if random {
		w.add(part.Property("PDB GUID", part.RandomID, text).Advise(guidAdvice))
	} else {
		w.add(part.Property("PDB GUID", part.BuildID, text))
	}
	w.add(part.Property("PDB age", part.RandomID, le.Uint32(data[20:])).Advise("Delete the PDB before linking: its age counts the links."))
	w.add(part.Property("PDB path", part.Plain, string(bytes.TrimRight(data[24:], "\x00"))).Advise(pathAdvice))
}

// fromMicrosoft reports whether the stub has the tool list that only Microsoft's linker writes.
func (f *file) fromMicrosoft() bool {
	stub, _ := part.Read(f.blob, 0, min(f.headers.Off, part.HeadSize)) // nil has no list
	_, tools := richHeader(stub)
	return tools != nil
}
