package arch

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"bindiff/extract/internal/program/arch/opcodes"
)

// amdTables has a table of opcodes for each family of processors. The numbers are EF_AMDGPU_MACH in
// the ELF header's flags (LLVM's AMDGPU user guide, "Header").
var amdTables = []struct {
	opcodes    func() *opcodes.Set
	processors []uint8
}{
	{opcodes.AMDGPU("gfx803"), []uint8{0x28, 0x29, 0x2a, 0x2b, 0x3c}},
	{opcodes.AMDGPU("gfx900"), []uint8{0x2c, 0x2d, 0x31, 0x32, 0x51}},
	{opcodes.AMDGPU("gfx906"), []uint8{0x2e, 0x2f}},
	{opcodes.AMDGPU("gfx908"), []uint8{0x30}},
	{opcodes.AMDGPU("gfx90a"), []uint8{0x3f}},
	{opcodes.AMDGPU("gfx942"), []uint8{0x40, 0x4b, 0x4c}},
	{opcodes.AMDGPU("gfx1012"), []uint8{0x33, 0x34, 0x35, 0x42, 0x52}},
	{opcodes.AMDGPU("gfx1030"), []uint8{0x36, 0x37, 0x38, 0x39, 0x3d, 0x3e, 0x45, 0x53}},
	{opcodes.AMDGPU("gfx1150"), []uint8{0x41, 0x43, 0x44, 0x46, 0x47, 0x4a, 0x54, 0x55}},
}

func amdReader(s *Scan) reader {
	for _, table := range amdTables {
		if slices.Contains(table.processors, uint8(s.Flags)) {
			return func(code []byte) (string, int) { return decodeAMD(table.opcodes(), code) }
		}
	}
	return func(code []byte) (string, int) { return "", min(4, len(code)) }
}

func decodeAMD(set *opcodes.Set, code []byte) (string, int) {
	var padded [12]byte
	copy(padded[:], code)
	word := binary.LittleEndian.Uint64(padded[:])
	text, size := set.Decode(word)
	if strings.Contains(text, opcodes.Literal) {
		text = strings.ReplaceAll(text, opcodes.Literal, literalText(binary.LittleEndian.Uint32(padded[size:])))
		size += 4
	}
	switch {
	case size > 0 && size <= len(code):
		return text, size
	case len(code) >= 8 && uint32(word)>>30 == 3: // nearly all of these have two words
		return fmt.Sprintf(".word 0x%08x, 0x%08x", uint32(word), word>>32), 8
	}
	return "", min(4, len(code))
}

// literalText writes the word after an instruction. A small one reads like the constant of the same
// value that takes no word.
func literalText(value uint32) string {
	if small := int32(value); small >= -16 && small <= 64 {
		return fmt.Sprint(small)
	}
	return fmt.Sprintf("%#x", value)
}

func (s *Scan) amdgpu() {
	if s.amdAddresses(); s.All {
		s.amdBranches()
	}
}

// amdBranches finds the branches within a kernel, for its listing.
func (s *Scan) amdBranches() {
	read := amdReader(s)
	for at := 0; at < len(s.Code); {
		text, size := read(s.Code[at:])
		if strings.HasPrefix(text, "s_branch ") || strings.HasPrefix(text, "s_cbranch_") && s.Code[at+3] == 0xbf && s.Code[at+2] >= 0x80 {
			if target := uint64(at) + 4 + signed(binary.LittleEndian.Uint32(s.Code[at:]), 16)<<2; target < uint64(len(s.Code)) {
				s.add(Jump, at, at, at+4, s.Addr+target)
			}
		}
		at += size
	}
	slices.SortFunc(s.Refs, func(a, b Ref) int { return int(a.Field) - int(b.Field) })
}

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

// amdAddresses finds the addresses that code makes by adding two literal words to the result of
// s_getpc_b64. No relocation marks them in a linked code object.
func (s *Scan) amdAddresses() {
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
