package native

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"

	"bindiff/extract/internal/program"
	"bindiff/extract/internal/program/dwarf"
	"bindiff/internal/elffile"
	"bindiff/internal/part"
)

// debugName returns the name that a section of DWARF has in ELF, or "" for any other section.
func debugName(name string) string {
	if own, ok := strings.CutPrefix(name, "__DWARF,__"); ok {
		name = "." + own
	}
	if !strings.HasPrefix(name, ".debug_") && !strings.HasPrefix(name, ".zdebug_") {
		return ""
	}
	if stem, _, found := strings.Cut(name, "debug_str_off"); found { // Mach-O cuts a name at 16 bytes
		name = stem + "debug_str_offsets"
	}
	return name
}

// debugParts returns the views of the image's DWARF, and keeps its sections from being compared as
// data. The dwarf package reads ELF files, so the image is dressed as one.
func (m *Image) debugParts() []part.Part {
	if len(m.sections) >= int(elf.SHN_LORESERVE)-3 || !slices.ContainsFunc(m.sections, func(s Section) bool { return debugName(s.Name) != "" }) {
		return nil
	}
	f, err := elffile.Open(m.asELF())
	if err != nil {
		return nil
	}
	parts, shown := dwarf.Parts(f, m.env)
	for _, s := range shown {
		m.sections[s.Index-1].Kind = program.Opaque
	}
	return parts
}

// asELF returns the file with an ELF header over its own, which no section includes, and with ELF's
// tables of sections and symbols after it. Offsets in the file keep their meaning.
func (m *Image) asELF() part.Blob {
	const headerSize = 64
	names, headers := []byte{0}, []elf.Section64{{}}
	nameOf := func(name string) uint32 {
		names = append(append(names, name...), 0)
		return uint32(len(names) - len(name) - 1)
	}
	for _, s := range m.sections {
		h := elf.Section64{Name: nameOf(cmp.Or(debugName(s.Name), s.Name)), Type: uint32(elf.SHT_PROGBITS), Off: uint64(s.Data.Off), Size: uint64(s.Data.Len)}
		if debugName(s.Name) == "" {
			h.Flags, h.Addr, h.Size = uint64(elf.SHF_ALLOC), s.Addr, s.Size
			if s.Kind == program.Code {
				h.Flags |= uint64(elf.SHF_EXECINSTR)
			}
			if s.Data.Len == 0 {
				h.Type = uint32(elf.SHT_NOBITS)
			}
		}
		headers = append(headers, h)
	}
	symbols := m.elfSymbols(nameOf)
	end, count := uint64(max(m.blob.Size(), headerSize)), len(headers)
	namesAt := end + uint64(len(symbols)*elf.Sym64Size)
	headers = append(headers,
		elf.Section64{Type: uint32(elf.SHT_SYMTAB), Off: end, Size: namesAt - end, Link: uint32(count + 1)},
		elf.Section64{Type: uint32(elf.SHT_STRTAB), Off: namesAt, Size: uint64(len(names))})
	top := elf.Header64{
		Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB)}, Type: uint16(elf.ET_EXEC),
		Shoff: namesAt + uint64(len(names)), Shentsize: headerSize, Shnum: uint16(count + 2), Shstrndx: uint16(count + 1),
	}
	if m.Program.Order == binary.BigEndian {
		top.Ident[elf.EI_DATA] = byte(elf.ELFDATA2MSB)
	}
	encode := func(values ...any) part.Blob {
		var data bytes.Buffer
		for _, value := range values {
			_ = binary.Write(&data, m.Program.Order, value) // all have a fixed size
		}
		return part.FromBytes(data.Bytes())
	}
	return part.Concat(encode(top), part.Window(m.blob, headerSize, m.blob.Size()), encode(symbols, names, headers))
}

// elfSymbols returns the named symbols, each of which reaches to the next symbol or its section's end.
func (m *Image) elfSymbols(nameOf func(string) uint32) []elf.Sym64 {
	marks := slices.Clone(m.Program.Symbols)
	for _, s := range m.sections {
		marks = append(marks, program.Symbol{Addr: s.Addr + s.Size})
	}
	slices.SortStableFunc(marks, func(a, b program.Symbol) int { return cmp.Compare(b.Addr, a.Addr) })
	symbols, next := []elf.Sym64{{}}, uint64(0)
	for i, mark := range marks {
		if i > 0 && marks[i-1].Addr != mark.Addr {
			next = marks[i-1].Addr
		}
		if mark.Name != 0 && next != 0 && Rank(mark.Rank) != MadeUp {
			symbols = append(symbols, elf.Sym64{Name: nameOf(m.names[mark.Name-1]), Shndx: 1, Value: mark.Addr, Size: next - mark.Addr})
		}
	}
	return symbols
}
