package ar

import (
	"bytes"
	"crypto"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	writer "github.com/blakesmith/ar"
	"github.com/ulikunitz/xz"

	"bindiff/internal/parttest"
)

func dump(t *testing.T, data []byte) *parttest.Dump {
	t.Helper()
	return parttest.Open(t, Format, data, parttest.NewEnv(t, "lib.a"))
}

func TestDeb(t *testing.T) {
	var packed, deb bytes.Buffer
	compressor, err := xz.NewWriter(&packed)
	if err != nil || compressor.Close() != nil {
		t.Fatal(err)
	}
	w := writer.NewWriter(&deb)
	if err := w.WriteGlobalHeader(); err != nil {
		t.Fatal(err)
	}
	for _, file := range [][2]string{{"debian-binary", "2.0\n"}, {"odd", "x"}, {"data.tar.xz", packed.String()}} {
		if err := w.WriteHeader(&writer.Header{Name: file[0], ModTime: time.Unix(1713073662, 0), Mode: 0o644, Size: int64(len(file[1]))}); err != nil {
			t.Fatal(err)
		}
		if _, err := w.Write([]byte(file[1])); err != nil {
			t.Fatal(err)
		}
	}
	d := parttest.Open(t, Deb, deb.Bytes(), parttest.NewEnv(t, "x.deb"))
	const first = "-rw-r--r--   0        0        0        4 2024-04-14 05:47:42.000000 debian-binary\n"
	if d.Err != nil || !strings.HasPrefix(d.Bodies["file list"], first) || d.Bodies["data.tar.xz"] != packed.String() {
		t.Errorf("%v\n%s", d.Err, d.Bodies["file list"])
	}
	if !slices.Equal(d.Opened.Digests, []crypto.Hash{crypto.MD5}) {
		t.Errorf("digests %v", d.Opened.Digests)
	}
}

const objects = `mkdir d
echo '.globl one; one: .byte 1' | as -o a-rather-long-name.o
echo '.globl two; two: .byte 2' | as -o x.o
echo '.globl three; three: .byte 3' | as -o d/x.o
`

func TestGNU(t *testing.T) {
	parttest.NeedTool(t, "ar")
	dir := t.TempDir()
	d := dump(t, parttest.Shell(t, dir, objects+"ar qcsD lib.a *.o d/x.o; cat lib.a"))
	if got := fmt.Sprint(d.Labels); d.Err != nil || got != "[file list ar headers symbol index a-rather-long-name.o x.o x.o]" {
		t.Errorf("%v, %s", d.Err, got)
	}
	if got := d.Bodies["symbol index"]; got != "one in a-rather-long-name.o\ntwo in x.o\nthree in x.o (2)\n" {
		t.Errorf("index:\n%s", got)
	}
	if d.Bodies["x.o"] != string(parttest.ReadFile(t, dir+"/d/x.o")) {
		t.Error("the last member is misread")
	}

	thin := dump(t, parttest.Shell(t, dir, "cp x.o exactly-15-ch.o; ar qcsDT thin.a *.o d/x.o; cat thin.a"))
	if thin.Err != nil || len(thin.Opened.Notes) != 1 || !strings.HasSuffix(thin.Bodies["symbol index"], "three in d/x.o\n") {
		t.Errorf("thin: %v\n%s", thin.Err, thin.Bodies["symbol index"])
	}
}

func TestBSD(t *testing.T) {
	for _, sample := range parttest.Samples(t, "ar") {
		if sample.Case != "bsd" {
			continue
		}
		d := dump(t, sample.Sides[0])
		if d.Err != nil || d.Bodies["symbol index"] != "scale in scale.o\n" || !strings.HasPrefix(d.Bodies["a-rather-long-name.txt"], "1\n2\n") {
			t.Errorf("%v, %q\n%s", d.Err, d.Labels, d.Bodies["symbol index"])
		}
		return
	}
	t.Fatal("no sample")
}

func TestBadSize(t *testing.T) {
	for size, want := range map[string]string{"-60": "offset 8", "9999999999": "cut short"} {
		d := dump(t, fmt.Appendf(nil, "%s%-48s%-10s`\nabc", magic, "name/", size))
		if d.Err == nil || !strings.Contains(d.Err.Error(), want) {
			t.Errorf("size %s: %v", size, d.Err)
		}
	}
}

func FuzzFormats(f *testing.F) { parttest.Fuzz(f, Format, Deb) }
