package arch

import (
	"encoding/binary"
	"fmt"
	"iter"
	"strings"
	"sync"
)

// An Instruction is an instruction, or an item of data among them.
type Instruction struct {
	Start, End int
	Text       string
	Data       bool
	Literal    int // 1 + the offset of the data that it loads from "[pc…]", or 0
}

// A reader returns the size of the instruction that code starts with, and its text or "".
type reader func(code []byte) (text string, size int)

// longestInstruction is the most that a reader needs to see.
const longestInstruction = x86Reach

// Instructions disassembles the code that Run has scanned. What is not known is shown as words.
func (s *Scan) Instructions(m *Machine) iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		read := func(code []byte) (string, int) {
			size := m.Size(code, s.Order)
			return m.text(code[:size], s.Order), size
		}
		if m.reader != nil {
			read = m.reader(s)
		}
		for at := 0; at < len(s.Code); {
			size := s.dataAt(at)
			in := Instruction{Start: at, Data: size > 0}
			if !in.Data {
				in.Text, size = read(s.beforeData(at, longestInstruction))
			}
			if at < len(s.facts) && s.facts[at] != nil {
				in.Literal = s.facts[at].literal
			}
			if in.End = at + size; in.Text == "" {
				in.Text = m.words(s.Code[at:in.End], s.Order)
			}
			if at = in.End; !yield(in) {
				return
			}
		}
	}
}

// coverage guards the decoders of x/arch that note in a global which of their patterns they have used.
var coverage sync.Mutex

func (m *Machine) text(inst []byte, order binary.ByteOrder) (text string) {
	defer func() {
		// The decoders of x/arch index their input and tables without checks, on what need not be code.
		if recover() != nil {
			text = ""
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
	case len(inst) == 1:
		return fmt.Sprintf(".byte 0x%02x", inst[0])
	case len(inst) == 2:
		return fmt.Sprintf(".short 0x%04x", order.Uint16(inst))
	case len(inst) == 4:
		return fmt.Sprintf(".word 0x%08x", order.Uint32(inst))
	case len(inst) == 8:
		return fmt.Sprintf(".quad 0x%016x", order.Uint64(inst))
	}
	return fmt.Sprintf(".byte % x", inst)
}
