package pdf

import (
	"slices"
	"testing"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }

func TestObjectStreamsAndContent(t *testing.T) {
	d := parttest.Show(t, Format, parttest.Side(t, Format, "time", 0))
	d.Expect(t, "objects", "/Type /Catalog\n", "/CreationDate (D:20231114221320+00'00')\n", "/FontBBox [0 -218 1000 898]\n")
	d.Expect(t, "stream 9", "(hello)")
}

func TestIndirectValuesKeepTheirRole(t *testing.T) {
	d := parttest.Show(t, Format, []byte("%PDF-1.4\n1 0 obj<</Length 2 0 R/ModDate 3 0 R/T(a\\)(b))/U<FEFF0041>/V(\\376\\377\\000B)>>stream\r\nendobj\nendstream endobj\n"+
		"2 0 obj 6 endobj 3 0 obj (D:2020) endobj xref 0 1 0000000000 65535 f trailer<</ID[<01><02>]>>startxref 9\n%%EOF\n"))
	d.Expect(t, "objects", "/T (a\\)(b))\n", `/U UTF-16 "A"`, `/V UTF-16 "B"`)
	if got := d.Marked("objects", part.Derived); !slices.Equal(got, []string{"[<01> <02>]", "2 0 R", "6"}) {
		t.Errorf("derived: %q", got)
	}
	if got := d.Marked("objects", part.Timestamp); !slices.Contains(got, "(D:2020)") || d.Bodies["stream 1"] != "endobj" {
		t.Errorf("times %q, stream %q", got, d.Bodies["stream 1"])
	}
}

func TestCutShort(t *testing.T) {
	d := parttest.Show(t, Format, []byte("%PDF-1.4\n1 0 obj 5 endobj 2 0 obj <</A [1"))
	if d.ExpectError(t, "at offset 41: ] is missing"); d.Bodies["objects"] != "%PDF-1.4\n1 0 obj 5\n" {
		t.Errorf("kept %q", d.Bodies["objects"])
	}
}
