package pe

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/program"
	"bindiff/extract/internal/program/arch"
	"bindiff/internal/part"
)

// Object is the format of COFF object files, and of the members of import libraries.
var Object = part.Format{
	Name:    "coff",
	Summary: "Windows object files: header, sections, symbols, code by function",
	Sniff:   sniffObject,
	Open:    openObject,
}

const (
	importMagic    = "\x00\x00\xff\xff\x00\x00"
	bigObjectMagic = "\x00\x00\xff\xff\x02\x00"
	bigObjectClass = "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"
)

// sniffObject checks that the header fits the file, since a plain object file has no magic.
func sniffObject(head []byte, blob part.Blob) bool {
	const headerSize, sectionSize = 20, 40
	switch {
	case len(head) < headerSize || head[1] == 0 && head[0] != 0:
		return false
	case bytes.HasPrefix(head, []byte(importMagic)):
		return headerSize+int64(le.Uint32(head[12:])) == blob.Size()
	case bytes.HasPrefix(head, []byte(bigObjectMagic)):
		return bytes.HasPrefix(head[12:], []byte(bigObjectClass))
	case le.Uint16(head[16:]) != 0 || le.Uint16(head[2:]) == 0: // an optional header, or no sections
		return false
	}
	symbolsAt := int64(le.Uint32(head[8:]))
	return symbolsAt >= headerSize+sectionSize*int64(le.Uint16(head[2:])) &&
		symbolsAt+shortSymbol*int64(le.Uint32(head[12:])) < blob.Size() && machineNames()[uint64(le.Uint16(head))] != ""
}

func openObject(blob part.Blob, env part.Env) (*part.Opened, error) {
	layout, symbolSize := coffLayout(timeField()), int64(shortSymbol)
	switch magic, _ := part.Read(blob, 0, int64(len(importMagic))); string(magic) { // the layout's read reports a failure
	case importMagic:
		return openImport(blob, env)
	case bigObjectMagic:
		layout, symbolSize = bigObjectLayout(), longSymbol
	}
	coff, err := layout.Read(blob, 0)
	if err != nil {
		return nil, fmt.Errorf("COFF header: %w", err)
	}
	f := newFile(blob, env, coff)
	tables, err := f.readTables(coff.At.End(), symbolSize)
	relocationsErr := f.readRelocations()
	opened := f.image.Open(append([]part.Part{f.headersPart()}, tables...), nil)
	opened.Generator = f.compiler()
	return opened, errors.Join(err, relocationsErr)
}

// compiler names the compiler of an object file by a section that only it writes.
func (f *file) compiler() string {
	for _, s := range f.sections {
		if name, ok := map[string]string{".llvm_addrsig": "clang-cl", ".chks64": "MSVC", ".rdata$zzz": "GCC"}[s.name]; ok {
			return name
		}
	}
	return ""
}

func openImport(blob part.Blob, env part.Env) (*part.Opened, error) {
	h, err := importLayout().Read(blob, 0)
	if err != nil {
		return nil, err
	}
	names, err := part.ReadAll(part.Window(blob, h.At.End(), blob.Size()), env)
	if err != nil {
		return nil, err
	}
	rows := append(h.Rows(""), part.Property("symbol and DLL", part.Linking, fmt.Sprintf("%q", bytes.Split(names, []byte{0}))))
	return &part.Opened{Parts: []part.Part{{Key: "import", Shows: part.Whole(blob), Rows: part.RowsOf(rows...)}}}, nil
}

// relocationForm returns the size of the addend that a relocation keeps in place, and for a distance
// how far after the field's start it counts from. The bits of an arm instruction have size 0.
func relocationForm(m *arch.Machine, typ uint16) (size uint8, origin uint64) {
	var sizes string // by type
	switch m {
	case arch.AMD64:
		if sizes = "084444444424"; typ >= 4 && typ <= 9 { // REL32 to REL32_5
			origin = uint64(typ)
		}
	case arch.I386:
		if sizes = "000000440024000000004"; typ == 0x14 {
			origin = 4
		}
	case arch.ARM64:
		sizes = "044000004000028004"
	}
	if int(typ) < len(sizes) {
		size = sizes[typ] - '0'
	}
	return size, origin
}

func (f *file) readRelocations() error {
	const entrySize, overflowed = 10, 0x1000000
	budget := f.blob.Size()
	for _, s := range f.sections {
		at, skip := part.Extent{Off: s.Int("relocations at"), Len: s.Int("relocations") * entrySize}, 0
		if s.Int("flags")&overflowed != 0 { // the first entry holds the count
			count, _ := part.Read(f.blob, at.Off, 4)
			at.Len, skip = max(1, int64(header.Uint(count, le)))*entrySize, entrySize
		}
		if at.Len == 0 {
			continue
		}
		if budget -= at.Len; budget < 0 {
			return fmt.Errorf("the relocations of %s at offset %d overlap others or run past the end", s.name, at.Off)
		}
		table, err := part.Read(f.blob, at.Off, at.Len)
		if err != nil {
			return fmt.Errorf("relocations of %s: %w", s.name, err)
		}
		for entry := range slices.Chunk(table[skip:], entrySize) {
			index := le.Uint32(entry[4:])
			if int64(index) >= int64(f.symbols.count()) {
				return fmt.Errorf("a relocation of %s, after offset %d, names symbol %d of %d", s.name, at.Off, index, f.symbols.count())
			}
			f.relocate(uint64(s.rva)+uint64(le.Uint32(entry)), le.Uint16(entry[8:]), f.symbols.at(int(index)))
		}
		f.image.Derived("relocations", at)
	}
	return nil
}

func (f *file) relocate(addr uint64, typ uint16, target symbol) {
	size, origin := relocationForm(f.image.Arch, typ)
	fixup := program.Fixup{Addr: addr, Target: f.image.LoadSigned(addr, size) - origin, Type: uint32(typ), Size: size, Relative: origin != 0}
	if home := f.home(target); home != nil {
		fixup.Target, target.name = fixup.Target+uint64(home.rva)+target.value, ""
	}
	f.image.AddFixup(fixup, target.name)
}
