package payload

import (
	"bytes"
	"slices"
	"testing"

	"bindiff/extract/internal/kit/treetest"
	"bindiff/internal/limits"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func TestFindsWhatRealToolsWrite(t *testing.T) {
	for _, test := range []struct{ suffix, tool, script string }{
		{".gz", "gzip", "gzip <tree/text.txt >out"},
		{".xz", "xz", "xz <tree/text.txt >out"},
		{".lzma", "xz", "xz --format=lzma <tree/text.txt >out"},
		{".zst", "zstd", "zstd <tree/text.txt >out"},
		{".bz2", "bzip2", "bzip2 <tree/text.txt >out"},
		{".lz4", "lz4", "lz4 <tree/text.txt >out"},
		{".lz", "lzip", "lzip <tree/text.txt >out"},
		{".zlib", "python3", `python3 -c 'import sys, zlib; sys.stdout.buffer.write(zlib.compress(sys.stdin.buffer.read()))' <tree/text.txt >out`},
		{".zip", "zip", "zip -qr out.zip tree; mv out.zip out"},
		{".tar", "tar", "tar -cf out tree"},
		{".cpio", "cpio", "find tree | cpio --quiet -o -H newc >out"},
		{".7z", "7z", "7z a out.7z tree; mv out.7z out"},
		{".squashfs", "mksquashfs", "mksquashfs tree out -nopad -quiet"},
		{".dtb", "dtc", `echo '/dts-v1/; / { model = "demo"; };' | dtc -O dtb -o out`},
		{".elf", "gcc", "echo 'int main(void) { return 0; }' | gcc -x c -o out -"},
	} {
		t.Run(test.suffix, func(t *testing.T) {
			payload, filler := treetest.Pack(t, test.tool, test.script), bytes.Repeat([]byte{0xee}, 999)
			host := Host{Blob: part.FromBytes(slices.Concat(filler, payload, filler)), Limits: limits.Default}
			host.Search("", part.Extent{Len: host.Blob.Size()})
			want := part.Extent{Off: int64(len(filler)), Len: int64(len(payload))}
			if len(host.Payloads) != 1 || host.Payloads[0].Extent != want || host.Parts[0].Label != "payload 1"+test.suffix {
				t.Errorf("found %+v, want only one at %+v", host.Payloads, want)
			}
		})
	}
}

func TestAMagicNumberAloneIsNoPayload(t *testing.T) {
	noise := treetest.Files()["noise"]
	for _, k := range kinds {
		if Holds(part.FromBytes(slices.Concat(noise[:999], []byte(k.magic), noise[999:])), limits.Default) {
			t.Errorf("%q before noise is taken for a payload", k.magic)
		}
	}
}

func TestAPayloadMayEndPastTheReach(t *testing.T) {
	payload := treetest.Pack(t, "gzip", "gzip <tree/noise >out")
	blob := part.FromBytes(slices.Concat(bytes.Repeat([]byte{0xee}, 999), payload, []byte("rest")))
	if got := newSearch(blob, limits.Default).run(1, 900); len(got) != 0 {
		t.Errorf("found %+v, which starts past the reach", got)
	}
	if got := newSearch(blob, limits.Default).run(1, 1100); len(got) != 1 || got[0].Len != int64(len(payload)) {
		t.Errorf("found %+v, want all %d bytes", got, len(payload))
	}
}

func FuzzCarrier(f *testing.F) { parttest.Fuzz(f, Carrier) }
