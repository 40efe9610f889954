package render_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"bindiff/diff/report"
	"bindiff/render"
)

func TestInBrowser(t *testing.T) {
	browser := startChromium(t)
	for name, browse := range map[string]func(*tab){
		"report": browseReport, "findings": browseFindings, "markup": browseMarkup,
		"parts": browseParts, "dashboard": browseDashboard, "no script": browseWithoutScript,
		"shared link": browseSharedLink, "names": browseNames, "cuts": browseCuts, "later parts": browseLaterParts,
		"phone": browsePhone, "selection": browseSelection, "filter": browseFilter, "keys": browseKeys, "results": browseResults,
		"alone": browseAlone, "table state": browseTableState, "history": browseHistory, "notes": browseNotes, "table keys": browseTableKeys,
	} {
		t.Run(name, func(t *testing.T) { browse(newTab(browser, t)) })
	}
}

func browseReport(b *tab) {
	b.open(saved(b, "rocm.json"))
	b.expect(`$("h1").textContent == "Not reproducible" && box(".findings").bottom < innerHeight && shown(".follows .diff").length == 0`)
	b.expect(`$(".item a").textContent.startsWith("generate_kernel<256u") && $(".item a").title.startsWith("void rocrand_host::")`)
	b.click(".findings li:nth-child(2) .place")
	b.expect(`$(":target ins b")?.textContent == "82b79c" && box(":target").top > 40 && box(":target").top < 100`)
	b.expect(`$("#path").lastChild.textContent == "symbols" && $("nav [aria-current]").hash == location.hash`)
	b.expect(`box(":target del").top == box(":target ins").top`)
	b.expect(`$("#path").scrollWidth <= $("#path").clientWidth && $("#path").textContent.includes("b76d40")`)
	b.click("#unified")
	b.expect(`box(":target del").top < box(":target ins").top`)
	b.press("vjj")
	b.expect(`box(":target del").top == box(":target ins").top && $(".x:focus") && !$(":target .x:focus") && box(".x:focus").bottom < innerHeight`)
	b.press("k")
	b.expect(`$(":target .x:focus")`)
	b.press("c/FATBIN")
	b.expect(`shown(".diff").length == 2 && shown("nav a").every(a => !a.textContent.includes("dbgsym"))`)
	b.click(".findings li:nth-child(2) .place")
	b.expect(`$("#filter-path").value == "" && shown(".follows .diff").length > 5`)
	b.typeInto("#filter-cause", "t")
	b.expect(`shown(".diff").length == 1 && shown(".diff")[0].textContent.includes("all_reduce")`)
	perform(b, chromedp.EmulateViewport(360, 700))
	b.expect(`innerWidth == 360 && document.documentElement.scrollWidth <= innerWidth`)
	b.requested(".html")
}

func browseFindings(b *tab) {
	r := manyFiles(3, 1)
	r.Root.Details[1].Details[0].Causes, r.Root.Details[2].Details[0].Causes = []report.Cause{report.Code}, []report.Cause{report.Code}
	r.Findings = []report.Finding{{Cause: report.Code, Count: 2, Places: []report.Place{{Path: []string{"member-2.bin"}, Item: "view"}}}}
	var picture bytes.Buffer
	must(b, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 3, 2))))
	r.Root.Details[0].Pictures = slices.Repeat([]report.Picture{{MediaType: "image/png", Data: picture.Bytes()}}, 2)
	b.open(r)
	b.expect(`shown("img").length == 2 && shown("img").every(image => image.naturalWidth == 3)`)
	b.click(".item a")
	b.expect(`$(":target .name").textContent == "view" && $(":target").parentElement.textContent.includes("member-2")`)
	b.click(".rest")
	b.expect(`$("#filter-cause").value == "code" && shown(".diff").length == 2`)
	b.requested(".html")
}

func browseMarkup(b *tab) {
	b.open(withMarkup())
	b.expect(`!$("img") && document.scripts.length == 1 && $("#split").ariaPressed == "true" && $("h2").textContent.includes("<img src=x")`)
	b.requested(".html")
}

func browseParts(b *tab) {
	dir := b.TempDir()
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	must(b, os.WriteFile(filepath.Join(dir, "site.css"), []byte("h1 { font-size: 50px }"), 0o666))
	r, o := manyFiles(1, 300), render.DefaultOptions()
	for _, page := range []string{"file://" + dir + "/index.html", server.URL + "/"} {
		must(b, render.HTMLDir(dir, r, o))
		b.visit(page)
		b.expect(`shown("ins").length == 128`)
		b.click(".more")
		b.expect(`shown("ins").length == 300 && !$(".more")`)
		o.CSS = server.URL + "/site.css"
	}
	b.expect(`getComputedStyle($("h1")).fontSize == "50px"`)
	b.requested(".html", ".js", "", ".css", ".js")
}

func browseDashboard(b *tab) {
	d, dir := newDashboard(b.T)
	must(b, d.ReadNotes(strings.NewReader("package,group,bug\nrocm,science,https://bugs.example/42\np7,core,javascript:alert(1)\n")))
	rocm := saved(b, "rocm.json")
	must(b, os.WriteFile(d.ReportPath("rocm")+".html", []byte(rendered(b, render.HTML, rocm, render.DefaultOptions())), 0o666))
	must(b, d.Add("rocm", rocm))
	must(b, d.Add("z"+markup, withMarkup()))
	for i := range 118 {
		must(b, d.Add(fmt.Sprint("p", i), withFindings(report.Identical)))
	}
	must(b, d.Write())
	b.visit("file://" + dir + "/index.html")
	b.expect(`$("#range").textContent == "1–100 of 120" && $("td").textContent == "rocm" && $("tbody").textContent.includes("<img src=x") && !$("img")`)
	b.click("#next")
	b.expect(`shown("tbody tr").length == 20`)
	b.click("th button")
	b.expect(`$("td").textContent == "p0"`)
	b.typeInto("#search", "CORE")
	b.expect(`shown("tbody tr").length == 1 && $("td").textContent == "p7" && !$("a[href^=javascript]")`)
	b.click(`.chart a[href^="#cause=temp-name"]`)
	b.expect(`shown("tbody tr").length == 1 && $("#cause").value == "temp-name" && $("td a[rel]")?.textContent == "#42"`)
	b.follow("td a")
	b.expect(`$("h1")?.textContent == "Not reproducible"`)
	b.requested(".html", ".html")
}

func browseWithoutScript(b *tab) {
	b.disableScript()
	b.open(saved(b, "rocm.json"))
	b.click(".findings li:nth-child(2) .place")
	b.expect(`shown("button, input").length == 0 && shown(":target ins").length == 1 && box(":target").top < innerHeight`)

	dir := b.TempDir()
	must(b, render.HTMLDir(dir, manyFiles(1, 300), render.DefaultOptions()))
	b.visit("file://" + dir + "/index.html")
	b.follow(".more")
	b.expect(`shown("ins").length == 172 && box("del").top == box("ins").top`)
	b.requested(".html", ".html", ".html", ".css")
}
