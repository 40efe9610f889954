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
	h.out.print(`<header class="`, escaped(string(r.Verdict)), `"><div class="lead"><div><p class="subject">`,
		when(h.name != "", `<a href="../index.html">All packages</a> › <b>`+escaped(h.name)+"</b> › "), escaped(subject(r)),
		"</p>\n<h1>", capitalize(verdict), "</h1>\n", when(extent != "", `<p class="extent">`+extent+"</p>\n"), "</div>\n<dl class=\"inputs\">")
	h.input(`<span class="minus">−</span> Left`, r.Root.Source1, r.Inputs[0])
	h.input(`<span class="plus">+</span> Right`, r.Root.Source2, r.Inputs[1])
	h.out.print("</dl></div>\n")
	if len(r.Findings) > 0 {
		h.out.print(`<ol class="findings">`, "\n")
		for _, f := range r.Findings {
			h.finding(f)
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
	h.out.print("<dt>", side, "</dt><dd><code>", escaped(name), "</code>")
	if in.SHA256 != "" {
		h.out.printf(` <span class="size" title="%s">%s</span>`, count(in.Size, "byte"), byteSize(in.Size))
		h.out.print(`<small>SHA-256 <code>`, escaped(in.SHA256), "</code></small>")
	}
	h.out.print("</dd>\n")
}

func (h *htmlReport) finding(f report.Finding) {
	openPlaces := 2
	if len(h.report.Findings) > 3 {
		openPlaces = 1 // so that the first screen holds them all
	}
	h.out.print("<li", when(f.Allowed, ` class="allowed"`), "><h2>")
	if len(f.Places) > 0 {
		h.out.print(`<a href="#`, h.anchor(f.Places[0], f.Cause), `">`, escaped(titleWithoutValues(f)), "</a>")
	} else {
		h.out.print(escaped(f.Title))
	}
	h.out.print(` <span class="tag cause">`, escaped(findingTag(f)), "</span></h2>\n<div class=\"places\">")
	for i, place := range f.Places {
		if i == openPlaces {
			h.out.print("<details><summary>", morePlaces(report.Finding{Count: max(f.Count, len(f.Places))}, i), "</summary>")
		}
		anchor := h.anchor(place, f.Cause)
		if path := itemPath(place); len(path) > 0 && (i == 0 || !slices.Equal(path, itemPath(f.Places[i-1]))) {
			h.out.print(`<a class="place" href="#`, anchor, `">`, escaped(strings.Join(shortPath(path), " › ")), "</a>\n")
		}
		h.place(withoutEcho(place), anchor)
	}
	if more := morePlaces(f, len(f.Places)); more != "" {
		h.out.print(`<a class="rest" href="#tree" data-cause="`, escaped(string(f.Cause)), `">`, more, " in the tree</a>")
	}
	h.out.print(when(len(f.Places) > openPlaces, "</details>"), "</div>\n")
	if f.Fix != "" || f.Generator != "" {
		h.out.print(`<div class="fix">`, when(f.Fix != "", "<p><strong>Fix</strong> "+withCode(f.Fix)+"</p>"),
			when(f.Generator != "", "<p><strong>Written by</strong> "+escaped(f.Generator)+"</p>"), "</div>")
	}
	h.out.print("</li>\n")
}

// codeInAdvice matches, after a space or a bracket, a quoted text or a run of flags and variables.
var codeInAdvice = regexp.MustCompile(`(^|[ (])('[^']+'|` + codeWord + `(?: ` + codeWord + `)*)`)

const codeWord = `(?:--?\w|[\w."@$]+[=_])(?:[^ ()]*[^ ().,;:])?`

// withCode escapes advice, and sets what is to be typed as code, which is not broken at a hyphen.
func withCode(advice string) (markup string) {
	done := 0
	for _, match := range codeInAdvice.FindAllStringSubmatchIndex(advice, -1) {
		markup += escaped(advice[done:match[4]]) + "<code>" + escaped(advice[match[4]:match[5]]) + "</code>"
		done = match[5]
	}
	return markup + escaped(advice[done:])
}

func (h *htmlReport) anchor(place report.Place, cause report.Cause) string {
	return h.root.find(trail(h.report.Root, place, cause), h.budget).id
}

func (h *htmlReport) place(p report.Place, anchor string) {
	h.out.print(`<div class="row">`)
	if item := p.Item; item != "" || p.Detail != "" {
		if p.Detail != "" && strings.Contains(item, "(") {
			item = unqualified(item)
		}
		h.out.print(`<p class="item">`, when(p.Item != "", `<a href="#`+anchor+`" title="`+escaped(p.Item)+`">`+escaped(item)+"</a> "),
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
