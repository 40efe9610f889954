package diff_test

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

// steps writes a.c and b.c: a chain of functions of which only step15 differs, and grows.
const steps = `
for side in a b; do
  echo 'int table[4096]; int step0(int x) { return x; }' >$side.c
  for i in {1..60}; do
    extra=; [[ $side$i != b15 ]] || extra='x = x * x / 7 + table[x & 63] % 11;'
    echo "int step$i(int x) { $extra return step$((i - 1))(x + table[$i]) + step$((i / 2))(x); }"
  done >>$side.c
done
`

const library = "-O1 -fno-inline -shared -fPIC -Wl,-Bsymbolic"

// bothSides runs a command with $s set to a and to b, and compares the a/out and b/out that it makes.
func bothSides(t *testing.T, setup, command string) *report.Report {
	t.Helper()
	parttest.NeedTool(t, "gcc")
	return compareScripted(t, setup+"\nfor s in a b; do\n"+command+"\ndone", "out", diff.DefaultOptions())
}

func changedFunctions(r *report.Report) (names []string) {
	for path := range r.Root.Walk() {
		if n := len(path); n > 1 && path[n-2] == "functions" {
			names = append(names, path[n-1])
		}
	}
	return names
}

func TestOnlyTheChangedFunctionIsShown(t *testing.T) {
	const cross = "aarch64-linux-gnu-gcc"
	for name, c := range map[string]struct{ tool, flags, after, want string }{
		"library":            {"gcc", library, "", "step15"},
		"hidden":             {"gcc", library + " -fvisibility=hidden -s", "", "sub_[0-9a-f]+"},
		"fixed address":      {"gcc", "-O1 -fno-inline -fno-pic -no-pie -nostdlib -e step60 -s", "", "sub_[0-9a-f]+"},
		"object":             {"gcc", "-O1 -fno-inline -c", "", "step15"},
		"i386 object":        {"gcc", "-m32 -fno-pic -O1 -fno-inline -c", "", "step15"},
		"arm64":              {cross, library, "", "step15"},
		"arm64 hidden":       {cross, library + " -fvisibility=hidden -s", "", "sub_[0-9a-f]+"},
		"arm64 object":       {cross, "-O1 -fno-inline -ffunction-sections -c", "", "step15"},
		"no section headers": {"gcc", library + " -s", dropSectionHeaders, "step15"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			parttest.NeedTool(t, c.tool)
			r := bothSides(t, steps, c.tool+" "+c.flags+" -x c - <$s.c -o $s/out\n"+c.after)
			expect(t, r, "code", "functions only moved")
			if got := strings.Join(changedFunctions(r), " "); !regexp.MustCompile("^" + c.want + "$").MatchString(got) {
				t.Errorf("changed functions = %q, want %s", got, c.want)
			}
			if lines := strings.Count(outline(t, r), "\n"); lines > 100 {
				t.Errorf("the report has %d lines", lines)
			}
		})
	}
}

const dropSectionHeaders = `truncate -s $(od -An -tu8 -j40 -N8 $s/out) $s/out
head -c8 /dev/zero | dd of=$s/out bs=1 seek=40 conv=notrunc status=none
head -c4 /dev/zero | dd of=$s/out bs=1 seek=60 conv=notrunc status=none`

func TestTamperingWithAMovedFunctionIsReported(t *testing.T) {
	parttest.NeedTool(t, "gcc")
	dir := t.TempDir()
	parttest.Shell(t, dir, steps+"for s in a b; do gcc "+library+" -x c - <$s.c -o $s; done")
	left, right := parttest.ReadFile(t, filepath.Join(dir, "a")), parttest.ReadFile(t, filepath.Join(dir, "b"))
	file, err := elf.NewFile(strings.NewReader(string(right)))
	if err != nil {
		t.Fatal(err)
	}
	symbols, _ := file.Symbols()
	find := func(name string) elf.Symbol {
		return symbols[slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name })]
	}
	text, victim, b := file.Section(".text"), find("step40"), newBench(t)
	start := int(victim.Value - text.Addr + text.Offset)
	compare := func(what string, tampered []byte) *report.Report {
		r := b.compare(left, tampered, diff.DefaultOptions())
		if got := changedFunctions(r); !slices.Equal(got, []string{"step15", "step40"}) && !slices.Equal(got, []string{"step40", "step15"}) {
			t.Errorf("%s: changed functions = %q", what, got)
		}
		return r
	}
	redirected := false
	for i := range int(victim.Size) {
		tampered := slices.Clone(right)
		tampered[start+i] ^= 1 << (i % 8)
		compare(fmt.Sprint("flipping byte ", i), tampered)

		next := victim.Value + uint64(i) + 5
		if right[start+i] == 0xe8 && file.ByteOrder.Uint32(right[start+i+1:]) == uint32(find("step39").Value-next) {
			tampered, redirected = slices.Clone(right), true
			file.ByteOrder.PutUint32(tampered[start+i+1:], uint32(find("step38").Value-next))
			expect(t, compare("redirecting a call", tampered), "code", "-  call step39\n+  call step38\n")
		}
	}
	if !redirected {
		t.Error("step40 has no call to redirect")
	}
}

func TestEqualBytesThatCallSomethingElse(t *testing.T) {
	r := bothSides(t, `
functions() { for f; do printf '.type %s,@function\n%s: mov $%d,%%eax; ret\n.size %s,.-%s\n' $f $f "'$f" $f $f; done; }
caller='.type caller,@function\ncaller: call %s; ret\n.size caller,.-caller\n'
{ printf "$caller" f; functions f g; } >a.s
{ printf "$caller" g; functions g f; } >b.s`, "gcc -c $s.s -o lib.o && gcc -shared -nostdlib -Wl,-z,noexecstack lib.o -o $s/out")
	expect(t, r, "code", "-  call f\n+  call g\n")
}

func TestRedirectedAliasAmongManyExports(t *testing.T) {
	r := bothSides(t, `
seq 200100 | sed 's/.*/.globl f&; .type f&,@function; f&: .long &; .size f&,4/' >many.s
echo '.globl the_alias; .set the_alias,f1' >a.s
echo '.globl the_alias; .set the_alias,f2' >b.s`, "cat many.s $s.s | gcc -c -x assembler - -o $s/out")
	expect(t, r, "content", "-the_alias: f1\n+the_alias: f2\n")
}

func TestReorderedFunctionsAreNotChanged(t *testing.T) {
	for _, flags := range []string{"", "-s"} {
		r := bothSides(t, `
echo 'int puts(const char *); int scale(int x) { return puts("scaling it") * x; }' >scale.c
echo 'int puts(const char *), scale(int); int main(int n) { return puts("in main") + scale(n); }' >main.c
echo 'int scale(int); int shift(int x) { return scale(x) + (x << 2); }' >shift.c
a='main.c scale.c shift.c' b='shift.c main.c scale.c'`, "gcc -O1 "+flags+" ${!s} -o $s/out")
		if expect(t, r, "link-order"); changedFunctions(r) != nil {
			t.Errorf("changed functions = %q", changedFunctions(r))
		}
	}
}

func TestDataIsShownByItsOwner(t *testing.T) {
	r := bothSides(t, "a=one b=two", `
echo "int one(void) { return 1; } int two(void) { return 2; } int (*hook)(void) = ${!s};
const int limits[] = {1, sizeof(\"$s${s/a/}\"), 3}; const char motto[] = \"by way of ${!s}\";" >lib.c
gcc -O1 -fno-toplevel-reorder -shared -fPIC -fvisibility=hidden lib.c -o $s/out`)
	expect(t, r, "content", " hook:\n-  pointer to one\n+  pointer to two\n", " limits:\n-  01000000 02000000 03000000\n", `+  "by way of two"`)
}

func TestJumpTablesFollowOnlyTheirOwnFunction(t *testing.T) {
	const source = `cat >lib.c <<EOF
int f(int); int choose(int x) { %s switch (x) {
case %s: return f(1) + 1; case %s: return f(7) * 3; case 2: return f(x) - 9; case 3: return f(4) ^ 5; case 4: return f(8) / 3; } return 0; }
EOF
gcc -O1 -fno-reorder-blocks -shared -fPIC lib.c -o $s/out`
	grown := bothSides(t, "a= b='if (x > 99) return f(x * x);'", fmt.Sprintf(source, "${!s}", "0", "1"))
	expect(t, grown, "code", "1 jump table changed with the code")
	swapped := bothSides(t, "a=0 b=1", fmt.Sprintf(source, "", "${!s}", "$((1 - ${!s}))"))
	expect(t, swapped, "code")
}

func TestFunctionsAreNamedByTheDebugFile(t *testing.T) {
	parttest.NeedTool(t, "gcc")
	r := compareScripted(t, steps+`for s in a b; do
mkdir $s/out && gcc -g -gno-record-gcc-switches -fvisibility=hidden `+library+` -x c - -o $s/out/lib.so <$s.c
(cd $s/out && objcopy --only-keep-debug lib.so lib.debug && objcopy -S --add-gnu-debuglink=lib.debug lib.so)
done`, "out", diff.DefaultOptions())
	if got := changedFunctions(r); !slices.Equal(got, []string{"step15"}) {
		t.Errorf("changed functions = %q", got)
	}
	if tree := outline(t, r); !strings.Contains(tree, "+CRC: ") || strings.Contains(tree, "not that of") {
		t.Errorf("the link's CRC is not shown as correct:\n%s", tree)
	}
}

func TestAppendedBytesAreShownBesideABuildID(t *testing.T) {
	r := bothSides(t, steps, "gcc -Wl,--build-id=0x0${s}0${s}0${s}0${s} "+library+" a.c -o $s/out; [[ $s == a ]] || printf 'stowaway' >>b/out")
	if tree := outline(t, r); !strings.Contains(tree, "Build ID: 0b0b0b0b") || !strings.Contains(tree, "stowaway") {
		t.Errorf("the report lacks the build ID or the appended bytes:\n%s", tree)
	}
}

// Excluding the view that shows a cause hides its consequences too; excluding those leaves the cause.
func TestELFViewsCanBeExcluded(t *testing.T) {
	samples := map[string]parttest.Sample{}
	for _, sample := range parttest.Samples(t, "elf") {
		samples[sample.Case] = sample
	}
	for _, c := range []struct {
		sample, command, gone, kept string
		verdict                     report.Verdict
	}{
		{"code", "^objdump", "> functions", "", report.Hidden},
		{"code", "^readelf", "symbols", "> functions", report.Different},
		{"time", "^strings", "built", "", report.Hidden},
		{"time", "^readelf", "Build ID", "built", report.Different},
	} {
		options := diff.DefaultOptions()
		options.ExcludeCommands = []*regexp.Regexp{regexp.MustCompile(c.command)}
		r := newBench(t).compare(samples[c.sample].Sides[0], samples[c.sample].Sides[1], options)
		if tree := outline(t, r); r.Verdict != c.verdict || strings.Contains(tree, c.gone) || !strings.Contains(tree, c.kept) {
			t.Errorf("without %s, want %s with %q and not %q, got %s:\n%s", c.command, c.verdict, c.kept, c.gone, r.Verdict, tree)
		}
	}
}

func TestOnlyTheChangedKernelIsCounted(t *testing.T) {
	for format, want := range map[string]string{"offload-bundle": "gfx803", "offload-binary": "gfx803", "fatbin": "sm_75"} {
		samples := parttest.Samples(t, format)
		sides := samples[slices.IndexFunc(samples, func(s parttest.Sample) bool { return s.Case == "kernel" })].Sides
		r := newBench(t).compare(sides[0], sides[1], diff.DefaultOptions())
		expect(t, r, "code", "kernels > scale(float*, float)")
		if title := r.Findings[0].Title; !strings.HasSuffix(title, " 1 GPU kernel, for "+want+" only") {
			t.Errorf("%s: %s", format, title)
		}
		if generator := r.Findings[0].Generator; format == "fatbin" && generator != "CUDA toolkit" {
			t.Errorf("a CUDA kernel was written by %q", generator)
		}
	}
}
