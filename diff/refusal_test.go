package diff_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

func expectRefusal(t *testing.T, r *report.Report, note string) {
	t.Helper()
	if tree := outline(t, r); r.Verdict != report.Different || !strings.Contains(tree, note) {
		t.Errorf("verdict %s, without the note %q:\n%.2000s", r.Verdict, note, tree)
	}
}

func TestDeepNestingStopsAtTheLimit(t *testing.T) {
	nest := func(data []byte) []byte {
		w, _ := gzip.NewWriterLevel(nil, gzip.NoCompression)
		for range 200 {
			var packed bytes.Buffer
			w.Reset(&packed)
			if _, err := w.Write(data); errors.Join(err, w.Close()) != nil {
				t.Fatal("cannot compress")
			}
			data = packed.Bytes()
		}
		return data
	}
	expectRefusal(t, newBench(t).compare(nest([]byte("a")), nest([]byte("b")), diff.DefaultOptions()), "Reached max container depth (50)")
}

func TestHugeDictionaryIsRefused(t *testing.T) {
	parttest.NeedTool(t, "xz")
	greedy := func(text string) []byte {
		// The first block's header follows the stream's 12 bytes: size, flags, LZMA2's ID, the
		// size of its properties, the dictionary size, padding and a CRC (the .xz format, 3.1).
		data := parttest.Shell(t, t.TempDir(), "echo "+text+" | xz -T1")
		data[16] = 40
		binary.LittleEndian.PutUint32(data[20:], crc32.ChecksumIEEE(data[12:20]))
		return data
	}
	expectRefusal(t, newBench(t).compare(greedy("a"), greedy("b"), diff.DefaultOptions()), "--max-decoder-window")
}

func TestHugeSectionCountIsRefused(t *testing.T) {
	claim := func(last byte) []byte {
		// With e_shnum zero, the count is the sh_size of section 0 (gABI, "Sections").
		file := slices.Concat([]byte("\x7fELF\x02\x01\x01"), make([]byte, 121), []byte{last})
		binary.LittleEndian.PutUint64(file[0x28:], 64)
		binary.LittleEndian.PutUint16(file[0x3a:], 64)
		binary.LittleEndian.PutUint64(file[64+0x20:], 1<<32)
		return file
	}
	expectRefusal(t, newBench(t).compare(claim(1), claim(2), diff.DefaultOptions()), "4294967296")
}
