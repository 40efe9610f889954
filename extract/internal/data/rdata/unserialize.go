package rdata

import (
	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
)

// Types of object ("R Internals", 1.1.1), and the pseudo-types that only serialization has (1.8).
const (
	symbol       = 1
	pairList     = 2
	closure      = 3
	environment  = 4
	promise      = 5
	call         = 6
	special      = 7
	builtin      = 8
	character    = 9
	logicals     = 10
	integers     = 13
	reals        = 14
	complexes    = 15
	strs         = 16
	dots         = 17
	list         = 19
	expressions  = 20
	bytecode     = 21
	pointer      = 22
	weakRef      = 23
	raws         = 24
	s4           = 25
	alternative  = 238
	attrPairList = 239
	attrCall     = 240
	repeatedUse  = 243
	repeatedDef  = 244
	persistent   = 247
	pkg          = 248
	namespace    = 249
	null         = 254
	reference    = 255
)

// Bits of the word that starts each object.
const (
	hasAttributes = 1 << 9
	hasTag        = 1 << 10
)

var constants = map[int]string{
	241: "<base environment>", 242: "<empty environment>", 250: "<base namespace>", 251: "<missing argument>",
	252: "<unbound>", 253: "<global environment>", null: "NULL",
}

// A node is an object. The elements of an atomic vector stay in the file's bytes.
type node struct {
	kind       int
	flags      int
	name       string // of a symbol, a constant or an environment
	tag        string // its name in the pair list that holds it
	length     int
	elements   *cursor.Cursor
	items      []*node
	attributes *node
}

type reader struct {
	*cursor.Cursor
	budget       cursor.Budget
	known        []*node // what references can name
	environments int
}

func (r *reader) newNode(kind, depth int) *node {
	r.Keep(&r.budget, 1)
	if depth > 10*sheet.MaxDepth { // chains of environments go deep
		r.Failf("objects nest too deeply")
	}
	return &node{kind: kind}
}

func (r *reader) object(depth int) *node { return r.flagged(r.U32(), depth+1) }

func (r *reader) flagged(flags, depth int) *node {
	n := r.newNode(flags&0xff, depth)
	if n.name = constants[n.kind]; n.name != "" || !r.OK() {
		return n
	}
	switch n.kind {
	case reference:
		return r.reference(flags >> 8)
	case symbol:
		r.known = append(r.known, n)
		n.name, _ = readString(r.Cursor)
		return &node{kind: symbol, name: n.name}
	case persistent, pkg, namespace:
		r.U32()
		r.vector(n, strs)
		r.known = append(r.known, n)
		return n
	case environment:
		r.remember(n)
		n.flags = r.U32() << 12 // whether it is locked
		n.items, n.attributes = r.tagged(depth, "enclosure", "frame", "hash table"), r.object(depth)
		return n
	case alternative:
		n.items, n.attributes = r.tagged(depth, "class", "state"), r.object(depth)
		return n
	case pairList, call, closure, promise, dots:
		r.pairs(n, flags, depth)
		return n
	}
	n.flags = flags
	r.content(n, depth)
	if flags&hasAttributes != 0 {
		n.attributes = r.object(depth)
	}
	return n
}

func (r *reader) remember(n *node) {
	r.environments++
	n.length = r.environments
	r.known = append(r.known, n)
}

func (r *reader) reference(index int) *node {
	if index == 0 {
		index = r.U32()
	}
	if index < 1 || index > len(r.known) {
		r.Failf("a reference to object %d of %d", index, len(r.known))
		return &node{kind: null}
	}
	known := *r.known[index-1]
	known.tag = ""
	if known.kind == environment || known.kind == pointer || known.kind == weakRef {
		return &node{kind: reference, length: known.length}
	}
	return &known
}

func (r *reader) tagged(depth int, tags ...string) []*node {
	items := make([]*node, len(tags))
	for i, tag := range tags {
		items[i] = r.object(depth)
		items[i].tag = tag
	}
	return items
}

// pairs reads a chain of cells without recursing along it.
func (r *reader) pairs(n *node, flags, depth int) {
	if n.flags = flags; flags&hasAttributes != 0 {
		n.attributes = r.object(depth)
	}
	if n.kind == closure || n.kind == promise {
		if flags&hasTag != 0 {
			n.items = r.tagged(depth, "environment")
		}
		n.items = append(n.items, r.tagged(depth, map[int]string{closure: "formals", promise: "value"}[n.kind], "body")...)
		return
	}
	for r.OK() {
		tag := &node{}
		if flags&hasTag != 0 {
			if tag = r.object(depth); tag.kind != symbol {
				n.items = append(n.items, tag)
			}
		}
		item := r.object(depth)
		item.tag, n.items = tag.name, append(n.items, item)
		if flags = r.U32(); flags&0xff != pairList || flags&hasAttributes != 0 {
			break
		}
	}
	if tail := r.flagged(flags, depth+1); tail.kind != null {
		tail.tag, n.items = "(tail)", append(n.items, tail)
	}
}

func (r *reader) content(n *node, depth int) {
	switch n.kind {
	case logicals, integers, reals, complexes, strs, raws:
		r.vector(n, n.kind)
	case list, expressions:
		for i := r.Count(r.length(), 4); i > 0 && r.OK(); i-- {
			n.items = append(n.items, r.object(depth))
		}
	case special, builtin, character:
		n.name = string(r.Bytes(max(0, int(r.Int(4)))))
	case bytecode:
		r.U32()
		n.items = r.bytecode(depth)
	case pointer:
		r.remember(n)
		n.items = r.tagged(depth, "protected", "tag")
	case weakRef:
		r.remember(n)
	case s4:
	default:
		r.Failf("unknown type %d of object", n.kind)
	}
}

func (r *reader) length() int {
	if n := int(r.Int(4)); n != -1 {
		return n
	}
	return int(r.Int(8))
}

func (r *reader) vector(n *node, kind int) {
	size := [...]int{logicals: 4, integers: 4, reals: 8, complexes: 16, strs: 8, raws: 1}[kind]
	n.length = r.Count(r.length(), size)
	n.elements = r.Fork()
	if kind != strs {
		r.Bytes(n.length * size)
		return
	}
	for i := 0; i < n.length && r.OK(); i++ {
		r.U32()
		r.Bytes(max(0, int(r.Int(4))))
	}
}

// readString reads an element of a character vector, and names its encoding if that is marked as
// something other than ASCII or UTF-8. NA has the encoding "NA".
func readString(c *cursor.Cursor) (text, encoding string) {
	const asBytes, latin1 = 1 << 13, 1 << 14
	flags, size := c.U32(), int(c.Int(4))
	switch {
	case size == -1:
		return "", "NA"
	case flags&asBytes != 0:
		encoding = "bytes"
	case flags&latin1 != 0:
		encoding = "latin1"
	}
	return string(c.Bytes(size)), encoding
}

// bytecode reads instructions and their constants.
func (r *reader) bytecode(depth int) []*node {
	items := r.tagged(depth, "instructions")
	for i := r.Count(r.U32(), 8); i > 0 && r.OK(); i-- {
		if kind := r.U32(); kind == bytecode {
			inner := r.newNode(bytecode, depth)
			inner.items, items = r.bytecode(depth+1), append(items, inner)
		} else {
			items = append(items, r.language(kind, depth+1))
		}
	}
	return items
}

// language reads a constant of bytecode, where the cells of calls can be shared.
func (r *reader) language(kind, depth int) *node {
	isCell := func(kind int) bool {
		return kind == call || kind == pairList || kind == attrCall || kind == attrPairList || kind == repeatedDef
	}
	if kind == repeatedUse {
		return &node{kind: repeatedUse, length: r.U32()}
	} else if !isCell(kind) {
		return r.object(depth)
	}
	n := r.newNode(call, depth)
	for ; isCell(kind) && r.OK(); kind = r.U32() {
		if kind == repeatedDef {
			n.items, kind = append(n.items, &node{kind: repeatedDef, length: r.U32()}), r.U32()
		}
		if kind == attrCall || kind == attrPairList {
			n.items = append(n.items, r.tagged(depth, "(attributes)")...)
		}
		tag, item := r.object(depth), r.language(r.U32(), depth+1)
		if n.items = append(n.items, item); tag.kind == symbol {
			item.tag = tag.name
		}
	}
	if tail := r.language(kind, depth+1); tail.kind != null {
		tail.tag, n.items = "(tail)", append(n.items, tail)
	}
	return n
}
