package dotnet

import (
	"fmt"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
)

// The element types of a signature (II.23.1.16) that the code has to name.
const (
	elementString    = 0x0e
	elementValueType = 0x11
	elementClass     = 0x12
	elementVar       = 0x13
	elementArray     = 0x14
	elementGeneric   = 0x15
	elementFunction  = 0x1b
	elementMethodVar = 0x1e
	elementRequired  = 0x1f
	elementOptional  = 0x20
)

// The first byte of a signature, other than a method's.
const (
	fieldSignature  = 0x06
	localsSignature = 0x07
	typeArguments   = 0x0a
)

var primitives = map[int]struct {
	name string
	size int
}{
	0x01: {"void", 0}, 0x02: {"bool", 1}, 0x03: {"char", 2}, 0x04: {"int8", 1}, 0x05: {"uint8", 1}, 0x06: {"int16", 2}, 0x07: {"uint16", 2},
	0x08: {"int32", 4}, 0x09: {"uint32", 4}, 0x0a: {"int64", 8}, 0x0b: {"uint64", 8}, 0x0c: {"float32", 4}, 0x0d: {"float64", 8},
	elementString: {"string", 0}, 0x16: {"typedref", 0}, 0x18: {"nint", 0}, 0x19: {"nuint", 0}, 0x1c: {"object", 0},
}

// suffixes are the element types that only qualify the next one.
var suffixes = map[int]string{0x0f: "*", 0x10: "&", 0x1d: "[]", 0x41: " after ...", 0x45: " pinned"}

// A signatureReader turns a signature (II.23.2) into text.
type signatureReader struct {
	*cursor.Cursor
	name  func(token) string
	depth int
}

// signature is the text of a row's signature, or its hex if it cannot be read.
func (m *metadata) signature(t token, name func(token) string) string {
	data := m.blob(m.get(t, "Signature"))
	r := signatureReader{Cursor: cursor.Little(data), name: name}
	var text string
	if t.table() == tTypeSpec {
		text = r.typ()
	} else {
		text = r.whole()
	}
	if !r.OK() || r.More() {
		return fmt.Sprintf(" signature %x", data)
	}
	return text
}

func (r *signatureReader) whole() string {
	const generic, instance = 0x10, 0x20
	convention := r.U8()
	switch convention {
	case fieldSignature:
		return ": " + r.typ()
	case localsSignature:
		return "(" + r.types(compressed(r.Cursor)) + ")"
	case typeArguments:
		return "<" + r.types(compressed(r.Cursor)) + ">"
	}
	var prefix, suffix string
	if convention&generic != 0 {
		prefix = "`" + strconv.Itoa(compressed(r.Cursor))
	}
	if convention&instance == 0 {
		suffix = " static"
	}
	if other := convention &^ (generic | instance); other != 0 {
		suffix += fmt.Sprintf(" convention %#x", other)
	}
	count := compressed(r.Cursor)
	result := r.typ()
	return prefix + "(" + r.types(count) + "): " + result + suffix
}

func (r *signatureReader) types(n int) string {
	var names []string
	for i := r.Count(n, 1); i > 0 && r.OK(); i-- {
		names = append(names, r.typ())
	}
	return sheet.Abridge(strings.Join(names, ", "), 4*longestName)
}

// readTypeToken reads a TypeDefOrRefOrSpecEncoded (II.23.2.8).
func readTypeToken(c *cursor.Cursor) token {
	v := compressed(c)
	return tokenOf([...]int{tTypeDef, tTypeRef, tTypeSpec, tableCount}[v&3], v>>2)
}

func (r *signatureReader) typ() string {
	const deepest = 200
	if r.depth++; r.depth > deepest {
		r.Failf("types nest too deeply")
	}
	defer func() { r.depth-- }()
	element := r.U8()
	if primitive, ok := primitives[element]; ok {
		return primitive.name
	}
	if suffix, ok := suffixes[element]; ok {
		return r.typ() + suffix
	}
	switch element {
	case elementClass:
		return r.name(readTypeToken(r.Cursor))
	case elementValueType:
		return "valuetype " + r.name(readTypeToken(r.Cursor))
	case elementVar:
		return "!" + strconv.Itoa(compressed(r.Cursor))
	case elementMethodVar:
		return "!!" + strconv.Itoa(compressed(r.Cursor))
	case elementGeneric:
		return r.typ() + "<" + r.types(compressed(r.Cursor)) + ">"
	case elementFunction:
		return "method{" + r.whole() + "}"
	case elementRequired:
		return "modreq(" + r.name(readTypeToken(r.Cursor)) + ") " + r.typ()
	case elementOptional:
		return "modopt(" + r.name(readTypeToken(r.Cursor)) + ") " + r.typ()
	case elementArray:
		return fmt.Sprintf("%s[rank %d, sizes %d, bounds %d]", r.typ(), compressed(r.Cursor), r.numbers(), r.numbers())
	}
	r.Failf("unknown element type %#x", element)
	return ""
}

func (r *signatureReader) numbers() []int {
	numbers := make([]int, r.Count(compressed(r.Cursor), 1))
	for i := range numbers {
		numbers[i] = compressed(r.Cursor)
	}
	return numbers
}
