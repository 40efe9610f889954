package pyc

import (
	"encoding/binary"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// This file serves containers that store marshalled objects without a .pyc file's header.

// WithHeader makes a module of a code object that Python 3.minor marshalled. For a release that
// this package does not read, it returns the object as it is.
func WithHeader(code part.Blob, minor int) part.Blob {
	const firstMagic, lastMagic = 3390, 4500
	for magic := firstMagic; magic < lastMagic && minor > 0; magic++ {
		if minorVersion(magic) == minor {
			header := make([]byte, headerSize)
			copy(header, append(binary.LittleEndian.AppendUint16(nil, uint16(magic)), "\r\n"...))
			return part.Concat(part.FromBytes(header), code)
		}
	}
	return code
}

// Release is the Python 3 release of a magic number, or 0.
func Release(magic int) int { return minorVersion(magic) }

// Table reads a marshalled list whose items are pairs of a string and a tuple. It returns each
// item's string and then the values of its tuple, as text.
func Table(c *cursor.Cursor, l limits.Limits) (rows [][]string) {
	u := unmarshaller{Cursor: c, budget: cursor.NewBudget(l)}
	for _, item := range u.object(0).items {
		if len(item.items) != 2 {
			c.Failf("an item of the table is not a pair")
			return nil
		}
		c.Keep(&u.budget, len(item.items[1].items))
		if !c.OK() {
			return nil
		}
		row := []string{string(item.items[0].data)}
		for _, value := range item.items[1].items {
			row = append(row, value.text)
		}
		rows = append(rows, row)
	}
	return rows
}
