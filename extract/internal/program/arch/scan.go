package arch

import "encoding/binary"

// A Ref is an address that code or data refers to.
type Ref struct {
	Target     uint64
	Start, End uint32 // of the instruction or pointer, in its piece
	Field      uint32 // where the reference itself is stored
	Kind       Kind
	completed  bool // an ADRP whose use has been seen
}

// A Kind says how an address is used.
type Kind uint8

// The kinds of reference.
const (
	Operand   Kind = iota // an address that is computed, loaded from or stored
	Jump                  // an address that is an instruction's last operand
	Call                  // a jump that starts a function
	Guess                 // a number that may be an address
	JumpTable             // an operand that is seen to be used as a jump table
	Vector                // an operand that is loaded whole into a vector register, and so no string
)

// A Scan finds the references in a function and blanks them in its Code, so that the bytes that
// remain do not depend on where anything lies. It can be used for one function after another.
type Scan struct {
	Order    binary.ByteOrder
	WordSize int
	// MayBeAddress is nil unless the program has a fixed address, so that a plain number may be one.
	MayBeAddress func(uint64) bool

	Code []byte
	Addr uint64
	// All asks for jumps within the function as well, which a listing needs and a digest does not.
	All bool

	Refs []Ref // the result, in the order of the code
	flow flow
}

// Run scans the code as that of a machine.
func (s *Scan) Run(m *Machine) {
	if s.Refs = s.Refs[:0]; m.references != nil {
		m.references(s)
	}
}

// each visits the whole instructions in order. size is as in Machine.
func (s *Scan) each(size func([]byte, binary.ByteOrder) int, step func(at int, inst []byte)) {
	for at, n := 0, 4; at < len(s.Code); at += n {
		if size != nil {
			n = size(s.Code[at:], s.Order)
		}
		if at+n <= len(s.Code) {
			step(at, s.Code[at:at+n])
		}
	}
}

// leaves reports whether a jump to target has to be recorded.
func (s *Scan) leaves(target uint64) bool { return s.All || target-s.Addr >= uint64(len(s.Code)) }

func (s *Scan) add(kind Kind, start, field, end int, target uint64) {
	if s.WordSize == 4 {
		target = uint64(uint32(target))
	}
	s.Refs = append(s.Refs, Ref{Target: target, Start: uint32(start), Field: uint32(field), End: uint32(end), Kind: kind})
}

// signed sign-extends the low bits of v.
func signed(v uint32, bits uint) uint64 { return uint64(int64(v) << (64 - bits) >> (64 - bits)) }

// branch records a jump over a distance from the instruction, and blanks the given bits of its last
// four bytes, unless the jump stays within the piece.
func (s *Scan) branch(at int, inst []byte, isCall bool, distance uint64, bits uint32) {
	if target := s.Addr + uint64(at) + distance; isCall || s.leaves(target) {
		s.add(pick(isCall, Call, Jump), at, at, at+len(inst), target)
		s.blank(inst, bits)
	}
}

func (s *Scan) blank(inst []byte, bits uint32) {
	if order := s.Order; len(inst) < 4 {
		order.PutUint16(inst, order.Uint16(inst)&^uint16(bits))
	} else {
		order.PutUint32(inst[len(inst)-4:], order.Uint32(inst[len(inst)-4:])&^bits)
	}
}

// A pairScan joins the upper part of an address with the next instruction that uses its register.
type pairScan struct {
	*Scan
	upper [32]struct {
		site int // 1 + its index, or 0
		base uint64
	}
}

func (p *pairScan) begin(at int, inst []byte, rd uint32, base uint64, bits uint32) {
	p.add(Jump, at, at, at+4, base)
	p.blank(inst, bits)
	p.upper[rd].site, p.upper[rd].base = len(p.Refs), base
}

func (p *pairScan) finish(at int, inst []byte, rs uint32, low uint64, bits uint32) {
	if upper := &p.upper[rs]; upper.site != 0 {
		p.Refs[upper.site-1].Target = upper.base + low
		p.add(Operand, at, at, at+4, upper.base+low)
		p.blank(inst, bits)
		upper.site = 0
	}
}
