// Package boot opens what boot loaders read: device trees, FIT images and U-Boot legacy images.
package boot

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"

	h "bindiff/extract/internal/kit/header"
	"bindiff/internal/part"
)

// UImage is U-Boot's legacy image.
var UImage = part.Format{
	Name:    "uimage",
	Summary: "U-Boot legacy images: the header, and the kernel, script or files in them",
	Sniff:   func(head []byte, _ part.Blob) bool { return bytes.HasPrefix(head, []byte("\x27\x05\x19\x56")) },
	Open:    openUImage,
}

var be = binary.BigEndian

const (
	timeAdvice = "Set SOURCE_DATE_EPOCH for mkimage."

	typeMulti  = 4
	typeScript = 6
	maxFiles   = 1024
)

var uImageLayout = h.Big(
	h.Bits("magic", 4), h.Bits("header checksum", 4), h.Time("created", 4).Advise(timeAdvice), h.Derived("data size", 4),
	h.Bits("load address", 4), h.Bits("entry point", 4), h.Bits("data checksum", 4),
	h.Named("system", 1, map[uint64]string{5: "Linux", 17: "U-Boot"}),
	h.Named("architecture", 1, map[uint64]string{2: "ARM", 3: "x86", 5: "MIPS", 6: "MIPS64", 7: "PowerPC", 22: "AArch64", 24: "x86-64", 26: "RISC-V"}),
	h.Named("type", 1, map[uint64]string{1: "program", 2: "kernel", 3: "RAM disk", typeMulti: "several files", 5: "firmware", typeScript: "script", 7: "file system", 8: "device tree"}),
	h.Named("compression", 1, map[uint64]string{0: "none", 1: "gzip", 2: "bzip2", 3: "lzma", 4: "lzo", 5: "lz4", 6: "zstd"}).As(part.Encoding),
	h.Text("name", 32))

func openUImage(blob part.Blob, _ part.Env) (*part.Opened, error) {
	header, err := uImageLayout.Read(blob, 0)
	if err != nil {
		return nil, err
	}
	data := part.Clip(part.Extent{Off: header.At.End(), Len: header.Int("data size")}, blob.Size())
	sum := crc32.NewIEEE()
	if err := part.Copy(sum, part.Window(blob, data.Off, data.Len)); err != nil {
		return nil, err
	}
	header.SetRole("data checksum", h.Checked(int64(sum.Sum32()) == header.Int("data checksum")))
	header.SetRole("header checksum", h.Checked(int64(crc32.ChecksumIEEE(header.Zeroed("header checksum"))) == header.Int("header checksum")))
	opened := &part.Opened{Parts: []part.Part{header.Part("header")}}
	if data.Len < header.Int("data size") {
		err = fmt.Errorf("the data ends after %d of %d bytes", data.Len, header.Int("data size"))
	}
	if kind := header.Int("type"); kind == typeMulti || kind == typeScript {
		if files := splitFiles(blob, data); files != nil {
			opened.Parts = append(opened.Parts, files...)
			return opened, err
		}
	}
	opened.Parts = append(opened.Parts, member("data", blob, data))
	return opened, err
}

func member(key string, blob part.Blob, at part.Extent) part.Part {
	extents := []part.Extent{at}
	return part.Part{Key: key, Reads: extents, Shows: extents, Member: part.Stored(part.Join(blob, extents))}
}

func align4(n int64) int64 { return (n + 3) &^ 3 }

// splitFiles reads a list of sizes that ends in 0, and the files after it. It returns nil unless
// they fill the data.
func splitFiles(blob part.Blob, data part.Extent) []part.Part {
	table, err := part.Read(blob, data.Off, min(data.Len, 4*maxFiles))
	count := 0
	for 4*count+4 <= len(table) && be.Uint32(table[4*count:]) != 0 {
		count++
	}
	if err != nil || count == 0 {
		return nil
	}
	files := make([]part.Part, count)
	end := data.Off + 4*int64(count+1)
	for i := range files {
		at := part.Extent{Off: align4(end), Len: int64(be.Uint32(table[4*i:]))}
		files[i], end = member(fmt.Sprintf("file %d", i+1), blob, at), at.End()
	}
	if end > data.End() || align4(end) < data.End() {
		return nil
	}
	files[0].Shows = append(part.Span(data.Off, 4*int64(count+1)), files[0].Shows...)
	return files
}
