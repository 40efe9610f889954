package diff_test

import (
	"slices"
	"testing"

	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

// movedProgram has code and data that refer to its own path, a switch, and calls within and without.
const movedProgram = `cat >s.c <<'E'
int ext(const char *, int), other(const char *, int);
const char *names[] = {__FILE__, "alpha", "beta", "gamma"};
static int counter;
__attribute__((noinline)) static int first(int x) { return ext(__FILE__, x) + ++counter; }
int second(int x) { return CALLEE(names[x & 3], x) * NUMBER; }
int third(int x) {
  switch (x) {
  case 0: return ext("zero", 1); case 1: return first(7) + 1; case 2: return other("two", x) - 3;
  case 3: return second(x) + 9; case 4: return ext("four", 4) ^ 5; case 5: return counter;
  }
  return ext("more of them", x) + other("the last", x);
}
int (*table[])(int) = {first, second, third};
E
echo 'int ext(const char *s, int x) { return *s + x; } int other(const char *s, int x) { return s[x]; }' >ext.c
`

func TestMovedCode(t *testing.T) {
	parttest.NeedTool(t, "clang")
	parttest.NeedTool(t, "ld.lld")
	const shared, fixed = " -fPIC -shared", " -fno-pic -static ext.c -Wl,-e,third"
	for name, flags := range map[string]string{
		"amd64": "x86_64-linux-gnu" + shared, "i386": "i686-linux-gnu" + shared, "arm64": "aarch64-linux-gnu" + shared,
		"arm64 with BTI": "aarch64-linux-gnu -mbranch-protection=standard" + shared,
		"arm":            "armv7-linux-gnueabihf -marm" + shared, "thumb": "armv7-linux-gnueabihf -mthumb" + shared,
		"ppc64": "powerpc64le-linux-gnu" + shared, "riscv64": "riscv64-linux-gnu -mno-relax" + shared,
		"fixed i386": "i686-linux-gnu" + fixed, "fixed thumb": "thumbv7m-none-eabi" + fixed, "fixed short thumb": "thumbv6m-none-eabi -fno-jump-tables" + fixed,
		"fixed riscv64": "riscv64-linux-gnu -mno-relax" + fixed, "fixed ppc64": "powerpc64le-linux-gnu" + fixed,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			build := func(right string) *report.Report {
				return bothSides(t, movedProgram+`a='-DCALLEE=ext -DNUMBER=3' b='`+right+`'`, `
folder=$PWD/$s/build/${s/b/a-folder-with-a-much-longer-name}; mkdir -p $folder && cp s.c $folder
clang -O2 -nostdlib -fuse-ld=lld -Wl,-O0 --target=`+flags+` ${!s} $folder/s.c -o $s/out`)
			}
			expect(t, build("-DCALLEE=ext -DNUMBER=3"), "build-path")
			for _, edit := range []string{"-DCALLEE=ext -DNUMBER=5", "-DCALLEE=other -DNUMBER=3"} {
				if r := build(edit); !slices.Contains(changedFunctions(r), "second") {
					t.Errorf("with %s, the changed functions are %q", edit, changedFunctions(r))
				}
			}
		})
	}
}

// mold's PLT has a header of two entries' size, and its entries put their number in a register.
func TestStubsOfMoldOnlyMove(t *testing.T) {
	parttest.NeedTool(t, "mold")
	r := bothSides(t, `a= b='x = ext("alpha", x * 7) ^ (x >> 3);'`, `
echo "int ext(const char *, int); int first(int x) { ${!s} return x + 1; } int second(int x) { return ext(\"alpha\", x) * 3; }" |
gcc -shared -fuse-ld=mold -O2 -fPIC -x c - -o $s/out`)
	if expect(t, r, "code"); !slices.Equal(changedFunctions(r), []string{"first"}) || r.Findings[0].Count != 1 {
		t.Errorf("the changed functions are %q, in %d places", changedFunctions(r), r.Findings[0].Count)
	}
}

func TestChangedCodeNamesItsSourceLine(t *testing.T) {
	const source = `printf 'int f(int);\nint g(int x) {\n  x = f(x);\n  x = f(x + %d);\n  return f(x) + 1;\n}\n' ${!s} >src/g.c; `
	for name, build := range map[string]string{
		"object":  "gcc -g -O1 -c src/g.c -o $s/out",
		"library": "gcc -gdwarf-4 -gz -O1 -shared src/g.c -o $s/out",
		"debug file": `gcc -g -O1 -shared -Wl,--build-id src/g.c -o lib.so; id=$(readelf -n lib.so | sed -n 's/.*ID: //p')
rm -rf usr; debug=usr/lib/debug/.build-id/${id::2}; mkdir -p $debug; objcopy --only-keep-debug lib.so $debug/${id:2}.debug
strip lib.so; tar --mtime=@0 -cf $s/out lib.so usr`,
	} {
		r := bothSides(t, "mkdir src; a=2022 b=77", source+build)
		i := slices.IndexFunc(r.Findings, func(f report.Finding) bool { return f.Cause == report.Code })
		if i < 0 || r.Findings[i].Places[0].File != "src/g.c" || r.Findings[i].Places[0].Line != 4 {
			t.Errorf("%s: the findings are %+v", name, r.Findings)
		}
	}
}
