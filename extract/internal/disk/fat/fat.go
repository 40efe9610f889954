// Package fat opens FAT12, FAT16 and FAT32 file systems, as Microsoft's FAT specification
// describes them.
package fat

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"bindiff/extract/internal/kit/filesys"
	h "bindiff/extract/internal/kit/header"
	"bindiff/extract/internal/kit/listing"
	"bindiff/internal/part"
)

// Format is the FAT image.
var Format = part.Format{
	Name:    "fat",
	Summary: "FAT12, FAT16 and FAT32 images: boot sector, file list with long names, files",
	Sniff:   sniff,
	Open:    open,
}

var le = binary.LittleEndian

var advice = listing.Advice{
	Time:  "Run mkfs.fat --invariant, and mcopy -m with SOURCE_DATE_EPOCH set and TZ=UTC.",
	Order: "Copy the files into the image one by one, in sorted order.",
}

const bootSize = 512

var (
	commonFields = []h.Field{
		h.Bytes("jump", 3), h.Padded("made by", 8, ' ').As(part.Producer),
		h.Number("sector size", 2), h.Number("sectors per cluster", 1), h.Number("reserved sectors", 2),
		h.Number("tables", 1), h.Number("root entries", 2), h.Derived("sectors", 2), h.Bits("media", 1),
		h.Derived("table sectors", 2), h.Derived("sectors per track", 2), h.Derived("heads", 2),
		h.Number("hidden sectors", 4), h.Derived("sectors, wide", 4),
	}
	fat32Fields = []h.Field{
		h.Derived("table sectors, wide", 4), h.Bits("flags", 2), h.Number("version", 2), h.Number("root cluster", 4),
		h.Number("information sector", 2), h.Number("backup sector", 2), h.Unused("reserved", 12),
	}
	volumeFields = []h.Field{
		h.Bits("drive", 1), h.Bits("state", 1), h.Bits("signature", 1),
		h.Bits("volume ID", 4).As(part.RandomID).Advise("Pass mkfs.fat a fixed -i ID, or --invariant."),
		h.Padded("label", 11, ' '), h.Padded("type", 8, ' '),
	}
	infoLayout = h.Little(
		h.Text("magic", 4), h.Unused("reserved", 480), h.Text("second magic", 4),
		h.Derived("free clusters", 4), h.Derived("next free cluster", 4), h.Unused("unused", 12), h.Bits("end", 4))
)

func bootLayout(fat32 bool) h.Layout {
	fields := slices.Concat(commonFields, volumeFields)
	if fat32 {
		fields = slices.Concat(commonFields, fat32Fields, volumeFields)
	}
	return h.Little(append(fields, h.Opaque("boot code", bootSize-2-int(h.Little(fields...).Size())), h.Bits("end", 2))...)
}

func sniff(head []byte, _ part.Blob) bool {
	if len(head) < bootSize || head[0] != 0xeb && head[0] != 0xe9 {
		return false
	}
	sector, reserved, tables, media := le.Uint16(head[11:]), le.Uint16(head[14:]), head[16], head[21]
	return sector >= bootSize && sector <= 4096 && bits.OnesCount16(sector) == 1 && bits.OnesCount8(head[13]) == 1 &&
		reserved > 0 && tables > 0 && tables <= 4 && (media == 0xf0 || media >= 0xf8)
}

// A volume is a file system being walked.
type volume struct {
	*filesys.Tree
	blob  part.Blob
	env   part.Env
	boot  *h.Header
	fat32 bool

	sectorSize, clusterSize int64
	root                    part.Extent // the root directory, before FAT32
	table                   *table
}

func open(blob part.Blob, env part.Env) (*part.Opened, error) {
	boot, err := bootLayout(false).Read(blob, 0)
	if err != nil {
		return nil, err
	}
	v := &volume{Tree: filesys.NewTree(blob, env.Limits()), blob: blob, env: env, boot: boot, fat32: boot.Int("table sectors") == 0}
	if v.fat32 {
		if v.boot, err = bootLayout(true).Read(blob, 0); err != nil {
			return nil, err
		}
	}
	views := []part.Part{v.boot.Part("boot sector")}
	if err := v.readGeometry(); err != nil {
		return &part.Opened{Parts: views}, err
	}
	if v.fat32 {
		views = v.addReservedSectors(views)
		v.walkChain("/", v.boot.Int("root cluster"), parentage{})
	} else {
		v.walk("/", []part.Extent{v.root}, parentage{})
	}
	return v.Opened(advice, v.clusterSize, append(views, v.table.view(blob, v.boot.Int("tables")))...)
}

func (v *volume) readGeometry() error {
	b := v.boot
	v.sectorSize = b.Int("sector size")
	v.clusterSize = v.sectorSize * b.Int("sectors per cluster")
	sectors, tableSectors := b.Int("sectors"), b.Int("table sectors")
	if sectors == 0 {
		sectors = b.Int("sectors, wide")
	}
	if v.fat32 {
		tableSectors = b.Int("table sectors, wide")
	}
	first := part.Extent{Off: b.Int("reserved sectors") * v.sectorSize, Len: tableSectors * v.sectorSize}
	v.root = part.Extent{Off: first.Off + b.Int("tables")*first.Len, Len: b.Int("root entries") * slotSize}
	start := (v.root.End() + v.sectorSize - 1) / v.sectorSize * v.sectorSize
	clusters := (sectors*v.sectorSize - start) / v.clusterSize
	if clusters < 1 || first.Len == 0 {
		return fmt.Errorf("the boot sector leaves no room for data in %d sectors", sectors)
	}
	data, err := part.ReadAll(part.Window(v.blob, first.Off, first.Len), v.env)
	if err != nil {
		return err
	}
	if int64(len(data)) < first.Len {
		return fmt.Errorf("the allocation table at offset %d is cut short", first.Off)
	}
	v.table = newTable(data, first, clusters, v.fat32)
	v.table.start, v.table.clusterSize = start, v.clusterSize
	return nil
}

// addReservedSectors shows FAT32's information sector, and the backups.
func (v *volume) addReservedSectors(views []part.Part) []part.Part {
	backup, info := v.boot.Int("backup sector")*v.sectorSize, v.boot.Int("information sector")*v.sectorSize
	if data, err := part.Read(v.blob, backup, bootSize); err == nil && backup > 0 && slices.Equal(data, v.boot.Data) {
		views[0].Shows = append(views[0].Shows, part.Extent{Off: backup, Len: bootSize})
	}
	for i, key := range []string{"information sector", "backup information sector"} {
		if sector, err := infoLayout.Read(v.blob, info+int64(i)*backup); err == nil && string(sector.Bytes("magic")) == "RRaA" {
			views = append(views, sector.Part(key))
		}
	}
	return views
}
