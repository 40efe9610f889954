package render_test

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"bindiff/diff/report"
)

// openDashboard shows 250 packages. All have a timestamp, and the odd ones a build path as well.
func (b *tab) openDashboard(fragment string) {
	d, dir := newDashboard(b.T)
	d.SetDate(time.Date(2030, 1, 2, 3, 4, 0, 0, time.UTC))
	must(b, d.ReadPrevious(strings.NewReader(`{"bindiff-dashboard-version": 1, "date": "2030-01-01T00:00:00Z", "packages": [
		{"name": "p002", "status": "identical"}, {"name": "gone", "status": "identical"}]}`)))
	must(b, d.ReadNotes(strings.NewReader("package\tmaintainer\tbug\np000\tAna, Bo\thttps://bugs.example/cgi?bug=1034567#10, https://bugs.example/issues/7#note_9\np001\tBo\n")))
	for i := range 250 {
		name, r := fmt.Sprintf("p%03d", i), withFindings(report.Different, report.Finding{Cause: report.Timestamp, Generator: "Sphinx 7"})
		if i%2 == 1 {
			r.Findings = append(r.Findings, report.Finding{Cause: report.BuildPath})
		}
		if i == 249 {
			r.Findings[0], r.Notable, r.Versions = explained().Findings[0], explained().Notable, &report.Versions{Left: "1", Right: "2"}
		}
		if i == 200 {
			var page strings.Builder
			must(b, d.HTML(&page, name, r))
			must(b, os.WriteFile(d.ReportPath(name)+".html", []byte(page.String()), 0o666))
		}
		must(b, d.Add(name, r))
	}
	must(b, d.Write())
	b.visit("file://" + dir + "/index.html" + fragment)
}

func (b *tab) expectRange(text string) {
	b.Helper()
	b.expect(fmt.Sprintf(`$("#range")?.textContent == %q`, text))
}

func browseAlone(b *tab) {
	b.openDashboard("")
	for filter, all := range map[string]string{"cause=timestamp": "250", "generator=Sphinx": "249"} {
		b.click(`.chart a[href^="#` + filter + `"]`)
		b.expect(`$("#range").textContent == "1–100 of 125" && $("#alone").checked && location.hash == "#` + filter + `&alone=1"`)
		b.click("#alone")
		b.expectRange("1–100 of " + all)
		b.click("#alone")
		b.click(`.affected[href^="#` + filter + `"]`)
		b.expectRange("1–100 of " + all)
	}
}

func browseTableState(b *tab) {
	b.openDashboard("#cause=timestamp&alone=1")
	b.click("#next")
	b.reload()
	b.expectRange("101–125 of 125")
	b.follow(`td a[href^="reports/p200"]`)
	b.follow("#all-packages")
	b.expectRange("101–125 of 125")

	b.run(`location.hash = "maintainer=Bo"`)
	b.expectRange("1–2 of 2")
	b.click(".legend a")
	b.expect(`$("#status").value == "different" && $("#maintainer").value == "Bo" && shown("tbody tr").length == 2`)

	b.run(`location.hash = "cause=unheard-of&group=none&page=x"`)
	b.expect(`$("#range").textContent == "No package matches." && $("#cause").value == "unheard-of" && shown("#group").length == 1`)
	b.click("#clear")
	b.expectRange("1–100 of 250")
}

func browseHistory(b *tab) {
	b.openDashboard("")
	b.expect(`shown(".changes h2").map(title => title.textContent).join() == "1 regressed,0 fixed,249 new,1 removed" && !$(".fixed a")`)
	b.expect(`shown("time").map(time => time.textContent).join() == "2030-01-02 03:04 UTC,2030-01-01 00:00 UTC"`)
	b.typeInto("#search", "regres")
	b.expect(`shown("tbody tr").length == 1 && $("td").textContent == "p002"`)
}

func browseNotes(b *tab) {
	b.openDashboard("#maintainer=Ana")
	b.expect(`shown("td a[rel]").map(bug => bug.textContent).join() == "#1034567,#7" && $("td a[rel]").hash == "#10"`)
	b.run(`location.hash = "notable=setuid"`)
	b.expect(`["p249", "1 → 2", "two versions", "configure.ac:43", "Varies with: time"].every(text => $("tbody").textContent.includes(text))`)
}

func browseTableKeys(b *tab) {
	perform(b, chromedp.EmulateViewport(320, 700))
	b.openDashboard("")
	b.click(".chart a")
	b.pressNamed("Tab")
	b.expect(`$("tbody tr:first-child :focus") && document.documentElement.scrollWidth <= innerWidth`)
	b.expect(`box("#range").top > 0 && box("#next").bottom <= box("table").top && box("tbody tr").bottom < innerHeight`)
}
