package render

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"bindiff/diff/report"
)

// markdownSize is what a comment on a pull request may hold. Half of it may go to the summary.
const markdownSize = 65_000

var markdownSizeCap = displayCap{name: "Markdown size"}

// Markdown writes the summary and then each difference, folded, in at most 65,000 characters.
func Markdown(w io.Writer, r *report.Report, o Options) error {
	summary := markdownSummary(r)
	if _, err := io.WriteString(w, summary); err != nil {
		return err
	}
	o.Color = false
	limit := int64(markdownSize - len(summary))
	listing := func(room int64) layout {
		return func(out *output, b *budget) {
			if b.omitsNodes() {
				out.print(b.omission(markdownSizeCap), "\n\n")
				markdownFiles(out, r.Root, room)
			}
			diffs := plainDiffs{out: out, budget: b, options: o, sizeCap: markdownSizeCap}
			for path, n := range r.Root.Walk() {
				if b.shows(n) && (n.Diff != nil || len(n.Comments) > 0) && out.err == nil {
					markdownNode(&diffs, displayPath(r, path), n)
				}
			}
		}
	}
	return fit(w, r, limit, listing(noLimit), listing(limit/2))
}

// displayPath names a node by its path.
func displayPath(r *report.Report, path []string) string {
	if len(path) == 0 {
		return subject(r)
	}
	return strings.Join(shortPath(path), " > ")
}

func markdownSummary(r *report.Report) string {
	verdict, extent := markdownProse(verdictPhrase(r)), markdownProse(extent(r))
	blocks := []string{"## " + codeSpan(clip(subject(r), 0, 2*summaryValue)) + ": " + verdict + "\n" + when(extent != "", "\n"+extent+"\n")}
	if len(r.Notable) > 0 {
		block := "### " + notableTitle + "\n\n"
		for _, line := range notableLines(r, false) {
			block += "- " + codeSpan(clip(line, 0, 4*summaryValue)) + "\n"
		}
		blocks = append(blocks, block)
	}
	for i, f := range r.Findings {
		blocks = append(blocks, markdownFinding(r, i+1, f))
	}
	if len(r.Environment) > 0 {
		block := environmentTitle + ":\n\n"
		for _, line := range environmentLines(r.Environment)[1:] {
			block += "- " + markdownProse(line) + "\n"
		}
		blocks = append(blocks, block)
	}
	for _, remark := range remarks(r) {
		blocks = append(blocks, markdownProse(remark)+"\n")
	}
	var summary strings.Builder
	for i, block := range blocks {
		if summary.Len()+len(block) > markdownSize/2 {
			fmt.Fprintf(&summary, "Max Markdown size reached; %s of the summary not shown.\n\n", count(len(blocks)-i, "more item"))
			break
		}
		summary.WriteString(block + "\n")
	}
	return summary.String()
}

func markdownFinding(r *report.Report, number int, f report.Finding) string {
	text := fmt.Sprintf("### %d. %s (%s%s)\n", number, markdownProse(f.Title), codeSpan(findingTag(f)), when(f.Evidence != "", ", "+markdownProse(string(f.Evidence))))
	text += when(len(f.Places) > 0, "\n")
	groups, shown := placeGroups(r, f)
	for _, group := range groups {
		text += when(group.path != "", "- "+codeSpan(group.path)+"\n")
		for _, line := range group.lines {
			text += when(group.path != "", "  ") + "- " + codeSpan(line) + "\n"
		}
	}
	if more := morePlaces(f, shown); more != "" {
		text += "- " + more + "\n"
	}
	for _, d := range details(r, f, summarySources) {
		text += "\n**" + d.label + ":**" + when(d.line() != "", " "+codeSpan(d.line())) + when(d.prose != "", " "+markdownProse(d.prose)) + "\n"
	}
	return text
}

func markdownNode(diffs *plainDiffs, name string, n *report.Node) {
	out := diffs.out
	out.print("<details><summary><code>", escaped(name), "</code>", when(n.Consequence, " (consequence)"), "</summary>\n\n")
	for _, line := range commentLines(n, true) {
		out.print("- ", markdownProse(line), "\n\n")
	}
	if n.Diff != nil {
		longest := 2
		for line := range diffs.reader.lines(n.Diff, diffs.options.MaxDiffBlockLines, diffs.options.MaxDiffBlockLinesSaved) {
			if longest = max(longest, longestRun(line.text, '`')); line.end > markdownSize && diffs.options.MaxDiffBlockLinesSaved == 0 {
				break
			}
		}
		fence := strings.Repeat("`", longest+1)
		out.print(fence, "diff\n")
		note := diffs.diff(n.Diff, "")
		out.print(fence, "\n\n", when(note != "", note+"\n\n"))
	}
	out.print("</details>\n\n")
}

// markdownFiles lists as many of the differing files as fit in room.
func markdownFiles(out *output, root *report.Node, room int64) {
	out.print("<details><summary>Differing files</summary>\n\n")
	unlisted := 0
	var list func(n *report.Node, margin string)
	list = func(n *report.Node, margin string) {
		if n.File && n != root {
			if line := margin + "- " + codeSpan(n.Source1) + "\n"; unlisted > 0 || out.size+int64(len(line)) > room {
				unlisted++
			} else {
				out.print(line)
			}
			margin += "  "
		}
		for _, child := range n.Details {
			list(child, margin)
		}
	}
	list(root, "")
	out.print(when(unlisted > 0, "- and "+count(unlisted, "more file")+"\n"), "\n</details>\n\n")
}

// codeSpan returns text as code, in which nothing is markup, a link or a mention.
func codeSpan(text string) string {
	text = spelled(text)
	ticks := strings.Repeat("`", longestRun([]byte(text), '`')+1)
	pad := when(len(ticks) > 1 || text == "", " ")
	return ticks + pad + text + pad + ticks
}

// markdownProse returns a sentence with each word that is not plainly a word set as code.
func markdownProse(text string) string {
	words := strings.Fields(spelled(text))
	for i, word := range words {
		core := strings.TrimRight(word, ".,;:")
		plain := !strings.ContainsAny(core, "\\`*_[]<>#@&|~!$:=+") && !strings.HasPrefix(core, "-") && !strings.Contains(core, "www.")
		startsList := i == 0 && strings.TrimLeft(word, "0123456789") != word && strings.ContainsAny(word, ".)")
		if core != "" && (!plain || startsList) {
			words[i] = codeSpan(core) + word[len(core):]
		}
	}
	return strings.Join(words, " ")
}

func longestRun(text []byte, c byte) (longest int) {
	for {
		start := bytes.IndexByte(text, c)
		if start < 0 {
			return longest
		}
		rest := bytes.TrimLeft(text[start:], string(c))
		longest, text = max(longest, len(text)-start-len(rest)), rest
	}
}
