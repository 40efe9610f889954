package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"bindiff/diff"
)

// version is the release.
const version = "1.0.0"

// diffoscopeVersion is the release of diffoscope whose command line is accepted.
const diffoscopeVersion = "315"

const purpose = "compare two build outputs, and say why they differ"

var synopses = []string{
	"[options] A B",
	"[options] --build COMMAND OUTPUT",
	"--show VIEW FILE [FILE2]",
	"--batch LIST --html-dir DIR",
	"--dashboard DIR REPORT...",
}

var examples = [][2]string{
	{"a/pkg.changes b/pkg.changes", "Compare two uploads, packages, archives, binaries or directories."},
	{"--summary a.deb b.deb", "Print only the causes and their fixes."},
	{"--source src a.deb b.deb", "Also name the lines in src that wrote each difference."},
	{"--build 'make dist' dist/app.tar.gz", "Build this folder twice, in two environments, and compare."},
	{"--html report.html a.tar.xz b.tar.xz", "Write a page to share."},
	{"--allow known.txt --junit out.xml a b", "Fail CI on any difference that is not a known one."},
	{"--show nm --demangle old.so new.so", "Compare the symbols of two libraries."},
}

const exitStatuses = "0 if identical, or if every difference is excluded or allowed; 1 if different; 2 on trouble."

// printInformation prints what one of the flags that compare nothing asks for, and reports whether
// one was given.
func (c *config) printInformation(w io.Writer) (bool, error) {
	var text string
	switch {
	case c.help:
		text = c.helpText()
	case c.version:
		text = versionText()
	case c.generate != "":
		text = map[string]func() string{"man": c.manualPage, "bash": c.bashCompletion, "zsh": c.zshCompletion, "fish": c.fishCompletion}[c.generate]()
	case c.printFacts:
		text = diff.CurrentFacts().String()
	case c.listFormats:
		for _, format := range diff.Formats() {
			text += fmt.Sprintf("%-16s %s\n", format.Name, format.Summary)
		}
	case c.listTools || c.listMissingTools:
		text = "External-Tools-Required: \n"
	case c.listSubstvars:
		text = "diffoscope:Recommends=\ndiffoscope:Suggests=\n"
	default:
		return false, nil
	}
	_, err := io.WriteString(w, text)
	return true, err
}

// versionText starts as diffoscope's does when the program stands in for it.
func versionText() string {
	if programName() == "diffoscope" {
		return fmt.Sprintf("diffoscope %s (bindiff %s)\n", diffoscopeVersion, version)
	}
	return "bindiff " + version + "\n"
}

// A flagDoc is a flag as the help, the manual page and the completions show it.
type flagDoc struct {
	name, short   string
	value         string // "" if it takes none
	optional      bool   // the value may be left out
	usage, preset string
}

func documented(set *pflag.FlagSet) (docs []flagDoc) {
	set.VisitAll(func(flag *pflag.Flag) {
		doc := flagDoc{name: flag.Name, short: flag.Shorthand}
		if doc.value, doc.usage = pflag.UnquoteUsage(flag); flag.NoOptDefVal == "true" {
			doc.value = ""
		}
		doc.optional = doc.value != "" && flag.NoOptDefVal != ""
		if doc.value != "" && !slices.Contains([]string{"", "0", "[]"}, flag.DefValue) {
			doc.preset = " (default " + flag.DefValue + ")"
		}
		docs = append(docs, doc)
	})
	return docs
}

func (d flagDoc) syntax() string {
	text := "--" + d.name
	if d.short != "" {
		text = "-" + d.short + ", " + text
	}
	if d.optional {
		return text + " [" + d.value + "]"
	}
	return strings.TrimSpace(text + " " + d.value)
}

func (c *config) helpText() string {
	var text strings.Builder
	name := programName()
	fmt.Fprintf(&text, "%s: %s.\n\nExamples:\n", name, purpose)
	for _, example := range examples {
		fmt.Fprintf(&text, "  %s %s\n      %s\n", name, example[0], example[1])
	}
	text.WriteString("\nUsage:\n")
	for _, synopsis := range synopses {
		fmt.Fprintf(&text, "  %s %s\n", name, synopsis)
	}
	for _, group := range c.groups {
		fmt.Fprintf(&text, "\n%s:\n", group.title)
		for _, doc := range documented(group.FlagSet) {
			writeWrapped(&text, "  "+doc.syntax(), doc.usage+doc.preset)
		}
	}
	text.WriteString("\n")
	writeWrapped(&text, "Exit status:", exitStatuses)
	return text.String()
}

// writeWrapped writes a term, and its description in a column to the right.
func writeWrapped(text *strings.Builder, term, description string) {
	const indent, width = 27, 80
	line := term
	if len(line) >= indent {
		text.WriteString(line + "\n")
		line = ""
	}
	for word := range strings.FieldsSeq(description) {
		if len(line) > indent && len(line)+1+len(word) > width {
			text.WriteString(line + "\n")
			line = ""
		}
		line = fmt.Sprintf("%-*s %s", indent, line, word)
	}
	text.WriteString(line + "\n")
}
