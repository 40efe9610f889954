package program

import "bindiff/extract/internal/program/arch"

// entrySize is the size of an entry of a jump table in some form.
func (l *Layout) entrySize(f form) int {
	switch f {
	case distances, fromGOT, shortAddresses:
		return 4
	case longDistances:
		return 8
	}
	return l.WordSize
}

// caseAt returns where the entry of a jump table that data starts with leads.
func (l *Layout) caseAt(table uint64, f form, data []byte) uint64 {
	switch f {
	case distances:
		return table + uint64(int32(l.Order.Uint32(data)))
	case fromGOT:
		return l.GOT + uint64(int32(l.Order.Uint32(data)))
	case shortAddresses:
		return uint64(l.Order.Uint32(data))
	case longDistances:
		return table + l.Order.Uint64(data)
	}
	return l.word(data)
}

// jumpTableForms returns the forms that the jump tables of a linked program may have.
func (l *Layout) jumpTableForms() (forms []form) {
	if !l.Absolute || l.WordSize != 4 {
		forms = append(forms, distances)
	}
	if l.Absolute {
		forms = append(forms, usual)
	}
	if l.Absolute && l.Arch == arch.RISCV64 {
		forms = append(forms, shortAddresses)
	}
	if l.Arch == arch.I386 && l.GOT != 0 {
		forms = append(forms, fromGOT)
	}
	if l.Arch == arch.S390X {
		forms = append(forms, longDistances)
	}
	return forms
}

// isJumpTable reports whether a constant is a table of places in the function that uses it, and if
// so cuts it to the entries that lead to code.
func (c *cutter) isJumpTable(pc *piece, used use) bool {
	l := c.layout
	if used.kind == arch.JumpTable {
		return true
	}
	if fixups := l.FixupsIn(pc.addr, pc.addr+uint64(pc.size)); len(fixups) > 0 {
		first := &fixups[0]
		if first.Import != 0 || !l.IsCode(first.Target) {
			return false
		}
		pc.form = pick(first.Relative, distances, usual)
		return first.Relative || !l.startsFunction(first.Target)
	}
	data := c.read(pc.addr, uint64(pc.size))
	for _, form := range l.jumpTableForms() {
		n, inside, size := 0, false, l.entrySize(form)
		for ; n+size <= len(data); n += size {
			target := l.caseAt(pc.addr, form, data[n:])
			if !l.IsCode(target) {
				break
			}
			inside = inside || target != used.from && l.functionAt(target) == used.from
		}
		if inside {
			pc.size, pc.form = uint32(n), form
			return true
		}
	}
	return false
}

// resolveCases finds and blanks the references of the loaded jump table, whose entries are no plain pointers.
func (s *scan) resolveCases(f form) {
	size := s.layout.entrySize(f)
	for at := 0; at+size <= len(s.data); at += size {
		s.addPointer(arch.Operand, at, at+size, s.layout.caseAt(s.addr, f, s.data[at:]))
	}
	clear(s.data)
}
