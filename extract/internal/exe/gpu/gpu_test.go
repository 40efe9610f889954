package gpu

import (
	"bytes"
	"compress/zlib"
	"crypto/md5"
	"encoding/binary"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func sample(t testing.TB, format part.Format, name string) [2][]byte {
	t.Helper()
	for _, s := range parttest.Samples(t, format.Name) {
		if s.Case == name {
			return s.Sides
		}
	}
	t.Fatalf("%s has no sample %s", format.Name, name)
	return [2][]byte{}
}

func open(t *testing.T, format part.Format, data []byte) *parttest.Dump {
	t.Helper()
	d := parttest.Open(t, format, data, parttest.NewEnv(t, "input"))
	if d.Err != nil {
		t.Fatal(d.Err)
	}
	return d
}

func TestOnlyTheChangedTargetDiffers(t *testing.T) {
	for _, c := range []struct {
		format part.Format
		want   []string
	}{
		{Bundle, []string{"gfx803", "layout"}},
		{OffloadBinary, []string{"gfx803", "gfx803 header"}},
		{Fatbin, []string{"sm_75", "sm_75 header", "sm_75 PTX", "sm_75 PTX header", "layout"}},
		{PTX, nil},
	} {
		sides := sample(t, c.format, "kernel")
		a, b := open(t, c.format, sides[0]), open(t, c.format, sides[1])
		differing := slices.DeleteFunc(a.Labels, func(label string) bool { return a.Bodies[label] == b.Bodies[label] })
		if !slices.Equal(differing, c.want) {
			t.Errorf("%s: %q differ, want %q", c.format.Name, differing, c.want)
		}
		if layout := a.Bodies["layout"]; strings.Contains(layout, "gfx") || strings.Contains(layout, "sm_") {
			t.Errorf("%s: the layout names targets:\n%s", c.format.Name, layout)
		}
	}
}

func TestTarget(t *testing.T) {
	for id, want := range map[string]string{
		"hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+":   "gfx90a:xnack+",
		"hip-amdgcn-amd-amdhsa-gfx803":             "gfx803",
		"hipv4-amdgcn-amd-amdhsa--gfx10-3-generic": "gfx10-3-generic",
		"openmp-nvptx64-nvidia-cuda--sm_80":        "sm_80",
		"host-x86_64-unknown-linux-gnu-":           "host",
		"hip-spirv64-amd-amdhsa--amdgcnspirv":      "hip-spirv64-amd-amdhsa--amdgcnspirv",
	} {
		if got := Target(id); got != want {
			t.Errorf("Target(%q) = %q, want %q", id, got, want)
		}
	}
}

// repack gives a stream the header of another version of compressed bundle.
func repack(plain, stream []byte, version, method uint16) []byte {
	le := binary.LittleEndian
	header := le.AppendUint16(le.AppendUint16([]byte("CCOB"), version), method)
	switch version {
	case 1:
		header = le.AppendUint32(header, uint32(len(plain)))
	case 2:
		header = le.AppendUint32(le.AppendUint32(header, uint32(24+len(stream))), uint32(len(plain)))
	default:
		header = le.AppendUint64(le.AppendUint64(header, uint64(32+len(stream))), uint64(len(plain)))
	}
	hash := md5.Sum(plain)
	return slices.Concat(header, hash[:8], stream)
}

func TestEveryKindOfBundleInOneSection(t *testing.T) {
	plain, packed := sample(t, Bundle, "kernel")[0], sample(t, Bundle, "compressed")[0]
	if !bytes.Equal(repack(plain, packed[24:], 2, methodZstd), packed) {
		t.Fatal("repack does not write what the bundler does")
	}
	var deflated bytes.Buffer
	w := zlib.NewWriter(&deflated)
	if _, err := w.Write(plain); err != nil || w.Close() != nil {
		t.Fatal("cannot deflate the bundle")
	}
	bundles := [][]byte{plain}
	for version := uint16(1); version <= 3; version++ {
		bundles = append(bundles, repack(plain, packed[24:], version, methodZstd), repack(plain, deflated.Bytes(), version, methodZlib))
	}
	for _, gap := range []int{0, 5000} {
		section := open(t, Bundle, bytes.Join(bundles, make([]byte, gap)))
		if len(section.Labels) != len(bundles) {
			t.Fatalf("found %q", section.Labels)
		}
		for i, label := range section.Labels {
			if section.Bodies[label] != string(bundles[i]) {
				t.Errorf("%s is cut wrongly", label)
			}
			if i > 0 && open(t, Bundle, bundles[i]).Bodies["decompressed"] != string(plain) {
				t.Errorf("%s decodes wrongly", label)
			}
		}
	}
}

func TestLZ4AndZstdHoldTheSamePTX(t *testing.T) {
	sides := sample(t, Fatbin, "method")
	want := string(sample(t, PTX, "kernel")[1])
	var texts []string
	for i, method := range []string{"LZ4", "zstd"} {
		d := open(t, Fatbin, sides[i])
		if got := d.Bodies["sm_75 PTX encoding"]; got != "method: "+method+"\n" {
			t.Errorf("side %d has %q", i, got)
		}
		texts = append(texts, d.Bodies["sm_75 PTX"])
	}
	kernels := open(t, PTX, []byte(texts[0])).Bodies["kernels"]
	if texts[0] != texts[1] || strings.Count(kernels, "fma.rn.f32") != strings.Count(want, "fma.rn.f32") {
		t.Errorf("the PTX differs from its source:\n%s", texts[0])
	}
}

func TestPTXIsSplitByFunction(t *testing.T) {
	text := "// x\n.version 7.8\n.target sm_75\n.extern .func (.param .b32 r) vprintf\n(\n.param .b64 p\n)\n;\n" +
		".global .b8 table[2] = {1, 2};\n.visible .entry _Z4fillPf(\n.param .u64 p\n)\n{\n{ // call }\ncall x;\n}\nret;\n}\n.file 1 \"a.cu\"\n"
	for _, text := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
		d := open(t, PTX, []byte(text+"\x00\x00"))
		if got := []int{len(d.Rows["kernels"]), len(d.Rows["functions"]), len(d.Rows["directives"])}; !slices.Equal(got, []int{9, 5, 5}) {
			t.Errorf("lines of kernels, functions and directives: %v", got)
		}
		records, _ := d.Opened.Parts[0].Records()
		if title := records.Tables[0].Title(0); title != "fill(float*)" {
			t.Errorf("the kernel is called %q", title)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	patched := func(data []byte, off int, value ...byte) []byte {
		data = bytes.Clone(data)
		copy(data[off:], value)
		return data
	}
	bundle, packed := sample(t, Bundle, "kernel")[0], sample(t, Bundle, "compressed")[0]
	fatbin, offload := sample(t, Fatbin, "kernel")[0], sample(t, OffloadBinary, "kernel")[0]
	second := bytes.Index(bundle, []byte("hipv4")) - bundleRecordSize
	for _, c := range []struct {
		format part.Format
		data   []byte
		want   string
	}{
		{Bundle, bundle[:len(bundle)-1], "the code for gfx900"},
		{Bundle, patched(bundle, 28, 1), "claims 4294967299 entries"},
		{Bundle, patched(bundle, second, 0, 0), "overlaps"},
		{Bundle, append(bytes.Clone(bundle), bundle[1:]...), "the magic is missing"},
		{Bundle, patched(packed, 16, ^packed[16]), "hash"},
		{Bundle, patched(packed, 12, packed[12]^1), "declared size"},
		{Fatbin, fatbin[:len(fatbin)-8], "runs past the end"},
		{Fatbin, patched(fatbin, 20, 8), "a header of 8 bytes"},
		{OffloadBinary, patched(offload, 8, 0, 0), "claims 0 bytes"},
	} {
		if err := parttest.Open(t, c.format, c.data, parttest.NewEnv(t, "input")).Err; err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.format.Name, err, c.want)
		}
	}
}

type countingBlob struct {
	part.Blob
	read *atomic.Int64
}

func (b countingBlob) ReadAt(p []byte, off int64) (int, error) {
	b.read.Add(int64(len(p)))
	return b.Blob.ReadAt(p, off)
}

func TestOpeningReadsOnlyHeaders(t *testing.T) {
	const count, payload = 100, 1 << 24
	le := binary.LittleEndian
	header := le.AppendUint64([]byte(BundleMagic), 1)
	header = append(le.AppendUint64(le.AppendUint64(le.AppendUint64(header, 4096), payload), 8), "x-gfx803"...)
	one := part.Concat(part.FromBytes(header), part.Zeros(4096-len(header)+payload+100))
	section := countingBlob{part.Concat(slices.Repeat([]part.Blob{one}, count)...), new(atomic.Int64)}
	opened, err := Bundle.Open(section, parttest.NewEnv(t, "input"))
	if err != nil || opened.Len() != count || section.read.Load() > count*8192 {
		t.Errorf("%d bundles after reading %d bytes: %v", opened.Len(), section.read.Load(), err)
	}
}

func FuzzFormats(f *testing.F) { parttest.Fuzz(f, Bundle, OffloadBinary, Fatbin, PTX) }
