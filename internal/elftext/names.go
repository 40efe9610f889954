// Package elftext holds the words and pieces of lines that readelf uses for the parts of an ELF
// file. The plain views and the comparison by meaning both build on it.
package elftext

import (
	"debug/elf"
	_ "embed" // for names.txt
	"fmt"
	"strconv"
	"strings"
	"sync"

	"bindiff/internal/elffile"
)

//go:generate sh -c "./make-names > names.txt"
//go:embed names.txt
var namesText string

// Names maps numbers to what readelf calls them.
type Names map[uint64]string

// tables indexes names.txt by its first column. A line is parsed when it is first used.
var tables = sync.OnceValue(func() map[string]func() Names {
	index := map[string]func() Names{}
	for line := range strings.Lines(namesText) {
		if table, fields, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "\t"); ok {
			index[table] = sync.OnceValue(func() Names { return parseNames(fields) })
		}
	}
	return index
})

func parseNames(fields string) Names {
	names := Names{}
	var value uint64
	for field := range strings.SplitSeq(fields, "\t") {
		number, name, _ := strings.Cut(field, "=")
		if start, err := strconv.ParseUint(number, 16, 64); err == nil && name != "" {
			value, field = start, name
		}
		names[value] = field
		value++
	}
	return names
}

func table(name string) Names {
	if load := tables()[name]; load != nil {
		return load()
	}
	return nil
}

func subtable(name string, key uint64) Names { return table(name + "/" + strconv.FormatUint(key, 10)) }

// lookup finds a name among the machine's own and then among those that all machines share.
func lookup(name string, machine elf.Machine, value uint64) (string, bool) {
	if text, ok := subtable(name, uint64(machine))[value]; ok {
		return text, true
	}
	text, ok := table(name)[value]
	return text, ok
}

// Or returns the name of value, or else value in the given format.
func (n Names) Or(value uint64, format string) string {
	if name, ok := n[value]; ok {
		return name
	}
	return fmt.Sprintf(format, value)
}

// Machine names an architecture.
func Machine(m elf.Machine) string { return table("machine").Or(uint64(m), "<unknown>: %#x") }

// OSABI names the file's operating system ABI.
func OSABI(f *elffile.File) string {
	abi := f.Ident[elf.EI_OSABI]
	switch {
	case f.Machine == elf.EM_AMDGPU && abi >= 64 && abi <= 66:
		return [...]string{"AMD HSA", "AMD PAL", "AMD Mesa3D"}[abi-64]
	case f.Machine == elf.EM_ARM && abi == 97:
		return "ARM"
	case f.Machine == elf.EM_ARM && abi == 65:
		return "ARM FDPIC"
	}
	return table("osabi").Or(uint64(abi), "<unknown: %x>")
}

// FileType describes the kind of file.
func FileType(f *elffile.File) string {
	if d := f.Dynamic(); f.Type == elf.ET_DYN && d != nil {
		if flags, _ := d.Value(elf.DT_FLAGS_1); flags&uint64(elf.DF_1_PIE) != 0 {
			return "DYN (Position-Independent Executable file)"
		}
	}
	switch {
	case f.Type <= elf.ET_CORE:
		return [...]string{
			"NONE (None)", "REL (Relocatable file)", "EXEC (Executable file)",
			"DYN (Shared object file)", "CORE (Core file)",
		}[f.Type]
	case f.Type >= elf.ET_LOPROC:
		return fmt.Sprintf("Processor Specific: (%x)", uint16(f.Type))
	case f.Type >= elf.ET_LOOS:
		return fmt.Sprintf("OS Specific: (%x)", uint16(f.Type))
	}
	return fmt.Sprintf("<unknown>: %x", uint16(f.Type))
}

// offsetFrom names a value by its distance from the start of a reserved range.
func offsetFrom(start string, distance uint32) string {
	if distance == 0 {
		return start + "+0"
	}
	return fmt.Sprintf("%s+%#x", start, distance)
}

// SectionType names a section type.
func SectionType(m elf.Machine, t elf.SectionType) string {
	name, ok := lookup("section", m, uint64(t))
	switch {
	case ok:
		return name
	case t >= elf.SHT_LOUSER:
		return offsetFrom("LOUSER", uint32(t-elf.SHT_LOUSER))
	case t >= elf.SHT_LOPROC:
		return offsetFrom("LOPROC", uint32(t-elf.SHT_LOPROC))
	case t >= elf.SHT_LOOS:
		return offsetFrom("LOOS", uint32(t-elf.SHT_LOOS))
	}
	return fmt.Sprintf("%08x: <unknown>", uint32(t))
}

// SegmentType names a segment type, in at most 14 characters.
func SegmentType(m elf.Machine, t elf.ProgType) string {
	name, ok := lookup("segment", m, uint64(t))
	switch {
	case ok:
	case t >= elf.PT_LOPROC && t <= elf.PT_HIPROC:
		name = offsetFrom("LOPROC", uint32(t-elf.PT_LOPROC))
	case t >= elf.PT_LOOS && t <= elf.PT_HIOS:
		name = offsetFrom("LOOS", uint32(t-elf.PT_LOOS))
	default:
		name = fmt.Sprintf("<unknown>: %x", uint32(t))
	}
	return name[:min(len(name), 14)]
}

// SegmentFlags is a segment's permissions in three columns: "R E".
func SegmentFlags(flags elf.ProgFlag) string {
	return [...]string{"   ", "  E", " W ", " WE", "R  ", "R E", "RW ", "RWE"}[flags&7]
}

// RelocTypes returns the names of a machine's relocation types.
func RelocTypes(m elf.Machine) Names {
	if m == elf.EM_SPARC32PLUS {
		m = elf.EM_SPARC
	}
	return subtable("relocation", uint64(m))
}

// RelocType names a relocation type.
func RelocType(m elf.Machine, t uint32) string {
	return RelocTypes(m).Or(uint64(t), "unrecognized: %x")
}

// ARMAttribute returns the name of a build attribute of the ARM EABI, or "", and those of its values.
func ARMAttribute(tag uint64) (string, Names) {
	return table("arm-attribute")[tag], subtable("arm-attribute", tag)
}
