package fat

import (
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/parttest"
)

func FuzzFAT(f *testing.F) { parttest.Fuzz(f, Format) }

func TestMkfs(t *testing.T) {
	for _, options := range []string{"-F 12 out 1440", "-F 16 -s 1 -n LABEL out 4000", "-F 32 -s 1 out 34000"} {
		t.Run(options, func(t *testing.T) {
			parttest.NeedTool(t, "mcopy")
			// Deleting a file leaves a hole, across which later files are split.
			data := treetest.Pack(t, "mkfs.fat", "mkfs.fat -C "+options+"; mcopy -i out tree/tiny ::gone; mcopy -i out tree/tiny ::kept\n"+
				"mdel -i out ::gone; mcopy -ms -i out tree/noise tree/[!n]* ::")
			dump := treetest.Check(t, Format, data, "/")
			if rows := dump.Rows["allocation table"]; rows[3].Text != "entries of no file: " {
				t.Error(rows[3].Text)
			}
		})
	}
}

func TestChainThatLoops(t *testing.T) {
	data := treetest.Pack(t, "mkfs.fat", "mkfs.fat -C -F 16 -s 1 out 4000; mcopy -i out tree/noise ::")
	treetest.Fails(t, Format, treetest.Replace(t, data, "\x04\x00\x05\x00\x06\x00", "\x04\x00\x05\x00\x03\x00"), "used twice")
}
