package serial

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// Pickle is Python's serialization, as its module pickletools describes it. Protocols 0 and 1 have
// no magic number, and are not recognised.
var Pickle = part.Format{
	Name:    "pickle",
	Summary: "Python pickle, protocols 2 to 5: the values, with the order of sets and keys told apart",
	Sniff:   sniffPickle,
	Open:    openPickle,
}

// The opcodes, by the names that Python gives them.
const (
	opMark, opStop, opPop, opPopMark, opDup              = '(', '.', '0', '1', '2'
	opProto, opFrame, opMemoize                          = 0x80, 0x95, 0x94
	opPut, opBinPut, opLongBinPut                        = 'p', 'q', 'r'
	opGet, opBinGet, opLongBinGet                        = 'g', 'h', 'j'
	opNone, opTrue, opFalse, opBinFloat                  = 'N', 0x88, 0x89, 'G'
	opInt, opLong, opLong1, opLong4                      = 'I', 'L', 0x8a, 0x8b
	opBinInt, opBinInt1, opBinInt2                       = 'J', 'K', 'M'
	opBinString, opShortBinString                        = 'T', 'U'
	opBinUnicode, opShortBinUnicode, opBinUnicode8       = 'X', 0x8c, 0x8d
	opBinBytes, opShortBinBytes, opBinBytes8             = 'B', 'C', 0x8e
	opByteArray8, opNextBuffer, opReadOnlyBuffer         = 0x96, 0x97, 0x98
	opEmptyList, opList, opAppend, opAppends             = ']', 'l', 'a', 'e'
	opEmptyTuple, opTuple, opTuple1, opTuple2, opTuple3  = ')', 't', 0x85, 0x86, 0x87
	opEmptyDict, opDict, opSetItem, opSetItems           = '}', 'd', 's', 'u'
	opEmptySet, opAddItems, opFrozenSet                  = 0x8f, 0x90, 0x91
	opGlobal, opStackGlobal, opExt1, opExt2, opExt4      = 'c', 0x93, 0x82, 0x83, 0x84
	opReduce, opBuild, opObj, opNewObj, opNewObjKeywords = 'R', 'b', 'o', 0x81, 0x92
	opBinPersistentID                                    = 'Q'
)

// readOperand reads the bytes that belong to an opcode, without their length or last newline.
func readOperand(c *cursor.Cursor, op int) []byte {
	switch op {
	case opProto, opBinPut, opBinGet, opBinInt1, opExt1:
		return c.Bytes(1)
	case opBinInt2, opExt2:
		return c.Bytes(2)
	case opLongBinPut, opLongBinGet, opBinInt, opExt4:
		return c.Bytes(4)
	case opFrame, opBinFloat:
		return c.Bytes(8)
	case opLong1, opShortBinString, opShortBinUnicode, opShortBinBytes:
		return c.Bytes(c.U8())
	case opLong4, opBinString, opBinUnicode, opBinBytes:
		return c.Bytes(c.U32())
	case opBinUnicode8, opBinBytes8, opByteArray8:
		return c.Bytes(bounded(c, c.Uint(8)))
	case opInt, opLong, opPut, opGet:
		return readLine(c)
	case opGlobal:
		return slices.Concat(readLine(c), []byte("\n"), readLine(c))
	case opMark, opStop, opPop, opPopMark, opDup, opMemoize, opNone, opTrue, opFalse, opNextBuffer, opReadOnlyBuffer,
		opEmptyList, opList, opAppend, opAppends, opEmptyTuple, opTuple, opTuple1, opTuple2, opTuple3,
		opEmptyDict, opDict, opSetItem, opSetItems, opEmptySet, opAddItems, opFrozenSet,
		opStackGlobal, opReduce, opBuild, opObj, opNewObj, opNewObjKeywords, opBinPersistentID:
		return nil
	}
	c.Failf("unknown opcode %#x", op)
	return nil
}

// bounded makes an int of a 64-bit length. One that is longer than the input stays so.
func bounded(c *cursor.Cursor, n uint64) int { return int(min(n, uint64(c.Left())+1)) }

func readLine(c *cursor.Cursor) []byte {
	line := c.Bytes(bytes.IndexByte(c.At(c.Pos()).Rest(), '\n'))
	c.U8()
	return line
}

// sniffPickle reads all opcodes: two bytes are a weak magic number, and joblib and PyTorch mix
// pickles with other data. What is too large to parse is compared as bytes.
func sniffPickle(head []byte, blob part.Blob) bool {
	if len(head) < 4 || head[0] != opProto || head[1] < 2 || head[1] > 5 || blob.Size() > limits.Default.ParseBytes {
		return false
	}
	data, _ := part.Read(blob, 0, blob.Size()) // nil is no pickle
	c, op := cursor.Little(data), 0
	for c.More() {
		op = c.U8()
		readOperand(c, op)
	}
	return c.OK() && op == opStop
}

func openPickle(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	u := &unpickler{Cursor: cursor.Little(data), budget: cursor.NewBudget(env.Limits()), memo: map[uint64]*value{}}
	for u.More() {
		op := u.U8()
		if operand := readOperand(u.Cursor, op); u.OK() {
			u.step(op, operand)
		}
	}
	if len(u.stack) > 0 {
		u.Failf("%d objects are made and not used", len(u.stack))
	}
	if !u.OK() {
		return nil, u.Err()
	}
	header := part.Part{Key: "header", Rows: part.RowsOf(part.Property("protocol", part.Serialization, data[1]))}
	views := newGraph(u.roots).parts(blob, env, part.Whole(blob))
	return &part.Opened{Generator: "Python pickle", Parts: append([]part.Part{header}, views...)}, nil
}

// An unpickler is the stack machine that a pickle is a program for. Calls are recorded, not made.
type unpickler struct {
	*cursor.Cursor
	budget cursor.Budget
	stack  []*value
	marks  []int
	memo   map[uint64]*value
	roots  []*value // a file may hold several pickles
}

func (u *unpickler) push(v *value) {
	u.Keep(&u.budget, 1)
	u.stack = append(u.stack, v)
}

// pop returns the top n values, the deepest first.
func (u *unpickler) pop(n int) []*value {
	if n < 0 || n > len(u.stack) {
		u.Failf("the stack is empty")
		return slices.Repeat([]*value{{}}, max(n, 0))
	}
	items := slices.Clone(u.stack[len(u.stack)-n:])
	u.stack = u.stack[:len(u.stack)-n]
	return items
}

func (u *unpickler) popToMark() []*value {
	if len(u.marks) == 0 {
		u.Failf("there is no mark")
		return nil
	}
	mark := u.marks[len(u.marks)-1]
	u.marks = u.marks[:len(u.marks)-1]
	return u.pop(len(u.stack) - mark)
}

func (u *unpickler) top() *value {
	if len(u.stack) == 0 {
		u.Failf("the stack is empty")
		return &value{}
	}
	return u.stack[len(u.stack)-1]
}

// discard keeps a dropped value in sight, since making it may have called anything.
func (u *unpickler) discard(items []*value) {
	u.roots = append(u.roots, &value{kind: list, name: "discarded", items: items})
}

func (u *unpickler) step(op int, operand []byte) {
	switch op {
	case opProto, opFrame:
	case opStop:
		u.roots = append(u.roots, u.pop(1)...)
	case opMark:
		u.Keep(&u.budget, 1)
		u.marks = append(u.marks, len(u.stack))
	case opPop:
		u.discard(u.pop(1))
	case opPopMark:
		u.discard(u.popToMark())
	case opDup:
		u.push(u.top())
	case opMemoize:
		u.memo[uint64(len(u.memo))] = u.top()
	case opPut, opBinPut, opLongBinPut:
		u.memo[u.memoKey(op, operand)] = u.top()
	case opGet, opBinGet, opLongBinGet:
		u.recall(u.memoKey(op, operand))
	case opAppend:
		u.fill(list, u.pop(1))
	case opAppends:
		u.fill(list, u.popToMark())
	case opSetItem:
		u.fill(table, u.pop(2))
	case opSetItems:
		u.fill(table, u.popToMark())
	case opAddItems:
		u.fill(set, u.popToMark())
	case opBuild:
		state := u.pop(1)[0]
		u.object().add("state", state)
	default:
		if v := pickledSingle(op, operand); v != nil {
			u.push(v)
		} else {
			u.push(u.compound(op))
		}
	}
}

func (u *unpickler) memoKey(op int, operand []byte) uint64 {
	if op != opPut && op != opGet {
		return cursor.Little(operand).Uint(len(operand))
	}
	key, err := strconv.ParseUint(string(operand), 10, 64)
	if err != nil {
		u.Failf("a key of the memo is no number")
	}
	return key
}

func (u *unpickler) recall(key uint64) {
	if v, ok := u.memo[key]; ok {
		u.push(v)
	} else {
		u.Failf("the memo has no object %d", key)
	}
}

// object returns the top of the stack, which has to be the result of a call.
func (u *unpickler) object() *value {
	v := u.top()
	if v.kind != record || !v.mutable {
		u.Failf("%.40s is used as an object", v.name)
	}
	return v
}

// fill adds to the collection on top of the stack. An instance of another class, such as
// OrderedDict, gets the items in the order given.
func (u *unpickler) fill(as kind, items []*value) {
	if as == table && len(items)%2 != 0 {
		u.Failf("a key has no value")
	}
	if v := u.top(); v.kind == as {
		v.items = append(v.items, items...)
		return
	}
	v, label := u.object(), map[kind]string{list: "appended", table: "assigned", set: "added"}[as]
	if len(v.labels) == 0 || v.labels[len(v.labels)-1] != label {
		v.add(label, &value{kind: list, name: "items"})
	}
	added := v.items[len(v.items)-1]
	if as != table {
		added.items = append(added.items, items...)
		return
	}
	for pair := range slices.Chunk(items, 2) {
		added.items = append(added.items, &value{kind: record, name: "entry", items: pair})
	}
}

// pickledSingle returns the value of an opcode that takes nothing from the stack, or nil.
func pickledSingle(op int, operand []byte) *value {
	number := cursor.Little(operand)
	switch op {
	case opNone:
		return &value{name: "None"}
	case opTrue:
		return &value{name: "True"}
	case opFalse:
		return &value{name: "False"}
	case opNextBuffer:
		return &value{name: "out-of-band buffer"}
	case opBinInt:
		return integer(number.Int(4))
	case opBinInt1, opBinInt2:
		return integer(int64(number.Uint(len(operand))))
	case opLong1, opLong4:
		return long(operand)
	case opInt, opLong:
		return &value{kind: text, name: "int", data: string(operand)}
	case opBinFloat:
		return float(cursor.Big(operand).Uint(8))
	case opBinUnicode, opShortBinUnicode, opBinUnicode8:
		return &value{kind: text, data: string(operand)}
	case opBinString, opShortBinString:
		return &value{kind: text, name: "str", data: string(operand)}
	case opBinBytes, opShortBinBytes, opBinBytes8:
		return &value{kind: text, name: "b", data: string(operand)}
	case opByteArray8:
		return &value{kind: text, name: "bytearray", data: string(operand), mutable: true}
	case opGlobal:
		module, name, _ := strings.Cut(string(operand), "\n")
		return global(module, name)
	case opExt1, opExt2, opExt4:
		return &value{name: fmt.Sprintf("extension(%d)", number.Uint(len(operand)))}
	}
	return nil
}

func global(module, name string) *value {
	return &value{name: strings.ReplaceAll(escaped(module), ":", `\x3a`) + ":" + escaped(name)}
}

// long reads a little-endian integer in two's complement.
func long(data []byte) *value {
	if len(data) > longestKey {
		return &value{kind: text, name: "long", data: string(data)}
	}
	digits := slices.Clone(data)
	slices.Reverse(digits)
	n := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return &value{name: n.String()}
}

// compound returns the value of an opcode that makes one of others.
func (u *unpickler) compound(op int) *value {
	switch op {
	case opEmptyList:
		return &value{kind: list, name: "list", mutable: true}
	case opEmptyDict:
		return &value{kind: table, name: "dict", mutable: true}
	case opEmptySet:
		return &value{kind: set, name: "set", mutable: true}
	case opList:
		return &value{kind: list, name: "list", mutable: true, items: u.popToMark()}
	case opDict:
		items := u.popToMark()
		if len(items)%2 != 0 {
			u.Failf("a key has no value")
		}
		return &value{kind: table, name: "dict", mutable: true, items: items}
	case opFrozenSet:
		return frozen(set, "frozenset", u.popToMark())
	case opEmptyTuple:
		return frozen(record, "tuple", nil)
	case opTuple:
		return frozen(record, "tuple", u.popToMark())
	case opTuple1, opTuple2, opTuple3:
		return frozen(record, "tuple", u.pop(op-opTuple1+1))
	case opStackGlobal:
		names := u.pop(2)
		return global(names[0].data, names[1].data)
	case opReduce:
		return call("call", u.pop(2))
	case opNewObj:
		return call("new", u.pop(2))
	case opNewObjKeywords:
		return call("new", u.pop(3))
	case opObj:
		return call("instance", u.popToMark())
	case opBinPersistentID:
		return call("persistent", u.pop(1))
	}
	return call("read-only", u.pop(1))
}

// frozen is a tuple or a frozenset. Whether Python shares one depends on what else it had loaded,
// so a small one of single values is written out each time. Any other keeps its identity, which
// bounds the view.
func frozen(as kind, name string, items []*value) *value {
	const small = 64
	nested := slices.ContainsFunc(items, func(v *value) bool { return v.kind > text })
	return &value{kind: as, name: name, items: items, mutable: nested || len(items) > small}
}

// call records that a class or function, the first operand, is applied to the others.
func call(verb string, operands []*value) *value {
	v := &value{kind: record, name: verb, mutable: true}
	if len(operands) > 0 && operands[0].kind == atom {
		v.name, operands = verb+" "+operands[0].name, operands[1:]
	}
	if members := oldSet(v.name, operands); members != nil {
		return members
	}
	for i, operand := range operands {
		v.add("argument "+strconv.Itoa(i), operand)
	}
	return v
}

// oldSet recognises how protocols 2 and 3 write a set: as a call of its class with a list.
func oldSet(callee string, operands []*value) *value {
	module, class, _ := strings.Cut(callee, ":")
	isSet := (module == "call builtins" || module == "call __builtin__") && (class == "set" || class == "frozenset")
	if !isSet || len(operands) != 1 || len(operands[0].items) != 1 || operands[0].items[0].kind != list {
		return nil
	}
	members := operands[0].items[0].items
	operands[0].items = nil // so that one list cannot fill many sets
	if class == "frozenset" {
		return frozen(set, class, members)
	}
	return &value{kind: set, name: class, mutable: true, items: members}
}
