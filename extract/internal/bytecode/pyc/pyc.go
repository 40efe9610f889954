// Package pyc opens compiled Python modules: the header of PEP 552, and the marshalled code
// objects of CPython 3.7 and later.
package pyc

import (
	"encoding/binary"
	"fmt"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// Format is the compiled Python module.
var Format = part.Format{
	Name:    "pyc",
	Summary: "Python bytecode, 3.7 and later: header, code objects with operands resolved",
	Sniff:   sniff,
	Open:    open,
}

const headerSize = 16

// minorVersion is the Python 3 release that a magic number belongs to, or 0. From 3.11 on, each
// release has 50 numbers.
func minorVersion(magic int) int {
	switch {
	case magic < 3390 || magic >= 4500:
		return 0
	case magic < 3400:
		return 7
	case magic < 3420:
		return 8
	case magic < 3430:
		return 9
	case magic < 3450:
		return 10
	}
	return 11 + (magic-3450)/50
}

func sniff(head []byte, _ part.Blob) bool {
	return len(head) > headerSize && string(head[2:4]) == "\r\n" && head[headerSize]&^flagRef == 'c' &&
		minorVersion(int(binary.LittleEndian.Uint16(head))) != 0
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	data, err := part.ReadAll(blob, env)
	if err != nil {
		return nil, err
	}
	c := cursor.Little(data)
	minor, header := readHeader(c)
	opened := &part.Opened{Generator: fmt.Sprintf("Python 3.%d", minor), Code: part.VirtualMachine, Parts: []part.Part{
		{Key: "header", Reads: part.Span(0, headerSize), Shows: part.Span(0, headerSize), Rows: part.RowsOf(header...)},
	}}
	u := unmarshaller{Cursor: c, minor: minor, budget: cursor.NewBudget(env.Limits())}
	top := u.object(0)
	if !c.OK() {
		return opened, c.Err()
	}
	m := newModule(top, minor)
	body := []part.Extent{c.Since(headerSize)}
	all := append(part.Span(0, 2), body...) // the version decides what the bytes mean
	opened.Parts = append(opened.Parts,
		part.Part{Key: "source file", Reads: body, Rows: part.RowsOf(m.sourceRow())},
		part.Part{Key: "code", Reads: all, Records: func() (*part.Records, error) {
			table, err := sheet.Table(env, part.Table{Key: "code objects", Noun: "code object", Display: part.Separate}, m.names, m.write)
			return &part.Records{Tables: []part.Table{table}}, err
		}},
		part.Part{Key: "line numbers", Reads: body, Rows: sheet.Rows(env, m.writeLines)},
		sheet.Encoded(env, blob, body, "marshal reference flags and numbering"),
	)
	return opened, nil
}

func readHeader(c *cursor.Cursor) (minor int, rows []part.Row) {
	magic, _, flags := c.U16(), c.U16(), c.U32()
	minor = minorVersion(magic)
	rows = []part.Row{
		part.Property("magic", part.Producer, fmt.Sprintf("%d (Python 3.%d)", magic, minor)),
		part.Property("flags", part.Producer, fmt.Sprintf("%#x", flags)).
			Advise("One build checks sources by time and the other by hash. Pass the same --invalidation-mode to compileall."),
	}
	if flags&1 != 0 {
		return minor, append(rows, part.Property("source hash", part.Derived, fmt.Sprintf("%x", c.Bytes(8))).
			Advise("The source files differ in something that compiles to nothing, such as a comment."))
	}
	return minor, append(rows,
		part.Property("source time", part.Timestamp, sheet.Time(int64(c.Uint(4)))).
			Advise("Set SOURCE_DATE_EPOCH, or pass --invalidation-mode checked-hash to compileall, so that the source's hash is recorded and not its time."),
		part.Property("source size", part.Derived, c.U32()))
}
