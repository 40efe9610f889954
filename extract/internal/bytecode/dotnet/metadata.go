// Package dotnet opens .NET metadata (ECMA-335, partition II): that of an assembly, with its methods'
// IL, and portable PDB files. Every token and heap offset is shown as what it names, so a new method
// or a longer string changes no other row.
package dotnet

import (
	"bytes"
	"fmt"
	"math/bits"
	"slices"

	"bindiff/extract/internal/kit/cursor"
)

const metadataMagic = "BSJB"

// A token names a row: its table in the top byte, and its number, from 1, below. Row 0 is none.
type token uint32

func tokenOf(table, row int) token { return token(table)<<24 | token(row)&0xffffff }
func (t token) table() int         { return int(t >> 24) }
func (t token) row() int           { return int(t & 0xffffff) }

type table struct {
	rows    int // how many this file holds
	indexed int // how many an index has to reach: a PDB refers to rows of its assembly
	widths  []int
	size    int // of a row
	data    []byte
}

// metadata is only read once readMetadata has returned, so its views can run concurrently.
type metadata struct {
	version string
	streams map[string][]byte
	tables  [tableCount]table
	parents map[token]token
	// children are the rows that are shown under a row, in the order of their tables and numbers.
	children map[token][]token
	names    map[token]string
	pdbID    []byte
}

// readMetadata reads the metadata root (II.24.2.1) and all that it leads to.
func readMetadata(data []byte, budget cursor.Budget) (*metadata, error) {
	c := cursor.Little(data)
	if string(c.Bytes(4)) != metadataMagic {
		c.Failf("the metadata does not start with %s", metadataMagic)
	}
	c.Bytes(8) // a version that is always 1.1, and a reserved word
	m := &metadata{version: string(bytes.TrimRight(c.Bytes(c.U32()), "\x00")), streams: map[string][]byte{}}
	c.U16()
	for range c.Count(c.U16(), 12) {
		off, size, name := c.U32(), c.U32(), string(c.CString())
		c.Bytes(-c.Pos() & 3)
		m.streams[name] = c.At(off).Bytes(size)
	}
	if !c.OK() {
		return nil, c.Err()
	}
	for _, step := range [...]func(*cursor.Budget) error{m.readPDBStream, m.readTables, m.link, m.nameRows} {
		if err := step(&budget); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// readCounts reads the number of rows of each table that is present.
func readCounts(c *cursor.Cursor, present uint64) (counts [tableCount]int) {
	for i := range counts {
		if present>>i&1 != 0 {
			counts[i] = c.U32()
		}
		if counts[i] < 0 || counts[i] > token(0xffffffff).row() {
			c.Failf("table %#x has too many rows", i)
		}
	}
	return counts
}

func (m *metadata) readPDBStream(*cursor.Budget) error {
	const idAndEntryPoint = 24
	stream, ok := m.streams["#Pdb"]
	if !ok {
		return nil
	}
	c := cursor.Little(stream)
	m.pdbID = c.Bytes(idAndEntryPoint)
	for i, n := range readCounts(c, c.Uint(8)) {
		m.tables[i].indexed = n
	}
	return inStream("#Pdb", c.Err())
}

func inStream(name string, err error) error {
	if err != nil {
		return fmt.Errorf("stream %s, %w", name, err)
	}
	return nil
}

// readTables reads the stream of tables (II.24.2.6).
func (m *metadata) readTables(budget *cursor.Budget) error {
	const extraWord = 0x40
	stream, ok := m.streams["#~"]
	if !ok {
		stream = m.streams["#-"] // the same, as an editor leaves it
	}
	c := cursor.Little(stream).At(6)
	heapSizes, _, present, _ := c.U8(), c.U8(), c.Uint(8), c.Uint(8)
	for i, n := range readCounts(c, present) {
		m.tables[i].rows, m.tables[i].indexed = n, max(n, m.tables[i].indexed)
	}
	if heapSizes&extraWord != 0 {
		c.U32()
	}
	for i := range m.tables {
		t := &m.tables[i]
		for _, col := range layouts()[i].columns {
			t.widths = append(t.widths, m.width(col, heapSizes))
			t.size += t.widths[len(t.widths)-1]
		}
		if t.rows > 0 && t.size == 0 {
			c.Failf("table %#x is not known", i)
		}
		c.Keep(budget, t.rows)
		t.data = c.Bytes(t.size * c.Count(t.rows, max(t.size, 1)))
	}
	return inStream("#~", c.Err())
}

func tagBits(col column) int { return bits.Len(uint(len(col.targets) - 1)) }

func (m *metadata) width(col column, heapSizes int) int {
	switch col.kind {
	case short:
		return 2
	case long:
		return 4
	case stringIndex, guidIndex, blobIndex:
		return 2 << (heapSizes >> (col.kind - stringIndex) & 1)
	}
	if slices.ContainsFunc(col.targets, func(i int) bool { return m.tables[i].indexed >= 1<<(16-tagBits(col)) }) {
		return 4
	}
	return 2
}

func (m *metadata) has(t token) bool {
	return t.table() < tableCount && t.row() >= 1 && t.row() <= m.tables[t.table()].rows
}

// rows returns the tokens of a table's rows.
func (m *metadata) rows(table int) []token {
	tokens := make([]token, m.tables[table].rows)
	for i := range tokens {
		tokens[i] = tokenOf(table, i+1)
	}
	return tokens
}

// cell returns a column of a row that exists, with a reference as its token.
func (m *metadata) cell(t token, i int) uint32 {
	tab, col := &m.tables[t.table()], &layouts()[t.table()].columns[i]
	data := tab.data[(t.row()-1)*tab.size:]
	for _, width := range tab.widths[:i] {
		data = data[width:]
	}
	var v uint32
	for j, b := range data[:tab.widths[i]] {
		v |= uint32(b) << (8 * j)
	}
	if col.targets == nil {
		return v
	}
	tag, row := int(v&(1<<tagBits(*col)-1)), int(v>>tagBits(*col))
	if tag >= len(col.targets) {
		return uint32(tokenOf(tableCount+tag, row))
	}
	return uint32(tokenOf(col.targets[tag], row))
}

// get is cell by the column's name. A table without that column gives 0, which is none in any heap.
func (m *metadata) get(t token, name string) uint32 {
	i := slices.IndexFunc(layouts()[t.table()].columns, func(col column) bool { return col.name == name })
	if i < 0 {
		return 0
	}
	return m.cell(t, i)
}

// link finds the row that each row is shown under.
func (m *metadata) link(*cursor.Budget) error {
	m.parents, m.children = map[token]token{}, map[token][]token{}
	for table, l := range layouts() {
		for i, col := range l.columns {
			if col.kind != owner && col.kind != run {
				continue
			}
			for _, t := range m.rows(table) {
				if col.kind == owner {
					m.adopt(token(m.cell(t, i)), t)
				} else if err := m.adoptRun(t, i); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (m *metadata) adopt(parent, child token) {
	if _, adopted := m.parents[child]; !adopted && m.has(parent) && m.has(child) {
		m.parents[child] = parent
		m.children[parent] = append(m.children[parent], child)
	}
}

// adoptRun adopts the rows from the one that a column names, up to the one that the next row names.
func (m *metadata) adoptRun(t token, column int) error {
	first := token(m.cell(t, column))
	listed := first.table()
	if pointers := listed - 1; listed < tDocument && m.tables[pointers].rows > 0 { // FieldPtr and its like
		listed = pointers
	}
	end := m.tables[listed].rows + 1
	if m.has(t + 1) {
		next := token(m.cell(t+1, column)).row()
		if next < first.row() {
			return fmt.Errorf("row %d of table %s starts before the last one", t.row()+1, layouts()[t.table()].name)
		}
		end = min(end, next)
	}
	for row := max(first.row(), 1); row < end; row++ {
		child := tokenOf(listed, row)
		if listed != first.table() {
			child = token(m.cell(child, 0))
		}
		m.adopt(t, child)
	}
	return nil
}

// heap returns a cursor into a heap. Reading past its end gives empty values.
func (m *metadata) heap(name string, off uint32) *cursor.Cursor {
	return cursor.Little(m.streams[name]).At(int(off))
}

func (m *metadata) text(off uint32) string { return string(m.heap("#Strings", off).CString()) }

func (m *metadata) blob(off uint32) []byte {
	c := m.heap("#Blob", off)
	return c.Bytes(compressed(c))
}

func (m *metadata) guid(index uint32) string {
	if index == 0 {
		return "none"
	}
	return guidText(m.heap("#GUID", 16*(index-1)).Bytes(16))
}

func guidText(data []byte) string {
	c := cursor.Little(data)
	return fmt.Sprintf("%08X-%04X-%04X-%X-%X", c.Uint(4), c.U16(), c.U16(), c.Bytes(2), c.Bytes(6))
}

// compressed reads an unsigned number of one, two or four bytes (II.23.2).
func compressed(c *cursor.Cursor) int {
	switch first := c.U8(); {
	case first < 0x80:
		return first
	case first < 0xc0:
		return first&0x3f<<8 | c.U8()
	case first < 0xe0:
		return first&0x1f<<24 | c.U8()<<16 | c.U8()<<8 | c.U8()
	}
	c.Failf("a number has no known length")
	return 0
}
