package machine

import (
	"encoding/binary"
	"encoding/hex"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func serially(n int, task func(int)) {
	for i := range n {
		task(i)
	}
}

type line struct {
	addr uint64
	code []byte // in the order that objdump prints
	text string
}

// objdump returns the instructions in some ranges of a C library of the cross packages.
func objdump(t *testing.T, path string, ranges ...string) (lines []line) {
	t.Helper()
	parttest.NeedTool(t, "objdump")
	if _, err := os.Stat(path); err != nil {
		parttest.Missing(t, path)
	}
	for _, r := range ranges {
		start, stop, _ := strings.Cut(r, "-")
		out := parttest.Shell(t, t.TempDir(), "objdump -d --insn-width=16 --start-address="+start+" --stop-address="+stop+" "+path+" | tail -n+50 | head -n-5")
		for text := range strings.Lines(string(out)) {
			fields := strings.SplitN(strings.TrimSpace(text), "\t", 3)
			addr, err := strconv.ParseUint(strings.TrimSuffix(fields[0], ":"), 16, 64)
			if len(fields) == 3 && err == nil && !strings.Contains(text, "bad)") {
				code, _ := hex.DecodeString(strings.ReplaceAll(fields[1], " ", ""))
				lines = append(lines, line{addr, code, fields[2]})
			}
		}
	}
	if len(lines) < 1000 {
		t.Fatalf("objdump shows %d instructions of %s", len(lines), path)
	}
	return lines
}

func TestX86LengthsEqualObjdump(t *testing.T) {
	// The second range holds the string functions, in AVX2 and AVX-512.
	for path, long := range map[string]bool{"/usr/lib/x86_64-linux-gnu/libc.so.6": true, "/usr/i686-linux-gnu/lib/libc.so.6": false} {
		for _, l := range objdump(t, path, "0x30000-0x50000", "0x150000-0x178000") {
			in := decodeX86(l.code, long)
			if l.code[0] != 0x9b && (in.length != len(l.code) || in.fromRIP != strings.Contains(l.text, "(%rip)")) { // objdump joins FWAIT to what follows
				t.Errorf("% x (%s) is decoded as %+v", l.code, l.text, in)
			}
		}
	}
}

func TestBranchesEqualObjdump(t *testing.T) {
	little, big := binary.LittleEndian, binary.BigEndian
	for _, c := range []struct {
		triple, branch string
		arch           Arch
		order          binary.ByteOrder
		unit           int // of the numbers that objdump prints
	}{
		{"aarch64-linux-gnu", `b|bl|b\.\w+|[ct]bn?z`, ARM64, little, 4},
		{"arm-linux-gnueabihf", `blx?|b\.w`, Thumb, little, 2},
		{"riscv64-linux-gnu", `j|jal|b(eq|ne|lt|ge)\w*`, RISCV64, little, 0},
		{"powerpc64le-linux-gnu", `b|bl|b(eq|ne|lt|gt)`, PPC64, little, 1},
		{"s390x-linux-gnu", `brasl|larl|jg?(e|ne|h|l)?`, S390X, big, 1},
	} {
		t.Run(c.triple, func(t *testing.T) {
			pattern, checked := regexp.MustCompile(`^(?:`+c.branch+`)\s(?:.*[ ,])?([0-9a-f]+) <`), 0
			s := &scan{layout: &Layout{Program: Program{Order: c.order, WordSize: pick(c.arch == Thumb, 4, 8)}}, all: true}
			for _, l := range objdump(t, "/usr/"+c.triple+"/lib/libc.so.6", "0x40000-0x48000") {
				m := pattern.FindStringSubmatch(l.text)
				if m == nil {
					continue
				}
				for unit := range slices.Chunk(l.code, pick(c.unit == 0, len(l.code), c.unit)) {
					slices.Reverse(unit)
				}
				s.addr, s.data, s.sites = l.addr, l.code, nil
				s.instructions(c.arch)
				if checked++; len(s.sites) != 1 || strconv.FormatUint(s.sites[0].target, 16) != m[len(m)-1] {
					t.Errorf("%x: %s has the sites %v", l.addr, l.text, s.sites)
				}
			}
			if checked < 100 {
				t.Errorf("only %d branches were checked", checked)
			}
		})
	}
}

// listingOf disassembles one function at 0x10000, with targets named by their addresses.
func listingOf(arch Arch, order binary.ByteOrder, code []byte) string {
	layout := Program{
		Arch: arch, Order: order, WordSize: 8, Symbols: []Symbol{{Addr: 0x10000, Size: uint32(len(code))}},
		Sections: []Section{{Kind: Code, Addr: 0x10000, Size: uint64(len(code)), Data: part.FromBytes(code)}},
	}.Layout(serially)
	var text strings.Builder
	for _, table := range layout.Tables() {
		for i := range table.Len {
			if table.Record(i); table.Display == part.Never {
				continue
			}
			for row, err := range table.Rows(i, func(r part.Ref) string {
				if r.Table < 0 {
					return "?"
				}
				return strconv.FormatUint(layout.pieces[layout.tables[r.Table][r.Index]].addr+uint64(r.Offset), 16)
			}) {
				if err != nil {
					row.Text = err.Error()
				}
				text.WriteString(strings.TrimSpace(row.Text) + "; ")
			}
		}
	}
	return regexp.MustCompile(`\.L[0-9a-f]{4}`).ReplaceAllString(text.String(), ".L")
}

func TestListings(t *testing.T) {
	for _, c := range []struct {
		arch       Arch
		code, want string
	}{
		{AMD64, "f30f1efa 488d0510000000 7405 e800010000 c3", "endbr64; lea 1001b(%rip),%rax; je .L; call 10112; .L:; ret; "},
		{I386, "55 e800010000 c3", "push %ebp; call 10106; ret; "},
		// The page reaches its use only by the branch, past an epilogue that overwrites the register.
		{ARM64, "130000b0 600000b4 f35341a9 c0035fd6 60420091", "adrp x19, 11010; cbz x0, .L; ldp x19, x20, [sp,#16]; ret; .L:; add x0, x19, #0x0  <11010>; "},
		{ARM, "3e0000eb 1eff2fe1", "bl 10100; bx lr; "},
		{RISCV64, "17150000 13050501 8280", "auipc x10,11010; mv x10,x10  <11010>; ret; "},
		{PPC64, "01010048 2000804e", "bl 10100; blr; "},
		{S390X, "c0e500000080 07fe", "brasl %r14,10100; br %r14; "},
		{Loong64, "00000154 2400001a 8440c002 2000004c", "bl 10100; pcalau12i $a0, 11010; addi.d $a0, $a0, 0  <11010>; ret; "},
		{Unknown, "01020304", ".word 0x04030201; "},
	} {
		code, _ := hex.DecodeString(strings.ReplaceAll(c.code, " ", ""))
		if got := listingOf(c.arch, pick[binary.ByteOrder](c.arch == S390X, binary.BigEndian, binary.LittleEndian), code); got != c.want {
			t.Errorf("%s is listed as\n%q, want\n%q", c.code, got, c.want)
		}
	}
}

func FuzzListing(f *testing.F) {
	for arch := range Loong64 + 1 {
		f.Add(uint8(arch), []byte("\x13\x00\x00\xb0\xe8\x00\x00\x00\x00\x62\xf1\x7c\x48\x10\x05"))
	}
	f.Fuzz(func(t *testing.T, arch uint8, code []byte) {
		if listingOf(Arch(arch)%(Loong64+1), binary.LittleEndian, code) == "" && len(code) > 0 {
			t.Error("the code is not listed")
		}
	})
}
