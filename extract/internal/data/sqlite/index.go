package sqlite

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"bindiff/internal/part"
)

// columnSums returns a hash for each column of a table or an index, the rowid first. It covers each
// value together with its rowid, in whatever order they lie. An index has the rowid as its last
// column.
func (db *database) columnSums(root int) (sums []uint64, err error) {
	err = db.walk(root, func(rowid int64, record []string) error {
		if last := len(record) - 1; rowid == noRowid && last >= 0 {
			rowid, _ = strconv.ParseInt(record[last], 10, 64)
			record = record[:last]
		}
		sums = append(sums, make([]uint64, max(0, 1+len(record)-len(sums)))...)
		sums[0] += xxh3.HashStringSeed(strconv.FormatInt(rowid, 10), uint64(rowid))
		for i, value := range record {
			sums[1+i] += xxh3.HashStringSeed(value, uint64(rowid))
		}
		return nil
	})
	return sums, err
}

// indexRows says of each column of an index whether it is a full copy of one in its table. Such an
// index follows from the table, and one that stops being so is a difference of its own.
func (db *database) indexRows(root int, table func() ([]uint64, error)) part.Rows {
	return part.Lazy(func() (rows []part.Row, err error) {
		columns, err := table()
		if err != nil {
			return nil, nil //nolint:nilerr // the table's own view reports it
		}
		sums, err := db.columnSums(root)
		for i := 1; i < len(sums); i++ {
			if !slices.Contains(columns, sums[i]) {
				rows = append(rows, part.Row{Text: fmt.Sprintf("column %d is not a full copy of a column of the table", i)})
			}
		}
		return rows, err
	})
}
