package arch

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// An x86 is the processor in one of its modes: 32 or 64.
type x86 int

func (mode x86) size(code []byte, _ binary.ByteOrder) int { return decodeX86(code, mode == 64).length }

func (mode x86) decode(code []byte, _ binary.ByteOrder) string {
	switch string(code) {
	case "\xf3\x0f\x1e\xfa":
		return "endbr64"
	case "\xf3\x0f\x1e\xfb":
		return "endbr32"
	case "\xc5\xf8\x77":
		return "vzeroupper"
	}
	inst, err := x86asm.Decode(code, int(mode))
	if err != nil || inst.Op == 0 || inst.Len != len(code) {
		return ""
	}
	if inst.Op == x86asm.NOP {
		return "nop" // its length only follows from the alignment of what comes next
	}
	text := x86asm.GNUSyntax(inst, 0, nil)
	for _, mnemonic := range [...]string{"call", "jmp", "ret"} {
		if rest, ok := strings.CutPrefix(text, mnemonic+"q"); ok {
			return mnemonic + rest
		}
	}
	return text
}

// stubIndex finds the number that a PLT entry pushes or, if mold made it, puts in a register.
func (mode x86) stubIndex(stub []byte) []byte {
	for len(stub) > 0 {
		inst := stub[:min(mode.size(stub, nil), len(stub))]
		if n := len(inst) - 4; n > 0 && slices.Contains([]string{"\x68", "\x41\xbb", "\xb9"}, string(inst[:n])) {
			return inst[n:]
		}
		stub = stub[len(inst):]
	}
	return nil
}

func (mode x86) isPadding(inst []byte, _ binary.ByteOrder) bool {
	if strings.IndexByte("\x66\x2e\x90\xcc\x0f\x8d", inst[0]) < 0 {
		return false // this runs for every instruction of a stripped program
	}
	switch string(bytes.TrimRight(bytes.TrimLeft(inst, "\x66\x2e"), "\x00")) {
	case "\x90", "\xcc", "\x0f\x1f", "\x0f\x1f\x40", "\x0f\x1f\x44", "\x0f\x1f\x80", "\x0f\x1f\x84":
		return true
	case "\x8d\x76", "\x8d\x74\x26", "\x8d\xb6", "\x8d\xb4\x26", "\x8d\xbc\x27":
		return mode == 32
	}
	return false
}

// The operands that follow each opcode, after the Intel SDM, volume 2, appendix A. Only lengths and
// the places of displacements matter here, which makes this many times faster than a full decoder.
//
//	.  none          m  ModRM           p  prefix
//	b  imm8          B  ModRM, imm8     j  rel8
//	w  imm16         Z  ModRM, imm16/32 J  rel32
//	z  imm16/32      t  ModRM, and an immediate if it is TEST
//	v  imm16/32/64   o  address         e  imm16, imm8
//	f  far pointer   x  escape to another map
const (
	x86OneByte = "" +
		"mmmmbz..mmmmbz.x" + "mmmmbz..mmmmbz.." + "mmmmbzp.mmmmbzp." + "mmmmbzp.mmmmbzp." +
		"................" + "................" + "..xmppppzZbB...." + "jjjjjjjjjjjjjjjj" +
		"BZBBmmmmmmmmmmmx" + "..........f....." + "oooo....bz......" + "bbbbbbbbvvvvvvvv" +
		"BBw.xxBZe.w..b.." + "mmmmbb..mmmmmmmm" + "jjjjbbbbJJfj...." + "p.pp..tt......mm"
	x86TwoByte = "" +
		"mmmm.........m.B" + "mmmmmmmmmmmmmmmm" + "mmmm....mmmmmmmm" + "........x.x....." +
		"mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "BBBBmmm.mm..mmmm" +
		"JJJJJJJJJJJJJJJJ" + "mmmmmmmmmmmmmmmm" + "...mBmmm...mBmmm" + "mmmmmmmmmmBmmmmm" +
		"mmBmBBBm........" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm"

	// x86Reach is the most bytes that decoding looks at: 14 prefixes and the longest remainder.
	x86Reach = 32
)

// An x86Inst is the shape of an instruction. An offset of 0 means that there is no such field.
type x86Inst struct {
	length  int
	modRMAt int
	disp    int  // offset of a 32-bit displacement
	imm     int  // offset of the immediate, which runs to the end
	form    byte // from the tables
	opcode  byte
	fromRIP bool
}

// decodeX86 returns the shape of the instruction that code starts with. What is no instruction gets
// some length all the same, which may be more than code has.
func decodeX86(code []byte, long bool) (in x86Inst) {
	if len(code) < x86Reach {
		var padded [x86Reach]byte
		copy(padded[:], code)
		code = padded[:]
	}
	var short, otherAddress, wide bool
	n := 0
	for ; n < 14; n++ {
		if b := code[n]; long && b&0xf0 == 0x40 {
			wide = b&8 != 0
		} else if x86OneByte[b] == 'p' {
			short, otherAddress, wide = short || b == 0x66, otherAddress || b == 0x67, false
		} else {
			break
		}
	}
	in.opcode, in.form = code[n], x86OneByte[code[n]]
	if n++; in.form == 'x' {
		n, in.form = x86Escape(code, n, long)
	}
	word := 4
	if short && !wide {
		word = 2
	}
	size := 0
	switch in.form {
	case 'm':
		n = in.modRM(code, n, long, otherAddress)
	case 'B':
		n, size = in.modRM(code, n, long, otherAddress), 1
	case 'Z':
		n, size = in.modRM(code, n, long, otherAddress), word
	case 't':
		if code[n]&0x30 == 0 {
			size = pick(in.opcode&1 == 0, 1, word)
		}
		n = in.modRM(code, n, long, otherAddress)
	case 'b', 'j':
		size = 1
	case 'w':
		size = 2
	case 'e':
		size = 3
	case 'z':
		size = word
	case 'J':
		size = pick(long, 4, word)
	case 'v':
		size = pick(wide, 8, word)
	case 'o':
		size = pick(long, 8, 4) / pick(otherAddress, 2, 1)
	case 'f':
		size = pick(long, 0, word+2)
	}
	if in.length = n + size; size > 0 {
		in.imm = n
	}
	return in
}

// x86Escape reads the rest of an opcode whose first byte, code[n-1], leads to another map: 0F, or a
// VEX, EVEX or XOP prefix. It returns where the operands start and their form.
func x86Escape(code []byte, n int, long bool) (int, byte) {
	first, next := code[n-1], code[n]
	opcodeMap := next & 0x1f
	switch {
	case first == 0x0f && x86TwoByte[next] != 'x':
		return n + 1, x86TwoByte[next]
	case first == 0x0f:
		return n + 2, pick[byte](next == 0x3a, 'B', 'm')
	case first == 0x8f && opcodeMap < 8, first != 0x8f && !long && next < 0xc0:
		return n, 'm' // POP, LES, LDS or BOUND
	case first == 0xc5:
		n, opcodeMap = n+1, 1
	case first == 0x62:
		n, opcodeMap = n+3, next&7
	default:
		n += 2
	}
	switch form := x86TwoByte[code[n]]; {
	case opcodeMap == 1 && (form == 'B' || code[n] == 0x77):
		return n + 1, form
	case opcodeMap == 3 || opcodeMap == 8:
		return n + 1, 'B'
	case opcodeMap == 10:
		return n + 1, 'Z'
	}
	return n + 1, 'm'
}

// modRM skips the ModRM byte at n with its SIB byte and displacement.
func (in *x86Inst) modRM(code []byte, n int, long, otherAddress bool) int {
	mod, rm := code[n]>>6, code[n]&7
	in.modRMAt = n
	n++
	switch {
	case mod == 3:
		return n
	case otherAddress && !long:
		return n + pick(mod == 0 && rm == 6, 2, int(mod))
	case rm == 4:
		rm = code[n] & 7
		n++
	default:
		in.fromRIP = long && mod == 0 && rm == 5
	}
	if mod == 2 || mod == 0 && rm == 5 {
		in.disp = n
		return n + 4
	}
	return n + int(mod)
}

func (mode x86) references(s *Scan) {
	code, long := s.Code, mode == 64
	if !long && s.GOT != 0 {
		s.i386GOT()
		defer func() { slices.SortFunc(s.Refs, func(a, b Ref) int { return int(a.Field) - int(b.Field) }) }()
	}
	for at := 0; at < len(code); {
		in := decodeX86(code[at:], long)
		end := at + in.length
		if end > len(code) {
			return
		}
		next, size := s.Addr+uint64(end), in.length-in.imm
		if field := at + in.disp; in.fromRIP {
			s.add(pick(isAlignedLoad(code[at:field]), Vector, Operand), at, field, end, next+littleSigned(code[field:field+4]))
			clear(code[field : field+4])
		} else if in.disp != 0 && s.MayBeAddress != nil {
			s.x86Number(at, field, 4, end)
		}
		if field := at + in.imm; in.form == 'j' || in.form == 'J' {
			target, isCall := next+littleSigned(code[field:end]), in.opcode == 0xe8
			if isCall || s.leaves(target) {
				s.add(pick(isCall, Call, Jump), at, field, end, target)
				clear(code[field:end])
			}
		} else if in.imm != 0 && (size == 4 || size == 8) && s.MayBeAddress != nil {
			s.x86Number(at, field, size, end)
		}
		at = end
	}
}

// isAlignedLoad reports whether an instruction, up to its displacement, is MOVAPS or MOVDQA. Compilers
// load their pools of constants so.
func isAlignedLoad(inst []byte) bool {
	n := len(inst)
	return n >= 3 && inst[n-3] == 0x0f && (inst[n-2] == 0x28 || inst[n-2] == 0x6f && inst[0] == 0x66)
}

// x86Number records the number at field if it may be an address.
func (s *Scan) x86Number(start, field, size, end int) {
	value := littleSigned(s.Code[field : field+size])
	if s.WordSize == 4 {
		value = uint64(uint32(value))
	}
	if s.MayBeAddress(value) {
		s.add(Guess, start, field, end, value)
		clear(s.Code[field : field+size])
	}
}

func littleSigned(b []byte) uint64 {
	switch len(b) {
	case 4:
		return uint64(int32(binary.LittleEndian.Uint32(b)))
	case 1:
		return uint64(int8(b[0]))
	case 2:
		return uint64(int16(binary.LittleEndian.Uint16(b)))
	}
	return binary.LittleEndian.Uint64(b)
}
