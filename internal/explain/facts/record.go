package facts

import (
	"fmt"
	"net/mail"
	"slices"
	"strings"

	"bindiff/internal/part"
)

// This file reads the record of a build, in the terms of deb-buildinfo(5). Formats state what a blob
// says about its build in the same terms.

// FromRecord returns the facts that a build's record states.
func FromRecord(record []part.Fact) (f Facts) {
	for _, item := range record {
		_ = f.note(item.Name, item.Value) // an input's bad date is just not a fact
	}
	return f
}

// note takes one field or variable of a record.
func (f *Facts) note(name, value string) error {
	value = strings.Trim(strings.TrimSpace(value), `"`)
	switch name {
	case "Build-Path":
		f.Path = value
	case "Build-Date": // a record is written last
		end, err := mail.ParseDate(value)
		if err != nil {
			return fmt.Errorf("the Build-Date must be like Thu, 19 Dec 2024 00:24:00 +0000, not %.60q", value)
		}
		f.End = end
	case "Build-Kernel-Version":
		f.Kernel, _, _ = strings.Cut(value, " ")
	case "Build-Host", "Environment HOSTNAME":
		f.Host = value
	case "Build-Revision":
		f.Revision = value
	case "Environment USER", "Environment LOGNAME":
		f.User = value
	case "Environment HOME":
		f.Home = value
	case "Environment TZ":
		f.Zone = value
	case "Environment LC_ALL":
		f.Locale = value
	case "Environment LANG":
		*f = f.Or(Facts{Locale: value})
	case "Environment DEB_BUILD_OPTIONS":
		_, jobs, _ := strings.Cut(value, "parallel=")
		_, _ = fmt.Sscanf(jobs, "%d", &f.Jobs) // the option may be absent
	}
	return nil
}

func isBuildinfo(lines []string) bool {
	has := func(field string) bool {
		return slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, field) })
	}
	return has("Format:") && has("Build-")
}

func (p *parser) buildinfoLine(line string) error {
	if !strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "\t") {
		name, value, _ := strings.Cut(line, ":")
		p.field = name
		return p.facts.note(name, value)
	}
	if name, value, found := strings.Cut(strings.TrimSpace(line), "="); found && p.field == "Environment" {
		return p.facts.note("Environment "+name, value)
	}
	return nil
}
