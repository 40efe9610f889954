package serial

import (
	"fmt"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
)

// The magic numbers of OCaml's output_value, as its header intext.h names them.
const (
	marshalPrefix     = "\x84\x95\xa6"
	marshalSmall      = 0xbe
	marshalBig        = 0xbf
	marshalCompressed = 0xbd
)

// readMarshalHeader returns the bytes of the value that c is at. size is its length once
// decompressed, or -1 if it is not compressed.
func readMarshalHeader(c *cursor.Cursor) (body []byte, size int64) {
	start := c.Pos()
	if string(c.Bytes(len(marshalPrefix))) != marshalPrefix {
		c.Failf("no marshalled value starts here")
	}
	switch c.U8() {
	case marshalSmall:
		n := c.U32()
		c.Bytes(3 * 4) // the number of objects, and their size on two kinds of machine
		return c.Bytes(n), -1
	case marshalBig:
		c.U32()
		n := c.Uint(8)
		c.Bytes(2 * 8)
		return c.Bytes(bounded(c, n)), -1
	case marshalCompressed:
		headerSize := c.U8() & 0x3f
		header := c.Sub(start + headerSize - c.Pos())
		n, decoded := readQuantity(header), readQuantity(header)
		return c.Bytes(bounded(c, n)), int64(decoded &^ (1 << 63))
	}
	c.Failf("an unknown version of marshal")
	return nil, -1
}

// readQuantity reads a number in groups of seven bits, the highest first.
func readQuantity(c *cursor.Cursor) (n uint64) {
	for {
		b := c.U8()
		if n = n<<7 | uint64(b&0x7f); b < 0x80 {
			return n
		}
	}
}

// The codes that start a value. Those from smallString up hold a size or number in their low bits.
const (
	codeInt8, codeInt16, codeInt32, codeInt64               = 0x00, 0x01, 0x02, 0x03
	codeShared8, codeShared16, codeShared32, codeShared64   = 0x04, 0x05, 0x06, 0x14
	codeBlock32, codeBlock64                                = 0x08, 0x13
	codeString8, codeString32, codeString64                 = 0x09, 0x0a, 0x15
	codeDoubleBig, codeDoubleLittle                         = 0x0b, 0x0c
	codeDoubles8Big, codeDoubles32Big, codeDoubles64Big     = 0x0d, 0x0f, 0x16
	codeDoubles8Lit, codeDoubles32Lit, codeDoubles64Lit     = 0x0e, 0x07, 0x17
	codePointer, codeCustom, codeCustomLen, codeCustomFixed = 0x10, 0x12, 0x18, 0x19
	smallString, smallInt, smallBlock                       = 0x20, 0x40, 0x80
)

// numberSizes is the size of the number that follows a code.
var numberSizes = [smallString]int{
	codeInt8: 1, codeInt16: 2, codeInt32: 4, codeInt64: 8,
	codeShared8: 1, codeShared16: 2, codeShared32: 4, codeShared64: 8,
	codeBlock32: 4, codeBlock64: 8, codeString8: 1, codeString32: 4, codeString64: 8,
	codeDoubles8Big: 1, codeDoubles32Big: 4, codeDoubles64Big: 8,
	codeDoubles8Lit: 1, codeDoubles32Lit: 4, codeDoubles64Lit: 8,
}

// An unmarshaller reads one value. The format records no types, so a block is known by its tag.
type unmarshaller struct {
	*cursor.Cursor
	budget   *cursor.Budget
	absolute bool // references count from the first object, not back from the last
	objects  []*value
	owed     int // how many values the blocks so far still lack
}

// smallIntegers are shared, since they are half of a typical file.
var smallIntegers = func() (names [smallInt]string) {
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
}()

// root reads without recursion: a list nests as deeply as it is long.
func (u *unmarshaller) root() *value {
	top := &value{items: make([]*value, 0, 1)}
	u.owed = 1
	for open := []*value{top}; len(open) > 0 && u.OK(); {
		parent := open[len(open)-1]
		u.owed--
		v, isNew := u.next()
		if parent.items = append(parent.items, v); len(parent.items) == cap(parent.items) {
			open = open[:len(open)-1]
		}
		if isNew && len(v.items) < cap(v.items) {
			open = append(open, v)
		}
	}
	if u.More() {
		u.Failf("%d bytes follow the value", u.Left())
	}
	return top.items[0]
}

// next reads a value, or the start of a block, whose items then have the capacity that they need.
func (u *unmarshaller) next() (v *value, isNew bool) {
	code := u.U8()
	switch {
	case code >= smallBlock:
		return u.block(code&0x0f, uint64(code>>4&7)), true
	case code >= smallInt:
		return &value{name: smallIntegers[code-smallInt]}, true
	case code >= smallString:
		return u.keep(&value{kind: text, data: string(u.Bytes(code - smallString))}), true
	case code <= codeInt64:
		return integer(u.Int(numberSizes[code])), true
	}
	n := u.Uint(numberSizes[code])
	switch code {
	case codeShared8, codeShared16, codeShared32, codeShared64:
		return u.shared(n), false
	case codeBlock32, codeBlock64:
		const tagBits, colourBits = 8, 2
		return u.block(int(n&0xff), n>>(tagBits+colourBits)), true
	case codeString8, codeString32, codeString64:
		return u.keep(&value{kind: text, data: string(u.Bytes(bounded(u.Cursor, n)))}), true
	case codeDoubleBig, codeDoubleLittle:
		return u.keep(u.double(code == codeDoubleBig)), true
	case codeDoubles8Big, codeDoubles32Big, codeDoubles64Big:
		return u.doubles(n, true), false
	case codeDoubles8Lit, codeDoubles32Lit, codeDoubles64Lit:
		return u.doubles(n, false), false
	case codePointer:
		return &value{name: fmt.Sprintf("code at %#x in %x", u.Uint(4), u.Bytes(16))}, true
	case codeCustom, codeCustomLen, codeCustomFixed:
		return u.keep(u.custom(code == codeCustomLen)), true
	}
	u.Failf("unknown code %#x", code)
	return &value{}, true
}

// keep gives a value the next number, by which later ones may refer to it.
func (u *unmarshaller) keep(v *value) *value {
	u.Keep(u.budget, 1)
	u.objects = append(u.objects, v)
	return v
}

func (u *unmarshaller) shared(n uint64) *value {
	if !u.absolute {
		n = uint64(len(u.objects)) - n
	}
	if n >= uint64(len(u.objects)) {
		u.Failf("a reference to a value that has not been read")
		return &value{}
	}
	return u.objects[n]
}

var blockNames = func() (names [256]string) {
	for tag := range names {
		names[tag] = "block" + strconv.Itoa(tag)
	}
	return names
}()

func (u *unmarshaller) block(tag int, size uint64) *value {
	v := &value{kind: record, name: blockNames[tag]}
	if size == 0 {
		return v
	}
	if tag == 0 && size == 2 { // a link of a list, or a pair
		v.kind = chain
	}
	n := bounded(u.Cursor, size)
	u.owed = u.Count(u.owed+n, 1)
	if u.Keep(u.budget, n/8); u.OK() {
		v.mutable, v.items = true, make([]*value, 0, n)
	}
	return u.keep(v)
}

func (u *unmarshaller) double(big bool) *value {
	if big {
		return float(u.Uint(8))
	}
	return float(cursor.Little(u.Bytes(8)).Uint(8))
}

func (u *unmarshaller) doubles(n uint64, big bool) *value {
	v := u.keep(&value{kind: record, name: "floats", mutable: true})
	u.Keep(u.budget, bounded(u.Cursor, n))
	for range u.Count(bounded(u.Cursor, n), 8) {
		v.items = append(v.items, u.double(big))
	}
	return v
}

// custom reads one of the runtime's boxed integers. Any other has a length that only its C code knows.
func (u *unmarshaller) custom(withSizes bool) *value {
	name := string(u.CString())
	if withSizes {
		u.Bytes(4 + 8)
	}
	size := map[string]int{"_i": 4, "_j": 8}[name]
	if name == "_n" {
		size = 4 * u.U8()
	}
	if size != 4 && size != 8 {
		u.Failf("a custom block of type %.40q cannot be read", name)
		return &value{}
	}
	suffix := strings.NewReplacer("_i", "l", "_j", "L", "_n", "n").Replace(name)
	return &value{name: strconv.FormatInt(u.Int(size), 10) + suffix}
}
