package machine

import (
	"encoding/binary"
	"fmt"
	"strings"

	"bindiff/extract/internal/kit/cursor"
)

// AMDGPU instructions (the ISA manuals, "Microcode Formats").
const (
	amdNop     = 0xbf800000
	amdCodeEnd = 0xbf9f0000
	amdAdd     = 0x8000ff00 // s_add_u32 of a literal, without its register
	amdCarry   = 0x8200ff00 // s_addc_u32, likewise
)

// isGetPC reports whether a word is s_getpc_b64, whose opcode differs between generations.
func isGetPC(word uint32) bool {
	word &^= 0x7f << 16
	return word == 0xbe801f00 || word == 0xbe801c00 || word == 0xbe804700
}

// amdgpu finds the addresses that code makes by adding two literal words to the result of
// s_getpc_b64. No relocation marks them in a linked code object.
func (s *scan) amdgpu() {
	word := func(at int) uint32 { return binary.LittleEndian.Uint32(s.data[at:]) }
	// literal returns where the literal of an addition to a register lies, or 0. Newer processors
	// need a few other instructions before it.
	literal := func(from int, operation, register uint32) int {
		for at := from; at <= from+12 && at+8 <= len(s.data); at += 4 {
			if word(at) == operation|register<<16|register {
				return at + 4
			}
		}
		return 0
	}
	for at := 0; at+4 <= len(s.data); at += 4 {
		if !isGetPC(word(at)) {
			continue
		}
		register := word(at) >> 16 & 0x7f
		low := literal(at+4, amdAdd, register)
		high := literal(low+4, amdCarry, register+1)
		if low == 0 || high == 0 {
			continue
		}
		target := s.addr + uint64(at) + 4 + uint64(word(low)) + uint64(word(high))<<32
		if target-s.addr >= uint64(len(s.data)) { // otherwise a long branch, which moves with the code
			s.add(operand, low, low, low+4, target)
			clear(s.data[low : low+4])
			clear(s.data[high : high+4])
		}
		at = high
	}
}

// An AMDGPU kernel's descriptor is the object whose name is the kernel's with descriptorSuffix
// (LLVM's AMDGPU user guide, "Kernel Descriptor"). At entryField it holds the kernel's distance
// from the descriptor's start.
const (
	descriptorSuffix = ".kd"
	descriptorSize   = 64
	entryField       = 16
)

func (l *Layout) isDescriptor(pc *piece) bool {
	return l.Arch == AMDGPU && pc.size == descriptorSize && pc.name != 0 && strings.HasSuffix(l.SymbolName(pc.name), descriptorSuffix)
}

// descriptor resolves and blanks the loaded descriptor's entry point.
func (s *scan) descriptor() {
	field := s.data[entryField : entryField+8]
	s.add(operand, entryField, entryField, entryField+len(field), s.addr+binary.LittleEndian.Uint64(field))
	clear(field)
}

func (s *scan) descriptorLines(target func(*site) string) []string {
	in := cursor.Little(s.data)
	lines := []string{
		fmt.Sprintf("shared memory: %d bytes", in.U32()),
		fmt.Sprintf("scratch memory: %d bytes", in.U32()),
		fmt.Sprintf("arguments: %d bytes", in.U32()),
	}
	reserved := fmt.Sprintf("%x", in.Bytes(32))
	for i := range s.sites {
		lines = append(lines, "entry: "+target(&s.sites[i])+s.layout.fixupNote(&s.sites[i]))
	}
	third, first := in.U32(), in.U32()
	lines = append(lines,
		fmt.Sprintf("compute_pgm_rsrc1: 0x%08x (blocks of registers: %d vector, %d scalar)", first, first&63+1, first>>6&15+1),
		fmt.Sprintf("compute_pgm_rsrc2: 0x%08x", in.U32()),
		fmt.Sprintf("compute_pgm_rsrc3: 0x%08x", third),
		fmt.Sprintf("code properties: 0x%04x", in.U16()),
		fmt.Sprintf("argument preload: 0x%04x", in.U16()))
	if reserved += fmt.Sprintf("%x", in.Rest()); strings.Trim(reserved, "0") != "" {
		lines = append(lines, "reserved: "+reserved)
	}
	return lines
}
