package diff_test

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bindiff/diff"
	"bindiff/diff/report"
	"bindiff/internal/parttest"
)

func allowList(t *testing.T, text string) *diff.AllowList {
	t.Helper()
	list, err := diff.ParseAllowList("known.txt", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return list
}

// datedArchives builds out.tar.gz on each side, in which doc/stamp.txt holds a date and bin/tool has
// another time.
const datedArchives = `
for side in a b; do
  mkdir -p $side/tree/{bin,doc} && cd $side/tree && echo tool >bin/tool && echo text >doc/README
  [ $side = a ] && echo 2023-11-14 >doc/stamp.txt || echo 2024-12-17 >doc/stamp.txt
  find . -exec touch -d @1700000000 {} + && [ $side = a ] || touch -d @1700000099 bin/tool
  tar --sort=name -c . | gzip -n >../out.tar.gz && cd ../..
done`

func TestAllowGlobs(t *testing.T) {
	archive := compareScripted(t, datedArchives, "out.tar.gz", diff.DefaultOptions())
	folder := compareScripted(t, datedArchives+"\nrm -r a/tree b/tree; mkdir a/dist b/dist; mv a/out* a/dist; mv b/out* b/dist; touch -d @0 ?/dist/* ?/dist ?", "", diff.DefaultOptions())
	for glob, want := range map[string]bool{
		"*": true, "DIR/FILE": true, "./DIR/FILE": true, "/DIR/FILE": true, "FILE": true, "DIR/*": true, "DIR": true, "DIR/": true,
		"*/FILE": true, "*FILE": true, "out.tar.gz": true, "*.tar.gz": true, "out.tar.gz/DIR/FILE": true, "out.tar.gz/*": true,
		"out.tar.gz/./DIR/FILE": true, "out.tar.gz/out.tar/DIR/*": true,
		"./FILE": false, "other/*": false, "DIR/README": false, "*.zip": false, "other.tar.gz/DIR/FILE": false, "*/Test*/*": false,
	} {
		stamp := strings.NewReplacer("DIR", "doc", "FILE", "stamp.txt").Replace(glob)
		tool := strings.NewReplacer("DIR", "bin", "FILE", "tool").Replace(glob)
		for _, r := range []*report.Report{archive, folder} {
			allowList(t, "timestamp "+stamp+"\nfile-mtime "+tool).Apply(r)
			if len(r.Findings) != 2 || (r.Verdict == report.Allowed) != want || r.Findings[0].Allowed != want ||
				r.Findings[1].Allowed != want || (len(r.Stale) == 0) != want {
				t.Errorf("%s in %s: verdict %s, stale %q, findings %+v", glob, r.Root.Source1, r.Verdict, r.Stale, r.Findings)
			}
		}
	}
}

func TestAllowCannotHide(t *testing.T) {
	b := newBench(t)
	r := b.compare([]byte("2023-11-14 debug=0\n"), []byte("2024-12-17 debug=1\n"), diff.DefaultOptions())
	if allowList(t, "timestamp *").Apply(r); r.Verdict != report.Different || len(r.Stale) > 0 {
		t.Errorf("another change in the line: verdict %s, stale %q", r.Verdict, r.Stale)
	}

	options := diff.DefaultOptions()
	options.Limits.DiffInputLines = 2
	r = b.compare(bytes.Repeat([]byte("2023-11-14\n"), 9), bytes.Repeat([]byte("2024-12-17\n"), 9), options)
	if allowList(t, "timestamp *\nunexamined *\ncontent *").Apply(r); r.Verdict != report.Different {
		t.Errorf("a diff that was cut short: verdict %s", r.Verdict)
	}

	r = b.compare([]byte("2023-11-14\n"), []byte("2024-12-17\n"), diff.DefaultOptions())
	r.TimedOut = true
	if allowList(t, "timestamp *").Apply(r); r.Verdict != report.Different {
		t.Errorf("a timeout: verdict %s", r.Verdict)
	}
}

func TestAllowMoreMembersThanAreNamed(t *testing.T) {
	r := compareScripted(t, `
mkdir doc && touch -d @0 doc/{1000..2200}.html doc/z.bin && tar -cf a/x.tar doc/*
touch -d @9 doc/* && tar -cf b/x.tar doc/*`, "x.tar", diff.DefaultOptions())
	for glob, want := range map[string]report.Verdict{"doc/*": report.Allowed, "doc": report.Allowed, "*.html": report.Different, "doc/*[0-9]*": report.Different} {
		if allowList(t, "file-mtime "+glob).Apply(r); r.Verdict != want {
			t.Errorf("%s: verdict %s, want %s", glob, r.Verdict, want)
		}
	}
}

func TestAllowFileAsPeopleSaveIt(t *testing.T) {
	clean := string(parttest.ReadFile(t, filepath.Join(parttest.Root(t), "testdata", "allow", "v1.txt")))
	want := []string{"file-mtime  *", "timestamp   doc/build info.txt", "file-mode   ./bin/tool", "build-path  *.pyc"}
	for name, text := range map[string]string{
		"clean": clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "BOM": "\uFEFF" + clean, "no final newline": strings.TrimSpace(clean),
		"indented": strings.ReplaceAll(clean, "\n", " \n\t"), "UTF-16": "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
	} {
		r := &report.Report{Root: &report.Node{}, Verdict: report.Identical}
		if allowList(t, text).Apply(r); !slices.Equal(r.Stale, want) || r.Verdict != report.Identical {
			t.Errorf("%s: verdict %s, stale %q", name, r.Verdict, r.Stale)
		}
	}
}

func TestBadAllowFile(t *testing.T) {
	for text, want := range map[string]string{
		"# known\n\ntimestamps *": `known.txt: line 3: unknown cause "timestamps"; the causes are file-mtime, file-owner,`,
		"padding *\r\ntimestamp":  "known.txt: line 2: want CAUSE PATH-GLOB",
	} {
		if _, err := diff.ParseAllowList("known.txt", strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// FuzzAllowList requires that a list either names its bad line, or never allows what was not examined.
func FuzzAllowList(f *testing.F) {
	f.Add("\ufefftimestamp usr/share/doc/* # known\r\n\r\nfile-mtime out.deb/[a-z]?*\n", "./usr/share/doc/README")
	f.Add("unexamined *", "a/../b")
	f.Fuzz(func(t *testing.T, text, name string) {
		list, err := diff.ParseAllowList("known.txt", strings.NewReader(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "known.txt: line ") {
				t.Fatalf("no place is named: %v", err)
			}
			return
		}
		file := &report.Node{Source1: name, Source2: name, File: true, Causes: []report.Cause{report.Timestamp, report.Unexamined}}
		r := &report.Report{
			Verdict: report.Different, Findings: []report.Finding{{Cause: report.Timestamp}, {Cause: report.Unexamined}},
			Root: &report.Node{Source1: "a/out.deb", Source2: "b/out.deb", Details: []*report.Node{file}},
		}
		if list.Apply(r); r.Verdict != report.Different || r.Findings[1].Allowed {
			t.Fatalf("verdict %s, findings %+v", r.Verdict, r.Findings)
		}
	})
}
