package partition

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	h "bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

// GPT is the disk image with a GUID partition table (UEFI specification, chapter 5).
var GPT = part.Format{
	Name:    "gpt",
	Summary: "disk images with a GUID partition table: both tables, and each partition",
	Sniff:   func(head []byte, blob part.Blob) bool { return gptSectorSize(head, blob) != 0 },
	Open:    openGPT,
}

const (
	gptMagic     = "EFI PART"
	largeSector  = 4096
	maxTableSize = 1 << 20
	idAdvice     = "Give the disk and each partition a fixed GUID: label-id and uuid in sfdisk, --seed in systemd-repart."
)

func guid(name string) h.Field {
	return h.Field{Name: name, Size: 16, Role: part.Content, Form: func(b []byte, _ binary.ByteOrder) string {
		return fmt.Sprintf("%08x-%04x-%04x-%x-%x", le.Uint32(b), le.Uint16(b[4:]), le.Uint16(b[6:]), b[8:10], b[10:])
	}}
}

func partitionName(data []byte, _ binary.ByteOrder) string {
	chars := make([]uint16, len(data)/2)
	for i := range chars {
		chars[i] = le.Uint16(data[2*i:])
	}
	if name := utf16.Decode(chars); slices.Equal(utf16.Encode(name), chars) {
		return strconv.Quote(strings.TrimRight(string(name), "\x00"))
	}
	return fmt.Sprintf("%x", data)
}

var (
	gptLayout = h.Little(
		h.Text("magic", 8), h.Bits("revision", 4), h.Number("header size", 4), h.Bits("header checksum", 4), h.Unused("unused", 4),
		h.Derived("this sector", 8), h.Derived("other header's sector", 8), h.Derived("first usable sector", 8), h.Derived("last usable sector", 8),
		guid("disk GUID").As(part.RandomID).Advise(idAdvice),
		h.Derived("table sector", 8), h.Number("entries", 4), h.Number("entry size", 4), h.Bits("table checksum", 4))
	entryLayout = h.Little(
		guid("type"), guid("GUID").As(part.RandomID).Advise(idAdvice), h.Derived("first sector", 8), h.Derived("last sector", 8),
		h.Bits("attributes", 8), h.Field{Name: "name", Size: 72, Form: partitionName})
)

// gptSectorSize finds the header, which is in the second sector. It returns 0 if there is none.
func gptSectorSize(head []byte, blob part.Blob) int64 {
	if len(head) < 2*sector || string(head[510:sector]) != "\x55\xaa" {
		return 0
	}
	for _, size := range []int64{sector, largeSector} {
		if magic, err := part.Read(blob, size, int64(len(gptMagic))); err == nil && string(magic) == gptMagic {
			return size
		}
	}
	return 0
}

type gpt struct {
	disk
	sectorSize int64
}

// offset is that of a sector, or one past the image.
func (g *gpt) offset(sector int64) int64 { return min(sector, 1<<48) * g.sectorSize }

func openGPT(blob part.Blob, _ part.Env) (*part.Opened, error) {
	head, err := part.Read(blob, 0, 2*sector)
	if err != nil {
		return nil, err
	}
	g := &gpt{disk{blob: blob}, gptSectorSize(head, blob)}
	if _, err := g.readMBR(); err != nil {
		return nil, err
	}
	primary, at, table, err := g.readHeader(1, "")
	if err != nil {
		return g.opened(blob.Size()), err
	}
	for off, size := int64(0), primary.Int("entry size"); off < at.Len; off += size {
		if entry, err := entryLayout.Read(blob, at.Off+off); err == nil && !h.AllZero(entry.Data) {
			number, start := int(off/size)+1, g.offset(entry.Int("first sector"))
			g.show(entry, fmt.Sprintf("partition %d ", number))
			g.addPartition(number, part.Extent{Off: start, Len: g.offset(entry.Int("last sector")) + g.sectorSize - start})
		}
	}
	if _, at, backup, err := g.readHeader(primary.Int("other header's sector"), "backup "); err != nil {
		g.notes = append(g.notes, "the backup table is missing: "+err.Error())
	} else if bytes.Equal(backup, table) {
		g.table.Shows = append(g.table.Shows, at)
	}
	return g.opened(at.End()), nil
}

// readHeader shows a header, and returns it with the place and the bytes of its table.
func (g *gpt) readHeader(sector int64, prefix string) (header *h.Header, at part.Extent, table []byte, err error) {
	if header, err = gptLayout.Read(g.blob, g.offset(sector)); err != nil {
		return nil, at, nil, err
	}
	count, size := header.Int("entries"), header.Int("entry size")
	if string(header.Bytes("magic")) != gptMagic || size < entryLayout.Size() || count > maxTableSize/size {
		return nil, at, nil, fmt.Errorf("no valid header at offset %d", header.At.Off)
	}
	at = part.Extent{Off: g.offset(header.Int("table sector")), Len: count * size}
	if table, err = part.Read(g.blob, at.Off, at.Len); err != nil {
		return nil, at, nil, err
	}
	rest, _ := part.Read(g.blob, header.At.End(), min(header.Int("header size"), g.sectorSize)-header.At.Len) // none, if it fails
	sum := crc32.ChecksumIEEE(append(header.Zeroed("header checksum"), rest...))
	header.SetRole("header checksum", h.Checked(int64(sum) == header.Int("header checksum")))
	header.SetRole("table checksum", h.Checked(int64(crc32.ChecksumIEEE(table)) == header.Int("table checksum")))
	g.show(header, prefix)
	return header, at, table, nil
}
