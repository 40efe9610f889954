package render

import (
	"io"
	"strings"

	"bindiff/diff/report"
)

// The parts of the text tree's grammar, which is diffoscope's.
const (
	indent      = "│ "
	commentMark = "│┄ "
)

const (
	ansiReset = "\x1b[0m"
	ansiBold  = "\x1b[1m"
	ansiRed   = "\x1b[31m"
	ansiGreen = "\x1b[32m"
	ansiCyan  = "\x1b[36m"
)

const consequenceComment = "Follows from other differences."

// Text writes the tree of differences, with the summary as the root's comments. It writes nothing
// if the report has no difference to show.
func Text(w io.Writer, r *report.Report, o Options) error {
	if r.Verdict == report.Identical || r.Verdict == report.Hidden {
		return nil
	}
	return fit(w, r, o.MaxTextReportSize, textLayouts(r, o, textSizeCap)...)
}

// textLayouts returns the text report with its summary, and with only the first line of that.
func textLayouts(r *report.Report, o Options, sizeCap displayCap) []layout {
	with := func(summary []string) layout {
		return func(out *output, b *budget) {
			t := textTree{plainDiffs: plainDiffs{out: out, budget: b, options: o, sizeCap: sizeCap}}
			out.print("--- ", visible(r.Root.Source1), "\n+++ ", visible(r.Root.Source2), "\n")
			for _, line := range summary {
				out.print(commentMark, line, "\n")
			}
			t.body(r.Root, 0, false)
			if b.omitsNodes() {
				out.print(b.omission(sizeCap), "\n")
			} else if b.cut {
				out.print("Max ", sizeCap.name, " reached.\n")
			}
		}
	}
	summary := summaryLines(r, o, true)
	return []layout{with(summary), with([]string{summary[0], "Max " + sizeCap.name + " reached. Not shown: the findings."})}
}

type textTree struct{ plainDiffs }

// body writes all of n but its heading. Below a consequence, nodes are not marked again.
func (t *textTree) body(n *report.Node, depth int, marked bool) {
	margin := strings.Repeat(indent, depth)
	if t.budget.shows(n) {
		commentMargin := strings.TrimSuffix(margin, indent) + commentMark
		for _, line := range commentLines(n, marked) {
			t.out.print(commentMargin, visible(line), "\n")
		}
		if n.Diff != nil {
			if note := t.diff(n.Diff, margin); note != "" {
				t.out.print(margin, "[ ", note, " ]\n")
			}
		}
	}
	for _, child := range n.Details {
		if t.out.err != nil || !t.budget.lists(child) {
			continue
		}
		if child.Source1 == child.Source2 {
			t.out.print(margin, branch, " ", headingName(child.Source1), "\n")
		} else {
			t.out.print(margin, "│   --- ", headingName(child.Source1), "\n")
			t.out.print(margin, branch, " +++ ", headingName(child.Source2), "\n")
		}
		t.body(child, depth+1, marked || n.Consequence)
	}
}

// headingName escapes a name so that it cannot pass for the second line of a two-line heading.
func headingName(name string) string {
	return strings.ReplaceAll(spelled(name), "+++ ", `++\x2b `)
}

// commentLines returns n's comments, a line each, and the mark of a consequence unless a node above
// has it. They are not escaped.
func commentLines(n *report.Node, marked bool) []string {
	var lines []string
	for _, comment := range n.Comments {
		lines = append(lines, strings.Split(strings.TrimSuffix(comment, "\n"), "\n")...)
	}
	if n.Consequence && !marked {
		lines = append(lines, consequenceComment)
	}
	for _, cause := range n.Likely {
		lines = append(lines, "Likely follows from a finding: "+string(cause)+".")
	}
	return lines
}

// plainDiffs writes diffs as lines of text, for the formats that have no markup inside them.
type plainDiffs struct {
	out     *output
	budget  *budget
	options Options
	sizeCap displayCap
	reader  lineReader
	line    []byte
}

// diff writes each line of d after margin, and returns a note on what it left out. The share
// counts from the first change, so that it is not spent on context.
func (p *plainDiffs) diff(d *report.Diff, margin string) string {
	start, shown, limit := p.out.size, int64(0), blockLinesCap
	leading := true
	for line := range p.reader.lines(d, p.options.MaxDiffBlockLines, p.options.MaxDiffBlockLinesSaved) {
		if line.kind() != '\\' {
			p.format(line, margin)
			if leading = leading && line.kind() != '-' && line.kind() != '+'; leading {
				start += int64(len(p.line))
			}
			if !p.budget.allows(p.out.size-start+int64(len(p.line))) || p.out.err != nil {
				limit = p.sizeCap
				break
			}
			p.out.write(p.line)
		}
		shown = line.end
	}
	p.budget.charge(p.out.size - start)
	p.out.fail(p.reader.err)
	return limit.advice(d, shown)
}

func (p *plainDiffs) format(line diffLine, margin string) {
	color := ""
	if p.options.Color {
		switch line.kind() {
		case '-':
			color = ansiRed
		case '+':
			color = ansiGreen
		case '@':
			color = ansiCyan
		}
	}
	p.line = appendVisible(append(append(p.line[:0], margin...), color...), line.text)
	if color != "" {
		p.line = append(p.line, ansiReset...)
	}
	p.line = append(p.line, '\n')
}
