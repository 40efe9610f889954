package macho

import (
	"fmt"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/program"
)

// exportTrie reads the exported names. A node holds an optional export, and edges that each add
// text to the name.
func (l *linker) exportTrie(c *cursor.Cursor) {
	type node struct {
		name string
		off  uint64
	}
	// A name is stored once but held for each node below it; real tries stay far under this.
	nodes, text := c.Left(), 64*int64(c.Left())
	for stack := []node{{}}; len(stack) > 0 && c.OK(); {
		next := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		at := c.At(int(next.off))
		if size := at.Uleb(); size != 0 {
			l.export(at.Sub(int(size)), next.name)
		}
		for range at.U8() {
			child := node{next.name + string(at.CString()), at.Uleb()}
			if nodes, text = nodes-1, text-int64(len(child.name)); nodes < 0 || text < 0 {
				at.Failf("the trie loops")
				return
			}
			stack = append(stack, child)
		}
	}
}

func (l *linker) export(c *cursor.Cursor, name string) {
	const kindMask, absolute, reexport = 3, 2, 8
	switch flags := c.Uleb(); {
	case flags&reexport != 0:
		l.exports[name] = fmt.Sprintf(" re-exported from %s %s", l.library(int(c.Uleb())), c.CString())
	case flags&kindMask == absolute:
		l.exports[name] = fmt.Sprintf(" = %#x", c.Uleb())
	default:
		l.image.AddExport(sourceName(name), l.base+c.Uleb())
		if l.exports[name] = ""; flags != 0 {
			l.exports[name] = fmt.Sprintf(" with flags %#x", flags)
		}
	}
}

// functionStarts reads the distance from each function to the next, which a stripped file keeps.
func (l *linker) functionStarts(c *cursor.Cursor) {
	for addr := l.base; c.More(); {
		distance := c.Uleb()
		if distance == 0 {
			return
		}
		addr += distance
		l.image.AddSymbol(addr, "", program.MadeUp)
	}
}
