package arch

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var listings = flag.String("listings", "testdata", "the folder of llvm-objdump's listings, as tools/opcodes/list-code writes them")

// A dumped is a line of llvm-objdump's.
type dumped struct {
	addr uint64
	code []byte
	text string
}

var (
	amdLine   = regexp.MustCompile(`^\t(.*?)\s*// ([0-9A-F]+): ([0-9A-F ]+)`)
	thumbLine = regexp.MustCompile(`^ *([0-9a-f]+): ([0-9a-f ]+?) *\t(.*?)(?:\s+@ .*)?$`)
	symbolic  = regexp.MustCompile(` <.*>$`)
)

func parseDumped(line string) (d dumped, ok bool) {
	var addr, units string
	if m := amdLine.FindStringSubmatch(line); m != nil {
		d.text, addr, units = m[1], m[2], m[3]
	} else if m := thumbLine.FindStringSubmatch(line); m != nil {
		d.text, addr, units = m[3], m[1], m[2]
	} else {
		return d, false
	}
	d.addr, _ = strconv.ParseUint(addr, 16, 64)
	d.text = symbolic.ReplaceAllString(strings.Join(strings.Fields(d.text), " "), "")
	for unit := range strings.FieldsSeq(units) {
		code, _ := hex.DecodeString(unit)
		slices.Reverse(code)
		d.code = append(d.code, code...)
	}
	return d, true
}

// readListing returns the functions of a listing, whose first line is the machine and the flags of its ELF files.
func readListing(t *testing.T, path string) (m *Machine, flags uint32, functions [][]dumped) {
	t.Helper()
	packed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	var id elf.Machine
	if _, err := fmt.Fscanln(text, &id, &flags); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, 1<<20)
	var function []dumped
	for lines.Scan() {
		if d, ok := parseDumped(lines.Text()); ok {
			function = append(function, d)
		} else if function != nil {
			functions, function = append(functions, function), nil
		}
	}
	if function != nil {
		functions = append(functions, function)
	}
	return pick(id == elf.EM_ARM, Thumb, ForELF(id)), flags, functions
}

// disassembled returns a function's instructions by offset. Like llvm-objdump, it gives the targets of
// Thumb's branches as addresses.
func disassembled(m *Machine, flags uint32, function []dumped) map[int]string {
	var code []byte
	for _, d := range function {
		code = append(code, d.code...)
	}
	s := &Scan{Order: binary.LittleEndian, WordSize: pick(m == Thumb, 4, 8), Flags: flags, Code: slices.Clone(code), Addr: function[0].addr, All: true}
	s.Run(m)
	s.Code = code
	texts := map[int]string{}
	for in := range s.Instructions(m) {
		texts[in.Start] = in.Text
	}
	for _, ref := range s.Refs {
		text := texts[int(ref.Start)]
		if before, _, found := strings.Cut(text, "#"); m == Thumb && found && (text[0] == 'b' || text[0] == 'c') {
			texts[int(ref.Start)] = fmt.Sprintf("%s%#x", before, ref.Target)
		}
	}
	return texts
}

// TestTextEqualsLLVMObjdump runs on small samples. "make disassembly" runs it on whole libraries.
func TestTextEqualsLLVMObjdump(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(*listings, "*.gz"))
	if len(paths) == 0 {
		t.Fatalf("%s has no listings", *listings)
	}
	for _, path := range paths {
		m, flags, functions := readListing(t, path)
		var total, equal, words int
		counts, examples := map[string]int{}, map[string]string{} // of the other instructions, by mnemonic
		for _, function := range functions {
			ours, at := disassembled(m, flags, function), 0
			for _, d := range function {
				got := ours[at]
				if at += len(d.code); d.text[0] == '.' { // data
					continue
				}
				if total++; got == d.text {
					equal++
					continue
				}
				if strings.HasPrefix(got, ".") {
					words++
				}
				mnemonic, _, _ := strings.Cut(d.text, " ")
				counts[mnemonic]++
				examples[mnemonic] = fmt.Sprintf("%x is %q, not %q", d.code, got, d.text)
			}
		}
		t.Logf("%s: %d of %d instructions are equal (%.3f%%), and %d are words", filepath.Base(path), equal, total, 100*float64(equal)/float64(total), words)
		commonest := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
		for _, mnemonic := range commonest[:min(len(commonest), 8)] {
			t.Logf("  %d like this: %s", counts[mnemonic], examples[mnemonic])
		}
		if total == 0 || equal*100 < total*99 {
			t.Errorf("%s: fewer than 99%% are equal", path)
		}
	}
}

// TestEncodingsReadDifferently tries real instructions with a few bits changed, and all short Thumb
// ones, both alone and in an IT block.
func TestEncodingsReadDifferently(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(*listings, "*.gz"))
	for _, path := range paths {
		m, flags, functions := readListing(t, path)
		random := rand.New(rand.NewPCG(1, 1))
		known := slices.Concat(functions...)
		var codes [][]byte
		for range max(20000, len(known)) {
			code := append(slices.Clone(known[random.IntN(len(known))].code), 0, 0, 0, 0, 0, 0, 0, 0)
			for range random.IntN(4) {
				code[random.IntN(len(code)-8)] ^= 1 << random.IntN(8)
			}
			codes = append(codes, code)
		}
		contexts := [][]byte{nil}
		if m == Thumb {
			contexts = append(contexts, []byte{0x08, 0xbf})
			for half := range uint16(0xe800) {
				codes = append(codes, binary.LittleEndian.AppendUint16(nil, half))
			}
		}
		for _, before := range contexts {
			seen := map[string]string{}
			for _, code := range codes {
				read := m.reader(&Scan{Order: binary.LittleEndian, Flags: flags})
				if before != nil {
					read(before)
				}
				text, size := read(code)
				key := fmt.Sprint(size, text) // AMDGPU can store a small number in a word of its own
				if other, found := seen[key]; found && text != "" && other != string(code[:size]) {
					t.Errorf("%s: %x and %x both read %q", path, other, code[:size], text)
				}
				seen[key] = string(code[:size])
			}
		}
	}
}
