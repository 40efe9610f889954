package arch

import (
	"encoding/binary"
	"fmt"
)

func thumbSize(code []byte, order binary.ByteOrder) int {
	return pick(len(code) >= 2 && order.Uint16(code) >= 0xe800, 4, 2)
}

func decodeThumb(inst []byte, order binary.ByteOrder) string {
	if len(inst) < 4 {
		return ""
	}
	return fmt.Sprintf(".short 0x%04x, 0x%04x", order.Uint16(inst), order.Uint16(inst[2:]))
}

func (s *Scan) thumb() { s.each(thumbSize, s.thumbStep) }

func (s *Scan) thumbStep(at int, inst []byte) {
	if len(inst) < 4 {
		return
	}
	first, second := uint32(s.Order.Uint16(inst)), uint32(s.Order.Uint16(inst[2:]))
	if first>>11 != 0x1e || second>>15 != 1 || second&0x5000 == 0 { // B.W, BL, BLX
		return
	}
	sign := first >> 10 & 1
	distance := signed(sign<<23|(second>>13&1^sign^1)<<22|(second>>11&1^sign^1)<<21|first&0x3ff<<11|second&0x7ff, 24)<<1 + 4
	if second&0x1000 == 0 {
		distance -= (s.Addr + uint64(at)) & 2
	}
	s.branch(at, inst, second&0x4000 != 0, distance, pick[uint32](s.Order == binary.BigEndian, 0x07ff2fff, 0x2fff07ff))
}
