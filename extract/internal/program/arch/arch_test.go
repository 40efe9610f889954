package arch

import (
	"encoding/binary"
	"encoding/hex"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bindiff/internal/parttest"
)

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
		arch           *Machine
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
			s := &Scan{Order: c.order, WordSize: pick(c.arch == Thumb, 4, 8), All: true}
			for _, l := range objdump(t, "/usr/"+c.triple+"/lib/libc.so.6", "0x40000-0x48000") {
				m := pattern.FindStringSubmatch(l.text)
				if m == nil {
					continue
				}
				for unit := range slices.Chunk(l.code, pick(c.unit == 0, len(l.code), c.unit)) {
					slices.Reverse(unit)
				}
				s.Addr, s.Code, s.Refs = l.addr, l.code, nil
				s.Run(c.arch)
				if checked++; len(s.Refs) != 1 || strconv.FormatUint(s.Refs[0].Target, 16) != m[len(m)-1] {
					t.Errorf("%x: %s has the sites %v", l.addr, l.text, s.Refs)
				}
			}
			if checked < 100 {
				t.Errorf("only %d branches were checked", checked)
			}
		})
	}
}
