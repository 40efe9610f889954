package pyc

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
)

// flagRef marks an object that later ones may refer to by number.
const flagRef = 0x80

// An object is an unmarshalled value.
type object struct {
	kind  byte   // marshal's type code, with the forms of a string and of a tuple made one
	data  []byte // a string or bytes
	text  string // any other single value
	items []*object
	code  *code
}

type code struct {
	counts                            string // of arguments and stack slots, and the flags
	bytecode, exceptions, lines       []byte
	constants, names, locals, closure []*object
	localKinds                        []byte
	file, name                        string
	firstLine                         int
	title                             string // name, with a number if an earlier object has it too
}

type unmarshaller struct {
	*cursor.Cursor
	minor  int
	budget cursor.Budget
	shared []*object // nil while an object is being read, so nothing contains itself
}

var singletons = map[byte]string{'0': "NULL", 'N': "None", 'F': "False", 'T': "True", 'S': "StopIteration", '.': "..."}

func (u *unmarshaller) object(depth int) *object {
	if depth > 2*sheet.MaxDepth { // marshal's own limit
		u.Failf("objects nest too deeply")
	}
	u.Keep(&u.budget, 1)
	tag := byte(u.U8())
	o := &object{kind: tag &^ flagRef}
	if !u.OK() {
		return o
	}
	if text, ok := singletons[o.kind]; ok {
		o.text = text
		return o
	}
	if o.kind == 'r' {
		if i := u.Uint(4); i < uint64(len(u.shared)) && u.shared[i] != nil {
			return u.shared[i]
		}
		u.Failf("a reference to an object that has not been read")
		return o
	}
	if tag&flagRef != 0 {
		slot := len(u.shared)
		u.shared = append(u.shared, nil)
		defer func() { u.shared[slot] = o }()
	}
	u.fill(o, depth+1)
	return o
}

func (u *unmarshaller) fill(o *object, depth int) {
	switch o.kind {
	case 'i':
		o.text = strconv.FormatInt(u.Int(4), 10)
	case 'l':
		o.text = u.long()
	case 'g':
		o.text = u.float()
	case 'y':
		o.text = "complex(" + u.float() + ", " + u.float() + ")"
	case 's':
		o.data = u.Bytes(u.U32())
	case 'u', 't', 'a', 'A':
		o.kind, o.data = 'u', u.Bytes(u.U32())
	case 'z', 'Z':
		o.kind, o.data = 'u', u.Bytes(u.U8())
	case ')':
		o.kind, o.items = '(', u.objects(u.U8(), depth)
	case '(', '[', '<', '>':
		o.items = u.objects(u.U32(), depth)
	case ':':
		o.items = u.objects(3, depth)
	case 'c':
		o.code = u.code(depth)
	default:
		u.Failf("unknown marshal type %q", o.kind)
	}
}

func (u *unmarshaller) objects(n, depth int) []*object {
	var items []*object
	for i := u.Count(n, 1); i > 0 && u.OK(); i-- {
		items = append(items, u.object(depth))
	}
	return items
}

func (u *unmarshaller) float() string {
	bits := u.Uint(8)
	if v := math.Float64frombits(bits); !math.IsNaN(v) {
		return fmt.Sprintf("float(%v)", v)
	}
	return fmt.Sprintf("nan(%#x)", bits)
}

// long reads an integer of 15-bit digits, the lowest first.
func (u *unmarshaller) long() string {
	n := int(u.Int(4))
	digits := u.Bytes(2 * max(n, -n))
	if len(digits) > 4096 {
		return fmt.Sprintf("long(%d, %x)", n, digits)
	}
	v := new(big.Int)
	for i := len(digits) - 2; i >= 0; i -= 2 {
		v.Add(v.Lsh(v, 15), big.NewInt(int64(digits[i])|int64(digits[i+1])<<8))
	}
	if n < 0 {
		v.Neg(v)
	}
	return v.String()
}

func (u *unmarshaller) code(depth int) *code {
	next := func(kind byte) *object {
		o := u.object(depth)
		if o.kind != kind {
			u.Failf("a code object holds type %q where %q belongs", o.kind, kind)
		}
		return o
	}
	k := &code{counts: fmt.Sprintf("arguments %d", u.U32())}
	if u.minor >= 8 {
		k.counts += fmt.Sprintf(", positional-only %d", u.U32())
	}
	k.counts += fmt.Sprintf(", keyword-only %d", u.U32())
	if u.minor < 11 {
		k.counts += fmt.Sprintf(", locals %d", u.U32())
	}
	k.counts += fmt.Sprintf(", stack %d, flags %#x", u.Uint(4), u.Uint(4))
	k.bytecode, k.constants, k.names, k.locals = next('s').data, next('(').items, next('(').items, next('(').items
	if u.minor >= 11 {
		k.localKinds, k.closure = next('s').data, k.locals
	} else {
		free, cells := next('(').items, next('(').items
		k.closure = slices.Concat(cells, free)
		k.counts += fmt.Sprintf(", cells %d", len(cells))
	}
	k.file, k.name = string(next('u').data), string(next('u').data)
	if u.minor >= 11 {
		if qualified := string(next('u').data); qualified == k.name || strings.HasSuffix(qualified, "."+k.name) {
			k.name = qualified
		} else {
			k.name = qualified + " as " + k.name
		}
	}
	k.firstLine, k.lines = u.U32(), next('s').data
	if u.minor >= 11 {
		k.exceptions = next('s').data
	}
	return k
}

// longestValue bounds the text of one constant, which shared references can make exponential.
const longestValue = 16 << 20

var brackets = map[byte][2]string{'(': {"(", ")"}, '[': {"[", "]"}, '<': {"set{", "}"}, '>': {"frozenset{", "}"}, ':': {"slice(", ")"}}

// appendTo adds the object's text to dst, and gives up soon after longestValue bytes.
func (o *object) appendTo(dst []byte) []byte {
	switch {
	case len(dst) > longestValue:
		return dst
	case o.code != nil:
		return append(dst, "<code "+o.code.title+">"...)
	case o.kind == 's':
		return strconv.AppendQuote(append(dst, 'b'), string(o.data))
	case o.kind == 'u':
		return strconv.AppendQuote(dst, string(o.data))
	case o.text != "":
		return append(dst, o.text...)
	}
	dst = append(dst, brackets[o.kind][0]...)
	for i, item := range o.items {
		if i > 0 && len(dst) <= longestValue {
			dst = append(dst, ", "...)
		}
		dst = item.appendTo(dst)
	}
	return append(dst, brackets[o.kind][1]...)
}
