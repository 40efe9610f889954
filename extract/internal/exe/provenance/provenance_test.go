package provenance

import (
	"debug/elf"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"bindiff/internal/part"
)

func texts(rows []part.Row) (all []string) {
	for _, row := range rows {
		all = append(all, row.Text)
	}
	return all
}

func TestStringsLeavePaddingAndCutTextToHex(t *testing.T) {
	v := ModuleInfo([]byte("license=GPL\x00\x00\x00vermagic=6.1.0 SMP\x00flag\x00cut"))
	if got := texts(v.Rows); !slices.Equal(got, []string{"license=GPL", "vermagic=6.1.0 SMP", "flag"}) || v.Rows[1].Fields[0].Role != part.Producer {
		t.Errorf("rows: %+v", v.Rows)
	}
	if got := v.Part("x", part.Extent{Off: 100, Len: 41}).Shows; !slices.Equal(got, []part.Extent{{Off: 100, Len: 12}, {Off: 114, Len: 24}}) {
		t.Errorf("shows %v", got)
	}
}

func TestGoBuildInfoAgreesWithTheRuntime(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	f, err := elf.Open(self)
	if err != nil {
		t.Skip("the test program is not an ELF file")
	}
	defer func() { _ = f.Close() }()
	data, err := f.Section(".go.buildinfo").Data()
	if err != nil {
		t.Fatal(err)
	}
	info, _ := debug.ReadBuildInfo()
	want := strings.Replace(info.String(), "go\t", "go: ", 1)
	if got := strings.Join(texts(GoBuildInfo(data).Rows[1:]), "\n") + "\n"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestLTOSeed(t *testing.T) {
	for name, want := range map[string]string{
		".gnu.lto_.decls.5f3a91c2d4e6b708": "5f3a91c2d4e6b708", ".gnu.lto_scale.0.91c2d4e6b708": "91c2d4e6b708",
		".gnu.lto_.opts": "", ".gnu.lto_.dec": "", ".text.add": "", ".gnu.lto_add": "",
	} {
		if stem, seed := LTOSeed(name); seed != want || stem+seed != name {
			t.Errorf("LTOSeed(%q) = %q, %q", name, stem, seed)
		}
	}
}

func TestModuleSignature(t *testing.T) {
	const signed = "12345\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x05" + moduleMarker
	for data, want := range map[string]int{
		"code" + signed: len(signed), "code" + signed + signed: 2 * len(signed),
		"code": 0, "cod" + signed: 0, "code" + moduleMarker: 0,
	} {
		p, ok := ModuleSignature(part.FromBytes([]byte(data)), 4)
		if ok != (want > 0) || p.Shows[0].Len != int64(want) {
			t.Errorf("%q: %v, %v", data, p.Shows, ok)
		}
	}
}

func FuzzViews(f *testing.F) {
	f.Add([]byte(goInfoMagic + "\x08\x02" + strings.Repeat("\x00", 16) + "\x02go\x2a" + goModulesStart + "build\ta=b\n" + goModulesEnd))
	f.Fuzz(func(t *testing.T, data []byte) {
		ModuleSignature(part.FromBytes(data), 0)
		for _, v := range []View{Tools(data), ModuleInfo(data), AltLink(data), GoBuildInfo(data).View} {
			for _, shown := range v.Shows {
				if shown.End() > int64(len(data)) {
					t.Errorf("%v lies outside the data", shown)
				}
			}
		}
	})
}
