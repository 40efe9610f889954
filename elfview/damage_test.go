package elfview_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"bindiff/elfview"
	"bindiff/internal/parttest"
)

func write(w io.Writer, data []byte, view elfview.View, opts elfview.Options) error {
	return elfview.Write(w, bytes.NewReader(data), int64(len(data)), view, opts)
}

func FuzzWrite(f *testing.F) {
	for _, path := range compiledFiles(f) {
		f.Add(parttest.ReadFile(f, path))
	}
	f.Fuzz(func(_ *testing.T, data []byte) {
		for _, c := range checks() {
			_ = write(io.Discard, data, c.view, elfview.Options{Section: ".debug_info", Demangle: c.demangle})
		}
	})
}

func TestCutFileShowsWhatItHas(t *testing.T) {
	data := parttest.ReadFile(t, "testdata/built/lib.so")
	var text strings.Builder
	err := write(&text, data[:len(data)-1], elfview.Readelf, elfview.Options{})
	if err == nil || !strings.Contains(err.Error(), "section headers") {
		t.Errorf("error %v does not name the cut table", err)
	}
	if !strings.Contains(text.String(), " weak_function\n") {
		t.Errorf("the symbols are missing from:\n%s", &text)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestErrors(t *testing.T) {
	data := parttest.ReadFile(t, "testdata/built/lib.so")
	if err := write(fullDisk{}, data, elfview.Symbols, elfview.Options{}); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("a failing writer gave %v", err)
	}
	for want, err := range map[string]error{
		"not an ELF file":    write(io.Discard, []byte("#!/bin/sh\necho a script\n"), elfview.Nm, elfview.Options{}),
		"unknown view":       write(io.Discard, data, "ldd", elfview.Options{}),
		`no section ".none"`: write(io.Discard, data, elfview.HexDump, elfview.Options{Section: ".none"}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkViews(b *testing.B) {
	const path = "/usr/aarch64-linux-gnu/lib/libc.so.6"
	if !isELF(path) {
		parttest.Missing(b, path)
	}
	data := parttest.ReadFile(b, path)
	for _, c := range checks() {
		b.Run(c.String(), func(b *testing.B) {
			for b.Loop() {
				if err := write(io.Discard, data, c.view, elfview.Options{Section: ".text", Demangle: c.demangle}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
