package elftext

import (
	"debug/elf"
	"fmt"
	"strconv"

	"bindiff/internal/elffile"
)

// The GNU extensions to symbol types and bindings.
const (
	TypeIndirect = elf.STT_GNU_IFUNC
	BindUnique   = elf.STB_LOOS
)

// IndexLargeCommon is x86-64's section index for common symbols of the large code model.
const IndexLargeCommon elf.SectionIndex = 0xff02

func reserved(value int) string {
	switch {
	case value >= int(elf.STT_LOPROC):
		return "<processor specific>: " + strconv.Itoa(value)
	case value >= int(elf.STT_LOOS):
		return "<OS specific>: " + strconv.Itoa(value)
	}
	return "<unknown>: " + strconv.Itoa(value)
}

// SymbolType names a symbol's type.
func SymbolType(f *elffile.File, t elf.SymType) string {
	switch {
	case t <= elf.STT_TLS:
		return [...]string{"NOTYPE", "OBJECT", "FUNC", "SECTION", "FILE", "COMMON", "TLS"}[t]
	case t == TypeIndirect && hasGNUExtensions(f):
		return "IFUNC"
	case t == elf.STT_LOPROC && f.Machine == elf.EM_ARM:
		return "THUMB_FUNC"
	case t == elf.STT_LOPROC && f.Machine == elf.EM_SPARCV9:
		return "REGISTER"
	}
	return reserved(int(t))
}

// SymbolBind names a symbol's binding.
func SymbolBind(f *elffile.File, b elf.SymBind) string {
	switch {
	case b <= elf.STB_WEAK:
		return [...]string{"LOCAL", "GLOBAL", "WEAK"}[b]
	case b == BindUnique && elf.OSABI(f.Ident[elf.EI_OSABI]) == elf.ELFOSABI_LINUX:
		return "UNIQUE"
	}
	return reserved(int(b))
}

// SymbolVisibility names the visibility in a symbol's Other field.
func SymbolVisibility(other byte) string {
	return [...]string{"DEFAULT", "INTERNAL", "HIDDEN", "PROTECTED"}[other&3]
}

// SymbolOther describes the rest of a symbol's Other field, or is "" if that is zero.
func SymbolOther(m elf.Machine, other byte) string {
	switch other &^= 3; {
	case other == 0:
		return ""
	case m == elf.EM_PPC64 && other&0x1f == 0 && other>>5 < 7:
		distance := 1 << (other >> 5)
		if distance == 2 {
			distance = 1
		}
		return "<localentry>: " + strconv.Itoa(distance)
	case m == elf.EM_AARCH64 && other == 0x80:
		return "VARIANT_PCS"
	case m == elf.EM_RISCV && other == 0x80:
		return "VARIANT_CC"
	case m == elf.EM_MIPS && other == 8:
		return "MIPS PLT"
	}
	return fmt.Sprintf("<other>: %x", other)
}

// SymbolIndex is the Ndx column: a section's number, or "UND", "ABS" and the like.
func SymbolIndex(f *elffile.File, s elffile.Symbol) string {
	switch index := s.Shndx; {
	case len(f.Sections) > 0 && f.SectionAt(s.Section) == nil:
		return fmt.Sprintf("bad section index[%3d]", s.Section)
	case s.Section != 0:
		return strconv.FormatUint(uint64(s.Section), 10)
	case index == elf.SHN_UNDEF:
		return "UND"
	case index == elf.SHN_ABS:
		return "ABS"
	case index == elf.SHN_COMMON:
		return "COM"
	case index == IndexLargeCommon && f.Machine == elf.EM_X86_64:
		return "LARGE_COM"
	case index <= elf.SHN_HIPROC:
		return fmt.Sprintf("PRC[%#04x]", int(index))
	case index <= elf.SHN_HIOS:
		return fmt.Sprintf("OS [%#04x]", int(index))
	default:
		return fmt.Sprintf("RSV[%#04x]", int(index))
	}
}

// AppendVersion appends what follows the name of a dynamic symbol: "@@" and the default version,
// "@" and another, or nothing. The symbol that stands for a version itself has none.
func AppendVersion(dst, name []byte, v elffile.Version) []byte {
	switch {
	case v.Name == "" || !v.Needed && string(name) == v.Name:
		return dst
	case v.Needed || v.Hidden:
		return append(append(dst, '@'), v.Name...)
	}
	return append(append(dst, "@@"...), v.Name...)
}
