package filter

import "encoding/binary"

var (
	little = binary.LittleEndian
	big    = binary.BigEndian
)

// x86 converts CALL and JMP with a 32-bit displacement. Their opcodes also occur as data, so it
// remembers which of the last bytes looked like one and were passed over.
type x86 struct {
	skipped uint32 // bits 1 to 3: an opcode that far back; bits 5 to 7: its operand looked near
	last    uint32 // the position of the last opcode
}

// isNear reports whether b can be the top byte of a displacement under 16 MiB.
func isNear(b byte) bool { return b == 0 || b == 0xff }

func (s *x86) convert(data []byte, pos uint32) int {
	i := 0
	for ; i+5 <= len(data); i++ {
		if data[i]&0xfe != 0xe8 {
			continue
		}
		here := pos + uint32(i)
		for range min(here-s.last, 5) {
			s.skipped = s.skipped & 0x77 << 1
		}
		s.last = here
		recent := s.skipped >> 1
		if !isNear(data[i+4]) || recent > 4 || recent == 3 {
			s.skipped |= 1
			if isNear(data[i+4]) {
				s.skipped |= 0x10
			}
			continue
		}
		target := little.Uint32(data[i+1:]) - (here + 5)
		// The byte that was the top of the skipped opcode's operand must not have become near.
		if shift := [...]uint32{0, 16, 8, 0, 0}[recent]; recent != 0 && isNear(byte(target>>shift)) {
			target = (target ^ (1<<(shift+8) - 1)) - (here + 5)
		}
		little.PutUint32(data[i+1:], uint32(int32(target<<7)>>7))
		s.skipped = 0
		i += 4
	}
	return i
}

// words converts each 32-bit instruction, given its position.
func words(data []byte, pos uint32, order binary.ByteOrder, convert func(word, pos uint32) uint32) int {
	i := 0
	for ; i+4 <= len(data); i += 4 {
		order.PutUint32(data[i:], convert(order.Uint32(data[i:]), pos+uint32(i)))
	}
	return i
}

func powerPC(data []byte, pos uint32) int {
	return words(data, pos, big, func(word, pos uint32) uint32 {
		if word&0xfc000003 == 0x48000001 { // bl
			return 0x48000001 | (word&0x03fffffc-pos)&0x03ffffff
		}
		return word
	})
}

func arm(data []byte, pos uint32) int {
	return words(data, pos, little, func(word, pos uint32) uint32 {
		if word>>24 == 0xeb { // bl
			return 0xeb000000 | (word<<2-(pos+8))>>2&0xffffff
		}
		return word
	})
}

func sparc(data []byte, pos uint32) int {
	return words(data, pos, big, func(word, pos uint32) uint32 {
		if top := word >> 22; top == 0x100 || top == 0x1ff { // call, within 16 MiB
			target := (word<<2 - pos) >> 2
			return 0x40000000 | uint32(int32(target<<9)>>9)&0x3fffffff
		}
		return word
	})
}

func arm64(data []byte, pos uint32) int {
	return words(data, pos, little, func(word, pos uint32) uint32 {
		if word>>26 == 0x25 { // bl
			return 0x94000000 | (word-pos>>2)&0x03ffffff
		}
		page := word>>29&3 | word>>3&0x1ffffc
		if word&0x9f000000 != 0x90000000 || (page+0x20000)&0x1c0000 != 0 {
			return word
		}
		page = uint32(int32((page-pos>>12)<<14) >> 14) // adrp, within 512 MiB
		return word&0x9000001f | page&3<<29 | page&0x1ffffc<<3
	})
}

func armThumb(data []byte, pos uint32) int {
	i := 0
	for ; i+4 <= len(data); i += 2 {
		high, low := uint32(little.Uint16(data[i:])), uint32(little.Uint16(data[i+2:]))
		if high&0xf800 != 0xf000 || low&0xf800 != 0xf800 { // bl
			continue
		}
		target := ((high&0x7ff<<12 | low&0x7ff<<1) - (pos + uint32(i) + 4)) >> 1
		little.PutUint16(data[i:], uint16(0xf000|target>>11&0x7ff))
		little.PutUint16(data[i+2:], uint16(0xf800|target&0x7ff))
		i += 2
	}
	return i
}

// ia64 converts the calls in bundles of a 5-bit template and three 41-bit slots.
func ia64(data []byte, pos uint32) int {
	branchSlots := [16]byte{8: 4, 9: 6, 11: 7, 12: 4, 14: 4}
	i := 0
	for ; i+16 <= len(data); i += 16 {
		for slot := range 3 {
			if branchSlots[data[i]&0x1f>>1]>>slot&1 == 0 {
				continue
			}
			at := data[i+4*slot:]
			shift := 5 + 9*slot
			bits := little.Uint64(at)
			word := bits >> shift
			if word>>37&0xf != 5 || word>>9&7 != 0 {
				continue
			}
			target := uint64((uint32(word>>13&0xfffff|word>>36&1<<20)<<4 - (pos + uint32(i))) >> 4)
			field := target&0xfffff<<13 | target>>20&1<<36
			little.PutUint64(at, bits&^(0x8fffff<<13<<shift)|field<<shift)
		}
	}
	return i
}

func riscV(data []byte, pos uint32) int {
	i := 0
	for i+8 <= len(data) {
		switch {
		case data[i] == 0xef && data[i+1]&0x0d == 0:
			riscVJump(data[i:], pos+uint32(i))
			i += 4
		case data[i]&0x7f == riscVAUIPC:
			i += riscVPair(data[i:], pos+uint32(i))
		default:
			i += 2
		}
	}
	return i
}

const riscVAUIPC = 0x17

// riscVJump restores a JAL that links to ra or t0. Its target is stored big-endian.
func riscVJump(data []byte, pos uint32) {
	offset := (uint32(data[1]>>4)<<17 | uint32(big.Uint16(data[2:]))<<1) - pos
	immediate := offset>>20&1<<31 | offset>>1&0x3ff<<21 | offset>>11&1<<20 | offset&0xff000
	little.PutUint32(data, little.Uint32(data)&0xfff|immediate)
}

// riscVPair restores an AUIPC and the instruction that uses its register, and returns how far to
// advance. A converted pair is stored as an AUIPC to x2 that holds the second instruction, followed
// by the address. Input that had this form already was swapped into the form of a pair.
func riscVPair(data []byte, pos uint32) int {
	first, second := little.Uint32(data), little.Uint32(data[4:])
	if register := first >> 7 & 0x1f; register != 0 && register != 2 {
		if second&3 != 3 || second>>15&0x1f != register {
			return 6
		}
		first, second = riscVAUIPC|2<<7|second<<12, first&0xfffff000+second>>20
	} else {
		register = first >> 27
		if first&0x3fff != 3<<12|2<<7|riscVAUIPC || register == 0 || register == 2 {
			return 4
		}
		offset := big.Uint32(data[4:]) - pos
		first, second = riscVAUIPC|register<<7|(offset+0x800)&0xfffff000, first>>12|offset<<20
	}
	little.PutUint32(data, first)
	little.PutUint32(data[4:], second)
	return 8
}
