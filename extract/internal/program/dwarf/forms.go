package dwarf

import "debug/dwarf"

// Attributes of vendors, which debug/dwarf does not name.
const (
	attrMIPSLinkageName   dwarf.Attr = 0x2007
	attrGNUCallSiteValue  dwarf.Attr = 0x2111
	attrGNUCallSiteTarget dwarf.Attr = 0x2113
	attrGNUMacros         dwarf.Attr = 0x2119
	attrGNUDwoName        dwarf.Attr = 0x2130
	attrGNUDwoID          dwarf.Attr = 0x2131
	attrGNURangesBase     dwarf.Attr = 0x2132
	attrGNUAddrBase       dwarf.Attr = 0x2133
	attrGNUPubnames       dwarf.Attr = 0x2134
	attrGNUPubtypes       dwarf.Attr = 0x2135
	attrGNULocviews       dwarf.Attr = 0x2137
	attrGoRuntimeType     dwarf.Attr = 0x2904
)

// The forms in which values are stored (DWARF 5, 7.5.6).
const (
	formAddr = iota + 1
	_
	formBlock2
	formBlock4
	formData2
	formData4
	formData8
	formString
	formBlock
	formBlock1
	formData1
	formFlag
	formSdata
	formStrp
	formUdata
	formRefAddr
	formRef1
	formRef2
	formRef4
	formRef8
	formRefUdata
	formIndirect
	formSecOffset
	formExprloc
	formFlagPresent
	formStrx
	formAddrx
	formRefSup4
	formStrpSup
	formData16
	formLineStrp
	formRefSig8
	formImplicitConst
	formLoclistx
	formRnglistx
	formRefSup8
	formStrx1
	formStrx2
	formStrx3
	formStrx4
	formAddrx1
	formAddrx2
	formAddrx3
	formAddrx4

	formGNUAddrIndex = 0x1f01
	formGNUStrIndex  = 0x1f02
	formGNURefAlt    = 0x1f20
	formGNUStrpAlt   = 0x1f21
)

// A class is what a stored value is, whatever its width.
type class uint8

const (
	absent class = iota
	constant
	wideConstant // of 4 or 8 bytes, which before version 4 can be a section offset
	signedConstant
	signature
	block
	expression
	address
	addressIndex
	sectionOffset
	listIndex
	reference    // an offset in the unit
	farReference // an offset in .debug_info
	altReference // an offset in the supplementary file's .debug_info
	inlineString
	stringOffset
	lineStringOffset
	altStringOffset
	stringIndex
)

// A value is an attribute as it is stored. A block or an inline string is n bytes at off.
type value struct {
	attr  dwarf.Attr
	class class
	n     uint64
	off   int64
}

func (v *value) isString() bool { return v.class >= inlineString }

// An encoding holds the widths that forms depend on.
type encoding struct{ version, offsetSize, addressSize uint64 }

// referenceSize is the width of an offset in .debug_info, which version 2 made that of an address.
func (e *encoding) referenceSize() uint64 {
	if e.version == 2 {
		return e.addressSize
	}
	return e.offsetSize
}

// readValue reads a value of the given form into v.
func (e *encoding) readValue(r *reader, form uint64, v *value) {
	switch form {
	case formData1, formFlag:
		v.class, v.n = constant, r.u8()
	case formData2:
		v.class, v.n = constant, r.uint(2)
	case formData4, formData8:
		v.class, v.n = wideConstant, r.uint(4<<(form-formData4))
	case formUdata:
		v.class, v.n = constant, r.Uleb()
	case formSdata:
		v.class, v.n = signedConstant, uint64(r.Sleb())
	case formFlagPresent:
		v.class, v.n = constant, 1
	case formRefSig8:
		v.class, v.n = signature, r.uint(8)
	case formAddr:
		v.class, v.n = address, r.uint(e.addressSize)
	case formAddrx, formGNUAddrIndex:
		v.class, v.n = addressIndex, r.Uleb()
	case formAddrx1, formAddrx2, formAddrx3, formAddrx4:
		v.class, v.n = addressIndex, r.uint(form-formAddrx1+1)
	case formSecOffset:
		v.class, v.n = sectionOffset, r.uint(e.offsetSize)
	case formLoclistx, formRnglistx:
		v.class, v.n = listIndex, r.Uleb()
	case formRef1, formRef2, formRef4, formRef8:
		v.class, v.n = reference, r.uint(1<<(form-formRef1))
	case formRefUdata:
		v.class, v.n = reference, r.Uleb()
	case formRefAddr:
		v.class, v.n = farReference, r.uint(e.referenceSize())
	case formGNURefAlt:
		v.class, v.n = altReference, r.uint(e.offsetSize)
	case formRefSup4:
		v.class, v.n = altReference, r.uint(4)
	case formRefSup8:
		v.class, v.n = altReference, r.uint(8)
	case formStrp:
		v.class, v.n = stringOffset, r.uint(e.offsetSize)
	case formLineStrp:
		v.class, v.n = lineStringOffset, r.uint(e.offsetSize)
	case formStrpSup, formGNUStrpAlt:
		v.class, v.n = altStringOffset, r.uint(e.offsetSize)
	case formStrx, formGNUStrIndex:
		v.class, v.n = stringIndex, r.Uleb()
	case formStrx1, formStrx2, formStrx3, formStrx4:
		v.class, v.n = stringIndex, r.uint(form-formStrx1+1)
	default:
		e.readSized(r, form, v)
	}
}

// readSized reads a value whose size is not fixed by its form.
func (e *encoding) readSized(r *reader, form uint64, v *value) {
	v.class = block
	switch form {
	case formString:
		v.class, v.off = inlineString, r.pos()
		v.n = uint64(len(r.CString()))
		return
	case formIndirect:
		if form = r.Uleb(); form != formIndirect {
			e.readValue(r, form, v)
			return
		}
		r.Failf("an indirect form is indirect again")
	case formExprloc:
		v.class, v.n = expression, r.Uleb()
	case formBlock:
		v.n = r.Uleb()
	case formBlock1:
		v.n = r.u8()
	case formBlock2:
		v.n = r.uint(2)
	case formBlock4:
		v.n = r.uint(4)
	case formData16:
		v.n = 16
	default:
		r.Failf("unknown form %#x", form)
	}
	v.off = r.pos()
	if r.Skip(clamp(v.n)); !r.OK() {
		v.n = 0
	}
}

// An abbreviation is the shape of an entry (DWARF 5, 7.5.3).
type abbreviation struct {
	tag      dwarf.Tag
	children bool
	specs    []attrSpec
}

type attrSpec struct {
	attr     dwarf.Attr
	form     uint32
	implicit int64
}

// An abbrevTable holds abbreviations by their codes, which compilers count from 1.
type abbrevTable struct {
	dense  []abbreviation
	sparse map[uint64]*abbreviation
	err    error
}

const (
	maxAttributes    = 256
	maxAbbreviations = 1 << 18
	maxCachedAbbrevs = 1 << 15
)

func (t *abbrevTable) weight() int { return len(t.dense) + len(t.sparse) + 1 }

func (t *abbrevTable) find(code uint64) *abbreviation {
	if code-1 < uint64(len(t.dense)) {
		return &t.dense[code-1]
	}
	return t.sparse[code]
}

func readAbbrevs(r reader) *abbrevTable {
	t := &abbrevTable{}
	var specs []attrSpec
	for code := r.Uleb(); code != 0; code = r.Uleb() {
		a := abbreviation{tag: dwarf.Tag(r.Uleb()), children: r.u8() != 0}
		first := len(specs)
		for r.OK() {
			spec := attrSpec{attr: dwarf.Attr(r.Uleb()), form: uint32(r.Uleb())}
			if spec.attr == 0 && spec.form == 0 {
				break
			}
			if spec.form == formImplicitConst {
				spec.implicit = r.Sleb()
			}
			if specs = append(specs, spec); len(specs)-first > maxAttributes {
				r.Failf("an abbreviation has over %d attributes", maxAttributes)
			}
		}
		a.specs = specs[first:]
		switch {
		case t.weight() > maxAbbreviations:
			r.Failf("a table has over %d abbreviations", maxAbbreviations)
		case code == uint64(len(t.dense))+1:
			t.dense = append(t.dense, a)
		case t.sparse == nil:
			t.sparse = map[uint64]*abbreviation{code: new(a)}
		default:
			t.sparse[code] = new(a)
		}
	}
	t.err = r.done()
	return t
}
