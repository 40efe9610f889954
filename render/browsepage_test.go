package render_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"bindiff/diff/report"
	"bindiff/render"
)

// belowTallDiffs returns a link to a node that lies below diffs of several screens. A large page has
// so much above them that they are laid out only when they come near.
func belowTallDiffs(t testing.TB, large bool) string {
	r := manyFiles(8, 128)
	if large {
		folded := file("filler", "@@ -1 +1 @@\n"+strings.Repeat(" "+strings.Repeat("x", 30_000)+"\n", 20))
		folded.Consequence = true
		r.Root.Details = append([]*report.Node{folded}, r.Root.Details...)
	}
	page := pageOf(t, r)
	markup := readFile(t, strings.TrimPrefix(page, "file://"))
	if strings.Contains(markup, `"diff lazy"`) != large {
		t.Fatal("only a large page has lazy diffs")
	}
	return page + regexp.MustCompile(`href="(#\w+)"><span class="name">member-5`).FindStringSubmatch(markup)[1]
}

// onTarget holds once the diff above the target has its true height.
const onTarget = `$(":target")?.previousElementSibling.offsetHeight > 2000 && box(":target").top > 0 && box(":target").top < 100`

func browseSharedLink(b *tab) {
	for _, large := range []bool{false, true} {
		b.visit(belowTallDiffs(b, large))
		b.settle()
		b.expect(onTarget)
	}
	b.run(`document.querySelector(".lazy").style.paddingTop = "5000px"; document.documentElement.style.overflowAnchor = "none"`)
	b.settle()
	b.expect(onTarget)
	b.run(`scrollBy(0, -4000)`)
	b.settle()
	b.expect(`box(":target").top > 3000`)
	b.disableScript()
	b.visit(belowTallDiffs(b, true))
	b.expect(onTarget)
}

func browseNames(b *tab) {
	renamed := file("ישן", "@@ -1,4 +1,4 @@\n-a\n-b\n-c\n-caf\u00e9 x\n+a\ufe0f\n+b\u034f\n+c\u3164\n+cafe\u0301 x\n")
	renamed.Source2 = "חדש"
	r := reportOf(file("only\u200b.txt", replaced(1)), file("a b", replaced(1)), file("a  b", replaced(1)), renamed)
	r.Findings = []report.Finding{{Places: []report.Place{{Path: []string{"only\u200b.txt"}, Item: "a b"}, {Path: []string{"only\u200b.txt"}, Item: "a  b"}}}}
	b.open(r)
	for _, names := range []string{"nav .name", "main .name", ".place, .item a"} {
		b.expect(fmt.Sprintf(`shown(%q).some(name => name.innerText == "only\\u200b.txt")`, names))
		b.expect(fmt.Sprintf(`shown(%q).some(name => name.innerText == "a  b" && name.querySelector("i.s"))`, names))
	}
	b.expect(`shown("ins .e").map(mark => mark.textContent).join("") == "\\ufe0f\\u034f\\u3164\\u0301" && !$("del .e")`)
	b.expect(`box("main bdi:has(+ bdi)").right < box("main bdi + bdi").left && $("main bdi + bdi").textContent == "חדש"`)
}

func browseCuts(b *tab) {
	b.open(saved(b, "rocm.json"))
	b.expect(`!$(".cut")`)

	var spread strings.Builder
	for i := range 21 {
		fmt.Fprintf(&spread, "@@ -%d,15 +%[1]d,15 @@\n%[2]s-old\n+new\n%[2]s", 100*i+1, strings.Repeat(" same\n", 7))
	}
	r := reportOf(file("kernel", spread.String()), file("list", replaced(400)), file("long", replaced(2000)))
	for _, at := range []struct{ file, line string }{{"list", "line 100 "}, {"list", "line 300 "}, {"long", "line 1900 "}} {
		place := report.Place{Path: []string{at.file}, Item: at.line + "was", Left: "old", Right: "new"}
		r.Findings = append(r.Findings, report.Finding{Title: "T", Places: []report.Place{place}})
	}
	b.open(r)
	b.expect(`$(".diff").querySelectorAll("ins").length == 21`)
	for i, f := range r.Findings {
		b.click(fmt.Sprintf(".findings li:nth-child(%d) h2 a", i+1))
		b.expect(fmt.Sprintf(`$(":target ins").textContent.startsWith(%q) && box(":target").top > 0 && box(":target").bottom < innerHeight`, f.Places[0].Item))
	}
}

// inTwoParts writes a report whose diff goes on in two parts, and is cut after those.
func inTwoParts(t testing.TB) string {
	dir := t.TempDir()
	line := "+" + strings.Repeat("x", 1022) + "\n"
	must(t, render.HTMLDir(dir, reportOf(file("f", "@@ -0,0 +1,5000 @@\n"+strings.Repeat(line, 5000))), render.DefaultOptions()))
	return "file://" + dir + "/index.html"
}

func browseLaterParts(b *tab) {
	b.visit(inTwoParts(b))
	b.expect(`$(".more").innerText == "Show more (895 KiB of diff left)"`)
	b.click(".more")
	b.expect(`$(".more")?.href.includes("/diffs/") && $(".more").href.endsWith(".2.html")`)
	b.follow(".more")
	b.expect(`shown("ins").at(-1).dataset.n == 1023 && $(".cut").textContent.includes("--max-diff-block-lines")`)
}

func browsePhone(b *tab) {
	r := saved(b, "rocm.json")
	r.Notable, r.Findings[0].Sources = explained().Notable, explained().Findings[0].Sources
	r.Root.Details = append([]*report.Node{file("deep", "@@ -123456789 +123456789 @@\n-old\n+new\n")}, r.Root.Details...)
	b.open(r)
	for _, width := range []int64{390, 320} {
		perform(b, chromedp.EmulateViewport(width, 700))
		b.expect(fmt.Sprintf(`innerWidth == %d && document.documentElement.scrollWidth <= innerWidth`, width))
		b.expect(`shown(".item a").every(name => name.scrollWidth <= name.clientWidth) && shown(".anchor").length > 5`)
		// The number and its sign are 11 characters wide, and the text starts after them.
		b.expect(`(range => (range.selectNodeContents($(".x del")), range.getBoundingClientRect().left - box(".x del").left > 11 * 6))(new Range())`)
	}
}

func browseSelection(b *tab) {
	b.open(reportOf(file("f", "@@ -1,3 +1,4 @@\n-a1\n-a2\n+b1\n+b2\n+b3\n-a3\n+b4\n")))
	b.expect(`(([a1, a2, a3], [b1, b2, , b4]) => a1 == b1 && a2 == b2 && a3 == b4 && a1 < a2)(...["del", "ins"].map(s => shown(s).map(e => e.getBoundingClientRect().top)))`)
	b.click("#unified")
	b.expect(`(([first, second]) => (getSelection().setBaseAndExtent(first, 0, second, second.childNodes.length), String(getSelection()) == "a1\na2"))(shown("del"))`)
}

func browseFilter(b *tab) {
	r := reportOf(file("sums", "", file("md5sums", replaced(1))), file("other", replaced(1)))
	r.Root.Details[0].Consequence = true
	r.Findings = []report.Finding{{Title: "T", Places: []report.Place{{Path: []string{"other"}}}}}
	const filtered = `$("#filter-path").value == "md5" && shown(".diff").length == 1 && shown(".follows .diff").length == 1 && shown("nav a").length == 3`
	b.open(r)
	b.typeInto("#filter-path", "md5")
	b.expect(filtered)
	b.click(".place")
	b.expect(`$("#filter-path").value == "" && shown(":target .diff").length == 1`)
	b.run(`history.back()`)
	b.expect(filtered)
	b.reload()
	b.expect(filtered)
}

func browseKeys(b *tab) {
	dir := b.TempDir()
	must(b, render.HTMLDir(dir, manyFiles(2, 3), render.Options{MaxPageDiffBlockLines: 2}))
	b.visit("file://" + dir + "/index.html")
	b.press("j")
	b.expect(`$(".x:focus") && getComputedStyle($(".x:focus"), "::after").borderLeftWidth == "5px"`)
	b.press("j")
	b.expect(`$(".more:focus")`)
	b.pressNamed("Enter")
	b.expect(`$(".x:focus")?.textContent.includes("line 3")`)
	b.press("jk")
	b.expect(`$(".x:focus")?.textContent.includes("line 3")`)
}

func browseResults(b *tab) {
	b.open(explained())
	b.expect(`box(".notable").bottom < box(".findings").top && shown(".findings .proven").length == 1 && $(".fix").innerText.includes("configure.ac:43")`)
	b.click(".notable a")
	b.expect(`$(":target .name").textContent == "helper" && $(":target summary").textContent.includes("likely follows")`)
}
