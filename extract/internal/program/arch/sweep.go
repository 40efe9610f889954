package arch

import "encoding/binary"

// Most machines make an address in two steps: one instruction puts a part of it in a register, and
// another, which may lie far away, adds the rest. A sweep goes through a function in order and keeps
// track of what the registers hold. A branch passes that on to its target.
type sweep struct {
	*Scan
	registers // a register holds 1 + the offset of the fact about its value, or 0

	ended     bool      // control does not go on from the last instruction
	afterCall bool      // or it may not
	resume    registers // the best guess for code that no branch was seen to lead to
	cases     *registers
	again     bool // a branch led back to such code
}

// A fact is what a sweep knows about the instruction or the data at some offset.
type fact struct {
	holds holding // what it leaves in a register
	value uint64
	lower *fact // of a MOVT, its MOVW

	ref   Ref
	isRef bool
	bits  uint64 // to blank, in the first and the second word at ref.Field

	data    int        // the size of the item, if it is data
	literal int        // 1 + the offset of the data that it loads, or 0
	entry   *registers // from the first branch that leads here
	guessed bool       // the registers here were a guess
}

type holding uint8

const (
	nothing      holding = iota
	wholeAddress         // made from the program counter
	upperPart            // of such an address
	upperNumber          // the upper part of a number, which may be an address
	lowerHalf            // of a number
	literalWord          // loaded from the data at the fact's offset
)

// noFact is what is known about most registers.
var noFact fact

// sweep takes each instruction to step, and then records and blanks the references. step may see an
// instruction twice. size is as in Machine.
func (s *Scan) sweep(size func([]byte, binary.ByteOrder) int, start func(*sweep), step func(w *sweep, at int, inst []byte)) {
	s.facts = append(s.facts[:0], make([]*fact, len(s.Code))...)
	for range 2 {
		w := &sweep{Scan: s}
		if start != nil {
			start(w)
		}
		for at := 0; at < len(s.Code); {
			n := s.dataAt(at)
			if n > 0 {
				w.ended = true
			} else if n = sizeOf(size, s.Code[at:], s.Order); n <= len(s.beforeData(at, n)) {
				w.arrive(at)
				step(w, at, s.Code[at:at+n])
			} else {
				n = len(s.beforeData(at, n))
			}
			at += n
		}
		if !w.again {
			break
		}
	}
	for _, f := range s.facts {
		if f != nil && f.isRef {
			s.Refs = append(s.Refs, f.ref)
			s.blankField(s.Code[f.ref.Field:f.ref.End], f.bits)
		}
	}
}

func (s *Scan) blankField(field []byte, bits uint64) {
	switch {
	case len(field) == 1:
		field[0] &^= byte(bits)
	case len(field) >= 8:
		s.blank(field[4:8], uint32(bits>>32))
		fallthrough
	default:
		s.blank(field[:min(4, len(field))], uint32(bits))
	}
}

// dataAt returns the size of the item of data at an offset, or 0 if an instruction may start there.
func (s *Scan) dataAt(at int) int {
	if at < len(s.facts) && s.facts[at] != nil {
		return s.facts[at].data
	}
	return 0
}

// beforeData returns up to n bytes from an offset. It stops at data.
func (s *Scan) beforeData(at, n int) []byte {
	end := at + 1
	for end < min(at+n, len(s.Code)) && s.dataAt(end) == 0 {
		end++
	}
	return s.Code[at:end]
}

func (w *sweep) fact(at int) *fact {
	if w.facts[at] == nil {
		w.facts[at] = &fact{}
	}
	return w.facts[at]
}

// offset returns where in the function n bytes at an address lie, if they do.
func (w *sweep) offset(addr uint64, n int) (int, bool) {
	off := w.wrap(addr - w.Addr)
	return int(off), off < uint64(len(w.Code)) && int(off)+n <= len(w.Code)
}

// arrive sets the registers for the instruction at an offset. What an address is made from is in its
// register on every path, so any path that knows a register will do.
func (w *sweep) arrive(at int) {
	var entry *registers
	if f := w.facts[at]; f != nil {
		entry = f.entry
	}
	switch {
	case entry != nil && (w.ended || w.afterCall):
		w.registers = *entry
	case entry != nil:
		w.fillFrom(entry)
	case w.ended:
		w.registers, w.fact(at).guessed = w.resume, true
		if w.cases != nil {
			w.fillFrom(w.cases)
		}
	}
	w.ended, w.afterCall = false, false
}

func (w *sweep) fillFrom(other *registers) {
	for r, held := range other.x {
		if w.x[r] == 0 {
			w.x[r] = held
		}
	}
}

// held returns the fact about a register's value.
func (w *sweep) held(r uint32) *fact {
	if w.x[r] == 0 {
		return &noFact
	}
	return w.facts[w.x[r]-1]
}

// hold notes what the instruction at an offset puts in a register.
func (w *sweep) hold(r uint32, at int, what holding, value uint64) {
	f := w.fact(at)
	f.holds, f.value, w.x[r] = what, w.wrap(value), int32(at+1)
}

// forget clears the registers whose bits are set.
func (w *sweep) forget(set uint32) {
	for r := range w.x {
		if set>>r&1 == 1 {
			w.x[r] = 0
		}
	}
}

// refer records that the given bits of the n bytes at an offset stand for an address.
func (w *sweep) refer(kind Kind, at, n int, target, bits uint64) *fact {
	f := w.fact(at)
	f.ref, f.isRef, f.bits = Ref{Target: w.wrap(target), Start: uint32(at), Field: uint32(at), End: uint32(at + n), Kind: kind}, true, bits
	return f
}

// begin notes the first part of an address. It counts as a reference to the address of its first use.
func (w *sweep) begin(r uint32, at, n int, what holding, value, bits uint64) {
	if w.hold(r, at, what, value); !w.facts[at].ref.completed {
		w.refer(pick(what == upperPart, Jump, Guess), at, n, value, bits).isRef = what == upperPart
	}
}

// finish completes an address with the rest in an instruction's bits, if its register holds the upper part.
func (w *sweep) finish(r uint32, at int, rest, bits uint64) {
	first := w.held(r)
	target := w.wrap(first.value + rest)
	if first.holds == upperPart || first.holds == upperNumber && w.isAddress(target) {
		first.complete(target)
		w.refer(pick(first.holds == upperPart, Operand, Guess), at, 4, target, bits)
	}
}

func (f *fact) complete(target uint64) {
	if !f.ref.completed {
		f.ref.Target, f.ref.completed, f.isRef = target, true, true
	}
}

func (s *Scan) isAddress(n uint64) bool { return s.MayBeAddress != nil && s.MayBeAddress(n) }

// branchTo takes in a jump, which the given bits of n bytes at an offset hold.
func (w *sweep) branchTo(at, n int, target, bits uint64) {
	if w.leaves(w.wrap(target)) {
		w.refer(Jump, at, n, target, bits)
	}
	w.leadTo(at, target)
}

// leadTo passes the registers on from the instruction at an offset to another.
func (w *sweep) leadTo(at int, target uint64) {
	w.resume = w.registers
	off, inside := w.offset(target, 1)
	if !inside || off <= at && (w.facts[off] == nil || !w.facts[off].guessed) {
		return
	}
	if f := w.fact(off); f.entry == nil {
		state := w.registers
		f.entry, w.again = &state, w.again || off <= at
	}
}

// called takes in a call, which may change the registers whose bits are set.
func (w *sweep) called(changed uint32) {
	w.forget(changed)
	w.resume, w.afterCall = w.registers, true
}

// jumpedIndirectly takes in a jump through a register, as to the cases of a switch.
func (w *sweep) jumpedIndirectly() {
	state := w.registers
	w.resume, w.cases, w.ended = state, &state, true
}
