package main

import (
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"

	"bindiff/diff/report"
	"bindiff/internal/atomicfile"
	"bindiff/render"
)

// An output is a report to write.
type output struct {
	name   string
	path   string
	write  func(io.Writer, *report.Report, render.Options) error // nil for a directory
	always bool                                                  // also when nothing differs
}

// outputs returns the reports that were asked for, in the order in which they are written.
func (c *config) outputs() []output {
	var summary string
	if c.summary {
		summary = "-"
	}
	var asked []output
	for _, o := range []output{
		{name: "text", path: c.text, write: render.Text},
		{name: "html", path: c.html, write: render.HTML},
		{name: "json", path: c.json, write: render.JSON},
		{name: "markdown", path: c.markdown, write: render.Markdown},
		{name: "restructured-text", path: c.rst, write: render.RestructuredText},
		{name: "html-dir", path: c.htmlDir},
		{name: "junit", path: c.junit, write: render.JUnit, always: true},
		{name: "summary", path: summary, write: render.Summary},
	} {
		if o.path != "" {
			asked = append(asked, o)
		}
	}
	if asked == nil && !c.quiet {
		return []output{{name: "text", path: "-", write: render.Text}}
	}
	return asked
}

// writeReports writes every report that it can, even if one fails.
func (c *config) writeReports(r *report.Report, steps *timer) error {
	differs := r.Verdict == report.Different || r.Verdict == report.Allowed
	var errs []error
	for _, o := range c.outputs() {
		if differs || c.outputEmpty || o.always {
			errs = append(errs, c.writeReport(o, r))
			steps.done("write " + o.name)
		}
	}
	return errors.Join(errs...)
}

func (c *config) writeReport(o output, r *report.Report) error {
	options := c.display
	onTerminal := o.path == "-" && isTerminal(os.Stdout)
	options.Color = c.color == "always" || c.color == "auto" && onTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	if onTerminal {
		options.Width, _, _ = term.GetSize(int(os.Stdout.Fd()))
	}
	if o.write == nil {
		return render.HTMLDir(o.path, r, options)
	}
	err := writeTo(o.path, func(w io.Writer) error { return o.write(w, r, options) })
	if err == nil && o.name == "text" && onTerminal && !c.summary && len(r.Findings) > 0 {
		// The tree has scrolled past, so the summary is also the last thing on the screen.
		if _, err = io.WriteString(os.Stdout, "\n"); err == nil {
			err = render.Summary(os.Stdout, r, options)
		}
	}
	return err
}

// writeTo writes to standard output for "-", and otherwise to a file that appears whole or not at all.
func writeTo(path string, fill func(io.Writer) error) error {
	if path == "-" {
		return fill(os.Stdout)
	}
	return atomicfile.Write(path, fill)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// printable spells out the characters of text that a terminal would act on.
func printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return safe.String()
}
