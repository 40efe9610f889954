package wasm

import (
	"fmt"
	"strconv"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// longestName bounds a name or a signature that instructions repeat.
const longestName = 1024

func readName(c *cursor.Cursor) string { return string(c.Bytes(int(c.Uleb()))) }

// each calls read for each element of a vector.
func each(c *cursor.Cursor, read func(i int)) {
	for i, n := 0, c.Count(int(c.Uleb()), 1); i < n && c.OK(); i++ {
		read(i)
	}
}

// keepEach is each for elements that the module keeps something of.
func (m *module) keepEach(c *cursor.Cursor, read func(i int)) {
	each(c, func(i int) {
		c.Keep(&m.budget, 1)
		read(i)
	})
}

func valueType(c *cursor.Cursor) string { return finishType(c, c.Sleb()) }

// finishType names the value type that starts with code.
func finishType(c *cursor.Cursor, code int64) string {
	const ref, refNull = -0x1c, -0x1d
	switch {
	case code < 0 && code >= -5:
		return [...]string{"i32", "i64", "f32", "f64", "v128"}[-1-code]
	case code == -0x10:
		return "funcref"
	case code == -0x11:
		return "externref"
	case code == ref:
		return fmt.Sprintf("(ref %d)", c.Sleb())
	case code == refNull:
		return fmt.Sprintf("(ref null %d)", c.Sleb())
	}
	return fmt.Sprintf("(type %d)", code)
}

func valueTypes(c *cursor.Cursor) string {
	var types strings.Builder
	each(c, func(int) { types.WriteString(" " + valueType(c)) })
	return "(" + strings.TrimPrefix(types.String(), " ") + ")"
}

func (m *module) signature(index uint64) string {
	if index < uint64(len(m.types)) {
		return m.types[index]
	}
	return "type " + strconv.FormatUint(index, 10)
}

// readTypes reads function types, and reports whether there were no others.
func (m *module) readTypes(c *cursor.Cursor) bool {
	var types []string
	m.keepEach(c, func(int) {
		if c.U8() != 0x60 {
			c.Failf("not a function type")
		}
		types = append(types, sheet.Abridge(valueTypes(c)+" -> "+valueTypes(c), longestName))
	})
	if c.OK() {
		m.types = types
	}
	return c.OK()
}

// readLimits reads the size of a table or a memory.
func readLimits(c *cursor.Cursor) string {
	flags := c.U8()
	text := fmt.Sprintf("flags %d, min %d", flags, c.Uleb())
	if flags&1 != 0 {
		text += fmt.Sprintf(", max %d", c.Uleb())
	}
	return text
}

// Kinds of import and export.
const (
	kindFunction = iota
	kindTable
	kindMemory
	kindGlobal
	kindTag
)

func (m *module) readImports(c *cursor.Cursor) {
	m.keepEach(c, func(int) {
		name, text := strings.ReplaceAll(readName(c), ".", `\.`)+"."+readName(c), ""
		switch kind := c.U8(); kind {
		case kindFunction:
			text, m.imported = "func "+m.signature(c.Uleb()), append(m.imported, sheet.Abridge(name, longestName))
		case kindTable:
			text = "table " + valueType(c) + ", " + readLimits(c)
		case kindMemory:
			text = "memory " + readLimits(c)
		case kindGlobal:
			text = fmt.Sprintf("global %s, mutable %d", valueType(c), c.U8())
		case kindTag:
			text = fmt.Sprintf("tag %d %s", c.U8(), m.signature(c.Uleb()))
		default:
			c.Failf("unknown kind %d of import", kind)
		}
		m.rows = append(m.rows, part.Row{Text: "import " + name + ": " + text})
	})
}

// declare adds a record that read writes from the bytes at c, and skips those.
func (m *module) declare(key string, c *cursor.Cursor, read func(*sink, *cursor.Cursor)) {
	start := c.Fork()
	read(&sink{module: m}, c)
	m.declarations = append(m.declarations, entry{key: key, write: func(k *sink) error {
		c := start.Fork()
		k.word(key + ":")
		if read(k, c); len(k.row) > 0 {
			k.endRow()
		}
		return c.Err()
	}})
}

func (m *module) readExports(c *cursor.Cursor) {
	m.keepEach(c, func(int) {
		name := sheet.Abridge(readName(c), longestName)
		if target := c.Fork(); target.U8() == kindFunction {
			m.exported[target.Uleb()] = name
		}
		m.declare("export "+name, c, func(k *sink, c *cursor.Cursor) {
			if kind := c.U8(); kind == kindFunction {
				k.function(c.Uleb())
			} else {
				k.word(fmt.Sprintf("kind %d, index %d", kind, c.Uleb()))
			}
		})
	})
}

func writeGlobal(k *sink, c *cursor.Cursor) {
	k.word(fmt.Sprintf("%s, mutable %d,", valueType(c), c.U8()))
	k.expression(c)
}

// writeElements writes a segment that fills a table, a row an element.
func writeElements(k *sink, c *cursor.Cursor) {
	const passive, explicit, expressions = 1, 2, 4
	flags := c.Uleb()
	if k.unsigned(flags); flags&passive == 0 {
		if flags&explicit != 0 {
			k.unsigned(c.Uleb())
		}
		k.expression(c)
	}
	if flags&(passive|explicit) != 0 {
		k.word(valueType(c))
	}
	each(c, func(int) {
		if k.endRow(); flags&expressions != 0 {
			k.expression(c)
		} else {
			k.function(c.Uleb())
		}
	})
}

// readData returns the extents of the segments' contents. It adds a row for where each goes.
func (m *module) readData(c *cursor.Cursor) (contents []part.Extent) {
	start := c.Pos()
	m.keepEach(c, func(i int) {
		const passive, explicitMemory = 1, 2
		flags, memory, address := c.Uleb(), uint64(0), sink{module: m}
		if flags == explicitMemory {
			memory = c.Uleb()
		}
		if flags != passive {
			address.expression(c)
		}
		size := int(c.Uleb())
		name := fmt.Sprintf("  segment %d", i)
		m.rows = append(m.rows, part.Keyed(name).Add(name+": ").
			Mark(part.Content, fmt.Sprintf("flags %d, memory %d", flags, memory)).Add(", at ").
			MarkField(part.Field{Role: part.Derived, Address: true}, string(address.row)).Add(", size ").
			MarkField(part.Field{Role: part.Derived, Address: true}, strconv.Itoa(size)))
		m.layout = append(m.layout, c.Since(start))
		start = c.Pos()
		c.Bytes(size)
		contents, start = append(contents, c.Since(start)), c.Pos()
	})
	m.layout = append(m.layout, c.Since(start))
	return contents
}

// readNames reads the names of functions. It returns the extents of the other subsections.
func (m *module) readNames(c *cursor.Cursor) (others []part.Extent) {
	const functionNames = 1
	for ; c.More(); c.Keep(&m.budget, 1) {
		start, id := c.Pos(), c.U8()
		sub := c.Sub(int(c.Uleb()))
		if id != functionNames {
			others = append(others, c.Since(start))
			continue
		}
		m.keepEach(sub, func(int) {
			index := sub.Uleb()
			m.names[index] = sheet.Abridge(readName(sub), longestName)
		})
		m.layout = append(m.layout, sub.Since(start))
	}
	return others
}

func (m *module) readProducers(c *cursor.Cursor) (rows []part.Row) {
	each(c, func(int) {
		field := sheet.Abridge(readName(c), longestName)
		m.keepEach(c, func(int) { rows = append(rows, part.Property(field+" "+readName(c), part.Producer, readName(c))) })
	})
	return rows
}
