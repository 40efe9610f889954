package explain

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"bindiff/internal/explain/scan"
	"bindiff/internal/part"
)

// file is a row of a listing.
func file(name, mode string, size int, mtime string) part.Row {
	return part.Keyed(name).Mark(part.Mode, mode).Add(" ").Mark(part.Derived, fmt.Sprintf("%6d", size)).Add(" ").
		Mark(part.MTime, mtime).Add(" ").Mark(part.Name, name)
}

func digest(name, hex string) part.Row {
	return part.Keyed(name).MarkField(part.Field{Role: part.Digest, Claim: &part.Claim{File: name, Hex: hex}}, hex).Add("  " + name)
}

const noon, later = "2023-11-14 12:00:00", "2023-11-14 12:00:41"

func TestRows(t *testing.T) {
	type rows = []part.Row
	listing := View{Listing: true}
	property := func(role part.Role, value string) rows { return rows{part.Property("value", role, value)} }
	a, b := file("a", "rw-", 1, noon), file("b", "rw-", 1, noon)
	debug := func(id string) part.Row { return part.Keyed(id).Mark(part.MTime, noon).Add(" ").Mark(part.BuildID, id) }
	symbol := func(address, name string) part.Row {
		return part.Keyed(name).Mark(part.Derived, address).Add(" FILE LOCAL " + name)
	}
	for name, c := range map[string]struct {
		view        View
		left, right rows
		want        string
	}{
		"time and mode":       {listing, rows{a}, rows{file("a", "rwx", 1, later)}, "file-mode file-mtime"},
		"size":                {listing, rows{a}, rows{file("a", "rw-", 1234567, noon)}, "derived"},
		"zone":                {listing, rows{a}, rows{file("a", "rw-", 1, "2023-11-14 14:00:00")}, "file-mtime/time-zone"},
		"swapped":             {listing, rows{a, b}, rows{b, a}, "file-order"},
		"swapped and touched": {listing, rows{a, b}, rows{b, file("a", "rw-", 1, later)}, "file-mtime file-order"},
		"added before":        {listing, rows{b}, rows{a, file("b", "rw-", 1, later)}, "file-mtime file-set"},
		"duplicate":           {listing, rows{a, a}, rows{file("a", "rw-", 1, later)}, "file-mtime file-set"},
		"other name":          {listing, rows{a}, rows{b}, "file-set"},
		"renamed":             {View{Listing: true, Renamed: map[string]string{"a": "b"}}, rows{a}, rows{b}, "file-set"},
		"renamed at random": {View{Listing: true, Renamed: map[string]string{"x-608983.o": "x-82b79c.o"}},
			rows{file("x-608983.o", "rw-", 1, noon)}, rows{file("x-82b79c.o", "rw-", 1, noon)}, "temp-name"},
		"named by build ID":  {listing, rows{debug("ab")}, rows{debug("cd")}, "id"},
		"digest":             {View{}, rows{digest("a", "01")}, rows{digest("a", "02"), digest("b", "03")}, "digest"},
		"digests reordered":  {View{}, rows{digest("a", "01"), digest("b", "02")}, rows{digest("b", "02"), digest("a", "01")}, "line-order"},
		"symbol renamed":     {View{}, rows{symbol("10", "x-608983.o")}, rows{symbol("20", "x-82b79c.o")}, "derived temp-name"},
		"symbol added":       {View{}, nil, rows{symbol("10", "main.c")}, "content"},
		"time added":         {View{}, nil, property(part.Timestamp, noon), "timestamp"},
		"offset added":       {View{}, nil, property(part.Derived, "12"), "derived"},
		"checksum now wrong": {View{}, property(part.Derived, "12"), property(part.BadChecksum, "13"), "content/wrong-checksum"},
		"optional field":     {listing, rows{a}, rows{file("a", "rw-", 1, noon).Add(" ").Mark(part.Attributes, "[x=y]")}, "file-attributes"},
		"label and field":    {View{}, property(part.Timestamp, noon), rows{part.Keyed("value").Add("other: ").Mark(part.Timestamp, later)}, "content timestamp"},
		"producer":           {View{}, property(part.Producer, "cc 1.2 (2023-01-01)"), property(part.Producer, "cc 1.3 (2024-02-02)"), "toolchain"},
		"producer's seed":    {View{}, property(part.Producer, "-O2 -frandom-seed=12"), property(part.Producer, "-O2 -frandom-seed=34"), "random-id"},
		"producer's path": {View{}, property(part.Producer, "-O2 -I/build/a/x"), property(part.Producer, "-O3 -I/build/b/x"),
			"build-path toolchain"},
		"rpath":             {View{}, property(part.Linking, "$ORIGIN/a"), property(part.Linking, "$ORIGIN/b"), "dynamic-linking"},
		"rpath reordered":   {View{}, property(part.Linking, "/opt/a:/opt/b"), property(part.Linking, "/opt/b:/opt/a"), "dynamic-linking"},
		"rpath in the tree": {View{}, property(part.Linking, "/build/a/lib"), property(part.Linking, "/build/b/lib"), "build-path"},
		"opaque data":       {View{}, property(part.Content, noon), property(part.Content, later), "content"},
		"code":              {View{Role: part.Code}, lines("mov " + noon), lines("mov " + later), "code"},
	} {
		for _, reverse := range []bool{false, true} {
			if reverse {
				if c.left, c.right = c.right, c.left; c.view.Renamed != nil {
					continue
				}
			}
			if got := kinds(observe(c.view, c.left, c.right)); got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestBlocks(t *testing.T) {
	a, b := file("a", "rw-", 1, noon), file("b", "rw-", 1, noon)
	touched := file("a", "rw-", 1, later)

	moved := NewAnalyzer(View{Listing: true})
	moved.Change([]part.Row{a}, nil)
	moved.Context(b)
	moved.Change(nil, []part.Row{a})
	if got := kinds(moved.Finish()); got != "file-order" {
		t.Errorf("a row on both sides of an equal one: got %q", got)
	}

	split := NewAnalyzer(View{Listing: true})
	split.Change([]part.Row{a}, nil)
	split.Change(nil, []part.Row{touched})
	if got := kinds(split.Finish()); got != "file-mtime" {
		t.Errorf("one run in two calls: got %q", got)
	}

	keyAbove := NewAnalyzer(View{})
	keyAbove.Context(part.Row{Text: "<key>BuildHost</key>"})
	keyAbove.Change(lines("<string>one</string>"), lines("<string>two</string>"))
	if got := kinds(keyAbove.Finish()); got != "build-host" {
		t.Errorf("a key above its value: got %q", got)
	}

	log := View{Head: []byte("This file contains any messages produced by compilers while\nrunning configure")}
	if got := kinds(observe(log, lines("hostname = one"), lines("hostname = two"))); got != "build-host" {
		t.Errorf("a host name in a build's log: got %q", got)
	}

	folded := NewAnalyzer(View{})
	folded.Context(part.Row{Text: "Import-Package: org.a,org.exa"})
	folded.Change(lines(" mple.b,org.example.c"), lines(" mple.c,org.example.b"))
	if got := kinds(folded.Finish()); got != "item-order" {
		t.Errorf("a value that starts on the line above: got %q", got)
	}
}

// feed gives n rows on each side in blocks, as the engine does.
func feed(a *Analyzer, n int, row func(side, i int) part.Row) []Observation {
	const block = 2000
	var rows [2][]part.Row
	for start := 0; start < n; start += block {
		for side := range rows {
			rows[side] = rows[side][:0]
			for i := start; i < min(n, start+block); i++ {
				rows[side] = append(rows[side], row(side, i))
			}
		}
		a.Change(rows[0], rows[1])
	}
	return a.Finish()
}

func TestMoreRowsThanCanBeHeld(t *testing.T) {
	const n = 70_000
	backwards := func(side, i int) int { return i + side*(n-1-2*i) }
	got := kinds(feed(NewAnalyzer(View{Listing: true}), n, func(side, i int) part.Row {
		i = backwards(side, i)
		if side == 1 && i == 5 {
			return file("5", "rwx", 1, noon)
		}
		return file(fmt.Sprint(i), "rw-", 1, noon)
	}))
	if got != "file-mode file-order" {
		t.Errorf("a reversed listing with one changed mode: got %q", got)
	}
	for changed, want := range map[int]string{-1: "line-order", 5: "content"} {
		got := kinds(feed(NewAnalyzer(View{}), n, func(side, i int) part.Row {
			if i = backwards(side, i); side == 1 && i == changed {
				i = -1
			}
			return part.Row{Text: fmt.Sprint("line ", i)}
		}))
		if got != want && got != want+" line-order" {
			t.Errorf("reversed lines, line %d changed: got %q, want %q", changed, got, want)
		}
	}
}

func TestCountsAddUp(t *testing.T) {
	observations := feed(NewAnalyzer(View{Listing: true}), 3000, func(side, i int) part.Row {
		return file(fmt.Sprint(i), "rw-", 1, [2]string{noon, later}[side])
	})
	total := 0
	for _, o := range observations {
		total += o.Count
	}
	if total != 3000 || len(observations) != DefaultPlaces {
		t.Errorf("got %d places in %d observations", total, len(observations))
	}
}

func TestBytes(t *testing.T) {
	wide := func(text string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			data = binary.LittleEndian.AppendUint16(data, unit)
		}
		return string(data)
	}
	word := func(n uint32) string { return string(binary.LittleEndian.AppendUint32(nil, n)) }
	dates := &Builds{{{Name: "Build-Date", Value: "Tue, 14 Nov 2023 22:13:20 +0000"}}, {{Name: "Build-Date", Value: "Thu, 19 Dec 2024 00:30:00 +0000"}}}
	for name, c := range map[string]struct {
		view        View
		left, right string
		want        string
	}{
		"date":               {View{}, "\x01\x02built Nov 14 2023\x00\xff", "\x01\x02built Dec 19 2024\x00\xff", "timestamp"},
		"date and a byte":    {View{}, "\x01\x02built Nov 14 2023\x00\xfe", "\x01\x02built Dec 19 2024\x00\xff", "content timestamp"},
		"padded path":        {View{}, "\x00/build/a/x.c\x00\x00\x00\x07", "\x00/build/abc/x.c\x00\x07", "build-path derived"},
		"counted path":       {View{}, "\x80\x0c/build/a/x.c\x80", "\x80\x0e/build/abc/x.c\x80", "build-path derived"},
		"letter, not length": {View{}, "# Sphinx inventory of 2023-11-14", "# Spxinx inventory of 2024-12-17", "content timestamp"},
		"length, cut short":  {View{}, "\x80\x4c/build/a/x.c and so", "\x80\x4e/build/abc/x.c and so", "build-path derived"},
		"UTF-16":             {View{}, wide("at 2023-11-14 ok"), wide("at 2024-12-17 ok"), "timestamp"},
		"message":            {View{}, "\x00cannot open\x00", "\x00cannot read\x00", "content"},
		"64-bit time":        {View{}, "\x07" + word(1700000000) + word(0), "\x07" + word(1700000900) + word(0), "timestamp"},
		"32-bit number":      {View{}, "\x07" + word(1700000000) + word(9), "\x07" + word(1734567890) + word(9), "content"},
		"32-bit build time":  {View{Builds: dates}, "\x07" + word(1700000000) + word(9), "\x07" + word(1734567890) + word(9), "timestamp"},
		"role":               {View{Role: part.Signature}, "built Nov 14 2023", "built Dec 19 2024", "signature"},
	} {
		before := scan.CommonPrefix(c.left, c.right)
		a := NewAnalyzer(c.view)
		a.Bytes(ByteChange{Left: []byte(c.left), Right: []byte(c.right), Before: before, After: scan.CommonSuffix(c.left[before:], c.right[before:])})
		if got := kinds(a.Finish()); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRandomBytesAreContent(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for range 20_000 {
		left := make([]byte, 129)
		_, _ = random.Read(left)
		right := slices.Clone(left)
		right[64] ^= 1 << (left[0] % 8)
		a := NewAnalyzer(View{})
		a.Bytes(ByteChange{Left: left, Right: right, Before: 64, After: 64})
		if got := kinds(a.Finish()); got != "content" {
			t.Fatalf("%q -> %q: got %q", left, right, got)
		}
	}
}

func BenchmarkMTimes(b *testing.B) {
	var rows [2][]part.Row
	for i := range 2000 {
		name := fmt.Sprint("usr/share/doc/", i)
		rows[0], rows[1] = append(rows[0], file(name, "rw-", 1, noon)), append(rows[1], file(name, "rw-", 1, later))
	}
	benchmarkRows(b, View{Listing: true}, rows)
}

func BenchmarkUnrelatedLines(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	var rows [2][]part.Row
	for i := range 4000 {
		rows[i%2] = append(rows[i%2], part.Row{Text: fmt.Sprintf("%x %x %x %x", random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64())})
	}
	benchmarkRows(b, View{}, rows)
}

func BenchmarkChangedNumbers(b *testing.B) {
	var rows [2][]part.Row
	for i := range 4000 {
		rows[i%2] = append(rows[i%2], part.Row{Text: fmt.Sprintf("the value of this record is %d, and some more text follows", i)})
	}
	benchmarkRows(b, View{}, rows)
}

func BenchmarkExplainedLines(b *testing.B) {
	var rows [2][]part.Row
	for i := range 2000 {
		line := fmt.Sprintf("%s compiled /build/first/src/file%d.c", noon, i)
		rows[0] = append(rows[0], part.Row{Text: line})
		rows[1] = append(rows[1], part.Row{Text: strings.NewReplacer(noon, later, "first", "second").Replace(line)})
	}
	benchmarkRows(b, View{}, rows)
}

func benchmarkRows(b *testing.B, view View, rows [2][]part.Row) {
	a := NewAnalyzer(view)
	for range b.N {
		a.Change(rows[0], rows[1])
	}
	a.Finish()
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(rows[0])), "ns/row")
}
