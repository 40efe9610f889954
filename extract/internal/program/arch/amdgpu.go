package arch

import "encoding/binary"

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
func (s *Scan) amdgpu() {
	word := func(at int) uint32 { return binary.LittleEndian.Uint32(s.Code[at:]) }
	// literal returns where the literal of an addition to a register lies, or 0. Newer processors
	// need a few other instructions before it.
	literal := func(from int, operation, register uint32) int {
		for at := from; at <= from+12 && at+8 <= len(s.Code); at += 4 {
			if word(at) == operation|register<<16|register {
				return at + 4
			}
		}
		return 0
	}
	for at := 0; at+4 <= len(s.Code); at += 4 {
		if !isGetPC(word(at)) {
			continue
		}
		register := word(at) >> 16 & 0x7f
		low := literal(at+4, amdAdd, register)
		high := literal(low+4, amdCarry, register+1)
		if low == 0 || high == 0 {
			continue
		}
		target := s.Addr + uint64(at) + 4 + uint64(word(low)) + uint64(word(high))<<32
		if target-s.Addr >= uint64(len(s.Code)) { // otherwise a long branch, which moves with the code
			s.add(Operand, low, low, low+4, target)
			clear(s.Code[low : low+4])
			clear(s.Code[high : high+4])
		}
		at = high
	}
}
