package program

import (
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/program/arch"
	"bindiff/internal/part"
)

// labelReach is how many instructions a label's name is made from.
const labelReach = 5

// An instruction is a line of a listing.
type instruction struct {
	arch.Instruction
	label string
	jump  int // 1 + the offset of a target in the same function, whose label ends the text; or 0
}

// listing disassembles the loaded function. No row holds an address: targets outside are named, and
// those inside get labels made from the code that they mark, so an insertion changes no other row.
// offsets says where in the function each row's instruction lies.
func (s *scan) listing(m *arch.Machine, target func(*site) string) (rows []part.Row, offsets []int) {
	var list []instruction
	index := make([]int32, len(s.data)) // 1 + the instruction at each offset
	sites := s.sites
	for decoded := range s.code.Instructions(m) {
		in := instruction{Instruction: decoded}
		for ; len(sites) > 0 && int(sites[0].Field) < in.End; sites = sites[1:] {
			site := &sites[0]
			if off := site.Target - s.addr; site.Kind == arch.Jump && off < uint64(len(s.data)) && in.jump == 0 {
				in.Text, in.jump = in.withoutTarget(), int(off)+1
			} else {
				in.Text = in.withTarget(m, site, target(site)) + s.layout.fixupNote(site)
			}
		}
		list = append(list, in)
		index[in.Start] = int32(len(list))
	}
	inlineLiterals(list, index)
	nameLabels(list, index)
	rows, offsets = make([]part.Row, 0, len(list)), make([]int, 0, len(list))
	for _, in := range list {
		if in.label != "" {
			rows, offsets = append(rows, part.Row{Text: in.label + ":"}), append(offsets, in.Start)
		}
		if in.jump != 0 && index[in.jump-1] != 0 {
			in.Text += list[index[in.jump-1]-1].label
		} else if in.jump != 0 {
			in.Text += fmt.Sprintf("start+%#x", in.jump-1)
		}
		rows, offsets = append(rows, part.Row{Text: "  " + in.Text}), append(offsets, in.Start)
	}
	return rows, offsets
}

// sourceOf returns the source file and line of a row of a function's listing.
func (l *Layout) sourceOf(pc *piece, row int) (file string, line int) {
	if _, line = l.SourceAt(pc.addr); line == 0 || pc.size == 0 {
		return "", 0
	}
	s := l.borrow()
	defer l.scans.Put(s)
	s.load(pc, true)
	_, offsets := s.listing(l.archOf(pc), func(*site) string { return "" })
	return l.SourceAt(pc.addr + uint64(offsets[min(row, len(offsets)-1)]))
}

// inlineLiterals shows a load from a pool of constants with the constant, and not with its distance:
// ldr r0, ="hello".
func inlineLiterals(list []instruction, index []int32) {
	for i := range list {
		in := &list[i]
		if in.Literal == 0 || index[in.Literal-1] == 0 {
			continue
		}
		before, _, found := strings.Cut(in.Text, "[pc")
		if word := &list[index[in.Literal-1]-1]; found && word.Data && word.jump == 0 {
			in.Text = before + "=" + strings.TrimPrefix(word.Text, ".word ")
		}
	}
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
			mnemonic, _, _ := strings.Cut(in.Text, " ")
			if k > 0 && in.label != "" || strings.Contains(in.Text, "nop") {
				break
			}
			h = Mix(h, xxh3.HashString(pick(mnemonic == "call" || mnemonic == "bl", in.Text, mnemonic)))
		}
		h >>= 48
		if list[i].label = fmt.Sprintf(".L%04x", h); used[h] > 0 {
			list[i].label += fmt.Sprint(".", used[h])
		}
		used[h]++
	}
}

// withoutTarget drops the last operand.
func (in *instruction) withoutTarget() string {
	isWords := strings.HasPrefix(in.Text, ".") && !in.Data
	if i := strings.LastIndexAny(in.Text, ", "); i >= 0 && !isWords {
		return in.Text[:i+1]
	}
	return in.Text + " "
}

func (in *instruction) withTarget(m *arch.Machine, at *site, name string) string {
	isBlank := in.Data && strings.HasSuffix(in.Text, "00000000") || m.ByteCoded && strings.HasSuffix(in.Text, " .+0x0")
	switch {
	case at.Kind == arch.Jump || at.Kind == arch.Call || isBlank:
		return in.withoutTarget() + name
	case m.ByteCoded && at.Kind != arch.Guess && strings.Contains(in.Text, "(%rip)"):
		return strings.Replace(strings.Replace(in.Text, "0x0(%rip)", "(%rip)", 1), "(%rip)", name+"(%rip)", 1)
	}
	return in.Text + "  <" + name + ">"
}
