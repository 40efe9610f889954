package dwarf

// Operands of DWARF operations, a letter each.
const (
	operandULEB      = 'u'
	operandSLEB      = 's'
	operandAddress   = 'a'
	operandIndex     = 'x' // in the address table
	operandTLSIndex  = 't' // in the address table, of a thread-local variable's offset
	operandType      = 'T' // a ULEB128 offset in the unit, or 0
	operandEntry2    = 'r' // a 2-byte offset in the unit
	operandEntry4    = 'R' // a 4-byte offset in the unit
	operandFarEntry  = 'F' // an offset in .debug_info
	operandBlock     = 'b' // a ULEB128 length and bytes
	operandShortData = 'B' // a 1-byte length and bytes
	operandNested    = 'e' // a ULEB128 length and an expression
	// The digits are numbers of that many bytes.
)

const (
	opConst4u        = 0x0c
	opConst8u        = 0x0e
	opFormTLSAddress = 0x9b
	opGNUPushTLS     = 0xe0
	maxNesting       = 8
)

// operation returns the name and the operands of an operation (DWARF 5, 7.7.1, and GCC's
// forerunners of them). One without operands may have no name. ok is false for an unknown one.
func operation(op uint64) (name, operands string, ok bool) {
	switch op {
	case 0x03:
		return "addr", "a", true
	case 0x08, 0x09, 0x15, 0x94, 0x95:
		return "", "1", true
	case 0x0a, 0x0b, 0x28, 0x2f:
		return "", "2", true
	case opConst4u, 0x0d:
		return "", "4", true
	case opConst8u, 0x0f:
		return "", "8", true
	case 0x10, 0x23, 0x90, 0x93:
		return "", "u", true
	case 0x11:
		return "", "s", true
	case 0x91:
		return "fbreg", "s", true
	case 0x92:
		return "bregx", "us", true
	case 0x98:
		return "call", "r", true
	case 0x99:
		return "call", "R", true
	case 0x9a:
		return "call", "F", true
	case 0x9c:
		return "call_frame_cfa", "", true
	case 0x9d:
		return "bit_piece", "uu", true
	case 0x9e:
		return "implicit_value", "b", true
	case 0xa0, 0xf2:
		return "implicit_pointer", "Fs", true
	case 0xa1, 0xfb:
		return "addr", "x", true
	case 0xa2, 0xfc:
		return "constx", "t", true
	case 0xa3, 0xf3:
		return "entry_value", "e", true
	case 0xa4, 0xf4:
		return "const_type", "TB", true
	case 0xa5, 0xf5:
		return "regval_type", "uT", true
	case 0xa6, 0xa7, 0xf6:
		return "", "1T", true
	case 0xa8, 0xa9, 0xf7, 0xf9:
		return "", "T", true
	case 0xfa:
		return "parameter_ref", "R", true
	case 0xfd:
		return "variable_value", "F", true
	}
	if isBaseRegister := op >= 0x70 && op <= 0x8f; isBaseRegister {
		return "", "s", true
	}
	return "", "", op >= 0x06 && op <= 0x9f || op == opGNUPushTLS || op == 0xf0
}

// expression prints the operations in r, with addresses and references resolved.
func (w *walk) expression(r *reader, depth int) {
	w.p.word("(")
	for op := uint64(0); r.More(); {
		if op != 0 {
			w.p.word("; ")
		}
		previous := op
		op = r.u8()
		name, operands, ok := operation(op)
		if name == "" {
			w.p.hex(op)
		}
		w.p.word(name)
		if !ok || depth > maxNesting {
			w.p.word(" ")
			w.p.data(r.Rest())
		} else if (op == opConst4u || op == opConst8u) && isTLSOffset(*r, previous, uint64(operands[0]-'0')) {
			w.p.word(" ")
			w.p.threadLocal(w.file.symbols, r.uint(uint64(operands[0]-'0')))
			continue
		}
		for _, operand := range []byte(operands) {
			w.p.word(" ")
			w.operand(r, operand, depth)
		}
	}
	w.p.word(")")
	w.r.Fail(r.Err())
}

// isTLSOffset reports whether the constant at r is the offset of a thread-local variable. The
// operation that uses it comes next, though GCC sometimes writes that first.
func isTLSOffset(r reader, previous, size uint64) bool {
	var next uint64
	if r.Take(size); r.More() {
		next = r.u8()
	}
	return next == opFormTLSAddress || next == opGNUPushTLS || previous == opFormTLSAddress || previous == opGNUPushTLS
}

func (w *walk) operand(r *reader, operand byte, depth int) {
	switch operand {
	case operandULEB:
		w.p.number(r.Uleb())
	case operandSLEB:
		w.p.signed(r.Sleb())
	case operandAddress:
		w.p.address(w.file.symbols, r.uint(w.addressSize))
	case operandIndex:
		w.p.address(w.file.symbols, w.addressAt(r, r.Uleb()))
	case operandTLSIndex:
		w.p.threadLocal(w.file.symbols, w.addressAt(r, r.Uleb()))
	case operandType:
		w.reference(&value{class: reference, n: r.Uleb()})
	case operandEntry2:
		w.reference(&value{class: reference, n: r.uint(2)})
	case operandEntry4:
		w.reference(&value{class: reference, n: r.uint(4)})
	case operandFarEntry:
		w.reference(&value{class: farReference, n: r.uint(w.referenceSize())})
	case operandBlock:
		w.p.data(r.Take(r.Uleb()))
	case operandShortData:
		w.p.data(r.Take(r.u8()))
	case operandNested:
		nested := r.sub(r.Uleb())
		w.expression(&nested, depth+1)
	default:
		w.p.number(r.uint(uint64(operand - '0')))
	}
}
