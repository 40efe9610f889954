package lines_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"bindiff/diff/internal/lines"
	"bindiff/internal/parttest"
)

// recorder rebuilds both sides from what a sink is given.
type recorder struct {
	sides   [2]strings.Builder
	changed int
}

func (r *recorder) write(side int, batch []lines.Line) {
	for _, line := range batch {
		if r.sides[side].WriteString(line.Text); line.Ending == lines.Newline {
			r.sides[side].WriteByte('\n')
		}
	}
}

// Equal writes the left's lines to both sides, as applying a diff does.
func (r *recorder) Equal(left, _ []lines.Line) {
	r.write(0, left)
	r.write(1, left)
}

func (r *recorder) Change(left, right []lines.Line) bool {
	r.write(0, left)
	r.write(1, right)
	r.changed += len(left) + len(right)
	return true
}

func source(text string, maxLength int) lines.Source {
	return lines.FromText(func() io.Reader { return strings.NewReader(text) }, maxLength)
}

// changed diffs two texts, checks that the result turns one into the other, and returns its size.
func changed(t testing.TB, left, right string, maxLength int) int {
	t.Helper()
	r := new(recorder)
	if errs := lines.Diff(source(left, maxLength), source(right, maxLength), r); errs != [2]error{} {
		t.Fatal(errs)
	}
	if r.sides[0].String() != left || r.sides[1].String() != right {
		t.Fatal("applying the diff to the left does not give the right")
	}
	return r.changed
}

func generate(n int, line func(i int) string) []string {
	text := make([]string, n)
	for i := range text {
		text[i] = line(i) + "\n"
	}
	return text
}

// edit returns text with some runs of lines deleted, inserted and replaced.
func edit(random *rand.Rand, text []string, edits, longest int, line func(int) string) []string {
	text = slices.Clone(text)
	for range edits {
		at := random.IntN(len(text) + 1)
		end := min(len(text), at+random.IntN(longest))
		text = slices.Replace(text, at, end, generate(random.IntN(longest), line)...)
	}
	return text
}

func join(text []string) string { return strings.Join(text, "") }

func TestApplies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 150 {
		alphabet, n := 1<<random.IntN(16), 1<<random.IntN(15)
		line := func(int) string { return strconv.Itoa(random.IntN(alphabet)) }
		left := generate(n, line)
		right := edit(random, left, random.IntN(20), 1<<random.IntN(11), line)
		changed(t, join(left), strings.TrimSuffix(join(right), []string{"", "\n"}[random.IntN(2)]), 0)
	}
}

func TestResynchronises(t *testing.T) {
	text := generate(200_000, strconv.Itoa)
	insertion := generate(150_000, func(i int) string { return fmt.Sprint("new ", i) })
	longer := join(slices.Insert(slices.Clone(text), 1000, insertion...))
	for _, sides := range [][2]string{{join(text), longer}, {longer, join(text)}} {
		if got := changed(t, sides[0], sides[1], 0); got != len(insertion) {
			t.Errorf("%d lines changed, want %d", got, len(insertion))
		}
	}
}

func TestCloseToGNUDiff(t *testing.T) {
	parttest.NeedTool(t, "diff")
	random := rand.New(rand.NewPCG(2, 2))
	for name, line := range map[string]func(int) string{
		"disassembly": func(int) string {
			return fmt.Sprintf("%s r%d", []string{"mov", "mov", "add", "push", "ret"}[random.IntN(5)], random.IntN(1+random.IntN(8)))
		},
		"two values": func(int) string { return strconv.Itoa(random.IntN(2)) },
		"prose":      func(int) string { return []string{"", "}", strconv.Itoa(random.Int())}[random.IntN(3)] },
	} {
		random = rand.New(rand.NewPCG(2, 2))
		left := generate(30_000, line)
		right := edit(random, left, 200, 30, line)
		dir := t.TempDir()
		if err := errors.Join(os.WriteFile(filepath.Join(dir, "a"), []byte(join(left)), 0o644), os.WriteFile(filepath.Join(dir, "b"), []byte(join(right)), 0o644)); err != nil {
			t.Fatal(err)
		}
		gnu, err := strconv.Atoi(strings.TrimSpace(string(parttest.Shell(t, dir, "(diff a b || true) | grep -c '^[<>]'"))))
		if err != nil {
			t.Fatal(err)
		}
		if ours := changed(t, join(left), join(right), 0); ours > gnu+gnu/10 {
			t.Errorf("%s: %d lines changed, against GNU diff's %d", name, ours, gnu)
		}
	}
}

func TestLongLineChangesInOnePiece(t *testing.T) {
	statements := generate(50_000, func(i int) string { return fmt.Sprintf("var x%d=f(%d,é);", i, i*i) })
	left := strings.ReplaceAll(join(statements), "\n", "")
	right := strings.Replace(left, "x25000=", "renamed=", 1)
	if got := changed(t, left, right, 8192); got > 4 {
		t.Errorf("%d pieces changed", got)
	}
}

func TestErrorEndsOneSide(t *testing.T) {
	failing := lines.FromText(func() io.Reader {
		return io.MultiReader(strings.NewReader("a\n"), iotest.ErrReader(io.ErrUnexpectedEOF))
	}, 0)
	r := new(recorder)
	errs := lines.Diff(failing, source("a\nb\n", 0), r)
	if !errors.Is(errs[0], io.ErrUnexpectedEOF) || errs[1] != nil || r.changed != 1 {
		t.Errorf("errors %v, %d changed", errs, r.changed)
	}
}

func FuzzDiff(f *testing.F) {
	f.Add("a\nb\n", "a\nc", uint8(0))
	f.Add(strings.Repeat("x,y;", 100), "\xff\n\n", uint8(30))
	f.Fuzz(func(t *testing.T, left, right string, maxLength uint8) {
		if n := changed(t, left, right, int(maxLength)); (n == 0) != (left == right) {
			t.Errorf("%d lines changed", n)
		}
	})
}
