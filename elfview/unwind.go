package elfview

import (
	"debug/elf"

	"bindiff/internal/elftext"
)

func (p *printer) unwind() {
	switch p.f.Machine {
	case elf.EM_386, elf.EM_X86_64:
		p.line("No processor specific unwind information to decode")
	default:
		p.linef("\nThe decoding of unwind sections for machine type %s is not currently supported.", elftext.Machine(p.f.Machine))
	}
}
