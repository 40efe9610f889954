package arch

import (
	"encoding/binary"

	"golang.org/x/arch/s390x/s390xasm"
)

func s390xSize(code []byte, _ binary.ByteOrder) int { return [4]int{2, 4, 4, 6}[code[0]>>6] }

func decodeS390X(inst []byte, _ binary.ByteOrder) string {
	if decoded, err := s390xasm.Decode(inst); err == nil && decoded.Op != 0 {
		return s390xasm.GNUSyntax(decoded, 0)
	}
	return ""
}

func (s *Scan) s390x() { s.each(s390xSize, s.s390xStep) }

func (s *Scan) s390xStep(at int, inst []byte) {
	op, low := inst[0], inst[1]&15
	switch {
	case len(inst) == 6 && (op == 0xc4 || op == 0xc6 || op == 0xc0 && (low == 0 || low == 4 || low == 5)): // relative long
		s.branch(at, inst, op == 0xc0 && low == 5, signed(binary.BigEndian.Uint32(inst[2:]), 32)<<1, 0xffffffff)
	case op == 0xa7 && low >= 4 && low <= 7:
		s.branch(at, inst, false, signed(binary.BigEndian.Uint32(inst), 16)<<1, 0xffff)
	}
}
