package elf

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	views "bindiff/extract/internal/program/dwarf"
	"bindiff/internal/elffile"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

// debugFormat opens only the debug information of an ELF file.
var debugFormat = part.Format{
	Name:  "elf",
	Sniff: func(head []byte, _ part.Blob) bool { return elffile.HasMagic(head) },
	Open: func(blob part.Blob, env part.Env) (*part.Opened, error) {
		f, err := elffile.Open(blob)
		if err != nil {
			return nil, err
		}
		return &part.Opened{Parts: views.Parts(newFile(f, env).takeDebugInfo(), env)}, nil
	},
}

const elsewhere = "(in the supplementary file)"

var sources = map[string]string{
	"list.c": `#define STEP 3
struct node { int value; struct node *next; };
__thread int calls;
static int seen[32];
static inline int square(int x) { return x * x + calls++; }
__attribute__((noipa)) int total(struct node *n, int k) {
	int sum = 0;
#ifdef GROW
	for (int i = 0; i < k; i++) sum += seen[i & 31] / (k + i);
#endif
	for (; n; n = n->next) sum += square(n->value) + seen[k++ & 31]++;
	return sum;
}
int twice(struct node *n) { return total(n, STEP) + total(n, 1); }
`,
	"main.c": `struct node;
int twice(struct node *);
__thread long depth;
const char *name(int n) { static const char *names[] = {"one", "two"}; return names[n & 1] + depth; }
int _start(int n) { return twice(0) + *name(n); }
`,
}

// build compiles the sources with a command that writes the file "out".
func build(t testing.TB, command string) []byte {
	t.Helper()
	parttest.NeedTool(t, "gcc")
	dir := t.TempDir()
	for name, text := range sources {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	parttest.Shell(t, dir, `cc() { gcc -O2 -nostdlib -fno-asynchronous-unwind-tables "-fdebug-prefix-map=$PWD=${DIR:-/src}" "$@"; }; `+command)
	return parttest.ReadFile(t, filepath.Join(dir, "out"))
}

func openDebug(t testing.TB, data []byte) *parttest.Dump {
	t.Helper()
	d := parttest.Open(t, debugFormat, data, parttest.NewEnv(t, "input"))
	if d.Err != nil {
		t.Fatal(d.Err)
	}
	return d
}

// changedRows returns the rows that only one side has, in any order, by table.
func changedRows(a, b *parttest.Dump) map[string][]string {
	counts := map[[2]string]int{}
	for side, d := range []*parttest.Dump{a, b} {
		for table, rows := range d.Rows {
			for _, row := range rows {
				counts[[2]string{table, row.Text}] += 1 - 2*side
			}
		}
	}
	changed := map[string][]string{}
	for key, count := range counts {
		if count != 0 && !strings.HasPrefix(key[0], ".debug_") {
			changed[key[0]] = append(changed[key[0]], key[1])
		}
	}
	return changed
}

func TestOnlyWhatChangedDiffers(t *testing.T) {
	for _, flags := range []string{"-gdwarf-2", "-gdwarf-4 -gpubnames -gz", "-gdwarf-5 -g3 -ffunction-sections", "-gdwarf-5 -gdwarf64 -g", "-g3 -r"} {
		t.Run(flags, func(t *testing.T) {
			base := openDebug(t, build(t, "cc "+flags+" list.c main.c -o out"))
			if rest := base.Bodies["DWARF bytes that no unit uses"]; rest != "" {
				t.Errorf("bytes were not reached:\n%s", rest)
			}

			moved := openDebug(t, build(t, "DIR=/a/much/longer/path; cc "+flags+" main.c list.c -o out"))
			changed := changedRows(base, moved)
			if len(changed) != 1 || len(changed["DWARF units"]) == 0 {
				t.Errorf("another path and link order changed %q", changed)
			}
			for _, row := range changed["DWARF units"] {
				if !strings.HasSuffix(row, " /src") && !strings.HasSuffix(row, " /a/much/longer/path") {
					t.Errorf("another path changed %q", row)
				}
			}

			changed = changedRows(base, openDebug(t, build(t, "cc -DGROW "+flags+" list.c main.c -o out")))
			rows := strings.Join(slices.Concat(slices.Collect(maps.Values(changed))...), "\n")
			if !strings.Contains(rows, "line program for total") || len(changed["DWARF entries"]) > 12 {
				t.Errorf("a grown function changed:\n%s", rows)
			}
			for _, other := range []string{"twice", "_start", "main.c"} {
				if strings.Contains(rows, other) {
					t.Errorf("a grown function changed rows about %s:\n%s", other, rows)
				}
			}
		})
	}
}

// TestAgreesWithTheStandardLibrary counts entries and line rows with a second reader, on a
// relocatable object and on this program, whose units refer to each other.
func TestAgreesWithTheStandardLibrary(t *testing.T) {
	parttest.NeedTool(t, "go")
	goProgram := build(t, `printf 'package main\nfunc main() {}' >main.go && go build -o out main.go`)
	for _, data := range [][]byte{build(t, "cc -g -c list.c -o out"), goProgram} {
		f, err := elf.NewFile(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		theirs, err := f.DWARF()
		if err != nil {
			t.Fatal(err)
		}
		var want, got [2]int
		r := theirs.Reader()
		for e, _ := r.Next(); e != nil; e, _ = r.Next() {
			if e.Tag != 0 {
				want[0]++
			}
			if e.Tag == dwarf.TagCompileUnit {
				lines, _ := theirs.LineReader(e)
				for lines != nil && lines.Next(new(dwarf.LineEntry)) == nil {
					want[1]++
				}
			}
		}
		for _, row := range openDebug(t, data).Rows["DWARF entries"] {
			var n int
			if strings.Contains(row.Text, "nothing at") {
				t.Errorf("a reference was not resolved: %s", row.Text)
			}
			if strings.HasPrefix(row.Text, "line program for ") {
				if _, err := fmt.Sscan(row.Text[strings.LastIndex(row.Text, ": ")+1:], &n); err != nil {
					t.Errorf("%s: %v", row.Text, err)
				}
				got[1] += n
			} else if _, err := fmt.Sscanf(strings.TrimSpace(row.Text), "%d entries within", &n); err == nil {
				got[0] += n
			} else if !strings.HasPrefix(row.Text, " ") || row.Key != "" {
				got[0]++
			}
		}
		if got != want {
			t.Errorf("entries and line rows: got %v, want %v", got, want)
		}
	}
}

func TestSplitUnit(t *testing.T) {
	for _, version := range []string{"4", "5"} {
		command := "cc -gdwarf-" + version + " -g -gsplit-dwarf -c list.c && mv "
		skeleton, split := openDebug(t, build(t, command+"list.o out")), openDebug(t, build(t, command+"list.dwo out"))
		id := func(rows []part.Row) string {
			for _, row := range rows {
				if len(row.Fields) == 1 && row.Fields[0].Role == part.RandomID {
					return row.Text
				}
			}
			return ""
		}
		if a, b := id(skeleton.Rows["DWARF units"]), id(split.Rows["split DWARF units"]); a == "" || a != b {
			t.Errorf("version %s: the skeleton has %q and its unit %q", version, a, b)
		}
		if entries := split.Bodies["split DWARF entries"]; !strings.Contains(entries, "Member Name=next Type=<PointerType node>") {
			t.Errorf("version %s:\n%s", version, entries)
		}
	}
}

func TestSupplementaryFile(t *testing.T) {
	parttest.NeedTool(t, "dwz")
	const command = "cc -g list.c main.c -o one && cp one two && dwz -m common -M common one two && mv "
	program, common := build(t, command+"one out"), build(t, command+"common out")
	if units := openDebug(t, program).Bodies["DWARF units"]; !strings.Contains(units, "producer: "+elsewhere) {
		t.Errorf("without the supplementary file:\n%s", units)
	}
	f, err := elffile.Open(part.FromBytes(common))
	if err != nil {
		t.Fatal(err)
	}
	id, _ := f.BuildID()
	env := parttest.NewEnv(t, "input")
	env.DebugFiles = map[string][]byte{id: common}
	d := parttest.Open(t, debugFormat, program, env)
	all := d.Bodies["DWARF units"] + d.Bodies["DWARF entries"]
	if d.Err != nil || strings.Contains(all, elsewhere) || strings.Contains(all, "nothing at") || !strings.Contains(all, "producer: GNU C") {
		t.Errorf("with the supplementary file: %v\n%s", d.Err, all)
	}
}

func TestLineProgramsWithoutUnits(t *testing.T) {
	d := openDebug(t, build(t, "cc -g list.c main.c -o out; objcopy -R .debug_info -R .debug_aranges out"))
	d.Expect(t, "DWARF line programs", "list.c", "main.c")
}

// TestFlippedBytesChangeTheTables checks that the tables, and not only the sections' hashes, show
// nearly every byte. The rest are spellings of the same thing, as are most abbreviations with
// another form.
func TestFlippedBytesChangeTheTables(t *testing.T) {
	data := build(t, "cc -g list.c main.c -o out")
	f, err := elffile.Open(part.FromBytes(data))
	if err != nil {
		t.Fatal(err)
	}
	env := parttest.NewEnv(t, "input")
	base := openDebug(t, data)
	sections := newFile(f, env).takeDebugInfo().Sections
	var total, hashOnly int
	for _, s := range sections {
		for off := s.Stored[0].Off; off < s.Stored[0].End(); off++ {
			data[off] ^= 4
			d := parttest.Open(t, debugFormat, data, env)
			data[off] ^= 4
			if d.Bodies["DWARF sections"] == base.Bodies["DWARF sections"] {
				t.Fatalf("byte %d of %s changes no hash", off-s.Stored[0].Off, s.Name)
			}
			d.Bodies["DWARF sections"] = base.Bodies["DWARF sections"]
			if total++; maps.Equal(d.Bodies, base.Bodies) && s.Name != ".debug_abbrev" {
				hashOnly++
				t.Logf("byte %d of %s changes only a hash", off-s.Stored[0].Off, s.Name)
			}
		}
	}
	if total < 1000 || hashOnly*100 > total*4 {
		t.Errorf("%d of %d flipped bytes change only a hash", hashOnly, total)
	}
}

func TestRelocationsOfVariableWidth(t *testing.T) {
	for _, c := range []struct {
		fix        debugReloc
		value      uint64
		data, want string
	}{
		{debugReloc{6, opSet}, 0x45, "\x40\xff", "\x45\xff"},
		{debugReloc{6, opSubtract}, 6, "\x45", "\x7f"},
		{debugReloc{16, opAdd}, 0x101, "\xff\x00\x07", "\x00\x02\x07"},
		{debugReloc{lebField, opSet}, 300, "\x80\x80\x00\x09", "\xac\x82\x00\x09"},
		{debugReloc{lebField, opSubtract}, 200, "\xac\x02", "\xe4\x00"},
		{debugReloc{32, opSet}, 1, "\x00\x00", "\x00\x00"},
	} {
		data := []byte(c.data)
		if c.fix.apply(data, binary.LittleEndian, c.value); string(data) != c.want {
			t.Errorf("%+v with %d on %x gives %x, want %x", c.fix, c.value, c.data, data, c.want)
		}
	}
}

func FuzzDebugInformation(f *testing.F) {
	for _, flags := range []string{"-gdwarf-5 -gpubnames -r", "-gdwarf-3 -c", "-g3 -undef -c"} {
		f.Add(build(f, "cc -g "+flags+" list.c -o out"), false)
	}
	parttest.Fuzz(f, debugFormat)
}
