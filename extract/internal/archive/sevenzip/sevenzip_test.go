package sevenzip

import (
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/parttest"
)

func FuzzSevenZip(f *testing.F) { parttest.Fuzz(f, Format) }

func Test7z(t *testing.T) {
	for _, options := range []string{"", "-m0=lzma -mhc=off", "-m0=bcj -m1=lzma2", "-m0=delta:4 -m1=deflate -ms=off", "-m0=bzip2 -ms=10f", "-m0=copy"} {
		t.Run(options, func(t *testing.T) {
			dump := treetest.Check(t, Format, treetest.Pack(t, "7z", "7z a -mx1 "+options+" out.7z tree; mv out.7z out"), "tree/")
			treetest.Listed(t, dump, "tree/many", "drwx")
		})
	}
}

func TestUnsupported(t *testing.T) {
	for options, note := range map[string]string{"-pword": "encrypted", "-pword -mhe": "encrypted", "-m0=ppmd": "PPMd"} {
		notes := treetest.Sound(t, Format, treetest.Pack(t, "7z", "7z a "+options+" out.7z tree/tiny; mv out.7z out")).Opened.Notes
		if len(notes) != 1 || !strings.Contains(notes[0], note) {
			t.Errorf("%s: notes %q", options, notes)
		}
	}
}

func TestChecksum(t *testing.T) {
	data := treetest.Pack(t, "7z", "7z a -m0=copy out.7z tree/tiny; mv out.7z out")
	treetest.Fails(t, Format, treetest.Replace(t, data, "tiny\n", "tidy\n"), "has the CRC")
}

func TestArchiveProperties(t *testing.T) {
	data := treetest.Pack(t, "7z", "7z a -mhc=off out.7z tree; mv out.7z out")
	start := int(startLayout.Size()) + int(le.Uint64(data[12:]))
	data = slices.Insert(data, start+1, idProperties, 0x40, 2, 'h', 'i', idEnd)
	le.PutUint64(data[20:], uint64(len(data)-start))
	le.PutUint32(data[28:], crc32.ChecksumIEEE(data[start:]))
	le.PutUint32(data[8:], crc32.ChecksumIEEE(data[12:32]))
	treetest.Check(t, Format, data, "tree/")
}

// TestEveryHeaderByte damages the header behind its checksums, where a fuzzer does not get.
func TestEveryHeaderByte(t *testing.T) {
	whole := treetest.Pack(t, "7z", "7z a -mhc=off -m0=bcj -m1=lzma2 -ms=2f out.7z tree/{tiny,empty,a,many/*-1}; mv out.7z out")
	env, start, failed := parttest.NewEnv(t, "out"), int(startLayout.Size())+int(le.Uint64(whole[12:])), 0
	for at := start; at < len(whole); at++ {
		for _, value := range []byte{0, 1, 0x7f, 0xff, whole[at] + 1} {
			data := slices.Clone(whole)
			data[at] = value
			le.PutUint32(data[28:], crc32.ChecksumIEEE(data[start:]))
			if parttest.Open(t, Format, data, env).Err != nil {
				failed++
			}
		}
	}
	if failed == 0 {
		t.Error("no damage was noticed")
	}
}
