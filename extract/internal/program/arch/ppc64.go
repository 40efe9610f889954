package arch

import (
	"encoding/binary"

	"golang.org/x/arch/ppc64/ppc64asm"
)

func decodePPC64(inst []byte, order binary.ByteOrder) string {
	if decoded, err := ppc64asm.Decode(inst, order); err == nil && decoded.Op != 0 {
		return ppc64asm.GNUSyntax(decoded, 0)
	}
	return ""
}

func (s *Scan) ppc64() { s.each(nil, s.ppc64Step) }

func (s *Scan) ppc64Step(at int, inst []byte) {
	switch word := s.Order.Uint32(inst); word & 0xfc000002 {
	case 18 << 26:
		s.branch(at, inst, word&1 == 1, signed(word&^3, 26), 0x03fffffc)
	case 16 << 26:
		s.branch(at, inst, false, signed(word&^3, 16), 0xfffc)
	}
}
