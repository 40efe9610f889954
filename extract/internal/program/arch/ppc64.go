package arch

import (
	"encoding/binary"
	"slices"

	"golang.org/x/arch/ppc64/ppc64asm"
)

// Code reaches its data from r2, which points tocBias bytes into the GOT (64-Bit ELF V2 ABI, "TOC").
const (
	ppcTOC     = 2
	ppcEntry   = 12 // holds the address of a function at its start
	tocBias    = 0x8000
	ppcScratch = 0x1ff9     // the registers that a call may change
	ppcOwnPC   = 0x429f0005 // a call of the next instruction
)

// ppcSize is 8 for an instruction with a prefix.
func ppcSize(code []byte, order binary.ByteOrder) int {
	return pick(len(code) >= 8 && order.Uint32(code)>>26 == 1, 8, 4)
}

func decodePPC64(inst []byte, order binary.ByteOrder) string {
	if decoded, err := ppc64asm.Decode(inst, order); err == nil && decoded.Op != 0 {
		return ppc64asm.GNUSyntax(decoded, 0)
	}
	return ""
}

type ppcSweep struct {
	*sweep
	toc uint64 // 0 if it is not known
}

func (s *Scan) ppc64() {
	var p ppcSweep
	start := func(w *sweep) { p = ppcSweep{w, pick(s.GOT != 0 && s.WordSize == 8, s.GOT+tocBias, 0)} }
	s.sweep(ppcSize, start, func(_ *sweep, at int, inst []byte) { p.step(at, inst) })
}

func (p *ppcSweep) step(at int, inst []byte) {
	word, pc := p.Order.Uint32(inst), p.Addr+uint64(at)
	op, rt, ra := word>>26, word>>21&31, word>>16&31
	switch {
	case len(inst) == 8:
		second := p.Order.Uint32(inst[4:])
		if p.x[second>>21&31] = 0; word&0x01100000 == 0x00100000 { // relative to the instruction
			p.refer(Operand, at, 8, pc+signed(word, 18)<<16+uint64(second&0xffff), 0xffff<<32|0x3ffff)
		}
	case word == ppcOwnPC:
	case op == 16 || op == 18 || op == 19:
		p.branch(at, word, pc)
	case op == 15:
		p.addUpper(at, rt, ra, signed(word, 16)<<16)
	case op == 14 && rt == ppcTOC && p.toc != 0:
		p.setTOC(at, ra, signed(word, 16))
	case op == 14, op >= 32 && op <= 58, op == 61, op == 62:
		p.displaced(at, word)
	case op == 31:
		p.extended(at, word, pc)
	case op == 7, op == 8, op == 12, op == 13:
		p.x[rt] = 0
	case op >= 20 && op <= 30:
		p.x[ra] = 0
	}
}

func (p *ppcSweep) branch(at int, word uint32, pc uint64) {
	const always, toCounter, toLink = 0x14, 528, 16
	op, links := word>>26, word&3 == 1
	conditional := op != 18 && word>>21&always != always
	switch {
	case op == 19 && word>>1&0x3ff != toCounter && word>>1&0x3ff != toLink, word&2 != 0:
		return
	case op == 18 && links:
		p.refer(Call, at, 4, pc+signed(word&^3, 26), 0x03fffffc)
	case op == 18:
		p.branchTo(at, 4, pc+signed(word&^3, 26), 0x03fffffc)
	case op == 16:
		p.branchTo(at, 4, pc+signed(word&^3, 16), 0xfffc)
	case !links && word>>1&0x3ff == toCounter:
		p.jumpedIndirectly()
	}
	if p.ended = !links && !conditional; links {
		p.called(ppcScratch)
	}
}

// addUpper takes in an ADDIS.
func (p *ppcSweep) addUpper(at int, rt, ra uint32, upper uint64) {
	switch base := p.held(ra); {
	case ra == 0:
		p.begin(rt, at, 4, upperNumber, upper, 0xffff)
	case ra == ppcTOC && p.toc != 0:
		p.begin(rt, at, 4, upperPart, p.toc+upper, 0xffff)
	case ra == ppcEntry && rt == ppcTOC && p.toc != 0:
		p.begin(rt, at, 4, upperPart, p.Addr+uint64(at)+upper, 0xffff)
	case base.holds == wholeAddress && !p.Relocated:
		p.begin(rt, at, 4, upperPart, base.value+upper, 0xffff)
	default:
		p.x[rt] = 0
	}
}

// setTOC takes in the ADDI that completes r2. It counts as a reference to the start of the GOT, since
// what lies where r2 points is chance.
func (p *ppcSweep) setTOC(at int, ra uint32, lower uint64) {
	if upper := p.held(ra); upper.holds == upperPart || upper.holds == upperNumber {
		p.toc = upper.value + lower
		p.finish(ra, at, lower-tocBias, 0xffff)
	}
	p.x[ppcTOC] = 0
}

// displaced takes in an ADDI, or a load or store at a register plus a number.
func (p *ppcSweep) displaced(at int, word uint32) {
	op, rt, ra := word>>26, word>>21&31, word>>16&31
	field := uint32(0xffff)
	if op == 56 || op == 61 && word&3 == 1 {
		field = 0xfff0
	} else if op >= 57 {
		field = 0xfffc
	}
	offset := signed(word&field, 16)
	switch {
	case ra == 0:
	case ra == ppcTOC && p.toc != 0:
		p.refer(Operand, at, 4, p.toc+offset, uint64(field))
	case op == 58 && p.held(ra).holds == wholeAddress:
		p.loadDistance(p.held(ra).value, offset)
	default:
		p.finish(ra, at, offset, uint64(field))
	}
	if ra == 1 && (op == 58 || op == 62) && word&3 == 0 { // LD and STD on the stack
		p.spill(int32(offset)+1, rt, op == 58)
	} else if op == 14 || op == 58 || op >= 32 && op <= 35 || op >= 40 && op <= 43 {
		p.x[rt] = 0
	}
}

// loadDistance takes in the doubleword by which the linker's code for lazy binding finds the PLT.
func (p *ppcSweep) loadDistance(base, offset uint64) {
	if at, inside := p.offset(base+offset, 8); inside {
		p.refer(Operand, at, 8, base+p.Order.Uint64(p.Code[at:]), 1<<64-1).data = 8
	}
}

// extended takes in an instruction with the primary opcode 31, which ppcToRA and ppcToRT tell apart.
func (p *ppcSweep) extended(at int, word uint32, pc uint64) {
	const or, fromLink = 444, 0x7c0802a6
	op, rt, ra := word>>1&0x3ff, word>>21&31, word>>16&31
	switch {
	case word&^(31<<21) == fromLink && at >= 4 && p.Order.Uint32(p.Code[at-4:]) == ppcOwnPC:
		p.hold(rt, at, wholeAddress, pc)
	case op == or && rt == word>>11&31: // MR
		p.x[ra] = p.x[rt]
	case slices.Contains(ppcToRA, op):
		p.x[ra] = 0
	case slices.Contains(ppcToRT, op), op&31 == 15: // or ISEL
		p.x[rt] = 0
	}
}

// The extended opcodes of logic, shifts and moves from vectors; and of arithmetic, loads and moves from
// special registers.
var (
	ppcToRA = []uint32{24, 26, 27, 28, 51, 58, 60, 115, 124, 284, 316, 412, 444, 476, 536, 539, 792, 794, 824, 826, 827, 922, 954, 986}
	ppcToRT = []uint32{8, 9, 10, 11, 19, 20, 21, 23, 40, 73, 75, 84, 87, 104, 136, 138, 202, 233, 235, 266, 279, 339, 341, 343, 457, 459, 489, 491, 532, 534}
)
