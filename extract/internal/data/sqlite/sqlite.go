// Package sqlite opens SQLite 3 databases (sqlite.org/fileformat2.html): the header, the schema,
// and each table's rows, read from its b-tree a page at a time.
package sqlite

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/extract/internal/kit/sheet"
	"bindiff/internal/limits"
	"bindiff/internal/part"
)

// Format is the SQLite 3 database file.
var Format = part.Format{
	Name:    "sqlite",
	Summary: "SQLite 3 database: header, schema and the rows of each table",
	Sniff:   func(head []byte, _ part.Blob) bool { return bytes.HasPrefix(head, []byte(magic)) },
	Open:    open,
}

const (
	magic      = "SQLite format 3\x00"
	headerSize = 100
	vacuum     = "The rows are the same, but the database reached them by other steps. Run VACUUM as the last step, or create it afresh from sorted statements."
)

type database struct {
	blob             part.Blob
	limits           limits.Limits
	pageSize, usable int
	utf16            binary.ByteOrder // nil for UTF-8
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	header, err := part.Read(blob, 0, headerSize)
	if err != nil {
		return nil, err
	}
	db := &database{blob: blob, limits: env.Limits()}
	opened := &part.Opened{Generator: "SQLite", Parts: []part.Part{
		{Key: "header", Reads: part.Span(0, headerSize), Shows: part.Span(0, headerSize), Rows: part.RowsOf(db.readHeader(header)...)},
	}}
	if db.pageSize&(db.pageSize-1) != 0 || db.usable < 480 {
		return opened, fmt.Errorf("the page size at offset 16 is %d, with %d bytes usable", db.pageSize, db.usable)
	}
	schema, tables, err := db.readSchema()
	opened.Parts = append(append(opened.Parts, part.Part{Key: "schema", Rows: part.RowsOf(schema...)}), tables...)
	if err != nil {
		return opened, err
	}
	pages := part.Span(headerSize, blob.Size()-blob.Size()%int64(db.pageSize)-headerSize)
	opened.Parts = append(opened.Parts, sheet.Layout(env, blob, pages, "pages, with indexes and free space", vacuum))
	return opened, nil
}

func (db *database) readHeader(header []byte) []part.Row {
	c := cursor.Big(header).At(len(magic))
	if db.pageSize = c.U16(); db.pageSize == 1 {
		db.pageSize = 1 << 16
	}
	db.usable = db.pageSize - int(header[20])
	db.utf16 = map[byte]binary.ByteOrder{2: binary.LittleEndian, 3: binary.BigEndian}[header[59]]
	rows := []part.Row{part.Property("page size", part.Encoding, db.pageSize)}
	for _, field := range [...]struct {
		name string
		size int
		role part.Role
	}{
		{"journal mode for writing (2 is WAL)", 1, part.Content}, {"journal mode for reading", 1, part.Content},
		{"reserved bytes", 1, part.Encoding},
		{"payload fractions", 3, part.Encoding}, {"change counter", 4, part.Derived}, {"pages", 4, part.Derived},
		{"first free page", 4, part.Derived}, {"free pages", 4, part.Derived}, {"schema cookie", 4, part.Derived},
		{"schema format", 4, part.Encoding}, {"cache size", 4, part.Content}, {"largest root page", 4, part.Derived},
		{"text encoding", 4, part.Content}, {"user version", 4, part.Plain}, {"incremental vacuum", 4, part.Content},
		{"application ID", 4, part.Content}, {"unused 1", 8, part.Padding}, {"unused 2", 8, part.Padding},
		{"unused 3", 4, part.Padding}, {"version valid for", 4, part.Derived},
	} {
		row := part.Property(field.name, field.role, c.Uint(field.size))
		if field.role == part.Derived {
			row = row.Advise(vacuum)
		}
		rows = append(rows, row)
	}
	const largestRootAt = 52
	rows = append(rows, part.Property("auto-vacuum", part.Content, c.At(largestRootAt).U32() != 0))
	v := c.U32()
	return append(rows, part.Property("SQLite version", part.Producer, fmt.Sprintf("%d.%d.%d", v/1e6, v/1e3%1e3, v%1e3)))
}

// readSchema returns the statements that made the database, and a part for each table and index.
func (db *database) readSchema() (rows []part.Row, tables []part.Part, err error) {
	roots := map[int]bool{0: true, 1: true} // a virtual table has none
	sums := map[string]func() ([]uint64, error){}
	budget := cursor.NewBudget(db.limits)
	err = db.walk(1, func(_ int64, record []string) error {
		if len(record) != 5 {
			return fmt.Errorf("a row of the schema has %d columns", len(record))
		}
		kind, name, sql := unquote(record[0]), unquote(record[1]), unquote(record[4])
		if err := budget.Spend(8 + strings.Count(sql, "\n") + len(sql)/64); err != nil {
			return err
		}
		rows = append(rows, part.Row{Text: fmt.Sprintf("-- %s %s on %s", kind, name, unquote(record[2]))})
		for line := range strings.SplitSeq(sql, "\n") {
			rows = append(rows, part.Row{Text: line})
		}
		root, _ := strconv.Atoi(record[3])
		switch table := sums[unquote(record[2])]; {
		case roots[root]:
		case kind == "table":
			tables = append(tables, part.Part{Key: "table " + name, Command: "sqlite3 {} .dump", Rows: db.tableRows(root, sql)})
			if !strings.Contains(strings.ToUpper(sql), "WITHOUT") { // ROWID: nothing ties its indexes' entries to its rows
				sums[name] = sync.OnceValues(func() ([]uint64, error) { return db.columnSums(root) })
			}
		case kind == "index" && table != nil:
			tables = append(tables, part.Part{Key: "index " + name, Role: part.Content, Rows: db.indexRows(root, table)})
		}
		roots[root] = true
		return nil
	})
	return rows, tables, err
}

func unquote(literal string) string {
	if text, err := strconv.Unquote(literal); err == nil {
		return text
	}
	return literal
}

// tableRows shows a row of a table in a row of text. Where the rowid may be a column, each row has
// it. Otherwise only a gap in the rowids is shown, so that rows inserted in another order are equal.
func (db *database) tableRows(root int, sql string) part.Rows {
	sql = strings.ToUpper(sql)
	aliased := strings.Contains(sql, "PRIMARY") && strings.Contains(sql, "INTEGER")
	return sheet.Stream(func(s *sheet.Sheet) error {
		var last int64
		return db.walk(root, func(rowid int64, record []string) error {
			text := "(" + strings.Join(record, ", ") + ")"
			if rowid != noRowid && (aliased || rowid != last+1) {
				text = "rowid " + strconv.FormatInt(rowid, 10) + " " + text
			}
			last = rowid
			s.Add(text)
			return nil
		})
	})
}
