package pe

import (
	"debug/pe"
	"fmt"
	"io"
	"slices"

	"bindiff/extract/internal/bytecode/dotnet"
	"bindiff/extract/internal/codec"
	"bindiff/internal/part"
)

// open finishes an image. If that is a .NET assembly, its metadata and IL are kept out of the machine code.
func (f *file) open(views, members []part.Part) (*part.Opened, error) {
	members = append(members, f.embeddedPDBs...)
	header := f.directories[pe.IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR]
	if header.Off == 0 || header.Len == 0 {
		return f.image.Open(views, members), nil
	}
	assembly, err := dotnet.Open(dotnet.Image{
		Blob: f.blob, Header: header.Off, Locate: f.locate,
		Linker: f.optional.Bytes("linker version")[0], Deterministic: f.reproducible,
	}, f.env)
	if err != nil {
		return f.image.Open(views, members), fmt.Errorf(".NET: %w", err)
	}
	f.image.Derived(".NET metadata and IL", assembly.Claimed...)
	opened := f.image.Open(slices.Concat(views, assembly.Views), slices.Concat(assembly.Members, members))
	if assembly.OnlyIL {
		opened.Code, opened.Generator = part.VirtualMachine, assembly.Generator
	}
	return opened, nil
}

// embeddedPDB reads the debug entry that holds a portable PDB: "MPDB", its size, and a deflate stream.
func (w *walker) embeddedPDB(rva, size int64) {
	const headerSize = 8
	header, at := w.words(rva, headerSize/4), w.locate(rva+headerSize, max(size-headerSize, 0))
	member := w.f.image.Member("embedded PDB", at, part.Plain)
	member.Encoding = part.RowsOf(part.Property("magic", part.Content, fmt.Sprintf("%#x", header[0])), part.Property("size", part.Derived, header[1]))
	member.Member = func(d part.Decoder) (part.Blob, error) {
		return d.Decode(header[1], func(out io.Writer) error {
			_, err := codec.Deflate.Exactly(out, part.Window(w.f.blob, at.Off, at.Len), header[1], d.Limits())
			return err
		})
	}
	w.f.embeddedPDBs = append(w.f.embeddedPDBs, member)
}
