package elf

import (
	"debug/elf"
	"encoding/binary"
	"io"

	"bindiff/internal/part"
)

// A debugReloc is what a type of relocation does to a field of a debug section.
type debugReloc struct {
	bits int // the field's width, or lebField
	op   fieldOp
}

type fieldOp int

const (
	opSet fieldOp = iota
	opAdd
	opSubtract
)

const lebField = -1

func absolute[T ~int](type32, type64 T) map[uint32]debugReloc {
	return map[uint32]debugReloc{uint32(type32): {32, opSet}, uint32(type64): {64, opSet}}
}

// debugRelocs returns the relocations that compilers use in debug sections, from each psABI. The others
// are offsets of thread-local variables, which show only in the hash of the relocations.
func debugRelocs(machine elf.Machine) map[uint32]debugReloc {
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
		all[uint32(elf.R_SPARC_UA32)], all[uint32(elf.R_SPARC_UA64)] = debugReloc{32, opSet}, debugReloc{64, opSet}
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
		return map[uint32]debugReloc{uint32(elf.R_ARM_ABS32): {32, opSet}}
	case elf.EM_386, elf.EM_68K, elf.EM_SH, elf.EM_PARISC:
		return map[uint32]debugReloc{m68k32: {32, opSet}} // the same number on all four
	case elf.EM_RISCV:
		const setULEB, subULEB = 60, 61
		all := withSums(absolute(elf.R_RISCV_32, elf.R_RISCV_64), uint32(elf.R_RISCV_ADD8), uint32(elf.R_RISCV_SUB8), 8, 16, 32, 64)
		for i, bits := range []int{6, 8, 16, 32} {
			all[uint32(elf.R_RISCV_SET6)+uint32(i)] = debugReloc{bits, opSet}
		}
		all[uint32(elf.R_RISCV_SUB6)], all[setULEB], all[subULEB] = debugReloc{6, opSubtract}, debugReloc{lebField, opSet}, debugReloc{lebField, opSubtract}
		return all
	case elf.EM_LOONGARCH:
		all := withSums(absolute(elf.R_LARCH_32, elf.R_LARCH_64), uint32(elf.R_LARCH_ADD8), uint32(elf.R_LARCH_SUB8), 8, 16, 24, 32, 64)
		all = withSums(all, uint32(elf.R_LARCH_ADD6), uint32(elf.R_LARCH_SUB6), 6)
		return withSums(all, uint32(elf.R_LARCH_ADD_ULEB128), uint32(elf.R_LARCH_SUB_ULEB128), lebField)
	}
	return nil
}

// withSums adds consecutive types that add to and subtract from fields of the given widths.
func withSums(all map[uint32]debugReloc, firstAdd, firstSub uint32, widths ...int) map[uint32]debugReloc {
	for i, bits := range widths {
		all[firstAdd+uint32(i)], all[firstSub+uint32(i)] = debugReloc{bits, opAdd}, debugReloc{bits, opSubtract}
	}
	return all
}

// relocateWindow is how much of a section is relocated at a time. Each window takes a pass over
// the relocations, which need not be in order.
const relocateWindow = 16 << 20

// relocate returns a section's content with its relocations applied.
func (d *debugSections) relocate(s *section, content part.Blob) (part.Blob, error) {
	const maxField = 16
	known := debugRelocs(d.Machine)
	return d.env.Decode(content.Size(), func(w io.Writer) error {
		var carried []byte // the start of the window, where a field of the one before reached into it
		for off := int64(0); off < content.Size(); off += relocateWindow {
			window := make([]byte, min(relocateWindow+maxField, content.Size()-off))
			if n, err := content.ReadAt(window, off); n < len(window) {
				return err
			}
			copy(window, carried)
			size := min(len(window), relocateWindow)
			for _, table := range d.relocs[s.Index] {
				relocs := d.Relocs(table)
				symbols := relocs.Symbols()
				for r := range relocs.All() {
					if fix, ok := known[r.Type]; ok && symbols != nil && r.Offset-uint64(off) < uint64(size) {
						if relocs.Type == elf.SHT_REL && fix.op == opSet {
							fix.op = opAdd // the field holds the addend
						}
						fix.apply(window[r.Offset-uint64(off):], d.Order, d.address(symbols.At(int(r.Symbol)))+uint64(r.Addend))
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
func (fix debugReloc) apply(data []byte, order binary.ByteOrder, value uint64) {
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
	big := fix.bits != lebField && order == binary.BigEndian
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
	case opAdd:
		value = old + value
	case opSubtract:
		value = old - value
	case opSet:
	}
	for i := range size {
		*digit(i) = *digit(i)&^mask | byte(value>>(i*perByte))&mask
	}
}
