package elffile_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bindiff/internal/elffile"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func built(t testing.TB, name string) []byte {
	t.Helper()
	return parttest.ReadFile(t, filepath.Join(parttest.Root(t), "elfview", "testdata", "built", name))
}

// open reads data through the page cache, as it would a file.
func open(t *testing.T, data []byte) *elffile.File {
	t.Helper()
	f, err := elffile.Open(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func withoutSections(data []byte) []byte {
	data = bytes.Clone(data)
	clear(data[0x28:0x30])
	clear(data[0x3c:0x40])
	return data
}

// dynamicFacts lists all that a loader can see.
func dynamicFacts(f *elffile.File) []string {
	id, _ := f.BuildID()
	facts := []string{id}
	if symbols := f.DynamicSymbols(); symbols != nil {
		for i := range symbols.Len() {
			if s := symbols.At(i); s.Type() != elf.STT_SECTION {
				facts = append(facts, fmt.Sprint(symbols.Name(s), s, f.Versions().Of(i)))
			}
		}
	}
	for _, table := range f.RelocTables() {
		for r := range table.All() {
			facts = append(facts, fmt.Sprint(table.Name, r))
		}
	}
	slices.Sort(facts)
	return facts
}

func TestProgramHeadersStandInForSections(t *testing.T) {
	for name, data := range map[string][]byte{"lib.so": built(t, "lib.so"), "nm": parttest.ReadFile(t, parttest.NeedTool(t, "nm"))} {
		want, got := dynamicFacts(open(t, data)), dynamicFacts(open(t, withoutSections(data)))
		if len(want) < 10 || !slices.Equal(got, want) {
			t.Errorf("%s: got %q\nwant %q", name, got, want)
		}
	}
}

func TestAbsurdSectionCountIsRefused(t *testing.T) {
	data := built(t, "lib.so")
	clear(data[0x3c:0x3e])
	binary.LittleEndian.PutUint64(data[binary.LittleEndian.Uint64(data[0x28:])+32:], 1<<32)
	f := open(t, data)
	if err := f.Err(); err == nil || !strings.Contains(err.Error(), "claims 4294967296 section headers") {
		t.Errorf("problem: %v", err)
	}
	if len(f.Sections) != 0 || f.DynamicSymbols() == nil {
		t.Errorf("%d sections; the dynamic symbols should come from the segments", len(f.Sections))
	}
}

func TestExtendedNumbering(t *testing.T) {
	dir := t.TempDir()
	parttest.NeedTool(t, "as")
	parttest.Shell(t, dir, `seq 66000 | sed 's/.*/.section s&; f&:/' | as -o many.o`)
	f := open(t, parttest.ReadFile(t, filepath.Join(dir, "many.o")))
	symbols := f.StaticSymbols()
	last := symbols.At(symbols.Len() - 1)
	if name, section := symbols.Name(last), f.SectionAt(last.Section).Name; name != "f66000" || section != "s66000" || f.Err() != nil {
		t.Errorf("the last symbol is %s in %s; problems: %v", name, section, f.Err())
	}
}

func TestCompressedSections(t *testing.T) {
	for name, section := range map[string]string{"lib.so": ".debug_str", "lib.debug": ".zdebug_info", "s390x.o": ".debug_info", "i386.o": ".debug_str"} {
		data := built(t, name)
		reference, err := elf.NewFile(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		want, _ := reference.Section(section).Data()
		f := open(t, data)
		c, ok := f.Compression(f.Section(section))
		var got bytes.Buffer
		if err := f.Decompress(&got, c); !ok || err != nil || !bytes.Equal(got.Bytes(), want) {
			t.Errorf("%s: compressed %v, error %v, %d bytes for %d", name, ok, err, got.Len(), len(want))
		}
		if c.Size--; f.Decompress(io.Discard, c) == nil {
			t.Errorf("%s: a wrong size went unnoticed", name)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(built(f, "lib.so"))
	f.Add(withoutSections(built(f, "lib.so")))
	f.Fuzz(func(_ *testing.T, data []byte) {
		if file, err := elffile.Open(part.FromBytes(data)); err == nil {
			dynamicFacts(file)
		}
	})
}
