package dwarf

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/kit/header"
	"bindiff/internal/limits"
)

// Types of unit (DWARF 5, 7.5.1).
const (
	unitCompile = iota + 1
	unitType
	unitPartial
	unitSkeleton
	unitSplitCompile
	unitSplitType
)

// A unit is one source file's debug information, or a piece that several share.
type unit struct {
	encoding
	file              *file
	section           *section
	start, first, end int64 // of the header, of the first entry, and of the next unit
	unitType          uint64
	id                uint64 // a type's signature, or what ties a skeleton to its .dwo file
	typeOffset        uint64
	abbrevOffset      uint64
	err               error // why the entries cannot be read

	bases       [macinfo + 1]base
	baseAddress uint64
	lineOffset  uint64
	// ownsLines is set for one of the units that refer to a line program, which it then shows.
	hasLines, ownsLines bool
	directory           string // in which it was compiled
	title, key          string

	// What summarize found.
	rootDigest, entriesDigest, positions uint64
	movable                              []movable
	imports                              []*unit
}

// A base is where a unit's part of a section starts, which is 0 except in a package of split
// units, and where in that part its table of offsets or addresses does.
type base struct{ start, table uint64 }

// An entry is a debugging information entry. One without an abbreviation ends a list of children.
type entry struct {
	*abbreviation
	off    int64
	values []value
}

func (e *entry) find(attr dwarf.Attr) *value {
	for i := range e.values {
		if e.values[i].attr == attr {
			return &e.values[i]
		}
	}
	return nil
}

// findUnits reads the units' headers and first entries.
func (f *file) findUnits() error {
	for _, k := range []kind{info, types} {
		for r := f.sections[k].at(0); r.More(); {
			if err := limits.Check(limits.Members, "units", int64(len(f.units)), f.src.env.Limits().Members); err != nil {
				return err
			}
			f.units = append(f.units, f.readUnitHeader(&r, k))
		}
		if k == info {
			f.infoUnits = len(f.units)
		}
	}
	f.readPackageIndexes()
	f.src.env.Each(len(f.units), func(i int) { f.units[i].readRoot() })
	f.regrouped = f.regrouped || slices.ContainsFunc(f.units, (*unit).isPartial)
	f.src.env.Each(len(f.units), func(i int) { f.units[i].name() })
	f.assignLines()
	f.assignKeys()
	return nil
}

func (f *file) readUnitHeader(all *reader, k kind) *unit {
	u := &unit{file: f, section: f.sections[k], start: all.pos(), unitType: unitCompile}
	var r reader
	r, u.offsetSize = all.contribution()
	if u.version = r.uint(2); u.version >= 5 {
		u.unitType, u.addressSize, u.abbrevOffset = r.u8(), r.u8(), r.uint(u.offsetSize)
	} else if u.abbrevOffset, u.addressSize = r.uint(u.offsetSize), r.u8(); k == types {
		u.unitType = unitType
	}
	switch u.unitType {
	case unitSkeleton, unitSplitCompile:
		u.id = r.uint(8)
	case unitType, unitSplitType:
		u.id, u.typeOffset = r.uint(8), r.uint(u.offsetSize)
	}
	switch {
	case u.version < 2 || u.version > 5:
		r.Failf("version %d is not supported", u.version)
	case u.addressSize == 0 || u.addressSize > 8:
		r.Failf("addresses of %d bytes are not supported", u.addressSize)
	case all.pos()-u.start > math.MaxUint32:
		r.Failf("a unit of over 4 GiB is not supported")
	}
	if u.first, u.end, u.err = r.pos(), all.pos(), r.Err(); !r.OK() {
		u.end = u.section.size // what follows a wrong header cannot be trusted to be units
		all.Fail(r.Err())
	}
	return u
}

func (u *unit) isPartial() bool { return u.unitType == unitPartial }

func (u *unit) isType() bool { return u.unitType == unitType || u.unitType == unitSplitType }

// An entryReader reads a unit's entries in order.
type entryReader struct {
	reader
	entry
	first   reader // at the first byte of the entry
	unit    *unit
	abbrevs *abbrevTable
}

func (u *unit) entriesFrom(off int64) *entryReader {
	all := u.section.at(uint64(off))
	r := &entryReader{reader: all.sub(uint64(max(0, u.end-off))), unit: u}
	if r.Fail(u.err); u.err == nil {
		off := u.bases[abbrev].start + u.abbrevOffset
		r.abbrevs = u.file.abbrevs.get(off, func() *abbrevTable { return readAbbrevs(u.file.sections[abbrev].at(off)) })
		r.Fail(r.abbrevs.err)
	}
	return r
}

// next reads an entry, and reports whether there was one.
func (r *entryReader) next() bool {
	if !r.More() {
		return false
	}
	r.first, r.off, r.abbreviation, r.values = r.reader, r.pos(), nil, r.values[:0]
	code := r.Uleb()
	if code == 0 {
		return r.OK()
	}
	if r.abbreviation = r.abbrevs.find(code); r.abbreviation == nil {
		r.Failf("there is no abbreviation %d", code)
		return false
	}
	for _, spec := range r.specs {
		r.values = append(r.values, value{attr: spec.attr, class: signedConstant, n: uint64(spec.implicit)})
		if spec.form != formImplicitConst {
			r.unit.readValue(&r.reader, uint64(spec.form), &r.values[len(r.values)-1])
		}
	}
	return r.OK()
}

// readRoot takes from the first entry what is needed to read the others.
func (u *unit) readRoot() {
	if u.file.src.suffix != "" && u.version >= 5 {
		// A split unit has no attributes for its bases: its tables follow their sections' headers.
		lengthSize := 2*u.offsetSize - 4
		u.bases[strOffsets].table, u.bases[rnglists].table, u.bases[loclists].table = lengthSize+4, lengthSize+8, lengthSize+8
	}
	if u.file.src.suffix != "" && u.file.sections[line].size > 0 {
		u.hasLines, u.lineOffset = true, u.bases[line].start // only a file table, which nothing refers to
	}
	r := u.entriesFrom(u.first)
	if !r.next() || r.abbreviation == nil {
		return
	}
	if r.tag == dwarf.TagPartialUnit {
		u.unitType = unitPartial
	}
	for _, v := range r.values {
		switch v.attr {
		case dwarf.AttrStrOffsetsBase:
			u.bases[strOffsets].table = v.n
		case dwarf.AttrAddrBase, attrGNUAddrBase:
			u.bases[addr].table = v.n
		case dwarf.AttrRnglistsBase:
			u.bases[rnglists].table = v.n
		case dwarf.AttrLoclistsBase:
			u.bases[loclists].table = v.n
		case dwarf.AttrStmtList:
			u.hasLines, u.lineOffset = true, u.bases[line].start+v.n
		}
	}
	if v := r.find(dwarf.AttrLowpc); v != nil {
		u.baseAddress = u.address(&r.reader, v)
	}
}

// name reads the directory, and sets the title and the key, from the root entry. These do not depend on the
// build directory, nor on whether the compiler was given a relative path. The key adds the first
// definitions, for when the title is not unique.
func (u *unit) name() {
	r := u.entriesFrom(u.first)
	if !r.next() || r.abbreviation == nil {
		u.title = "unit"
		return
	}
	text := func(attr dwarf.Attr) string { return string(u.text(&r.reader, r.find(attr))) }
	u.directory = text(dwarf.AttrCompDir)
	switch name := cmp.Or(text(dwarf.AttrName), text(dwarf.AttrDwoName), text(attrGNUDwoName)); {
	case u.isType():
		u.title, u.key = "type unit", fmt.Sprintf("%016x", u.id)
		return
	case name == "":
		u.title = "unit without a name"
	default:
		name, _, _ = strings.Cut(name, "/@/") // after which rustc names the code generation unit
		u.title = name[strings.LastIndexAny(name, `/\`)+1:]
	}
	const lookAhead, longestKey = 64, 32
	if u.file.regrouped && !u.isPartial() {
		u.key = u.firstFunction(r)
		return
	}
	for i := 0; i < lookAhead && len(u.key) <= longestKey && r.next(); i++ {
		if r.abbreviation == nil {
			continue
		}
		if first := u.text(&r.reader, r.find(dwarf.AttrName)); first != nil && !holdsPath(first) {
			u.key = fmt.Sprint(u.key, xxh3.Hash(first)%1000, " ")
		}
	}
}

func (f *file) assignKeys() {
	count := map[string]int{}
	for _, u := range f.units {
		count[u.title]++
	}
	for _, u := range f.units {
		if count[u.title] == 1 {
			u.key = ""
		}
		u.key = u.title + "\x00" + u.key
	}
}

// assignLines gives each line program to the first unit that refers to it, whole units first.
func (f *file) assignLines() {
	taken := map[uint64]bool{}
	for _, whole := range []bool{true, false} {
		for _, u := range f.units {
			if u.hasLines && !taken[u.lineOffset] && whole == (!u.isType() && !u.isPartial()) {
				taken[u.lineOffset], u.ownsLines = true, true
			}
		}
	}
}

// unitAt returns the unit of .debug_info that holds an offset, or nil.
func (f *file) unitAt(off uint64) *unit {
	i := sort.Search(f.infoUnits, func(i int) bool { return uint64(f.units[i].end) > off })
	if i == f.infoUnits {
		return nil
	}
	return f.units[i]
}

// indexed returns item i of the unit's table in a section. A failure becomes r's.
func (u *unit) indexed(r *reader, k kind, i, size uint64) uint64 {
	table, off := u.file.sections[k], u.bases[k].start+u.bases[k].table+i*size
	if err := table.use(off, size, size); err != nil {
		r.Fail(err)
		return 0
	}
	return header.Uint(table.data.Range(int64(off), int64(size)), u.file.symbols.Order)
}

// addressAt returns an item of the unit's address table. A split unit's table is in the program,
// so there each index gets an address of its own.
func (u *unit) addressAt(r *reader, i uint64) uint64 {
	if u.file.src.suffix != "" {
		return (i + 1) << 32
	}
	return u.indexed(r, addr, i, u.addressSize)
}

func (u *unit) address(r *reader, v *value) uint64 {
	if v.class == addressIndex {
		return u.addressAt(r, v.n)
	}
	return v.n
}

// text returns the string that v holds, where r read v. It is nil if there is none, or if it lies
// in a supplementary file that is not at hand.
func (u *unit) text(r *reader, v *value) []byte {
	if v == nil {
		return nil
	}
	table, off := u.file.sections[str], v.n
	switch v.class {
	case inlineString:
		return r.s.data.Range(v.off, int64(v.n))
	case stringOffset:
	case lineStringOffset:
		table = u.file.sections[lineStr]
	case stringIndex:
		off = u.indexed(r, strOffsets, v.n, u.offsetSize)
	case altStringOffset:
		if u.file.alt == nil {
			return nil
		}
		table = u.file.alt.sections[str]
	default:
		return nil
	}
	text, err := table.text(off)
	r.Fail(err)
	return text
}

// rawDigest hashes a range of a section as it is stored.
func (s *section) rawDigest(start, end int64) uint64 {
	var h xxh3.Hasher
	for start < end {
		data := s.data.From(start)
		n, _ := h.Write(data[:min(int64(len(data)), end-start)])
		start += int64(n)
	}
	return h.Sum64()
}
