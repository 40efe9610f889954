package program

import (
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/program/arch"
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
func (s *scan) listing(m *arch.Machine, target func(*site) string) []string {
	var list []instruction
	index := make([]int32, len(s.data)) // 1 + the instruction at each offset
	sites := s.sites
	for at := 0; at < len(s.data); {
		end := at + m.Size(s.data[at:], s.layout.Order)
		in := instruction{text: m.Text(s.data[at:end], s.layout.Order)}
		for ; len(sites) > 0 && int(sites[0].Field) < end; sites = sites[1:] {
			site := &sites[0]
			if off := site.Target - s.addr; site.Kind == arch.Jump && off < uint64(len(s.data)) && in.jump == 0 {
				in.text, in.jump = withoutTarget(in.text), int(off)+1
			} else {
				in.text = s.withTarget(m, in.text, site, target(site))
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

func (s *scan) withTarget(m *arch.Machine, text string, at *site, name string) string {
	switch {
	case at.Kind == arch.Jump || at.Kind == arch.Call, m.ByteCoded && strings.HasSuffix(text, " .+0x0"):
		text = withoutTarget(text) + name
	case m.ByteCoded && at.Kind != arch.Guess && strings.Contains(text, "(%rip)"):
		text = strings.Replace(strings.Replace(text, "0x0(%rip)", "(%rip)", 1), "(%rip)", name+"(%rip)", 1)
	default:
		text += "  <" + name + ">"
	}
	return text + s.layout.fixupNote(at)
}
