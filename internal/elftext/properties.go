package elftext

import (
	"debug/elf"
	"fmt"
	"strings"

	"bindiff/internal/elffile"
)

// properties decodes NT_GNU_PROPERTY_TYPE_0 (Linux Extensions to gABI, "Program Property").
func properties(f *elffile.File, desc []byte) string {
	align := int(f.WordSize())
	if len(desc) < 8 || len(desc)%align != 0 {
		return fmt.Sprintf("<corrupt GNU_PROPERTY_TYPE, size = %#x>", len(desc))
	}
	var texts []string
	for len(desc) >= 8 {
		typ, size := f.Order.Uint32(desc), f.Order.Uint32(desc[4:])
		if desc = desc[8:]; uint64(size) > uint64(len(desc)) {
			texts = append(texts, fmt.Sprintf("<corrupt type (%#x) datasz: %#x>", typ, size))
			break
		}
		texts = append(texts, property(f, typ, desc[:size]))
		desc = desc[(int(size)+align-1)&^(align-1):]
	}
	return strings.Join(texts, ", ")
}

func property(f *elffile.File, typ uint32, data []byte) string {
	const stackSize, noCopy = 1, 2
	if len(data) == 4 {
		if text := maskProperty(f.Machine, typ, f.Order.Uint32(data)); text != "" {
			return text
		}
	}
	kind := "unknown"
	switch {
	case typ == stackSize && int64(len(data)) == f.WordSize():
		return fmt.Sprintf("stack size: %#x", f.Word(data))
	case typ == noCopy && len(data) == 0:
		return "no copy on protected "
	case typ >= 0xe0000000:
		kind = "application-specific"
	case typ >= 0xc0000000:
		kind = "processor-specific"
	}
	return fmt.Sprintf("<%s type %#x data: %s>", kind, typ, spacedHex(data))
}

// A propertyMask is a property whose value is a set of bits.
type propertyMask struct {
	title, bits string
	empty       string // the text for no bits
}

func x86Mask(typ uint32) propertyMask {
	const (
		levels   = "x86-64-baseline x86-64-v2 x86-64-v3 x86-64-v4"
		features = "x86 x87 MMX XMM YMM ZMM FXSR XSAVE XSAVEOPT XSAVEC TMM MASK"
		vectors  = " SSE SSE2 SSE3 SSSE3 SSE4_1 SSE4_2 AVX AVX2 "
		avx512   = "AVX512F AVX512CD AVX512ER AVX512PF AVX512VL AVX512DQ AVX512BW"
		oldest   = "i486 586 686" + vectors + avx512
		older    = "CMOV" + vectors + "FMA " + avx512
	)
	return map[uint32]propertyMask{
		0xc0000000: {"x86 ISA used", oldest, ""},
		0xc0000001: {"x86 ISA needed", oldest, ""},
		0xc0000002: {"x86 feature", "IBT SHSTK LAM_U48 LAM_U57", "<None>"},
		0xc0008000: {"x86 ISA needed", older, "<None>"},
		0xc0008001: {"x86 feature needed", features, "<None>"},
		0xc0008002: {"x86 ISA needed", levels, ""},
		0xc0010000: {"x86 ISA used", older, "<None>"},
		0xc0010001: {"x86 feature used", features, "<None>"},
		0xc0010002: {"x86 ISA used", levels, ""},
	}[typ]
}

// maskProperty decodes a property of four bytes, or returns "" for one that it does not know.
func maskProperty(m elf.Machine, typ, value uint32) string {
	switch {
	case typ == 0xb0008000:
		return maskText("1_needed", Names{0: "indirect external access"}, "<None>", value)
	case typ>>15 == 0xb0000000>>15:
		return fmt.Sprintf("UINT32_AND (%#x): %#x", typ, value)
	case typ>>15 == 0xb0008000>>15:
		return fmt.Sprintf("UINT32_OR (%#x): %#x", typ, value)
	case m == elf.EM_AARCH64 && typ == 0xc0000000:
		return maskText("AArch64 feature", listed("BTI PAC"), "", value)
	case m == elf.EM_X86_64 || m == elf.EM_386:
		if mask := x86Mask(typ); mask.title != "" {
			return maskText(mask.title, listed(mask.bits), mask.empty, value)
		}
	}
	return ""
}

func maskText(title string, known Names, empty string, value uint32) string {
	if value == 0 {
		return title + ": " + empty
	}
	names, rest := bitNames(known, uint64(value))
	for ; rest != 0; rest &= rest - 1 {
		names = append(names, fmt.Sprintf("<unknown: %x>", rest&-rest))
	}
	return title + ": " + strings.Join(names, ", ")
}
