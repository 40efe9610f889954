package dwarf

// frames lists the descriptions in .debug_frame (DWARF 5, 6.4.1), each under its function's name
// and with the common entry that it refers to.
func (f *file) frames() (records []record) {
	s := f.sections[frame]
	for all := s.at(0); all.More(); {
		start := all.pos()
		r, offsetSize := all.contribution()
		if common := r.uint(offsetSize); !r.OK() || common == ^uint64(0)>>(64-8*offsetSize) {
			continue
		}
		var key, p printer
		if f.printFrame(&key, &p, start) {
			write := func(p *printer) { f.printFrame(p, p, start) }
			records = append(records, record{key: key.sum(), digest: digestOf(write), write: write})
		}
	}
	return records
}

// printFrame prints the description at off: its function to name, and the rest to p.
func (f *file) printFrame(name, p *printer, off int64) bool {
	s := f.sections[frame]
	all := s.at(uint64(off))
	r, offsetSize := all.contribution()
	all = s.at(r.uint(offsetSize))
	common, _ := all.contribution()
	addressSize := uint64(f.symbols.WordSize)
	common.uint(offsetSize)
	peek := common.fork()
	if version := peek.u8(); version >= 4 {
		peek.CString() // the augmentation
		addressSize = min(peek.u8(), 8)
	}
	name.address(f.symbols, r.uint(addressSize))
	p.word(": ")
	p.number(r.uint(addressSize))
	p.word(" bytes of code, rules ")
	var rules printer
	rules.data(common.Rest())
	rules.data(r.Rest())
	p.hash(rules.sum())
	p.end()
	return r.done() == nil && common.done() == nil
}
