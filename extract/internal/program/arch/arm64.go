package arch

import (
	"encoding/binary"
	"slices"

	"golang.org/x/arch/arm64/arm64asm"
)

func decodeARM64(inst []byte, _ binary.ByteOrder) string {
	if decoded, err := arm64asm.Decode(inst); err == nil {
		return arm64asm.GNUSyntax(decoded)
	}
	return ""
}

// An arm64 address is made in two steps: ADRP puts its page in a register, and an ADD, load or store
// gives the rest. The two can lie far apart, so the scan follows the flow of control and carries the
// registers' pages along. Each instruction is visited once: a register that is used as a page holds
// that page on every path.

// A path is a place to go on from. A positive value in its registers is 1 + the site of the ADRP whose
// page is held, and a negative one -1 - the site of a whole address.
type path struct {
	at int
	registers
}

// flow is the working state of an arm64 scan.
type flow struct {
	seen    []bool
	pending []path
	pages   []uint64 // by site; the page that an ADRP makes
	// indirect is the state at the last jump through a register, for the cases that only it reaches.
	indirect *registers
}

func (s *Scan) arm64() {
	f, count := &s.flow, len(s.Code)/4
	f.seen = append(f.seen[:0], make([]bool, count)...)
	f.pages, f.indirect = f.pages[:0], nil
	var last registers
	for first := range count {
		if f.seen[first] {
			continue
		}
		if f.indirect != nil {
			last = *f.indirect
		}
		for f.pending = append(f.pending, path{first, last}); len(f.pending) > 0; {
			p := f.pending[len(f.pending)-1]
			f.pending = f.pending[:len(f.pending)-1]
			for more := true; more && p.at < count && !f.seen[p.at]; p.at++ {
				f.seen[p.at] = true
				word := binary.LittleEndian.Uint32(s.Code[p.at*4:])
				if more = s.arm64Step(&p, word); word>>26 == 0x25 {
					last = p.registers // a landing pad starts with the registers of some call
				}
			}
		}
	}
	slices.SortFunc(s.Refs, func(a, b Ref) int { return int(a.Start) - int(b.Start) })
}

// arm64Site records a reference, blanks its bits and returns 1 + its index.
func (s *Scan) arm64Site(kind Kind, at int, word, bits uint32, target uint64) int32 {
	s.add(kind, at*4, at*4, at*4+4, target)
	s.flow.pages = append(s.flow.pages, target)
	binary.LittleEndian.PutUint32(s.Code[at*4:], word&^bits)
	return int32(len(s.Refs))
}

// arm64Step takes in one instruction and reports whether control goes on to the next.
func (s *Scan) arm64Step(p *path, word uint32) bool {
	pc, rd, rn := s.Addr+uint64(p.at)*4, word&31, word>>5&31
	switch {
	case word&0x1f000000 == 0x10000000: // ADR, ADRP
		const bits = 0x60ffffe0
		distance := signed(word>>5<<2|word>>29&3, 21)
		if p.x[rd] = 0; word>>31 == 1 {
			p.x[rd] = s.arm64Site(Jump, p.at, word, bits, pc&^0xfff+distance<<12)
		} else if s.leaves(pc + distance) {
			s.arm64Site(Jump, p.at, word, bits, pc+distance)
		}
	case word&0x1c000000 == 0x14000000:
		return s.arm64Branch(p, word, pc)
	case word&0xffc00000 == 0x91000000: // ADD Xd, Xn, #imm
		p.x[rd] = -s.arm64Use(p, word, 0)
	case word&0xffe0ffe0 == 0xaa0003e0: // MOV Xd, Xm
		p.x[rd] = p.x[word>>16&31]
	case word&0x0a000000 == 0x08000000:
		s.arm64Memory(p, word, pc, rd, rn)
	case word&0x1c000000 == 0x10000000, word&0x0e000000 == 0x0a000000: // other integer arithmetic
		p.x[rd] = 0
	}
	p.x[31] = 0
	return true
}

// arm64Use completes an address if the instruction's base register holds a page.
func (s *Scan) arm64Use(p *path, word, scale uint32) int32 {
	adrp := p.x[word>>5&31] - 1
	if adrp < 0 {
		return 0
	}
	page := s.flow.pages[adrp]
	target := page + uint64(word>>10&0xfff)<<scale
	if first := &s.Refs[adrp]; !first.completed {
		first.Target, first.completed = target, true // the page stands for its first use
	}
	return s.arm64Site(pick(scale == 4, Vector, Operand), p.at, word, 0xfff<<10, target)
}

func (s *Scan) arm64Memory(p *path, word uint32, pc uint64, rt, rn uint32) {
	vector, load := word>>26&1 == 1, word>>22&3 != 0
	switch {
	case word&0x3b000000 == 0x39000000: // unsigned offset
		scale := word >> 30
		if vector && word>>23&1 == 1 {
			scale = 4
		}
		s.arm64Use(p, word, scale)
		if !vector && scale == 3 && (rn == 31 || rn == 29) {
			p.spill(int32(word>>5&0x1ffff), rt, load)
			return
		}
	case word&0x3b000000 == 0x18000000: // literal
		if target := pc + signed(word>>5, 19)<<2; s.leaves(target) {
			s.arm64Site(Jump, p.at, word, 0x00ffffe0, target)
		}
		load = true
	case word&0x3a000000 == 0x28000000: // pair
		if load = word>>22&1 == 1; word&0xff800000 == 0xa9000000 && (rn == 31 || rn == 29) {
			slot := int32(word>>15&0x7f<<5 | rn)
			p.spill(slot, rt, load)
			p.spill(slot+1<<5, word>>10&31, load)
			return
		}
		if load && !vector {
			p.x[word>>10&31] = 0
		}
	case word&0x3f200c00 == 0x38200800 && p.x[rn] < 0 && s.arm64JumpFollows(p.at): // register offset
		s.Refs[-p.x[rn]-1].Kind = JumpTable
	}
	if load && !vector {
		p.x[rt] = 0
	}
}

// arm64JumpFollows reports whether the next branch is near and goes through a register.
func (s *Scan) arm64JumpFollows(at int) bool {
	for next := at + 1; next < min(at+6, len(s.Code)/4); next++ {
		if word := binary.LittleEndian.Uint32(s.Code[next*4:]); word&0x1c000000 == 0x14000000 {
			return word&0xfffffc1f == 0xd61f0000
		}
	}
	return false
}

func (s *Scan) arm64Branch(p *path, word uint32, pc uint64) bool {
	var bits uint32
	var distance uint64
	switch {
	case word&0x7c000000 == 0x14000000: // B, BL
		bits, distance = 0x03ffffff, signed(word, 26)
	case word>>24 == 0x54, word&0x7e000000 == 0x34000000: // B.cond, CBZ, CBNZ
		bits, distance = 0x00ffffe0, signed(word>>5, 19)
	case word&0x7e000000 == 0x36000000: // TBZ, TBNZ
		bits, distance = 0x0007ffe0, signed(word>>5, 14)
	case word>>25 != 0x6b: // a system instruction
		if word&0xfff00000 == 0xd5300000 {
			p.x[word&31] = 0
		}
		return true
	case word>>21&3 == 1: // BLR
		p.x[0] = 0
		return true
	default: // BR, RET
		if word>>21&3 == 0 {
			state := p.registers
			s.flow.indirect = &state
		}
		return false
	}
	target, isCall := pc+distance<<2, word>>26 == 0x25
	if isCall || s.leaves(target) {
		s.arm64Site(pick(isCall, Call, Jump), p.at, word, bits, target)
	}
	if isCall {
		p.x[0] = 0
		return !s.arm64Awaited(p.at + 1)
	}
	if off := target - s.Addr; off < uint64(len(s.flow.seen))*4 && !s.flow.seen[off/4] {
		s.flow.pending = append(s.flow.pending, path{int(off / 4), p.registers})
	}
	return word>>26 != 0x05
}

// arm64Awaited reports whether a recent branch leads to an instruction. After a call that may never
// return, that branch knows the registers better.
func (s *Scan) arm64Awaited(at int) bool {
	const recent = 64
	pending := s.flow.pending
	for i := len(pending) - 1; i >= max(0, len(pending)-recent); i-- {
		if pending[i].at == at {
			return true
		}
	}
	return false
}
