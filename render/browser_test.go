package render_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"bindiff/diff/report"
	"bindiff/internal/parttest"
	"bindiff/render"
)

// A browser is a tab of headless Chromium that records its errors and requests.
type browser struct {
	*testing.T
	ctx context.Context

	mutex            sync.Mutex
	errors, requests []string
}

func TestInBrowser(t *testing.T) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(parttest.NeedTool(t, "chromium")), chromedp.DisableGPU,
		chromedp.StartTimeout(time.Minute), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	defer cancel()
	ctx, cancel = chromedp.NewContext(ctx)
	defer cancel()
	b := &browser{ctx: ctx}
	must(t, chromedp.Listen(ctx, b.record))
	for _, test := range []struct {
		name string
		run  func(*browser)
	}{
		{"report", browseReport}, {"markup", browseMarkup}, {"parts", browseParts}, {"dashboard", browseDashboard}, {"no script", browseWithoutScript},
	} {
		t.Run(test.name, func(t *testing.T) {
			b.T = t
			b.do(chromedp.EmulateViewport(1400, 900))
			test.run(b)
		})
	}
}

func (b *browser) record(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, "data:") {
			b.requests = append(b.requests, filepath.Ext(e.Request.URL))
		}
	case *log.EventEntryAdded:
		b.errors = append(b.errors, e.Entry.Text)
	case *runtime.EventExceptionThrown:
		b.errors = append(b.errors, fmt.Sprint(e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
	}
}

// requested checks that since the last check there was no error, and requests only for these kinds of file.
func (b *browser) requested(extensions ...string) {
	b.Helper()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if len(b.errors) > 0 || !slices.Equal(b.requests, extensions) {
		b.Errorf("errors %q and requests %q, want only %q", b.errors, b.requests, extensions)
	}
	b.errors, b.requests = nil, nil
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	must(b, chromedp.Do(b.ctx, actions...))
}

func (b *browser) open(r *report.Report) {
	path := filepath.Join(b.TempDir(), "report.html")
	must(b, os.WriteFile(path, []byte(rendered(b, render.HTML, r, render.DefaultOptions())), 0o666))
	b.do(chromedp.Navigate("file://" + path))
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

// expect waits for a condition, in which $ finds an element, box its place and shown those in sight.
func (b *browser) expect(condition string) {
	b.Helper()
	script := `(($, box, shown) => Boolean(` + condition + `))(s => document.querySelector(s),
		s => document.querySelector(s)?.getBoundingClientRect(), s => [...document.querySelectorAll(s)].filter(e => e.checkVisibility()))`
	for range 300 {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](script))
		if must(b, err); holds {
			return
		}
		time.Sleep(30 * time.Millisecond)
	}
	b.Fatalf("never true: %s", condition)
}

func browseReport(b *browser) {
	b.open(saved(b, "rocm.json"))
	b.expect(`$("h1").textContent == "Not reproducible" && box(".findings").bottom < innerHeight && shown(".follows .diff").length == 0`)
	b.do(click(".findings li:nth-child(2) .place"))
	b.expect(`$(":target ins b")?.textContent == "82b79c" && box(":target").top > 40 && box(":target").top < 100`)
	b.expect(`$("#path").lastChild.textContent == "symbols" && $("nav [aria-current]").hash == location.hash`)
	b.expect(`box(":target del").top == box(":target ins").top`)
	b.do(click("#unified"))
	b.expect(`box(":target del").top < box(":target ins").top`)
	b.do(chromedp.KeyEvent("vjj"))
	b.expect(`box(":target del").top == box(":target ins").top && $(".x:focus") && !$(":target .x:focus") && box(".x:focus").bottom < innerHeight`)
	b.do(chromedp.KeyEvent("k"))
	b.expect(`$(":target .x:focus")`)
	b.do(chromedp.KeyEvent("c/FATBIN"))
	b.expect(`shown(".diff").length == 2 && shown("nav a").every(a => !a.textContent.includes("dbgsym"))`)
	b.do(click(".findings li:nth-child(2) .place"))
	b.expect(`$("#filter-path").value == "" && shown(".follows .diff").length > 5`)
	b.do(chromedp.SendKeys(chromedp.CSS("#filter-cause"), "t"))
	b.expect(`shown(".diff").length == 1 && shown(".diff")[0].textContent.includes("all_reduce")`)
	b.do(chromedp.EmulateViewport(360, 700))
	b.expect(`innerWidth == 360 && document.documentElement.scrollWidth <= innerWidth`)
	b.requested(".html")
}

func browseMarkup(b *browser) {
	b.open(withMarkup())
	b.expect(`!$("img") && document.scripts.length == 1 && $("#split").ariaPressed == "true" && $("h2").textContent.includes("<img src=x")`)
	b.requested(".html")
}

func browseParts(b *browser) {
	dir := b.TempDir()
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	must(b, os.WriteFile(filepath.Join(dir, "site.css"), []byte("h1 { font-size: 50px }"), 0o666))
	r, o := manyFiles(1, 300), render.DefaultOptions()
	for _, page := range []string{"file://" + dir + "/index.html", server.URL + "/index.html"} {
		must(b, render.HTMLDir(dir, r, o))
		b.do(chromedp.Navigate(page))
		b.expect(`shown("ins").length == 128`)
		b.do(click(".more"))
		b.expect(`shown("ins").length == 300 && !$(".more")`)
		if o.CSS == "" {
			b.requested(".html", ".js")
			o.CSS = server.URL + "/site.css"
		}
	}
	b.expect(`getComputedStyle($("h1")).fontSize == "50px"`)
	b.requested(".html", ".css", ".js")
}

func browseDashboard(b *browser) {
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
	b.do(chromedp.Navigate("file://" + dir + "/index.html"))
	b.expect(`$("#range").textContent == "1–100 of 120" && $("td").textContent == "rocm" && $("tbody").textContent.includes("<img src=x") && !$("img")`)
	b.do(click("#next"))
	b.expect(`shown("tbody tr").length == 20`)
	b.do(click("th button"))
	b.expect(`$("td").textContent == "p0"`)
	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "CORE"))
	b.expect(`shown("tbody tr").length == 1 && $("td").textContent == "p7" && !$("a[href^=javascript]")`)
	b.do(click(`.chart a[href="#cause=temp-name"]`))
	b.expect(`shown("tbody tr").length == 1 && $("#cause").value == "temp-name" && $("td a[rel]")?.textContent == "#42"`)
	b.requested(".html")
	_, err := chromedp.RunResponse(b.ctx, click("td a"))
	must(b, err)
	b.expect(`$("h1")?.textContent == "Not reproducible"`)
	b.requested(".html")
}

func browseWithoutScript(b *browser) {
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	must(b, err)
	b.open(saved(b, "rocm.json"))
	b.do(click(".findings li:nth-child(2) .place"))
	b.expect(`shown("button, input").length == 0 && shown(":target ins").length == 1 && box(":target").top < innerHeight`)
	b.requested(".html")

	dir := b.TempDir()
	must(b, render.HTMLDir(dir, manyFiles(1, 300), render.DefaultOptions()))
	b.do(chromedp.Navigate("file://" + dir + "/index.html"))
	_, err = chromedp.RunResponse(b.ctx, click(".more"))
	must(b, err)
	b.expect(`shown("ins").length == 172 && box("del").top == box("ins").top`)
	b.requested(".html", ".html", ".css")
}
