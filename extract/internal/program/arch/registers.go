package arch

// spills is how many values are followed through the stack.
const spills = 8

// registers says what is known of the registers and of some stack slots, as numbers that a machine's
// scan gives a meaning. 0 is for a value that is not known.
type registers struct {
	x     [32]int32
	stack [spills]struct{ offset, held int32 }
	next  uint8
	depth int32 // of the stack, where pushes move it
}

// spill follows a register to or from a stack slot.
func (r *registers) spill(offset int32, rt uint32, load bool) {
	value := int32(0)
	for i := range r.stack {
		if slot := &r.stack[i]; slot.offset == offset {
			if value = slot.held; !load {
				slot.offset = 0
			}
		}
	}
	if load {
		r.x[rt] = value
	} else if r.x[rt] > 0 {
		slot := &r.stack[r.next%spills]
		slot.offset, slot.held, r.next = offset, r.x[rt], r.next+1
	}
}
