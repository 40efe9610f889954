package iso9660

import (
	"strings"
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/parttest"
)

func FuzzISO(f *testing.F) { parttest.Fuzz(f, Format) }

func TestXorriso(t *testing.T) {
	target := strings.Repeat("../a-long-way/", 30) + "end"
	for _, options := range []string{"-R", "-R -J", "-R -rr_reloc_dir moved", "--norock -J -D"} {
		t.Run(options, func(t *testing.T) {
			data := treetest.Pack(t, "xorriso", "ln -s "+target+" tree/link; xorriso -as mkisofs -quiet "+options+" -o out tree")
			dump := treetest.Check(t, Format, data, "/")
			if strings.HasPrefix(options, "-R") {
				treetest.Listed(t, dump, "link", "lrwxrwxrwx", "-> "+target)
				treetest.Listed(t, dump, "tiny", "-rw-------")
			}
		})
	}
}

func TestRockRidgeAfterXA(t *testing.T) {
	dump := treetest.Check(t, Format, treetest.Pack(t, "genisoimage", "genisoimage -quiet -R -XA -D -o out tree"), "/")
	treetest.Listed(t, dump, "tiny", "-rw-------")
}

func TestPlainNames(t *testing.T) {
	dump := treetest.Sound(t, Format, treetest.Pack(t, "xorriso", "xorriso -as mkisofs -quiet --norock -o out tree/tiny"))
	if dump.Bodies["/TINY"] != "tiny\n" {
		t.Errorf("parts %q", dump.Labels)
	}
}

func TestHiddenBootImage(t *testing.T) {
	dump := treetest.Sound(t, Format, treetest.Pack(t, "xorriso",
		"head -c 4096 tree/noise >efi; xorriso -as mkisofs -quiet -G tree/tiny -e efi -no-emul-boot --hide efi --hide boot.catalog -o out efi tree/tiny"))
	if dump.Bodies["boot image of entry 1"] != string(treetest.Files()["noise"][:4096]) || !strings.HasPrefix(dump.Bodies["system area"], "tiny") {
		t.Errorf("parts %q", dump.Labels)
	}
}
