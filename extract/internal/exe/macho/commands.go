package macho

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"bindiff/extract/internal/exe/native"
	"bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/program/arch"
	"bindiff/internal/part"
)

// read reads a structure in the file's byte order, which has to lie within b.
func (f *file) read(b part.Blob, off int64, fields []header.Field) (*header.Header, error) {
	return header.Layout{Order: f.order, Fields: fields}.Read(b, off)
}

// readCommands reads the load commands, and makes their rows as it goes.
func (f *file) readCommands() error {
	const maxCommandsSize = 16 << 20
	start := f.header.At.End()
	f.commandsRead = part.Extent{Off: start}
	area := part.Window(f.blob, 0, start+min(f.header.Int("commands size"), maxCommandsSize))
	for i := range f.header.Int("commands") {
		off := f.commandsRead.End()
		prefix, err := part.Read(area, off, 8)
		if err != nil {
			return fmt.Errorf("load command %d: %w", i, err)
		}
		number, size := f.order.Uint32(prefix), int64(f.order.Uint32(prefix[4:]))
		if size < 8 || off+size > area.Size() {
			return fmt.Errorf("load command %d at offset %d has a size of %d", i, off, size)
		}
		if err := f.readCommand(part.Window(area, 0, off+size), off, number); err != nil {
			return fmt.Errorf("load command %d: %w", i, err)
		}
		f.commandsRead.Len += size
	}
	return nil
}

// readCommand reads the command that runs from off to the end of b.
func (f *file) readCommand(b part.Blob, off int64, number uint32) error {
	name := commandName(number)
	fields := commandFields(name)
	h, err := f.read(b, off+8, fields)
	if err != nil {
		return err
	}
	if f.commands[name] == nil {
		f.commands[name] = h
	}
	title := part.Keyed(name).Add(name)
	if name == "LC_CODE_SIGNATURE" {
		title = part.Keyed(name).Mark(part.Signature, name)
	}
	if number&requiredByLoader != 0 {
		title = title.Add(" (required)")
	}
	title = title.Add(" of ").Mark(part.Derived, fmt.Sprint(b.Size()-off)).Add(" bytes")
	rest, details := h.At.End(), []part.Row(nil)
	switch name {
	case "LC_SEGMENT", "LC_SEGMENT_64":
		title.Key += " " + fixedName(h, "name")
		details, rest, err = f.readSections(b, h)
	case "LC_BUILD_VERSION":
		details, rest, err = f.readTools(b, h)
	}
	if err != nil {
		return err
	}
	tail, err := part.Read(b, rest, b.Size()-rest)
	if len(fields) > 0 && fields[0].Name == "name at" && h.Int("name at") == rest-off {
		path, padding, _ := bytes.Cut(tail, []byte{0})
		title, tail = title.Add(": ").Mark(part.Linking, string(path)), padding
		if strings.HasSuffix(name, "_DYLIB") && name != "LC_ID_DYLIB" {
			f.libraries = append(f.libraries, string(path))
		}
	}
	if name == "LC_UNIXTHREAD" {
		title, tail = f.takeFirstPC(title, tail)
	}
	row := native.Line(title, h)
	if !header.AllZero(tail) {
		row = row.Add(", then ").Mark(tailRole(name), tailText(name, tail))
	}
	f.commandRows = append(append(f.commandRows, row), details...)
	return err
}

// takeFirstPC moves the entry point from the registers of LC_UNIXTHREAD, which follow two words, to its row.
func (f *file) takeFirstPC(row part.Row, registers []byte) (part.Row, []byte) {
	at := 8 + f.word*map[*arch.Machine]int{arch.AMD64: 16, arch.I386: 10, arch.ARM64: 32, arch.ARM: 15}[f.image.Arch] // PowerPC's is first
	if at+f.word > len(registers) {
		return row, registers
	}
	registers = slices.Clone(registers)
	f.firstPC = header.Uint(registers[at:at+f.word], f.order)
	clear(registers[at : at+f.word])
	return row.Add(", from ").Mark(part.Derived, fmt.Sprintf("%#x", f.firstPC)), registers
}

func tailRole(command string) part.Role {
	if command == "LC_LINKER_OPTION" {
		return part.Linking
	}
	return part.Content
}

func tailText(command string, tail []byte) string {
	if command == "LC_LINKER_OPTION" {
		return fmt.Sprintf("%q", bytes.TrimRight(tail, "\x00"))
	}
	return header.Residue(tail)
}

func fixedName(h *header.Header, field string) string {
	name, _, _ := bytes.Cut(h.Bytes(field), []byte{0})
	return string(name)
}

func (f *file) readSections(b part.Blob, segment *header.Header) (rows []part.Row, end int64, err error) {
	f.segments = append(f.segments, segment)
	end = segment.At.End()
	for range segment.Int("sections") {
		h, err := f.read(b, end, sectionFields(len(segment.Bytes("address"))))
		if err != nil {
			return nil, 0, err
		}
		s := f.newSection(h)
		f.sections, rows, end = append(f.sections, s), append(rows, native.Line(part.Keyed(s.name).Add("  section"), h)), h.At.End()
	}
	return rows, end, nil
}

func (f *file) readTools(b part.Blob, command *header.Header) (rows []part.Row, end int64, err error) {
	end = command.At.End()
	for range command.Int("tools") {
		h, err := f.read(b, end, toolFields())
		if err != nil {
			return nil, 0, err
		}
		if name := toolNames[uint64(h.Int("tool"))]; name != "" {
			f.linker = name + " for Mach-O"
		}
		rows, end = append(rows, native.Line(part.Keyed("tool").Add("  built with"), h)), h.At.End()
	}
	return rows, end, nil
}

// table returns the bytes that a command gives by an offset and a count of entries. It is empty if
// there is no such command.
func (f *file) table(command, offset, count string, entrySize int64) part.Extent {
	h := f.commands[command]
	if h == nil {
		return part.Extent{}
	}
	return part.Clip(part.Extent{Off: h.Int(offset), Len: h.Int(count) * entrySize}, f.blob.Size())
}

// linkData returns the bytes of one of the commands that only point into __LINKEDIT.
func (f *file) linkData(command string) part.Extent { return f.table(command, "offset", "size", 1) }
