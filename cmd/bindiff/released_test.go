package main

import (
	"slices"
	"strings"
	"testing"
)

const releasedFlags = `allow batch css dashboard debug demangle diff-context diff-mask difftool exclude exclude-command
exclude-directory-metadata extended-filesystem-attributes force-details fuzzy-threshold generate help html
html-dir jobs jquery json junit list-debian-substvars list-formats list-missing-tools list-tools
load-existing-diff markdown max-container-depth max-decoded-bytes max-decoder-window max-diff-block-lines
max-diff-block-lines-saved max-diff-input-lines max-line-length max-members max-page-diff-block-lines
max-page-size max-parse-bytes max-report-size max-temp-space max-text-report-size new-file no-default-limits
no-extended-filesystem-attributes no-progress notes output-empty pdb previous profile progress quiet raw
restructured-text show status-fd summary text text-color timeout tool-prefix-binutils use-dbgsym version`

// A script may shorten a flag, so a new flag must not make a released abbreviation ambiguous.
func TestReleasedFlagsAndTheirAbbreviations(t *testing.T) {
	c, names := newConfig(), strings.Fields(releasedFlags)
	for _, name := range names {
		for end := 1; end <= len(name); end++ {
			shared := func(other string) bool { return other != name && strings.HasPrefix(other, name[:end]) }
			if end < len(name) && slices.ContainsFunc(names, shared) {
				continue
			}
			if flag, err := c.findFlag(name[:end]); err != nil || flag.Name != name {
				t.Errorf("--%s no longer means --%s: %v", name[:end], name, err)
			}
		}
	}
}
