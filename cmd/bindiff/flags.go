package main

import (
	"github.com/spf13/pflag"

	"bindiff/diff"
	"bindiff/internal/limits"
	"bindiff/render"
)

// A config is what the command line asks for.
type config struct {
	paths   []string
	compare diff.Options
	display render.Options

	text, html, htmlDir, json, markdown, rst, junit string
	summary, quiet, outputEmpty                     bool
	color                                           string

	view, loadExisting, allow, difftool string
	writeAllow                          string
	provenOnly                          bool
	demangle, noDefaultLimits           bool
	fuzzyThreshold                      int

	batch, dashboard, previous, notes string

	source, build, vary string
	bisect              bool

	progress, debug bool
	statusFD        int
	profile         string

	help, version, listFormats, listTools, listMissingTools, listSubstvars, printFacts bool
	generate                                                                           string

	flags  *pflag.FlagSet
	groups []flagGroup
}

// A flagGroup is flags that the help and the manual page list under one heading.
type flagGroup struct {
	title string
	*pflag.FlagSet
}

// newConfig returns the defaults, bound to the table of flags. The help, the manual page and the
// completions are all made from this table. A word in backquotes names a flag's value.
func newConfig() *config {
	c := &config{compare: diff.DefaultOptions(), display: render.DefaultOptions(), flags: newFlagSet()}
	for _, group := range []struct {
		title  string
		define func(*pflag.FlagSet)
	}{
		{"Reports (any number; - is standard output)", c.reportFlags},
		{"What to compare", c.comparisonFlags},
		{"What is known about each build", c.factsFlags},
		{"From the source", c.sourceFlags},
		{"What to hide or accept", c.hidingFlags},
		{"Other modes", c.modeFlags},
		{"Display limits (0 is no limit; sizes may end in K, M or G)", c.displayLimitFlags},
		{"Work limits (0 is no limit; what they leave unread is reported)", c.workLimitFlags},
		{"Progress and information", c.informationFlags},
		{"Accepted for diffoscope's sake, with nothing to do", ignoredFlags},
	} {
		set := newFlagSet()
		group.define(set)
		c.flags.AddFlagSet(set)
		c.groups = append(c.groups, flagGroup{group.title, set})
	}
	return c
}

func newFlagSet() *pflag.FlagSet {
	set := pflag.NewFlagSet("bindiff", pflag.ContinueOnError)
	set.SortFlags, set.Usage = false, func() {}
	return set
}

func (c *config) reportFlags(f *pflag.FlagSet) {
	f.StringVar(&c.text, "text", "", "Write the text report to `FILE`. This is the default, on standard output.")
	f.StringVar(&c.html, "html", "", "Write one self-contained HTML page to `FILE`.")
	f.StringVar(&c.htmlDir, "html-dir", "", "Write index.html to `DIR`, with large nodes in files of their own.")
	f.StringVar(&c.json, "json", "", "Write the JSON report to `FILE`.")
	f.StringVar(&c.markdown, "markdown", "", "Write Markdown that fits a pull-request comment to `FILE`.")
	f.StringVar(&c.rst, "restructured-text", "", "Write reStructuredText to `FILE`.")
	f.StringVar(&c.junit, "junit", "", "Write JUnit XML to `FILE`, even if nothing differs.")
	f.BoolVar(&c.summary, "summary", false, "Print only the findings and their fixes.")
	f.BoolVarP(&c.quiet, "quiet", "q", false, "Print nothing, and stop as soon as the exit status is known.")
	f.BoolVar(&c.outputEmpty, "output-empty", false, "Write the reports even if nothing differs.")
	f.Var(choice(&c.color, "auto", options[string]{{"never", "never"}, {"auto", "auto"}, {"always", "always"}}), "text-color", "Colour the text report: auto is on a terminal.")
	f.Var(&urlValue{&c.display.CSS}, "css", "Link the HTML to the style sheet at `URL`.")
	f.Var(count(&c.compare.Context), "diff-context", "Show `N` equal lines around each change.")
}

func (c *config) comparisonFlags(f *pflag.FlagSet) {
	o := &c.compare
	f.BoolVar(&o.Raw, "raw", false, "Show the plain readelf, strings and hex views, and fold nothing.")
	f.BoolVar(&o.NewFile, "new-file", false, "Compare a file that only one side has with an empty one.")
	c.fuzzyThreshold = defaultFuzzyThreshold
	f.Var(count(&c.fuzzyThreshold), "fuzzy-threshold", "Pair renamed files up to distance `N`: 110 is half the content in common, 0 is off.")
	f.Var(choice(&o.DebugFiles, "auto", options[diff.DebugFiles]{{"no", diff.DebugFilesNone}, {"auto", diff.DebugFilesInside}, {"yes", diff.DebugFilesBeside}}),
		"use-dbgsym", "Name the functions of stripped files from debug files: auto finds them among the compared files, yes also in debug packages beside the arguments.")
	toggle(f, &o.ExtendedAttributes, "extended-filesystem-attributes", "Compare the extended attributes and ACLs of files on disk.", "Do not compare them. This is the default.")
	f.VarP(count(&o.Jobs), "jobs", "j", "Run `N` tasks at once. The default is one for each core.")
	f.StringVar(&c.difftool, "difftool", "", "Also run the shell command `CMD` with each pair of differing files.")
}

func (c *config) factsFlags(f *pflag.FlagSet) {
	f.BoolVar(&c.printFacts, "print-facts", false, "Print the facts of this folder, user and moment. Run it as a build's first step.")
	f.Var(&factsValue{facts: &c.compare.Facts[0]}, "left-facts", "Prove causes with the first build's facts in `FILE`: KEY=VALUE lines, or a .buildinfo.")
	f.Var(&factsValue{facts: &c.compare.Facts[1]}, "right-facts", "Read the second build's facts from `FILE`.")
}

func (c *config) hidingFlags(f *pflag.FlagSet) {
	o := &c.compare
	f.StringVar(&c.allow, "allow", "", "Exit 0 if `FILE` lists every finding, as lines of CAUSE PATH-GLOB.")
	f.BoolVar(&c.provenOnly, "proven-only", false, "Let --allow accept only proven places, and a setuid or setgid change only on a line that names its file.")
	f.StringVar(&c.writeAllow, "write-allow", "", "Write the narrowest allow file that accepts this comparison to `FILE`.")
	f.StringArrayVar(&o.Exclude, "exclude", nil, "Skip files whose name matches `GLOB`. May be repeated.")
	f.Var(&patternsValue{&o.ExcludeCommands}, "exclude-command", "Skip views whose command matches `REGEX`, such as ^readelf. May be repeated.")
	f.Var(&patternsValue{&o.Masks}, "diff-mask", "Replace text that matches `REGEX` before comparing. May be repeated.")
	f.Var(choice(&o.Metadata, "auto", options[diff.Metadata]{{"auto", diff.MetadataAuto}, {"yes", diff.MetadataIgnored}, {"no", diff.MetadataCompared}, {"recursive", diff.MetadataRecursive}}),
		"exclude-directory-metadata", "Ignore modes, owners and times on disk, or with recursive in archives too. auto compares them if both arguments are directories.")
}

func (c *config) modeFlags(f *pflag.FlagSet) {
	f.StringVar(&c.view, "show", "", "Print one `VIEW` of a file, or compare that view of two: readelf, nm, objdump, strings, hex:SECTION or tree.")
	f.BoolVarP(&c.demangle, "demangle", "C", false, "Demangle the names in the readelf, nm and objdump views.")
	f.StringVar(&c.loadExisting, "load-existing-diff", "", "Render the JSON report in `FILE`, ours or diffoscope's, instead of comparing.")
	f.StringVar(&c.batch, "batch", "", "Compare the pairs in `FILE` (name, A and B, separated by tabs, commas or semicolons) into a dashboard in --html-dir.")
	f.StringVar(&c.dashboard, "dashboard", "", "Build a dashboard in `DIR` from the JSON reports, or folders of them, that are the arguments.")
	f.StringVar(&c.previous, "previous", "", "Show on the dashboard what regressed and what was fixed since the index.json in `FILE`.")
	f.StringVar(&c.notes, "notes", "", "Add each package's group, maintainer, remark and bug to the dashboard, from the CSV or TSV in `FILE`.")
}

func (c *config) displayLimitFlags(f *pflag.FlagSet) {
	o := &c.display
	f.Var(count(&o.MaxDiffBlockLines), "max-diff-block-lines", "Show `N` lines of each diff. JSON ignores this.")
	f.Var(count(&o.MaxPageDiffBlockLines), "max-page-diff-block-lines", "Show `N` changed rows of each diff on the first or only HTML page.")
	f.Var(count(&o.MaxDiffBlockLinesSaved), "max-diff-block-lines-saved", "Keep `N` lines of each run of added or removed lines, in every format.")
	f.Var(count(&o.MaxReportSize), "max-report-size", "Write `BYTES` of HTML over all pages.")
	f.Var(count(&o.MaxPageSize), "max-page-size", "Write `BYTES` on the first or only HTML page.")
	f.Var(count(&o.MaxTextReportSize), "max-text-report-size", "Write `BYTES` of text.")
	f.Var(count(&o.MaxJSONReportSize), "max-json-report-size", "Write `BYTES` of JSON. Only the text of diffs is cut.")
	f.Var(count(&c.compare.MaxPlaces), "max-places", "List `N` places of each finding in JSON and on the page.")
	f.BoolVar(&c.noDefaultLimits, "no-default-limits", false, "Lift the limits on the size of the HTML, text and JSON, --max-text-report-size, --max-places, --max-diff-block-lines, --max-diff-input-lines and --max-detail-bytes, unless they are given.")
}

func (c *config) workLimitFlags(f *pflag.FlagSet) {
	o := &c.compare.Limits
	define := func(flag limits.Flag, value pflag.Value, usage string) { f.Var(value, flagName(flag), usage) }
	f.Var(&secondsValue{&c.compare.Timeout}, "timeout", "Stop opening files after `SECONDS`, and write a partial report.")
	define(limits.DiffInputLines, count(&o.DiffInputLines), "Read `N` differing lines from each side of a view.")
	define(limits.Depth, count(&o.Depth), "Open archives and compression `N` layers deep.")
	define(limits.Members, count(&o.Members), "Open containers of up to `N` members.")
	define(limits.DecodedBytes, count(&o.DecodedBytes), "Decode `BYTES` from each input file.")
	define(limits.DecoderWindow, count(&o.DecoderWindow), "Give a decoder a window of up to `BYTES`.")
	define(limits.LineLength, count(&o.LineLength), "Compare lines of over `BYTES` in pieces.")
	define(limits.ParseBytes, count(&o.ParseBytes), "Parse documents of up to `BYTES` in memory.")
	define(limits.DetailBytes, count(&o.DetailBytes), "Show `BYTES` of edited functions and data from each input, and count the rest.")
	define(limits.TempSpace, count(&o.TempSpace), "Hold `BYTES` in temporary files at one time.")
}

func flagName(flag limits.Flag) string { return string(flag[len("--"):]) }

func (c *config) informationFlags(f *pflag.FlagSet) {
	toggle(f, &c.progress, "progress", "Show progress on standard error. This is the default on a terminal.", "Do not show progress.")
	f.Var(count(&c.statusFD), "status-fd", "Write progress to descriptor `FD`, as one JSON object a line.")
	f.StringVar(&c.profile, "profile", "", "Write the time that each step took to `FILE`, or to standard output.")
	f.Lookup("profile").NoOptDefVal = "-"
	f.BoolVar(&c.debug, "debug", false, "Log each step on standard error.")
	f.BoolVar(&c.listFormats, "list-formats", false, "Print the formats that are opened.")
	f.Var(choice(&c.generate, "", options[string]{{"man", "man"}, {"bash", "bash"}, {"zsh", "zsh"}, {"fish", "fish"}}), "generate", "Print the manual page, or the completions for a shell.")
	f.BoolVar(&c.version, "version", false, "Print the version.")
	f.BoolVarP(&c.help, "help", "h", false, "Print this help.")
	optionalWord(f, &c.listTools, "list-tools", "Print the outside tools needed on `DISTRO`: there are none.")
	optionalWord(f, &c.listMissingTools, "list-missing-tools", "Print those that are missing on `DISTRO`.")
	f.BoolVar(&c.listSubstvars, "list-debian-substvars", false, "Print the same as Debian substitution variables.")
}

func ignoredFlags(f *pflag.FlagSet) {
	f.String("tool-prefix-binutils", "", "No outside tool runs, with or without `PREFIX`.")
	f.String("jquery", "", "The pages need no script from `URL`.")
	f.Bool("force-details", false, "Equal files have no details.")
	f.Bool("pdb", false, "There is no Python to debug.")
}
