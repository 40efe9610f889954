package android

import (
	"bytes"
	"testing"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Dex, XML) }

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
