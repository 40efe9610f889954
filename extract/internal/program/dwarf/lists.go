package dwarf

import "debug/dwarf"

// list prints the range list, location list or view list that v leads to, and reports whether it
// is one.
func (w *walk) list(v *value) bool {
	if v.class != sectionOffset && v.class != listIndex && (v.class != wideConstant || w.version >= 4) {
		return false
	}
	k := loc
	switch v.attr {
	case dwarf.AttrRanges, dwarf.AttrStartScope:
		k = ranges
	case dwarf.AttrLocation, dwarf.AttrFrameBase, dwarf.AttrStringLength, dwarf.AttrReturnAddr, dwarf.AttrSegment,
		dwarf.AttrStaticLink, dwarf.AttrUseLocation, dwarf.AttrVtableElemLoc, attrGNULocviews:
	default:
		return false
	}
	if w.version >= 5 {
		k++ // to rnglists or loclists
	}
	if k == ranges && w.file.src.suffix != "" {
		w.p.number(v.n) // the list is in the program
		return true
	}
	off := v.n
	if v.class == listIndex {
		off = w.bases[k].table + w.indexed(&w.r.reader, k, v.n, w.offsetSize)
	}
	r := w.file.sections[k].at(w.bases[k].start + off)
	w.p.word("[")
	if v.attr == attrGNULocviews {
		for range 2 * w.lastList {
			w.p.number(r.Uleb())
			w.p.word(" ")
		}
	} else {
		w.listItems(&r, k)
	}
	w.p.word("]")
	w.r.Fail(r.done())
	return true
}

// Kinds of item in a range list (DWARF 5, 7.25). A location list has the same, with one more kind
// in the middle, for a default location.
const (
	itemEnd = iota
	itemBaseIndex
	itemIndexes
	itemIndexLength
	itemOffsets
	itemBase
	itemAddresses
	itemAddressLength

	itemDefault = 0x100
	itemViews   = 8 // GCC's DW_LLE_GNU_view_pair, once the default is taken out
)

// listItems prints a list's ranges, each with its location if it has one.
func (w *walk) listItems(r *reader, k kind) {
	base := w.baseAddress
	w.lastList = 0
	for r.OK() {
		item, code := w.readItem(r, k, &base)
		switch item {
		case itemEnd:
			return
		case itemBase:
			continue
		case itemViews:
			w.p.number(r.Uleb())
			w.p.number(r.Uleb())
			continue
		case itemDefault:
			w.p.word("otherwise")
		default:
			if w.lastList++; w.lastList > 1 {
				w.p.word(", ")
			}
			if (k == ranges || k == rnglists) && w.p == w.out {
				w.function = append(w.function, code)
			}
			w.codeAddress(code.start)
			w.p.word(" for ")
			w.p.number(code.size)
		}
		switch k {
		case loc:
			location := r.sub(r.uint(2))
			w.expression(&location, 0)
		case loclists:
			location := r.sub(r.Uleb())
			w.expression(&location, 0)
		}
	}
}

// readItem reads the addresses of a list's next item. One that sets the base is an itemBase.
func (w *walk) readItem(r *reader, k kind, base *uint64) (item uint64, code span) {
	split := w.file.src.suffix != ""
	if w.version < 5 && !split {
		start, end := r.uint(w.addressSize), r.uint(w.addressSize)
		switch {
		case start == 0 && end == 0:
			return itemEnd, code
		case start == ^uint64(0)>>(64-8*w.addressSize):
			*base = end
			return itemBase, code
		}
		return itemOffsets, span{*base + start, end - start}
	}
	if item = r.u8(); k == loclists && item == itemBase {
		return itemDefault, code
	} else if k == loclists && item > itemBase {
		item--
	}
	var start, end uint64
	switch item {
	case itemEnd, itemViews:
	case itemBaseIndex:
		*base, item = w.addressAt(r, r.Uleb()), itemBase
	case itemBase:
		*base = r.uint(w.addressSize)
	case itemIndexes:
		start, end = w.addressAt(r, r.Uleb()), w.addressAt(r, r.Uleb())
	case itemIndexLength:
		if start = w.addressAt(r, r.Uleb()); w.version < 5 {
			end = start + r.uint(4) // as GCC's split DWARF had it before version 5
		} else {
			end = start + r.Uleb()
		}
	case itemOffsets:
		start, end = *base+r.Uleb(), *base+r.Uleb()
	case itemAddresses:
		start, end = r.uint(w.addressSize), r.uint(w.addressSize)
	case itemAddressLength:
		start = r.uint(w.addressSize)
		end = start + r.Uleb()
	default:
		r.Failf("unknown kind of list item")
	}
	return item, span{start, end - start}
}
