package zip

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/parttest"
)

func FuzzZip(f *testing.F) { parttest.Fuzz(f, Format) }

func TestRealTools(t *testing.T) {
	for name, c := range map[string]struct{ tool, script, row string }{
		"deflate":     {"zip", "zip -qr out.zip tree", "[times=3:" + treetest.Time + "] [owner="},
		"stored":      {"zip", "zip -qr0X out.zip tree", "[by=unix 3.0]"},
		"bzip2":       {"zip", "zip -qr -Z bzip2 out.zip tree", ""},
		"zip64":       {"zip", "zip -qr -fz out.zip tree", "[zip64=size]"},
		"descriptors": {"zip", "zip -qr - tree | cat >out.zip", "[flags=0x8]"},
		"comment":     {"zip", `printf 'PK\5\6 is the magic of the end record' | zip -qrz out.zip tree`, ""},
		"prefix":      {"zip", "zip -qr in.zip tree; echo '#!/bin/sh' | cat - in.zip >out.zip", ""},
		"adjusted":    {"zip", "zip -qr in.zip tree; echo '#!/bin/sh' | cat - in.zip >out.zip; zip -qA out.zip", ""},
		"split":       {"zip", "zip -qr -s 100m out.zip tree", ""},
		"lzma":        {"7z", "7z a -tzip -mm=lzma out.zip tree", "[ntfs times=" + treetest.Time},
		"xz":          {"7z", "7z a -tzip -mm=xz out.zip tree", ""},
	} {
		t.Run(name, func(t *testing.T) {
			dump := treetest.Check(t, Format, treetest.Pack(t, c.tool, c.script+"; mv out.zip out"), "tree/")
			treetest.Listed(t, dump, "tree/text.txt", c.row)
			if prefix := dump.Bodies["data before the archive"]; strings.Contains(c.script, "#!") != (prefix == "#!/bin/sh\n") {
				t.Errorf("the prefix is %q", prefix)
			}
		})
	}
}

func TestEncrypted(t *testing.T) {
	dump := treetest.Sound(t, Format, treetest.Pack(t, "zip", "zip -q -P word out.zip tree/tiny; mv out.zip out"))
	if notes := dump.Opened.Notes; len(notes) != 1 || !strings.Contains(notes[0], "encrypted") || len(dump.Bodies["tree/tiny"]) != 12+5 {
		t.Errorf("notes %q, body %q", notes, dump.Bodies["tree/tiny"])
	}
}

func twoFiles(t *testing.T) []byte {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range []string{"first", "other"} {
		file, err := w.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = file.Write([]byte("some data"))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestDamage(t *testing.T) {
	data := twoFiles(t)
	treetest.Fails(t, Format, treetest.Replace(t, data, "some data", "same data"), "has the CRC")
	treetest.Fails(t, Format, data[:len(data)-1], "cut short")

	renamed := bytes.Replace(data, []byte("first"), []byte("frost"), 1)
	treetest.Listed(t, treetest.Sound(t, Format, renamed), "first", `[local name="frost"]`)

	binary.LittleEndian.PutUint32(data[bytes.LastIndex(data, []byte(centralMagic))+42:], 0)
	dump := treetest.Fails(t, Format, data, "overlaps another member")
	if dump.Bodies["first"] != "some data" || len(dump.Opened.Notes) != 1 {
		t.Errorf("first is %q, notes %q", dump.Bodies["first"], dump.Opened.Notes)
	}
}
