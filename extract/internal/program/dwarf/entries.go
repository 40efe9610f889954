package dwarf

import (
	"debug/dwarf"
	"strings"

	"bindiff/internal/elftext"
	"bindiff/internal/part"
)

// A walk prints one unit: a row for each declaration, type and function. All that lies inside a
// function with code is one row with a hash, since it changes throughout whenever the code does.
type walk struct {
	*unit
	r   *entryReader
	ids *identities
	out *printer
	// p is out, or body while the walk is inside a function.
	p    *printer
	body printer
	// function is the code of the enclosing function. Addresses in it are told by their offset.
	function []span
	// positions hashes the files, lines and columns of declarations and of code. They are kept out
	// of the rows because one added line of source changes them all.
	positions uint64
	paths     [][]byte // the texts in the body that may come from the build
	// lastList is how many ranges the latest location list had, and so how many views go with it.
	lastList int
	// far remembers the latest other unit that was referred to.
	far    *unit
	farIDs *identities
	// In a regrouped file, the entries that were left out of the rows, and the units that it imports.
	movable []movable
	imports []*unit
}

// walkFrom returns a walk that starts with the entry at an offset.
func (u *unit) walkFrom(off int64, ids *identities, out *printer) *walk {
	return &walk{unit: u, r: u.entriesFrom(off), ids: ids, out: out, p: out}
}

// printEntries prints the unit's entries, line program and macros, and returns the finished walk.
func (u *unit) printEntries(out *printer) *walk {
	w := u.walkFrom(u.first, u.identify(), out)
	var macros []value
	for number := 0; !out.stopped && w.r.next(); {
		switch {
		case w.r.abbreviation == nil:
		case number == 0:
			macros, number = w.root(), 1
		case u.file.regrouped:
			number = w.regroupedTree(number)
		default:
			number = w.tree(number)
		}
	}
	if u.ownsLines {
		w.lineProgram()
	}
	for _, v := range macros {
		w.macros(v)
	}
	if !w.r.OK() {
		out.fail(w.r.Err(), u.section.rawDigest(u.start, u.end))
	}
	return w
}

// tree prints the entry at which the reader stands, which has the given number, and all below it.
// It returns the number of the next.
func (w *walk) tree(number int) int {
	for depth := 1; ; {
		if w.r.abbreviation == nil {
			depth--
		} else {
			w.entry(number, depth)
			if w.r.children && w.hasCode() {
				number += w.functionBody(number, depth)
			} else if w.r.children {
				depth++
			}
			number++
		}
		if depth == 1 || w.out.stopped || !w.r.next() {
			return number
		}
	}
}

// root prints where the unit's code lies, and returns its references to macros. Its other
// attributes are in the table of units.
func (w *walk) root() (macros []value) {
	w.p = &w.body
	for i := range w.r.values {
		switch v := &w.r.values[i]; v.attr {
		case dwarf.AttrLowpc, dwarf.AttrHighpc, dwarf.AttrRanges, dwarf.AttrEntrypc:
			w.attribute(v, 0)
		case dwarf.AttrMacros, attrGNUMacros, dwarf.AttrMacroInfo:
			macros = append(macros, *v)
		}
	}
	if w.isType() {
		w.reference(&value{class: reference, n: w.typeOffset})
	}
	w.p = w.out
	w.out.word("extent ")
	w.out.hash(w.body.sum())
	w.out.endAs("extent")
	return macros
}

func (w *walk) hasCode() bool {
	return w.r.tag == dwarf.TagSubprogram && (w.r.find(dwarf.AttrLowpc) != nil || w.r.find(dwarf.AttrRanges) != nil)
}

// entry prints the entry at which the reader stands.
func (w *walk) entry(number, depth int) {
	const indent = "                                "
	if w.p == w.out {
		w.function = w.function[:0]
	}
	w.p.word(indent[:min(2*max(depth-1, 0), len(indent))])
	w.p.tag(w.r.tag)
	for i := range w.r.values {
		w.attribute(&w.r.values[i], number)
	}
	if w.p.yield == nil || number >= len(w.ids.hashes) {
		w.p.end()
	} else {
		w.p.endAs(w.rowKey(number))
	}
}

// rowKey names the current entry: a function by its name, since findings quote the key.
func (w *walk) rowKey(number int) string {
	if v := w.r.find(dwarf.AttrLowpc); v != nil && w.r.tag == dwarf.TagSubprogram {
		if at := w.file.symbols.find(w.address(&w.r.reader, v)); at != nil && at.index > 0 {
			return elftext.Demangle(w.file.symbols.name(at))
		}
	}
	var key printer
	key.yield = w.out.yield
	key.tag(w.r.tag)
	if name := w.text(&w.r.reader, w.r.find(dwarf.AttrName)); name != nil && !holdsPath(name) {
		key.word(" ")
		key.text(name)
	}
	key.word(" ")
	key.hash(w.ids.hashes[number])
	return string(key.buf)
}

// functionBody prints the children of the current entry as one row, and returns their number.
func (w *walk) functionBody(number, depth int) int {
	w.p, w.paths = &w.body, w.paths[:0]
	count := 0
	for inner := 1; inner > 0 && w.r.next(); {
		if w.r.abbreviation == nil {
			inner--
			w.body.end()
			continue
		}
		count++
		if w.entry(number+count, 0); w.r.children {
			inner++
		}
	}
	w.p = w.out
	indent := strings.Repeat("  ", min(depth, 16))
	w.out.word(indent)
	w.out.number(uint64(count))
	w.out.word(" entries within ")
	w.out.hash(w.body.sum())
	w.out.end()
	for _, path := range w.paths {
		w.out.word(indent)
		w.out.field(path, part.DebugText)
		w.out.end()
	}
	return count
}

// attribute prints one attribute of the entry with the given number.
func (w *walk) attribute(v *value, number int) {
	switch v.attr {
	case dwarf.AttrDeclFile, dwarf.AttrDeclLine, dwarf.AttrDeclColumn, dwarf.AttrCallFile, dwarf.AttrCallLine, dwarf.AttrCallColumn:
		w.positions = mix(mix(w.positions, uint64(v.attr)), v.n)
		return
	case dwarf.AttrSibling:
		if v.class == reference && number < len(w.ids.ends) && v.n == uint64(w.ids.ends[number]) {
			return
		}
	case attrGoRuntimeType: // an offset among the runtime's type descriptors, which have no symbols
		return
	}
	w.p.word(" ")
	w.p.attr(v.attr)
	start := w.p.word("=")
	switch {
	case v.attr == dwarf.AttrHighpc:
		w.codeSize(v)
		if w.r.tag == dwarf.TagSubprogram && w.file.symbols.CodeAbsent {
			w.p.mark(start, part.Code)
		}
	case v.isString():
		w.name(v)
	case w.list(v):
	default:
		w.value(v)
		if w.r.tag == dwarf.TagSubrangeType {
			w.p.mark(start, part.Derived) // an array's length follows from the text that it holds
		}
	}
}

func (w *walk) codeSize(v *value) {
	var low uint64
	if start := w.r.find(dwarf.AttrLowpc); start != nil {
		low = w.address(&w.r.reader, start)
	}
	size := v.n
	if v.class == address || v.class == addressIndex {
		size = w.address(&w.r.reader, v) - low
	}
	if w.p == w.out {
		w.function = append(w.function, span{low, size})
	}
	w.p.word("+")
	w.p.number(size)
}

func (w *walk) name(v *value) {
	text := w.text(&w.r.reader, v)
	switch {
	case text == nil && v.class == altStringOffset:
		w.p.word(elsewhere)
	case w.p != w.out && (holdsPath(text) || v.attr == dwarf.AttrConstValue):
		w.paths = append(w.paths, text)
	default:
		w.p.field(text, part.DebugText)
	}
}

// elsewhere stands for a value in a supplementary file that is not at hand.
const elsewhere = "(in the supplementary file)"

// value prints a value that is neither a string nor a list.
func (w *walk) value(v *value) {
	switch v.class {
	case address, addressIndex:
		w.codeAddress(w.address(&w.r.reader, v))
	case reference, farReference, altReference:
		w.reference(v)
	case block, expression:
		r := w.r.first
		r.Skip(int(v.off - r.pos()))
		r = r.sub(v.n)
		isLocation := v.attr == dwarf.AttrLocation || v.attr == dwarf.AttrFrameBase // Go writes blocks in any version
		if v.class == expression || isLocation || w.version < 4 && v.attr != dwarf.AttrConstValue {
			w.expression(&r, 0)
		} else {
			w.p.data(r.Take(v.n))
		}
	case signature:
		w.p.hex(v.n)
	case signedConstant:
		w.p.signed(int64(v.n))
	default:
		w.p.number(v.n)
	}
}

// codeAddress prints an address. The end of a function is told as that, not as the next one's start.
func (w *walk) codeAddress(address uint64) {
	if w.p != w.out {
		for i, code := range w.function[:min(len(w.function), 8)] {
			if address-code.start <= code.size {
				w.p.number(uint64(i))
				w.p.number(address - code.start)
				return
			}
		}
	}
	w.p.address(w.file.symbols, address)
}

// reference prints the identity of the entry that v leads to.
func (w *walk) reference(v *value) {
	if w.file.incomplete { // what is here on this side may have gone there on the other
		w.p.word("(an entry)")
		return
	}
	target, off := w.resolve(v)
	ids := w.identitiesOf(target)
	number, ok := ids.find(off)
	if target == nil || !ok {
		w.p.word("nothing at ")
		w.p.number(v.n)
		return
	}
	if number == 0 && len(ids.hashes) > 1 {
		number = 1 // an imported unit is told by its first entry
	}
	if w.p.yield != nil {
		w.p.word("<" + target.describe(off) + ">")
	}
	w.p.hash(w.linkedIdentity(target, ids, number))
}

// identitiesOf returns the identities of a unit's entries, or the walk's own for nil.
func (w *walk) identitiesOf(u *unit) *identities {
	if u == nil || u == w.unit {
		return w.ids
	}
	if u != w.far {
		w.far, w.farIDs = u, u.sharedIdentities()
	}
	return w.farIDs
}

// describe returns a few words about the entry at an offset of the unit: "PointerType char".
func (u *unit) describe(off uint64) string {
	var words []string
	for at := u; at != nil && len(words) < maxLinks; {
		r := at.entriesFrom(at.start + int64(off))
		if !r.next() || r.abbreviation == nil {
			break
		}
		if name := at.text(&r.reader, r.find(dwarf.AttrName)); name != nil && !holdsPath(name) && r.off != at.first {
			words = append(words, string(name))
			break
		}
		words = append(words, tagName(r.tag))
		_, link := r.label()
		if link == nil {
			break
		}
		at, off = at.resolve(link)
	}
	return strings.Join(words, " ")
}
