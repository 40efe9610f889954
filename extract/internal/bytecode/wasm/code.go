package wasm

import (
	"encoding/hex"
	"strconv"

	"github.com/zeebo/xxh3"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// A sink takes the rows of a record, to hash them or to show them.
type sink struct {
	*module
	row []byte

	hash *xxh3.Hasher // when hashing
	refs []part.Ref

	s    *sheet.Sheet // when showing
	name func(part.Ref) string
}

// An entry is a record, and writes itself.
type entry struct {
	key   string
	size  int
	write func(*sink) error
}

func (k *sink) word(text string) {
	if len(k.row) > 0 {
		k.row = append(k.row, ' ')
	}
	k.row = append(k.row, text...)
}

func (k *sink) unsigned(v uint64) { k.row = strconv.AppendUint(append(k.row, ' '), v, 10) }

func (k *sink) endRow() {
	if k.s != nil {
		k.s.Add(string(k.row))
	} else if k.hash != nil {
		_, _ = k.hash.Write(append(k.row, '\n'))
	}
	k.row = k.row[:0]
}

// function writes an import's name, or a reference to one of the module's own functions.
func (k *sink) function(index uint64) {
	own := index - uint64(len(k.imported))
	switch {
	case index < uint64(len(k.imported)):
		k.word(k.imported[index])
	case own >= uint64(len(k.bodies)):
		k.unsigned(index)
	case k.s != nil:
		k.word(k.name(part.Ref{Index: int32(own)}))
	default:
		k.refs = append(k.refs, part.Ref{Index: int32(own)})
	}
}

// expression writes instructions up to the end of a constant expression, in the current row.
func (k *sink) expression(c *cursor.Cursor) {
	for c.OK() && c.At(c.Pos()).U8() != opEnd {
		k.instruction(c)
	}
	c.U8()
}

// body writes a function. From an instruction that it does not know, it writes hex.
func (k *sink) body(signature string, c *cursor.Cursor) {
	k.word("func " + signature)
	k.endRow()
	for range c.Count(int(c.Uleb()), 2) {
		k.word("locals")
		k.unsigned(c.Uleb())
		k.word(valueType(c))
		k.endRow()
	}
	for rest := c.Fork(); c.More(); {
		start := c.Pos()
		if k.instruction(c); !c.OK() {
			k.word("undecoded " + hex.EncodeToString(rest.At(start).Rest()))
		}
		k.endRow()
	}
}

func (k *sink) instruction(c *cursor.Cursor) {
	op, sub := c.U8(), uint64(0)
	if op >= prefixGC {
		sub = c.Uleb()
	}
	found, ok := lookUp(op, sub)
	if !ok {
		c.Failf("unknown opcode %#x", op)
	}
	if k.word(found.name); found.numbered {
		k.unsigned(sub)
	}
	for _, kind := range []byte(found.immediates) {
		k.immediate(c, kind)
	}
}

func (k *sink) immediate(c *cursor.Cursor, kind byte) {
	const emptyBlock, hasMemory = -64, 0x40
	switch kind {
	case 'u':
		k.unsigned(c.Uleb())
	case 's':
		k.row = strconv.AppendInt(append(k.row, ' '), c.Sleb(), 10)
	case 'f':
		k.function(c.Uleb())
	case 't':
		k.word(k.signature(c.Uleb()))
	case 'b':
		if v := c.Sleb(); v >= 0 {
			k.word(k.signature(uint64(v)))
		} else if v != emptyBlock {
			k.word(finishType(c, v))
		}
	case 'm':
		align := c.Uleb()
		if k.unsigned(align); align&hasMemory != 0 {
			k.unsigned(c.Uleb())
		}
		k.unsigned(c.Uleb())
	case 'B':
		for range c.Count(int(c.Uleb())+1, 1) {
			k.unsigned(c.Uleb())
		}
	case 'V':
		k.word(valueTypes(c))
	case 'C':
		for range c.Count(int(c.Uleb()), 2) {
			clause := c.Uleb()
			if k.unsigned(clause); clause < 2 { // names a tag
				k.unsigned(c.Uleb())
			}
			k.unsigned(c.Uleb())
		}
	case 'x':
		k.word(hex.EncodeToString(c.Bytes(16)))
	default:
		k.word("0x" + strconv.FormatUint(c.Uint(int(kind-'0')), 16))
	}
}

// table hashes entries, and completes the table that holds them.
func (m *module) table(env part.Env, table part.Table, entries []entry) part.Table {
	table.Len = len(entries)
	table.Record = func(i int) part.Record {
		k := sink{module: m, hash: xxh3.New()}
		_ = entries[i].write(&k) // the rows report it
		return part.Record{Key: entries[i].key, Digest: k.hash.Sum64(), Place: uint64(i), Refs: k.refs, Size: int64(entries[i].size)}
	}
	table.Title = func(i int) string {
		if entries[i].key == "" {
			return table.Noun + " " + strconv.Itoa(len(m.imported)+i)
		}
		return entries[i].key
	}
	table.Rows = func(i int, name func(part.Ref) string) part.Rows {
		return sheet.Rows(env, func(s *sheet.Sheet) error { return entries[i].write(&sink{module: m, s: s, name: name}) })
	}
	return table
}

func (m *module) records(env part.Env) *part.Records {
	keys := make([]string, len(m.bodies))
	for i := range keys {
		if keys[i] = m.names[uint64(len(m.imported)+i)]; keys[i] == "" {
			keys[i] = m.exported[uint64(len(m.imported)+i)]
		}
	}
	functions := make([]entry, len(m.bodies))
	for i, body := range m.bodies {
		functions[i] = entry{key: keys[i], size: body.Left(), write: func(k *sink) error {
			signature := "of unknown type"
			if i < len(m.functionTypes) {
				signature = m.signature(m.functionTypes[i])
			}
			k.body(signature, body.Fork())
			return nil
		}}
	}
	return &part.Records{Tables: []part.Table{
		m.table(env, part.Table{Key: "functions", Noun: "function", Role: part.Code, Reordered: part.CodeOrder, Display: part.Separate, Unit: part.Instruction}, functions),
		m.table(env, part.Table{Key: "declarations", Noun: "declaration"}, m.declarations),
	}}
}
