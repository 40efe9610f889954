package pyc

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bindiff/extract/internal/kit/cursor"
	"bindiff/internal/limits"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }

// The installed interpreter compiles a module, and its own dis says what the instructions name.
func TestAgreesWithDis(t *testing.T) {
	parttest.NeedTool(t, "python3")
	dir := t.TempDir()
	want := parttest.Shell(t, dir, `python3 - <<'END'
import argparse, dis, marshal, py_compile
def walk(code):
    for i in dis.get_instructions(code):
        if i.opcode in dis.hasname + dis.haslocal + dis.hasfree:
            print(i.opname, ", ".join(i.argval) if isinstance(i.argval, tuple) else i.argval)
        elif i.opname != "EXTENDED_ARG":
            print(i.opname)
    for c in code.co_consts:
        if hasattr(c, "co_code"): walk(c)
walk(marshal.loads(open(py_compile.compile(argparse.__file__, "m.pyc"), "rb").read()[16:]))
END`)
	d := parttest.Show(t, Format, parttest.ReadFile(t, filepath.Join(dir, "m.pyc")))
	d.Expect(t, "source file", "argparse.py")
	got := slices.DeleteFunc(d.Rows["code objects"], func(row part.Row) bool { return row.Text[0] < 'A' || row.Text[0] > 'Z' })
	lines := strings.Split(strings.TrimSpace(string(want)), "\n")
	if len(got) != len(lines) {
		t.Fatalf("%d instructions, want %d", len(got), len(lines))
	}
	for i, line := range lines {
		if !strings.HasPrefix(got[i].Text+" ", line+" ") {
			t.Fatalf("instruction %d is %q, want %q", i, got[i].Text, line)
		}
	}
}

func TestConstants(t *testing.T) {
	for data, want := range map[string]string{
		"l\xfd\xff\xff\xff\x01\x00\x00\x00\x04\x00":         "-4294967297",
		")\x03\xfa\x01xr\x00\x00\x00\x00N":                  `("x", "x", None)`,
		":Ni\x02\x00\x00\x00g\x00\x00\x00\x00\x00\x00\xf8?": "slice(None, 2, float(1.5))",
	} {
		u := unmarshaller{Cursor: cursor.Little([]byte(data))}
		if got := string(u.object(0).appendTo(nil)); got != want || u.Err() != nil {
			t.Errorf("%q reads as %s, %v; want %s", data, got, u.Err(), want)
		}
	}
}

func TestTupleThatHoldsItself(t *testing.T) {
	u := unmarshaller{Cursor: cursor.Little([]byte("\xa9\x01r\x00\x00\x00\x00"))}
	if u.object(0); u.OK() {
		t.Error("no error")
	}
}

func TestEveryKnownReleaseHasOpcodes(t *testing.T) {
	for _, magic := range []int{3394, 3413, 3425, 3439, 3495, 3531, 3571, 3627} {
		if !slices.Contains(newModule(&object{}, minorVersion(magic)).opcodes, "LOAD_CONST:c") {
			t.Errorf("magic %d has no table", magic)
		}
	}
}

func TestTooManyObjects(t *testing.T) {
	u := unmarshaller{Cursor: cursor.Little([]byte(")\x20" + strings.Repeat("N", 32))), budget: cursor.NewBudget(limits.Limits{ParseBytes: 1000})}
	u.object(0)
	if _, ok := errors.AsType[*limits.Exceeded](u.Err()); !ok {
		t.Errorf("the error is %v", u.Err())
	}
}

func TestLambdasAreToldApart(t *testing.T) {
	parttest.NeedTool(t, "python3")
	dir := t.TempDir()
	parttest.Shell(t, dir, `echo 'a, b = lambda: 1, lambda: 2' >m.py; python3 -c 'import py_compile; py_compile.compile("m.py", "m.pyc")'`)
	parttest.Show(t, Format, parttest.ReadFile(t, filepath.Join(dir, "m.pyc"))).Expect(t, "code objects", "<code <lambda>>\n", "<code <lambda> #2>\n")
}
