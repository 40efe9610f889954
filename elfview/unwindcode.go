package elfview

import (
	"encoding/binary"
	"fmt"
	"strings"
)

// armInstruction decodes the first frame unwinding instruction of code (Exception Handling ABI for
// the Arm Architecture, section 10.3) and returns its size and text.
func armInstruction(code []byte) (int, string) {
	const longIncrement = 0xb2
	op := int(code[0])
	switch {
	case op == longIncrement:
		if distance, n := binary.Uvarint(code[1:]); n > 0 {
			return 1 + n, fmt.Sprintf("vsp = vsp + %d", 0x204+distance*4)
		}
	case op>>3 == 0xb8>>3 || op>>3 == 0xd0>>3:
		return 1, popRange("D", 8, op&7)
	case op>>4 != 8 && op != 0xb1 && op != 0xb3 && (op < 0xc6 || op > 0xc9):
		return 1, "     " + armShortInstruction(op)
	case len(code) >= 2:
		return 2, armLongInstruction(op, int(code[1]))
	}
	return len(code), "[Truncated opcode]"
}

func armShortInstruction(op int) string {
	switch {
	case op < 0x40:
		return fmt.Sprintf("vsp = vsp + %d", op*4+4)
	case op < 0x80:
		return fmt.Sprintf("vsp = vsp - %d", op&0x3f*4+4)
	case op == 0x9d || op == 0x9f:
		return "[Reserved]"
	case op < 0xa0:
		return fmt.Sprintf("vsp = r%d", op&15)
	case op < 0xb0:
		return popSet("r", (2<<(op&7)-1)<<4|op&8<<11)
	case op == 0xb0:
		return "finish"
	case op == 0xb4:
		return "pop {ra_auth_code}"
	case op == 0xb5:
		return "vsp as modifier for PAC validation"
	case op >= 0xc0 && op <= 0xc5:
		return popRange("wR", 10, op&7)
	}
	return "[unsupported opcode]"
}

func armLongInstruction(op, operand int) string {
	first, more := operand>>4, operand&15
	switch {
	case op == 0x80 && operand == 0:
		return "Refuse to unwind"
	case op>>4 == 8:
		return popSet("r", (op&15<<8|operand)<<4)
	case op == 0xb3 || op == 0xc9:
		return popRange("D", first, more)
	case op == 0xc8:
		return popRange("D", 16+first, more)
	case op == 0xc6:
		return popRange("wR", first, more)
	case first != 0 || more == 0:
		return "[Spare]"
	case op == 0xb1:
		return popSet("r", operand)
	}
	return popSet("wCGR", operand)
}

func popRange(bank string, first, more int) string {
	if more == 0 {
		return fmt.Sprintf("pop {%s%d}", bank, first)
	}
	return fmt.Sprintf("pop {%s%d-%[1]s%[3]d}", bank, first, first+more)
}

func popSet(bank string, mask int) string {
	var registers []string
	for i := range 16 {
		if mask>>i&1 != 0 {
			registers = append(registers, fmt.Sprint(bank, i))
		}
	}
	return "pop {" + strings.Join(registers, ", ") + "}"
}
