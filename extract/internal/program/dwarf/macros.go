package dwarf

import (
	"debug/dwarf"

	"bindiff/internal/part"
)

// Opcodes of macro information (DWARF 5, 7.23). The first four are those of .debug_macinfo too.
const (
	macroDefine = iota + 1
	macroUndef
	macroStartFile
	macroEndFile
	macroDefineOffset
	macroUndefOffset
	macroImport
	macroDefineAlt
	macroUndefAlt
	macroImportAlt
	macroDefineIndex
	macroUndefIndex
)

// macros prints the unit's own macros. Those that it imports are records of their own.
func (w *walk) macros(v value) {
	k := macro
	if v.attr == dwarf.AttrMacroInfo {
		k = macinfo
	}
	r := w.file.sections[k].at(w.bases[k].start + v.n)
	w.positions = mix(w.positions, w.printMacros(w.out, &r, k, -1))
	w.r.Fail(r.done())
}

// printMacros prints a list of macros, or only its first items, and returns the hash of their
// source positions.
func (u *unit) printMacros(p *printer, r *reader, k kind, items int) (positions uint64) {
	offsetSize := uint64(4)
	if k == macro {
		const wide, hasLines = 1, 2
		version, flags := r.uint(2), r.u8()
		if version < 4 || version > 5 || flags&^(wide|hasLines) != 0 {
			r.Failf("version %d with flags %#x is not supported", version, flags)
		}
		if offsetSize <<= flags & wide; flags&hasLines != 0 {
			r.uint(offsetSize)
		}
	}
	for ; items != 0; items-- {
		op := r.u8()
		switch op {
		case 0:
			return positions
		case macroStartFile:
			positions = mix(mix(positions, r.Uleb()), r.Uleb())
		case macroEndFile:
			positions = mix(positions, op)
		case macroImport:
			if off := r.uint(offsetSize); items < 0 {
				u.printImport(p, off)
			}
		case macroImportAlt:
			r.uint(offsetSize)
			p.word("macros " + elsewhere)
			p.end()
		default:
			positions = mix(positions, r.Uleb())
			u.printMacro(p, r, op, offsetSize)
		}
	}
	return positions
}

// printImport tells an imported list by its first macro.
func (u *unit) printImport(p *printer, off uint64) {
	imported := u.file.sections[macro].at(u.bases[macro].start + off)
	p.word("macros from ")
	u.printMacros(p, &imported, macro, 1)
	imported.charge()
	if p.yield != nil && len(p.buf) > 0 {
		p.end()
	}
}

func (u *unit) printMacro(p *printer, r *reader, op, offsetSize uint64) {
	var v value
	switch op {
	case macroDefine, macroUndef:
		u.readValue(r, formString, &v)
	case macroDefineOffset, macroUndefOffset:
		v = value{class: stringOffset, n: r.uint(offsetSize)}
	case macroDefineAlt, macroUndefAlt:
		v = value{class: altStringOffset, n: r.uint(offsetSize)}
	case macroDefineIndex, macroUndefIndex:
		u.readValue(r, formStrx, &v)
	default:
		r.Failf("unknown macro opcode %#x", op)
	}
	if op == macroDefine || op == macroDefineOffset || op == macroDefineAlt || op == macroDefineIndex {
		p.word("#define ")
	} else {
		p.word("#undef ")
	}
	p.field(u.text(r, &v), part.DebugText)
	p.end()
}

// sharedMacros lists the lists of macros that no unit has as its own: those that units import.
func (f *file) sharedMacros() (records []record) {
	s, u := f.sections[macro], &unit{file: f}
	for off := s.next(0, false); off < s.size; {
		write := func(start int64) func(*printer) {
			return func(p *printer) {
				r := s.at(uint64(start))
				positions := u.printMacros(p, &r, macro, -1)
				p.word("source positions ")
				p.hash(positions)
				p.end()
			}
		}(off)
		var first printer
		r := s.at(uint64(off))
		u.printMacros(&first, &r, macro, 1)
		r = s.at(uint64(off))
		if u.printMacros(&printer{}, &r, macro, -1); r.done() != nil {
			break // the rest is shown as bytes
		}
		records = append(records, record{key: first.sum(), digest: digestOf(write), write: write})
		off = s.next(r.pos(), false)
	}
	return records
}
