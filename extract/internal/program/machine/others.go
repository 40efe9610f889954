package machine

import "encoding/binary"

// instructionSize returns the length of the instruction that code, which is not empty, starts with.
func instructionSize(arch Arch, order binary.ByteOrder, code []byte) int {
	size := 4
	switch arch {
	case AMD64, I386:
		size = decodeX86(code, arch == AMD64).length
	case RISCV64:
		size = pick(code[0]&3 == 3, 4, 2)
	case S390X:
		size = [4]int{2, 4, 4, 6}[code[0]>>6]
	case Thumb:
		size = pick(len(code) >= 2 && order.Uint16(code) >= 0xe800, 4, 2)
	case CUDA:
		size = 8
	}
	return min(size, len(code))
}

// instructions scans code of any architecture.
func (s *scan) instructions(arch Arch) {
	var step func(at int, inst []byte)
	switch arch {
	case AMD64, I386:
		s.x86(arch == AMD64)
	case ARM64:
		s.arm64()
	case AMDGPU:
		s.amdgpu()
	case ARM:
		step = s.arm
	case Thumb:
		step = s.thumb
	case PPC64:
		step = s.ppc64
	case S390X:
		step = s.s390x
	case RISCV64:
		step = (&pairScan{scan: s}).riscv
	case Loong64:
		step = (&pairScan{scan: s}).loong
	}
	for at := 0; step != nil && at+2 <= len(s.data); {
		size := instructionSize(arch, s.layout.Order, s.data[at:])
		if size >= 4 || arch == RISCV64 {
			step(at, s.data[at:at+size])
		}
		at += size
	}
}

// branch records a jump over a distance from the instruction, and blanks the given bits of its last
// four bytes, unless the jump stays within the piece.
func (s *scan) branch(at int, inst []byte, isCall bool, distance uint64, bits uint32) {
	if target := s.addr + uint64(at) + distance; isCall || s.leaves(target) {
		s.add(pick(isCall, call, jump), at, at, at+len(inst), target)
		s.blank(inst, bits)
	}
}

func (s *scan) blank(inst []byte, bits uint32) {
	if order := s.layout.Order; len(inst) < 4 {
		order.PutUint16(inst, order.Uint16(inst)&^uint16(bits))
	} else {
		order.PutUint32(inst[len(inst)-4:], order.Uint32(inst[len(inst)-4:])&^bits)
	}
}

func (s *scan) arm(at int, inst []byte) {
	if word := s.layout.Order.Uint32(inst); word>>25&7 == 5 { // B, BL, BLX
		distance, bits := signed(word, 24)<<2+8, uint32(0xffffff)
		if word>>28 == 15 {
			distance, bits = distance+uint64(word>>23&2), 0x1ffffff
		}
		s.branch(at, inst, word>>24&1 == 1 || word>>28 == 15, distance, bits)
	}
}

func (s *scan) thumb(at int, inst []byte) {
	first, second := uint32(s.layout.Order.Uint16(inst)), uint32(s.layout.Order.Uint16(inst[2:]))
	if first>>11 != 0x1e || second>>15 != 1 || second&0x5000 == 0 { // B.W, BL, BLX
		return
	}
	sign := first >> 10 & 1
	distance := signed(sign<<23|(second>>13&1^sign^1)<<22|(second>>11&1^sign^1)<<21|first&0x3ff<<11|second&0x7ff, 24)<<1 + 4
	if second&0x1000 == 0 {
		distance -= (s.addr + uint64(at)) & 2
	}
	s.branch(at, inst, second&0x4000 != 0, distance, pick[uint32](s.layout.Order == binary.BigEndian, 0x07ff2fff, 0x2fff07ff))
}

func (s *scan) ppc64(at int, inst []byte) {
	switch word := s.layout.Order.Uint32(inst); word & 0xfc000002 {
	case 18 << 26:
		s.branch(at, inst, word&1 == 1, signed(word&^3, 26), 0x03fffffc)
	case 16 << 26:
		s.branch(at, inst, false, signed(word&^3, 16), 0xfffc)
	}
}

func (s *scan) s390x(at int, inst []byte) {
	op, low := inst[0], inst[1]&15
	switch {
	case len(inst) == 6 && (op == 0xc4 || op == 0xc6 || op == 0xc0 && (low == 0 || low == 4 || low == 5)): // relative long
		s.branch(at, inst, op == 0xc0 && low == 5, signed(binary.BigEndian.Uint32(inst[2:]), 32)<<1, 0xffffffff)
	case op == 0xa7 && low >= 4 && low <= 7:
		s.branch(at, inst, false, signed(binary.BigEndian.Uint32(inst), 16)<<1, 0xffff)
	}
}

// A pairScan joins the upper part of an address with the next instruction that uses its register.
type pairScan struct {
	*scan
	upper [32]struct {
		site int // 1 + its index, or 0
		base uint64
	}
}

func (p *pairScan) begin(at int, inst []byte, rd uint32, base uint64, bits uint32) {
	p.add(jump, at, at, at+4, base)
	p.blank(inst, bits)
	p.upper[rd].site, p.upper[rd].base = len(p.sites), base
}

func (p *pairScan) finish(at int, inst []byte, rs uint32, low uint64, bits uint32) {
	if upper := &p.upper[rs]; upper.site != 0 {
		p.sites[upper.site-1].target = upper.base + low
		p.add(operand, at, at, at+4, upper.base+low)
		p.blank(inst, bits)
		upper.site = 0
	}
}

func (p *pairScan) riscv(at int, inst []byte) {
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
		p.begin(at, inst, rd, p.addr+uint64(at)+signed(w&0xfffff000, 32), 0xfffff000)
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

func (p *pairScan) loong(at int, inst []byte) {
	w := binary.LittleEndian.Uint32(inst)
	switch op := w >> 26; {
	case op == 0x14 || op == 0x15: // B, BL
		p.branch(at, inst, op == 0x15, signed(w<<16|w>>10&0xffff, 26)<<2, 0x03ffffff)
	case op >= 0x10 && op <= 0x12: // BEQZ, BNEZ, BCEQZ
		p.branch(at, inst, false, signed(w<<16|w>>10&0xffff, 21)<<2, 0x03fffc1f)
	case op >= 0x16 && op <= 0x1b: // BEQ and the like
		p.branch(at, inst, false, signed(w>>10, 16)<<2, 0x03fffc00)
	case w>>25 == 0x0d: // PCALAU12I
		p.begin(at, inst, w&31, (p.addr+uint64(at))&^0xfff+signed(w>>5, 20)<<12, 0x01ffffe0)
	case w>>22 == 0x0b || op == 0x0a: // ADDI.D, loads and stores
		p.finish(at, inst, w>>5&31, signed(w>>10, 12), 0xfff<<10)
	}
}
