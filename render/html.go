package render

import (
	"encoding/base64"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"bindiff/diff/report"
)

// HTML writes the report as one page, which makes no request and reads fully without JavaScript.
func HTML(w io.Writer, r *report.Report, o Options) error {
	return newHTMLReport(r, o).writePage(w)
}

type htmlReport struct {
	report    *report.Report
	options   Options
	root      *outline
	links     [][]link // by finding and place
	pageLimit int64
	sizeCap   displayCap // the one behind pageLimit
	paged     bool       // what does not fit goes to other files
	fuller    string     // the URL of a page that has what this one leaves out
	name      string     // of the package, if the page is part of a dashboard

	out       *output
	budget    *budget
	overflows []overflow
	reach     map[*outline]int64 // how much of each diff its parts hold, once that is known

	reader  lineReader
	maker   rowMaker
	rows    htmlRows
	scratch []byte
}

func newHTMLReport(r *report.Report, o Options) *htmlReport {
	o.Color, o.Width = false, 0
	h := &htmlReport{report: r, options: o, root: newOutline(r.Root), pageLimit: o.MaxPageSize, sizeCap: pageSizeCap}
	h.links, h.reach = h.linkPlaces(), map[*outline]int64{}
	h.limitPage(o.MaxReportSize)
	return h
}

// limitPage lowers the page's limit to its part of MaxReportSize.
func (h *htmlReport) limitPage(size int64) {
	if size > 0 && (h.pageLimit == 0 || size <= h.pageLimit) {
		h.pageLimit, h.sizeCap = size, reportSizeCap
	}
}

// writePage falls back on the text report where the limit has no room for the page's style and script.
func (h *htmlReport) writePage(w io.Writer) error {
	text := textLayouts(h.report, h.options, h.sizeCap)
	return fit(w, h.report, h.pageLimit, h.write, h.plainPage(text[0]), h.plainPage(text[1]))
}

func (h *htmlReport) plainPage(text layout) layout {
	return func(out *output, b *budget) {
		frame := page{title: h.title(), style: plainStyle(), css: h.options.CSS}
		frame.open(out)
		out.print(h.fullerLink(), "<pre>")
		out.fail(text.to(markupEscaper{out}, b))
		out.print("</pre>\n")
		frame.close(out)
	}
}

func (h *htmlReport) title() string { return when(h.name != "", h.name+" · ") + headline(h.report) }

func (h *htmlReport) fullerLink() string {
	return when(h.fuller != "", `<p><a class="fuller" href="`+h.fuller+`">Open the whole report</a></p>`+"\n")
}

func (h *htmlReport) write(out *output, b *budget) {
	h.out, h.budget, h.overflows = out, b, nil
	frame := page{title: h.title(), style: reportStyle(), script: reportScript(), loadsScripts: h.paged, css: h.options.CSS}
	frame.open(out)
	h.summary()
	if root := h.root; root.Diff != nil || len(root.Details)+len(root.Comments) > 0 {
		out.print(`<div class="layout">`, "\n")
		h.sidebar()
		out.print("<main>\n", toolbar)
		if b.omitsNodes() {
			out.print(`<p class="cut">`, b.omission(h.sizeCap), " Every differing file is listed.</p>\n")
		}
		out.print(h.fullerLink())
		h.node(root, false)
		out.print(`<p id="no-match" hidden>Nothing matches the filter.</p>`, "\n</main>\n</div>\n")
	}
	frame.close(out)
}

// The script shows the controls, which do nothing without it.
const toolbar = `<div class="bar" data-script hidden><div id="path" role="navigation" aria-label="Current node"></div><div class="tools">
<span class="group"><button id="previous" title="Previous change (k)" aria-label="Previous change">↑</button><button id="next" title="Next change (j)" aria-label="Next change">↓</button></span>
<span class="group"><button id="split" title="Switch view (v)">Split</button><button id="unified" title="Switch view (v)">Unified</button></span>
<button id="context" aria-pressed="false" title="Show all context (x)">Context</button>
<button id="consequences" aria-pressed="false" title="Expand the differences that follow from others (c)">Consequences</button>
</div></div>
`

func (h *htmlReport) sidebar() {
	h.out.print(`<nav aria-label="Differences"><div class="filters" data-script hidden>`,
		`<input id="filter-path" type="search" autocomplete="off" placeholder="Filter by path" aria-label="Filter by path">`,
		`<select id="filter-cause" autocomplete="off" aria-label="Filter by cause"><option value="">All causes</option>`)
	for _, cause := range causesOf(h.report) {
		h.out.print("<option>", escaped(string(cause)), "</option>")
	}
	h.out.print("</select></div>\n")
	h.out.print(`<details id="contents" open><summary>Contents</summary><ul>`)
	h.contents(h.root)
	h.out.print("</ul></details>\n")
	h.out.print(`<p class="keys" data-script hidden><kbd>j</kbd> <kbd>k</kbd> change · <kbd>n</kbd> <kbd>p</kbd> node · <kbd>/</kbd> filter · <kbd>v</kbd> view</p></nav>`, "\n")
}

func (h *htmlReport) contents(o *outline) {
	h.out.print("<li", when(o.Consequence, ` class="follows"`), `><a href="#`, o.id, `"><span class="name">`, nameMarkup(contentsName(o)), "</span>")
	h.counts(o)
	h.out.print("</a>")
	if len(o.children) > 0 {
		h.out.print("<ul>")
		for _, child := range o.children {
			if h.out.err == nil && h.budget.showsBelow(child.Node) {
				h.contents(child)
			}
		}
		h.out.print("</ul>")
	}
	h.out.print("</li>\n")
}

// contentsName shortens a name to the part that tells it from its neighbours.
func contentsName(o *outline) string {
	if o.File {
		names := strings.Split(strings.TrimSuffix(o.name, "/"), "/")
		if len(names) > 2 {
			return "…/" + names[len(names)-1]
		}
		return o.name
	}
	// A view that is labelled with a command, in which {} is the file, is told by its last argument.
	if command, isCommand := strings.CutSuffix(o.name, " {}"); isCommand && strings.Contains(command, " ") {
		words := strings.Split(command, " ")
		return words[0] + " " + words[len(words)-1]
	}
	return unqualified(o.name)
}

// unqualified drops a plain return type and the namespaces from the name of a C++ or Rust function.
func unqualified(name string) string {
	if !strings.Contains(name, "::") {
		return name
	}
	return qualifiers.ReplaceAllString(name, "")
}

var qualifiers = regexp.MustCompile(`^(\w+ )+|\b([a-z_][a-z0-9_]*::)+`)

func (h *htmlReport) counts(o *outline) {
	if o.size > 0 {
		h.out.printf(`<span class="counts"><span class="minus">−%d</span> <span class="plus">+%d</span> <span class="size">%s</span></span>`,
			o.removed, o.added, byteSize(o.size))
	}
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// node writes o and all below it. The top node of a consequence is marked and closed.
func (h *htmlReport) node(o *outline, marked bool) {
	folded := o.Consequence && !marked
	h.out.print(`<details class="node`, when(o.File, " file"), when(folded, " follows"), `" id="`, o.id, `"`, when(!folded, " open"),
		`><summary><span class="name">`, nameMarkup(o.name))
	if o.otherName != "" {
		h.out.print(" → ", nameMarkup(o.otherName))
	}
	h.out.print("</span>", when(folded, ` <span class="tag" title="`+consequenceComment+`">consequence</span>`))
	for _, cause := range o.Causes {
		h.out.print(` <span class="tag cause">`, escaped(string(cause)), "</span>")
		h.out.print(when(slices.Contains(o.Proven, cause), ` <span class="tag proven">proven</span>`),
			when(slices.Contains(o.Likely, cause), ` <span class="tag" title="This cannot be checked.">likely follows</span>`))
	}
	if h.budget.showsBelow(o.Node) {
		h.counts(o)
		h.out.print(`<a class="anchor" href="#`, o.id, `" aria-label="Link to this node">#</a>`)
	}
	h.out.print("</summary>\n")
	if h.budget.shows(o.Node) {
		h.content(o)
	}
	for _, child := range o.children {
		if h.out.err == nil && h.budget.lists(child.Node) {
			h.node(child, marked || folded)
		}
	}
	h.out.print("</details>\n")
}

func (h *htmlReport) content(o *outline) {
	for _, comment := range o.Comments {
		h.out.print(`<p class="comment">`)
		for i, line := range strings.Split(strings.TrimSuffix(comment, "\n"), "\n") {
			h.out.print(when(i > 0, "\n"), escaped(line))
		}
		h.out.print("</p>\n")
	}
	if slices.ContainsFunc(o.Regions, func(r report.Region) bool { return len(r.Differing) > 0 }) {
		h.optional("The picture of the sections", sectionStrip(o.Regions))
	}
	if len(o.Pictures) > 0 {
		h.optional("The pair of images", pictures(o.Pictures))
	}
	if o.Diff != nil {
		h.diff(o)
	}
}

// optional writes markup that takes a share of the budget, like a diff, but cannot be cut.
func (h *htmlReport) optional(what, markup string) {
	size := int64(len(markup))
	if !h.budget.allowsWhole(size) {
		h.out.print(`<p class="cut">`, what, " is not shown. Raise ", h.sizeCap.flag, " to see it.</p>\n")
		return
	}
	h.out.print(markup)
}

func pictures(pictures []report.Picture) string {
	markup := `<div class="pictures">`
	for i, picture := range pictures[:min(len(pictures), 2)] {
		side := [...]string{"Left", "Right"}[i]
		markup += `<figure><figcaption>` + side + `</figcaption><img alt="` + side + ` image" src="data:` +
			escaped(picture.MediaType) + ";base64," + base64.StdEncoding.EncodeToString(picture.Data) + `"></figure>`
	}
	return markup + "</div>\n"
}

// eagerBytes is how much of a page a browser lays out at once, which gives every node its true place.
// Further diffs wait until they come into sight, or a large page would take minutes to open.
const eagerBytes = 1 << 20

// diff writes the rows of o's diff that belong on this page.
func (h *htmlReport) diff(o *outline) {
	h.out.print(`<div class="diff`, when(o.Diff.Hex, " hex"), when(h.out.size > eagerBytes, " lazy"), `">`)
	rows, shown, limit := h.firstRows(o)
	switch {
	case limit == blockLinesCap:
		h.out.print(cutNote(limit, o.Diff, h.maker.end))
	case h.paged:
		h.overflows = append(h.overflows, overflow{o, rows})
		h.out.print(moreLink(partsFolder+"/", o, 1, h.reachOf(o)-shown))
	default:
		h.out.print(cutNote(limit, o.Diff, shown))
	}
	h.pointersPast(o, rows)
	h.out.print("</div>\n")
}

// firstRows writes rows until a limit is reached, and returns how many, and the bytes of the diff
// that they show. Only changed rows count towards MaxPageDiffBlockLines.
func (h *htmlReport) firstRows(o *outline) (rows int, shown int64, limit displayCap) {
	var cost int64
	changes, limit := 0, blockLinesCap
	for r := range h.rowsOf(o.Diff) {
		full := changes > 0 && changes == h.options.MaxPageDiffBlockLines
		if full && (r.kind == changed || r.startsHunk) {
			limit = pageLinesCap
			break
		}
		id := ""
		if i := o.pointerAt(rows); i >= 0 {
			id = o.pointers[i].id
		}
		size := int64(len(h.rows.format(r, id)))
		if r.kind == changed {
			changes++
		}
		if changes == 0 && !h.paged {
			size = 0 // on the only page, the share is not spent on context before the first change
		}
		if !h.budget.allows(cost + size) {
			limit = h.sizeCap
			break
		}
		h.scratch = h.rows.keep(h.scratch[:0])
		h.out.write(h.scratch)
		cost, rows, shown = cost+size, rows+1, shown+r.size
	}
	h.budget.charge(cost)
	h.out.fail(h.reader.err)
	h.out.print(h.rows.closeBlock())
	return rows, shown, limit
}

func (h *htmlReport) rowsOf(d *report.Diff) iter.Seq[row] {
	h.rows.hex = d.Hex
	return h.maker.rows(h.reader.lines(d, h.options.MaxDiffBlockLines, h.options.MaxDiffBlockLinesSaved))
}

func cutNote(limit displayCap, d *report.Diff, shown int64) string {
	note := limit.advice(d, shown)
	return when(note != "", `<p class="cut">`+note+"</p>")
}
