package machine

import (
	"encoding/binary"
	"fmt"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/arch/arm/armasm"
	"golang.org/x/arch/arm64/arm64asm"
	"golang.org/x/arch/loong64/loong64asm"
	"golang.org/x/arch/ppc64/ppc64asm"
	"golang.org/x/arch/riscv64/riscv64asm"
	"golang.org/x/arch/s390x/s390xasm"
	"golang.org/x/arch/x86/x86asm"
)

// labelReach is how many instructions a label's name is made from.
const labelReach = 5

// An instruction is a line of a listing.
type instruction struct {
	text  string
	label string
	jump  int // 1 + the offset of a target in the same function, whose label ends the text; or 0
}

// listing disassembles the loaded function. No line holds an address: targets outside are named, and
// those inside get labels made from the code that they mark, so an insertion changes no other line.
func (s *scan) listing(arch Arch, target func(*site) string) []string {
	var list []instruction
	index := make([]int32, len(s.data)) // 1 + the instruction at each offset
	sites := s.sites
	for at := 0; at < len(s.data); {
		end := at + instructionSize(arch, s.layout.Order, s.data[at:])
		in := instruction{text: disassemble(arch, s.layout.Order, s.data[at:end])}
		for ; len(sites) > 0 && int(sites[0].field) < end; sites = sites[1:] {
			site := &sites[0]
			if off := site.target - s.addr; site.kind == jump && off < uint64(len(s.data)) && in.jump == 0 {
				in.text, in.jump = withoutTarget(in.text), int(off)+1
			} else {
				in.text = s.withTarget(arch, in.text, site, target(site))
			}
		}
		list = append(list, in)
		index[at], at = int32(len(list)), end
	}
	nameLabels(list, index)
	lines := make([]string, 0, len(list))
	for _, in := range list {
		if in.label != "" {
			lines = append(lines, in.label+":")
		}
		if in.jump != 0 && index[in.jump-1] != 0 {
			in.text += list[index[in.jump-1]-1].label
		} else if in.jump != 0 {
			in.text += fmt.Sprintf("start+%#x", in.jump-1)
		}
		lines = append(lines, "  "+in.text)
	}
	return lines
}

// nameLabels names each target of a jump after its first mnemonics, which outlast a change of registers.
func nameLabels(list []instruction, index []int32) {
	for _, in := range list {
		if in.jump != 0 && index[in.jump-1] != 0 {
			list[index[in.jump-1]-1].label = "?"
		}
	}
	used := map[uint64]int{}
	for i := range list {
		if list[i].label == "" {
			continue
		}
		var h uint64
		for k, in := range list[i:min(i+labelReach, len(list))] {
			mnemonic, _, _ := strings.Cut(in.text, " ")
			if k > 0 && in.label != "" || strings.Contains(in.text, "nop") {
				break
			}
			h = Mix(h, xxh3.HashString(pick(mnemonic == "call" || mnemonic == "bl", in.text, mnemonic)))
		}
		h >>= 48
		if list[i].label = fmt.Sprintf(".L%04x", h); used[h] > 0 {
			list[i].label += fmt.Sprint(".", used[h])
		}
		used[h]++
	}
}

// withoutTarget drops an instruction's last operand.
func withoutTarget(text string) string {
	if strings.HasPrefix(text, ".") { // not disassembled
		return text + " "
	}
	if i := strings.LastIndexAny(text, ", "); i >= 0 {
		return text[:i+1]
	}
	return text + " "
}

func (s *scan) withTarget(arch Arch, text string, at *site, name string) string {
	x86 := arch == AMD64 || arch == I386
	switch {
	case at.kind == jump || at.kind == call, x86 && strings.HasSuffix(text, " .+0x0"):
		text = withoutTarget(text) + name
	case x86 && at.kind != guess && strings.Contains(text, "(%rip)"):
		text = strings.Replace(strings.Replace(text, "0x0(%rip)", "(%rip)", 1), "(%rip)", name+"(%rip)", 1)
	default:
		text += "  <" + name + ">"
	}
	return text + s.layout.fixupNote(at)
}

// coverage guards the decoders that note in a global which of their patterns they have used.
var coverage sync.Mutex

// disassemble returns the text of one instruction, or its words if that is not known.
func disassemble(arch Arch, order binary.ByteOrder, code []byte) (text string) {
	defer func() {
		// The decoders index their input and tables without checks, on what need not be code.
		if recover() != nil || text == "" {
			text = words(arch, order, code)
		}
	}()
	if arch == AMD64 || arch == I386 {
		return disassembleX86(code, pick(arch == AMD64, 64, 32))
	}
	coverage.Lock()
	defer coverage.Unlock()
	switch arch {
	case ARM64:
		if inst, err := arm64asm.Decode(code); err == nil {
			text = arm64asm.GNUSyntax(inst)
		}
	case ARM:
		if inst, err := armasm.Decode(code, armasm.ModeARM); err == nil && order == binary.LittleEndian {
			text = armasm.GNUSyntax(inst)
		}
	case RISCV64:
		if inst, err := riscv64asm.Decode(code); err == nil {
			text = riscv64asm.GNUSyntax(inst)
		}
	case PPC64:
		if inst, err := ppc64asm.Decode(code, order); err == nil && inst.Op != 0 {
			text = ppc64asm.GNUSyntax(inst, 0)
		}
	case S390X:
		if inst, err := s390xasm.Decode(code); err == nil && inst.Op != 0 {
			text = s390xasm.GNUSyntax(inst, 0)
		}
	case Loong64:
		if inst, err := loong64asm.Decode(code); err == nil {
			text = loong64asm.GNUSyntax(inst)
		}
	}
	return strings.TrimSpace(strings.ReplaceAll(text, "\t", " "))
}

func disassembleX86(code []byte, mode int) string {
	switch string(code) {
	case "\xf3\x0f\x1e\xfa":
		return "endbr64"
	case "\xf3\x0f\x1e\xfb":
		return "endbr32"
	case "\xc5\xf8\x77":
		return "vzeroupper"
	}
	inst, err := x86asm.Decode(code, mode)
	if err != nil || inst.Op == 0 || inst.Len != len(code) {
		return ""
	}
	if inst.Op == x86asm.NOP {
		return "nop" // its length only follows from the alignment of what comes next
	}
	text := x86asm.GNUSyntax(inst, 0, nil)
	for _, mnemonic := range [...]string{"call", "jmp", "ret"} {
		if rest, ok := strings.CutPrefix(text, mnemonic+"q"); ok {
			return mnemonic + rest
		}
	}
	return text
}

func words(arch Arch, order binary.ByteOrder, code []byte) string {
	switch {
	case arch == Thumb && len(code) == 4:
		return fmt.Sprintf(".short 0x%04x, 0x%04x", order.Uint16(code), order.Uint16(code[2:]))
	case arch == CUDA && len(code) == 8:
		return fmt.Sprintf(".quad 0x%016x", order.Uint64(code))
	case arch == AMD64 || arch == I386 || len(code) != 4 && len(code) != 2:
		return fmt.Sprintf(".byte % x", code)
	case len(code) == 2:
		return fmt.Sprintf(".short 0x%04x", order.Uint16(code))
	}
	return fmt.Sprintf(".word 0x%08x", order.Uint32(code))
}
