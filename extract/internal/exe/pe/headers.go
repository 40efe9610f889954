package pe

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"fmt"
	"io"

	"bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

const timeAdvice = "Link and compile with /Brepro (MSVC, clang-cl, lld-link), or link with --no-insert-timestamp (GNU ld)."

var le = binary.LittleEndian

func machineNames() map[uint64]string {
	return map[uint64]string{
		pe.IMAGE_FILE_MACHINE_I386: "i386", pe.IMAGE_FILE_MACHINE_AMD64: "x86-64", pe.IMAGE_FILE_MACHINE_ARM64: "arm64",
		pe.IMAGE_FILE_MACHINE_ARM: "arm", pe.IMAGE_FILE_MACHINE_ARMNT: "thumb-2", pe.IMAGE_FILE_MACHINE_RISCV64: "riscv64",
		pe.IMAGE_FILE_MACHINE_LOONGARCH64: "loong64", 0xa641: "arm64ec",
	}
}

func machineField() header.Field { return header.Named("machine", 2, machineNames()) }
func timeField() header.Field    { return header.Time("time stamp", 4).Advise(timeAdvice) }

func address(name string) header.Field { return header.Address(name, 4) }

// hashField stands in for the time in a reproducible build.
func hashField() header.Field { return header.Bits("time stamp", 4).As(part.BuildID) }

func coffLayout(stamp header.Field) header.Layout {
	return header.Little(machineField(), header.Derived("sections", 2), stamp, address("symbol table"),
		header.Derived("symbols", 4), header.Derived("optional header size", 2), header.Bits("characteristics", 2))
}

// bigObjectLayout is the header of an object file with 32-bit section numbers (/bigobj).
func bigObjectLayout() header.Layout {
	return header.Little(header.Bytes("magic", 6), machineField(), timeField(), header.Bytes("class", 16),
		header.Unused("metadata", 16), header.Derived("sections", 4), address("symbol table"), header.Derived("symbols", 4))
}

// importLayout starts a member of an import library, which the names of a symbol and a DLL end.
func importLayout() header.Layout {
	return header.Little(header.Bytes("magic", 6), machineField(), timeField(), header.Derived("size", 4),
		header.Number("ordinal or hint", 2), header.Bits("type", 2))
}

func version(name string, size int) header.Field {
	return header.Field{Name: name, Size: size, Role: part.Producer, Form: func(data []byte, _ binary.ByteOrder) string {
		return fmt.Sprintf("%d.%d", header.Uint(data[:size/2], le), header.Uint(data[size/2:], le))
	}}
}

func optionalLayout(word int) header.Layout {
	fields := []header.Field{
		header.Bits("magic", 2), version("linker version", 2), header.Derived("code size", 4), header.Derived("data size", 4),
		header.Derived("zeroed data size", 4), address("entry point"), address("code base"),
	}
	if word == 4 {
		fields = append(fields, address("data base"))
	}
	return header.Little(append(fields,
		header.Bits("image base", word), header.Bits("section alignment", 4), header.Bits("file alignment", 4),
		version("system version", 4), version("image version", 4).As(part.Content), version("subsystem version", 4),
		header.Unused("Win32 version", 4), header.Derived("image size", 4), header.Derived("headers size", 4),
		header.Bits("checksum", 4),
		header.Named("subsystem", 2, map[uint64]string{1: "native", 2: "Windows GUI", 3: "Windows console", 10: "EFI application"}),
		header.Bits("DLL characteristics", 2), header.Number("stack reserve", word), header.Number("stack commit", word),
		header.Number("heap reserve", word), header.Number("heap commit", word), header.Unused("loader flags", 4),
		header.Number("directories", 4))...)
}

func sectionLayout() header.Layout {
	return header.Little(header.Text("name", 8), header.Derived("size", 4), address("address"), header.Derived("stored", 4),
		address("offset"), address("relocations at"), address("lines at"), header.Derived("relocations", 2),
		header.Derived("lines", 2), header.Bits("flags", 4))
}

var directoryNames = [...]string{
	"export table", "import table", "resource table", "exception table", "certificate table", "base relocation table",
	"debug directory", "architecture", "global pointer", "TLS table", "load configuration", "bound import table",
	"import address table", "delay import table", "CLR header", "reserved directory",
}

// headersPart shows the COFF and optional headers and the data directories.
func (f *file) headersPart() part.Part {
	return part.Part{Key: "headers", Shows: []part.Extent{f.headers}, Rows: part.Lazy(func() ([]part.Row, error) {
		rows := f.coff.Rows("")
		if f.optional == nil {
			return rows, nil
		}
		optional := *f.optional
		correct, err := f.checksumHolds()
		optional.SetRole("checksum", header.Checked(correct))
		rows = append(rows, optional.Rows("")...)
		for i, d := range f.directories[:f.directoryCount] {
			rows = append(rows, directoryRow(i, d))
		}
		return rows, err
	})}
}

// directoryRow shows an entry of the data directories. Its place follows from the layout, but whether
// it is there does not.
func directoryRow(index int, at part.Extent) part.Row {
	role, state := part.Linking, "present"
	if index == pe.IMAGE_DIRECTORY_ENTRY_SECURITY {
		role = part.Signature
	}
	if at.Len == 0 || at.Off == 0 {
		state = "absent"
	}
	return part.Property(directoryNames[index], role, state).Add(", ").Mark(part.Derived, fmt.Sprintf("%d bytes at %#x", at.Len, at.Off))
}

// linker names the linker of an image, as far as its habits tell.
func (f *file) linker() string {
	const gnu, microsoft = 2, 14 // lld-link always writes Microsoft's 14.0
	switch version := f.optional.Bytes("linker version"); {
	case f.directories[pe.IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR].Len > 0:
		return "" // a compiler for .NET
	case f.fromMicrosoft():
		return fmt.Sprintf("MSVC %d.%d", version[0], version[1])
	case version[0] == gnu:
		return fmt.Sprintf("GNU ld %d.%d", version[0], version[1])
	case version[0] == microsoft && version[1] == 0:
		return "lld-link"
	}
	return ""
}

// checksumHolds reports whether the image's checksum is unset or right. It is the ones' complement
// sum of the file's 16-bit words, without the field itself, plus the file's size.
func (f *file) checksumHolds() (bool, error) {
	const fieldOffset = 64
	stored, field := f.optional.Int("checksum"), f.optional.At.Off+fieldOffset
	if stored == 0 {
		return true, nil
	}
	size := f.blob.Size()
	blanked := part.Concat(part.Window(f.blob, 0, field), part.Zeros(4), part.Window(f.blob, field+4, size), part.Zeros(size%2))
	var sum uint64
	buf := make([]byte, 64<<10)
	for off := int64(0); off < blanked.Size(); off += int64(len(buf)) {
		data, err := part.View(blanked, off, min(int64(len(buf)), blanked.Size()-off), buf)
		if err != nil {
			return false, err
		}
		for i := 0; i+1 < len(data); i += 2 {
			sum += uint64(le.Uint16(data[i:]))
		}
	}
	for sum > 0xffff {
		sum = sum&0xffff + sum>>16
	}
	return uint32(sum)+uint32(size) == uint32(stored), nil
}

// stubPart shows the MS-DOS program before the PE signature, and Microsoft's "Rich" header in it.
func (f *file) stubPart(signature int64) part.Part {
	const pointerAt, stubAt, maxStub = 0x3c, 0x40, 64 << 10
	if signature < stubAt || signature > maxStub {
		return part.Part{Key: "MS-DOS stub", Shows: part.Span(0, signature), Hex: &part.Hex{Bytes: part.Stored(part.Window(f.blob, 0, signature))}}
	}
	shown := part.Span(0, signature+int64(len(peSignature)))
	return part.Part{Key: "MS-DOS stub", Reads: shown, Shows: shown, Rows: part.Lazy(func() ([]part.Row, error) {
		data, err := part.Read(f.blob, 0, signature)
		if err != nil {
			return nil, err
		}
		program, tools := richHeader(data[stubAt:])
		return append([]part.Row{
			part.Property("header", part.Content, fmt.Sprintf("%x", data[:pointerAt])),
			part.Property("PE header at", part.Derived, signature),
			part.Property("program", part.Content, header.SummaryOf(bytes.TrimRight(program, "\x00"))),
		}, tools...), nil
	})}
}

// richHeader splits the list of the tools that made the image's objects from the stub. The list
// runs from "DanS" and three zeros, masked by a key, to "Rich" and that key.
func richHeader(stub []byte) (program []byte, tools []part.Row) {
	end := bytes.LastIndex(stub, []byte("Rich"))
	if end < 0 || end+8 > len(stub) || !header.AllZero(stub[end+8:]) {
		return stub, nil
	}
	key := le.Uint32(stub[end+4:])
	opening := append(le.AppendUint32(nil, le.Uint32([]byte("DanS"))^key), bytes.Repeat(stub[end+4:end+8], 3)...)
	start := bytes.Index(stub[:end], opening)
	if start < 0 || (end-start)%8 != 0 {
		return stub, nil
	}
	for at := start + len(opening); at < end; at += 8 {
		tool, uses := le.Uint32(stub[at:])^key, le.Uint32(stub[at+4:])^key
		tools = append(tools, part.Keyed(fmt.Sprint("tool ", tool>>16)).Add(fmt.Sprintf("tool %d: ", tool>>16)).
			Mark(part.Producer, fmt.Sprint("build ", tool&0xffff)).Add(", objects: ").Mark(part.Derived, fmt.Sprint(uses)))
	}
	return stub[:start], append(tools, part.Property("tool list", part.Derived, fmt.Sprintf("at %d, key %08x", start, key)))
}

// certificateParts opens the Authenticode signatures, each of which is aligned to eight bytes.
func (f *file) certificateParts() ([]part.Part, error) {
	const maxCertificates = 64
	layout := header.Little(header.Derived("size", 4), header.Bits("revision", 2).As(part.Signature),
		header.Named("type", 2, map[uint64]string{1: "X.509", 2: "PKCS #7 signed data"}).As(part.Signature))
	table := f.directories[pe.IMAGE_DIRECTORY_ENTRY_SECURITY] // the one directory given by file offset
	var parts []part.Part
	for off := table.Off; off < table.End() && len(parts) < 2*maxCertificates; {
		h, err := layout.Read(f.blob, off)
		if err != nil {
			return parts, err
		}
		body := part.Extent{Off: h.At.End(), Len: h.Int("size") - h.At.Len}
		if body.Len < 0 || body.End() > f.blob.Size() {
			return parts, fmt.Errorf("the certificate at offset %d has a size of %d: %w", off, h.Int("size"), io.ErrUnexpectedEOF)
		}
		parts = append(parts, h.Part("certificate header"), f.image.Member("Authenticode signature", body, part.Signature))
		off += (h.Int("size") + 7) &^ 7
	}
	return parts, nil
}
