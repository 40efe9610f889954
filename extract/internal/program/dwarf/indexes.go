package dwarf

import "github.com/zeebo/xxh3"

// An index repeats what the units say, in an order that depends on the layout or on a hash
// function. Its digest is the sum of its items' hashes, with offsets and addresses resolved.
type index struct {
	*file
	items, sum uint64
	item       printer
	// last remembers the latest unit whose entries were looked up.
	last    *unit
	lastIDs *identities
}

// lookupTables returns a record for each section that only helps to find things.
func (f *file) lookupTables() []record {
	var records []record
	for k := aranges; k <= gdbIndex; k++ {
		s := f.sections[k]
		if s.size == 0 {
			continue
		}
		x := &index{file: f}
		for all := s.at(0); all.More(); {
			switch k {
			case aranges:
				x.addressRanges(&all)
			case names:
				x.nameIndex(&all)
			case gdbIndex:
				x.gdbIndex(&all)
			default:
				x.publicNames(&all, k >= gnuPubnames)
			}
		}
		items, sum := x.items, x.sum
		write := func(p *printer) {
			p.word(s.name + ": ")
			p.number(items)
			p.word(" items ")
			p.hash(sum)
			p.endAs(s.name)
		}
		records = append(records, record{key: uint64(k), digest: digestOf(write), write: write})
	}
	return records
}

func (x *index) add() { x.items, x.sum = x.items+1, x.sum+x.item.sum() }

// unit adds to the item the unit that starts at off.
func (x *index) unit(off uint64) *unit {
	u := x.unitAt(off)
	if u == nil || uint64(u.start) != off {
		x.item.number(off)
		return nil
	}
	x.item.word(u.title)
	return u
}

// entry adds to the item the entry at an offset of a unit.
func (x *index) entry(u *unit, off uint64) {
	if x.regrouped { // the entry may have left the unit
		return
	}
	if u != nil {
		if u != x.last {
			x.last, x.lastIDs = u, u.sharedIdentities()
		}
		if number, ok := x.lastIDs.find(off); ok {
			off = x.lastIDs.hashes[number]
		}
	}
	x.item.hash(off)
}

func (x *index) name(name []byte) {
	if !holdsPath(name) {
		x.item.text(name)
	}
}

// addressRanges reads one unit's part of .debug_aranges (DWARF 5, 6.1.2).
func (x *index) addressRanges(all *reader) {
	r, offsetSize := all.contribution()
	version, owner, addressSize, segmentSize := r.uint(2), r.uint(offsetSize), r.u8(), r.u8()
	if version != 2 || addressSize == 0 || addressSize > 8 || segmentSize != 0 {
		return
	}
	pair := 2 * addressSize
	r.Take((pair - uint64(r.pos()-r.start)%pair) % pair) // GCC pads with 0x00, and LLVM with 0xff
	for r.More() {
		if start, size := r.uint(addressSize), r.uint(addressSize); start != 0 || size != 0 {
			x.unit(owner)
			x.item.address(x.symbols, start)
			x.item.number(size)
			x.add()
		}
	}
	_ = r.done() // what fails is shown as bytes, here and below
}

// publicNames reads one unit's part of .debug_pubnames or its like (DWARF 4, 6.1.1).
func (x *index) publicNames(all *reader, withFlags bool) {
	r, offsetSize := all.contribution()
	if r.uint(2) != 2 {
		return
	}
	owner := r.uint(offsetSize)
	r.uint(offsetSize) // the unit's size
	for off := r.uint(offsetSize); off != 0; off = r.uint(offsetSize) {
		if x.entry(x.unit(owner), off); withFlags {
			x.item.number(r.u8())
		}
		x.name(r.CString())
		x.add()
	}
	_ = r.done()
}

// nameIndex reads one index of .debug_names (DWARF 5, 6.1.1.4).
func (x *index) nameIndex(all *reader) {
	r, offsetSize := all.contribution()
	if r.uint(2) != 5 || r.uint(2) != 0 {
		return
	}
	compileUnits, typeUnits, foreignUnits := r.uint(4), r.uint(4), r.uint(4)
	buckets, count, abbrevSize := r.uint(4), r.uint(4), r.uint(4)
	x.item.data(r.Take((r.uint(4) + 3) &^ 3)) // the producer's mark
	x.add()
	n := nameIndex{index: x, encoding: encoding{5, offsetSize, 8}, compileUnits: compileUnits}
	n.units = r.sub((compileUnits + typeUnits) * offsetSize)
	r.sub(foreignUnits*8 + buckets*4 + min(buckets, 1)*count*4) // the hash table follows from the names
	nameOffsets, entryOffsets := r.sub(count*offsetSize), r.sub(count*offsetSize)
	n.readAbbrevs(r.sub(abbrevSize))
	pool := r.sub(uint64(r.Left()))
	for nameOffsets.More() && r.OK() {
		name, err := x.sections[str].text(nameOffsets.uint(offsetSize))
		entries := pool
		entries.sub(entryOffsets.uint(offsetSize))
		entries.start = entries.pos()
		for code := entries.Uleb(); code != 0 && x.budget.Load() >= 0; code = entries.Uleb() {
			x.name(name)
			n.readEntry(&entries, code)
			x.add()
		}
		entries.charge()
		r.Fail(err)
		r.Fail(entries.Err())
	}
	_ = r.done()
}

type nameIndex struct {
	*index
	encoding
	compileUnits uint64
	units        reader
	abbrevs      map[uint64][]column // the first column is the tag
}

func (n *nameIndex) readAbbrevs(r reader) {
	n.abbrevs = map[uint64][]column{}
	for code := r.Uleb(); code != 0; code = r.Uleb() {
		columns := []column{{content: r.Uleb()}}
		for c := (column{r.Uleb(), r.Uleb()}); c.content != 0 && len(columns) < maxAttributes; c = (column{r.Uleb(), r.Uleb()}) {
			columns = append(columns, c)
		}
		n.abbrevs[code] = columns
	}
}

func (n *nameIndex) readEntry(r *reader, code uint64) {
	const compileUnit, typeUnit, entryOffset, parent = 1, 2, 3, 4
	columns := n.abbrevs[code]
	if columns == nil {
		r.Failf("there is no abbreviation %d", code)
		return
	}
	n.item.number(columns[0].content)
	var unitNumber, off uint64
	for _, c := range columns[1:] {
		var v value
		switch n.readValue(r, c.form, &v); c.content {
		case compileUnit:
			unitNumber = v.n
		case typeUnit:
			unitNumber = n.compileUnits + v.n
		case entryOffset:
			off = v.n
		case parent: // an entry's identity includes its parents
		default:
			n.item.number(v.n)
		}
	}
	units := n.units.fork()
	units.sub(unitNumber * n.offsetSize)
	n.entry(n.unit(units.uint(n.offsetSize)), off)
}

// gdbIndex reads .gdb_index, versions 7 to 9 (GDB manual, "Index Section Format").
func (x *index) gdbIndex(all *reader) {
	r := all.fork()
	all.Skip(all.Left())
	version := r.uint(4)
	if version < 7 || version > 9 {
		return
	}
	starts := make([]uint64, 5+version/9)
	for i := range starts {
		starts[i] = r.uint(4)
	}
	areas := make([]reader, len(starts)-1)
	for i := range areas {
		areas[i] = r.sub(starts[i+1] - uint64(r.pos()))
	}
	units, addresses, slots := areas[0], areas[2], areas[3]
	pool := r.sub(uint64(r.Left()))
	unit := func(number uint64) {
		if list := units; number*16 < uint64(list.Left()) { // the others are type units
			list.sub(number * 16)
			x.unit(list.uint(8))
		}
	}
	for addresses.More() {
		start, end := addresses.uint(8), addresses.uint(8)
		x.item.address(x.symbols, start)
		x.item.number(end - start)
		unit(addresses.uint(4))
		x.add()
	}
	for slots.More() && x.budget.Load() >= 0 {
		name, vector := pool, pool
		nameOffset, vectorOffset := slots.uint(4), slots.uint(4)
		if nameOffset == 0 && vectorOffset == 0 {
			continue
		}
		name.sub(nameOffset)
		vector.sub(vectorOffset)
		vector.start = vector.pos()
		text := name.CString()
		if holdsPath(text) {
			text = nil
		}
		hash := xxh3.Hash(text)
		for count := vector.uint(4); count > 0 && vector.More(); count-- {
			item := vector.uint(4)
			x.item.number(hash + item>>24)
			unit(item & (1<<24 - 1))
			x.add()
		}
		vector.charge()
		r.Fail(name.Err())
		r.Fail(vector.Err())
	}
	_ = r.done()
}

// readPackageIndexes gives the units of a .dwp file their parts of each section (DWARF 5, 7.3.5.3).
func (f *file) readPackageIndexes() {
	for _, k := range []kind{cuIndex, tuIndex} {
		r := f.sections[k].at(0)
		versionField := r.uint(4)
		columnKinds := []kind{1: info, 2: types, 3: abbrev, 4: line, 5: loclists, 6: strOffsets, 7: macro, 8: rnglists}
		if versionField == 2 {
			columnKinds[5], columnKinds[7], columnKinds[8] = loc, macinfo, macro
		}
		columns, rows, slots := r.uint(4), r.uint(4), r.uint(4)
		r.sub(slots * 12) // the hash table follows from the units' IDs
		if columns == 0 || columns >= uint64(len(columnKinds)) {
			continue
		}
		header := make([]kind, columns)
		for i := range header {
			header[i] = columnKinds[min(r.uint(4), uint64(len(columnKinds)-1))]
		}
		byStart := map[[2]uint64]*unit{}
		for i, u := range f.units {
			byStart[[2]uint64{uint64(min(i/max(f.infoUnits, 1), 1)), uint64(u.start)}] = u
		}
		for row := uint64(0); row < rows && r.More(); row++ {
			var found unit
			var key [2]uint64
			for _, of := range header {
				if found.bases[of].start = r.uint(4); of <= types {
					key = [2]uint64{uint64(of), found.bases[of].start}
				}
			}
			if u := byStart[key]; u != nil {
				u.bases = found.bases
			}
		}
		r.sub(rows * columns * 4) // the sizes
		_ = r.done()
	}
}
