package arch

import (
	"bytes"
	"encoding/binary"
	"slices"

	"golang.org/x/arch/s390x/s390xasm"
)

func s390xSize(code []byte, _ binary.ByteOrder) int { return [4]int{2, 4, 4, 6}[code[0]>>6] }

func decodeS390X(inst []byte, _ binary.ByteOrder) string {
	if decoded, err := s390xasm.Decode(inst); err == nil && decoded.Op != 0 {
		return s390xasm.GNUSyntax(decoded, 0)
	}
	return ""
}

// s390xCompareAndBranch is the last byte of the instructions that start with EC and hold a distance.
var s390xCompareAndBranch = []byte{0x44, 0x45, 0x64, 0x65, 0x76, 0x77, 0x7c, 0x7d, 0x7e, 0x7f}

// s390x scans code in which every address is one instruction's distance in halfwords, from its third byte.
func (s *Scan) s390x() {
	for at := 0; at < len(s.Code); {
		end := at + s390xSize(s.Code[at:], s.Order)
		if end > len(s.Code) {
			return
		}
		if field, isCall := s390xDistance(s.Code[at:end]); field != nil {
			distance := signed(uint32(binary.BigEndian.Uint16(field)), 16)
			if len(field) == 4 {
				distance = signed(binary.BigEndian.Uint32(field), 32)
			}
			if target := s.Addr + uint64(at) + distance<<1; isCall || s.leaves(target) {
				s.add(pick(isCall, Call, Jump), at, at+2, end, target)
				clear(field)
			}
		}
		at = end
	}
}

func s390xDistance(inst []byte) (field []byte, isCall bool) {
	switch op, low := inst[0], inst[1]&15; {
	case op == 0xc0 && (low == 0 || low == 4 || low == 5), op == 0xc4, op == 0xc6, op == 0xcc && low == 6: // LARL, BRCL, BRASL, and so on
		return inst[2:6], op == 0xc0 && low == 5
	case op == 0xa7 && low >= 4 && low <= 7, op == 0x84, op == 0x85, op == 0xec && slices.Contains(s390xCompareAndBranch, inst[5]):
		return inst[2:4], false
	}
	return nil, false
}

// s390xStubIndex finds the word that ends a PLT entry, which the entry loads after a BASR.
func s390xStubIndex(stub []byte) []byte {
	if len(stub) == 32 && bytes.HasPrefix(stub[14:], []byte{0x0d, 0x10}) {
		return stub[28:]
	}
	return nil
}
