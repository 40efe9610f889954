package pe

import (
	"bytes"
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

func open(t *testing.T, data []byte) *parttest.Dump {
	t.Helper()
	return parttest.Open(t, Format, data, parttest.NewEnv(t, "lib.dll"))
}

func roleOf(t *testing.T, d *parttest.Dump, view, key string) part.Role {
	t.Helper()
	i := slices.IndexFunc(d.Rows[view], func(row part.Row) bool { return row.Key == key })
	if i < 0 {
		t.Fatalf("%s has no row %q:\n%s", view, key, d.Bodies[view])
	}
	return d.Rows[view][i].Fields[0].Role
}

func TestViews(t *testing.T) {
	d := open(t, sample(t, "time"))
	if d.Err != nil {
		t.Error(d.Err)
	}
	for view, want := range map[string]string{
		"headers":            "time stamp: 2023-11-14 22:13:20\n",
		"debug directory":    "-4C4C-44205044422E\nPDB age: 1\nPDB path: lib.pdb\n",
		"import table":       "dep.dll\n  imported\n",
		"export table":       "name: lib.dll\nscale @1\nstart @2\n",
		"resource table":     "RCDATA/NOTICE/1033\n",
		"RCDATA/NOTICE/1033": "text",
		"functions":          "imported@got",
	} {
		if !strings.Contains(d.Bodies[view], want) {
			t.Errorf("%s lacks %q:\n%s", view, want, d.Bodies[view])
		}
	}
}

// lld-link wrote the one checksum and osslsigncode the other.
// A split debug file keeps the headers of sections and directories whose bytes it lacks.
func TestSplitDebugFileIsNotDamaged(t *testing.T) {
	parttest.NeedTool(t, "clang")
	split := parttest.Shell(t, t.TempDir(), `echo '__declspec(dllexport) int n, *p = &n; int start(void) { return *p; }' >lib.c
clang -target x86_64-windows-gnu -g -c lib.c
ld -m i386pep --shared -e start -o lib.dll lib.o
objcopy --only-keep-debug lib.dll lib.debug; cat lib.debug`)
	open(t, split).Expect(t, "DWARF units", "lib.c")
}

func TestChecksumIsVerified(t *testing.T) {
	for _, name := range []string{"time", "signature"} {
		data := sample(t, name)
		if role := roleOf(t, open(t, data), "headers", "checksum"); role != part.Derived {
			t.Errorf("%s: a right checksum has role %d", name, role)
		}
		data[len(data)-1]++
		if role := roleOf(t, open(t, data), "headers", "checksum"); role != part.BadChecksum {
			t.Errorf("%s: a wrong checksum has role %d", name, role)
		}
	}
}

func TestReproducibleStampIsNoTime(t *testing.T) {
	if role := roleOf(t, open(t, sample(t, "content")), "headers", "time stamp"); role != part.BuildID {
		t.Errorf("with /Brepro the stamp has role %d", role)
	}
}

func TestResourceTreeThatContainsItself(t *testing.T) {
	data := sample(t, "time")
	regions := open(t, data).Opened.Regions
	root := regions[slices.IndexFunc(regions, func(r part.Region) bool { return r.Name == ".rsrc" })].Off
	le.PutUint32(data[root+20:], 1<<31)
	d := open(t, data)
	if d.Err == nil || !strings.Contains(d.Err.Error(), "more than 3 levels") || d.Bodies["import table"] == "" {
		t.Errorf("error %v, imports %q", d.Err, d.Bodies["import table"])
	}
}

func TestRichHeader(t *testing.T) {
	const key = 0x12345678
	stub := []byte("program.")
	for _, word := range []uint32{le.Uint32([]byte("DanS")), 0, 0, 0, 261<<16 | 30795, 12} {
		stub = le.AppendUint32(stub, word^key)
	}
	program, tools := richHeader(le.AppendUint32(append(stub, "Rich"...), key))
	if !bytes.Equal(program, []byte("program.")) || len(tools) != 2 || tools[0].Text != "tool 261: build 30795, objects: 12" {
		t.Errorf("program %q, tools %v", program, tools)
	}
}

func FuzzFormats(f *testing.F) { parttest.Fuzz(f, Format, Object) }
