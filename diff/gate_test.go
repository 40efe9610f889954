package diff_test

import (
	"bytes"
	"debug/elf"
	"slices"
	"strings"
	"testing"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

// checkGate allows a pair's causes and flips one more byte. Unless the verdict is then "different",
// that flip on its own must be allowed too, or be one of the consequences that docs/gate.md lists.
func checkGate(t *testing.T, left, right []byte, causes []string) {
	t.Helper()
	if slices.Contains(causes, "content") || slices.Contains(causes, "file-set") { // these cover whole files
		return
	}
	b, list := newBench(t), allowList(t, strings.Join(causes, " *\n")+" *")
	gate := func(left, right []byte) *report.Report {
		r := b.compare(left, right, diff.DefaultOptions())
		list.Apply(r)
		return r
	}
	r := gate(left, right)
	if unchecked := r.Likely > 0; unchecked == (r.Verdict == report.Allowed) {
		t.Fatalf("with its causes allowed and %d differences that only likely follow, the pair is %s", r.Likely, r.Verdict)
	} else if unchecked {
		return
	}
	for _, at := range offsets(right, *flips/6) {
		flipped := slices.Clone(right)
		if flipped[at] ^= 1 << (at % 8); gate(left, flipped).Verdict == report.Different {
			continue
		}
		for _, f := range gate(right, flipped).Findings {
			if !f.Allowed && !mayFollow(f, causes) {
				t.Errorf("byte %d hides behind %s: %s %+v", at, causes, f.Title, f.Places[0])
			}
		}
	}
}

// mayFollow reports whether a finding is a consequence without its cause, or lies within a value
// that one of the causes covers.
func mayFollow(f report.Finding, causes []string) bool {
	place := f.Places[0]
	switch f.Cause {
	case report.BuildID, report.Compression, report.Serialization:
		return true
	case report.Padding:
		return strings.Contains(f.Title, "formatting") || strings.Contains(place.Detail, "changed length")
	case report.Locale, report.RandomID: // a date respelled, and a PDF's ID, which is made from its date
		return slices.Contains(causes, "timestamp")
	case report.Content:
		ofCode := slices.Contains(place.Path, "methods") || strings.HasPrefix(f.Title, "Line numbers") || strings.HasPrefix(place.Detail, "the same text")
		recompiled := slices.ContainsFunc(causes, func(c string) bool { return c == "code" || c == "link-order" || c == "toolchain" })
		return ofCode && recompiled || strings.HasPrefix(f.Title, "Sizes, offsets or indexes")
	}
	return false
}

func TestGate(t *testing.T) {
	eachSample(t, func(t *testing.T, _ string, s parttest.Sample) { checkGate(t, s.Sides[0], s.Sides[1], s.Causes) })
}

// These bytes are of the kind that usually follows from other changes, but here cannot.
func TestADateDoesNotExplain(t *testing.T) {
	section := func(name string, skip int) func([]byte) int {
		return func(data []byte) int {
			file, err := elf.NewFile(bytes.NewReader(data))
			if err != nil {
				t.Fatal(err)
			}
			s := file.Section(name)
			return int(s.Offset+s.Size) - skip
		}
	}
	last := func(text string, skip int) func([]byte) int {
		return func(data []byte) int { return bytes.LastIndex(data, []byte(text)) + skip }
	}
	peEntry := func(data []byte) int {
		optional := bytes.Index(data, []byte("PE\x00\x00")) + 24
		clear(data[optional+64:][:4]) // the checksum, which most linkers leave out
		return optional + 16
	}
	for name, c := range map[string]struct {
		format string
		at     func(data []byte) int
	}{
		"an entry point":      {"elf", func([]byte) int { return 24 }},
		"an export's address": {"elf", section(".dynsym", 16)},
		"a PE entry point":    {"pe", peEntry},
		"a listed size":       {"changes", last(" 860 ", 1)},
		"a line number":       {"class", last("\x00\x0b\x00\x06", 3)},
		"a letter":            {"sphinx-inventory", last("Sphinx", 2)},
	} {
		samples := parttest.Samples(t, c.format)
		sides := samples[slices.IndexFunc(samples, func(s parttest.Sample) bool { return s.Case == "time" })].Sides
		sides[1][c.at(sides[1])] ^= 1
		t.Run(name, func(t *testing.T) {
			expect(t, newBench(t).compare(sides[0], sides[1], diff.DefaultOptions()), "content timestamp")
		})
	}
}

func TestAnIndexFollowsOnlyFromItsTable(t *testing.T) {
	parttest.NeedTool(t, "sqlite3")
	const databases = `
make() { sqlite3 $1/db "CREATE TABLE t(id INTEGER PRIMARY KEY, name UNIQUE, built); CREATE INDEX i ON t(built, id);
  CREATE INDEX e ON t(trim(built)); CREATE INDEX p ON t(built) WHERE id > 1;
  INSERT INTO t VALUES (1, 'first', '2024-01-01'), (2, 'second', '$2')"; }
make a 2023-11-14 && make b 2024-12-17
`
	expect(t, compareScripted(t, databases, "db", diff.DefaultOptions()), "timestamp")
	const damage = `printf S | dd of=b/db conv=notrunc status=none bs=1 seek=$(grep -abo second b/db | tail -1 | cut -d: -f1)`
	expect(t, compareScripted(t, databases+damage, "db", diff.DefaultOptions()), "content timestamp", "column 1 is not a full copy")
}

func TestTitlesFitTheFormat(t *testing.T) {
	for sample, title := range map[string]string{
		"class/code": "Bytecode differs in ", "dex/code": "Bytecode differs in ", "wasm/code": "Bytecode differs in ",
		"elf/code": "Machine code differs in ", "json/formatting": "The formatting differs", "xml/formatting": "The formatting differs",
	} {
		format, name, _ := strings.Cut(sample, "/")
		samples := parttest.Samples(t, format)
		sides := samples[slices.IndexFunc(samples, func(s parttest.Sample) bool { return s.Case == name })].Sides
		if found := newBench(t).compare(sides[0], sides[1], diff.DefaultOptions()).Findings; len(found) != 1 || !strings.HasPrefix(found[0].Title, title) {
			t.Errorf("%s: got %+v", sample, found)
		}
	}
}

func TestANewImportFollowsFromTheCodeThatCallsIt(t *testing.T) {
	parttest.NeedTool(t, "gcc")
	expect(t, compareScripted(t, `
build() { echo "int getuid(void), getgid(void); int id(void) { return getuid() $2; }" | gcc -xc -O1 -shared -fPIC -s -o $1/lib.so -; }
build a '+ 1' && build b '+ getgid()'`, "lib.so", diff.DefaultOptions()), "code", "getgid")
}

func TestSwappedInstructionsAreCode(t *testing.T) {
	parttest.NeedTool(t, "python3")
	expect(t, compareScripted(t, `
build() { (cd $1 && echo "def f(a, b): return $2" >m.py && touch -d @0 m.py && python3 -m compileall -qb m.py); }
build a 'a - b' && build b 'b - a'`, "m.pyc", diff.DefaultOptions()), "code")
}
