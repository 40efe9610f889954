package elftext

import (
	"debug/elf"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"bindiff/internal/elffile"
)

// DynamicTag names the tag of a dynamic entry.
func DynamicTag(m elf.Machine, tag elf.DynTag) string {
	name, ok := lookup("tag", m, uint64(tag))
	switch {
	case ok:
		return name
	case tag >= elf.DT_LOPROC && tag <= elf.DT_HIPROC:
		return fmt.Sprintf("Processor Specific: %x", uint64(tag))
	case tag >= elf.DT_LOOS && tag <= elf.DT_HIOS:
		return fmt.Sprintf("Operating System specific: %x", uint64(tag))
	}
	return fmt.Sprintf("<unknown>: %x", uint64(tag))
}

// DynamicString returns what an entry's string is, such as "Shared library", or "" if the
// entry's value is not a string.
func DynamicString(tag elf.DynTag) string {
	switch tag {
	case elf.DT_NEEDED:
		return "Shared library"
	case elf.DT_SONAME:
		return "Library soname"
	case elf.DT_RPATH:
		return "Library rpath"
	case elf.DT_RUNPATH:
		return "Library runpath"
	case elf.DT_AUXILIARY:
		return "Auxiliary library"
	case elf.DT_FILTER:
		return "Filter library"
	case elf.DT_CONFIG:
		return "Configuration file"
	case elf.DT_DEPAUDIT:
		return "Dependency audit library"
	case elf.DT_AUDIT:
		return "Audit library"
	}
	return ""
}

// DynamicValue is the Name/Value column for an entry of the file's dynamic table.
func DynamicValue(f *elffile.File, entry elffile.Dyn) string {
	if what, names := DynamicString(entry.Tag), f.Dynamic().Strings; what != "" && names.Has(entry.Val) {
		return what + ": [" + names.String(entry.Val) + "]"
	}
	switch name := DynamicTag(f.Machine, entry.Tag); name {
	case "PLTRELSZ", "RELASZ", "RELAENT", "STRSZ", "SYMENT", "RELSZ", "RELENT", "RELRSZ", "RELRENT", "INIT_ARRAYSZ",
		"FINI_ARRAYSZ", "PREINIT_ARRAYSZ", "GNU_CONFLICTSZ", "GNU_LIBLISTSZ", "PLTPADSZ", "MOVEENT", "MOVESZ":
		return strconv.FormatUint(entry.Val, 10) + " (bytes)"
	case "RELACOUNT", "RELCOUNT", "VERDEFNUM", "VERNEEDNUM", "MIPS_RLD_VERSION", "MIPS_LOCAL_GOTNO", "MIPS_CONFLICTNO",
		"MIPS_LIBLISTNO", "MIPS_SYMTABNO", "MIPS_UNREFEXTNO", "MIPS_HIPAGENO":
		return strconv.FormatUint(entry.Val, 10)
	case "BIND_NOW", "AARCH64_BTI_PLT", "AARCH64_PAC_PLT":
		return ""
	case "PLTREL":
		return DynamicTag(f.Machine, elf.DynTag(entry.Val))
	case "GNU_PRELINKED":
		return time.Unix(int64(entry.Val), 0).UTC().Format("2006-01-02T15:04:05")
	default:
		return dynamicFlags(name, entry.Val)
	}
}

// dynamicFlags names the bits of an entry that holds flags. Any other value is given in hex.
func dynamicFlags(tag string, value uint64) string {
	var known Names
	switch tag {
	case "FLAGS":
		names, rest := bitNames(table("flags"), value)
		return strings.TrimSpace(strings.Join(names, " ") + strings.Repeat(" unknown", bits.OnesCount64(rest)))
	case "MIPS_FLAGS":
		names, _ := bitNames(listed("QUICKSTART NOTPOT NO_LIBRARY_REPLACEMENT NO_MOVE SGI_ONLY"), value)
		if value == 0 {
			return "NONE"
		}
		return strings.Join(names, " ")
	case "FLAGS_1":
		known = table("flags-1")
	case "GNU_FLAGS_1":
		known = listed("UNIQUE")
	case "FEATURE":
		known = listed("PARINIT CONFEXP")
	case "POSFLAG_1":
		known = listed("LAZYLOAD GROUPPERM")
	default:
		return "0x" + strconv.FormatUint(value, 16)
	}
	names, rest := bitNames(known, value)
	switch {
	case value == 0:
		names = []string{"None"}
	case rest != 0:
		names = append(names, strconv.FormatUint(rest, 16))
	}
	return "Flags: " + strings.Join(names, " ")
}
