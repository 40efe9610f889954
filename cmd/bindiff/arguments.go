package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/pflag"

	"bindiff/internal/limits"
	"bindiff/internal/usertext"
)

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// parseArguments reads the command line, in diffoscope's syntax.
func parseArguments(args []string) (*config, error) {
	c := newConfig()
	args, err := c.spellOut(args)
	if err != nil {
		return nil, err
	}
	if err := c.flags.Parse(args); err != nil {
		return nil, usageError{err}
	}
	c.paths = c.flags.Args()
	c.takeProfileFile(args)
	return c, c.applyDefaults()
}

// spellOut replaces each @FILE by its lines and each shortened option by its full name.
func (c *config) spellOut(args []string) ([]string, error) {
	const mostFiles = 64 // stops a file that names itself
	var full []string
	for files, isValue := 0, false; len(args) > 0; {
		arg := args[0]
		args = args[1:]
		switch {
		case isValue:
			isValue = false
		case arg == "--":
			return append(append(full, arg), args...), nil
		case strings.HasPrefix(arg, "@") && !exists(arg):
			if files++; files > mostFiles {
				return nil, usagef("%s: too many files of arguments", arg)
			}
			lines, err := readLines(arg[1:])
			if err != nil {
				return nil, err
			}
			args = append(lines, args...)
			continue
		case strings.HasPrefix(arg, "--"):
			name, _, hasValue := strings.Cut(arg[2:], "=")
			flag, err := c.findFlag(name)
			if err != nil {
				return nil, err
			}
			arg, isValue = "--"+flag.Name+arg[2+len(name):], !hasValue && flag.NoOptDefVal == ""
		}
		full = append(full, arg)
	}
	return full, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// readLines returns the lines of a file that are not blank.
func readLines(path string) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines, err := usertext.Lines(file)
	return slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" }), err
}

// abbreviations keep their meaning although further flags start with them.
var abbreviations = map[string]string{"b": "batch", "v": "version"}

// findFlag returns the flag with this name, or the only one whose name starts with it.
func (c *config) findFlag(name string) (*pflag.Flag, error) {
	if flag := c.flags.Lookup(cmp.Or(abbreviations[name], name)); flag != nil {
		return flag, nil
	}
	var all, longer []string
	c.flags.VisitAll(func(flag *pflag.Flag) {
		if all = append(all, flag.Name); strings.HasPrefix(flag.Name, name) {
			longer = append(longer, flag.Name)
		}
	})
	switch len(longer) {
	case 0:
		nearest := slices.MinFunc(all, func(x, y string) int {
			return cmp.Compare(levenshtein.ComputeDistance(name, x), levenshtein.ComputeDistance(name, y))
		})
		return nil, usagef("unknown option --%s; the nearest is --%s", name, nearest)
	case 1:
		return c.flags.Lookup(longer[0]), nil
	}
	return nil, usagef("--%s could be --%s", name, strings.Join(longer, " or --"))
}

// takeProfileFile takes the word after a bare --profile as its FILE, if the paths can spare it.
func (c *config) takeProfileFile(args []string) {
	at := slices.Index(args, "--profile")
	if at < 0 || at+1 == len(args) || len(c.paths) != 3 {
		return
	}
	if i := slices.Index(c.paths, args[at+1]); i >= 0 {
		c.profile, c.paths = args[at+1], slices.Delete(c.paths, i, i+1)
	}
}

// defaultFuzzyThreshold is diffoscope's, and stands for half the content in common.
const defaultFuzzyThreshold = 110

// applyDefaults settles the options that depend on others.
func (c *config) applyDefaults() error {
	given := c.flags.Changed
	if c.noDefaultLimits {
		for _, name := range []string{"max-report-size", "max-text-report-size", "max-json-report-size", "max-places", "max-diff-block-lines", flagName(limits.DiffInputLines), flagName(limits.DetailBytes)} {
			if !given(name) {
				_ = c.flags.Lookup(name).Value.Set("0") // which every count accepts
			}
		}
	}
	if c.compare.RenameSimilarity = 0; c.fuzzyThreshold > 0 {
		c.compare.RenameSimilarity = max(5, 100-min(c.fuzzyThreshold, 400)*50/defaultFuzzyThreshold)
	}
	if !given("progress") && !given("no-progress") {
		c.progress = isTerminal(os.Stderr) && !c.quiet && !c.debug
	}
	if c.json == "" && c.display.MaxDiffBlockLinesSaved == 0 {
		c.compare.KeepLines = c.display.MaxDiffBlockLines
	}
	c.compare.VerdictOnly = c.quiet && c.allow == "" && c.writeAllow == "" && len(c.outputs()) == 0
	if c.writeAllow != "" && c.batch+c.dashboard != "" {
		return usagef("--write-allow is for one comparison, not for --batch or --dashboard")
	}
	if c.demangle && c.view == "" {
		return usagef("--demangle goes with --show")
	}
	if err := fitPage(c, "max-page-size", &c.display.MaxPageSize, "max-report-size", c.display.MaxReportSize); err != nil {
		return err
	}
	return fitPage(c, "max-page-diff-block-lines", &c.display.MaxPageDiffBlockLines, "max-diff-block-lines", c.display.MaxDiffBlockLines)
}

// fitPage lowers a page's limit to the whole report's, unless the user gave both.
func fitPage[T int | int64](c *config, pageFlag string, page *T, totalFlag string, total T) error {
	switch {
	case total == 0 || *page <= total:
	case !c.flags.Changed(pageFlag):
		if *page = total; c.html != "" || c.htmlDir != "" {
			warn("--%s is lowered to %d, to fit --%s", pageFlag, total, totalFlag)
		}
	case c.flags.Changed(totalFlag):
		return usagef("--%s (%d) cannot be below --%s (%d)", totalFlag, total, pageFlag, *page)
	}
	return nil
}
