package dwarf

import (
	"debug/elf"
	"io"

	"bindiff/internal/elffile"
	"bindiff/internal/part"
)

// A fixup is what a type of relocation does to a field of a debug section.
type fixup struct {
	bits int // the field's width, or lebField
	op   fixupOp
}

type fixupOp int

const (
	set fixupOp = iota
	add
	subtract
)

const lebField = -1

func absolute[T ~int](type32, type64 T) map[uint32]fixup {
	return map[uint32]fixup{uint32(type32): {32, set}, uint32(type64): {64, set}}
}

// fixups returns the relocations that compilers use in debug sections, from each psABI. The others
// are offsets of thread-local variables, which show only in the hash of the relocations.
func fixups(machine elf.Machine) map[uint32]fixup {
	const m68k32, alpha32, alpha64, amdgpu32, amdgpu64, bpf64, bpf32, cuda32, cuda64 = 1, 1, 2, 6, 3, 2, 3, 1, 2
	switch machine {
	case elf.EM_X86_64:
		return absolute(elf.R_X86_64_32, elf.R_X86_64_64)
	case elf.EM_AARCH64:
		return absolute(elf.R_AARCH64_ABS32, elf.R_AARCH64_ABS64)
	case elf.EM_PPC, elf.EM_PPC64:
		return absolute(elf.R_PPC64_ADDR32, elf.R_PPC64_ADDR64)
	case elf.EM_S390:
		return absolute(elf.R_390_32, elf.R_390_64)
	case elf.EM_MIPS:
		return absolute(elf.R_MIPS_32, elf.R_MIPS_64)
	case elf.EM_SPARC, elf.EM_SPARC32PLUS, elf.EM_SPARCV9:
		all := absolute(elf.R_SPARC_32, elf.R_SPARC_64)
		all[uint32(elf.R_SPARC_UA32)], all[uint32(elf.R_SPARC_UA64)] = fixup{32, set}, fixup{64, set}
		return all
	case elf.EM_ALPHA:
		return absolute(alpha32, alpha64)
	case elf.EM_AMDGPU:
		return absolute(amdgpu32, amdgpu64)
	case elf.EM_BPF:
		return absolute(bpf32, bpf64)
	case elf.EM_CUDA:
		return absolute(cuda32, cuda64)
	case elf.EM_ARM:
		return map[uint32]fixup{uint32(elf.R_ARM_ABS32): {32, set}}
	case elf.EM_386, elf.EM_68K, elf.EM_SH, elf.EM_PARISC:
		return map[uint32]fixup{m68k32: {32, set}} // the same number on all four
	case elf.EM_RISCV:
		const setULEB, subULEB = 60, 61
		all := withSums(absolute(elf.R_RISCV_32, elf.R_RISCV_64), uint32(elf.R_RISCV_ADD8), uint32(elf.R_RISCV_SUB8), 8, 16, 32, 64)
		for i, bits := range []int{6, 8, 16, 32} {
			all[uint32(elf.R_RISCV_SET6)+uint32(i)] = fixup{bits, set}
		}
		all[uint32(elf.R_RISCV_SUB6)], all[setULEB], all[subULEB] = fixup{6, subtract}, fixup{lebField, set}, fixup{lebField, subtract}
		return all
	case elf.EM_LOONGARCH:
		all := withSums(absolute(elf.R_LARCH_32, elf.R_LARCH_64), uint32(elf.R_LARCH_ADD8), uint32(elf.R_LARCH_SUB8), 8, 16, 24, 32, 64)
		all = withSums(all, uint32(elf.R_LARCH_ADD6), uint32(elf.R_LARCH_SUB6), 6)
		return withSums(all, uint32(elf.R_LARCH_ADD_ULEB128), uint32(elf.R_LARCH_SUB_ULEB128), lebField)
	}
	return nil
}

// withSums adds consecutive types that add to and subtract from fields of the given widths.
func withSums(all map[uint32]fixup, firstAdd, firstSub uint32, widths ...int) map[uint32]fixup {
	for i, bits := range widths {
		all[firstAdd+uint32(i)], all[firstSub+uint32(i)] = fixup{bits, add}, fixup{bits, subtract}
	}
	return all
}

// placeSections returns each section's address. In a relocatable object it plays the linker: code
// and data get addresses of their own, and a debug section its offset among those of its kind.
func (src *source) placeSections() []uint64 {
	const gap = 1 << 12 // keeps the end of one section from being the start of the next
	bases := make([]uint64, len(src.elf.Sections))
	next := uint64(1 << 24)
	for i := range src.elf.Sections {
		if s := &src.elf.Sections[i]; src.elf.Type != elf.ET_REL {
			bases[i] = s.Addr
		} else if s.Has(elf.SHF_ALLOC) {
			bases[i], next = next, next+(s.Size+2*gap)&^(gap-1)
		}
	}
	for _, pieces := range src.pieces {
		var off uint64
		for _, s := range pieces {
			bases[s.Index] = off
			if c, ok := src.elf.Compression(s); ok {
				off += c.Size
			} else {
				off += uint64(s.Extent.Len)
			}
		}
	}
	return bases
}

// address returns a symbol's address among the placed sections.
func (src *source) address(sym elffile.Symbol) uint64 {
	if bases := src.bases(); src.elf.Type == elf.ET_REL && int(sym.Section) < len(bases) {
		return bases[sym.Section] + sym.Value
	}
	return sym.Value
}

// relocateWindow is how much of a section is relocated at a time. Each window takes a pass over
// the relocations, which need not be in order.
const relocateWindow = 16 << 20

// relocate returns a section's content with its relocations applied.
func (src *source) relocate(s *elffile.Section, content part.Blob) (part.Blob, error) {
	const maxField = 16
	known := fixups(src.elf.Machine)
	return src.env.Decode(content.Size(), func(w io.Writer) error {
		var carried []byte // the start of the window, where a field of the one before reached into it
		for off := int64(0); off < content.Size(); off += relocateWindow {
			window := make([]byte, min(relocateWindow+maxField, content.Size()-off))
			if n, err := content.ReadAt(window, off); n < len(window) {
				return err
			}
			copy(window, carried)
			size := min(len(window), relocateWindow)
			for _, table := range src.relocs[s.Index] {
				relocs := src.elf.Relocs(table)
				symbols := relocs.Symbols()
				for r := range relocs.All() {
					if fix, ok := known[r.Type]; ok && symbols != nil && r.Offset-uint64(off) < uint64(size) {
						if relocs.Type == elf.SHT_REL && fix.op == set {
							fix.op = add // the field holds the addend
						}
						src.apply(fix, window[r.Offset-uint64(off):], src.address(symbols.At(int(r.Symbol)))+uint64(r.Addend))
					}
				}
			}
			if _, err := w.Write(window[:size]); err != nil {
				return err
			}
			carried = window[size:]
		}
		return nil
	})
}

// apply changes the field that data starts with.
func (src *source) apply(fix fixup, data []byte, value uint64) {
	perByte, size := min(fix.bits, 8), (fix.bits+7)/8
	if fix.bits == lebField {
		for perByte, size = 7, 1; size < min(len(data), 10) && data[size-1] >= 0x80; {
			size++
		}
	}
	if size > len(data) {
		return
	}
	mask := byte(1<<perByte - 1)
	big := fix.bits != lebField && elf.Data(src.elf.Ident[elf.EI_DATA]) == elf.ELFDATA2MSB
	digit := func(i int) *byte {
		if big {
			return &data[size-1-i]
		}
		return &data[i]
	}
	var old uint64
	for i := range size {
		old |= uint64(*digit(i)&mask) << (i * perByte)
	}
	switch fix.op {
	case add:
		value = old + value
	case subtract:
		value = old - value
	case set:
	}
	for i := range size {
		*digit(i) = *digit(i)&^mask | byte(value>>(i*perByte))&mask
	}
}
