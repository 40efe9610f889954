package elftext

import (
	"debug/elf"
	"fmt"
	"math/bits"
	"strings"

	"bindiff/internal/elffile"
)

// A flagName applies when the flags, masked, have its value.
type flagName struct {
	mask, value uint32
	name        string
}

func bit(mask uint32, name string) flagName { return flagName{mask, mask, name} }

// headerFlags holds the meanings of e_flags from each processor supplement, in readelf's order.
func headerFlags(m elf.Machine) []flagName {
	switch m {
	case elf.EM_ARM:
		return []flagName{
			bit(1, "relocatable executable"), bit(0x20, "position independent"),
			{0xff000000, 0, "GNU EABI"}, {0xff000000, 4 << 24, "Version4 EABI"}, {0xff000000, 5 << 24, "Version5 EABI"},
			bit(0x200, "soft-float ABI"), bit(0x400, "hard-float ABI"), bit(0x400000, "LE8"), bit(0x800000, "BE8"),
		}
	case elf.EM_PPC:
		return []flagName{bit(0x80000000, "emb"), bit(0x10000, "relocatable"), bit(0x8000, "relocatable-lib")}
	case elf.EM_PPC64:
		return []flagName{{3, 1, "abiv1"}, {3, 2, "abiv2"}, {3, 3, "abiv3"}}
	case elf.EM_S390:
		return []flagName{bit(1, "highgprs")}
	case elf.EM_RISCV:
		return []flagName{
			bit(1, "RVC"), bit(8, "RVE"), bit(0x10, "TSO"),
			{6, 0, "soft-float ABI"}, {6, 2, "single-float ABI"}, {6, 4, "double-float ABI"}, {6, 6, "quad-float ABI"},
		}
	case elf.EM_LOONGARCH:
		return []flagName{
			{7, 1, "SOFT-FLOAT"}, {7, 2, "SINGLE-FLOAT"}, {7, 3, "DOUBLE-FLOAT"}, {0xc0, 0, "OBJ-v0"}, {0xc0, 0x40, "OBJ-v1"},
		}
	case elf.EM_SPARCV9:
		return []flagName{bit(0x200, "ultrasparcI"), bit(0x800, "ultrasparcIII"), {3, 0, "tso"}, {3, 1, "pso"}, {3, 2, "rmo"}}
	case elf.EM_MIPS:
		return mipsFlags()
	}
	return nil
}

func mipsFlags() []flagName {
	names := []flagName{
		bit(1, "noreorder"), bit(2, "pic"), bit(4, "cpic"), bit(0x20, "abi2"), bit(0x100, "32bitmode"),
		bit(0x400, "nan2008"), bit(0x200, "fp64"), {0xf000, 0x1000, "o32"}, {0xf000, 0x2000, "o64"},
		bit(0x4000000, "mips16"), bit(0x2000000, "micromips"),
	}
	for i, level := range strings.Fields("1 2 3 4 5 32 64 32r2 64r2 32r6 64r6") {
		names = append(names, flagName{0xf0000000, uint32(i) << 28, "mips" + level})
	}
	return names
}

// HeaderFlags is the file's processor flags with their meanings: "0x2, abiv2".
func HeaderFlags(f *elffile.File) string {
	text := []string{fmt.Sprintf("%#x", f.Flags)}
	for _, flag := range headerFlags(f.Machine) {
		if f.Flags != 0 && f.Flags&flag.mask == flag.value {
			text = append(text, flag.name)
		}
	}
	return strings.Join(text, ", ")
}

// A SectionFlag is a section flag that only some systems or machines have.
type SectionFlag struct {
	Mask    uint64
	Letter  byte
	Meaning string
}

func hasGNUExtensions(f *elffile.File) bool {
	abi := elf.OSABI(f.Ident[elf.EI_OSABI])
	return abi == elf.ELFOSABI_LINUX || abi == elf.ELFOSABI_FREEBSD
}

// SpecialSectionFlags lists the flags that the file's system and machine add.
func SpecialSectionFlags(f *elffile.File) []SectionFlag {
	var flags []SectionFlag
	if hasGNUExtensions(f) {
		flags = append(flags, SectionFlag{1 << 21, 'R', "retain"})
	}
	if hasGNUExtensions(f) || elf.OSABI(f.Ident[elf.EI_OSABI]) == elf.ELFOSABI_NONE {
		flags = append(flags, SectionFlag{1 << 24, 'D', "mbind"})
	}
	switch f.Machine {
	case elf.EM_X86_64:
		flags = append(flags, SectionFlag{1 << 28, 'l', "large"})
	case elf.EM_ARM:
		flags = append(flags, SectionFlag{1 << 29, 'y', "purecode"})
	case elf.EM_PPC:
		flags = append(flags, SectionFlag{1 << 28, 'v', "VLE"})
	}
	return flags
}

// SectionFlags is a section's flags as letters: "WA".
func SectionFlags(f *elffile.File, flags uint64) string {
	const common, exclude = "WAXxMSILOGTC", 1 << 31
	var letters []byte
	for flags != 0 {
		position := bits.TrailingZeros64(flags)
		var letter byte
		covers := uint64(1) << position
		switch {
		case position < len(common):
			letter = common[position]
		case covers == exclude:
			letter = 'E'
		default:
			letter, covers = specialLetter(f, covers)
		}
		letters, flags = append(letters, letter), flags&^covers
	}
	return string(letters)
}

// specialLetter returns the letter for a flag, and all the flags that the letter stands for.
func specialLetter(f *elffile.File, flag uint64) (byte, uint64) {
	for _, special := range SpecialSectionFlags(f) {
		if special.Mask == flag {
			return special.Letter, flag
		}
	}
	switch {
	case flag&uint64(elf.SHF_MASKOS) != 0:
		return 'o', uint64(elf.SHF_MASKOS)
	case flag&uint64(elf.SHF_MASKPROC) != 0:
		return 'p', uint64(elf.SHF_MASKPROC)
	}
	return 'x', flag
}

// VersionFlags names the flags of a symbol version.
func VersionFlags(flags uint16) string {
	if flags == 0 {
		return "none"
	}
	names, rest := bitNames(listed("BASE WEAK INFO"), uint64(flags))
	if rest != 0 {
		names = append(names, "<unknown>")
	}
	return strings.Join(names, " | ")
}

// listed numbers space-separated names from 0.
func listed(names string) Names { return parseNames(strings.ReplaceAll(names, " ", "\t")) }

// bitNames returns the names of the set bits, and the bits that have no name.
func bitNames(byPosition Names, flags uint64) (names []string, rest uint64) {
	for ; flags != 0; flags &= flags - 1 {
		if name, ok := byPosition[uint64(bits.TrailingZeros64(flags))]; ok {
			names = append(names, name)
		} else {
			rest |= flags & -flags
		}
	}
	return names, rest
}
