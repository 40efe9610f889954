package compress

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bindiff/internal/limits"
	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

// mixed returns data with text, runs, noise, far repeats and the opcodes that branch filters seek.
func mixed(size int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	opcodes := []byte{0, 0, 0xff, 0xe8, 0xe9, 0xeb, 0x48, 1, 0xf0, 0xf8, 0x40, 0x7f, 0x94, 0x90, 0x10, 0x50, 0xef, 0x17, 0x97, 0x31}
	data := []byte("start")
	for len(data) < size {
		n := 1 + random.IntN(1<<random.IntN(12))
		from := random.IntN(len(data))
		for kind, i := random.IntN(5), 0; i < n; i++ {
			next := [...]byte{"etaoin sh\n"[random.IntN(10)], data[len(data)-1], byte(random.Uint32()), data[from+i], opcodes[random.IntN(len(opcodes))]}
			data = append(data, next[kind])
		}
	}
	return data[:size]
}

// pack runs a script that has data in the file "in", and returns its output.
func pack(t testing.TB, data []byte, script string) []byte {
	t.Helper()
	parttest.NeedTool(t, strings.Fields(script)[0])
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "in"), data, 0o600); err != nil {
		t.Fatal(err)
	}
	return parttest.Shell(t, dir, script)
}

func open(t testing.TB, packed []byte) (content, encoding string, err error) {
	t.Helper()
	method := Sniff(packed)
	if method == nil {
		t.Fatalf("no method recognises % x", packed[:min(16, len(packed))])
	}
	dump := parttest.Open(t, method.Format(), packed, parttest.NewEnv(t, "in"))
	return dump.Bodies["in-content"], dump.Bodies["in-content encoding"], dump.Err
}

func TestRealTools(t *testing.T) {
	data := mixed(300_000)
	for script, row := range map[string]string{
		"xz -c in":                                                     "dictionary: 8 MiB (xz -5 or -6)",
		"xz -0c --check=none in":                                       "check: none",
		"xz -0c --check=crc32 in":                                      "check: CRC32",
		"xz -0c --check=sha256 in":                                     "check: SHA-256",
		"xz -0c -T2 --block-size=64KiB in":                             "blocks: 5, the first of 64 KiB",
		"xz -c --lzma2=dict=4KiB,lc=1,lp=3,pb=4 in":                    "filters: lzma2=lc=1,lp=3,pb=4",
		"xz -c --x86 --lzma2=preset=0 in":                              "filters: x86 lzma2",
		"xz -c --x86=start=77 --lzma2=preset=0 in":                     "filters: x86=start=77 lzma2",
		"xz -c --powerpc --lzma2=preset=0 in":                          "powerpc",
		"xz -c --ia64 --lzma2=preset=0 in":                             "ia64",
		"xz -c --arm --lzma2=preset=0 in":                              "arm",
		"xz -c --armthumb --lzma2=preset=0 in":                         "armthumb",
		"xz -c --sparc --lzma2=preset=0 in":                            "sparc",
		"xz -c --arm64 --lzma2=preset=0 in":                            "arm64",
		"xz -c --delta=dist=256 --x86 --lzma2=preset=0 in":             "filters: delta=dist=256 x86 lzma2",
		"xz -0c </dev/null; head -c8 /dev/zero; xz -0c in":             "stream padding: 8 bytes",
		"xz -0c in; printf tail":                                       "trailing data: 7461696c",
		"xz -0c -Flzma in":                                             "size in header: no",
		"xz -c -Flzma --lzma1=dict=4KiB,lc=0,pb=0 in":                  "properties: lc=0,lp=0,pb=0",
		"lzip -0c -b100kB in; printf tail":                             "trailing data: 7461696c",
		"gzip -9c in":                                                  `original name: "in"`,
		"gzip -n1 </dev/null; gzip -n9 <in":                            "member 2 level: -9 (best)",
		"gzip -nc in; head -c100 /dev/zero":                            "trailing zeros: 100",
		"zstd -c in":                                                   "size in header: yes",
		"zstd --long=30 --no-check <in; printf tail":                   "window: 1 GiB",
		"zstd </dev/null; printf 'P*M\\030\\2\\0\\0\\0hi'; zstd -c in": "skipped data: 6869",
		"pzstd -c in":                                                  "encoder: parallel",
		"bzip2 -1c in":                                                 "level: -1",
		"bzip2 </dev/null; bzip2 -c in; printf tail":                   "trailing data: 7461696c",
		"lz4 -c -B4 -BD -BX --content-size in":                         "blocks: linked",
		"lz4 </dev/null; lz4 -c in; printf tail":                       "frames: 2",
		"lz4 -lc in; printf '\\340\\223\\4\\0'":                        "trailing size: 300000",
	} {
		t.Run(script, func(t *testing.T) {
			packed := pack(t, data, script)
			content, encoding, err := open(t, packed)
			if err != nil || content != string(data) || !strings.Contains(encoding, row) {
				t.Fatalf("%d bytes, equal: %v, error %v; want %q in\n%s", len(content), content == string(data), err, row, encoding)
			}
			var streamed bytes.Buffer
			if _, err := Sniff(packed).Decode(&streamed, part.FromBytes(packed), limits.Default); err != nil || !bytes.Equal(streamed.Bytes(), data) {
				t.Errorf("Decode gives %d bytes and %v", streamed.Len(), err)
			}
		})
	}
}

func TestZerosBetweenBzip2Streams(t *testing.T) {
	if content, _, err := open(t, pack(t, []byte("one\n"), "bzip2 <in; head -c9 /dev/zero; bzip2 <in")); err != nil || content != "one\none\n" {
		t.Errorf("got %q and %v", content, err)
	}
}

// Version 0 differs from 1 only in that its trailer lacks the member's size.
func TestLzipVersion0(t *testing.T) {
	data := mixed(10_000)
	packed := pack(t, data, "lzip -c in")
	packed[len("LZIP")] = 0
	if content, _, err := open(t, packed[:len(packed)-8]); err != nil || content != string(data) {
		t.Errorf("got %d bytes and %v", len(content), err)
	}
}

var everyMethod = []string{"xz -0c in", "xz -0c -Flzma in", "lzip -0c in", "gzip -c in", "zstd -c in", "bzip2 -c in", "lz4 -c in"}

func TestCutGivesPrefixAndOffset(t *testing.T) {
	data := mixed(600)
	for _, script := range everyMethod {
		packed := pack(t, data, script)
		for n := 16; n < len(packed); n++ {
			content, _, err := open(t, packed[:n])
			if err == nil || !strings.Contains(err.Error(), "offset") || !bytes.HasPrefix(data, []byte(content)) {
				t.Fatalf("%s cut to %d of %d: %d bytes, error %v", script, n, len(packed), len(content), err)
			}
		}
	}
	data = mixed(300_000)
	packed := pack(t, data, "xz -0c in")
	if content, _, err := open(t, packed[:len(packed)-100]); !errors.Is(err, io.ErrUnexpectedEOF) || len(content) < len(data)*9/10 {
		t.Errorf("a cut xz file gives %d bytes and %v", len(content), err)
	}
}

func TestChecksAreVerified(t *testing.T) {
	data := mixed(2000)
	for script, fromEnd := range map[string]int{
		"xz -c -Ccrc32 in": 25, "xz -c -Ccrc64 in": 25, "xz -c -Csha256 in": 25, "xz -c in": 14,
		"lzip -c in": 20, "gzip -c in": 8, "zstd -c in": 1, "bzip2 -c in": 2, "lz4 -c in": 1,
	} {
		packed := pack(t, data, script)
		packed[len(packed)-fromEnd] ^= 1
		if _, _, err := open(t, packed); err == nil {
			t.Errorf("%s: a wrong check passes", script)
		}
	}
}

func TestWindowLimit(t *testing.T) {
	tight := limits.Default
	tight.DecoderWindow = 100 << 10
	for _, script := range []string{"xz -0c in", "xz -0c -Flzma in", "zstd <in"} {
		packed := pack(t, []byte("small"), script)
		if _, err := Sniff(packed).Decode(io.Discard, part.FromBytes(packed), tight); !errors.As(err, new(*limits.Exceeded)) {
			t.Errorf("%s: got %v", script, err)
		}
	}
}

func TestDecodedName(t *testing.T) {
	for name, want := range map[string]string{"a.tar.gz": "a.tar", "a.tgz": "a.tar", "initrd": "initrd-content", ".gz": ".gz-content"} {
		if got := Gzip.decodedName(name); got != want {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
	}
}

func FuzzFormats(f *testing.F) {
	parttest.Fuzz(f, XZ.Format(), LZMA.Format(), Lzip.Format(), Gzip.Format(), Zstd.Format(), Bzip2.Format(), LZ4.Format())
}

func TestSegmentsInOtherMethods(t *testing.T) {
	content, encoding, err := open(t, pack(t, []byte("ab"), "gzip -nc in; head -c3 /dev/zero; zstd -c in"))
	if content != "abab" || err != nil || !strings.Contains(encoding, "zeros before segment 2: 3\nformat: zstd\n") {
		t.Errorf("got %q, %v and\n%s", content, err, encoding)
	}
}
