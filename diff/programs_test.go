package diff_test

import (
	"bytes"
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bindiff/diff"
	"bindiff/internal/parttest"
)

// Addresses and sizes fold beside any cause, but not one that leads somewhere else or fits nothing.
func TestTamperingBesideAnotherCauseIsReported(t *testing.T) {
	parttest.NeedTool(t, "gcc")
	dir := t.TempDir()
	parttest.Shell(t, dir, `for s in a b; do
mkdir -p $s/${s/b/longer} && cd $s/${s/b/longer}
echo 'int puts(const char *), rand(void); int one(void) { return rand(); } int two(void) { return puts(__FILE__); }
int (*hook)(void) = one; int main(void) { return hook() + two(); }' >main.c
gcc -O1 -rdynamic -Wl,-z,lazy -fcf-protection=none $PWD/main.c -o ../out && cd ../..
done`)
	left, right := parttest.ReadFile(t, filepath.Join(dir, "a/out")), parttest.ReadFile(t, filepath.Join(dir, "b/out"))
	file, err := elf.NewFile(bytes.NewReader(right))
	if err != nil {
		t.Fatal(err)
	}
	start := func(name string) int { return int(file.Section(name).Offset) }
	dynamicValue := func(tag elf.DynTag) int {
		at := start(".dynamic")
		for file.ByteOrder.Uint64(right[at:]) != uint64(tag) {
			at += 16
		}
		return at + 8
	}
	symbols, _ := file.DynamicSymbols()
	export := 1 + slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "two" })
	code := 64 + 56*slices.IndexFunc(file.Progs, func(p *elf.Prog) bool { return p.Flags&elf.PF_X != 0 })
	b := newBench(t)
	expect(t, b.compare(left, right, diff.DefaultOptions()), "build-path")
	for what, at := range map[string]int{
		"the entry point":             24,
		"a segment's offset":          code + 8,
		"a segment's size":            code + 32,
		"DT_INIT":                     dynamicValue(elf.DT_INIT),
		"DT_INIT_ARRAY":               dynamicValue(elf.DT_INIT_ARRAY),
		"DT_RELASZ":                   dynamicValue(elf.DT_RELASZ),
		"the end of the dynamic list": dynamicValue(elf.DT_NULL) + 16,
		"an export's address":         start(".dynsym") + 24*export + 8,
		"the null symbol":             start(".dynsym") + 8,
		"a slot's first target":       start(".got.plt") + 24,
		"what the second stub pushes": start(".plt") + 2*16 + 7,
		"a relocated pointer":         start(".init_array"),
		"the index of the frames":     start(".eh_frame_hdr") + 4,
	} {
		tampered := slices.Clone(right)
		tampered[at] ^= 1
		if causes := causeSet(b.compare(left, tampered, diff.DefaultOptions())); len(causes) < 2 {
			t.Errorf("with a bit of %s flipped, the causes are %q", what, causes)
		}
	}
}

func TestOverlaysAreCompared(t *testing.T) {
	r := bothSides(t, `echo 'SECTIONS { OVERLAY 0x10000 : { .one { *(.one) } .two { *(.two) } } }' >script; a=1 b=2`, `
printf '.section .one,"ax"\nret\n.section .two,"ax"\nmov $%d,%%eax\n' ${!s} | as -o code.o && ld -T script -e 0 code.o -o $s/out`)
	expect(t, r, "code", "--hex-dump=.two")
}

func TestLinkOrderOfConstructorsAndConstants(t *testing.T) {
	const sources = `
echo 'char *out; __attribute__((constructor)) void first(void) { __builtin_memcpy(out, "sixteen of these", 16); } int odd = 1;' >one.c
echo 'int puts(const char *); __attribute__((constructor)) void second(void) { puts("a string that is long enough to be aligned"); } void *even = &even;' >two.c
echo 'int main(void) { return 0; }' >main.c
a='one.c two.c main.c' b='two.c main.c one.c'`
	for _, flags := range []string{"", "-fno-pie -no-pie"} {
		expect(t, bothSides(t, sources, "gcc -O2 "+flags+" ${!s} -o $s/out"), "link-order")
	}
}

func TestCountedStringsChangeWithTheirLength(t *testing.T) {
	r := bothSides(t, "a=/build/one b=/build/another", `
printf '.ident "rustc version 1"\n.section .rodata\nfile: .ascii "%s/src/main.rs"\nnext: .ascii "more"\n.data\n.quad file, next-file, 7, next, 4\n' ${!s} |
as -o lib.o && ld -shared lib.o -o $s/out`)
	if expect(t, r, "build-path"); strings.Contains(outline(t, r), "pointer to") {
		t.Errorf("the length is shown:\n%s", outline(t, r))
	}
}

func TestRenumberedFunctionsComeLast(t *testing.T) {
	r := bothSides(t, `a='f(1) + f(2) + f(3)' b='f(4) + f(5) + f(6)'`, `
echo "int f(int); int lines(void) { return ${!s}; } int patched(int x) { return x $([[ $s == a ]] || echo '* x'); }" |
gcc -O1 -c -x c - -o $s/out`)
	if expect(t, r, "code", "Only numbers differ"); !slices.Equal(changedFunctions(r), []string{"patched", "lines"}) {
		t.Errorf("changed functions = %q", changedFunctions(r))
	}
}

func TestLinkToSharedDebugInformationFolds(t *testing.T) {
	parttest.NeedTool(t, "gcc")
	options := diff.DefaultOptions()
	r := compareScripted(t, `for s in a b; do
printf 'common.debug\0%s' $s$s$s$s$s$s$s$s >link
for name in same changed; do
  echo "int f(void) { return sizeof(\"$([[ $s$name != bchanged ]] || echo more)\"); }" | gcc -shared -s -x c - -o $name
  objcopy --add-section .gnu_debugaltlink=link $name
done
tar --mtime=@0 -cf $s/out same changed
done`, "out", options)
	expect(t, r, "code", "same > .gnu_debugaltlink")
}

func TestModuleRecords(t *testing.T) {
	r := bothSides(t, "a=6.1.0-1 b=6.1.0-27", `
printf '.section .modinfo,"a"\n.asciz "license=GPL"\n.asciz "vermagic=%s SMP"\n' ${!s} | as -o $s/out
printf 'key%s\0\0\2\0\0\0\0\0\0\0\0\4~Module signature appended~\n' $s >>$s/out`)
	expect(t, r, "signature toolchain", "+vermagic=6.1.0-27 SMP")
}

// The function that grows is linked before others, whose methods and tables then move.
func TestGoProgram(t *testing.T) {
	parttest.NeedTool(t, "go")
	r := compareScripted(t, `mkdir early && printf 'module m\ngo 1.22\n' >go.mod
echo 'package main; import "m/early"; type T int; func (t T) Error() string { return "t" }
func main() { panic(error(T(early.Scale(3)))) }' >main.go
a= b='* x / 7 + x % 11 + x / 13 + x / 17'
for s in a b; do
printf 'package early\n//go:noinline\nfunc Scale(x int) int { return x %s }\n' "${!s}" >early/early.go
go build -buildvcs=false -ldflags='-s -w' -o $s/out
done`, "out", diff.DefaultOptions())
	if expect(t, r, "code"); !slices.Equal(changedFunctions(r), []string{"m/early.Scale"}) {
		t.Errorf("changed functions = %q", changedFunctions(r))
	}
}

// Clang stores the strings that a switch returns as distances from their table, with no relocation.
func TestRelativeTablesOfStringsAreResolved(t *testing.T) {
	parttest.NeedTool(t, "clang")
	const build = `echo "const char *name(int i) { switch (i) { case 0: return \"${!s}\"; case 1: return \"$second\"; case 2: return \"$third\";
case 3: return \"first third\"; } return \"second, or third\"; }" | clang -O2 -fPIC -shared -nostdlib -x c - -o $s/out`
	const paths = "a=/build/one/name.c b=/build/another/name.c second=second third=third"
	expect(t, bothSides(t, paths, build), "build-path")
	expect(t, bothSides(t, paths, build+"; second=third third=second"), "build-path content")
}
