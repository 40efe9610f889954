package explain

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"bindiff/diff/report"
	"bindiff/internal/explain/facts"
	"bindiff/internal/explain/scan"
	"bindiff/internal/part"
)

// given is the facts of two builds, whose folders differ in length by 2.
func given() *Settings {
	return NewSettings([2]facts.Facts{
		{
			Path: "/srv/1st/demo", Host: "ionos1", User: "alice", Home: "/nonexistent/first-build", Jobs: 15, Umask: "022",
			Time: time.Date(2023, 11, 14, 22, 13, 0, 0, time.UTC), Zone: "Etc/GMT+12", Locale: "C.UTF-8",
		},
		{
			Path: "/srv/2/demo/2nd", Host: "capture", User: "bob", Home: "/nonexistent/second-build", Jobs: 16, Umask: "002",
			Time: time.Date(2024, 12, 19, 0, 24, 0, 0, time.UTC), Zone: "Etc/GMT-14", Locale: "fr_CH.UTF-8",
		},
	}, DefaultPlaces)
}

// verdict lists the causes that the views of one file have in the end, with "!" behind those that are proven.
func verdict(settings *Settings, views ...[]Observation) string {
	var located []Located
	for i, observations := range views {
		caused := slices.DeleteFunc(observations, func(o Observation) bool { return o.Cause == "" })
		located = append(located, Located{Path: []string{"file", fmt.Sprint(i)}, Observations: caused})
	}
	var names []string
	for _, f := range Findings(located, nil, settings) {
		names = append(names, string(f.Cause)+map[report.Evidence]string{report.Proven: "!"}[f.Evidence])
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

func TestFactsInText(t *testing.T) {
	for example, want := range map[string]string{
		"⟦ionos1¦capture⟧": "build-host!",
		"⟦capture¦ionos1⟧": "content",
		`(default: ⟦15¦16⟧) ⟦/nonexistent/first\-build¦/nonexistent/second\-build⟧/.cache`: "build-host!",
		"⟦/nonexistent/first-build¦/nonexistent/second-build⟧/.cargo/x.rs":                 "build-path!",
		"⟦_srv_1st_demo¦_srv_2_demo_2nd⟧_x_h":                                              "build-path!",
		"⟦/srv/1st/demo¦/srv/2/demo/2nd⟧/⟦a¦b⟧.c":                                          "build-path! content",
		"⟦/srv/1st/demo¦/srv/2/demo/2nd⟧ depth=⟦1¦2⟧":                                      "build-path! content",
		"rm -rf ⟦/tmp/cache/app¦/home/app⟧":                                                "build-path",
		"⟦Tue Nov 14 10:13:20 -12 2023¦jeu 19 déc 2024 14:24:51 +14⟧":                      "locale! timestamp!",
		"⟦Nov 14 2023¦Dec 20 2024⟧":                                                        "timestamp!",
		"⟦Nov 14 2023¦Dec 22 2024⟧":                                                        "timestamp",
		"⟦22:59:00¦01:23:00⟧":                                                              "timestamp!",
		"⟦22:59:00¦01:25:00⟧":                                                              "timestamp",
		"⟦2021-03-01 00:00:00¦2021-03-02 02:00:00⟧":                                        "timestamp!",
		"⟦2021-03-01 00:00:00¦2021-03-02 01:00:00⟧":                                        "timestamp",
		"⟦11/14/23¦19. 12. 24⟧":                                                            "timestamp!",
		"⟦10:13:20 AM¦02:24:51 ⟧;":                                                         "timestamp!",
		"zone ⟦-1200¦+1400⟧":                                                               "timestamp!",
		`s:⟦13:"/srv/1st/demo¦15:"/srv/2/demo/2nd⟧";i:5;`:                                  "build-path!",
		`s:⟦13:"/srv/1st/demo¦16:"/srv/2/demo/2nd⟧";i:5;`:                                  "build-path! content",
		"⟦March¦mars⟧ 2021":                                                                "locale!",
		"⟦a\nb¦b\na⟧":                                                                      "line-order",
		"⟦cd /srv/1st/demo\nrm x¦rm x\ncd /srv/2/demo/2nd⟧":                                "build-path! line-order",
		"⟦cd /srv/1st/demo\nrm x y¦cd /srv/2/demo/2nd rm\nx y⟧":                            "build-path",
	} {
		left, right := sidesOf(example)
		if got := verdict(given(), observe(View{Settings: given()}, lines(left), lines(right))); got != want {
			t.Errorf("%q: got %q, want %q", example, got, want)
		}
	}
}

func TestWhatAnInputStatesProvesNothing(t *testing.T) {
	builds := &Builds{{{Name: "Build-Date", Value: "Tue, 14 Nov 2023 22:13:20 +0000"}}, {{Name: "Build-Date", Value: "Thu, 19 Dec 2024 00:30:00 +0000"}}}
	if got := verdict(nil, observe(View{Builds: builds}, lines("2023111422"), lines("2024121900"))); got != "timestamp" {
		t.Errorf("got %q", got)
	}
}

func TestProofByRole(t *testing.T) {
	for _, c := range []struct {
		role        part.Role
		left, right string
		settings    *Settings
		want        string
	}{
		{part.MTime, noon, later, nil, "file-mtime!"},
		{part.Mode, "-rw-r--r--", "-rw-rw----", nil, "file-mode!"},
		{part.Mode, "-rw-r--r--", "-rwxr-xr-x", nil, "file-mode"},
		{part.Mode, "0644", "0664", given(), "file-mode!"},
		{part.Mode, "0644", "0666", given(), "file-mode"},
		{part.Mode, "0664", "0644", given(), "file-mode"},
		{part.Mode, "-rwxr-xr-x", "-rwsr-xr-x", given(), "file-mode!"},
		{part.Attributes, "inode=1", "inode=2", nil, "file-attributes!"},
		{part.Attributes, "security.capability=1", "security.capability=2", nil, "file-attributes"},
		{part.BuildPath, "/srv/1st/demo", "/srv/2/demo/2nd", nil, "build-path"},
		{part.BuildPath, "/srv/1st/demo", "/srv/2/demo/2nd", given(), "build-path!"},
		{part.BuildPath, "/src/.mesonpy-k0a49a8f", "/src/.mesonpy-empdjuy6", nil, "temp-name"},
		{part.Host, "ionos1", "other", given(), "build-host"},
		{part.Producer, "GCC: (GNU) 12.2.0", "GCC: (GNU) 13.1.0", nil, "toolchain!"},
		{part.Producer, "IBT, SHSTK", "IBT", nil, "toolchain"},
		{part.Linking, "/home/app/lib", "/tmp/x/lib", nil, "dynamic-linking!"},
		{part.Linking, "/srv/1st/demo/lib", "/srv/2/demo/2nd/lib", given(), "build-path!"},
		{part.BuildCache, "54231095a718", "01491640c2d2", nil, "build-cache"},
	} {
		row := func(value string) []part.Row { return []part.Row{part.Property("value", c.role, value)} }
		if got := verdict(c.settings, observe(View{Settings: c.settings}, row(c.left), row(c.right))); got != c.want {
			t.Errorf("%s -> %s: got %q, want %q", c.left, c.right, got, c.want)
		}
	}
}

// dataRows makes a row of raw data of each line of hex.
func dataRows(text string) (rows []part.Row) {
	for line := range strings.SplitSeq(text, "\n") {
		data, _ := hex.DecodeString(strings.ReplaceAll(line, " ", ""))
		rows = append(rows, part.Row{Data: data}.Mark(part.Content, line))
	}
	return rows
}

func TestFactsInCode(t *testing.T) {
	path := func(settings *Settings) []Observation {
		return observe(View{Settings: settings}, lines("/srv/1st/demo/src/main.c"), lines("/srv/2/demo/2nd/src/main.c"))
	}
	const table = `lea "a"\nlea "b"\nlea "c"\nlea "d"\nlea "e"\nlea "f"`
	for _, c := range []struct {
		example  string
		settings *Settings
		want     string
	}{
		{"mov $⟦0x6553f100¦0x676367d3⟧,%eax", nil, "build-path timestamp"},
		{"mov $⟦0x6553f100¦0x676367d3⟧,%eax", given(), "build-path! timestamp!"},
		{"mov w0, #⟦0xf100¦0x67d3⟧\nmovk w0, #⟦0x6553¦0x6763⟧, lsl #16", given(), "build-path! timestamp!"},
		{"mov $⟦2023111410¦2024121914⟧,%r9d", given(), "build-path! timestamp!"},
		{"mov $⟦2023111410¦2024121914⟧,%r9d", nil, "build-path timestamp"},
		{"mov $⟦0x7e7¦0x7e8⟧,%eax", given(), "build-path! timestamp!"},
		{"mov w2, #⟦0xf100¦0xf10a⟧\nnop\nmovk w2, #0x6553, lsl #16", nil, "build-path timestamp"},
		{"mov w2, #⟦0xf100¦0xf10a⟧\nmovk w3, #0x6553, lsl #16", nil, "build-path code"},
		{"lui x11,⟦0x6553f¦0x67636⟧\naddiw x12,x11,⟦256¦2003⟧", given(), "build-path! timestamp!"},
		{"lis r4,⟦25939¦26467⟧\nori r5,r4,⟦61696¦26579⟧", given(), "build-path! timestamp!"},
		{"ldc2_w ⟦1700000000000L¦1734567891000L⟧", given(), "build-path! timestamp!"},
		{"LOAD_CONST float(⟦1.7000000005e+09¦1.7345678915e+09⟧)", given(), "build-path! timestamp!"},
		{"mov $⟦0x7e7¦0x7e8⟧,%eax", nil, "build-path code"},
		{"mov $⟦0x7e7¦0x7e8⟧,%⟦eax¦ebx⟧", given(), "build-path! code"},
		{"mov $⟦0x7e7¦0x7e8⟧,%eax\nadd $⟦1¦2⟧,%eax", given(), "build-path! code"},
		{"mov $⟦0x5bd1e995¦0x5bd1e996⟧,%eax", nil, "build-path code"},
		{"movabs $⟦0x31736f6e6f69¦0x65727574706163⟧,%rax", given(), "build-host! build-path!"},
		{"mov $⟦24¦26⟧,%edx", given(), "build-path!"},
		{"mov $⟦100¦102⟧,%edx", given(), "build-path"},
		{"mov $⟦3¦5⟧,%edx", given(), "build-path! code"},
		{"⟦" + table + "\nnop¦nop\n" + table + "⟧", nil, "build-path item-order"},
		{`⟦lea "a"\nlea "b"¦lea "b"\nlea "a"⟧`, nil, "build-path code"},
	} {
		left, right := sidesOf(strings.ReplaceAll(c.example, `\n`, "\n"))
		view := View{Role: part.Code, Settings: c.settings, Lines: linesOf(left, right)}
		var changed [2][]part.Row
		for i, row := range lines(left) {
			if other := lines(right)[i]; row.Text != other.Text {
				changed[0], changed[1] = append(changed[0], row), append(changed[1], other)
			}
		}
		code := observe(view, changed[0], changed[1])
		if got := verdict(c.settings, path(c.settings), code); got != c.want {
			t.Errorf("%q: got %q, want %q", c.example, got, c.want)
		}
	}
}

func TestSizeOfAnEmbeddedFileFollows(t *testing.T) {
	sizes := [][2]int64{{300, 317}}
	if got := kinds(observe(View{Role: part.Code, Sizes: sizes}, lines("mov $0x12c,%edx"), lines("mov $0x13d,%edx"))); got != "derived" {
		t.Errorf("in code: got %q", got)
	}
	if got := kinds(observe(View{Sizes: sizes}, dataRows("2c010000"), dataRows("3d010000"))); got != "derived" {
		t.Errorf("in data: got %q", got)
	}
}

// observeBytes hands over two blobs as one changed range.
func observeBytes(view View, left, right string) []Observation {
	before := scan.CommonPrefix(left, right)
	a := NewAnalyzer(view)
	a.Bytes(ByteChange{
		Left: []byte(left), Right: []byte(right), Before: before, After: scan.CommonSuffix(left[before:], right[before:]),
		At: [2]int64{int64(before), int64(before)}, Size: int64(len(left)),
	})
	return a.Finish()
}

// serialized lays a folder out as serializers do: behind a total, an offset and its own length.
func serialized(folder string, prefix func(n int) []byte, setting byte) string {
	body := append(prefix(len(folder)+len("/m.c")), folder+"/m.c"...)
	const header = 13
	data := binary.BigEndian.AppendUint32([]byte{0xca, 0xfe, setting, 0}, uint32(len(body)+header))
	data = binary.LittleEndian.AppendUint32(append(data, 0x82), uint32(header+len(body)))
	return string(append(append(data, body...), 0x81, setting, 0, 0, 1, 2, 3, 4))
}

func TestLengthsFollowAPathOfAnyLength(t *testing.T) {
	for name, prefix := range map[string]func(int) []byte{
		"a byte":            func(n int) []byte { return []byte{'k', byte(n)} },
		"big-endian":        func(n int) []byte { return binary.BigEndian.AppendUint16([]byte{'k'}, uint16(n)) },
		"little-endian":     func(n int) []byte { return binary.LittleEndian.AppendUint32([]byte{'X'}, uint32(n)) },
		"with a terminator": func(n int) []byte { return binary.LittleEndian.AppendUint64(nil, uint64(n+1)) },
	} {
		for n := 1; n < 230; n++ {
			for _, growth := range []int{0, 2} {
				left, right := "/build/"+strings.Repeat("a", n), "/build/"+strings.Repeat("b", n+growth)
				if got := verdict(nil, observeBytes(View{}, serialized(left, prefix, 3), serialized(right, prefix, 3))); got != "build-path" {
					t.Fatalf("%s, %d and %d more: got %q", name, n, growth, got)
				}
				if got := verdict(nil, observeBytes(View{}, serialized(left, prefix, 1), serialized(right, prefix, 3))); got != "build-path content" {
					t.Fatalf("%s, %d and %d more, and a setting: got %q", name, n, growth, got)
				}
			}
		}
	}
}

func TestFactsInData(t *testing.T) {
	for example, want := range map[string]string{
		"\x01⟦\x00\xf1\x53\x65¦\xd3\x67\x63\x67⟧\x09":                                        "timestamp!",
		"\x01⟦\x65\x53\xf1\x00¦\x67\x63\x67\xd3⟧\x09":                                        "timestamp!",
		"\x01⟦\x0f¦\x10⟧\x00\x00\x00":                                                        "build-host!",
		"\x01⟦i\x00o\x00n\x00o\x00s\x001\x00¦c\x00a\x00p\x00t\x00u\x00r\x00e\x00⟧\x00\x00":   "build-host!",
		"⟦/srv/1st/demo\x00\x00¦/srv/2/demo/2nd⟧\x00\x00\x00\x01\x00":                        "build-path!",
		"⟦/srv/1st/demo\x00\x00\x00\x00\x00\x01\x00¦/srv/2/demo/2nd\x00\x00\x00\x00\x01⟧":    "build-path! content",
		"\x00h⟦e¦g⟧llo\x00⟦/srv/1st/demo¦/srv/2/demo/2nd⟧\x00" + strings.Repeat("\x01", 120): "build-path! content",
		"\x01⟦\x22¦\x02⟧/srv/x by ⟦ionos1¦capture⟧\x00":                                      "build-host! content",
		"\x20⟦\x80\xe2\xcf\xaa\x06¦\xd3\xcf\x8d\xbb\x06⟧\x10":                                "timestamp!",
		"g⟦\x00\x00\x20\x40\xfc\x54¦\x00\x00\xe0\xf4\xd9\xd8⟧\xd9\x41":                       "timestamp!",
		"\x01⟦fionos1¦gcapture⟧\x02":                                                         "build-host!",
		"\x00⟦a¦c⟧\x00\x01⟦ionos1¦capture⟧\x00":                                              "build-host! content",
	} {
		left, right := sidesOf(example)
		if got := verdict(given(), observeBytes(View{Settings: given()}, left, right)); got != want {
			t.Errorf("%q: got %q, want %q", example, got, want)
		}
	}
}

func TestOrderUnderHeadings(t *testing.T) {
	for _, c := range []struct {
		example string
		objects bool
		want    string
	}{
		{"[dev]\n⟦a=1\nb=2¦b=2\na=1⟧\n[prod]", false, "line-order"},
		{"[dev]\n⟦a=1\n[prod]\na=2¦a=2\n[prod]\na=1⟧", false, "content"},
		{"dev:\n⟦  a: 1\nprod:\n  a: 2¦  a: 2\nprod:\n  a: 1⟧\nhost: ⟦ionos1¦capture⟧", false, "build-host! content"},
		{"⟦a => {\n   x\n  },\nbb => {\n    y\n   }¦bb => {\n    y\n   },\na => {\n   x\n  }⟧", false, "line-order"},
		{"{\n⟦ \"a\": 1\n \"b\": \"ionos1\"¦ \"b\": \"capture\"\n \"a\": 1⟧\n}", true, "build-host! line-order!"},
		{"{\n⟦ \"a\": 1\n \"a\": 2¦ \"a\": 2\n \"a\": 1⟧\n}", true, "line-order"},
		{"[\n⟦ 1\n 2¦ 2\n 1⟧\n]", true, "line-order"},
	} {
		left, right := sidesOf(c.example)
		view := View{Settings: given(), Objects: c.objects, Lines: linesOf(left, right)}
		if got := verdict(given(), observe(view, lines(left), lines(right))); got != c.want {
			t.Errorf("%q: got %q, want %q", c.example, got, c.want)
		}
	}
	if got := kinds(observe(View{Compiled: true}, dataRows("01\n02"), dataRows("02\n01"))); got != "content" {
		t.Errorf("a compiled table: got %q", got)
	}
}

func TestEveryPlaceOnRequest(t *testing.T) {
	const files = 40
	for _, maxPlaces := range []int{0, 2, 7} {
		settings := NewSettings([2]facts.Facts{}, maxPlaces)
		observations := feed(NewAnalyzer(View{Listing: true, Settings: settings}), files, func(side, i int) part.Row {
			return file(fmt.Sprint(i), "rw-", 1, [2]string{noon, later}[side])
		})
		f := Findings([]Located{{Observations: observations}}, nil, settings)[0]
		want := cmp.Or(maxPlaces, files)
		if f.Count != files || len(f.Places) != want || f.Places[want-1].Item != fmt.Sprint(want-1) {
			t.Errorf("%d: got %+v", maxPlaces, f)
		}
	}
}

func TestCountedPathsSideBySide(t *testing.T) {
	counted := func(folder string) (data string) {
		for _, file := range []string{"/first.erl", "/other.erl"} {
			data += string(rune(len(folder+file))) + folder + file
		}
		return "\x83\x01" + data + "jDbgi" + strings.Repeat("\x01", 8)
	}
	for n := 1; n < 100; n++ {
		left, right := "/build/"+strings.Repeat("a", n), "/build/"+strings.Repeat("b", n+3)
		if got := verdict(nil, observeBytes(View{}, counted(left), counted(right))); got != "build-path" {
			t.Errorf("%d: got %q", n, got)
		}
	}
}

func linesOf(left, right string) func(int) iter.Seq[string] {
	return func(side int) iter.Seq[string] { return strings.SplitSeq([2]string{left, right}[side], "\n") }
}
