package android

import (
	"fmt"
	"strings"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/part"
)

// debugOperands lists the operands of each opcode in a debug_info_item: u is unsigned, i signed, s a
// string and t a type. The higher opcodes have none.
var debugOperands = [...]string{1: "u", 2: "i", 3: "ust", 4: "usts", 5: "u", 6: "u", 9: "s"}

// writeDebugInfo writes a row for each method that has line numbers or names of variables.
func (d *dex) writeDebugInfo(s *sheet.Sheet, methods []method, keys []string) error {
	c := d.file.Fork()
	shared := map[int]string{} // R8 gives many methods one item
	room := c.At(0).Left()
	for i, m := range methods {
		if m.code == 0 {
			continue
		}
		off := c.At(m.code + 8).U32()
		if off == 0 {
			continue
		}
		if _, seen := shared[off]; !seen {
			item := c.At(off)
			shared[off] = sheet.Abridge(d.debugItem(item), 200)
			if room -= item.Pos() - off; room < 0 {
				c.Failf("items of debug information overlap")
			}
		}
		if !c.OK() {
			break
		}
		s.Put(part.Property(keys[i], part.DebugInfo, shared[off]))
	}
	return c.Err()
}

// debugItem spells a debug_info_item with its indexes resolved.
func (d *dex) debugItem(c *cursor.Cursor) string {
	var text strings.Builder
	operand := func(kind rune) {
		switch kind {
		case 'u':
			fmt.Fprint(&text, ":", c.Uleb())
		case 'i':
			fmt.Fprint(&text, ":", c.Sleb())
		case 's':
			fmt.Fprintf(&text, ":%.100s", d.str(c, int(uint32(c.Uleb()-1))))
		case 't':
			fmt.Fprintf(&text, ":%.100s", d.typeName(c, int(uint32(c.Uleb()-1))))
		}
	}
	fmt.Fprintf(&text, "line %d, parameters", c.Uleb())
	for range c.Count(int(c.Uleb()), 1) {
		operand('s')
	}
	text.WriteString(", steps")
	for op := c.U8(); op != 0 && c.OK(); op = c.U8() {
		if fmt.Fprintf(&text, " %02x", op); op < len(debugOperands) {
			for _, kind := range debugOperands[op] {
				operand(kind)
			}
		}
	}
	return text.String()
}
