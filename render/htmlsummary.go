package render

import (
	"regexp"
	"slices"
	"strings"

	"bindiff/diff/report"
)

// summary writes the first screen: the verdict, the inputs and the findings.
func (h *htmlReport) summary() {
	r := h.report
	verdict, extent := escaped(verdictPhrase(r)), escaped(extent(r))
	tone := string(r.Verdict) + when(r.Versions != nil, " releases")
	h.out.print(`<header class="`, escaped(tone), `"><div class="lead"><div><p class="subject">`,
		when(h.name != "", `<a id="all-packages" href="../index.html">All packages</a> › <b>`+nameMarkup(h.name)+"</b> › "), subjectMarkup(r),
		"</p>\n<h1>", capitalize(verdict), "</h1>\n", when(extent != "", `<p class="extent">`+extent+"</p>\n"), "</div>\n<dl class=\"inputs\">")
	h.input(`<span class="minus">−</span> Left`, r.Root.Source1, r.Inputs[0])
	h.input(`<span class="plus">+</span> Right`, r.Root.Source2, r.Inputs[1])
	h.out.print("</dl></div>\n")
	h.notable()
	if len(r.Findings) > 0 {
		h.out.print(`<ol class="findings">`, "\n")
		for i, f := range r.Findings {
			h.finding(f, h.links[i])
		}
		h.out.print("</ol>\n")
	}
	h.environment()
	for _, remark := range remarks(r) {
		h.out.print(`<p class="remark">`, escaped(remark), "</p>\n")
	}
	h.out.print("</header>\n")
}

func (h *htmlReport) input(side, name string, in report.Input) {
	h.out.print("<dt>", side, "</dt><dd><code>", nameMarkup(name), "</code>")
	if in.SHA256 != "" {
		h.out.printf(` <span class="size" title="%s">%s</span>`, count(in.Size, "byte"), byteSize(in.Size))
		h.out.print(`<small>SHA-256 <code>`, escaped(in.SHA256), "</code></small>")
	}
	h.out.print("</dd>\n")
}

func subjectMarkup(r *report.Report) string {
	names := subjectNames(r)
	for i, name := range names {
		names[i] = nameMarkup(name)
	}
	return strings.Join(names, " and ")
}

// notable lists every notable change. A kind that has many folds the later ones.
func (h *htmlReport) notable() {
	const linesInSight = 10
	kinds := notableKinds(h.report)
	if len(kinds) == 0 {
		return
	}
	share := notableShare(kinds, linesInSight)
	h.out.print(`<section class="notable"><h2>`, notableTitle, "</h2><dl>\n")
	for _, kind := range kinds {
		h.out.print(`<dt><span class="tag cause">`, escaped(kind.name), "</span></dt><dd>")
		h.folding(len(kind.changes), share, func(i int) {
			change := kind.changes[i]
			h.out.print(`<div class="change"><span>`, nameMarkup(change.text), "</span> ")
			h.folding(len(change.paths), notableFiles, func(i int) {
				anchor := h.anchor(link{trail: trailAlong(h.report.Root, change.paths[i], "")})
				h.out.print(`<a class="place" href="#`, anchor, `">`, pathMarkup(change.paths[i]), "</a> ")
			})
			h.out.print("</div>\n")
		})
		h.out.print("</dd>\n")
	}
	h.out.print("</dl></section>\n")
}

// folding writes n items, of which those after the first few are in a fold.
func (h *htmlReport) folding(n, inSight int, write func(i int)) {
	for i := range n {
		if i == inSight {
			h.out.printf("<details><summary>and %d more</summary>", n-i)
		}
		write(i)
	}
	h.out.print(when(n > inSight, "</details>"))
}

func (h *htmlReport) finding(f report.Finding, links []link) {
	h.out.print("<li", when(f.Allowed, ` class="allowed"`), "><h2>")
	if len(links) > 0 {
		h.out.print(`<a href="#`, h.anchor(links[0]), `">`, nameMarkup(titleWithoutValues(f)), "</a>")
	} else {
		h.out.print(nameMarkup(f.Title))
	}
	h.out.print(` <span class="tag cause">`, escaped(findingTag(f)), "</span>", evidenceTags[f.Evidence], "</h2>\n")
	h.places(f, links)
	h.details(f)
	h.out.print("</li>\n")
}

var evidenceTags = map[report.Evidence]string{
	report.Proven:   ` <span class="tag proven" title="The values are those of the two builds, or the format says what they are.">proven</span>`,
	report.Inferred: ` <span class="tag" title="Judged by how the change looks.">inferred</span>`,
}

func (h *htmlReport) places(f report.Finding, links []link) {
	openPlaces := 2
	if len(h.report.Findings) > 3 {
		openPlaces = 1 // so that the first screen holds them all
	}
	places := placesOnPage(f)
	h.out.print(`<div class="places">`)
	for i, place := range places {
		if i == openPlaces {
			h.out.print("<details><summary>", morePlaces(report.Finding{Count: max(f.Count, len(f.Places))}, i), "</summary>")
		}
		anchor := h.anchor(links[i])
		if path := itemPath(place); len(path) > 0 && (i == 0 || !slices.Equal(path, itemPath(places[i-1]))) {
			h.out.print(`<a class="place" href="#`, anchor, `">`, pathMarkup(path), "</a>\n")
		}
		h.place(withoutEcho(place), anchor)
	}
	if more := morePlaces(f, len(places)); more != "" {
		h.out.print(`<a class="rest" href="#tree" data-cause="`, escaped(string(f.Cause)), `">`, more, " in the tree</a>")
	}
	h.out.print(when(len(places) > openPlaces, "</details>"), "</div>\n")
}

// details writes what a finding says beside its places. Its less likely sources are in a fold.
func (h *htmlReport) details(f report.Finding) {
	all := details(h.report, f, len(f.Sources))
	if len(all) == 0 {
		return
	}
	h.out.print(`<div class="fix">`)
	folded := false
	for _, d := range all {
		if d.lessLikely && !folded {
			h.out.print("<details><summary>", count(len(f.Sources)-1, "other source line"), "</summary>")
		}
		h.out.print(when(folded && !d.lessLikely, "</details>"))
		h.detail(d)
		folded = d.lessLikely
	}
	h.out.print(when(folded, "</details>"), "</div>")
}

func (h *htmlReport) detail(d detail) {
	h.out.print("<p><strong>", d.label, "</strong> ", when(d.position != "", "<b>"+nameMarkup(d.position)+"</b> "),
		when(d.code != "", `<code class="line">`+escaped(d.code)+"</code>"), withCode(d.prose), "</p>")
}

// codeInAdvice matches, after a space or a bracket, a quoted text or a run of flags and variables.
var codeInAdvice = regexp.MustCompile(`(^|[ (])('[^']+'|` + codeWord + `(?: ` + codeWord + `)*)`)

// codeWord leaves out the punctuation at its end, but for the folder "." as a value.
const codeWord = `(?:--?\w|[\w."@$]+[=_])(?:[^ ()]*(?:=\.|[^ ().,;:]))?`

// withCode escapes advice, and sets what is to be typed as code, which is not broken at a hyphen.
func withCode(advice string) (markup string) {
	done := 0
	for _, match := range codeInAdvice.FindAllStringSubmatchIndex(advice, -1) {
		markup += escaped(advice[done:match[4]]) + "<code>" + escaped(advice[match[4]:match[5]]) + "</code>"
		done = match[5]
	}
	return markup + escaped(advice[done:])
}

func (h *htmlReport) place(p report.Place, anchor string) {
	h.out.print(`<div class="row">`)
	if item := p.Item; item+p.Detail+p.File != "" {
		if p.Detail != "" && strings.Contains(item, "(") {
			item = unqualified(item)
		}
		h.out.print(`<p class="item">`, when(p.Item != "", `<a href="#`+anchor+`" title="`+escaped(p.Item)+`">`+nameMarkup(item)+"</a> "),
			when(p.File != "", "<span>"+nameMarkup(strings.TrimSpace(codePosition(p)))+"</span> "),
			when(p.Detail != "", "<span>"+escaped(clip(p.Detail, 0, 2*summaryValue))+"</span>"), "</p>\n")
	}
	if p.Left != "" || p.Right != "" {
		h.values(p.Left, p.Right)
	}
	h.out.print("</div>")
}

func (h *htmlReport) values(left, right string) {
	marks := h.rows.highlighter.compare([]byte(left), []byte(right), false)
	h.out.print(`<p class="values">`)
	for side, tag := range [...]string{"del", "ins"} {
		value := [...]string{left, right}[side]
		h.out.print("<", tag, ">", when(value == "", "<em>none</em>"))
		h.out.write(appendChanged(nil, []byte(value), marks[side], true))
		h.out.print("</", tag, ">")
	}
	h.out.print("</p>\n")
}

func (h *htmlReport) environment() {
	changes := h.report.Environment
	if len(changes) == 0 {
		return
	}
	h.out.print(`<details class="environment"`, when(len(changes) <= summaryChanges, " open"), "><summary>", environmentTitle, " in ",
		count(len(changes), "way"), "</summary><dl>")
	for _, change := range changes {
		h.out.print("<dt>", escaped(change.Name), "</dt><dd>")
		h.values(change.Left, change.Right)
		h.out.print("</dd>")
	}
	h.out.print("</dl></details>\n")
}
