package arch

import "encoding/binary"

// A Ref is an address that code or data refers to.
type Ref struct {
	Target     uint64
	Start, End uint32 // of the instruction or pointer, in its piece
	Field      uint32 // where the reference itself is stored
	Kind       Kind
	completed  bool // the upper part of an address, whose use has been seen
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

	// GOT is the address of the global offset table, or 0.
	GOT uint64
	// Flags are those of the ELF header, which name a GPU's generation.
	Flags uint32

	Code []byte
	Addr uint64
	// Stub says that the code is a PLT entry, and Relocated that the linker has yet to fill some of it in.
	Stub, Relocated bool
	// All asks for jumps within the function as well, which a listing needs and a digest does not.
	All bool

	Refs  []Ref // the result, in the order of the code
	flow  flow
	facts []*fact // by offset, after a sweep
}

// Run scans the code as that of a machine.
func (s *Scan) Run(m *Machine) {
	if s.Refs, s.facts = s.Refs[:0], s.facts[:0]; m.references != nil {
		m.references(s)
	}
}

// leaves reports whether a jump to target has to be recorded.
func (s *Scan) leaves(target uint64) bool { return s.All || target-s.Addr >= uint64(len(s.Code)) }

func (s *Scan) add(kind Kind, start, field, end int, target uint64) {
	s.Refs = append(s.Refs, Ref{Target: s.wrap(target), Start: uint32(start), Field: uint32(field), End: uint32(end), Kind: kind})
}

// wrap cuts the result of arithmetic to the size of an address.
func (s *Scan) wrap(addr uint64) uint64 { return pick(s.WordSize == 4, uint64(uint32(addr)), addr) }

// signed sign-extends the low bits of v.
func signed(v uint32, bits uint) uint64 { return uint64(int64(v) << (64 - bits) >> (64 - bits)) }

// blank clears bits of an instruction of two or four bytes.
func (s *Scan) blank(inst []byte, bits uint32) {
	if order := s.Order; len(inst) < 4 {
		order.PutUint16(inst, order.Uint16(inst)&^uint16(bits))
	} else {
		order.PutUint32(inst, order.Uint32(inst)&^bits)
	}
}
