package arch

import (
	"encoding/binary"

	"golang.org/x/arch/loong64/loong64asm"
)

const (
	loongRA      = 1
	loongScratch = 0x001ffff2 // the registers that a call may change
)

func decodeLoong64(inst []byte, _ binary.ByteOrder) string {
	if decoded, err := loong64asm.Decode(inst); err == nil {
		return loong64asm.GNUSyntax(decoded)
	}
	return ""
}

func (s *Scan) loong64() { s.sweep(nil, nil, (*sweep).loongStep) }

func (w *sweep) loongStep(at int, inst []byte) {
	const upperBits, lowerBits, nearBits = 0x01ffffe0, 0xfff << 10, 0xffff << 10
	word, pc := w.Order.Uint32(inst), w.Addr+uint64(at)
	rd, rj, upper, far := word&31, word>>5&31, signed(word>>5, 20), word<<16|word>>10&0xffff
	switch op := word >> 26; {
	case op == 0x14: // B
		w.branchTo(at, 4, pc+signed(far, 26)<<2, 0x03ffffff)
		w.ended = true
	case op == 0x15: // BL
		w.refer(Call, at, 4, pc+signed(far, 26)<<2, 0x03ffffff)
		w.called(loongScratch)
	case op >= 0x10 && op <= 0x12: // BEQZ, BNEZ, BCEQZ
		w.branchTo(at, 4, pc+signed(far, 21)<<2, nearBits|0x1f)
	case op >= 0x16 && op <= 0x1b: // BEQ and the like
		w.branchTo(at, 4, pc+signed(word>>10, 16)<<2, nearBits)
	case op == 0x13: // JIRL
		if w.finish(rj, at, signed(word>>10, 16)<<2, nearBits); rd != 0 {
			w.called(loongScratch)
		} else if w.ended = true; rj != loongRA {
			w.jumpedIndirectly()
		}
	case word>>25 == 0x0c: // PCADDI
		w.refer(Jump, at, 4, pc+upper<<2, upperBits)
		w.x[rd] = 0
	case word>>25 == 0x0d: // PCALAU12I
		w.begin(rd, at, 4, upperPart, pc&^0xfff+upper<<12, upperBits)
	case word>>25 == 0x0e: // PCADDU12I
		w.begin(rd, at, 4, upperPart, pc+upper<<12, upperBits)
	case word>>25 == 0x0f: // PCADDU18I
		w.begin(rd, at, 4, upperPart, pc+upper<<18, upperBits)
	case word>>22 == 0x0b || op == 0x0a: // ADDI.D, loads and stores
		const keepsRD = 0xf8f0 // the stores and the floating-point loads, by bits 22 to 25
		if w.finish(rj, at, signed(word>>10, 12), lowerBits); op != 0x0a || keepsRD>>(word>>22&15)&1 == 0 {
			w.x[rd] = 0
		}
	case op == 0 && word>>22 != 4, op == 4, op == 5, op == 9 && word>>24&1 == 0, word>>20 == 0x380, word>>20 == 0x382: // other integer results
		w.x[rd] = 0
	}
}
