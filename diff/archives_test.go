package diff_test

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"hash/crc32"
	"strconv"
	"strings"
	"testing"

	"bindiff/diff"
	"bindiff/internal/parttest"
)

// zipOfCopies returns an archive that holds data n times.
func zipOfCopies(t *testing.T, data []byte, n int) []byte {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	var packed, out bytes.Buffer
	deflater, err := flate.NewWriter(&packed, flate.DefaultCompression)
	check(err)
	_, err = deflater.Write(data)
	check(err)
	check(deflater.Close())
	archive := zip.NewWriter(&out)
	header := zip.FileHeader{
		Method: zip.Deflate, CRC32: crc32.ChecksumIEEE(data), CompressedSize64: uint64(packed.Len()), UncompressedSize64: uint64(len(data)),
	}
	for i := range n {
		named := header
		named.Name = strconv.Itoa(i)
		member, err := archive.CreateRaw(&named)
		check(err)
		_, err = member.Write(packed.Bytes())
		check(err)
	}
	check(archive.Close())
	return out.Bytes()
}

func TestTerabyteOfZerosInNestedZips(t *testing.T) {
	var sides [2][]byte
	for side := range sides {
		data := make([]byte, 16<<20)
		data[len(data)-1] = byte(side)
		for _, copies := range []int{16, 16, 16, 16} {
			data = zipOfCopies(t, data, copies)
		}
		sides[side] = data
	}
	r := newBench(t).compare(sides[0], sides[1], diff.DefaultOptions())
	expect(t, r, "unexamined", "is over the limit", "--max-decoded-bytes")
	if notes := strings.Count(outline(t, r), "is over the limit"); notes > 2*16*16*16 {
		t.Errorf("%d notes: the innermost archives are not refused as a whole", notes)
	}
}

func TestCopiesOfCopiesAreNotAllOpened(t *testing.T) {
	nest := func(text string, copies ...int) []byte {
		data := []byte(text)
		for _, n := range copies {
			data = zipOfCopies(t, data, n)
		}
		return data
	}
	b, million := newBench(t), []int{10, 10, 10, 10, 10, 10}
	r := b.compare(nest("a", million...), nest("b", million...), diff.DefaultOptions())
	expect(t, r, "unexamined", "differing files from so small a part of the input", "--max-members")
	if r.Files.Total > 10_000 {
		t.Errorf("%d files were reached", r.Files.Total)
	}
	// An ordinary nest: a full jar among a few others, in a war, in a zip.
	expect(t, b.compare(nest("a", 300, 3, 2), nest("b", 300, 3, 2), diff.DefaultOptions()), "content")
}

func TestSparseDiskImage(t *testing.T) {
	parttest.NeedTool(t, "mke2fs")
	r := compareScripted(t, `
		export E2FSPROGS_FAKE_TIME=1700000000
		id=11111111-2222-3333-4444-555555555555
		for side in a b; do
			echo "built by $side" >note
			truncate -s 32G $side/disk.img
			mke2fs -qF -t ext4 -U $id -E hash_seed=$id,lazy_itable_init=1,lazy_journal_init=1 $side/disk.img
			debugfs -w $side/disk.img -R 'write note note'
		done`, "disk.img", diff.DefaultOptions())
	expect(t, r, "content", "+built by b")
}

func TestOCILayoutDirectories(t *testing.T) {
	samples := parttest.Root(t) + "/testdata/formats/oci/time/"
	r := compareScripted(t, `for side in a b; do mkdir $side/image; tar -C $side/image -xf "`+samples+`$side"; done`, "image", diff.DefaultOptions())
	expect(t, r, "timestamp", "config", "2023-11-14T23:13:20Z")
}

// TestPackageDigestsFold changes one file's time stamp text, so any digest that is left over shows
// as content.
func TestPackageDigestsFold(t *testing.T) {
	parttest.NeedTool(t, "zip")
	parttest.NeedTool(t, "zstd")
	const start = `for side in a b; do (
		mkdir work && cd work && mkdir info META-INF p.dist-info
		echo "Built on $([ $side = a ] && echo 2023-11-14 || echo 2024-01-02) 10:00:00" >stamp
		hex=$(sha256sum stamp | cut -c-64) && sum=$(printf "$(sed 's/../\\x&/g' <<<$hex)" | base64)
		pack() { find . -exec touch -d @1700000000 {} + && zip -qX ../$side/package "$@" && mv ../$side/package.zip ../$side/package; }
	`
	for name, script := range map[string]string{
		"jar":   `printf 'Manifest-Version: 1.0\n\nName: stamp\nSHA-256-Digest: %s\n\n' $sum >META-INF/MANIFEST.MF; pack META-INF/MANIFEST.MF stamp`,
		"wheel": `echo "stamp,sha256=$(tr +/ -_ <<<${sum%=}),29" >p.dist-info/RECORD; pack stamp p.dist-info/RECORD`,
		"conda": `echo '{"paths": [{"_path": "stamp", "sha256": "'$hex'", "size_in_bytes": 29}]}' >info/paths.json
			tar --mtime=@0 -c info/paths.json | zstd >info-p.tar.zst; tar --mtime=@0 -c stamp | zstd >pkg-p.tar.zst; pack -0 *.zst`,
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, compareScripted(t, start+script+"\n); rm -r work; done", "package", diff.DefaultOptions()), "timestamp")
		})
	}
}
