package render

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"bindiff/diff/report"
)

var (
	dashboardStyle  = loadAsset("base.css", "dashboard.css")
	dashboardScript = loadAsset("dashboard.js")
)

// A statusLook is how a status is shown.
type statusLook struct{ status, label, badgeColor string }

// statusLooks is in the order of the chart, best first.
var statusLooks = []statusLook{
	{string(report.Identical), "reproducible", "#1a7f42"},
	{string(report.Allowed), "allowed differences", "#8a6100"},
	{string(report.Hidden), "excluded differences", "#8a6100"},
	{string(report.Different), "not reproducible", "#c0303b"},
	{statusTimeout, "timed out", "#66707e"},
	{statusError, "not compared", "#66707e"},
}

// badge draws a package's status for its own home page.
func badge(status string) []byte {
	look := statusLooks[max(0, slices.IndexFunc(statusLooks, func(l statusLook) bool { return l.status == status }))]
	text := 6 * len(look.label)
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" aria-label="build: %[2]s">`+
		`<rect width="%[1]d" height="20" rx="3" fill="%[3]s"/><path d="M3 0h37v20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#444b55"/>`+
		`<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11"><text x="6" y="14" textLength="28">build</text>`+
		`<text x="46" y="14" textLength="%[4]d">%[2]s</text></g></svg>`+"\n", text+52, look.label, look.badgeColor, text)
}

const (
	chartBars    = 10 // in sight at first
	changedNames = 12 // listed of the regressed and of the fixed packages
)

type dashboardPage struct {
	out *output
	index
	css                   string
	hasPrevious, hasNotes bool
}

func (p dashboardPage) write() {
	reproducible := p.Statuses[string(report.Identical)]
	// Rounded down, so that only all of them make 100%.
	share := fmt.Sprintf("%g%% reproducible", float64(1000*reproducible/max(p.Total, 1))/10)
	frame := page{title: share, style: dashboardStyle(), script: dashboardScript(), css: p.css}
	frame.open(p.out)
	p.out.printf("<header><h1>%s</h1><p class=\"extent\">%d of %s built to the same bytes twice.</p>\n", share, reproducible, count(p.Total, "package"))
	p.statuses()
	p.out.print("</header>\n<main>\n<div class=\"cards\">\n")
	if p.hasPrevious {
		p.changes("regressed")
		p.changes("fixed")
	}
	p.chart("Causes", "cause", p.Causes)
	p.chart("Generators", "generator", p.Generators)
	p.out.print("</div>\n")
	if p.hasNotes && !slices.ContainsFunc(p.Packages, func(row packageRow) bool { return row.note != note{} }) {
		p.out.print(`<p class="remark">The table of notes names none of these packages.</p>`, "\n")
	}
	p.table()
	p.out.print(`<p class="remark">The same data as <a href="index.json">JSON</a>.</p>`, "\n</main>\n")
	frame.close(p.out)
}

func (p dashboardPage) statuses() {
	p.out.print(`<svg class="share" aria-hidden="true">`)
	x := 0.0
	for _, look := range statusLooks {
		width := 100 * float64(p.Statuses[look.status]) / float64(max(p.Total, 1))
		p.out.printf(`<rect class="%s" x="%.3f%%" width="%.3f%%" height="100%%"/>`, look.status, x, width)
		x += width
	}
	p.out.print(`</svg><p class="legend">`)
	for _, look := range statusLooks {
		if n := p.Statuses[look.status]; n > 0 {
			p.out.printf(`<a class="status %[1]s" href="#status=%[1]s" data-status="%[1]s" data-label="%[3]s"><b>%[2]d</b> %[3]s</a> `, look.status, n, look.label)
		}
	}
	p.out.print("</p>\n")
}

func (p dashboardPage) changes(change string) {
	var names string
	n := 0
	for _, row := range p.Packages {
		if row.Change != change {
			continue
		}
		if n++; n <= changedNames {
			names += packageLink(row) + " "
		}
	}
	if n > changedNames {
		names += fmt.Sprintf(`<a class="remark" href="#change=%s">and %d more</a>`, change, n-changedNames)
	}
	p.out.printf(`<section class="%[1]s"><h2><a href="#change=%[1]s">%[2]d %[1]s</a> since the previous run</h2><p class="names">%[3]s</p></section>`+"\n", change, n, names)
}

func packageLink(row packageRow) string {
	if row.HTML == "" {
		return "<span>" + escaped(row.Name) + "</span>"
	}
	return `<a href="` + row.HTML + `">` + escaped(row.Name) + "</a>"
}

// chart draws a bar for each blocker, which links to the table filtered by it.
func (p dashboardPage) chart(title, filter string, blockers []blocker) {
	if len(blockers) == 0 {
		return
	}
	most := float64(slices.MaxFunc(blockers, func(a, b blocker) int { return a.Packages - b.Packages }).Packages)
	p.out.print(`<section class="chart"><h2>`, title, `</h2><p class="remark">Packages that each one <b>alone</b> blocks, of all that it affects</p>`, "\n")
	for i, b := range blockers {
		if i == chartBars {
			p.out.printf("<details><summary>%d more</summary>", len(blockers)-i)
		}
		p.out.printf(`<a href="#%s=%s"><span>%s</span><svg aria-hidden="true"><rect width="%.2f%%" height="100%%"/>`+
			`<rect class="alone" width="%.2f%%" height="100%%"/></svg><span><b>%d</b> of %d</span></a>`+"\n",
			filter, url.QueryEscape(visible(b.Name)), escaped(b.Name), 100*float64(b.Packages)/most, 100*float64(b.Alone)/most, b.Alone, b.Packages)
	}
	p.out.print(when(len(blockers) > chartBars, "</details>"), "</section>\n")
}

// table writes the rows as data, of which the script shows a page at a time.
func (p dashboardPage) table() {
	p.out.print(`<section id="packages" hidden><div id="filters">`,
		`<input id="search" type="search" placeholder="Search packages" aria-label="Search packages"></div>`,
		`<div class="scroll"><table><thead><tr id="headings"></tr></thead><tbody></tbody></table></div>`,
		`<p class="pager"><span id="range" role="status"></span><button id="previous">Previous</button><button id="next">Next</button></p></section>`,
		"\n")
	p.plainTable()
	p.out.print(`<script type="application/json" id="rows">[`)
	encoder := json.NewEncoder(p.out) // escapes "<", so that no text can end the element
	for i, row := range p.Packages {
		p.out.print(when(i > 0, ","))
		p.out.fail(encoder.Encode(row.forDisplay()))
	}
	p.out.print("]</script>\n")
}

// plainTable is for a reader without JavaScript. Reproducible packages, being most, are only named.
func (p dashboardPage) plainTable() {
	p.out.print(`<noscript><div class="scroll"><table><thead><tr><th>Package<th>Status<th>Causes<th>Notes<tbody>`, "\n")
	for _, look := range slices.Backward(statusLooks[1:]) {
		for _, row := range p.Packages {
			if row.Status != look.status {
				continue
			}
			notes := slices.DeleteFunc([]string{row.Group, row.Maintainer, row.Remark, row.Bug}, func(note string) bool { return note == "" })
			p.out.print("<tr><td>", packageLink(row), `<td><span class="status `, look.status, `">`, look.label, "</span> ", row.Change,
				"<td>", escaped(strings.Join(row.Causes, ", ")), "<small>", escaped(row.Summary), "</small><td>", escaped(strings.Join(notes, " · ")), "\n")
		}
	}
	p.out.print(`</table></div><details><summary>Reproducible packages</summary><p class="names">`)
	for _, row := range p.Packages {
		if row.Status == string(report.Identical) {
			p.out.print(packageLink(row), "\n")
		}
	}
	p.out.print("</p></details></noscript>\n")
}

func (r packageRow) forDisplay() packageRow {
	r.Causes, r.Generators, r.JSON = slices.Clone(r.Causes), slices.Clone(r.Generators), ""
	for _, text := range []*string{&r.Name, &r.Summary, &r.Group, &r.Maintainer, &r.Remark, &r.Bug} {
		*text = visible(*text)
	}
	for _, list := range [][]string{r.Causes, r.Generators} {
		for i, text := range list {
			list[i] = visible(text)
		}
	}
	return r
}
