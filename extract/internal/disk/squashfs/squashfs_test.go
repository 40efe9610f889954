package squashfs

import (
	"strings"
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/parttest"
)

func FuzzSquashfs(f *testing.F) { parttest.Fuzz(f, Format) }

func TestMksquashfs(t *testing.T) {
	for _, options := range []string{
		"-comp gzip", "-comp xz -Xbcj x86", "-comp zstd -Xcompression-level 1", "-comp lz4", "-comp lzo -Xalgorithm lzo1x_1", "-comp lzma",
		"-b 4096 -always-use-fragments", "-no-fragments -b 8192", "-noI -noD -noF -noX",
	} {
		t.Run(options, func(t *testing.T) {
			data := treetest.Pack(t, "mksquashfs", "ln tree/tiny tree/twin; ln -s tiny tree/link; "+
				"mksquashfs tree out -quiet -processors 1 -mem 64M -p 'null c 666 7 8 1 300' "+options)
			dump := treetest.Check(t, Format, data, "/")
			treetest.Listed(t, dump, "twin", "link to /tiny")
			treetest.Listed(t, dump, "link", "lrwxrwxrwx", "-> tiny")
			treetest.Listed(t, dump, "null", "crw-rw-rw-", " 7 ", " 8 ", "1,300")
		})
	}
}

func TestDamagedFragmentSparesOtherFiles(t *testing.T) {
	data := treetest.Pack(t, "mksquashfs", "mksquashfs tree/sparse tree/text.txt out -quiet -processors 1 -mem 64M -b 256K")
	opened := treetest.Sound(t, Format, data).Opened
	data[opened.Parts[2].Shows[0].Off+3] ^= 0xff
	dump := treetest.Fails(t, Format, data, "/sparse: the block at offset")
	if !strings.HasPrefix(dump.Bodies["/text.txt"], "the same line") {
		t.Error("text.txt is lost")
	}
}
