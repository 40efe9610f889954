package tar

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"bindiff/internal/limits"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

const steadyTar = "tar --sort=name --owner=me:7 --group=us:8 --mtime=@1700000000 --mode=go=rX "

func dump(t testing.TB, data []byte) *parttest.Dump {
	t.Helper()
	return parttest.Open(t, Format, data, parttest.NewEnv(t, "test.tar"))
}

func wantLines(t *testing.T, text string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(text, line+"\n") {
			t.Errorf("no line ends with %q in\n%s", line, text)
		}
	}
}

func write(t testing.TB, headers ...*tar.Header) []byte {
	t.Helper()
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, h := range headers {
		if err := w.WriteHeader(h); err != nil {
			t.Fatal(err)
		}
		if _, err := w.Write(bytes.Repeat([]byte("x"), int(h.Size))); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestDialects(t *testing.T) {
	dir := t.TempDir()
	long := strings.Repeat("d", 60) + "/" + strings.Repeat("f", 60)
	parttest.Shell(t, dir, "echo one >a; ln a b; ln -s a c; mkfifo p; mkdir "+long[:60]+"; echo two >"+long)
	for _, format := range []string{"gnu", "oldgnu", "ustar", "pax"} {
		d := dump(t, parttest.Shell(t, dir, steadyTar+"-c --format="+format+" a b c p d*"))
		if d.Err != nil || d.Bodies["a"] != "one\n" || d.Bodies[long] != "two\n" {
			t.Errorf("%s: %v, %q", format, d.Err, d.Labels)
		}
		for _, want := range []string{
			"-rw-r--r--   0 me           (7) us           (8)        4 2023-11-14 22:13:20.000000 a",
			" b link to a", "[same as=a]", " c -> a", "prw-r--r--", "drwxr-xr-x", " " + long,
		} {
			if !strings.Contains(d.Bodies["file list"], want) {
				t.Errorf("%s: no %q in\n%s", format, want, d.Bodies["file list"])
			}
		}
	}
	d := dump(t, parttest.Shell(t, dir, steadyTar+"-c --format=v7 a"))
	wantLines(t, d.Bodies["file list"], "-rw-r--r--   0        7        8        4 2023-11-14 22:13:20.000000 a")
	wantLines(t, d.Bodies["tar headers"], "format: v7")
}

func TestSparse(t *testing.T) {
	dir := t.TempDir()
	want := parttest.Shell(t, dir, "for i in $(seq 60); do truncate -s $((i*16))K holes; echo $i >>holes; done; truncate -s 2M holes; echo after >z; cat holes")
	for _, options := range []string{"-Hgnu", "-Hpax --sparse-version=0.0", "-Hpax --sparse-version=0.1", "-Hpax --sparse-version=1.0"} {
		data := parttest.Shell(t, dir, steadyTar+"-cS "+options+" holes z")
		if len(data) > len(want)/2 {
			parttest.Missing(t, "a file system with holes")
		}
		d := dump(t, data)
		if d.Err != nil || d.Bodies["holes"] != string(want) || d.Bodies["z"] != "after\n" || !strings.Contains(d.Bodies["file list"], " 2097152 ") {
			t.Errorf("%s: %v, %q\n%s", options, d.Err, d.Labels, d.Bodies["file list"])
		}
	}
}

func TestLargeAndExtendedValues(t *testing.T) {
	d := dump(t, write(t,
		&tar.Header{Name: "big", Uid: 1 << 30, ModTime: time.Unix(-86400, 0), Format: tar.FormatGNU},
		&tar.Header{Name: "null", Typeflag: tar.TypeChar, Devmajor: 1, Devminor: 3},
		&tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "abc123"}},
		&tar.Header{
			Name: "fine", ModTime: time.Unix(1, 5), AccessTime: time.Unix(2, 0), Format: tar.FormatPAX,
			PAXRecords: map[string]string{"SCHILY.xattr.user.a": "b\n"},
		},
	))
	wantLines(t, d.Bodies["file list"],
		"1073741824        0        0 1969-12-31 00:00:00.000000 big",
		"   1,  3 1970-01-01 00:00:00.000000 null",
		`00:00:01.000000005 fine [SCHILY.xattr.user.a="b\n"] [atime=1970-01-01 00:00:02.000000]`)
	wantLines(t, d.Bodies["tar headers"], `global comment: "abc123"`)
}

func TestConcatenated(t *testing.T) {
	first, second := write(t, &tar.Header{Name: "a", Size: 1}), write(t, &tar.Header{Name: "a", Size: 2})
	for _, join := range [][]byte{first, first[:1024]} {
		d := dump(t, append(bytes.Clone(join), second[:1024]...))
		if d.Err != nil || fmt.Sprint(d.Labels) != "[file list tar headers a a]" || d.Bodies["a"] != "xx" {
			t.Errorf("%v, %q", d.Err, d.Labels)
		}
	}
}

func TestHeadersStayQuiet(t *testing.T) {
	for _, format := range []string{"gnu", "ustar", "pax"} {
		var views [2]string
		for i, script := range []string{"mkdir d; echo a >d/a; echo b >d/b", "mkdir d; seq 999 >d/a; echo >d/new; touch -d @5.5 d/a"} {
			views[i] = dump(t, parttest.Shell(t, t.TempDir(), script+"; tar -b1 -c --format="+format+" d")).Bodies["tar headers"]
		}
		if format != "pax" && views[0] != views[1] || strings.Count(views[1], "\n") > 6 {
			t.Errorf("%s:\n%s\n%s", format, views[0], views[1])
		}
	}
}

func TestOddities(t *testing.T) {
	data := write(t, &tar.Header{Name: "a"}, &tar.Header{Name: "b"})
	data[blockSize+50] = '!'
	roles := map[part.Role]bool{}
	for _, row := range dump(t, data).Rows["tar headers"] {
		roles[row.Fields[0].Role] = true
	}
	if !roles[part.Padding] || !roles[part.BadChecksum] {
		t.Errorf("roles %v", roles)
	}
}

func TestAlpineChecksum(t *testing.T) {
	for sum, want := range map[string]part.Role{"11f6ad8ec52a2984abaafd7c3b516503785c2072": part.Derived, "00": part.BadChecksum} {
		data := write(t, &tar.Header{Name: "a", Size: 1, PAXRecords: map[string]string{alpineChecksum: sum}})
		if fields := dump(t, data).Rows["file list"][0].Fields; fields[len(fields)-1].Role != want {
			t.Errorf("%s has the role %d", sum, fields[len(fields)-1].Role)
		}
	}
}

func TestCutAndLimit(t *testing.T) {
	data := write(t, &tar.Header{Name: "a", Size: 5}, &tar.Header{Name: "b", Size: 600})
	if d := dump(t, data[:3*blockSize+10]); !errors.Is(d.Err, io.ErrUnexpectedEOF) || d.Bodies["a"] != "xxxxx" || len(d.Bodies["b"]) != 10 {
		t.Errorf("cut: %v, %q", d.Err, d.Labels)
	}
	d := parttest.Open(t, Format, data, parttest.NewLimitedEnv(t, "", limits.Limits{Members: 1}))
	if !errors.As(d.Err, new(*limits.Exceeded)) {
		t.Errorf("limit: %v", d.Err)
	}
}

func BenchmarkManyMembers(b *testing.B) {
	headers := make([]*tar.Header, 100_000)
	for i := range headers {
		headers[i] = &tar.Header{Name: fmt.Sprintf("usr/share/doc/file-%d", i), Uname: "root", Gname: "root", Format: tar.FormatGNU}
	}
	blob, env := part.FromBytes(write(b, headers...)), parttest.NewEnv(b, "")
	for b.Loop() {
		opened, err := Format.Open(blob, env)
		if err != nil {
			b.Fatal(err)
		}
		for _, err := range opened.Parts[0].Rows {
			if err != nil {
				b.Fatal(err)
			}
		}
	}
}

func FuzzFormat(f *testing.F) { parttest.Fuzz(f, Format) }
