package dwarf

import (
	"debug/dwarf"

	"bindiff/internal/part"
)

// printRoot prints what a unit says about itself and its build: the row for the table of units.
func (u *unit) printRoot(p *printer) {
	r := u.entriesFrom(u.first)
	p.word(u.title + ": version ")
	start := len(p.buf)
	p.number(u.version)
	p.word(", offsets of ")
	p.number(u.offsetSize)
	p.word(" and addresses of ")
	p.number(u.addressSize)
	p.word(" bytes, type ")
	p.number(u.unitType)
	p.mark(start, part.Producer)
	p.end()
	if u.id != 0 {
		u.printID(p, u.id)
	}
	if r.next() && r.abbreviation != nil {
		for i := range r.values {
			u.printRootAttribute(p, r, &r.values[i])
		}
	}
	if u.ownsLines {
		r.Fail(u.printFileTable(p))
	}
	if !r.OK() {
		p.fail(r.Err(), 0)
	}
}

const splitIDAdvice = "The compiler makes a split unit's ID from its debug information, and may include paths that " +
	"-ffile-prefix-map does not reach. Build in a fixed directory, or without -gsplit-dwarf."

func (u *unit) printID(p *printer, id uint64) {
	start := p.word("  ID: ")
	if p.hex(id); !u.isType() {
		p.mark(start, part.RandomID)
		p.advise(splitIDAdvice)
	}
	p.end()
}

func (u *unit) printRootAttribute(p *printer, r *entryReader, v *value) {
	role, label := part.DebugText, attrName(v.attr)
	switch v.attr {
	case dwarf.AttrLowpc, dwarf.AttrHighpc, dwarf.AttrRanges, dwarf.AttrEntrypc, dwarf.AttrMacros, attrGNUMacros, dwarf.AttrMacroInfo,
		dwarf.AttrStmtList, dwarf.AttrStrOffsetsBase, dwarf.AttrAddrBase, dwarf.AttrRnglistsBase, dwarf.AttrLoclistsBase,
		attrGNUAddrBase, attrGNURangesBase, attrGNUPubnames, attrGNUPubtypes, dwarf.AttrSibling:
		return // what they lead to is shown instead
	case attrGNUDwoID:
		u.printID(p, v.n)
		return
	case dwarf.AttrName:
		label = "name"
	case dwarf.AttrDwoName, attrGNUDwoName:
		label = "split file"
	case dwarf.AttrCompDir:
		role, label = part.BuildPath, "build directory"
	case dwarf.AttrProducer:
		role, label = part.Producer, "producer"
	case dwarf.AttrLanguage:
		role, label = part.Producer, "language"
	}
	start := p.word("  " + label + ": ")
	switch text := u.text(&r.reader, v); {
	case text == nil && v.class == altStringOffset:
		p.word(elsewhere)
	case v.isString():
		p.text(text)
	case v.class == block || v.class == expression:
		p.data(r.s.data.Range(v.off, int64(v.n)))
	default:
		p.number(v.n)
	}
	p.mark(start, role)
	p.end()
}
