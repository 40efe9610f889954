package rdata

import (
	"path/filepath"
	"slices"
	"testing"

	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Object, Database) }

func TestObjects(t *testing.T) {
	parttest.Show(t, Object, parttest.Side(t, Object, "time", 0)).Expect(t, "objects",
		"$built: double 2023-11-14 22:13:20.25 UTC\n", `$word: character "hello"`, "symbol compact_intseq", "$e: environment #1\n",
		"y: double 2\n", "body: bytecode\n", "$m: double\n    1.5\n    NA\n    3\n    4\n    attribute dim: integer\n")
}

func TestDatabaseIsNamedByItsIndex(t *testing.T) {
	for _, name := range []string{"time", "content"} { // zlib and LZMA2
		d := parttest.Show(t, Database, parttest.Side(t, Database, name, 0))
		d.Expect(t, "object 1", "hello")
	}
	env := parttest.NewEnv(t, "db.rdb")
	env.Siblings = map[string][]byte{"db.rdx": parttest.ReadFile(t, filepath.Join(parttest.Root(t), "testdata/formats/rdb/time/a.rdx"))}
	if d := parttest.Open(t, Database, parttest.Side(t, Database, "time", 0), env); !slices.Equal(d.Labels, []string{"a", "built", "z"}) {
		t.Errorf("the objects are %q", d.Labels)
	}
}

func TestLengthBeyondTheFile(t *testing.T) {
	const file = "X\n\x00\x00\x00\x02\x00\x04\x02\x02\x00\x02\x03\x00" + "\x00\x00\x00\x13\x7f\xff\xff\xff"
	parttest.Show(t, Object, []byte(file)).ExpectError(t, "at offset 22: 2147483647 items")
}
