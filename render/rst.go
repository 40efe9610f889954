package render

import (
	"io"
	"strings"

	"bindiff/diff/report"
)

// rstAdornments over- and underline the titles, a character for each depth.
const rstAdornments = "=-~^\"'+*#:._`!$%&,;<>?@"

// RestructuredText writes the summary and then a section for each node.
func RestructuredText(w io.Writer, r *report.Report, o Options) error {
	o.Color, o.Width = false, 0
	return fit(w, r, 0, func(out *output, b *budget) {
		diffs := plainDiffs{out: out, budget: b, options: o}
		for path, n := range r.Root.Walk() {
			title := rstText(n.Source1)
			if n.Source1 != n.Source2 {
				title = "Comparing " + title + " & " + rstText(n.Source2)
			}
			rule := strings.Repeat(string(rstAdornments[min(len(path), len(rstAdornments)-1)]), max(len(title), 4))
			out.print(rule, "\n", title, "\n", rule, "\n\n")
			if len(path) == 0 {
				out.print("::\n\n    ", strings.Join(summaryLines(r, o, true), "\n    "), "\n\n")
			}
			for _, line := range commentLines(n, false) {
				out.print(rstText(line), "\n\n")
			}
			if n.Diff != nil {
				out.print(".. code-block:: diff\n\n")
				note := diffs.diff(n.Diff, "    ")
				out.print("\n", when(note != "", note+"\n\n"))
			}
		}
	})
}

// rstText escapes inline markup. Text that could open a list, a directive or another block starts
// with an escaped space, which stands for nothing.
func rstText(text string) string {
	text = rstEscaper.Replace(spelled(text))
	first, _, _ := strings.Cut(text, " ")
	if first == "" || !isAlphanumeric(first[0]) || strings.ContainsAny(first[len(first)-1:], ".)") {
		return `\ ` + text + when(strings.TrimSpace(text) == "", "(empty)")
	}
	return text
}

var rstEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "`", "\\`", "_", `\_`, "|", `\|`, ":", `\:`, "@", `\@`, "\t", " ")
