package partition

import (
	"strings"
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/parttest"
)

func FuzzDisk(f *testing.F) { parttest.Fuzz(f, GPT, MBR) }

func TestPartitions(t *testing.T) {
	gpt := treetest.Sound(t, GPT, parttest.Samples(t, GPT.Name)[0].Sides[0])
	mbr := treetest.Sound(t, MBR, parttest.Samples(t, MBR.Name)[0].Sides[0])
	for size, body := range map[int]string{8 * sector: gpt.Bodies["partition 1"], 4 * sector: mbr.Bodies["partition 5"]} {
		if len(body) != size || !strings.HasPrefix(body, "1\n2\n") {
			t.Errorf("a partition of %d bytes has %d: %.10q", size, len(body), body)
		}
	}
	if table := gpt.Bodies["partition table"]; !strings.Contains(table, "backup disk GUID: 11111111-2222-3333-4444-555555555555") ||
		!strings.Contains(table, `partition 1 name: "root"`) {
		t.Error(table)
	}
}

func TestLogicalPartitionsThatLoop(t *testing.T) {
	data := parttest.Samples(t, MBR.Name)[0].Sides[0]
	data[8*sector+tableAt+slotSize+4] = 0x05
	treetest.Fails(t, MBR, data, "do not end")
}

func TestBootLoader(t *testing.T) {
	data := parttest.Samples(t, GPT.Name)[0].Sides[0]
	copy(data[3*sector:], "loader")
	if body := treetest.Sound(t, GPT, data).Bodies["data before the partitions"]; len(body) != sector || !strings.HasPrefix(body, "loader") {
		t.Errorf("got %q", body)
	}
}
