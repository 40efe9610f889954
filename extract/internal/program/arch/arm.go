package arch

import (
	"encoding/binary"

	"golang.org/x/arch/arm/armasm"
)

func decodeARM(inst []byte, order binary.ByteOrder) string {
	if decoded, err := armasm.Decode(inst, armasm.ModeARM); err == nil && order == binary.LittleEndian {
		return armasm.GNUSyntax(decoded)
	}
	return ""
}

func (s *Scan) arm() { s.each(nil, s.armStep) }

func (s *Scan) armStep(at int, inst []byte) {
	if word := s.Order.Uint32(inst); word>>25&7 == 5 { // B, BL, BLX
		distance, bits := signed(word, 24)<<2+8, uint32(0xffffff)
		if word>>28 == 15 {
			distance, bits = distance+uint64(word>>23&2), 0x1ffffff
		}
		s.branch(at, inst, word>>24&1 == 1 || word>>28 == 15, distance, bits)
	}
}
