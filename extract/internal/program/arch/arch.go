// Package arch knows instruction sets: how long an instruction is, how it reads, and which addresses
// it refers to. It works on the bytes of one function, and knows nothing of the program around them.
package arch

import (
	"debug/elf"
	"debug/macho"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// A Machine is an instruction set. Each of its functions may be nil.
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
	references func(*Scan)
	padding    func(inst []byte, order binary.ByteOrder) bool
}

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
	if m.size == nil {
		return min(4, len(code))
	}
	return min(m.size(code, order), len(code))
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

// coverage guards the decoders of x/arch that note in a global which of their patterns they have used.
var coverage sync.Mutex

// Text returns how one instruction reads, or its words if that is not known.
func (m *Machine) Text(inst []byte, order binary.ByteOrder) (text string) {
	defer func() {
		// The decoders of x/arch index their input and tables without checks, on what need not be code.
		if recover() != nil || text == "" {
			text = m.words(inst, order)
		}
	}()
	if m.decode == nil {
		return ""
	}
	if !m.ByteCoded {
		coverage.Lock()
		defer coverage.Unlock()
	}
	return strings.TrimSpace(strings.ReplaceAll(m.decode(inst, order), "\t", " "))
}

func (m *Machine) words(inst []byte, order binary.ByteOrder) string {
	switch {
	case m.ByteCoded:
	case len(inst) == 2:
		return fmt.Sprintf(".short 0x%04x", order.Uint16(inst))
	case len(inst) == 4:
		return fmt.Sprintf(".word 0x%08x", order.Uint32(inst))
	case len(inst) == 8:
		return fmt.Sprintf(".quad 0x%016x", order.Uint64(inst))
	}
	return fmt.Sprintf(".byte % x", inst)
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
