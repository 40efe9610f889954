package render_test

import (
	"fmt"
	"html"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bindiff/diff/report"
	"bindiff/render"
)

func TestHighlights(t *testing.T) {
	for _, c := range []struct {
		left, right, want string
		hex               bool
	}{
		{left: "all-608983.o in 2024", right: "all-82b79c.o in 2025", want: "all-<b>82b79c</b>.o in <b>2025</b>"},
		{left: "gcc -O2 -c main.c -o x", right: "gcc -g -O2 -c main.c -o y", want: "gcc -<b>g -</b>O2 -c main.c -o <b>y</b>"},
		{left: "0010: 0001 0203  ....", right: "0010: 0041 0203  .A..", hex: true, want: "0010: 00<b>41</b> 0203  .<b>A</b>.."},
		{left: ".word 0x7e004700", right: ".word 0x7e004701", want: ".word 0x7e00470<b>1</b>"},
		{left: "café", right: "cafè", want: "caf<b>è</b>"},
		{left: "nothing", right: "alike", want: "alike"},
		{left: "a b", right: "a\tb", want: "a<b><i class=\"t\">\t</i></b>b"},
		{left: "end", right: "end ", want: `end<b><i class="s"> </i></b>`},
		{left: "a b", right: "a\u00a0b\r", want: `a<b><i class="e">\u00a0</i></b>b<b><i class="e">\r</i></b>`},
	} {
		n := file("f", "@@ -1 +1 @@\n-"+c.left+"\n+"+c.right+"\n")
		n.Diff.Hex = c.hex
		page := rendered(t, render.HTML, reportOf(n), render.Options{})
		if got := regexp.MustCompile(`<ins[^>]*>(.*)</ins>`).FindStringSubmatch(page)[1]; got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

var (
	cellPattern = regexp.MustCompile(`<(p|del|ins) data-n=(\d+)>(.*?)</(?:p|del|ins)>`)
	tagPattern  = regexp.MustCompile(`<[^>]*>`)
)

// sides returns each side's lines in markup, as "number:text".
func sides(markup string) (lines [2][]string) {
	context := 0
	for _, cell := range cellPattern.FindAllStringSubmatch(markup, -1) {
		side := slices.Index([]string{"del", "ins"}, cell[1])
		if side < 0 {
			side, context = context%2, context+1
		}
		lines[side] = append(lines[side], cell[2]+":"+html.UnescapeString(tagPattern.ReplaceAllString(cell[3], "")))
	}
	return lines
}

func TestPageHoldsEveryLineWithItsNumber(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want [2][]string
		text, next := "", [2]int{}
		for range rapid.IntRange(1, 3).Draw(t, "hunks") {
			next[0], next[1] = next[0]+10, next[1]+20
			text += fmt.Sprintf("@@ -%d,9 +%d,9 @@\n", next[0], next[1])
			for _, kind := range rapid.StringMatching(`( {0,12}[-+]{1,6}){1,3} {0,8}`).Draw(t, "kinds") {
				line := rapid.StringMatching(`[ab<&é \t]{0,12}`).Draw(t, "line")
				text += string(kind) + line + "\n"
				for side, other := range "+-" {
					if kind != other {
						want[side] = append(want[side], fmt.Sprintf("%d:%s", next[side], line))
						next[side]++
					}
				}
			}
		}
		var page strings.Builder
		if err := render.HTML(&page, reportOf(file("f", text)), render.Options{}); err != nil {
			t.Fatal(err)
		}
		_, tree, _ := strings.Cut(page.String(), "<main>")
		got := sides(tree)
		if !slices.Equal(got[0], want[0]) || !slices.Equal(got[1], want[1]) || strings.Contains(page.String(), "not shown") {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestPageLimitShowsBothSides(t *testing.T) {
	page := rendered(t, render.HTML, manyFiles(1, 400), render.DefaultOptions())
	if lines := sides(page); len(lines[0]) != 128 || len(lines[1]) != 128 {
		t.Errorf("%d and %d lines", len(lines[0]), len(lines[1]))
	}
	wantAll(t, page, "Raise it with --max-page-diff-block-lines")
}

func TestFindingLinksToTheMemberWithItsCause(t *testing.T) {
	r := reportOf(file("twin", replaced(1)), file("twin", replaced(2)))
	r.Root.Details[1].Causes = []report.Cause{report.Code}
	r.Findings = []report.Finding{{Cause: report.Code, Places: []report.Place{{Path: []string{"twin"}}}}}
	page := rendered(t, render.HTML, r, render.Options{})
	nodes := regexp.MustCompile(`class="node file" id="(n.*?)"`).FindAllStringSubmatch(page, -1)
	if len(nodes) != 2 || nodes[0][1] == nodes[1][1] {
		t.Fatalf("nodes are %q", nodes)
	}
	wantAll(t, page, `<a class="place" href="#`+nodes[1][1]+`">`)
}

func TestAdviceSetsWhatIsTypedAsCode(t *testing.T) {
	for _, want := range []string{
		"Pass tar <code>--mtime=@$EPOCH --clamp-mtime</code>, or rule out profile-guided builds.",
		"Put <code>'* text=auto eol=lf'</code> in the file's place - or it's <not> done.",
		"Compile with <code>-ffile-prefix-map=$PWD=.</code> (in CFLAGS), or <code>-fdebug-prefix-map=$PWD=.</code>.",
		"<code>TZ=UTC</code> (date <code>-u</code>); (<code>LC_ALL=C</code> sort).",
	} {
		r := reportOf()
		r.Findings = []report.Finding{{Fix: strings.NewReplacer("<code>", "", "</code>", "").Replace(want)}}
		wantAll(t, html.UnescapeString(rendered(t, render.HTML, r, render.Options{})), want)
	}
}

func TestSectionsAndPictures(t *testing.T) {
	r := saved(t, "version-1.json")
	wantAll(t, rendered(t, render.HTML, r, render.Options{}), `<rect class="mark" x="0.00%" width="31.67%"`,
		"Bytes differ in 1 of 2 sections: <code>.text</code> (32 B)", `src="data:image/png;base64,AAI="`)
	icon := r.Root.Details[1].Details[1]
	icon.Regions, icon.Pictures[0].Data = slices.Repeat(icon.Regions, 30_000), make([]byte, 1<<20)
	page := rendered(t, render.HTML, r, render.Options{MaxPageSize: 200_000})
	wantAll(t, page, "in 30000 of 60000 sections", "The pair of images is not shown", "built <b>2025")
	if len(page) > 200_000 {
		t.Errorf("%d bytes", len(page))
	}
}

// filesIn returns the contents of the files below dir, by their paths from it.
func filesIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = readFile(t, filepath.Join(dir, path))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestHTMLDirContinuesInParts(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "folder")
	if err := render.HTMLDir(dir, manyFiles(1, 8000), render.Options{MaxPageDiffBlockLines: 100}); err != nil {
		t.Fatal(err)
	}
	files := filesIn(t, dir)
	var added []string
	pages := 0
	for page := files["index.html"]; page != ""; pages++ {
		added = append(added, sides(page)[1]...)
		link := regexp.MustCompile(`class="more" href="(?:diffs/)?(.*?)"`).FindStringSubmatch(page + `class="more" href=""`)
		page = files["diffs/"+link[1]]
	}
	if pages != 3 || len(added) != 8000 || added[7999] != "8000:line 8000 was new" {
		t.Errorf("%d lines on %d pages", len(added), pages)
	}
}

func TestHTMLDirKeepsToItsLimits(t *testing.T) {
	dir := t.TempDir()
	o := render.Options{MaxPageDiffBlockLines: 128, MaxPageSize: 80_000, MaxReportSize: 400_000}
	if err := render.HTMLDir(dir, manyFiles(20, 500), o); err != nil {
		t.Fatal(err)
	}
	files, total := filesIn(t, dir), 0
	for name, text := range files {
		total += len(text)
		if strings.HasPrefix(name, "diffs/n") {
			wantAll(t, text, "line 50 was", "Max report size reached")
		}
	}
	if index := len(files["index.html"]); len(files) != 42 || index > 80_000 || total > 400_000 || total < 360_000 {
		t.Errorf("%d files of %d bytes, %d of them in the index", len(files), total, index)
	}
}

func BenchmarkTextAndHTML(b *testing.B) {
	r := manyFiles(300, 500)
	for b.Loop() {
		for _, f := range []renderer{render.Text, render.HTML} {
			if err := f(io.Discard, r, render.DefaultOptions()); err != nil {
				b.Fatal(err)
			}
		}
	}
}
