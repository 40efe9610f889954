package serial

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Pickle, Storable, OCaml) }

// Each value differs from the others in a way that a program can tell, and is the same in every protocol.
func TestPicklesReadAsTheirValues(t *testing.T) {
	parttest.NeedTool(t, "python3")
	dir := t.TempDir()
	count := bytes.Count(parttest.Shell(t, dir, `python3 - <<'END'
import collections, pickle
shared, ring = [1], []
ring.append((ring,))
values = [1, 1.0, True, "1", b"1", "1\n", "1\0", -0.0, 0.0, 2**64, -2**64, [1], (1,), {1}, frozenset({1}), {1: 1}, {1: 2}, {2: 1},
    [shared, shared], [[1], [1]], ring, [([],)], ("a", "b"), ("b", "a"), collections.OrderedDict(a=1, b=2), collections.OrderedDict(b=2, a=1), len, abs]
for i, value in enumerate(values):
    for protocol in 3, 4, 5:
        open(f"{i}.{protocol}", "wb").write(pickle.dumps([value], protocol))
    print(i)
END`), []byte("\n"))
	seen := map[string]int{}
	for i := range count {
		read := func(protocol int) string {
			d := parttest.Show(t, Pickle, parttest.ReadFile(t, filepath.Join(dir, fmt.Sprintf("%d.%d", i, protocol))))
			d.Expect(t, "values", "list")
			return d.Bodies["values"]
		}
		view := read(5)
		if other, ok := seen[view]; ok {
			t.Errorf("values %d and %d both read\n%s", other, i, view)
		}
		if seen[view] = i; read(3) != view || read(4) != view {
			t.Errorf("value %d reads\n%s\n%s\n%s", i, read(3), read(4), view)
		}
	}
}

func TestDroppedCallStaysInSight(t *testing.T) {
	parttest.Show(t, Pickle, []byte("\x80\x02cos\ngetcwd\n)R0N.")).Expect(t, "values", "discarded\n  call os:getcwd\n", "None\n")
}

func TestPickleAmongOtherDataIsNotOne(t *testing.T) {
	if parttest.Sniff(Pickle, []byte("\x80\x02N.\x00\xff raw array.")) {
		t.Error("it is recognised")
	}
}

func TestStorableInBothByteOrders(t *testing.T) {
	parttest.NeedTool(t, "perl")
	dir := t.TempDir()
	parttest.Shell(t, dir, `perl -MStorable=store,nstore -e 'sub H::STORABLE_freeze { ("abc", [7]) }
		my $ring = {}; $ring->{self} = $ring;
		my $d = [bless({}, "H"), bless([], "C"), bless([], "C"), $ring, qr/a/i, {"\x{100}" => -70000}, \undef];
		store($d, "native"); nstore($d, "network")'`)
	for _, name := range []string{"native", "network"} {
		parttest.Show(t, Storable, parttest.ReadFile(t, filepath.Join(dir, name))).Expect(t, "values",
			"  ref frozen H\n    type: 2\n    data: \"abc\"\n    refers to: array\n      7\n", "  ref blessed C array()\n  ref blessed C array()\n",
			"  ref hash #1\n    \"self\": ref see hash #1\n", `regexp/i"a"`, `"Ā": -70000`)
	}
}

func marshalled(body string) []byte {
	return append(append(binary.BigEndian.AppendUint32([]byte(marshalPrefix+"\xbe"), uint32(len(body))), make([]byte, 12)...), body...)
}

func TestLongListDoesNotNest(t *testing.T) {
	const length = 50_000
	d := parttest.Show(t, OCaml, marshalled(strings.Repeat("\xa0\x41", length)+"\x40"))
	if d.Expect(t, "values", "block0\n  1\n  1\n", "  1\n  then 0\n"); len(d.Rows["values"]) != length+2 {
		t.Errorf("%d rows", len(d.Rows["values"]))
	}
}

func TestDeepValueContinuesAtTheMargin(t *testing.T) {
	d := parttest.Show(t, OCaml, marshalled(strings.Repeat("\x91", 100)+"\x23end"))
	d.Expect(t, "values", "0: see block1 #1\n", "\nblock1 #2\n", `block1(0: "end")`)
}

// OCaml 5 compresses values, and then counts references from the first object.
func TestCompressedMarshal(t *testing.T) {
	const body = "\xb0\x21a\x21b\x04\x01"
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	packed := encoder.EncodeAll([]byte(body), nil)
	header := append([]byte(marshalPrefix+"\xbd\x0a"), byte(len(packed)), byte(len(body)), 3, 0, 0)
	parttest.Show(t, OCaml, append(header, packed...)).Expect(t, "values", `block0(0: "a", 1: "b", 2: "a")`)
	parttest.Show(t, OCaml, marshalled(body)).Expect(t, "values", `block0(0: "a", 1: "b", 2: "b")`)
}

func TestBlockLargerThanItsFile(t *testing.T) {
	parttest.Show(t, OCaml, marshalled("\x08\xff\xff\xfc\x00\x40")).ExpectError(t, "do not fit")
}

func TestTypedTreeNamesItsFolderAndImports(t *testing.T) {
	d := parttest.Show(t, OCaml, parttest.Side(t, OCaml, "path-cmt", 0))
	if got := d.Marked("values", part.BuildPath); len(got) != 1 || got[0] != "/tmp/build/first" {
		t.Errorf("build folders: %q", got)
	}
	if got := strings.Join(d.Marked("values", part.BuildID), " "); d.Opened.ID == "" || !strings.Contains(got, d.Opened.ID) {
		t.Errorf("the digest %q is not among %s", d.Opened.ID, got)
	}
}
