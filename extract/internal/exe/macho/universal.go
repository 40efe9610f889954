package macho

import (
	"encoding/binary"
	"fmt"
	"io"

	"bindiff/extract/internal/exe/native"
	"bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

// Universal is the format of "fat" files, which hold a Mach-O file or an archive for each CPU.
var Universal = part.Format{
	Name:    "macho-universal",
	Summary: "Apple universal binaries: the file for each architecture",
	Sniff:   sniffUniversal,
	Open:    openUniversal,
}

const (
	fatMagic, fatMagic64 = 0xcafebabe, 0xcafebabf
	// A Java class has the same magic, and then a version of at least 45.
	maxArchitectures = 44
)

func sniffUniversal(head []byte, _ part.Blob) bool {
	if len(head) < 8 {
		return false
	}
	magic, count := binary.BigEndian.Uint32(head), binary.BigEndian.Uint32(head[4:])
	return (magic == fatMagic || magic == fatMagic64) && count > 0 && count <= maxArchitectures
}

func architectureLayout(magic int64) header.Layout {
	word, end := 4, []header.Field(nil)
	if magic == fatMagic64 {
		word, end = 8, []header.Field{header.Unused("reserved", 4)}
	}
	return header.Big(append([]header.Field{
		header.Named("CPU", 4, cpuNames()), header.Bits("subtype", 4), header.Derived("offset", word),
		header.Derived("size", word), header.Number("alignment", 4),
	}, end...)...)
}

func openUniversal(blob part.Blob, _ part.Env) (*part.Opened, error) {
	top, err := header.Big(header.Bits("magic", 4), header.Derived("architectures", 4)).Read(blob, 0)
	if err != nil {
		return nil, err
	}
	rows, end, members := top.Rows(""), top.At.End(), []part.Part(nil)
	for range top.Int("architectures") {
		h, readErr := architectureLayout(top.Int("magic")).Read(blob, end)
		if readErr != nil {
			err = readErr
			break
		}
		name := header.Name(cpuNames(), uint64(h.Int("CPU")))
		rows, end = append(rows, native.Line(part.Keyed(name).Add("architecture"), h)), h.At.End()
		at := part.Clip(part.Extent{Off: h.Int("offset"), Len: h.Int("size")}, blob.Size())
		switch {
		case at.Off < end:
			err = fmt.Errorf("the %s file at offset %d overlaps the header", name, at.Off)
			continue
		case at.Len < h.Int("size"):
			err = fmt.Errorf("the %s file at offset %d: %w", name, h.Int("offset"), io.ErrUnexpectedEOF)
		}
		shown := []part.Extent{at}
		members = append(members, part.Part{Key: name, File: true, Reads: shown, Shows: shown, Member: part.Stored(part.Join(blob, shown))})
	}
	list := part.Part{Key: "architectures", Shows: part.Span(0, end), Rows: part.RowsOf(rows...)}
	return &part.Opened{Parts: append([]part.Part{list}, members...)}, err
}
