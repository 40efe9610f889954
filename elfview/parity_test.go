package elfview_test

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bindiff/elfview"
	"bindiff/internal/elffile"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

var (
	sampleSize = flag.Int("files", 12, "how many system files TestSystemFiles compares; 0 is all of them")
	sampleSeed = flag.Uint64("seed", 1, "the seed that picks those files")
	sampleMax  = flag.Int64("max-size", 1<<20, "the largest file to pick; 0 is any")
	sampleDirs = flag.String("dirs", "/usr/bin /usr/lib /usr/*-linux-gnu*/lib", "where to pick from")
	viewFilter = flag.String("views", "", "a pattern for the commands to compare")
)

// A check is a view with its options.
type check struct {
	view     elfview.View
	demangle bool
}

func (c check) String() string {
	if c.demangle {
		return string(c.view) + " -C"
	}
	return string(c.view)
}

func checks() []check {
	var all []check
	for _, view := range []elfview.View{
		elfview.FileHeader, elfview.ProgramHeaders, elfview.Sections, elfview.Symbols, elfview.Relocs, elfview.Dynamic,
		elfview.Notes, elfview.Versions, elfview.HexDump, elfview.Strings, elfview.Readelf, elfview.Nm, elfview.Objdump,
	} {
		all = append(all, check{view, false})
	}
	return append(all, check{elfview.Readelf, true}, check{elfview.Nm, true}, check{elfview.Objdump, true})
}

// pickSection chooses a section of at most 4 MiB to dump, the same one each time.
func pickSection(f *elffile.File) string {
	for _, i := range rand.New(rand.NewPCG(*sampleSeed, uint64(f.Blob.Size()))).Perm(len(f.Sections)) {
		if s := f.Sections[i]; s.Name != "" && s.Size <= 4<<20 {
			return s.Name
		}
	}
	return ".text"
}

// compare returns the first line on which the view and the real command differ, or "".
func (c check) compare(t *testing.T, path string) string {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	size, _ := file.Seek(0, io.SeekEnd)
	f, err := elffile.Open(io.NewSectionReader(file, 0, size))
	if err != nil {
		t.Fatal(err)
	}
	opts, args := elfview.Options{Name: path, Demangle: c.demangle}, strings.Fields(c.String())
	if c.view == elfview.HexDump {
		opts.Section = pickSection(f)
		args = append(args, opts.Section)
	}
	if c.view == elfview.Nm && f.StaticSymbols() == nil {
		args = append(args, "-D")
	}
	command := exec.CommandContext(t.Context(), parttest.NeedTool(t, args[0]), append(args[1:], path)...)
	command.Env = []string{"LC_ALL=C"}
	want, _ := command.Output() // its exit status and warnings are not compared
	var got bytes.Buffer
	_ = elfview.Write(&got, file, size, c.view, opts)
	return firstDifference(got.Bytes(), want)
}

func firstDifference(got, want []byte) string {
	if bytes.Equal(got, want) {
		return ""
	}
	gotLines, wantLines := bufio.NewReader(bytes.NewReader(got)), bufio.NewReader(bytes.NewReader(want))
	for n := 1; ; n++ {
		gotLine, _ := gotLines.ReadString('\n')
		wantLine, _ := wantLines.ReadString('\n')
		if gotLine != wantLine {
			return fmt.Sprintf("line %d\n got %q\nwant %q", n, gotLine, wantLine)
		}
	}
}

// requireParity fails if a view equals binutils on less than the given share of the files.
// Demangled names are allowed to differ in more files: their spelling is a library's.
func requireParity(t *testing.T, paths []string, share, demangledShare float64) {
	t.Helper()
	for _, c := range checks() {
		if !regexp.MustCompile(*viewFilter).MatchString(c.String()) {
			continue
		}
		equal, need := 0, share
		for _, path := range paths {
			if difference := c.compare(t, path); difference == "" {
				equal++
			} else {
				t.Logf("%s %s: %s", c, path, difference)
			}
		}
		if c.demangle {
			need = demangledShare
		}
		t.Logf("%s: %d of %d equal", c, equal, len(paths))
		if float64(equal) < need*float64(len(paths)) {
			t.Errorf("%s equals binutils on less than %.0f%% of the files", c, 100*need)
		}
	}
}

// needBinutils240 skips unless binutils is the release whose text the views follow.
func needBinutils240(t *testing.T) {
	t.Helper()
	parttest.NeedTool(t, "readelf")
	if !bytes.Contains(parttest.Shell(t, ".", "readelf --version"), []byte(" 2.40")) {
		parttest.Missing(t, "binutils 2.40")
	}
	if !bytes.Contains(parttest.Shell(t, ".", "objdump --help"), []byte("elf64-s390")) {
		parttest.Missing(t, "binutils-multiarch")
	}
}

func isELF(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	head, _ := part.Read(io.NewSectionReader(file, 0, 16), 0, 16)
	return elffile.HasMagic(head)
}

func TestSystemFiles(t *testing.T) {
	needBinutils240(t)
	var candidates, picked []string
	for pattern := range strings.FieldsSeq(*sampleDirs) {
		roots, _ := filepath.Glob(pattern)
		for _, root := range roots {
			_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.Type().IsRegular() {
					candidates = append(candidates, path)
				}
				return nil
			})
		}
	}
	for _, i := range rand.New(rand.NewPCG(*sampleSeed, 0)).Perm(len(candidates)) {
		info, err := os.Stat(candidates[i])
		if err == nil && (*sampleMax == 0 || info.Size() <= *sampleMax) && isELF(candidates[i]) {
			if picked = append(picked, candidates[i]); len(picked) == *sampleSize {
				break
			}
		}
	}
	if len(picked) == 0 {
		parttest.Missing(t, "ELF files in "+*sampleDirs)
	}
	requireParity(t, picked, 0.98, 0.8)
}

func TestCrossLibraries(t *testing.T) {
	needBinutils240(t)
	var paths []string
	for _, triplet := range []string{
		"aarch64-linux-gnu", "arm-linux-gnueabihf", "i686-linux-gnu", "s390x-linux-gnu", "powerpc64le-linux-gnu", "riscv64-linux-gnu",
	} {
		path := "/usr/" + triplet + "/lib/libc.so.6"
		if !isELF(path) {
			parttest.Missing(t, path)
		}
		paths = append(paths, path)
	}
	requireParity(t, paths, 1, 1)
}

// TestCompiledFiles covers what a system has few of: object files, other machines, compressed
// sections and debug files.
func TestCompiledFiles(t *testing.T) {
	needBinutils240(t)
	requireParity(t, compiledFiles(t), 1, 1)
}

func compiledFiles(t testing.TB) []string {
	t.Helper()
	paths, _ := filepath.Glob("testdata/built/*")
	if len(paths) == 0 {
		t.Fatal("testdata/built is empty")
	}
	return paths
}
