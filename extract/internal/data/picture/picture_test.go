package picture

import (
	"bytes"
	"image"
	stdpng "image/png"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"bindiff/internal/limits"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, PNG, JPEG) }

// The standard encoder picks a filter for each row, and this picture makes it use all five.
func TestPixelsAreUnfiltered(t *testing.T) {
	random, source := rand.New(rand.NewPCG(1, 2)), image.NewNRGBA(image.Rect(0, 0, 37, 400))
	for i := range source.Pix {
		x, y := i%source.Stride, i/source.Stride
		source.Pix[i] = byte([]int{random.IntN(256), x * y, x*x + random.IntN(3), x + y}[y/100])
	}
	var file bytes.Buffer
	if err := stdpng.Encode(&file, source); err != nil {
		t.Fatal(err)
	}
	d := parttest.Show(t, PNG, file.Bytes())
	if d.Err != nil || d.Bodies["pixels"] != string(source.Pix) {
		t.Errorf("the pixels differ; error %v", d.Err)
	}
	if filters := d.Marked("pixels encoding", part.Derived)[0]; slices.Contains(strings.Fields(strings.Trim(filters, "[]")), "0") {
		t.Errorf("not every filter was tried: %s", filters)
	}
}

func TestInterlacedPassesHoldEveryPixel(t *testing.T) {
	for size := 1; size < 20; size++ {
		u, err := newUnfilter(header{width: size, height: 20 - size, depth: 8, interlaced: true}, io.Discard, limits.Default)
		if err != nil {
			t.Fatal(err)
		}
		total := 0
		for _, p := range u.passes {
			total += p.rowBytes * p.rows
		}
		if total != size*(20-size) {
			t.Errorf("%d x %d has %d pixels", size, 20-size, total)
		}
	}
}

func TestWrongCRC(t *testing.T) {
	data := parttest.Side(t, PNG, "time", 0)
	parttest.Show(t, PNG, data).Expect(t, "chunks", "tIME: 2023-11-14 22:13:20 UTC\n", "tEXt Comment: note\n")
	data[bytes.Index(data, []byte("note"))]++
	if got := parttest.Show(t, PNG, data).Marked("chunks", part.BadChecksum); len(got) != 1 {
		t.Errorf("wrong checksums: %q", got)
	}
}

func TestJPEGMetadata(t *testing.T) {
	d := parttest.Show(t, JPEG, parttest.Side(t, JPEG, "time", 0))
	d.Expect(t, "segments", `Exif DateTimeOriginal: "2023:11:14 22:13:20"`, "comment: note\n", "height 8, width 8")
	d.Expect(t, "XMP", "<xmp:CreateDate>2023-11-14T22:13:20<")
}

func TestExifDirectoryThatFollowsItself(t *testing.T) {
	const file = "\xff\xd8\xff\xe1\x00\x16Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x00\x00\x00\x00\x08\xff\xda\x00\x02"
	parttest.Show(t, JPEG, []byte(file)).ExpectError(t, "overlap")
}
