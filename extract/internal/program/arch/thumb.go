package arch

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"

	"bindiff/extract/internal/program/arch/opcodes"
)

// The encodings are those of the Arm Architecture Reference Manual, "T32 Instruction Set Encoding".
// arm.go has what Thumb shares with ARM.

func thumbSize(code []byte, order binary.ByteOrder) int {
	return pick(len(code) >= 2 && order.Uint16(code) >= 0xe800, 4, 2)
}

func isIT(half uint32) bool { return half>>8 == 0xbf && half&15 != 0 }

// thumbReader decodes instructions in order, since an IT puts conditions on up to four after it.
func thumbReader(s *Scan) reader {
	var conditions uint8 // as the processor keeps them: the next one, and what is left of the IT's mask
	return func(code []byte) (string, int) {
		size := thumbSize(code, s.Order)
		if size > len(code) {
			return "", len(code)
		}
		word := uint64(s.Order.Uint16(code)) << 16
		if size == 4 {
			word |= uint64(s.Order.Uint16(code[2:]))
		}
		text, _ := opcodes.Thumb().Decode(word)
		switch {
		case word>>16&^0x3f == 0x4500: // the CMP for high registers, with two low ones, has no defined effect
			text = ""
		case text == "" && size == 4:
			text = fmt.Sprintf(".short 0x%04x, 0x%04x", word>>16, word&0xffff)
		case text != "" && conditions&15 != 0:
			text = withCondition(text, uint32(word>>16), conditions>>4)
		}
		conditions = conditions&0xe0 | conditions<<1&0x1f
		if isIT(uint32(word >> 16)) {
			conditions = uint8(word >> 16)
		}
		return text, size
	}
}

// withCondition puts the condition of an IT block in a mnemonic. Short arithmetic sets no flags there.
func withCondition(text string, first uint32, condition uint8) string {
	const names = "eqnehslomiplvsvchilsgeltgtlealnv"
	const shortMove, shortMultiply, shortArithmetic = 0x0040, 0x4340, 0x4400
	end := strings.IndexAny(text+" ", ". ")
	mnemonic, rest := text[:end], text[end:]
	// Without their "s", MOVS and MULS would read like other encodings. MOVS may not stand there.
	if first >= shortMove && first < shortArithmetic {
		mnemonic = strings.TrimSuffix(mnemonic, "s")
	}
	if first&^0x3f == shortMultiply {
		rest = ".n" + rest
	}
	return mnemonic + names[2*condition:][:2] + rest
}

func (s *Scan) thumb() {
	conditional := 0 // how many instructions of an IT block are to come
	s.sweep(thumbSize, nil, func(w *sweep, at int, inst []byte) {
		first, pc := uint32(w.Order.Uint16(inst)), w.Addr+uint64(at)+4
		if len(inst) == 2 {
			w.thumbShort(at, first, pc)
		} else {
			w.thumbLong(at, first<<16|uint32(w.Order.Uint16(inst[2:])), pc)
		}
		w.ended = w.ended && conditional == 0
		if conditional = max(0, conditional-1); isIT(first) {
			conditional = 4 - bits.TrailingZeros32(first)
		}
	})
}

func (w *sweep) thumbShort(at int, half uint32, pc uint64) {
	low, middle, high := half&7, half>>3&7, half>>8&7 // where registers are named
	wideD, wideM := half>>4&8|low, half>>3&15
	switch {
	case half>>9 == 0x0c: // ADDS Rd, Rn, Rm
		w.addRegisters(at, low, middle, half>>6&7, pc)
	case half>>11 == 5, half>>8 == 0x42 && half>>6&3 != 1, half>>8 == 0x45: // comparisons
	case half>>13 == 1, half>>11 == 0x15: // arithmetic with eight bits
		w.x[high] = 0
	case half < 0x4400:
		w.x[low] = 0
	case half>>8 == 0x44: // ADD Rd, Rm
		w.addRegisters(at, wideD, wideD, wideM, pc)
	case half>>8 == 0x46 && wideD != armPC: // MOV Rd, Rm
		w.x[wideD] = w.x[wideM]
	case half>>7 == 0x8f: // BLX Rm
		w.called(armScratch)
	case half>>9 == 0x23: // BX Rm, MOV PC, Rm
		w.armLeave(wideM == armLR, true)
	case half>>11 == 9: // LDR Rd, [PC, #n]
		w.loadLiteral(at, high, pc&^3+uint64(half&0xff<<2))
	case half>>12 == 5: // loads and stores at [Rn, Rm]
		if w.sum(middle, half>>6&7, pc); half>>9&7 >= 3 {
			w.x[low] = 0
		}
	case half>>12 == 9: // LDR and STR Rd, [SP, #n]
		w.spill(int32(half&0xff<<2)+1, high, half>>11&1 == 1)
	case half < 0x9000: // other loads and stores
		w.forget(half >> 11 & 1 << low)
	case half>>11 == 0x14: // ADR
		w.thumbAddress(at, 2, high, pc&^3+uint64(half&0xff<<2), 0xff)
	case half&0xf500 == 0xb100: // CBZ, CBNZ
		w.branchTo(at, 2, pc+uint64(half>>3&0x40|half>>2&0x3e), 0x02f8)
	case half>>8 == 0xb2, half>>8 == 0xba: // extending and reversing
		w.x[low] = 0
	case half>>9 == 0x5e, half>>11 == 0x19: // POP, LDM
		w.forget(half & 0xff)
		w.ended = half>>8 == 0xbd
	case half>>12 == 0xd && half>>9&7 != 7: // B<cond>
		w.branchTo(at, 2, pc+signed(half, 8)<<1, 0xff)
	case half>>11 == 0x1c: // B
		w.branchTo(at, 2, pc+signed(half, 11)<<1, 0x7ff)
		w.ended = true
	}
}

func (w *sweep) thumbAddress(at, size int, rd uint32, target, bits uint64) {
	if w.hold(rd, at, wholeAddress, target); w.leaves(target) {
		w.refer(Jump, at, size, target, bits)
	}
}

// inMemory turns bits of a word whose first halfword is on top into those of the word in memory.
func (w *sweep) inMemory(set uint32) uint64 {
	return uint64(pick(w.Order == binary.BigEndian, set, bits.RotateLeft32(set, 16)))
}

func (w *sweep) thumbLong(at int, word uint32, pc uint64) {
	rn, rt, rd, rm := word>>16&15, word>>12&15, word>>8&15, word&15
	loads, up := word>>20&1 == 1, word>>23&1 == 1
	twelve := word>>15&0x800 | word>>4&0x700 | word&0xff // the immediate of MOVW and ADR
	switch {
	case word&0xf8008000 == 0xf0008000:
		w.thumbBranch(at, word, pc)
	case word&0xfff0ffe0 == 0xe8d0f000: // TBB, TBH
		if w.jumpedIndirectly(); rn == armPC {
			w.thumbTable(at, 1<<(word>>4&1), pc)
		}
	case word&0xfe400000 == 0xe8000000: // LDM, STM
		if loads {
			w.forget(word & 0xffff)
			w.ended = word>>armPC&1 == 1
		}
	case word&0xffef0000 == 0xe9cd0000: // LDRD and STRD at [SP, #n]
		w.spill(int32(word&0xff<<2)+1, rt, loads)
		w.spill(int32(word&0xff<<2)+5, rd, loads)
	case word&0xff700000 == 0xe9500000: // LDRD
		w.loadAt(at, rn, pc&^3, offsetBy(up, word&0xff<<2), 8)
		w.forget(1<<rt | 1<<rd)
	case word&0xff300e00 == 0xed100a00: // VLDR
		w.loadAt(at, rn, pc&^3, offsetBy(up, word&0xff<<2), 4<<(word>>8&1))
	case word>>25 == 0x7c:
		w.thumbMemory(at, word, pc)
	case word&0xfb700000 == 0xf2400000: // MOVW, MOVT
		w.moveHalf(at, rd, up, uint64(rn<<12|twelve), w.inMemory(0x040f70ff))
	case word&0xfb5f0000 == 0xf20f0000: // ADR
		w.thumbAddress(at, 4, rd, pc&^3+offsetBy(!up, twelve), w.inMemory(0x040070ff))
	case word&0xfff070f0 == 0xeb000000: // ADD Rd, Rn, Rm
		w.addRegisters(at, rd, rn, rm, pc)
	case word>>25 == 0x75, word>>27 == 0x1e, word>>25 == 0x7d: // other arithmetic
		w.x[rd] = 0
	}
}

// thumbMemory takes in a long load or store of one register.
func (w *sweep) thumbMemory(at int, word uint32, pc uint64) {
	rn, rt, loads := word>>16&15, word>>12&15, word>>20&1 == 1
	switch {
	case word&0xff7f0000 == 0xf85f0000: // LDR Rt, [PC, #n]
		w.loadLiteral(at, rt, pc&^3+offsetBy(word>>23&1 == 1, word&0xfff))
	case word&0xffef0000 == 0xf8cd0000: // LDR and STR Rt, [SP, #n]
		w.spill(int32(word&0xfff)+1, rt, loads)
	default:
		if word&0x00800ff0 == 0 { // [Rn, Rm]
			w.sum(rn, word&15, pc)
		} else if word&0xfff00ff0 == 0xf8500020 { // LDR Rt, [Rn, Rm, LSL #2]
			w.wordTable(at, rn, pc)
		}
		w.forget(word >> 20 & 1 << rt)
	}
	if word&0xff70f000 == 0xf850f000 { // LDR PC
		w.armLeave(rn == armSP, true)
	}
}

func (w *sweep) thumbBranch(at int, word uint32, pc uint64) {
	sign, j1, j2 := word>>26&1, word>>13&1, word>>11&1
	if word&0x5000 == 0 {
		if word>>23&7 != 7 { // B<cond>.W, and not a system instruction
			w.branchTo(at, 4, pc+signed(sign<<19|j2<<18|j1<<17|word>>5&0x1f800|word&0x7ff, 20)<<1, w.inMemory(0x043f2fff))
		}
		return
	}
	distance, field := signed(sign<<23|(j1^sign^1)<<22|(j2^sign^1)<<21|word>>5&0x1ff800|word&0x7ff, 24)<<1, w.inMemory(0x07ff2fff)
	if word&0x4000 == 0 { // B.W
		w.branchTo(at, 4, pc+distance, field)
		w.ended = true
		return
	}
	w.refer(Call, at, 4, pick(word&0x1000 == 0, pc&^3, pc)+distance, field) // BLX leads to ARM code, which is aligned
	w.called(armScratch)
}

// thumbTable takes in the distances to the cases that follow a TBB or TBH. The first case ends them.
func (w *sweep) thumbTable(from, size int, pc uint64) {
	for at, end := from+4, len(w.Code); at+size <= end; at += size {
		distance := uint64(w.Code[at])
		if size == 2 {
			distance = uint64(w.Order.Uint16(w.Code[at:]))
		}
		off, inside := w.offset(pc+2*distance, 2)
		isCase := inside && off > at
		if !isCase && at%2 == 0 {
			return
		}
		if w.fact(at).data = size; isCase { // or else a byte that fills the last halfword
			w.branchTo(at, size, pc+2*distance, 0xffff)
			end = min(end, off)
		}
	}
}
