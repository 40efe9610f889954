// Package arch knows instruction sets: how long an instruction is, how it reads, and which addresses
// it refers to. It works on the bytes of one function, and knows nothing of the program around them.
package arch

import (
	"debug/elf"
	"debug/macho"
	"encoding/binary"
	"slices"
)

// A Machine is an instruction set. Any of its functions may be nil.
type Machine struct {
	Name string
	// What the file formats call it.
	ELF   []elf.Machine
	PE    uint16
	MachO []macho.Cpu

	GPU      bool   // its functions are kernels
	StubSize uint64 // of a PLT entry, where the file does not say; 0 if it varies
	// ByteCoded says that instructions start at any byte and hold addresses as plain integers, and
	// that distances count from an instruction's end.
	ByteCoded bool

	size       func(code []byte, order binary.ByteOrder) int    // of the first instruction; 4 if nil
	decode     func(inst []byte, order binary.ByteOrder) string // "" if the encoding is not known
	reader     func(*Scan) reader                               // in place of decode, if that needs more than an instruction's bytes
	references func(*Scan)
	padding    func(inst []byte, order binary.ByteOrder) bool

	stubOpeners   []opener                 // what a PLT entry may do before it refers to its slot
	stubIndex     func(stub []byte) []byte // the 32 bits in which a PLT entry says which relocation is its own
	stubIndexUnit uint32                   // the size of a relocation, if that is an offset
}

// Decodes reports whether the machine's code is shown as instructions, and not as words.
func (m *Machine) Decodes() bool { return m.decode != nil || m.reader != nil }

// ForELF returns the machine that an ELF header names, or Unknown.
func ForELF(id elf.Machine) *Machine {
	return find(func(m *Machine) bool { return slices.Contains(m.ELF, id) })
}

// ForPE returns the machine that a COFF header names, or Unknown.
func ForPE(id uint16) *Machine { return find(func(m *Machine) bool { return id != 0 && m.PE == id }) }

// ForMachO returns the machine that a Mach-O header names, or Unknown.
func ForMachO(id macho.Cpu) *Machine {
	return find(func(m *Machine) bool { return slices.Contains(m.MachO, id) })
}

func find(matches func(*Machine) bool) *Machine {
	if i := slices.IndexFunc(All, matches); i >= 0 {
		return All[i]
	}
	return Unknown
}

// Size returns the length of the instruction that code, which is not empty, starts with.
func (m *Machine) Size(code []byte, order binary.ByteOrder) int {
	return min(sizeOf(m.size, code, order), len(code))
}

func sizeOf(size func([]byte, binary.ByteOrder) int, code []byte, order binary.ByteOrder) int {
	if size == nil {
		return 4
	}
	return size(code, order)
}

// IsPadding reports whether an instruction is one that assemblers and linkers fill gaps with.
func (m *Machine) IsPadding(inst []byte, order binary.ByteOrder) bool {
	return !slices.ContainsFunc(inst, func(b byte) bool { return b != 0 }) || m.padding != nil && m.padding(inst, order)
}

// oneOf matches the instructions of two or four bytes that have one of some values.
func oneOf(values ...uint32) func([]byte, binary.ByteOrder) bool {
	return func(inst []byte, order binary.ByteOrder) bool {
		return len(inst) == 2 && slices.Contains(values, uint32(order.Uint16(inst))) ||
			len(inst) == 4 && slices.Contains(values, order.Uint32(inst))
	}
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
