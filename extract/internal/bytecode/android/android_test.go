package android

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // the format's own checksum
	"encoding/binary"
	"hash/adler32"
	"testing"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Dex, XML, Resources) }

func TestDex(t *testing.T) {
	data := parttest.Side(t, Dex, "code", 0)
	d := parttest.Show(t, Dex, data)
	d.Expect(t, "classes", `BUILT:Ljava/lang/String;, flags 0x18 = "built 2023-11-14 22:13:20"`, "visibility 1: @Ljava/lang/Deprecated;()")
	d.Expect(t, "methods", "const/4 v0 1\n", "invoke-static LGreeter;.first:()V\nconst-string v0 \"hello\"\n", "try at 0 for 3\n  catch all at 3\n")
	if wrong := d.Marked("header", part.BadChecksum); wrong != nil {
		t.Errorf("wrong checksums: %q", wrong)
	}
	data[bytes.Index(data, []byte("hello"))]++
	if wrong := parttest.Show(t, Dex, data).Marked("header", part.BadChecksum); len(wrong) != 2 {
		t.Errorf("after a change, the wrong checksums are %q", wrong)
	}
}

func TestDexDebugInfo(t *testing.T) {
	const debugInfoOff = 0x1c4 // in the first code_item
	data := parttest.Side(t, Dex, "time", 1)
	binary.LittleEndian.PutUint32(data[debugInfoOff:], uint32(len(data)))
	data = append(data, 12, 1, 0, 0x0e, 2, 0x7f, 3, 0, 10, 4, 0x1e, 0)
	parttest.Show(t, Dex, data).Expect(t, "line numbers", "first:()V: line 12, parameters:-, steps 0e 02:-1 03:0:hello:Ljava/lang/String; 1e\n")
}

func TestOpcodeNumbers(t *testing.T) {
	for op, want := range map[int]string{0x44: "aget", 0x6e: "invoke-virtual", 0xaf: "rem-double", 0xd8: "add-int/lit8", 0xff: "const-method-type"} {
		if got := instructions()[op].name; got != want {
			t.Errorf("%#x is %q, want %q", op, got, want)
		}
	}
}

func TestXML(t *testing.T) {
	parttest.Show(t, XML, parttest.Side(t, XML, "time", 0)).Expect(t, "XML",
		"<manifest>\n  android:versionCode(0x0101021b)=3\n", `package="org.example.hello"`, "  <application>\n    android:debuggable(0x0101000f)=true\n")
}

// D8 1.0 to 1.3 hashed from the right place, but for the file's size less 84 bytes.
func TestSignatureOfEarlyD8(t *testing.T) {
	data := parttest.Side(t, Dex, "code", 0)
	sum := sha1.Sum(data[signedFrom:][:len(data)-84]) //nolint:gosec // as above
	copy(data[12:], sum[:])
	binary.LittleEndian.PutUint32(data[8:], adler32.Checksum(data[12:]))
	if wrong := parttest.Show(t, Dex, data).Marked("header", part.BadChecksum); wrong != nil {
		t.Errorf("wrong checksums: %q", wrong)
	}
}

// The IDs and values are those that aapt2 dump resources shows.
func TestResources(t *testing.T) {
	parttest.Show(t, Resources, parttest.Side(t, Resources, "time", 0)).Expect(t, "resources",
		"package \"org.example\", ID 0x7f\n", "0x7f020000 integer/n = 3\n", `0x7f030001 string/word = "hello you" <"b" 6-8>`,
		"type string, configuration \"de\" 000000006465\n    0x7f030001 string/word = \"hallo\"\n", "array/list, parent 0x00000000\n", ` = "y"`)
}
