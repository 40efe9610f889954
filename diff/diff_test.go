package diff_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

// packages defines shell functions that build a package and an upload in a side's folder.
const packages = `
export SOURCE_DATE_EPOCH=1700000000
tree() { mkdir -p $1/root/DEBIAN $1/root/usr && seq 500 >$1/root/usr/data && echo same >$1/root/usr/other
  printf 'Package: p\nVersion: 1\nArchitecture: all\nMaintainer: Team <team@example.org>\nDescription: p\n' >$1/root/DEBIAN/control; }
sums() { (cd $1/root && md5sum usr/* >DEBIAN/md5sums); }
pack() { dpkg-deb --root-owner-group -Z${2:-xz} -b $1/root $1/p.deb >/dev/null && rm -r $1/root; }
upload() { (cd $1 && shift && printf 'Format: 1.8\nSource: p\nArchitecture: all\nVersion: 1\nFiles:\n' >p.changes &&
  for f; do echo " $(md5sum <$f | cut -c-32) $(wc -c <$f) misc optional $f" >>p.changes; done); }
record() { printf 'Format: 1.0\nSource: p\nArchitecture: all\nVersion: 1\nBuild-Date: %s\nBuild-Path: %s\nInstalled-Build-Depends:\n make (= 4)\n' "$2" "$3" >$1/p.buildinfo; }
steady() { tar --sort=name --owner=0 --group=0 --mtime=@1 "$@"; }
tree a; tree b
`

func TestPackages(t *testing.T) {
	parttest.NeedTool(t, "dpkg-deb")
	for _, test := range []struct {
		name, script, entry, causes string
		texts                       []string
	}{
		{
			"checksums follow from the file", "echo x >>b/root/usr/data; for s in a b; do sums $s; pack $s; upload $s p.deb; done",
			"p.changes", "content",
			[]string{"== Files", "p.deb > control.tar.xz > control.tar > ./md5sums", "data.tar > ./usr/data", "+x\n"},
		},
		{"changed file behind unchanged md5sums", "sums a; sums b; echo x >>b/root/usr/data; pack a; pack b", "p.deb", "content", []string{"./usr/data", "+x\n"}},
		{
			"changed package behind an identical upload", "echo x >>b/root/usr/data; pack a; pack b; upload a p.deb; cp a/p.changes b",
			"p.changes", "content",
			[]string{"p.deb > data.tar.xz > data.tar > ./usr/data"},
		},
		{
			"wrong checksum", "sums a; sums b; sed -i '1s/^..../0000/' b/root/DEBIAN/md5sums; pack a; pack b",
			"p.deb", "content",
			[]string{"Wrong checksum: the MD5 of usr/data is wrong on the right side"},
		},
		{"added file", "echo new >b/root/usr/new; for s in a b; do sums $s; pack $s; done", "p.deb", "file-set", []string{"./usr/new"}},
		{
			"other compression", "echo x >>b/root/usr/data; pack a xz; pack b zstd",
			"p.deb", "compression content",
			[]string{"== data.tar.xz | data.tar.zst", "+x\n"},
		},
		{"no compression on one side", "pack a xz; pack b none", "p.deb", "compression", []string{"+format: not compressed"}},
		{"listed file absent", "pack a; pack b; upload a p.deb; upload b p.deb; rm b/p.deb", "p.changes", "file-set", []string{"p.deb"}},
		{
			"only the record differs", "pack a; pack b; record a Mon /x; record b Tue /y; for s in a b; do upload $s p.deb p.buildinfo; done",
			"p.changes", "build-record",
			[]string{"p.buildinfo"},
		},
		{
			"the recorded path explains a word", "echo in alpha-1 >a/root/usr/data; echo in beta-2 >b/root/usr/data; record a Mon /alpha-1; record b Mon /beta-2; sed -i 's, , /,' ?/root/usr/data; for s in a b; do pack $s; upload $s p.deb p.buildinfo; done",
			"p.changes", "build-path build-record", nil,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			expect(t, compareScripted(t, packages+test.script, test.entry, diff.DefaultOptions()), test.causes, test.texts...)
		})
	}
}

func TestFileInDirectoryAndUploadIsComparedOnce(t *testing.T) {
	parttest.NeedTool(t, "dpkg-deb")
	options := diff.DefaultOptions()
	options.Metadata = diff.MetadataIgnored
	r := compareScripted(t, packages+"echo x >>b/root/usr/data; for s in a b; do pack $s; upload $s p.deb; done", "", options)
	if n := strings.Count(outline(t, r), "+x\n"); n != 1 || r.Findings[0].Count != 1 || len(r.Findings) != 1 {
		t.Errorf("shown %d times, with the findings %+v", n, r.Findings)
	}
}

func TestFilesAreCountedInsideArchives(t *testing.T) {
	parttest.NeedTool(t, "dpkg-deb")
	r := compareScripted(t, packages+"echo x >>b/root/usr/data; for s in a b; do sums $s; pack $s; upload $s p.deb; done", "p.changes", diff.DefaultOptions())
	// debian-binary, control, md5sums, data and other, of which md5sums and data differ.
	if r.Files != (report.Tally{Differing: 2, Total: 5}) || r.Packages != (report.Tally{Differing: 1, Total: 1}) {
		t.Errorf("files %+v, packages %+v", r.Files, r.Packages)
	}
}

func TestHiding(t *testing.T) {
	parttest.NeedTool(t, "dpkg-deb")
	const built = "for s in a b; do sums $s; pack $s; upload $s p.deb; done"
	exclude := func(o *diff.Options) { o.Exclude = []string{"*/data"} }
	mask := func(o *diff.Options) { o.Masks = []*regexp.Regexp{regexp.MustCompile(`stamp \d+`)} }
	for _, test := range []struct {
		name, script string
		set          func(*diff.Options)
		want         report.Verdict
	}{
		{"excluded", "seq 9000 >b/root/usr/data;" + built, exclude, report.Hidden},
		{"excluded beside another change", "seq 9000 >b/root/usr/data; echo x >b/root/usr/other;" + built, exclude, report.Different},
		{"excluded beside a mode", "seq 9000 >b/root/usr/data; chmod 600 b/root/usr/other;" + built, exclude, report.Different},
		{"excluded but equal", built, exclude, report.Identical},
		{"masked", "echo stamp 1 >>a/root/usr/data; echo stamp 22 >>b/root/usr/data;" + built, mask, report.Hidden},
		{"masked in bytes", `printf '\0stamp 1\0' >a/root/usr/data; printf '\0stamp 2\0' >b/root/usr/data;` + built, mask, report.Hidden},
		{"masked beside another change", "echo stamp 1 x >>a/root/usr/data; echo stamp 2 y >>b/root/usr/data;" + built, mask, report.Different},
		{"metadata ignored", "chmod 600 b/root/usr/data; touch -d @5 b/root/usr/other;" + built, func(o *diff.Options) { o.Metadata = diff.MetadataRecursive }, report.Hidden},
		{
			"hex excluded", `printf '\0a' >a/root/usr/data; printf '\0b' >b/root/usr/data;` + built,
			func(o *diff.Options) { o.ExcludeCommands = []*regexp.Regexp{regexp.MustCompile("^xxd")} }, report.Hidden,
		},
		{
			"record excluded", "record a Mon /x; record b Tuesday /y; for s in a b; do pack $s; upload $s p.deb p.buildinfo; done",
			func(o *diff.Options) { o.Exclude = []string{"*.buildinfo"} }, report.Hidden,
		},
		{
			"record absent", "record a Mon /x; record b Tuesday /y; for s in a b; do pack $s; upload $s p.deb p.buildinfo; done; rm ?/p.buildinfo",
			func(*diff.Options) {}, report.Hidden,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			for _, verdictOnly := range []bool{false, true} {
				options := diff.DefaultOptions()
				options.VerdictOnly = verdictOnly
				test.set(&options)
				if r := compareScripted(t, packages+test.script, "p.changes", options); r.Verdict != test.want {
					t.Errorf("verdict %s, want %s (verdict only: %v)\n%s", r.Verdict, test.want, verdictOnly, outline(t, r))
				}
			}
		})
	}
}

func TestPairing(t *testing.T) {
	for _, test := range []struct {
		name, script, causes string
		texts                []string
	}{
		{"renamed and edited", "mv b/root/usr/data b/root/usr/moved; echo x >>b/root/usr/moved", "content file-set", []string{"usr/data | usr/moved", "% similar despite different names", "+x\n"}},
		{"renamed", "mv b/root/usr/data b/root/usr/moved", "file-set", []string{"Files identical despite different names"}},
		{"compressed on one side", "echo x >>b/root/usr/data; gzip -n b/root/usr/data", "compression content file-set", []string{"usr/data | usr/data.gz", "+x\n"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			script := packages + test.script + "; for s in a b; do steady -C $s/root -cf $s/t.tar usr; done"
			expect(t, compareScripted(t, script, "t.tar", diff.DefaultOptions()), test.causes, test.texts...)
		})
	}
}

func TestFilesNamedAfterTheirArchiveArePaired(t *testing.T) {
	dir := t.TempDir()
	parttest.Shell(t, dir, packages+`for v in 1.0 2.0; do mkdir demo-$v; echo $v >demo-$v/version; echo same >demo-$v/same; steady -czf demo-$v.tar.gz demo-$v; done`)
	r := comparePaths(t, filepath.Join(dir, "demo-1.0.tar.gz"), filepath.Join(dir, "demo-2.0.tar.gz"), diff.DefaultOptions())
	expect(t, r, "version", "demo-1.0/version | demo-2.0/version", "-1.0\n+2.0\n")
}

func TestDamageStaysLocal(t *testing.T) {
	script := packages + `for s in a b; do seq 90000 | xz >$s/root/usr/big.xz; echo $s >$s/root/usr/other; done
truncate -s 2000 b/root/usr/big.xz; for s in a b; do steady -C $s/root -cf $s/t.tar usr; done`
	expect(t, compareScripted(t, script, "t.tar", diff.DefaultOptions()), "content", "Damaged on the right side", "at offset 2000", "-a\n+b\n")
}

func TestDirectories(t *testing.T) {
	const settle = "; find a b -exec touch -h -d @1 {} +"
	for _, test := range []struct {
		name, script, causes string
		texts                []string
	}{
		{"links are not followed", "echo 1 >one; echo 1 >two; ln -s ../one a/l; ln -s ../two b/l", "content", []string{"# symlink", "-destination: ../one\n+destination: ../two"}},
		{"equal links to different files", "echo 1 >a/f; echo 1 >b/f; ln -s /absent a/l; ln -s /absent b/l", "", nil},
		{"FIFOs are not opened", "mkfifo a/p b/p", "", nil},
		{"file against directory", "touch a/x; mkdir b/x; chmod 755 a/x b/x", "content file-mode", []string{"-type: file\n+type: directory"}},
		{"hard link", "echo 1 | tee a/f a/g >b/f; ln b/f b/g", "file-attributes", []string{"+links: 2"}},
		{"name that is not UTF-8", `echo 1 >a/$'\xff\n'; echo 2 >b/$'\xff\n'`, "content", []string{`a/\xff\n`}},
		{"mode", "touch a/f b/f; chmod 644 a/f; chmod 4711 b/f", "file-mode", []string{"+Access: (4711/-rws--x--x)"}},
		{"one side only", "mkdir a/sub; touch a/sub/f b/g", "file-set", []string{"-sub\n+g\n"}},
		{
			"debug files pair by content", `put() { mkdir -p $1/.build-id/$2; seq $3 $(($3 + 500)) >$1/.build-id/$2/$2$(printf %036d 0).debug; }
put a 11 1000; put a 22 5000; put b 44 1001; put b 33 5001`,
			"content",
			[]string{"b/.build-id/44/44", "-1000\n 1001\n"},
		},
		{"holes", "truncate -s 32G a/disk b/disk; echo 1 >>a/disk; echo 2 >>b/disk", "content", []string{"+800000000: 320a"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			options := diff.DefaultOptions()
			expect(t, compareScripted(t, test.script+settle, "", options), test.causes, test.texts...)
		})
	}
}

func TestLimitsSaySo(t *testing.T) {
	const nested = packages + "seq 3000 >b/root/usr/data; for s in a b; do steady -C $s/root -czf $s/t.tar.gz usr; done"
	for flag, set := range map[string]func(*diff.Options){
		"--max-container-depth":  func(o *diff.Options) { o.Limits.Depth = 2 },
		"--max-members":          func(o *diff.Options) { o.Limits.Members = 1 },
		"--max-decoded-bytes":    func(o *diff.Options) { o.Limits.DecodedBytes = 5000 },
		"--max-diff-input-lines": func(o *diff.Options) { o.Limits.DiffInputLines = 100 },
		"Timeout exceeded":       func(o *diff.Options) { o.Timeout = time.Nanosecond },
	} {
		options := diff.DefaultOptions()
		set(&options)
		r := compareScripted(t, nested, "t.tar.gz", options)
		if tree := outline(t, r); r.Verdict != report.Different || !slices.Contains(causeSet(r), "unexamined") || !strings.Contains(tree, flag) {
			t.Errorf("%s: %s with %v\n%s", flag, r.Verdict, causeSet(r), tree)
		}
	}
}

func TestTimeoutKeepsAnIdenticalVerdict(t *testing.T) {
	options := diff.DefaultOptions()
	options.Timeout = time.Nanosecond
	if r := compareScripted(t, "seq 9 >a/f; rmdir b; cp -a a b", "", options); r.Verdict != report.Identical {
		t.Errorf("verdict %s", r.Verdict)
	}
}

func TestInputLimitCountsOnlyDifferingLines(t *testing.T) {
	options := diff.DefaultOptions()
	options.Limits.DiffInputLines = 10
	expect(t, compareScripted(t, "seq 50000 >a/f; (seq 50000; echo end) >b/f", "f", options), "content", "+end\n")
	expect(t, compareScripted(t, `head -c 1M /dev/zero | tee a/f >b/f; printf A >>a/f; printf B >>b/f`, "f", options), "content", "+00100000: 42")
	expect(t, compareScripted(t, "seq 50 >a/f; echo >b/f", "f", options), "content unexamined",
		"+[ Too much input for diff (SHA256: 01ba4719c80b6fe911b091a7c05124b64eeece964e09c058ef8f9805daca546b) ]")
}

// TestPatchApplies checks the hunks with GNU patch, at every width of context.
func TestPatchApplies(t *testing.T) {
	parttest.NeedTool(t, "patch")
	random := rand.New(rand.NewPCG(3, 3))
	text := func() []byte {
		var lines bytes.Buffer
		for i := range 300 {
			if random.IntN(12) > 0 {
				fmt.Fprintf(&lines, "line %d\n", i%(1+i/7))
			}
		}
		return lines.Bytes()[:lines.Len()-random.IntN(2)]
	}
	b := newBench(t)
	for context := range 10 {
		options := diff.DefaultOptions()
		options.Context = context
		left, right := text(), text()
		hunks := b.compare(left, right, options).Root.Diff.Text
		patch := make([]byte, hunks.Size())
		_, err := hunks.ReadAt(patch, 0)
		dir := filepath.Dir(b.paths[0])
		if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "patch"), patch, 0o644)); err != nil {
			t.Fatal(err)
		}
		if got := parttest.Shell(t, dir, "patch -s -F0 -o - input patch"); !bytes.Equal(got, right) {
			t.Errorf("with %d lines of context, the patch does not give the right side", context)
		}
	}
}

func TestHexEqualsDiffOfXxd(t *testing.T) {
	parttest.NeedTool(t, "xxd")
	left := make([]byte, 5003)
	_, _ = rand.NewChaCha8([32]byte{}).Read(left)
	right := slices.Clone(left)
	for _, at := range []int{0, 16, 17, 250, 490, 2000, 5002} {
		right[at]++
	}
	b := newBench(t)
	got := outline(t, b.compare(left, right, diff.DefaultOptions()))
	if want := parttest.Shell(t, filepath.Dir(b.paths[0]), "(diff -U7 <(xxd input) <(xxd ../b/input) || true) | tail -n +3"); got != string(want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if r := b.compare(left, slices.Insert(left[:len(left):len(left)], 40, 'x'), diff.DefaultOptions()); r.Root.Diff.Removed != 1 || r.Root.Diff.Added != 2 {
		t.Errorf("one inserted byte gives\n%s", outline(t, r))
	}
}

func TestDroppedLinesAreCounted(t *testing.T) {
	const script = "seq 5000 >a/f; seq 5000 | sed '0~20s/$/x/' >b/f"
	whole := compareScripted(t, script, "f", diff.DefaultOptions()).Root.Diff
	options := diff.DefaultOptions()
	options.KeepLines = 30
	cut := compareScripted(t, script, "f", options).Root.Diff
	if cut.Dropped == 0 || cut.Text.Size()+cut.Dropped != whole.Text.Size() || cut.Added != whole.Added {
		t.Errorf("kept %d and dropped %d of %d bytes", cut.Text.Size(), cut.Dropped, whole.Text.Size())
	}
}

func TestErrorsGiveNoVerdict(t *testing.T) {
	dir := t.TempDir()
	if _, err := diff.Compare(t.Context(), dir, filepath.Join(dir, "absent"), diff.DefaultOptions()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing path gives %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := diff.Compare(ctx, dir, dir, diff.DefaultOptions()); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gives %v", err)
	}
}
