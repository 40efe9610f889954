package main

import (
	"fmt"
	"strings"
)

// views is what --show completes to.
const views = "readelf nm objdump strings hex: tree"

// manualPage is the page in man(7) markup.
func (c *config) manualPage() string {
	roff := strings.NewReplacer(`\`, `\e`, "-", `\-`, "^", `\(ha`).Replace
	var page strings.Builder
	fmt.Fprintf(&page, ".TH BINDIFF 1 \"\" \"bindiff %s\" \"User Commands\"\n.SH NAME\nbindiff \\- %s\n.SH SYNOPSIS\n.nf\n", version, purpose)
	for _, synopsis := range synopses {
		fmt.Fprintf(&page, "\\fBbindiff\\fR %s\n", roff(synopsis))
	}
	page.WriteString(`.fi
.SH DESCRIPTION
.B bindiff
unpacks two files or directories to any depth, shows where they differ, and names each cause with a
fix. It accepts the command line of
.BR diffoscope (1)
and runs no other program to compare. An option may be shortened to a unique prefix, and
.BI @ FILE
reads arguments from a file, one a line.
.SH EXAMPLES
`)
	for _, example := range examples {
		fmt.Fprintf(&page, ".TP\n.B bindiff %s\n%s\n", roff(example[0]), example[1])
	}
	page.WriteString(".SH OPTIONS\n")
	for _, group := range c.groups {
		fmt.Fprintf(&page, ".SS \"%s\"\n", roff(group.title))
		for _, doc := range documented(group.FlagSet) {
			fmt.Fprintf(&page, ".TP\n.B %s\n%s\n", roff(doc.syntax()), roff(doc.usage+doc.preset))
		}
	}
	fmt.Fprintf(&page, `.SH EXIT STATUS
%s
.SH ENVIRONMENT
.TP
.B TMPDIR
Where decoded data goes that does not fit in memory.
.TP
.B NO_COLOR
If set, text is not coloured unless that is asked for.
`, exitStatuses)
	return page.String()
}

// words returns the words that a flag's value is one of, or "".
func (d flagDoc) words() string {
	switch {
	case d.value == "VIEW":
		return views
	case strings.Contains(d.value, "|"):
		return strings.ReplaceAll(d.value, "|", " ")
	}
	return ""
}

func (d flagDoc) takesPath() bool { return d.value == "FILE" || d.value == "DIR" || d.value == "LIST" }

// brief is the first sentence of the usage.
func (d flagDoc) brief() string {
	first, _, _ := strings.Cut(d.usage, ". ")
	return strings.TrimSuffix(first, ".")
}

func (c *config) bashCompletion() string {
	var cases strings.Builder
	var names []string
	for _, doc := range documented(c.flags) {
		if names = append(names, "--"+doc.name); doc.words() != "" {
			fmt.Fprintf(&cases, "    --%s) words='%s' ;;\n", doc.name, doc.words())
		}
	}
	return fmt.Sprintf(`_bindiff() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current == = ]] && current=
  case $previous in
%s    *) [[ $current == -* ]] && words='%s' ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _bindiff bindiff
`, &cases, strings.Join(names, " "))
}

func (c *config) zshCompletion() string {
	quote := strings.NewReplacer("'", `'\''`, "[", `\[`, "]", `\]`, ":", `\:`).Replace
	var text strings.Builder
	text.WriteString("#compdef bindiff\n_arguments -S \\\n")
	for _, doc := range documented(c.flags) {
		equals, value := "=", ":"+doc.value+": "
		switch {
		case doc.value == "" || doc.optional:
			equals, value = "", ""
		case doc.words() != "":
			value = ":value:(" + quote(doc.words()) + ")"
		case doc.takesPath():
			value = ":" + doc.value + ":_files"
		}
		fmt.Fprintf(&text, "  '*--%s%s[%s]%s' \\\n", doc.name, equals, quote(doc.brief()), value)
	}
	return text.String() + "  '*:file:_files'\n"
}

func (c *config) fishCompletion() string {
	quote := strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace
	var text strings.Builder
	for _, doc := range documented(c.flags) {
		var value string
		switch {
		case doc.value == "" || doc.optional:
		case doc.takesPath():
			value = " -r"
		default:
			value = " -x -a '" + doc.words() + "'"
		}
		fmt.Fprintf(&text, "complete -c bindiff -l %s%s -d '%s'\n", doc.name, value, quote(doc.brief()))
	}
	return text.String()
}
