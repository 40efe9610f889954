// Package partition opens disk images that have an MBR or a GPT partition table.
package partition

import (
	"encoding/binary"
	"fmt"
	"slices"

	"bindiff/extract/internal/kit/filesys"
	h "bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

// MBR is the disk image with a DOS partition table.
var MBR = part.Format{
	Name:    "mbr",
	Summary: "disk images with a DOS partition table: the table, and each primary and logical partition",
	Sniff:   sniffMBR,
	Open:    openMBR,
}

var le = binary.LittleEndian

const (
	sector     = 512
	tableAt    = 446
	slotSize   = 16
	maxLogical = 256
)

var (
	bootLayout = h.Little(
		h.Opaque("boot code", 440),
		h.Bits("disk ID", 4).As(part.RandomID).Advise("Give sfdisk a fixed label-id."),
		h.Unused("reserved", 2))
	slotLayout = h.Little(
		h.Bits("status", 1), h.Bytes("first cylinder, head and sector", 3).As(part.Derived), h.Bits("type", 1),
		h.Bytes("last cylinder, head and sector", 3).As(part.Derived), h.Derived("start", 4), h.Derived("sectors", 4))
)

func sniffMBR(head []byte, blob part.Blob) bool {
	if len(head) < sector || string(head[510:sector]) != "\x55\xaa" {
		return false
	}
	found := false
	for slot := range slices.Chunk(head[tableAt:510], slotSize) {
		if slot[0]&0x7f != 0 {
			return false
		}
		start := int64(le.Uint32(slot[8:]))
		found = found || slot[4] != 0 && start > 0 && start*sector < blob.Size()
	}
	return found
}

// A disk collects the table's rows and the partitions.
type disk struct {
	blob       part.Blob
	table      part.Part
	rows       []part.Row
	partitions []part.Part
	used       []part.Extent
	notes      []string
}

func (d *disk) show(header *h.Header, prefix string) {
	d.rows, d.table.Shows = append(d.rows, header.Rows(prefix)...), append(d.table.Shows, header.At)
}

func (d *disk) addPartition(number int, at part.Extent) {
	key := fmt.Sprintf("partition %d", number)
	held := part.Clip(at, d.blob.Size())
	if at.Off == 0 || slices.ContainsFunc(d.used, func(e part.Extent) bool { return e.Off < held.End() && held.Off < e.End() }) {
		d.notes = append(d.notes, key+" overlaps the table or another partition, so it is not opened")
		return
	}
	if held != at {
		d.notes = append(d.notes, key+" runs past the end of the image")
	}
	d.used = append(d.used, held)
	extents := []part.Extent{held}
	d.partitions = append(d.partitions, part.Part{Key: key, Reads: extents, Shows: extents, Member: part.Stored(part.Join(d.blob, extents))})
}

// opened is the disk whose table ends at the given offset. Boot loaders follow that.
func (d *disk) opened(tableEnd int64) *part.Opened {
	d.table.Key, d.table.Rows = "partition table", part.RowsOf(d.rows...)
	first := d.blob.Size()
	for _, at := range slices.Concat(d.used, d.table.Shows) {
		if at.Off >= tableEnd {
			first = min(first, at.Off)
		}
	}
	loader := filesys.Unnamed("data before the partitions", d.blob, part.Extent{Off: tableEnd, Len: first - tableEnd})
	return &part.Opened{Parts: slices.Concat([]part.Part{d.table}, loader, d.partitions), Notes: d.notes}
}

// readSlots shows and returns the used slots of the boot record at off. The others are nil.
func (d *disk) readSlots(off int64, prefix string) (slots [4]*h.Header, err error) {
	for i := range slots {
		slot, err := slotLayout.Read(d.blob, off+tableAt+int64(i)*slotSize)
		if err != nil {
			return slots, err
		}
		if !h.AllZero(slot.Data) {
			d.show(slot, fmt.Sprintf("%sslot %d ", prefix, i+1))
		}
		if slot.Int("type") != 0 {
			slots[i] = slot
		}
	}
	if end, err := part.Read(d.blob, off+510, 2); err == nil && string(end) == "\x55\xaa" {
		d.table.Shows = append(d.table.Shows, part.Extent{Off: off + 510, Len: 2})
	}
	return slots, nil
}

func (d *disk) readMBR() ([4]*h.Header, error) {
	boot, err := bootLayout.Read(d.blob, 0)
	if err != nil {
		return [4]*h.Header{}, err
	}
	d.show(boot, "")
	return d.readSlots(0, "")
}

func slotExtent(slot *h.Header, base int64) part.Extent {
	return part.Extent{Off: base + slot.Int("start")*sector, Len: slot.Int("sectors") * sector}
}

func openMBR(blob part.Blob, _ part.Env) (*part.Opened, error) {
	d := &disk{blob: blob}
	slots, err := d.readMBR()
	for i, slot := range slots {
		switch {
		case slot == nil || err != nil:
		case slices.Contains([]int64{0x05, 0x0f, 0x85}, slot.Int("type")):
			err = d.readExtended(slotExtent(slot, 0).Off)
		default:
			d.addPartition(i+1, slotExtent(slot, 0))
		}
	}
	return d.opened(sector), err
}

// readExtended follows the chain of boot records in an extended partition. Each has a logical
// partition, counted from itself, and the next record, counted from the first.
func (d *disk) readExtended(first int64) error {
	var seen []int64
	for off := first; len(seen) < maxLogical && !slices.Contains(seen, off); {
		number := 5 + len(seen)
		slots, err := d.readSlots(off, fmt.Sprintf("record %d ", number))
		if slots[0] != nil {
			d.addPartition(number, slotExtent(slots[0], off))
		}
		if err != nil || slots[1] == nil {
			return err
		}
		seen, off = append(seen, off), slotExtent(slots[1], first).Off
	}
	return fmt.Errorf("the logical partitions from offset %d do not end", first)
}
