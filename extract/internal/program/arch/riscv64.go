package arch

import (
	"encoding/binary"

	"golang.org/x/arch/riscv64/riscv64asm"
)

const (
	riscvRA      = 1
	riscvSP      = 2
	riscvScratch = 0xf003fce2 // the registers that a call may change
)

func riscvSize(code []byte, _ binary.ByteOrder) int { return pick(code[0]&3 == 3, 4, 2) }

func decodeRISCV(inst []byte, _ binary.ByteOrder) string {
	if decoded, err := riscv64asm.Decode(inst); err == nil {
		return riscv64asm.GNUSyntax(decoded)
	}
	return ""
}

func (s *Scan) riscv() {
	s.sweep(riscvSize, nil, func(w *sweep, at int, inst []byte) {
		if pc := w.Addr + uint64(at); len(inst) == 2 {
			w.riscvCompressed(at, uint32(w.Order.Uint16(inst)), pc)
		} else {
			w.riscvStep(at, w.Order.Uint32(inst), pc)
		}
		w.x[0] = 0
	})
}

func (w *sweep) riscvStep(at int, word uint32, pc uint64) {
	const upperBits, loadBits, storeBits = 0xfffff000, 0xfff00000, 0xfe000f80
	rd, rs, source := word>>7&31, word>>15&31, word>>20&31
	loadOffset, storeOffset := signed(word>>20, 12), signed(word>>25<<5|rd, 12)
	onStack := rs == riscvSP && word>>12&7 == 3
	switch word & 0x7f {
	case 0x6f: // JAL
		w.riscvJump(at, 4, rd, pc+signed(word>>31<<20|word&0xff000|word>>9&0x800|word>>20&0x7fe, 21), upperBits)
	case 0x63: // BEQ and the like
		w.branchTo(at, 4, pc+signed(word>>31<<12|word<<4&0x800|word>>20&0x7e0|word>>7&0x1e, 13), storeBits)
	case 0x17: // AUIPC
		w.begin(rd, at, 4, upperPart, pc+signed(word&upperBits, 32), upperBits)
	case 0x37: // LUI
		w.begin(rd, at, 4, upperNumber, signed(word&upperBits, 32), upperBits)
	case 0x67: // JALR
		w.finish(rs, at, loadOffset, loadBits)
		w.riscvJumpTo(rd, rs)
	case 0x03: // loads
		w.finish(rs, at, loadOffset, loadBits)
		if w.x[rd] = 0; onStack {
			w.spill(int32(loadOffset)+1, rd, true)
		}
	case 0x07: // floating-point loads
		w.finish(rs, at, loadOffset, loadBits)
	case 0x13:
		if word>>12&7 == 0 { // ADDI
			w.finish(rs, at, loadOffset, loadBits)
		}
		w.x[rd] = 0
	case 0x23: // stores
		if w.finish(rs, at, storeOffset, storeBits); onStack {
			w.spill(int32(storeOffset)+1, source, false)
		}
	case 0x27: // floating-point stores
		w.finish(rs, at, storeOffset, storeBits)
	case 0x1b, 0x2f, 0x33, 0x3b, 0x73: // other integer results
		w.x[rd] = 0
	}
}

func (w *sweep) riscvJump(at, size int, link uint32, target, bits uint64) {
	if link == 0 {
		w.branchTo(at, size, target, bits)
		w.ended = true
		return
	}
	w.refer(Call, at, size, target, bits)
	w.called(riscvScratch)
}

// riscvJumpTo takes in a jump to the address in a register.
func (w *sweep) riscvJumpTo(link, r uint32) {
	switch {
	case link != 0:
		w.called(riscvScratch)
	case r == riscvRA || w.held(r).holds == upperPart: // a return, or a call in its place
		w.ended = true
	default:
		w.jumpedIndirectly()
	}
}

// riscvCompressed takes in a 16-bit instruction. Only branches and LUI hold addresses.
func (w *sweep) riscvCompressed(at int, half uint32, pc uint64) {
	rd, rs := half>>7&31, half>>2&31
	far := pc + signed(half>>1&0xb40|half>>7&0x10|half<<2&0x400|half<<1&0x80|half>>2&0xe|half<<3&0x20, 12)
	switch op := half & 0xe003; {
	case op == 0xa001: // C.J
		w.riscvJump(at, 2, 0, far, 0x1ffc)
	case op == 0x2001 && w.WordSize == 4: // C.JAL
		w.riscvJump(at, 2, riscvRA, far, 0x1ffc)
	case op == 0xc001, op == 0xe001: // C.BEQZ, C.BNEZ
		w.branchTo(at, 2, pc+signed(half>>4&0x100|half>>7&0x18|half<<1&0xc0|half>>2&6|half<<3&0x20, 9), 0x1c7c)
	case op == 0x6001 && rd != riscvSP: // C.LUI
		w.begin(rd, at, 2, upperNumber, signed(half>>7&0x20|rs, 6)<<12, 0x107c)
	case op == 0x8002 && rs == 0: // C.JR, C.JALR
		w.riscvJumpTo(half>>12&1, rd)
	case half&0xf003 == 0x8002: // C.MV
		w.x[rd] = w.x[rs]
	case op == 0x6002: // C.LDSP
		w.spill(int32(half>>7&0x20|half>>2&0x18|half<<4&0x1c0)+1, rd, true)
	case op == 0xe002: // C.SDSP
		w.spill(int32(half>>7&0x38|half>>1&0x1c0)+1, rs, false)
	case op == 0x0000, op == 0x4000, op == 0x6000: // results in x8 to x15
		w.x[8+rs&7] = 0
	case op == 0x8001:
		w.x[8+rd&7] = 0
	case op == 0x0001, op == 0x2001, op == 0x4001, op == 0x0002, op == 0x4002, op == 0x8002:
		w.x[rd] = 0
	}
}
