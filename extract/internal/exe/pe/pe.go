// Package pe opens Windows executables and object files, as Microsoft's "PE Format" describes
// them. debug/pe gives only constants here: it hides the stub, the padding and where it has read.
package pe

import (
	"bytes"
	"cmp"
	"debug/pe"
	"errors"
	"fmt"
	"slices"

	"bindiff/extract/internal/exe/native"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/program"
	"bindiff/extract/internal/program/arch"
	"bindiff/internal/part"
)

// Format is the format of images: programs, DLLs, drivers and EFI applications.
var Format = part.Format{
	Name:    "pe",
	Summary: "Windows and EFI executables: headers, imports, exports, resources, signatures, code by function",
	Sniff:   func(head []byte, blob part.Blob) bool { return signatureOffset(head, blob) > 0 },
	Open:    openImage,
}

const peSignature = "PE\x00\x00"

// signatureOffset returns where the MS-DOS header says that the PE signature is, if it is there.
func signatureOffset(head []byte, blob part.Blob) int64 {
	const pointerAt = 0x3c
	if len(head) < pointerAt+4 || !bytes.HasPrefix(head, []byte("MZ")) {
		return 0
	}
	off := int64(le.Uint32(head[pointerAt:]))
	if signature, _ := part.Read(blob, off, 4); string(signature) != peSignature {
		return 0
	}
	return off
}

// file is an image or an object file.
type file struct {
	blob  part.Blob
	env   part.Env
	image *native.File

	coff, optional *header.Header // optional is nil in an object file
	headers        part.Extent
	word           int
	base           uint64 // what relative addresses count from
	reproducible   bool
	id             string                           // the GUID of its PDB, in hex
	directories    [len(directoryNames)]part.Extent // by relative address
	directoryCount int

	sections  []section
	symbols   symbolTable
	resources []resource
	unloaded  []part.Region // debug data after the sections

	embeddedPDBs []part.Part
}

func newFile(blob part.Blob, env part.Env, coff *header.Header) *file {
	f := &file{blob: blob, env: env, coff: coff, headers: coff.At, word: 8}
	m := arch.ForPE(uint16(coff.Int("machine")))
	if m == arch.I386 || m == arch.Thumb {
		f.word = 4
	}
	f.image = native.NewFile(program.Program{Blob: blob, Arch: m, Order: le, WordSize: f.word}, env)
	return f
}

func openImage(blob part.Blob, env part.Env) (*part.Opened, error) {
	head, _ := part.Read(blob, 0, min(blob.Size(), part.HeadSize)) // nil has no signature
	signature := signatureOffset(head, blob)
	coff, err := coffLayout(timeField()).Read(blob, signature+int64(len(peSignature)))
	if err != nil {
		return nil, fmt.Errorf("COFF header: %w", err)
	}
	f := newFile(blob, env, coff)
	err = f.readOptionalHeader()
	parts := []part.Part{f.stubPart(signature), f.headersPart()}
	if err != nil {
		return &part.Opened{Parts: parts}, fmt.Errorf("optional header: %w", err)
	}
	tables, tablesErr := f.readTables(coff.At.End()+coff.Int("optional header size"), shortSymbol)
	f.image.Sparse = f.symbols.count() == 0
	directories, directoriesErr := f.directoryParts()
	certificates, certificatesErr := f.certificateParts()
	opened, managedErr := f.open(slices.Concat(parts, tables, directories), slices.Concat(f.members(), certificates))
	opened.Traits = f.traits(directories)
	opened.ID, opened.Generator = f.id, cmp.Or(opened.Generator, f.linker())
	return opened, errors.Join(tablesErr, directoriesErr, certificatesErr, managedErr)
}

func (f *file) readOptionalHeader() error {
	const magic32, magic64 = "\x0b\x01", "\x0b\x02"
	magic, err := part.Read(f.blob, f.coff.At.End(), 2)
	if f.word = map[string]int{magic32: 4, magic64: 8}[string(magic)]; f.word == 0 {
		return errors.Join(err, fmt.Errorf("unknown magic %x at offset %d", magic, f.coff.At.End()))
	}
	if f.optional, err = optionalLayout(f.word).Read(f.blob, f.coff.At.End()); err != nil {
		return err
	}
	f.headers.Len += f.optional.At.Len
	f.base = header.Uint(f.optional.Bytes("image base"), le)
	table, err := part.Read(f.blob, f.headers.End(), 8*min(f.optional.Int("directories"), int64(len(f.directories))))
	for entry := range slices.Chunk(table, 8) {
		f.directories[f.directoryCount] = part.Extent{Off: int64(le.Uint32(entry)), Len: int64(le.Uint32(entry[4:]))}
		f.directoryCount++
	}
	f.headers.Len += int64(len(table))
	f.image.WordSize = f.word
	f.image.Absolute = f.directories[pe.IMAGE_DIRECTORY_ENTRY_BASERELOC].Len == 0 &&
		f.coff.Int("characteristics")&pe.IMAGE_FILE_RELOCS_STRIPPED != 0
	return err
}

// directoryParts walks the data directories, and returns the views of those that have one.
func (f *file) directoryParts() ([]part.Part, error) {
	if f.reproducible = f.isReproducible(f.directories[pe.IMAGE_DIRECTORY_ENTRY_DEBUG]); f.reproducible {
		f.coff, _ = coffLayout(hashField()).Read(f.blob, f.coff.At.Off) // it has been read before
	}
	var parts []part.Part
	var errs []error
	for _, d := range []struct {
		index int
		walk  func(*walker, part.Extent)
	}{
		{pe.IMAGE_DIRECTORY_ENTRY_DEBUG, (*walker).debugDirectory},
		{pe.IMAGE_DIRECTORY_ENTRY_IMPORT, (*walker).imports},
		{pe.IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT, (*walker).delayedImports},
		{pe.IMAGE_DIRECTORY_ENTRY_EXPORT, (*walker).exports},
		{pe.IMAGE_DIRECTORY_ENTRY_RESOURCE, (*walker).resources},
		{pe.IMAGE_DIRECTORY_ENTRY_BASERELOC, (*walker).baseRelocations},
		{pe.IMAGE_DIRECTORY_ENTRY_EXCEPTION, (*walker).functionTable},
		{pe.IMAGE_DIRECTORY_ENTRY_LOAD_CONFIG, (*walker).guardTables},
	} {
		name, dir, w := directoryNames[d.index], f.directories[d.index], &walker{f: f}
		if dir.Off == 0 || dir.Len == 0 || f.isLeftOut(dir.Off) {
			continue
		}
		if d.walk(w, dir); w.err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", name, w.err))
		}
		f.image.Derived(name, w.read...)
		if len(w.rows) > 0 {
			view := part.Part{Key: name, Rows: part.RowsOf(w.rows...)}
			if d.index == pe.IMAGE_DIRECTORY_ENTRY_RESOURCE {
				view.Shape = part.Listing
			}
			parts = append(parts, view)
		}
	}
	if entry := f.optional.Int("entry point"); entry != 0 {
		f.image.AddEntry("entry point", f.base+uint64(entry))
	}
	return parts, errors.Join(errs...)
}

// members returns the resources, and the debug data after the sections.
func (f *file) members() []part.Part {
	var parts []part.Part
	for _, r := range f.resources {
		member := f.image.Member(r.path, r.data, part.Plain)
		member.File = true
		parts = append(parts, member)
	}
	for _, region := range f.unloaded {
		parts = append(parts, f.image.Member(region.Name+" data", region.Extent, part.Plain))
	}
	return parts
}
