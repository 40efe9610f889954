package ext

import (
	"strings"
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/parttest"
)

func FuzzExt(f *testing.F) { parttest.Fuzz(f, Format) }

func TestMke2fs(t *testing.T) {
	for _, options := range []string{
		"-t ext2 -b 1024 -I 128", "-t ext3 -b 2048", "-t ext4 -b 4096", "-t ext4 -b 1024 -g 1024 -O inline_data",
		"-t ext4 -b 1024 -g 256 -O meta_bg,^resize_inode,^has_journal", "-t ext4 -O ^metadata_csum,uninit_bg,^64bit",
		"-t ext4 -b 1024 -C 4096 -O bigalloc", "-t ext4 -O metadata_csum_seed,orphan_file",
	} {
		t.Run(options, func(t *testing.T) {
			script := "ln tree/tiny tree/twin; ln -s tiny tree/link; ln -s " + strings.Repeat("far/", 30) + " tree/far\n" +
				"mke2fs -qF -d tree -N 300 " + options + " out 9M\n" +
				"debugfs -w out -R 'ea_set noise user.long " + strings.Repeat("x", 200) + "'; debugfs -w out -R 'ea_set empty user.a b'\n"
			if strings.Contains(options, "inline_data") { // with which mke2fs 1.47.0 cuts sparse files short
				script += "debugfs -w out -R \"sif sparse size $(wc -c <tree/sparse)\"\n"
			}
			if strings.Contains(options, "-b 2048") || strings.Contains(options, "seed") {
				script += "e2fsck -fyD out" // indexes the directories
			}
			dump := treetest.Check(t, Format, treetest.Pack(t, "mke2fs", script), "/")
			treetest.Listed(t, dump, "twin", "link to /tiny")
			treetest.Listed(t, dump, "link", "-> tiny")
			treetest.Listed(t, dump, "far", "-> "+strings.Repeat("far/", 30))
			treetest.Listed(t, dump, "noise", `[user.long="xxx`)
			treetest.Listed(t, dump, "empty", `[user.a="b"]`)
		})
	}
}

func TestChecksums(t *testing.T) {
	data := treetest.Replace(t, parttest.Samples(t, Format.Name)[0].Sides[0], "README", "READ_1")
	treetest.Listed(t, parttest.Open(t, Format, data, parttest.NewEnv(t, "out")), "doc", "wrong checksum of directory")
}

func TestDirectoryCycle(t *testing.T) {
	data := treetest.Pack(t, "mke2fs", "mke2fs -qF -t ext4 -d tree -N 300 out 2M; debugfs -w out -R 'ln /a /a/b/loop'")
	treetest.Listed(t, treetest.Sound(t, Format, data), "a/b/loop", "link to /a")
}
