package sphinx

import (
	"testing"

	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }

func TestEntriesAreDecoded(t *testing.T) {
	d := parttest.Show(t, Format, parttest.Side(t, Format, "content", 0))
	d.Expect(t, "header", "# Project: Sample\n")
	d.Expect(t, "entries", "greet py:function 1 index.html#$ -\n")
}
