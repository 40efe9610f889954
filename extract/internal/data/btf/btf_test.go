package btf

import (
	"encoding/binary"
	"slices"
	"testing"

	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }

func TestTypes(t *testing.T) {
	parttest.Show(t, Format, parttest.Side(t, Format, "order", 0)).Expect(t, "types",
		"struct node1: 16\n  size, int long int, 0\n", "func find2: prototype(int int; n, pointer(const(struct node2)))\n", "  c, array(0, int char, ")
}

func build(text string, words ...uint32) []byte {
	size := uint32(4 * len(words))
	data, _ := binary.Append(nil, binary.LittleEndian, slices.Concat([]uint32{0x1eb9f, minimalHeader, 0, size, size, uint32(len(text))}, words))
	return append(data, text...)
}

// A module does not say that the kernel has 499 types and 9000 bytes of strings.
func TestModuleContinuesTheKernel(t *testing.T) {
	d := parttest.Show(t, Format, build("own\x00open\x00",
		9000, kindTypedef<<24, 7,
		0, kindPrototype<<24|1, 500, 20, 3,
		9004, kindFunc<<24, 501))
	d.Expect(t, "header", "first type: 500\nfirst string: 9000\n")
	d.Expect(t, "types", "func open: prototype(typedef own; (string 20), (type 3))\ntypedef own: (type 7)\n")
}

func TestTypesOfOneNameAreToldApart(t *testing.T) {
	view := func(target uint32) string {
		return parttest.Show(t, Format, build("\x00s\x00v\x00", 1, kindStruct<<24, 4, 1, kindStruct<<24, 8, 3, kindTypedef<<24, target)).Bodies["types"]
	}
	if view(1) == view(2) {
		t.Errorf("both read\n%s", view(1))
	}
}
