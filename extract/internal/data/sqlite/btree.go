package sqlite

import (
	"crypto/sha256"
	"fmt"
	"math"
	"strconv"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// Kinds of b-tree page. A table WITHOUT ROWID is stored as an index is.
const (
	indexInterior = 2
	tableInterior = 5
	indexLeaf     = 10
	tableLeaf     = 13
)

const (
	noRowid  = math.MinInt64 // stands for the rowid in a table that has none
	maxDepth = 64            // SQLite itself stops at 20
)

// A walker visits the records of one b-tree in order.
type walker struct {
	*database
	seen  []uint64 // a bit for each page
	visit func(rowid int64, record []string) error
}

func (db *database) walk(root int, visit func(rowid int64, record []string) error) error {
	w := walker{database: db, seen: make([]uint64, db.blob.Size()/int64(db.pageSize)/64+1), visit: visit}
	return w.tree(root, 0)
}

func (w *walker) page(number int) (*cursor.Cursor, error) {
	data, err := part.Read(w.blob, int64(number-1)*int64(w.pageSize), int64(w.pageSize))
	if err != nil {
		return nil, fmt.Errorf("page %d: %w", number, err)
	}
	if w.seen[number/64]&(1<<(number%64)) != 0 {
		return nil, fmt.Errorf("page %d is used twice", number)
	}
	w.seen[number/64] |= 1 << (number % 64)
	return cursor.Big(data[:w.usable]), nil
}

func (w *walker) tree(number, depth int) error {
	c, err := w.page(number)
	if err != nil {
		return err
	}
	if number == 1 {
		c.Bytes(headerSize)
	}
	kind, _, cells, _ := c.U8(), c.U16(), c.U16(), c.Bytes(3)
	interior, last := kind == indexInterior || kind == tableInterior, 0
	if interior {
		last = c.U32()
	} else if kind != indexLeaf && kind != tableLeaf {
		c.Failf("its kind is %d", kind)
	}
	if depth > maxDepth {
		c.Failf("it lies %d levels deep", depth)
	}
	for i, room := c.Count(cells, 2), w.usable; i > 0 && err == nil && c.OK(); i-- {
		cell := c.At(c.U16())
		start := cell.Pos()
		if interior {
			err = w.tree(cell.U32(), depth+1)
		}
		if kind != tableInterior && err == nil {
			err = w.cell(cell, kind)
		}
		if room -= cell.Pos() - start; room < 0 {
			cell.Failf("cells overlap")
		}
	}
	switch {
	case !c.OK():
		return fmt.Errorf("page %d, %w", number, c.Err())
	case err != nil || !interior:
		return err
	}
	return w.tree(last, depth+1)
}

func (w *walker) cell(c *cursor.Cursor, kind int) error {
	size, rowid := varint(c), int64(noRowid)
	most, least := (w.usable-12)*64/255-23, (w.usable-12)*32/255-23
	if kind == tableLeaf {
		rowid, most = varint(c), w.usable-35
	}
	if size < 0 || size > w.blob.Size() {
		c.Failf("a row has %d bytes", size)
		return nil
	}
	if err := limits.Check(limits.ParseBytes, "bytes in a row", size, w.limits.ParseBytes); err != nil {
		return err
	}
	local := int(size)
	if local > most {
		if local = least + (local-least)%(w.usable-4); local > most {
			local = least
		}
	}
	payload := c.Bytes(local)
	for link := c; len(payload) < int(size) && c.OK(); {
		page, err := w.page(link.U32())
		if err != nil {
			return err
		}
		link = page.Sub(4)
		payload = append(payload, page.Bytes(min(page.Left(), int(size)-len(payload)))...)
	}
	record, err := w.record(payload)
	if err != nil {
		c.Failf("in a row, %w", err)
	}
	if !c.OK() {
		return nil // the page reports it
	}
	return w.visit(rowid, record)
}

func varint(c *cursor.Cursor) int64 {
	var v int64
	for range 8 {
		b := c.U8()
		if v = v<<7 | int64(b&0x7f); b < 0x80 {
			return v
		}
	}
	return v<<8 | int64(c.U8())
}

// record returns a row's values as literals.
func (db *database) record(payload []byte) ([]string, error) {
	const maxHeader = 98307 // for the most columns that SQLite can be built for
	c := cursor.Big(payload)
	size := int(varint(c))
	if size > maxHeader {
		c.Failf("the header has %d bytes", size)
	}
	var values []string
	for types := c.Sub(size - c.Pos()); types.More(); {
		values = append(values, db.value(c, varint(types)))
	}
	return values, c.Err()
}

// longBlob is the size from which a blob is shown as its hash.
const longBlob = 256

func (db *database) value(c *cursor.Cursor, serial int64) string {
	switch {
	case serial == 0:
		return "NULL"
	case serial > 0 && serial < 7:
		return strconv.FormatInt(c.Int([...]int{1: 1, 2, 3, 4, 6, 8}[serial]), 10)
	case serial == 7:
		return sheet.Float64(c.Uint(8))
	case serial == 8 || serial == 9:
		return strconv.FormatInt(serial-8, 10)
	case serial < 12:
		c.Failf("a value has type %d", serial)
	}
	data := c.Bytes(int(serial-12) / 2)
	switch {
	case serial%2 == 0 && len(data) >= longBlob:
		return fmt.Sprintf("blob(%d bytes, SHA-256 %x)", len(data), sha256.Sum256(data))
	case serial%2 == 0:
		return fmt.Sprintf("x'%x'", data)
	case db.utf16 != nil:
		return sheet.UTF16(data, db.utf16)
	}
	return strconv.Quote(string(data))
}
