package macho

import (
	"slices"
	"strings"
	"testing"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func sample(t *testing.T, name string) []byte {
	t.Helper()
	samples := parttest.Samples(t, Format.Name)
	return samples[slices.IndexFunc(samples, func(s parttest.Sample) bool { return s.Case == name })].Sides[0]
}

func dump(t *testing.T, data []byte) *parttest.Dump {
	t.Helper()
	return parttest.Open(t, Format, data, parttest.NewEnv(t, "lib.dylib"))
}

// The same source was linked with the loader's opcodes and with chained fixups.
func TestBothKindsOfFixupGiveTheSameMeaning(t *testing.T) {
	for _, name := range []string{"time", "content"} {
		d := dump(t, sample(t, name))
		if d.Err != nil {
			t.Errorf("%s: %v", name, d.Err)
		}
		for _, want := range [][2]string{
			{"imports", "_imported from any library\n"},
			{"exports", "_counter\n_greeting\n_hook\n_own\n_scale\n_shift\n_start\n"},
			{"functions", "bl imported@plt"},
			{"data", "pointer to imported"},
			{"data", "pointer to shift"},
			{"data", `pointer to "hello, world"`},
		} {
			if !strings.Contains(d.Bodies[want[0]], want[1]) {
				t.Errorf("%s: %s lacks %q:\n%s", name, want[0], want[1], d.Bodies[want[0]])
			}
		}
	}
}

func TestPageHashesAreVerified(t *testing.T) {
	verdict := func(data []byte) part.Row {
		rows := dump(t, data).Rows["code directory"]
		return rows[len(rows)-1]
	}
	data := sample(t, "time")
	if row := verdict(data); row.Fields[0].Role != part.Derived {
		t.Errorf("as linked: %s", row.Text)
	}
	data[2*4096]++
	if row := verdict(data); row.Fields[0].Role != part.BadChecksum || !strings.HasSuffix(row.Text, "wrong from page 2") {
		t.Errorf("with a changed byte: %s", row.Text)
	}
}

func TestCutFileKeepsItsCommands(t *testing.T) {
	d := dump(t, sample(t, "time")[:2000])
	if d.Err == nil || !strings.Contains(d.Err.Error(), "runs past the end at 2000") || !strings.Contains(d.Bodies["load commands"], "LC_UUID") {
		t.Errorf("error %v, commands:\n%s", d.Err, d.Bodies["load commands"])
	}
}

func TestJavaClassIsNotUniversal(t *testing.T) {
	if parttest.Sniff(Universal, []byte("\xca\xfe\xba\xbe\x00\x00\x00\x2d")) {
		t.Error("a class file of Java 1.1 was taken for a universal binary")
	}
}

func FuzzFormats(f *testing.F) { parttest.Fuzz(f, Format, Universal) }
