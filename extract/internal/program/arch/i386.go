package arch

import "encoding/binary"

// Position-independent i386 code reaches its data from a register that holds the address of the GOT.
// A function gets its own address from a call, and adds the distance. A PLT entry, and the cold part
// of a function, find it in EBX.

const (
	eax, edx, ebx, esp, ebp = 0, 2, 3, 4, 5
	i386Scratch             = 7 // the registers that a call may change
)

// i386GOT finds the references that count from the GOT.
func (s *Scan) i386GOT() {
	start := func(w *sweep) { w.hold(ebx, 0, wholeAddress, w.GOT) }
	var called uint64 // the address after the last call, while a register may hold it
	s.sweep(x86(32).size, start, func(w *sweep, at int, inst []byte) {
		in := decodeX86(w.Code[at:], false)
		if r, adds := addsNumber(inst); adds && w.wrap(called+littleSigned(inst[in.imm:])) == w.GOT {
			w.referAt(at, in.imm, len(inst), w.GOT)
			w.hold(r, at, wholeAddress, w.GOT)
			return
		}
		if in.disp != 0 && w.countsFromGOT(inst[in.modRMAt:]) {
			w.referAt(at, in.disp, len(inst), w.GOT+littleSigned(inst[in.disp:][:4]))
		}
		next := w.Addr + uint64(at+len(inst))
		switch {
		case in.form != 'j' && in.form != 'J':
			w.i386Effects(inst, &in)
		case in.opcode != 0xe8:
			w.leadTo(at, next+littleSigned(inst[in.imm:]))
			w.ended = in.opcode == 0xe9 || in.opcode == 0xeb
		default:
			if called = next; littleSigned(inst[in.imm:]) == 0 {
				w.depth += 4 // it only pushes its address
			}
			w.called(i386Scratch)
		}
	})
}

func (w *sweep) referAt(at, field, size int, target uint64) {
	w.refer(Operand, at, size, target, 0xffffffff).ref.Field += uint32(field)
}

// addsNumber matches an ADD of 32 bits to a register.
func addsNumber(inst []byte) (register uint32, ok bool) {
	if len(inst) == 6 && inst[0] == 0x81 && inst[1]&0xf8 == 0xc0 {
		return uint32(inst[1] & 7), true
	}
	return eax, len(inst) == 5 && inst[0] == 0x05
}

// countsFromGOT reports whether a memory operand, from its ModRM byte on, adds a register that holds the GOT.
func (w *sweep) countsFromGOT(operand []byte) bool {
	base := uint32(operand[0] & 7)
	if base == esp { // a SIB byte follows
		if index := uint32(operand[1] >> 3 & 7); operand[1]>>6 == 0 && index != esp && w.x[index] != 0 {
			return true
		}
		base = uint32(operand[1] & 7)
	}
	return operand[0]>>6 == 2 && w.x[base] != 0
}

// i386Effects notes what an instruction other than a direct jump does to the registers and the stack.
func (w *sweep) i386Effects(inst []byte, in *x86Inst) {
	op := in.opcode
	switch {
	case in.modRMAt != 0:
		w.i386Operands(inst, in)
	case op&0xf8 == 0x50, op == 0x68, op == 0x6a: // PUSH
		w.depth += 4
	case op&0xf8 == 0x58: // POP
		w.x[op&7] = 0
		w.depth -= 4
	case op&0xf0 == 0x40, op&0xf8 == 0xb8: // INC, DEC, MOV of a number
		w.x[op&7] = 0
	case op == 0xa1, op < 0x38 && op&6 == 4:
		w.x[eax] = 0
	case op == 0x99:
		w.x[edx] = 0
	case op == 0xc2, op == 0xc3:
		w.ended = true
	}
}

func (w *sweep) i386Operands(inst []byte, in *x86Inst) {
	modRM := inst[in.modRMAt]
	op, reg, rm, inRegister := in.opcode, uint32(modRM>>3&7), uint32(modRM&7), modRM>>6 == 3
	switch {
	case op == 0x0f:
		w.i386Escaped(inst[in.modRMAt-1], reg, rm, inRegister)
	case op == 0x89 && inRegister:
		w.x[rm] = w.x[reg]
	case op == 0x8b && inRegister:
		w.x[reg] = w.x[rm]
	case op == 0x89 || op == 0x8b:
		if slot := w.stackSlot(inst[in.modRMAt:]); slot != 0 {
			w.spill(slot, reg, op == 0x8b)
		} else if op == 0x8b {
			w.x[reg] = 0
		}
	case (op == 0x81 || op == 0x83) && (modRM == 0xec || modRM == 0xc4): // SUB and ADD on ESP
		w.depth += int32(littleSigned(inst[in.imm:])) * pick[int32](modRM == 0xec, 1, -1)
	case op == 0xff && reg == 2:
		w.called(i386Scratch)
	case op == 0xff && reg == 4:
		w.jumpedIndirectly()
	case op == 0xff && reg == 6:
		w.depth += 4
	case op == 0xf7 && reg >= 4: // MUL, DIV
		w.x[eax], w.x[edx] = 0, 0
	case op < 0x38 && op&3 == 3, op == 0x69, op == 0x6b, op == 0x8d:
		w.x[reg] = 0
	case inRegister && i386ChangesOperand(op, reg):
		w.x[rm] = 0
	}
}

// i386ChangesOperand reports whether arithmetic puts its 32-bit result in the operand that may be memory.
func i386ChangesOperand(op byte, extension uint32) bool {
	const compare = 7
	switch op {
	case 0x81, 0x83:
		return extension != compare
	case 0xf7: // not TEST
		return extension != 0
	case 0xc1, 0xd1, 0xd3:
		return true
	}
	return op < 0x38 && op&3 == 1
}

// i386Escaped notes the register that an instruction of the 0F map overwrites.
func (w *sweep) i386Escaped(op byte, reg, rm uint32, inRegister bool) {
	switch op {
	case 0x2c, 0x2d, 0x50, 0xaf, 0xb6, 0xb7, 0xb8, 0xbc, 0xbd, 0xbe, 0xbf, 0xc5, 0xd7:
		w.x[reg] = 0
	case 0x7e:
		w.forget(pick[uint32](inRegister, 1<<rm, 0))
	}
}

// stackSlot returns a number for a place on the stack, from its operand's ModRM byte on, or 0.
func (w *sweep) stackSlot(operand []byte) int32 {
	const fromFrame, fromStack = 1 << 30, 1 << 29
	var offset int32
	switch mod := operand[0] >> 6; mod {
	case 1:
		offset = int32(int8(operand[len(operand)-1]))
	case 2:
		offset = int32(binary.LittleEndian.Uint32(operand[len(operand)-4:]))
	}
	switch {
	case operand[0]&7 == ebp && operand[0]>>6 != 0:
		return fromFrame + offset
	case operand[0]&7 == esp && len(operand) > 1 && operand[1] == 0x24:
		return fromStack + offset - w.depth
	}
	return 0
}
