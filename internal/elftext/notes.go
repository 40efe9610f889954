package elftext

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"fmt"
	"strings"

	"bindiff/internal/elffile"
	"bindiff/internal/part"
)

// Types of notes, each within its owner's numbering.
const (
	noteABITag        = 1
	noteCapabilities  = 2
	noteGoldVersion   = 4
	noteProperties    = 5
	noteProbe         = 3
	notePackage       = 0xcafe1a7e
	noteAttributeOpen = 0x100
	noteAttributeFunc = 0x101
)

// maxDescription is how much of a note's description is turned into text.
const maxDescription = 4 << 20

// NoteType names a note's type.
func NoteType(f *elffile.File, n elffile.Note) string {
	var names Names
	switch {
	case n.Owner == "GNU":
		names = Names{
			noteABITag:          "NT_GNU_ABI_TAG (ABI version tag)",
			noteCapabilities:    "NT_GNU_HWCAP (DSO-supplied software HWCAP info)",
			elffile.NoteBuildID: "NT_GNU_BUILD_ID (unique build ID bitstring)",
			noteGoldVersion:     "NT_GNU_GOLD_VERSION (gold version)",
			noteProperties:      "NT_GNU_PROPERTY_TYPE_0",
			noteAttributeOpen:   "NT_GNU_BUILD_ATTRIBUTE_OPEN",
			noteAttributeFunc:   "NT_GNU_BUILD_ATTRIBUTE_FUNC",
		}
	case n.Owner == "stapsdt":
		names = Names{noteProbe: "NT_STAPSDT (SystemTap probe descriptors)"}
	case n.Owner == "AMDGPU":
		names = Names{32: "NT_AMDGPU_METADATA (code object metadata)"}
	case f.Type == elf.ET_CORE:
		names = Names{
			1: "NT_PRSTATUS (prstatus structure)", 2: "NT_FPREGSET (floating point registers)",
			3: "NT_PRPSINFO (prpsinfo structure)", 6: "NT_AUXV (auxiliary vector)",
			0x202: "NT_X86_XSTATE (x86 XSAVE extended state)", 0x53494749: "NT_SIGINFO (siginfo_t data)",
			0x46494c45: "NT_FILE (mapped files)",
		}
	default:
		names = Names{
			1: "NT_VERSION (version)", 2: "NT_ARCH (architecture)", 4: "GO BUILDID",
			noteAttributeOpen: "OPEN", noteAttributeFunc: "func", notePackage: "FDO_PACKAGING_METADATA",
		}
	}
	return names.Or(uint64(n.Type), "Unknown note type: (0x%08x)")
}

// NoteDescription decodes a note's description, with readelf's indentation. A SystemTap probe
// takes four lines, and any other note one.
func NoteDescription(f *elffile.File, n elffile.Note) string {
	desc, err := part.Read(f.Blob, n.Desc.Off, min(n.Desc.Len, maxDescription))
	switch {
	case err != nil:
		return "    <" + err.Error() + ">"
	case n.Owner == "GNU":
		return gnuNote(f, n.Type, desc)
	case n.Owner == "stapsdt" && n.Type == noteProbe:
		return probeNote(f, desc)
	case n.Owner == "FDO" && n.Type == notePackage:
		return "    Packaging Metadata: " + beforeNUL(desc)
	case len(desc) == 0:
		return ""
	}
	return "   description data: " + spacedHex(desc)
}

func beforeNUL(data []byte) string {
	text, _, _ := bytes.Cut(data, []byte{0})
	return string(text)
}

func spacedHex(data []byte) string {
	if len(data) == 0 {
		return ""
	}
	return fmt.Sprintf("% x ", data)
}

func gnuNote(f *elffile.File, typ uint32, desc []byte) string {
	word := func(i int) uint32 { return f.Order.Uint32(desc[4*i:]) }
	switch {
	case typ == noteABITag && len(desc) < 16:
		return "    <corrupt GNU_ABI_TAG>"
	case typ == noteABITag:
		system, ok := listed("Linux Hurd Solaris FreeBSD NetBSD Syllable NaCl")[uint64(word(0))]
		if !ok {
			system = "Unknown"
		}
		return fmt.Sprintf("    OS: %s, ABI: %d.%d.%d", system, word(1), word(2), word(3))
	case typ == noteCapabilities && len(desc) >= 8:
		return fmt.Sprintf("      Hardware Capabilities: num entries: %d, enabled mask: %x", word(0), word(1))
	case typ == elffile.NoteBuildID:
		return "    Build ID: " + hex.EncodeToString(desc)
	case typ == noteGoldVersion:
		return "    Version: " + beforeNUL(desc)
	case typ == noteProperties:
		return "      Properties: " + properties(f, desc)
	}
	return "    Description data: " + spacedHex(desc)
}

// probeNote decodes three addresses and three strings.
func probeNote(f *elffile.File, desc []byte) string {
	size := int(f.WordSize())
	texts := strings.SplitN(string(desc[min(3*size, len(desc)):]), "\x00", 4)
	if len(texts) < 4 {
		return "  <corrupt - note is too small>"
	}
	address := func(i int) []byte { return AppendHex(nil, f.Word(desc[i*size:]), 2*size) }
	return fmt.Sprintf("    Provider: %s\n    Name: %s\n    Location: 0x%s, Base: 0x%s, Semaphore: 0x%s\n    Arguments: %s",
		texts[0], texts[1], address(0), address(1), address(2), texts[2])
}
