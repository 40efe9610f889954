package boot

import (
	"strings"
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/parttest"
)

func FuzzBoot(f *testing.F) { parttest.Fuzz(f, DeviceTree, UImage) }

func TestValues(t *testing.T) {
	tree := treetest.Sound(t, DeviceTree, treetest.Pack(t, "dtc",
		`echo '/dts-v1/; /memreserve/ 0x10 0x20; / { bus@1 { names = "a", "b"; cells = <1 0xff>; bytes = [01 02 03]; flag; }; };' | dtc -q -o out -O dtb`))
	want := "/ {\n/bus@1 {\n/bus@1 names = \"a\", \"b\"\n/bus@1 cells = <0x1 0xff>\n/bus@1 bytes = [01 02 03]\n/bus@1 flag = <>\n"
	if got := tree.Bodies["tree"]; got != want || !strings.Contains(tree.Bodies["header"], "/memreserve/ 0x10 0x20;") {
		t.Errorf("got\n%s%s", tree.Bodies["header"], got)
	}
}

func TestExternalData(t *testing.T) {
	parttest.NeedTool(t, "dtc")
	fit := treetest.Sound(t, DeviceTree, treetest.Pack(t, "mkimage", "mkimage -f auto -E -A arm -T kernel -C none -d tree/noise out"))
	if fit.Bodies["/images/kernel-1/data"] != string(treetest.Files()["noise"]) {
		t.Errorf("parts %q", fit.Labels)
	}
}

func TestSeveralFiles(t *testing.T) {
	image := treetest.Sound(t, UImage, parttest.Samples(t, UImage.Name)[0].Sides[0])
	if image.Bodies["file 2"] != "read me\n" || !strings.Contains(image.Bodies["header"], "created: "+treetest.Time) {
		t.Errorf("got %q", image.Bodies)
	}
}
