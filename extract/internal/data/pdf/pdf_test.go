package pdf

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format, PostScript) }

func TestObjectStreamsAndContent(t *testing.T) {
	d := parttest.Show(t, Format, parttest.Side(t, Format, "time", 0))
	d.Expect(t, "objects", "/Type /Catalog\n", "/CreationDate (D:20231114221320+00'00')\n", "/FontBBox [0 -218 1000 898]\n")
	d.Expect(t, "page 1 text", "hello\n")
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

// onePage is a document whose font F is a subset, with a map for the codes 1 to 4.
func onePage(content, outlines string) []byte {
	stream := func(number int, data string) string {
		return fmt.Sprintf("%d 0 obj<</Length %d>>stream\n%s\nendstream endobj\n", number, len(data), data)
	}
	return []byte("%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj 2 0 obj<</Type/Pages/Kids[3 0 R]/Resources<</Font<</F 5 0 R>>>>>>endobj\n" +
		"3 0 obj<</Type/Page/Contents 4 0 R>>endobj\n" + stream(4, content) +
		"5 0 obj<</Type/Font/BaseFont/ABCDEF+Demo/FirstChar 1/Widths[1000 1000]/ToUnicode 6 0 R/FontDescriptor<</FontFile 7 0 R>>>>endobj\n" +
		stream(6, "1 beginbfchar <01> <00660069> endbfchar 1 beginbfrange <02> <04> <0030> endbfrange") + stream(7, outlines) +
		"trailer<</Root 1 0 R>>\n")
}

func TestPageText(t *testing.T) {
	for content, want := range map[string]string{
		`[(Ma)28(y)-333(4\051)]TJ`:                  "May 4)\n",
		`<0102> Tj (\003\4\5) Tj`:                   "fi012{0x5}\n",
		`<02> Tj 10 0 Td <03> Tj 14 0 Td <04> Tj`:   "01 2\n",
		`(a) Tj 0 -12 Td (b) Tj T* (c) Tj (d) '`:    "a\nb\nc\nd\n",
		"ET BI /W 1 ID \xff(\x00 EI BT (after) Tj ": "after\n",
	} {
		d := parttest.Show(t, Format, onePage("BT /F 10 Tf "+content+" ET", ""))
		if d.Expect(t, "page 1 drawing", "/F 10 Tf\n"); d.Bodies["page 1 text"] != want {
			t.Errorf("%q reads %q, want %q", content, d.Bodies["page 1 text"], want)
		}
	}
}

func TestSubsetShowsItsOutlines(t *testing.T) {
	d := parttest.Show(t, Format, onePage("1 0 0 rg", "/FontName /ABCDEF+Demo def"))
	d.Expect(t, "font subsets", "tag: ABCDEF+\n/FontName /???????Demo def\n")
	d.Expect(t, "page 1 drawing", "1 0 0 rg\n")
	if labels := strings.Join(d.Labels, ", "); strings.Contains(labels, "stream") {
		t.Errorf("the parts are %s", labels)
	}
}

func TestPostScriptText(t *testing.T) {
	parttest.Show(t, PostScript, parttest.Side(t, PostScript, "today-groff", 1)).Expect(t, "page 1 text", "NAME\nWave {0xad} hello\n", "November 27, 2025")
	d := parttest.Show(t, PostScript, parttest.Side(t, PostScript, "today-dvips", 0))
	d.Expect(t, "page 1 text", "hello, March 14, 2024\n")
	d.Expect(t, "program", "font CMR10 at size 83.022\n")
}
