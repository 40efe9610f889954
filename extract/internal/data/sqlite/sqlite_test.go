package sqlite

import (
	"path/filepath"
	"testing"

	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }

// Small pages give trees of several levels, with overflow pages in leaves and in interior pages.
func TestAgreesWithSQLite(t *testing.T) {
	parttest.NeedTool(t, "sqlite3")
	for _, encoding := range []string{"UTF-8", "UTF-16le", "UTF-16be"} {
		dir := t.TempDir()
		want := parttest.Shell(t, dir, `sqlite3 db "PRAGMA page_size = 512; PRAGMA encoding = '`+encoding+`';
			CREATE TABLE plain(n, text); CREATE TABLE keyed(n PRIMARY KEY, text) WITHOUT ROWID;
			WITH RECURSIVE c(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM c WHERE i < 1200)
			INSERT INTO plain SELECT (i - 9) * (i - 9) * (i - 9) * i * i, 'é' || printf('%.*c', i, 'x') FROM c;
			INSERT INTO keyed SELECT * FROM plain; DELETE FROM plain WHERE rowid > 1000;
			SELECT printf('(%d, %s)', n, char(34) || text || char(34)) FROM plain;
			SELECT printf('(%d, %s)', n, char(34) || text || char(34)) FROM keyed;"`)
		d := parttest.Show(t, Format, parttest.ReadFile(t, filepath.Join(dir, "db")))
		d.Expect(t, "schema", "CREATE TABLE plain(n, text)\n")
		if got := d.Bodies["table plain"] + d.Bodies["table keyed"]; got != string(want) {
			t.Errorf("%s: the rows differ from SQLite's, and start with %.200s", encoding, got)
		}
	}
}

func TestPageThatHoldsItself(t *testing.T) {
	data := parttest.Side(t, Format, "time", 0)
	copy(data[512:], "\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02")
	parttest.Show(t, Format, data).ExpectError(t, "page 2 is used twice")
}
