package arch

import (
	"encoding/binary"

	"golang.org/x/arch/loong64/loong64asm"
)

func decodeLoong64(inst []byte, _ binary.ByteOrder) string {
	if decoded, err := loong64asm.Decode(inst); err == nil {
		return loong64asm.GNUSyntax(decoded)
	}
	return ""
}

func (s *Scan) loong64() { s.each(nil, (&pairScan{Scan: s}).loongStep) }

func (p *pairScan) loongStep(at int, inst []byte) {
	w := binary.LittleEndian.Uint32(inst)
	switch op := w >> 26; {
	case op == 0x14 || op == 0x15: // B, BL
		p.branch(at, inst, op == 0x15, signed(w<<16|w>>10&0xffff, 26)<<2, 0x03ffffff)
	case op >= 0x10 && op <= 0x12: // BEQZ, BNEZ, BCEQZ
		p.branch(at, inst, false, signed(w<<16|w>>10&0xffff, 21)<<2, 0x03fffc1f)
	case op >= 0x16 && op <= 0x1b: // BEQ and the like
		p.branch(at, inst, false, signed(w>>10, 16)<<2, 0x03fffc00)
	case w>>25 == 0x0d: // PCALAU12I
		p.begin(at, inst, w&31, (p.Addr+uint64(at))&^0xfff+signed(w>>5, 20)<<12, 0x01ffffe0)
	case w>>22 == 0x0b || op == 0x0a: // ADDI.D, loads and stores
		p.finish(at, inst, w>>5&31, signed(w>>10, 12), 0xfff<<10)
	}
}
