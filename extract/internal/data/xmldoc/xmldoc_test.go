package xmldoc

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }

func TestRows(t *testing.T) {
	const doctype = "<!DOCTYPE a [<!-- it's --><!ENTITY e \"]>\">]>"
	const want = doctype + "\n<a x=\"1 > 0\" y='2'>\n  <b>text\n &e;</b>\n  <c></c>\n  <![CDATA[<raw>]]>\n  <d/>\n</a>\n"
	for _, text := range []string{
		doctype + "<a x=\"1 > 0\" y='2'><b>text\n &e;</b><c></c><![CDATA[<raw>]]><d/></a>",
		"\ufeff" + doctype + "\n<a  x=\"1 > 0\"\n y='2' >\n\t<b>text\n &e;</b >\n<c>\n</c>\r\n<![CDATA[<raw>]]><d /></a>\n",
	} {
		if got := parttest.Show(t, Format, []byte(text)).Bodies["XML"]; got != want {
			t.Errorf("%q is shown as\n%s", text, got)
		}
	}
}

func TestSpaceBetweenWordsIsContent(t *testing.T) {
	parttest.Show(t, Format, []byte("<p><b>a</b> <b>b</b></p>")).Expect(t, "XML", "</b> <b>")
}

func TestOnlyXMLIsRecognised(t *testing.T) {
	for _, text := range []string{"<p>a<br></p>", "<a/><b/>", "<a>", "</a>", "<a/>text", "<a b='>", "<!-- only -->", "<<<<<<< HEAD", "<?php echo 1;", "<a></a/>"} {
		if parttest.Sniff(Format, []byte(text)) {
			t.Errorf("%q is taken for XML", text)
		}
	}
}

// No two spacings of a document have the same views.
func TestFormattingIsLossless(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	spaces := []string{"", " ", "\n", "\r\n", "\n  ", "\n\t", " \n"}
	tokens, seen := strings.Split(`<a| x="1"| y="2"|>|<b|/>|<b|/>|<c|>|t|</c|>|<!--n-->|</a|>`, "|"), map[string]string{}
	for range 2000 {
		words := slices.Clone(tokens)
		for range 3 {
			words[random.IntN(len(words))] += spaces[random.IntN(len(spaces))]
		}
		text := strings.Join(words, "")
		d := parttest.Show(t, Format, []byte(text))
		views := d.Bodies["XML"] + d.Bodies["formatting"]
		if other, ok := seen[views]; ok && other != text {
			t.Fatalf("%q and %q have the same views:\n%s", text, other, views)
		}
		seen[views] = text
	}
}

func TestSpaceThatIsAWholeValue(t *testing.T) {
	parttest.Show(t, Format, []byte("<r><separator> </separator></r>")).Expect(t, "XML", "<separator> </separator>\n")
}
