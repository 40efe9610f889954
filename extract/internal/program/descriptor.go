package program

import (
	"encoding/binary"
	"fmt"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/program/arch"
)

// An AMDGPU kernel's descriptor is the object whose name is the kernel's with descriptorSuffix
// (LLVM's AMDGPU user guide, "Kernel Descriptor"). At entryField it holds the kernel's distance
// from the descriptor's start.
const (
	descriptorSuffix = ".kd"
	descriptorSize   = 64
	entryField       = 16
)

func (l *Layout) isDescriptor(pc *piece) bool {
	return l.Arch == arch.AMDGPU && pc.size == descriptorSize && pc.name != 0 && strings.HasSuffix(l.SymbolName(pc.name), descriptorSuffix)
}

// descriptor resolves and blanks the loaded descriptor's entry point.
func (s *scan) descriptor() {
	field := s.data[entryField : entryField+8]
	s.addPointer(arch.Operand, entryField, entryField+len(field), s.addr+binary.LittleEndian.Uint64(field))
	clear(field)
}

func (s *scan) descriptorLines(target func(*site) string) []string {
	in := cursor.Little(s.data)
	lines := []string{
		fmt.Sprintf("shared memory: %d bytes", in.U32()),
		fmt.Sprintf("scratch memory: %d bytes", in.U32()),
		fmt.Sprintf("arguments: %d bytes", in.U32()),
	}
	reserved := fmt.Sprintf("%x", in.Bytes(32))
	for i := range s.sites {
		lines = append(lines, "entry: "+target(&s.sites[i])+s.layout.fixupNote(&s.sites[i]))
	}
	third, first := in.U32(), in.U32()
	lines = append(lines,
		fmt.Sprintf("compute_pgm_rsrc1: 0x%08x (blocks of registers: %d vector, %d scalar)", first, first&63+1, first>>6&15+1),
		fmt.Sprintf("compute_pgm_rsrc2: 0x%08x", in.Uint(4)),
		fmt.Sprintf("compute_pgm_rsrc3: 0x%08x", third),
		fmt.Sprintf("code properties: 0x%04x", in.U16()),
		fmt.Sprintf("argument preload: 0x%04x", in.U16()))
	if reserved += fmt.Sprintf("%x", in.Rest()); strings.Trim(reserved, "0") != "" {
		lines = append(lines, "reserved: "+reserved)
	}
	return lines
}
