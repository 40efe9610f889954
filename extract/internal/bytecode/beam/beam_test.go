package beam

import (
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func TestTerms(t *testing.T) {
	dump := treetest.Sound(t, Format, parttest.Side(t, Format, "literal", 0))
	dump.Expect(t, "literals", `"/build/first/demo-1.0/priv"`, "atom \"big\"\n    1180591620717411303424\n", "<<3 bits in the last of")
	if hashes := dump.Marked("attributes", part.BuildID); len(hashes) != 1 {
		t.Errorf("the module's hashes are %q, want one", hashes)
	}
}

func TestDamagedModules(t *testing.T) {
	module := parttest.Side(t, Format, "path", 0)
	treetest.Fails(t, Format, treetest.Replace(t, module, "\x83l", "\x84l"), "a term does not start with 131")
	treetest.Fails(t, Format, treetest.Replace(t, module, "\x83l", "\x83X"), "a term has the tag 88")
}

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }
