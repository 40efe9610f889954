package serial

import (
	"bytes"
	"fmt"
	"strconv"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Storable is the file that Perl's store and nstore write.
var Storable = part.Format{
	Name:    "storable",
	Summary: "Perl Storable file: the values, with the order of hash keys told apart",
	Sniff: func(head []byte, _ part.Blob) bool {
		const major = 2
		return len(head) > 6 && bytes.HasPrefix(head, []byte("pst0")) && head[4]>>1 == major
	},
	Open: openStorable,
}

// The types of a stored value, in the order of their numbers.
const (
	sxObject = iota
	sxLongScalar
	sxArray
	sxHash
	sxRef
	sxUndef
	sxInteger
	sxDouble
	sxByte
	sxNetworkInteger
	sxScalar
	sxTiedArray
	sxTiedHash
	sxTiedScalar
	sxImmortalUndef
	sxYes
	sxNo
	sxBless
	sxBlessAgain
	sxHook
	sxOverloadedRef
	sxTiedKey
	sxTiedIndex
	sxUTF8
	sxLongUTF8
	sxFlaggedHash
	sxCode
	sxWeakRef
	sxWeakOverloadedRef
	sxVersion
	sxLongVersion
	sxUndefElement
	sxRegexp
	sxTrue  = 35
	sxFalse = 36
)

var storedAtoms = map[int]string{
	sxUndef: "undef", sxImmortalUndef: "the undef", sxYes: "yes", sxNo: "no", sxUndefElement: "undef element", sxTrue: "true", sxFalse: "false",
}

var storedWrappers = map[int]string{
	sxRef: "ref", sxOverloadedRef: "overloaded ref", sxWeakRef: "weak ref", sxWeakOverloadedRef: "weak overloaded ref",
	sxTiedArray: "array tied to", sxTiedHash: "hash tied to", sxTiedScalar: "scalar tied to", sxCode: "code",
}

type retriever struct {
	*cursor.Cursor
	budget      cursor.Budget
	integerSize int
	doubleSize  int
	seen        []*value
	classes     []string
}

func openStorable(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	r := &retriever{Cursor: cursor.Big(data).At(len("pst0")), budget: cursor.NewBudget(env.Limits()), doubleSize: 8}
	header := r.readHeader(data)
	root := r.value(0)
	if !r.OK() {
		return nil, r.Err()
	}
	views := newGraph([]*value{root}).parts(blob, env, []part.Extent{r.Since(0)})
	return &part.Opened{Generator: "Perl Storable", Parts: append([]part.Part{{Key: "header", Rows: header}}, views...)}, nil
}

func (r *retriever) readHeader(data []byte) part.Rows {
	major, minor := r.U8(), r.U8()
	layout := "network"
	if portable := major&1 != 0; !portable {
		order := r.Bytes(r.U8()) // "12345678": as many digits as an integer has bytes
		sizes := r.Bytes(3)
		if minor >= 2 {
			r.doubleSize = r.U8()
		}
		if r.integerSize = len(order); r.integerSize != 4 && r.integerSize != 8 {
			r.Failf("an integer has %d bytes", r.integerSize)
		}
		if r.OK() && order[0] == '1' {
			r.Cursor = cursor.Little(data).At(r.Pos())
		}
		layout = fmt.Sprintf("%q, sizes %d and %d", order, sizes, r.doubleSize)
	}
	return part.RowsOf(
		part.Property("Storable format", part.Producer, fmt.Sprintf("%d.%d", major>>1, minor)),
		part.Property("byte order", part.Serialization, layout))
}

// length reads a count of four bytes or of one.
func (r *retriever) length(long bool) int {
	if long {
		return r.U32()
	}
	return r.U8()
}

// networkInteger reads four bytes that are big-endian in any file.
func (r *retriever) networkInteger() int64 { return cursor.Big(r.Bytes(4)).Int(4) }

func (r *retriever) earlier() *value {
	if i := r.networkInteger(); i >= 0 && i < int64(len(r.seen)) {
		return r.seen[i]
	}
	r.Failf("a reference to a value that has not been read")
	return &value{}
}

func (r *retriever) value(depth int) *value {
	const deepestNesting = 100 * sheet.MaxDepth // above Storable's own limit
	if r.Keep(&r.budget, 1); depth > deepestNesting {
		r.Failf("values nest too deeply")
	}
	if !r.OK() {
		return &value{}
	}
	tag := r.U8()
	switch tag {
	case sxObject:
		return r.earlier()
	case sxBless, sxBlessAgain:
		n := r.U8()
		if n >= 0x80 {
			n = r.U32()
		}
		return r.qualified("blessed "+r.class(n, tag == sxBlessAgain), depth)
	case sxVersion, sxLongVersion:
		return r.qualified("version "+escaped(string(r.Bytes(r.length(tag == sxLongVersion)))), depth)
	}
	v := &value{mutable: tag != sxImmortalUndef && tag != sxYes && tag != sxNo}
	r.seen = append(r.seen, v)
	if !r.single(v, tag) {
		r.compound(v, tag, depth+1)
	}
	return v
}

// qualified reads a value, and puts what the bytes before it said in front of its name.
func (r *retriever) qualified(prefix string, depth int) *value {
	v := r.value(depth + 1)
	v.name = sheet.Abridge(prefix+" "+v.name, 2*longestKey)
	return v
}

// class reads a class's name of n bytes, or returns the nth that was read before.
func (r *retriever) class(n int, known bool) string {
	if !known {
		r.classes = append(r.classes, escaped(string(r.Bytes(n))))
		n = len(r.classes) - 1
	}
	if n < 0 || n >= len(r.classes) {
		r.Failf("there is no class %d", n)
		return ""
	}
	return r.classes[n]
}

// single reads a value that holds no others, if the tag is that of one.
func (r *retriever) single(v *value, tag int) bool {
	switch tag {
	case sxScalar, sxLongScalar:
		v.kind, v.data = text, string(r.Bytes(r.length(tag == sxLongScalar)))
	case sxUTF8, sxLongUTF8:
		v.kind, v.name, v.data = text, "utf8", string(r.Bytes(r.length(tag == sxLongUTF8)))
	case sxByte:
		v.name = strconv.Itoa(r.U8() - 128)
	case sxNetworkInteger:
		v.name = integer(r.networkInteger()).name
	case sxInteger:
		v.name = integer(r.Int(max(r.integerSize, 4))).name
	case sxDouble:
		if r.doubleSize == 8 {
			v.name = float(r.Uint(8)).name
		} else {
			v.name = fmt.Sprintf("float(bytes %x)", r.Bytes(r.doubleSize))
		}
	case sxRegexp:
		v.kind, v.data = text, string(r.Bytes(r.length(r.U8()&1 != 0)))
		v.name = "regexp/" + escaped(string(r.Bytes(r.U8())))
	default:
		v.name = storedAtoms[tag]
		return v.name != ""
	}
	return true
}

func (r *retriever) compound(v *value, tag, depth int) {
	switch tag {
	case sxArray:
		v.kind, v.name = list, "array"
		for i := r.Count(r.U32(), 1); i > 0 && r.OK(); i-- {
			v.items = append(v.items, r.value(depth))
		}
	case sxHash, sxFlaggedHash:
		r.hash(v, tag == sxFlaggedHash, depth)
	case sxTiedKey:
		v.kind, v.name, v.items = record, "tied key", []*value{r.value(depth), r.value(depth)}
	case sxTiedIndex:
		v.kind, v.name, v.items = record, "tied index", []*value{r.value(depth), integer(r.Int(4))}
	case sxHook:
		r.hooked(v, depth)
	default:
		if v.name = storedWrappers[tag]; v.name == "" {
			r.Failf("unknown type %d", tag)
		}
		v.kind, v.items = wrapper, []*value{r.value(depth)}
	}
}

func (r *retriever) hash(v *value, flagged bool, depth int) {
	const keyIsValue = 0x08
	v.kind, v.name = table, "hash"
	if flagged {
		v.name += flagsText(r.U8())
	}
	for i := r.Count(r.U32(), 1); i > 0 && r.OK(); i-- {
		item, flags := r.value(depth), 0
		if flagged {
			flags = r.U8()
		}
		if flags&keyIsValue != 0 {
			v.items = append(v.items, r.value(depth), item)
		} else {
			v.items = append(v.items, &value{kind: text, name: flagsText(flags), data: string(r.Bytes(r.U32()))}, item)
		}
	}
}

func flagsText(flags int) string {
	if flags == 0 {
		return ""
	}
	return fmt.Sprintf("[flags %#x]", flags)
}

// hooked reads an object whose class serialized it with STORABLE_freeze.
func (r *retriever) hooked(v *value, depth int) {
	const (
		typeMask, tiedType            = 0x03, 0x03
		longClass, longText, longList = 0x04, 0x08, 0x10
		knownClass, needsValue        = 0x20, 0x40
		hasList                       = 0x80
	)
	flags := r.U8()
	base, tied := flags&typeMask, flags&typeMask == tiedType
	if tied {
		base = r.U8()
	}
	for ; flags&needsValue != 0 && r.OK(); flags = r.U8() {
		r.value(depth) // the list below refers to it
	}
	v.kind, v.name = record, "frozen "+r.class(r.length(flags&longClass != 0), flags&knownClass != 0)
	v.add("type", integer(int64(base)))
	v.add("data", &value{kind: text, data: string(r.Bytes(r.length(flags&longText != 0)))})
	if flags&hasList != 0 {
		for range r.Count(r.length(flags&longList != 0), 4) {
			v.add("refers to", r.earlier())
		}
	}
	if tied {
		v.add("tied to", r.value(depth))
	}
}
