package beam

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// The tags of Erlang's "External Term Format".
const (
	tagFloat         = 70
	tagBits          = 77
	tagSmallInteger  = 97
	tagInteger       = 98
	tagAtom          = 100
	tagSmallTuple    = 104
	tagLargeTuple    = 105
	tagNil           = 106
	tagString        = 107
	tagList          = 108
	tagBinary        = 109
	tagSmallBig      = 110
	tagLargeBig      = 111
	tagExport        = 113
	tagSmallAtom     = 115
	tagMap           = 116
	tagUTF8Atom      = 118
	tagSmallUTF8Atom = 119
)

// A termWriter shows terms as a tree, a row for each.
type termWriter struct {
	*cursor.Cursor
	sheet *sheet.Sheet
	// hashesVersion says that a large number after the atom vsn is the hash of the module's code, which
	// the compiler puts there unless the source has a version.
	hashesVersion bool
	lastAtom      string
}

func (w *termWriter) term() {
	switch tag := w.U8(); tag {
	case tagSmallInteger:
		w.sheet.Add(strconv.Itoa(w.U8()))
	case tagInteger:
		w.sheet.Add(strconv.FormatInt(w.Int(4), 10))
	case tagSmallBig:
		w.bigInteger(w.U8())
	case tagLargeBig:
		w.bigInteger(w.U32())
	case tagFloat:
		w.sheet.Add(sheet.Float64(w.Uint(8)))
	case tagAtom, tagUTF8Atom:
		w.atom(w.U16())
	case tagSmallAtom, tagSmallUTF8Atom:
		w.atom(w.U8())
	case tagString:
		w.sheet.Add(strconv.Quote(string(w.Bytes(w.U16()))))
	case tagBinary:
		w.sheet.Addf("<<%q>>", w.Bytes(w.U32()))
	case tagBits:
		size := w.U32()
		w.sheet.Addf("<<%d bits in the last of %q>>", w.U8(), w.Bytes(size))
	case tagNil:
		w.sheet.Add("[]")
	case tagSmallTuple:
		w.nest("tuple", w.U8())
	case tagLargeTuple:
		w.nest("tuple", w.U32())
	case tagList: // its last item is its tail
		w.nest("list", w.U32()+1)
	case tagExport: // a module, a name and an arity
		w.nest("fun", 3)
	case tagMap:
		pairs := w.Count(w.U32(), 2)
		w.sheet.Add("map")
		w.sheet.Nest(func() {
			for ; pairs > 0 && w.OK(); pairs-- {
				w.nest("pair", 2)
			}
		})
	default:
		w.Failf("a term has the tag %d, which no constant has", tag)
	}
}

func (w *termWriter) nest(kind string, items int) {
	if w.sheet.Depth() > sheet.MaxDepth {
		w.Failf("terms nest more than %d deep", sheet.MaxDepth)
	}
	w.sheet.Add(kind)
	w.sheet.Nest(func() {
		for items = w.Count(items, 1); items > 0 && w.OK(); items-- {
			w.term()
		}
	})
}

func (w *termWriter) atom(size int) {
	w.lastAtom = string(w.Bytes(size))
	w.sheet.Add("atom " + strconv.Quote(w.lastAtom))
}

// bigInteger reads a sign and digits of base 256, the lowest first.
func (w *termWriter) bigInteger(size int) {
	const shortestHash, longestHash = 12, 16
	sign, digits := w.U8(), slices.Clone(w.Bytes(size))
	slices.Reverse(digits)
	number := new(big.Int).SetBytes(digits)
	if sign != 0 {
		number.Neg(number)
	}
	switch {
	case size > longestHash:
		w.sheet.Addf("%#x", number)
	case w.hashesVersion && w.lastAtom == "vsn" && size >= shortestHash:
		w.sheet.Mark(part.BuildID, fmt.Sprintf("%032x", number))
	default:
		w.sheet.Add(number.String())
	}
}
