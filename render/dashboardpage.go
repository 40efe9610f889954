package render

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"bindiff/diff/report"
)

var (
	dashboardStyle  = loadAsset("base.css", "dashboard.css")
	dashboardScript = loadAsset("dashboard.js")
)

const (
	chartBars    = 10 // in sight at first
	changedNames = 12 // listed of the regressed and of the fixed packages
)

type dashboardPage struct {
	out *output
	index
	css      string
	warnings []string // on the notes
}

func (p dashboardPage) write() {
	reproducible := p.Statuses[string(report.Identical)]
	// Rounded down, so that only all of them make 100%.
	share := fmt.Sprintf("%g%% reproducible", float64(1000*reproducible/max(p.Total, 1))/10)
	frame := page{title: share, style: dashboardStyle(), script: dashboardScript(), css: p.css}
	frame.open(p.out)
	p.out.printf("<header><h1>%s</h1><p class=\"extent\">%d of %s built to the same bytes twice.%s</p>\n",
		share, reproducible, count(p.Total, "package"), when(p.Date != "", ` <span class="remark">Run of `+dateMarkup(p.Date)+".</span>"))
	p.statuses()
	p.out.print("</header>\n<main>\n")
	if p.Changes != nil {
		p.history()
	}
	p.out.print("<div class=\"cards\">\n")
	p.chart("Causes", "cause", p.Causes)
	p.chart("Generators", "generator", p.Generators)
	p.out.print("</div>\n")
	p.table()
	for _, warning := range p.warnings {
		p.out.print(`<p class="warning">In the table of notes, `, escaped(warning), ".</p>\n")
	}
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

func dateMarkup(date string) string {
	parsed, err := time.Parse(time.RFC3339, date)
	if err != nil {
		return escaped(date)
	}
	return `<time datetime="` + escaped(date) + `">` + parsed.UTC().Format("2006-01-02 15:04") + " UTC</time>"
}

// history writes what has changed since the previous run.
func (p dashboardPage) history() {
	p.out.print(`<h2 class="since">Since the previous run`, when(p.PreviousDate != "", ", of "+dateMarkup(p.PreviousDate)), "</h2>\n", `<div class="cards changes">`)
	p.changes(changeRegressed, "regressed")
	p.changes(changeFixed, "fixed")
	if p.Changes[changeAllowed] > 0 {
		p.changes(changeAllowed, "newly allowed")
	}
	p.changes(changeNew, "new")
	p.out.printf(`<section class="removed"><h2>%d removed</h2><p class="names">`, len(p.Removed))
	for i, name := range p.Removed {
		if i == changedNames {
			p.out.printf(`</p><details><summary>and %d more</summary><p class="names">`, len(p.Removed)-i)
		}
		p.out.print("<span>", nameMarkup(name), "</span> ")
	}
	p.out.print("</p>", when(len(p.Removed) > changedNames, "</details>"), "</section></div>\n")
}

func (p dashboardPage) changes(change, label string) {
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
	title := fmt.Sprintf("%d %s", n, label)
	if n > 0 {
		title = `<a href="#change=` + change + `">` + title + "</a>"
	}
	p.out.printf(`<section class="%s"><h2>%s</h2><p class="names">%s</p></section>`+"\n", change, title, names)
}

func packageLink(row packageRow) string {
	if row.HTML == "" {
		return "<span>" + nameMarkup(row.Name) + "</span>"
	}
	return `<a href="` + row.HTML + `">` + nameMarkup(row.Name) + "</a>"
}

// chart draws a bar for each blocker, which links to the packages that it alone blocks. Its second
// number links to all that it affects.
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
		affected := "#" + filter + "=" + url.QueryEscape(spelled(b.Name))
		p.out.printf(`<p><a href="%s"><span>%s</span><svg aria-hidden="true"><rect width="%.2f%%" height="100%%"/>`+
			`<rect class="alone" width="%.2f%%" height="100%%"/></svg><b>%d</b></a> <a class="affected" href="%s" aria-label="All %d with %[2]s">of %[7]d</a></p>`+"\n",
			affected+when(b.Alone > 0, "&amp;alone=1"), escaped(b.Name), 100*float64(b.Packages)/most, 100*float64(b.Alone)/most, b.Alone, affected, b.Packages)
	}
	p.out.print(when(len(blockers) > chartBars, "</details>"), "</section>\n")
}

// table writes the rows as data, of which the script shows a page at a time.
func (p dashboardPage) table() {
	p.out.print(`<section id="packages" hidden><div id="filters">`,
		`<input id="search" type="search" autocomplete="off" placeholder="Search packages" aria-label="Search packages"></div>`,
		`<div class="pager"><span id="range" role="status"></span>`,
		`<label id="alone-switch"><input id="alone" type="checkbox" autocomplete="off"> Blocked by this alone</label>`,
		`<button id="clear">Clear filters</button><button id="previous" data-step="-1">Previous</button><button id="next" data-step="1">Next</button></div>`,
		`<div class="scroll"><table><thead><tr id="headings"></tr></thead><tbody tabindex="-1"></tbody></table></div>`,
		`<div class="pager"><span id="range-below"></span><button data-step="-1">Previous</button><button data-step="1">Next</button></div></section>`,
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
			p.out.print("<tr><td>", packageLink(row), `<td><span class="status `, look.status, `">`, row.look().label, "</span> ", row.Change,
				"<td>", escaped(strings.Join(row.Causes, ", ")), " ", escaped(string(row.Evidence)), "<small>", escaped(row.Summary), "</small><small>",
				escaped(strings.Join(slices.Concat(row.Sources, row.Notable), ", ")), "</small><td>", escaped(strings.Join(notes, " · ")), "\n")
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

// forDisplay returns the row as the script shows it.
func (r packageRow) forDisplay() packageRow {
	r.JSON, r.Origin = "", ""
	texts := []*string{&r.Name, &r.Summary, &r.Group, &r.Maintainer, &r.Remark, &r.Bug, &r.SoleCause, &r.SoleGenerator}
	if r.Versions != nil {
		r.Versions = new(*r.Versions)
		texts = append(texts, &r.Versions.Left, &r.Versions.Right)
	}
	for _, list := range []*[]string{&r.Causes, &r.Generators, &r.Sources, &r.Variations, &r.Notable} {
		*list = slices.Clone(*list)
		for i := range *list {
			texts = append(texts, &(*list)[i])
		}
	}
	for _, text := range texts {
		*text = spelled(*text)
	}
	return r
}
