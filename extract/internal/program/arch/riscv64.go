package arch

import (
	"encoding/binary"

	"golang.org/x/arch/riscv64/riscv64asm"
)

func riscvSize(code []byte, _ binary.ByteOrder) int { return pick(code[0]&3 == 3, 4, 2) }

func decodeRISCV(inst []byte, _ binary.ByteOrder) string {
	if decoded, err := riscv64asm.Decode(inst); err == nil {
		return riscv64asm.GNUSyntax(decoded)
	}
	return ""
}

func (s *Scan) riscv() { s.each(riscvSize, (&pairScan{Scan: s}).riscvStep) }

func (p *pairScan) riscvStep(at int, inst []byte) {
	if len(inst) < 4 {
		p.riscvCompressed(at, inst)
		return
	}
	w := binary.LittleEndian.Uint32(inst)
	rd, rs := w>>7&31, w>>15&31
	switch w & 0x7f {
	case 0x6f: // JAL
		p.branch(at, inst, rd != 0, signed(w>>31<<20|w&0xff000|w>>9&0x800|w>>20&0x7fe, 21), 0xfffff000)
	case 0x63: // BEQ and the like
		p.branch(at, inst, false, signed(w>>31<<12|w<<4&0x800|w>>20&0x7e0|w>>7&0x1e, 13), 0xfe000f80)
	case 0x17: // AUIPC
		p.begin(at, inst, rd, p.Addr+uint64(at)+signed(w&0xfffff000, 32), 0xfffff000)
	case 0x03, 0x07, 0x13, 0x67: // loads, ADDI, JALR
		p.finish(at, inst, rs, signed(w>>20, 12), 0xfff00000)
	case 0x23, 0x27: // stores
		p.finish(at, inst, rs, signed(w>>25<<5|rd, 12), 0xfe000f80)
	}
}

func (p *pairScan) riscvCompressed(at int, inst []byte) {
	switch w := uint32(binary.LittleEndian.Uint16(inst)); w & 0xe003 {
	case 0xa001: // C.J
		p.branch(at, inst, false, signed(w>>1&0xb40|w>>7&0x10|w<<2&0x400|w<<1&0x80|w>>2&0xe|w<<3&0x20, 12), 0x1ffc)
	case 0xc001, 0xe001: // C.BEQZ, C.BNEZ
		p.branch(at, inst, false, signed(w>>4&0x100|w>>7&0x18|w<<1&0xc0|w>>2&6|w<<3&0x20, 9), 0x1c7c)
	}
}
