// Package treetest checks archive and image formats against their real tools: the tool packs a
// known tree, and the format must give that tree back.
package treetest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

// Time is that of every file, as a file list shows it.
const Time = "2023-11-14 22:13:20"

// Files is the tree's regular files: empty, tiny, random, sparse and long-named ones, and a folder
// that fills several blocks.
func Files() map[string][]byte {
	noise := make([]byte, 70_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // cannot fail
	var sparse []byte
	for i := range 7 {
		sparse = append(append(sparse, make([]byte, 32<<10)...), noise[i*100:][:100]...)
	}
	files := map[string][]byte{
		"empty": {}, "tiny": []byte("tiny\n"), "noise": noise, "sparse": sparse,
		"text.txt":                              bytes.Repeat([]byte("the same line, over and over\n"), 10_000),
		"a/b/c/d/e/f/g/h/i/deep":                []byte("deep\n"),
		"A " + strings.Repeat("long ", 9) + "z": noise[:100],
	}
	for i := range 80 {
		files[fmt.Sprintf("many/file-number-%d", i)] = fmt.Appendf(nil, "file %d\n", i)
	}
	return files
}

// Pack runs a script, which needs the given tool, beside a folder "tree" that holds Files, and
// returns the file "out" that it makes.
func Pack(t *testing.T, tool, script string) []byte {
	t.Helper()
	parttest.NeedTool(t, tool)
	dir := t.TempDir()
	for name, data := range Files() {
		file := filepath.Join(dir, "tree", name)
		if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	parttest.Shell(t, dir, "find tree -exec touch -d @1700000000 {} +\n"+script)
	return parttest.ReadFile(t, filepath.Join(dir, "out"))
}

// Check opens what Pack made. It must hold Files under the given folder, and be Sound.
func Check(t *testing.T, format part.Format, data []byte, folder string) *parttest.Dump {
	t.Helper()
	dump := Sound(t, format, data)
	for name, want := range Files() {
		if got, ok := dump.Bodies[folder+name]; !ok || got != string(want) {
			t.Fatalf("%s: found %t, %d bytes that are not the %d packed", name, ok, len(got), len(want))
		}
	}
	Listed(t, dump, folder+"tiny", " 5 "+Time)
	return dump
}

// Sound opens a file that a real tool made, in which nothing may be damaged or wrong.
func Sound(t *testing.T, format part.Format, data []byte) *parttest.Dump {
	t.Helper()
	dump := parttest.Open(t, format, data, parttest.NewEnv(t, "out"))
	if dump.Err != nil {
		t.Fatal(dump.Err)
	}
	for label, rows := range dump.Rows {
		for _, row := range rows {
			for _, field := range row.Fields {
				if field.Role == part.BadChecksum || field.Role == part.Padding && label == listing.Label {
					t.Fatalf("%s: %s", label, row.Text)
				}
			}
		}
	}
	return dump
}

// Listed checks that a file's row in the list holds some texts.
func Listed(t *testing.T, dump *parttest.Dump, name string, texts ...string) {
	t.Helper()
	for _, row := range dump.Rows[listing.Label] {
		if row.Key != listing.Key(name) {
			continue
		}
		for _, text := range texts {
			if !strings.Contains(row.Text, text) {
				t.Errorf("%q lacks %q", row.Text, text)
			}
		}
		return
	}
	t.Errorf("%s is not listed", name)
}

// Fails checks that opening data, and running every body, gives an error with the given text.
func Fails(t *testing.T, format part.Format, data []byte, text string) *parttest.Dump {
	t.Helper()
	dump := parttest.Open(t, format, data, parttest.NewEnv(t, "out"))
	if dump.Err == nil || !strings.Contains(dump.Err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", dump.Err, text)
	}
	return dump
}

// Replace returns data with each old replaced by with, which must be as long. old must occur.
func Replace(t *testing.T, data []byte, old, with string) []byte {
	t.Helper()
	if !bytes.Contains(data, []byte(old)) || len(old) != len(with) {
		t.Fatalf("cannot replace %q by %q", old, with)
	}
	return bytes.ReplaceAll(data, []byte(old), []byte(with))
}
