package font

import (
	"bytes"
	"testing"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }

func TestDatesAndChecksums(t *testing.T) {
	for name, prefix := range map[string]string{"time": "", "time-woff": "", "time-woff2": "", "time-ttc": "font 0 "} {
		d := parttest.Show(t, Format, parttest.Side(t, Format, name, 0))
		d.Expect(t, prefix+"head", "modified: 2023-11-14 22:13:20 UTC\n", "unitsPerEm: 1000\n")
		d.Expect(t, prefix+"name", `language 0x409, name 1: "Sample"`)
		if wrong := append(d.Marked("tables", part.BadChecksum), d.Marked(prefix+"head", part.BadChecksum)...); wrong != nil {
			t.Errorf("%s: wrong checksums %q", name, wrong)
		}
	}
}

func TestChangedTableHasWrongChecksums(t *testing.T) {
	data := parttest.Side(t, Format, "time", 0)
	data[bytes.Index(data, []byte("Sample"))]++
	if d := parttest.Show(t, Format, data); len(d.Marked("tables", part.BadChecksum)) != 1 || len(d.Marked("head", part.BadChecksum)) != 1 {
		t.Errorf("%s%s", d.Bodies["tables"], d.Bodies["head"])
	}
}
