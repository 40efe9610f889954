package cpio

import (
	"bytes"
	"strings"
	"testing"

	"bindiff/internal/parttest"
)

func pack(t *testing.T, script string) []byte {
	t.Helper()
	parttest.NeedTool(t, "cpio")
	const tree = `umask 022; mkdir d; echo one >d/a; ln -s a d/l; echo two >d/z; touch -h -d @1700000000 d/* d
pack() { find d/* | sort | cpio -o --quiet --owner=7:8 "$@"; }
`
	return parttest.Shell(t, t.TempDir(), tree+script)
}

func dump(t *testing.T, data []byte) *parttest.Dump {
	t.Helper()
	d := parttest.Open(t, Format, data, parttest.NewEnv(t, "initrd"))
	if d.Err != nil {
		t.Fatal(d.Err)
	}
	return d
}

func TestVariants(t *testing.T) {
	const want = `-rw-r--r--   1        7        8        4 2023-11-14 22:13:20.000000 d/a
lrwxrwxrwx   1        7        8        1 2023-11-14 22:13:20.000000 d/l -> a
-rw-r--r--   1        7        8        4 2023-11-14 22:13:20.000000 d/z
`
	for _, format := range []string{"newc", "crc", "odc", "bin"} {
		d := dump(t, pack(t, "pack --reproducible -H "+format))
		if d.Bodies["file list"] != want || d.Bodies["d/z"] != "two\n" || strings.Contains(d.Bodies["cpio headers"], "checksum") {
			t.Errorf("%s:\n%s%s", format, d.Bodies["file list"], d.Bodies["cpio headers"])
		}
	}
}

func TestRealInodesAreListed(t *testing.T) {
	if list := dump(t, pack(t, "pack -H newc")).Bodies["file list"]; strings.Count(list, "[inode=") != 3 {
		t.Errorf("got\n%s", list)
	}
}

func TestHardLinks(t *testing.T) {
	d := dump(t, pack(t, "ln d/a d/b; : >d/z; ln d/z d/y; pack -H newc"))
	var files []string
	for i := range d.Opened.More {
		file := d.Opened.MoreAt(i)
		files = append(files, file.Key+"="+d.Bodies[file.Name()]+strings.Join(file.Aliases, ","))
	}
	if got := strings.Join(files, " "); got != "d/a=one\nd/b d/y= d/z=" {
		t.Errorf("got %q", got)
	}
}

func TestChecksum(t *testing.T) {
	data := bytes.Replace(pack(t, "pack -H crc"), []byte("two"), []byte("twp"), 1)
	if headers := dump(t, data).Bodies["cpio headers"]; !strings.Contains(headers, "d/z: checksum is 00000164, should be 00000165") {
		t.Errorf("got\n%s", headers)
	}
}

func TestInitramfs(t *testing.T) {
	d := dump(t, pack(t, "pack -H newc; echo new >d/a; pack -H newc; pack -H newc | gzip"))
	if strings.Count(d.Bodies["file list"], "\n") != 6 || d.Bodies["d/a"] != "new\n" || !strings.HasPrefix(d.Bodies["compressed segment"], "\x1f\x8b") {
		t.Errorf("%q\n%s", d.Labels, d.Bodies["file list"])
	}
}

func FuzzFormat(f *testing.F) { parttest.Fuzz(f, Format) }
