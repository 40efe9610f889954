package arch

import (
	"encoding/binary"
	"math/bits"

	"golang.org/x/arch/arm/armasm"
)

// ARM and Thumb code keep their constants in pools among the instructions. An address is a word of a
// pool, or the sum of such a word and the program counter or the address of the GOT.

const (
	armSP       = 13
	armLR       = 14
	armPC       = 15
	armAlways   = 14
	armScratch  = 0x500f // the registers that a call may change
	armHalfBits = 0x000f0fff
)

func decodeARM(inst []byte, order binary.ByteOrder) string {
	if decoded, err := armasm.Decode(inst, armasm.ModeARM); err == nil && order == binary.LittleEndian {
		return armasm.GNUSyntax(decoded)
	}
	return ""
}

// LooksLikeARM tells ARM code from Thumb where no symbol does: most ARM instructions have the
// condition "always", and few pairs of Thumb halfwords look so.
func LooksLikeARM(code []byte, order binary.ByteOrder) bool {
	always := 0
	for at := 0; at+4 <= len(code); at += 4 {
		if order.Uint32(code[at:])>>28 == armAlways {
			always++
		}
	}
	return always*2 >= len(code)/4 && always > 0
}

func (s *Scan) arm() { s.sweep(nil, nil, (*sweep).armStep) }

func (w *sweep) armStep(at int, inst []byte) {
	word := w.Order.Uint32(inst)
	pc, rn, rd, rm := w.Addr+uint64(at)+8, word>>16&15, word>>12&15, word&15
	always, loads, up := word>>28 == armAlways, word>>20&1 == 1, word>>23&1 == 1
	switch {
	case word>>25&7 == 5:
		w.armBranch(at, word, pc)
		return
	case word>>28 == 15: // SIMD and hints
		return
	case word&0x0ffffff0 == 0x012fff30: // BLX Rm
		w.called(armScratch)
		return
	case word&0x0ffffff0 == 0x012fff10: // BX Rm
		w.armLeave(rm == armLR, always)
		return
	case word>>25&7 == 4: // LDM, STM
		if loads && always {
			w.forget(word & 0xffff)
			w.ended = word>>armPC&1 == 1
		}
		return
	case word&0x0f300e00 == 0x0d100a00: // VLDR
		w.loadAt(at, rn, pc, offsetBy(up, word&0xff<<2), 4<<(word>>8&1))
		return
	case word&0x0f7000f0 == 0x014000d0: // LDRD
		w.loadAt(at, rn, pc, offsetBy(up, word>>4&0xf0|rm), 8)
		w.forget(3 << rd)
	case word&0x0f7f0000 == 0x051f0000: // LDR Rd, [PC, #n]
		w.loadLiteral(at, rd, pc+offsetBy(up, word&0xfff))
	case word&0x0fef0000 == 0x058d0000: // LDR and STR Rd, [SP, #n]
		w.spill(int32(word&0xfff)+1, rd, loads)
	case word&0x0ff00ff0 == 0x07900100: // LDR Rd, [Rn, Rm, LSL #2]
		w.wordTable(at, rn, pc)
		w.x[rd] = 0
	case word&0x0f800ff0 == 0x07800000: // LDR and STR Rd, [Rn, Rm]
		w.sum(rn, rm, pc)
		w.forget(word >> 20 & 1 << rd)
	case word&0x0ff00ff0 == 0x00800000: // ADD Rd, Rn, Rm
		w.addRegisters(at, rd, rn, rm, pc)
	case word&0x0fff0000 == 0x028f0000: // ADD Rd, PC, #n
		w.hold(rd, at, wholeAddress, pc+armImmediate(word))
		w.armStubSlot(at, pc)
	case word&0x0fff0ff0 == 0x01a00000: // MOV Rd, Rm
		w.x[rd] = w.x[rm]
	case word&0x0fb00000 == 0x03000000: // MOVW, MOVT
		w.moveHalf(at, rd, word>>22&1 == 1, uint64(word>>4&0xf000|word&0xfff), armHalfBits)
	case word>>26&3 == 0 && word>>23&3 != 2, word>>26&3 == 1 && loads: // arithmetic but for comparisons, and loads
		w.x[rd] = 0
	default:
		return
	}
	if rd == armPC {
		w.armLeave(rn == armSP, always)
	}
}

func armImmediate(word uint32) uint64 { return uint64(bits.RotateLeft32(word&0xff, -int(word>>7&30))) }

func offsetBy(up bool, n uint32) uint64 { return pick(up, uint64(n), -uint64(n)) }

func (w *sweep) armBranch(at int, word uint32, pc uint64) {
	target := pc + signed(word, 24)<<2
	switch {
	case word>>28 == 15: // BLX
		w.refer(Call, at, 4, target+uint64(word>>23&2), 0x1ffffff)
		w.called(armScratch)
	case word>>24&1 == 1:
		w.refer(Call, at, 4, target, 0xffffff)
		w.called(armScratch)
	default:
		w.branchTo(at, 4, target, 0xffffff)
		w.ended = word>>28 == armAlways
	}
}

// armLeave takes in a return, or another jump to an address that was computed.
func (w *sweep) armLeave(returns, always bool) {
	if !returns {
		w.jumpedIndirectly()
	}
	w.x[armPC], w.ended = 0, always
}

// armStubSlot resolves the slot of a PLT entry, which adds to the program counter in several steps and
// then loads it.
func (w *sweep) armStubSlot(first int, target uint64) {
	for at := first; w.Stub && at+4 <= len(w.Code); at += 4 {
		switch word := w.Order.Uint32(w.Code[at:]); {
		case word&0xfff00000 == 0xe2800000: // ADD Rd, Rn, #n
			target += armImmediate(word)
		case word&0xfff0f000 == 0xe5b0f000: // LDR PC, [Rn, #n]!
			for step := first; step <= at; step += 4 {
				w.refer(Operand, step, 4, target+uint64(word&0xfff), 0xfff)
			}
			return
		default:
			return
		}
	}
}

// markData notes that words of the function are data, and returns the offset of the first.
func (w *sweep) markData(addr uint64, size int) (int, bool) {
	off, inside := w.offset(addr, size)
	for at := off; inside && at < off+size; at += 4 {
		w.fact(at).data = 4
	}
	return off, inside
}

// addressIn returns the address that a register is known to hold.
func (w *sweep) addressIn(r uint32, pc uint64) (uint64, bool) {
	if r == armPC {
		return pc, true
	}
	return w.held(r).value, w.held(r).holds == wholeAddress
}

// loadAt takes in a load of a floating-point or 64-bit constant, which may lie in a pool.
func (w *sweep) loadAt(at int, base uint32, pc, offset uint64, size int) {
	if addr, known := w.addressIn(base, pc); known {
		if off, inside := w.markData(addr+offset, size); inside && base == armPC {
			w.fact(at).literal = off + 1
		}
	}
}

func (w *sweep) loadLiteral(at int, rd uint32, addr uint64) {
	off, inside := w.markData(addr, 4)
	if w.x[rd] = 0; !inside {
		return
	}
	w.fact(at).literal = off + 1
	value := uint64(w.Order.Uint32(w.Code[off:]))
	if w.hold(rd, off, literalWord, value); !w.facts[off].isRef && w.isAddress(value) {
		w.refer(Guess, off, 4, value, 0xffffffff)
	}
}

// moveHalf takes in a MOVW, or the MOVT that completes it.
func (w *sweep) moveHalf(at int, rd uint32, upper bool, half, bits uint64) {
	if !upper {
		w.begin(rd, at, 4, lowerHalf, half, bits)
		return
	}
	lower := w.held(rd)
	if w.x[rd] = 0; lower.holds != lowerHalf || w.Relocated {
		return
	}
	value := half<<16 | lower.value
	w.begin(rd, at, 4, upperNumber, value, bits)
	w.facts[at].lower = lower
	if w.isAddress(value) {
		lower.complete(value)
		w.facts[at].complete(value)
	}
}

// sum resolves the sum of two registers, if one holds an address and the other a constant.
func (w *sweep) sum(a, b uint32, pc uint64) (target uint64, known bool) {
	for _, r := range [2][2]uint32{{a, b}, {b, a}} {
		base, isAddress := w.addressIn(r[0], pc)
		distance := w.held(r[1])
		target = w.wrap(base + distance.value)
		switch {
		case !isAddress:
		case distance.holds == literalWord:
			if !distance.isRef || distance.ref.Kind == Guess {
				w.refer(Operand, int(w.x[r[1]]-1), 4, target, 0xffffffff)
			}
			return target, true
		case distance.holds == upperNumber && r[0] == armPC:
			for _, half := range [2]*fact{distance, distance.lower} {
				half.ref.Kind, half.ref.completed = Operand, false
				half.complete(target)
			}
			return target, true
		}
	}
	return 0, false
}

func (w *sweep) addRegisters(at int, rd, a, b uint32, pc uint64) {
	target, known := w.sum(a, b, pc)
	if w.x[rd] = 0; known {
		w.hold(rd, at, wholeAddress, target)
	}
}

// wordTable takes in the table of a switch, if a register points to one in the function. Its words
// are the cases' addresses, or their distances from the table.
func (w *sweep) wordTable(from int, base uint32, pc uint64) {
	table, known := w.addressIn(base, pc)
	at, inside := w.offset(table, 4)
	for end := len(w.Code); known && inside && at+4 <= end; at += 4 {
		word := uint64(w.Order.Uint32(w.Code[at:]) &^ 1)
		absolute := w.isAddress(word)
		target := pick(absolute, word, table+word)
		off, isCase := w.offset(target, 2)
		if !isCase {
			return
		}
		if w.fact(at).data = 4; absolute || w.All {
			w.refer(Jump, at, 4, target, 0xfffffffe)
		}
		if w.leadTo(from, target); off > at {
			end = min(end, off)
		}
	}
}
